// A node's named arguments: which are given, what the pattern says of them, and how operators read them.
#include "ops/traits.h"
#include "refute/sketch/sketch.h"
#include "support/text.h"

static bool has_all(Sketch *s, int opset) {
    vec_each(each, &s->steps) {
        const Step *step = *each;
        const OpSchema *schema = schema_at(s->brief->rules, step->op, opset);
        if (!schema || schema->deprecated ||
            (step->inputs.count && !schema_input(schema, (int)step->inputs.count - 1)))
            return false;
    }
    return true;
}

// A usual one, any one, or one in which an operator of the sketch changed.
void choose_opset(Sketch *s) {
    static const int USUAL[] = {18, 23, 13};
    enum { ANY = COUNT_OF(USUAL), OF_A_VERSION, KINDS };
    choose_at(s->chooser, 0, AT_OPSET);
    int kind = choose(s->chooser, KINDS), count = 0;
    s->opset = kind < ANY ? USUAL[kind] : OLDEST_OPSET + choose(s->chooser, NEWEST_OPSET - OLDEST_OPSET + 1);
    OpId op = s->steps.items[choose(s->chooser, (int)s->steps.count)]->op;
    const OpSchema *versions =
        kind == OF_A_VERSION && op < OP_STANDARD_COUNT ? standard_op_versions(op, &count) : NULL;
    if (versions)
        s->opset = (int)fmax(OLDEST_OPSET, versions[choose(s->chooser, count)].since);
    for (int tried = 0; !has_all(s, s->opset) && !s->solver.failed; tried++) {
        s->opset = s->opset == NEWEST_OPSET ? OLDEST_OPSET : s->opset + 1;
        s->solver.failed = tried > NEWEST_OPSET;
    }
}

static Given *find_given(const Step *step, const char *label) {
    vec_each(given, &step->arguments)
        if (text_equal(given->label, label))
            return given;
    return NULL;
}

static void give(Sketch *s, Step *step, const char *label, const Term *term) {
    vec_push(s->arena, &step->arguments, (Given){.label = label, .term = term});
}

static void meet_variables(Sketch *s, Scope scope, const Term *term) {
    const Variable *variable = term->kind == TERM_VARIABLE ? term->variable : NULL;
    Binding *binding = variable ? binding_of(scope, variable, term->element) : NULL;
    if (binding && !binding->met && !variable->implicit && !variable->is_let &&
        variable->sort != SORT_TENSOR) {
        binding->met = true;
        binding->list = variable->list && !term->element ? new_list(s, OF_REALS) : NULL;
        binding->var = binding->list ? 0 : var_any(&s->solver);
    }
    for (int i = 0; (term->kind == TERM_LIST || term->kind == TERM_REPEAT) && i < term->count; i++)
        meet_variables(s, scope, term->args[i]);
}

static void draw_mentioned(Sketch *s, Step *step, const Term *term) {
    const AttrSchema *attr = schema_attr(step->schema, term->label);
    int index = schema_input_index(step->schema, term->label);
    if (!attr && index < 0)
        return;
    bool may_lack =
        attr ? attr->presence == ATTR_OPTIONAL : step->schema->inputs[index].arity == OPERAND_OPTIONAL;
    bool is_free = term->kind == TERM_WILDCARD;
    Binding *optional = term->kind == TERM_VARIABLE && term->variable->optional
                            ? binding_of(step->scope, term->variable, term->element)
                            : NULL;
    choose_at(s->chooser, key_of(step->scope, term), AT_MENTIONED);
    bool is_absent = optional && optional->met ? !optional->var && !optional->list
                                               : may_lack && (is_free || optional) && !choose(s->chooser, 3);
    if (is_absent) {
        if (optional)
            optional->met = true;
        return;
    }
    meet_variables(s, step->scope, term);
    give(s, step, term->label, is_free ? NULL : term);
}

static bool is_mentioned(const Term *call, const char *label) {
    for (int i = 0; i < call->count; i++)
        if (call->args[i]->label && text_equal(call->args[i]->label, label))
            return true;
    return false;
}

// An operator variable takes any attributes. Another call is now and then given one, which may hold anyway.
void draw_arguments(Sketch *s, Step *step) {
    const OpSchema *schema = step->schema = schema_at(s->brief->rules, step->op, s->opset);
    const Term *call = step->call;
    for (int i = 0; call && i < call->count; i++)
        if (call->args[i]->label)
            draw_mentioned(s, step, call->args[i]);
    choose_at(s->chooser, step->key, AT_UNMENTIONED);
    for (const AttrSchema *attr = schema->attrs; call && attr && attr < schema->attrs + schema->attr_count;
         attr++)
        if (!is_mentioned(call, attr->name) &&
            (attr->presence == ATTR_REQUIRED ||
             (call->variable ? choose(s->chooser, 2)
                             : step->op < OP_STANDARD_COUNT && choose_rarely(s->chooser, 24))))
            give(s, step, attr->name, NULL);
    if (step->op >= OP_STANDARD_COUNT)
        draw_signature(s, step);
}

static Var given_var(Sketch *s, Given *given) {
    if (!given->var)
        given->var = var_any(&s->solver);
    return given->var;
}

static List *given_list(Sketch *s, Given *given, int kind) {
    if (!given->list)
        given->list = new_list(s, kind);
    return given->list;
}

Var rank_for_axes(const Step *step, const char *label) {
    bool counts = step->op < OP_STANDARD_COUNT && (text_equal(label, "axis") || text_equal(label, "axes"));
    const Pieces *side = op_has(step->op, TRAIT_OUTPUT_AXES) ? &step->outputs : &step->inputs;
    return counts && side->count && side->items[0] ? side->items[0]->shape->length : 0;
}

// The matcher counts axes from the end, and so do the unknowns.
static void demand_axis(Sketch *s, Var axis, Var stated, Var rank) {
    Solver *solver = &s->solver;
    bool fixed = var_is_fixed(solver, stated);
    double value = var_value(solver, stated);
    if (fixed && s->step->op != OP_Flatten)
        demand_whole(solver, rank, value < 0 ? -value : value + 1, NAN);
    if (!fixed || value < 0)
        demand_same(solver, axis, stated);
    else if (s->pass != PASS_RANKS)
        demand_value(solver, axis, value < known(s, rank) ? value - known(s, rank) : value);
}

static int kind_of_list(const Step *step, const char *label) {
    const AttrSchema *attr = schema_attr(step->schema, label);
    int index = schema_input_index(step->schema, label);
    bool whole = attr ? attr->kind == ATTR_INTS : step->schema->inputs[index].types & ELEM_BIT(ELEM_INT64);
    return whole ? OF_INTEGERS : OF_REALS;
}

static void demand_stated(Sketch *s, Given *given, bool whole) {
    Solver *solver = &s->solver;
    Form form = form_of(s, s->step->scope, given->term, whole ? READ_WHOLE : READ_RELATED);
    Var rank = rank_for_axes(s->step, given->label);
    if (form.var && rank)
        demand_axis(s, given_var(s, given), form.var, rank);
    else if (form.var)
        demand_same(solver, given_var(s, given), form.var);
    if (!form.list)
        return;
    List *list = given_list(s, given, kind_of_list(s->step, given->label));
    demand_same(solver, list->length, form.list->length);
    for (int i = 0; var_is_fixed(solver, list->length) && i < length_of(s, list); i++)
        if (rank)
            demand_axis(s, item_of(s, list, i), item_of(s, form.list, i), rank);
        else
            demand_same(solver, item_of(s, list, i), item_of(s, form.list, i));
}

static void demand_arguments(Sketch *s) {
    vec_each(given, &s->step->arguments) {
        const AttrSchema *attr = schema_attr(s->step->schema, given->label);
        bool whole =
            attr ? attr->kind == ATTR_INT || attr->kind == ATTR_INTS
                 : !(s->step->schema->inputs[schema_input_index(s->step->schema, given->label)].types &
                     ELEM_BIT(ELEM_FLOAT));
        if (given->term)
            demand_stated(s, given, whole);
        if (attr && attr->kind == ATTR_INT)
            given_var(s, given);
        if (whole && given->var && !names_elem(given->label))
            demand_whole(&s->solver, given->var, NAN, NAN);
    }
}

void demand_pattern(Sketch *s) {
    vec_each(claim, &s->claims)
        if (claim->piece)
            demand_claim(s, claim);
    vec_each(step, &s->steps) {
        s->step = *step;
        demand_arguments(s);
    }
}

Piece *input(Sketch *s, int index) {
    return index >= 0 && (size_t)index < s->step->inputs.count ? s->step->inputs.items[index] : NULL;
}

Piece *named_input(Sketch *s, const char *name) {
    return input(s, schema_input_index(s->step->schema, name));
}

Piece *output(Sketch *s, int index) {
    return (size_t)index < s->step->outputs.count ? s->step->outputs.items[index] : NULL;
}

List *list_argument(Sketch *s, const char *label, int kind) {
    Given *given = find_given(s->step, label);
    Piece *piece = named_input(s, label);
    if (!piece)
        return given ? given_list(s, given, kind) : NULL;
    if (!piece->items)
        piece->items = new_list(s, kind);
    demand_length(s, piece->shape, 1, 1);
    piece->shape->items[0] = piece->shape->items[0] ? piece->shape->items[0] : piece->items->length;
    demand_same(&s->solver, piece->shape->items[0], piece->items->length);
    return piece->items;
}

Var number_argument(Sketch *s, const char *label, double fallback) {
    Given *given = find_given(s->step, label);
    Piece *piece = named_input(s, label);
    if (piece) {
        demand_length(s, piece->shape, 0, 0);
        piece->number = piece->number ? piece->number : var_any(&s->solver);
        return piece->number;
    }
    const AttrSchema *attr = schema_attr(s->step->schema, label);
    return given ? given_var(s, given)
                 : var_fixed(&s->solver, attr && attr->presence == ATTR_DEFAULTED ? attr->number : fallback);
}

int integer_argument(Sketch *s, const char *label, int fallback) {
    Var var = number_argument(s, label, fallback);
    var_decide(&s->solver, var, (double)choose_integer(s->chooser, s->brief->outline, label));
    return known(s, var);
}

const char *word_argument(Sketch *s, const char *label, const char *fallback) {
    Given *given = find_given(s->step, label);
    const AttrSchema *attr = schema_attr(s->step->schema, label);
    if (!given)
        return attr && attr->text ? attr->text : fallback;
    Var var = given_var(s, given);
    for (int tries = 0; tries < 4 && !s->solver.failed && !var_is_fixed(&s->solver, var); tries++) {
        const char *word = choose_word(s->arena, s->chooser, s->brief->outline, s->step->op, label);
        Mark mark = solver_mark(&s->solver);
        demand_same(&s->solver, var,
                    var_of_text(s, word                 ? word
                                   : attr && attr->text ? attr->text
                                                        : fallback));
        solver_keep(&s->solver, mark);
    }
    size_t place = (size_t)known(s, var);
    return place < s->texts.count && !s->solver.failed ? s->texts.items[place] : fallback;
}

int axis_argument(Sketch *s, int rank, int fallback) {
    Var var = number_argument(s, "axis", fallback);
    if (!var_is_fixed(&s->solver, var))
        demand_whole(&s->solver, var, -rank, -1);
    var_decide(&s->solver, var, -1 - choose(s->chooser, rank));
    int axis = known(s, var);
    if (axis < -rank || axis >= rank)
        give_up(s);
    return s->solver.failed ? 0 : axis < 0 ? axis + rank : axis;
}

unsigned decide_axes(Sketch *s, List *axes, int rank) {
    unsigned chosen = 0;
    int count = length_of(s, axes);
    for (int i = 0; i < count; i++) {
        if (!var_is_fixed(&s->solver, item_of(s, axes, i)))
            demand_whole(&s->solver, item_of(s, axes, i), -rank, -1);
        for (int j = 0; j < i; j++)
            demand_different(&s->solver, item_of(s, axes, i), item_of(s, axes, j));
    }
    for (int i = 0; i < count; i++) {
        var_decide(&s->solver, item_of(s, axes, i),
                   -rank + (rank - count + i + choose(s->chooser, rank)) % (rank ? rank : 1));
        int axis = known(s, item_of(s, axes, i));
        if (axis < -rank || axis >= rank)
            give_up(s);
        chosen |= s->solver.failed ? 0 : 1U << (axis < 0 ? axis + rank : axis);
    }
    return chosen;
}
