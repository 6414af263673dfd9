// Chooses among a pattern's alternatives, optional parts and list lengths, and lays out the nodes.
#include "ops/traits.h"
#include "refute/sketch/sketch.h"

enum { MAX_STEPS = 400 };

static void add_claim(Sketch *s, Claim claim) {
    vec_push(s->arena, &s->claims, claim);
}

static Piece *typed(Sketch *s, Scope scope, Piece *piece, const TypeTerm *type) {
    if (piece && type)
        add_claim(s, (Claim){scope, piece, type, NULL});
    return piece;
}

static void add_guards(Sketch *s, Scope scope, const Term *const *guards) {
    for (; guards && *guards; guards++)
        add_claim(s, (Claim){scope, NULL, NULL, *guards});
}

static bool is_left_out(Sketch *s, Scope scope, const Term *term, int odds) {
    choose_at(s->chooser, key_of(scope, term), AT_TERM);
    return choose(s->chooser, odds) == 0;
}

// A chain takes its operands in any order by itself.
static void mind_order(Sketch *s, Step *step) {
    choose_at(s->chooser, step->key, AT_OPERAND_ORDER);
    Piece **inputs = step->inputs.items;
    if (step->inputs.count == 2 && op_has(step->op, TRAIT_COMMUTES | TRAIT_COMMUTES_BY_VALUE) &&
        choose(s->chooser, 2)) {
        Piece *first = inputs[0];
        inputs[0] = inputs[1];
        inputs[1] = first;
    }
}

static const OpSchema *newest(Sketch *s, OpId op) {
    int count;
    if (op >= OP_STANDARD_COUNT)
        return schema_at(s->brief->rules, op, 0);
    const OpSchema *versions = standard_op_versions(op, &count);
    return &versions[count - 1];
}

// OP_OTHER if the call is skipped.
static OpId choose_op(Sketch *s, Scope scope, const Term *call) {
    Binding *binding = call->variable ? binding_of(scope, call->variable, false) : &(Binding){0};
    if (binding->met)
        return binding->op;
    int count = 0;
    while (call->ops[count])
        count++;
    bool optional = call->optional || (call->variable && call->variable->optional);
    binding->met = true;
    choose_at(s->chooser, key_of(scope, call), AT_OPERATOR);
    binding->op = optional && !choose(s->chooser, 2) ? OP_OTHER : call->ops[choose(s->chooser, count)];
    return binding->op;
}

static Pieces draw_operands(Sketch *s, Scope scope, const Term *call, const OpSchema *schema) {
    Pieces inputs = {0};
    for (int i = 0; i < call->count; i++) {
        const OperandSchema *operand = schema_input(schema, (int)inputs.count);
        if (!call->args[i]->label)
            draw_each(s, scope, call->args[i], !operand || operand->arity == OPERAND_OPTIONAL, &inputs);
    }
    while (inputs.count && !vec_last(&inputs))
        inputs.count--;
    return inputs;
}

// The call's outputs, of which the pattern names `named`.
static Pieces draw_call(Sketch *s, Scope scope, const Term *call, int named, bool names_all) {
    OpId op = choose_op(s, scope, call);
    if (!op) {
        Pieces alone = {0};
        vec_push(s->arena, &alone, draw_term(s, scope, call->args[0], false));
        return alone;
    }
    const OpSchema *schema = newest(s, op);
    Pieces inputs = draw_operands(s, scope, call, schema);
    int outputs = named > schema->min_outputs ? named : schema->min_outputs;
    choose_at(s->chooser, key_of(scope, call), AT_OUTPUT_COUNT);
    if (named == 1 && !names_all && schema->outputs[0].arity == OPERAND_VARIADIC)
        outputs += choose(s->chooser, 2) ? choose(s->chooser, 3) : 0;
    Step *step = new_step(s, key_of(scope, call), op, inputs, outputs);
    for (int i = 1; i < outputs; i++)
        if (schema_output(schema, i) && schema_output(schema, i)->arity == OPERAND_OPTIONAL &&
            !choose(s->chooser, 2))
            step->outputs.items[i] = NULL;
    step->call = call;
    step->scope = scope;
    mind_order(s, step);
    if (s->steps.count > MAX_STEPS)
        give_up(s);
    return step->outputs;
}

// The lists in a `...` go along with each other.
static void set_repeats(Scope scope, const Term *term, int count) {
    const Variable *variable = term->kind == TERM_VARIABLE ? term->variable : NULL;
    if (variable && variable->gathered && !binding_of(scope, variable, false)->met)
        *binding_of(scope, variable, false) = (Binding){.met = true, .repeats = count};
    if (variable && variable->in_repeat && variable->value)
        set_repeats(scope, variable->value, count);
    for (int i = 0; i < term->count; i++)
        set_repeats(scope, term->args[i], count);
    if (term->coefficient)
        set_repeats(scope, term->coefficient, count);
}

static void draw_definition(Sketch *s, Scope scope, const Variable *variable, bool may_be_absent) {
    Pieces pieces = {0};
    if (variable->name_count > 1 && variable->value->kind == TERM_OP)
        pieces = draw_call(s, scope, variable->value, variable->name_count, true);
    else
        vec_push(s->arena, &pieces, draw_term(s, scope, variable->value, may_be_absent));
    for (int i = 0; i < variable->name_count; i++) {
        const Variable *name = variable->names[i];
        Piece *piece = (size_t)i < pieces.count ? pieces.items[i] : NULL;
        if (name)
            *binding_of(scope, name, false) =
                (Binding){.met = true, .piece = typed(s, scope, piece, name->type)};
    }
}

// The items of a list that a line defines: one from each node, or all the outputs of one.
static void draw_items(Sketch *s, Scope scope, const Variable *list) {
    const Term *value = list->value;
    int count = binding_of(scope, list, false)->repeats;
    Pieces outputs = {0};
    if (value->kind == TERM_REPEAT)
        set_repeats(scope, value, count);
    else
        outputs = draw_call(s, (Scope){scope.frame, 0}, value, count, true);
    for (int item = 1; item <= count; item++) {
        Scope own = {scope.frame, item};
        Piece *piece = outputs.count ? outputs.items[item - 1] : draw_term(s, own, value->args[0], false);
        *binding_of(own, list, true) = (Binding){.met = true, .piece = typed(s, own, piece, list->type)};
    }
}

static Piece *draw_variable(Sketch *s, Scope scope, const Term *term, bool may_be_absent) {
    const Variable *variable = term->variable;
    Binding *binding = binding_of(scope, variable, term->element);
    if (!binding->met && variable->value && variable->gathered)
        draw_items(s, scope, variable);
    else if (!binding->met && variable->value)
        draw_definition(s, scope, variable, may_be_absent);
    if (!binding->met &&
        !(variable->optional && !variable->list && may_be_absent && is_left_out(s, scope, term, 2))) {
        if (variable->sort == SORT_NUMBER)
            binding->var = var_any(&s->solver);
        else
            binding->piece =
                typed(s, scope, new_piece(s, key_of(scope, term), variable->name), variable->type);
    }
    binding->met = true;
    if (!binding->var)
        return binding->piece;
    Piece *scalar = new_scalar(s, key_of(scope, term), binding->var);
    scalar->name = variable->name;
    return scalar;
}

static Piece *draw_any(Sketch *s, Scope scope, const Term *term, bool may_be_absent) {
    Piece *piece;
    switch (term->kind) {
    case TERM_VARIABLE:
        return draw_variable(s, scope, term, may_be_absent);
    case TERM_OP:
        return draw_call(s, scope, term, 1, false).items[0];
    case TERM_CHAIN:
        return draw_chain(s, scope, term);
    case TERM_EITHER:
        choose_at(s->chooser, key_of(scope, term), AT_TERM);
        term = term->args[choose(s->chooser, term->count)];
        return draw_term(s, scope, term, may_be_absent && term->kind == TERM_LITERAL);
    case TERM_LITERAL: // absent
        return NULL;
    case TERM_NUMBER:
        piece = new_scalar(s, key_of(scope, term), var_any(&s->solver));
        add_claim(s, (Claim){scope, piece, NULL, term->args[0]});
        return piece;
    case TERM_TYPED:
        return typed(s, scope, draw_term(s, scope, term->args[0], may_be_absent), term->type);
    case TERM_BLOCK:
    case TERM_SHARED:
        add_guards(s, scope, term->guards);
        return draw_term(s, scope, term->args[0], may_be_absent);
    default:
        return may_be_absent && is_left_out(s, scope, term, 2) ? NULL
                                                               : new_piece(s, key_of(scope, term), "t");
    }
}

Piece *draw_term(Sketch *s, Scope scope, const Term *term, bool may_be_absent) {
    Piece *piece = s->solver.failed ? NULL : draw_any(s, scope, term, may_be_absent);
    if (!piece && !may_be_absent)
        give_up(s);
    return piece;
}

void draw_each(Sketch *s, Scope scope, const Term *term, bool may_be_absent, Pieces *pieces) {
    static const int REPEATS[] = {1, 1, 2, 2, 2, 3, 3, 4};
    if (term->kind != TERM_REPEAT) {
        vec_push(s->arena, pieces, draw_term(s, scope, term, may_be_absent));
        return;
    }
    Binding *list = term->variable ? binding_of(scope, term->variable, false) : &(Binding){0};
    choose_at(s->chooser, key_of(scope, term), AT_TERM);
    if (!list->met)
        list->repeats = term->variable && term->variable->optional && !choose(s->chooser, 3)
                            ? 0
                            : CHOOSE_FROM(s->chooser, REPEATS);
    list->met = true;
    set_repeats(scope, term, list->repeats);
    for (int item = 1, count = list->repeats; item <= count; item++)
        vec_push(s->arena, pieces, draw_term(s, (Scope){scope.frame, item}, term->args[0], false));
}

static bool is_read(const Sketch *s, const Piece *piece) {
    vec_each(step, &s->steps)
        vec_each(operand, &(*step)->inputs)
            if (*operand == piece)
                return true;
    return false;
}

static void add_output(Sketch *s, Piece *piece) {
    vec_each(each, &s->outputs)
        if (*each == piece)
            return;
    if (piece && piece->maker)
        vec_push(s->arena, &s->outputs, piece);
}

static void choose_outputs(Sketch *s) {
    const Outline *outline = s->brief->outline;
    for (const Variable *const *root = outline->roots; *root; root++) {
        for (int item = 1; item <= binding_of(s->scope, *root, false)->repeats; item++)
            add_output(s, binding_of((Scope){s->scope.frame, item}, *root, true)->piece);
        Piece *piece = binding_of(s->scope, *root, false)->piece;
        add_output(s, piece);
        for (size_t i = 0; piece && piece->maker && i < piece->maker->outputs.count; i++) {
            choose_at(s->chooser, piece->key, AT_OTHER_OUTPUT + i);
            if (!is_read(s, piece->maker->outputs.items[i]) && !choose_rarely(s->chooser, 4))
                add_output(s, piece->maker->outputs.items[i]);
        }
    }
    for (const Variable *const *each = outline->replaced; *each; each++) {
        choose_at(s->chooser, (uint64_t)(*each - outline->variables), AT_REPLACED);
        if (choose(s->chooser, 2))
            add_output(s, binding_of(s->scope, *each, false)->piece);
    }
    if (!s->outputs.count)
        give_up(s);
}

static void draw_root_list(Sketch *s, const Variable *list) {
    int least = list->value->kind == TERM_REPEAT ? 2 : 1;
    choose_at(s->chooser, key_of(s->scope, list->value), AT_ROOT_COUNT);
    *binding_of(s->scope, list, false) =
        (Binding){.met = true, .repeats = least + choose(s->chooser, MAX_REPEATS - least + 1)};
    draw_items(s, s->scope, list);
}

void draw_structure(Sketch *s) {
    const Outline *outline = s->brief->outline;
    for (const Variable *const *root = outline->roots; *root; root++)
        if ((*root)->gathered)
            draw_root_list(s, *root);
        else if (!binding_of(s->scope, *root, false)->met)
            draw_definition(s, s->scope, *root, false);
    if (s->solver.failed)
        return;
    add_guards(s, s->scope, outline->guards);
    choose_outputs(s);
}
