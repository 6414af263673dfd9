// The structural steps: from a value to its producer, and on to the operands.
#include "compiler/lower/lower.h"

static const char *truth(bool value) {
    return value ? "true" : "false";
}

static void name_step(Lowering *lowering, const char *verb, const char *text) {
    vec_last(&lowering->routine->steps).verb = verb;
    vec_last(&lowering->routine->steps).text = text;
}

static void bind_variable(Lowering *lowering, Variable *variable, Span span, const char *item,
                          const char *source) {
    Definition *definition = variable->definition;
    // Its definition has been matched already, so this use must not be what binds it.
    if (definition && definition->lowered && !variable->certain) {
        const char *held = slot_item(lowering, variable_slot(lowering, variable));
        add_step(lowering, STEP_CHECK, span, "present", FORMAT("%s is matched", variable->name),
                 FORMAT("match_present(m, %s)", held));
    }
    add_step(lowering, STEP_CHECK, span, variable->certain ? "same" : "bind",
             FORMAT("%s is %s", variable->name, source),
             FORMAT("match_same(m, %s, %s)", variable_symbol(lowering, variable), item));
    variable->certain |= !lowering->depth && !variable->optional;
    variable->reached = true;
}

static void lower_variable(Lowering *lowering, const Term *term, int subject) {
    if (term->sort == SORT_NUMBER)
        put_off(lowering, LATE_SCALAR, subject, term);
    else
        bind_variable(lowering, term->variable, term->span, slot_item(lowering, subject),
                      slot_text(lowering, subject));
}

// Matches `term` against what the C expression `item` gives, which people know as `source`.
static void lower_operand(Lowering *lowering, const Term *term, const char *item, const char *source,
                          bool may_be_omitted) {
    if (term->kind == TERM_WILDCARD)
        return;
    if (may_be_omitted && !term_is_optional(term))
        add_step(lowering, STEP_CHECK, term->span, "present", FORMAT("%s is given", source),
                 FORMAT("match_present(m, %s)", item));
    if (term->kind == TERM_VARIABLE && term->sort != SORT_NUMBER) {
        bind_variable(lowering, term->variable, term->span, item, source);
        return;
    }
    int slot = slot_new(lowering, NULL);
    add_step(lowering, STEP_DO, term->span, "operand", FORMAT("%s is %s", slot_text(lowering, slot), source),
             FORMAT("match_set(m, %s, %s)", slot_symbol(lowering, slot), item));
    lower_pattern(lowering, term, slot);
}

Loop begin_loop(Lowering *lowering, Span span, const char *list) {
    Loop loop = {.rest = slot_new(lowering, NULL), .top = ++lowering->labels};
    loop.end = ++lowering->labels;
    add_step(lowering, STEP_DO, span, NULL, "",
             FORMAT("match_set(m, %s, %s)", slot_symbol(lowering, loop.rest), list));
    add_flow(lowering, STEP_LABEL, span, loop.top, NULL);
    loop.element = slot_new(lowering, NULL);
    loop.step = lowering->routine->steps.count;
    add_flow(lowering, STEP_JUMP, span, loop.end, NULL);
    name_step(lowering, "each", FORMAT("%s is each item in turn", slot_text(lowering, loop.element)));
    lowering->depth++;
    return loop;
}

void end_loop(Lowering *lowering, Span span, Loop loop) {
    lowering->depth--;
    lowering->routine->steps.items[loop.step].code =
        FORMAT("!match_each(m, %s, %s, %zu)", slot_symbol(lowering, loop.rest),
               slot_symbol(lowering, loop.element), lowering->routine->slots.count);
    add_flow(lowering, STEP_JUMP, span, loop.top, NULL);
    add_flow(lowering, STEP_LABEL, span, loop.end, NULL);
}

// A name that is not one of the lists must be the same for every item, so its slot lies outside the loop.
static void reserve_outer_slots(Lowering *lowering, const Term *term) {
    if (term->variable && !term->variable->in_repeat)
        variable_slot(lowering, term->variable);
    vec_each(arg, &term->args)
        reserve_outer_slots(lowering, *arg);
    const Term *parts[] = {term->coefficient, term->type ? term->type->elem : NULL,
                           term->type ? term->type->dims : NULL};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            reserve_outer_slots(lowering, parts[i]);
    for (size_t i = 0; term->block && i < term->block->definitions.count; i++) {
        const Definition *definition = term->block->definitions.items[i];
        reserve_outer_slots(lowering, definition->value);
        vec_each(name, &definition->names)
            if (*name && (*name)->type)
                reserve_outer_slots(lowering, &(Term){.type = (*name)->type});
    }
    for (size_t i = 0; term->block && i < term->block->guards.count; i++)
        reserve_outer_slots(lowering, term->block->guards.items[i]);
}

// While the loop is lowered, each list variable's slot is that of one item.
static void lower_repeat(Lowering *lowering, const Term *repeat, const char *list) {
    reserve_outer_slots(lowering, repeat);
    lowering->mentioned.count = 0;
    size_t count = repeat->lists.count, late = lowering->late.count;
    int *whole = NEW_ARRAY(lowering->arena, int, count), *gathered = NEW_ARRAY(lowering->arena, int, count);
    for (size_t i = 0; i < count; i++)
        gathered[i] = slot_new(lowering, NULL);
    Loop loop = begin_loop(lowering, repeat->span, list);
    for (size_t i = 0; i < count; i++) {
        whole[i] = repeat->lists.items[i]->slot;
        repeat->lists.items[i]->slot = slot_new(lowering, repeat->lists.items[i]->name);
    }
    lower_pattern(lowering, repeat->args.items[0], loop.element);
    lower_late(lowering, late);
    for (size_t i = 0; i < count; i++) {
        add_step(lowering, STEP_DO, repeat->span, NULL, "",
                 FORMAT("match_collect(m, %s, %s)", slot_symbol(lowering, gathered[i]),
                        slot_symbol(lowering, repeat->lists.items[i]->slot)));
        repeat->lists.items[i]->slot = whole[i];
    }
    end_loop(lowering, repeat->span, loop);
    for (size_t i = 0; i < count; i++)
        bind_variable(lowering, repeat->lists.items[i], repeat->span, slot_item(lowering, gathered[i]),
                      "the list of those");
}

static void lower_commuting(Lowering *lowering, const Term *call, int node) {
    int order = slot_new(lowering, NULL), other = ++lowering->labels, join = ++lowering->labels;
    add_flow(lowering, STEP_CHOICE, call->span, other, NULL);
    name_step(lowering, "choice", FORMAT("the operands of %s in either order", slot_text(lowering, node)));
    add_flow(lowering, STEP_JUMP, call->span, join, NULL);
    add_flow(lowering, STEP_RESUME, call->span, other, NULL);
    add_step(lowering, STEP_DO, call->span, NULL, "",
             FORMAT("match_set(m, %s, TRUTH(true))", slot_symbol(lowering, order)));
    add_flow(lowering, STEP_LABEL, call->span, join, NULL);
    for (int i = 0; i < 2; i++) {
        const char *item = FORMAT("node_operand(%s, %sis_true(%s))", slot_item(lowering, node), i ? "!" : "",
                                  slot_item(lowering, order));
        lower_operand(lowering, call->args.items[i], item,
                      FORMAT("%s operand of %s", i ? "the other" : "one", slot_text(lowering, node)), false);
    }
}

static bool is_always_given(const Term *call, int index) {
    vec_each(op, &call->ops)
        for (int i = 0; i < (*op)->version_count; i++) {
            const OperandSchema *operand = schema_input(&(*op)->versions[i], index);
            if (!operand || operand->arity == OPERAND_OPTIONAL)
                return false;
        }
    return true;
}

static bool is_variadic(const Term *call) {
    vec_each(op, &call->ops)
        if (schema_input((*op)->versions + (*op)->version_count - 1, MAX_OPERANDS))
            return true;
    return false;
}

static void lower_operands(Lowering *lowering, const Term *call, int node, int first) {
    const char *held = slot_item(lowering, node), *name = slot_text(lowering, node);
    int count = positional_count(call), repeat = count;
    for (int i = 0; i < count; i++)
        repeat = call->args.items[i]->kind == TERM_REPEAT ? i : repeat;
    if (repeat < count) {
        const char *list = FORMAT("node_operands(m, %s, %d, %d)", held, repeat, count - 1 - repeat);
        add_step(lowering, STEP_CHECK, call->span, "arity", FORMAT("%s has %d or more operands", name, count),
                 FORMAT("match_present(m, %s)", list));
        lower_repeat(lowering, call->args.items[repeat], list);
    } else if (is_variadic(call) && !call->open) {
        add_step(lowering, STEP_CHECK, call->span, "arity",
                 FORMAT("%s has %d operand%s", name, count, count == 1 ? "" : "s"),
                 FORMAT("match_arity(m, %s, %d)", held, count));
    }
    if (!first && call_commutes(call)) {
        lower_commuting(lowering, call, node);
        return;
    }
    for (int i = first; i < count; i++) {
        int index = i > repeat ? i - count : i;
        if (i != repeat)
            lower_operand(lowering, call->args.items[i], FORMAT("node_operand(%s, %d)", held, index),
                          FORMAT("operand %d of %s", index, name), !is_always_given(call, i));
    }
}

static void put_off_arguments(Lowering *lowering, const Term *call, int node) {
    if (!call->open)
        put_off(lowering, LATE_DEFAULTS, node, call);
    vec_each(arg, &call->args)
        if ((*arg)->label && (*arg)->kind != TERM_WILDCARD)
            put_off(lowering, LATE_ARGUMENT, node, *arg);
}

static int lower_own_node(Lowering *lowering, const Term *call) {
    const Op *op = call->ops.items[0];
    int node = slot_new(lowering, op->versions->name);
    add_step(lowering, STEP_CHECK, call->span, "node", FORMAT("the node is %s", op->name),
             FORMAT("node_op(s[root]) == %s && match_same(m, %s, s[root])", op->symbol,
                    slot_symbol(lowering, node)));
    put_off_arguments(lowering, call, node);
    return node;
}

static int lower_producer(Lowering *lowering, const Term *call, int subject, size_t outputs) {
    if (call->at_root)
        return lower_own_node(lowering, call);
    // Alternatives may share an operator variable, but each has checks of its own, and so a slot of its own.
    bool apart = call->variable && lowering->depth && !call->variable->in_repeat;
    int node = call->variable && !apart ? variable_slot(lowering, call->variable) : slot_new(lowering, NULL);
    add_step(lowering, STEP_CHECK, call->span, "producer",
             FORMAT("%s comes from the %s node %s", slot_text(lowering, subject),
                    ops_text(lowering->arena, &call->ops), slot_text(lowering, node)),
             FORMAT("match_producer(m, %s, %s, %s, %zu, %s)", slot_symbol(lowering, node),
                    slot_item(lowering, subject), ops_code(lowering, &call->ops), outputs,
                    truth(lowering->shared)));
    if (apart)
        bind_variable(lowering, call->variable, call->span, slot_item(lowering, node),
                      slot_text(lowering, node));
    put_off_arguments(lowering, call, node);
    return node;
}

// Both branches go on with the first operand, whose steps are so written once.
static void lower_optional(Lowering *lowering, const Term *call, int subject) {
    int operand = slot_new(lowering, NULL), skipped = ++lowering->labels, join = ++lowering->labels;
    add_flow(lowering, STEP_CHOICE, call->span, skipped, NULL);
    name_step(lowering, "choice", FORMAT("with the %s", ops_text(lowering->arena, &call->ops)));
    lowering->depth++;
    int node = lower_producer(lowering, call, subject, 1);
    add_step(lowering, STEP_DO, call->span, "operand",
             FORMAT("%s is operand 0 of %s", slot_text(lowering, operand), slot_text(lowering, node)),
             FORMAT("match_set(m, %s, node_operand(%s, 0))", slot_symbol(lowering, operand),
                    slot_item(lowering, node)));
    lower_operands(lowering, call, node, 1);
    lowering->depth--;
    add_flow(lowering, STEP_JUMP, call->span, join, NULL);
    add_flow(lowering, STEP_RESUME, call->span, skipped, NULL);
    name_step(lowering, "or",
              FORMAT("without it: %s is %s", slot_text(lowering, operand), slot_text(lowering, subject)));
    add_step(lowering, STEP_DO, call->span, NULL, "",
             FORMAT("match_set(m, %s, %s)", slot_symbol(lowering, operand), slot_item(lowering, subject)));
    if (call->variable)
        add_step(lowering, STEP_CHECK, call->span, NULL, "",
                 FORMAT("match_same(m, %s, ABSENT)", variable_symbol(lowering, call->variable)));
    add_flow(lowering, STEP_LABEL, call->span, join, NULL);
    lower_pattern(lowering, call->args.items[0], operand);
}

static void lower_either(Lowering *lowering, const Term *either, int subject) {
    int join = ++lowering->labels;
    vec_each(branch, &either->args) {
        bool last = branch == &vec_last(&either->args);
        int next = last ? 0 : ++lowering->labels;
        add_flow(lowering, last ? STEP_DO : STEP_CHOICE, (*branch)->span, next, NULL);
        name_step(
            lowering, branch == either->args.items ? "choice" : "or",
            FORMAT("%s is %s", slot_text(lowering, subject), span_summary(lowering->arena, (*branch)->span)));
        lowering->depth++;
        // A copy of the subject tells later checks whether this branch was taken.
        lower_operand(lowering, *branch, slot_item(lowering, subject), slot_text(lowering, subject), false);
        lowering->depth--;
        add_flow(lowering, last ? STEP_LABEL : STEP_JUMP, either->span, join, NULL);
        if (!last)
            add_flow(lowering, STEP_RESUME, either->span, next, NULL);
    }
}

static const char *chain_code(Lowering *lowering, const Term *chain) {
    Text terms = {.arena = lowering->arena};
    vec_each(term, &chain->args) {
        Ops heads = {0};
        text_add(&terms, "{%s, %s, %s}, ",
                 (*term)->kind == TERM_REPEAT ? "TERM_MANY"
                 : term_is_optional(*term)    ? "TERM_MAYBE"
                                              : "TERM_ONCE",
                 truth((*term)->divides),
                 term_heads(lowering->program, *term, &heads) ? ops_code(lowering, &heads) : "NULL");
    }
    const char *coefficient = !chain->coefficient              ? "TERM_NEVER"
                              : chain_needs_coefficient(chain) ? "TERM_ONCE"
                                                               : "TERM_MAYBE";
    return FORMAT("&(const Chain){%s, %s, %s, %zu, %s}", chain->product ? "OP_Mul" : "OP_Add", coefficient,
                  truth(lowering->shared), chain->args.count,
                  terms.length ? FORMAT("(const ChainTerm[]){%.*s}", (int)terms.length - 2, terms.chars)
                               : "NULL");
}

int lower_solutions(Lowering *lowering, Span span, int solutions, size_t count) {
    int first = (int)lowering->routine->slots.count, label = ++lowering->labels;
    for (size_t i = 0; i < count; i++)
        slot_new(lowering, NULL);
    add_flow(lowering, STEP_RESUME, span, label, NULL);
    add_step(lowering, STEP_DO, span, "choice",
             FORMAT("%s is each of them in turn", slot_text(lowering, first)),
             FORMAT("match_next(m, %d, %s, %s, %zu)", label, slot_symbol(lowering, solutions),
                    slot_symbol(lowering, first), count));
    return first;
}

// The slots from `first` hold the coefficient, then the terms.
static const char *reading_text(Lowering *lowering, const Term *chain, int first) {
    Text text = {.arena = lowering->arena};
    if (chain->coefficient)
        text_add(&text, "%s", slot_text(lowering, first));
    vec_each(term, &chain->args)
        text_add(&text, "%s%s%s",
                 (*term)->divides ? (text.length ? " / " : "1 / ")
                 : !text.length   ? ""
                 : chain->product ? " * "
                                  : " + ",
                 slot_text(lowering, ++first),
                 (*term)->kind == TERM_REPEAT ? "..."
                 : term_is_optional(*term)    ? "?"
                                              : "");
    return FORMAT("each way to read it as %s", text_string(&text));
}

static void lower_chain(Lowering *lowering, const Term *chain, int subject) {
    int solutions = slot_new(lowering, NULL);
    add_step(lowering, STEP_CHECK, chain->span, "terms",
             FORMAT("%s is the %s %s", slot_text(lowering, subject), chain->product ? "product" : "sum",
                    span_summary(lowering->arena, chain->span)),
             FORMAT("match_chain(m, %s, %s, %s)", slot_symbol(lowering, solutions),
                    slot_item(lowering, subject), chain_code(lowering, chain)));
    int first = lower_solutions(lowering, chain->span, solutions, chain->args.count + 1);
    name_step(lowering, "choice", reading_text(lowering, chain, first));
    if (chain->coefficient) {
        put_off(lowering, chain->coefficient->kind == TERM_NUMBER ? LATE_NUMBER : LATE_SCALAR, solutions,
                chain->coefficient);
        Late *late = &vec_last(&lowering->late);
        late->name = slot_text(lowering, first);
        late->subject = late->kind == LATE_NUMBER
                            ? FORMAT("or_else(%s, INTEGER(%d))", slot_item(lowering, first), chain->product)
                            : slot_item(lowering, first);
    }
    for (size_t i = 0; i < chain->args.count; i++) {
        const Term *term = chain->args.items[i];
        if (term->kind == TERM_REPEAT)
            lower_repeat(lowering, term, slot_item(lowering, first + 1 + (int)i));
        else
            lower_pattern(lowering, term, first + 1 + (int)i);
    }
}

static void lower_block(Lowering *lowering, const Term *term, int subject) {
    lower_pattern(lowering, term->args.items[0], subject);
    lower_definitions(lowering, &term->block->definitions);
    vec_each(guard, &term->block->guards)
        put_off(lowering, LATE_GUARD, subject, *guard);
}

void lower_pattern(Lowering *lowering, const Term *term, int subject) {
    bool was_shared = lowering->shared;
    switch (term->kind) {
    case TERM_VARIABLE:
        lower_variable(lowering, term, subject);
        break;
    case TERM_NUMBER:
        put_off(lowering, LATE_NUMBER, subject, term);
        break;
    case TERM_CHAIN:
        lower_chain(lowering, term, subject);
        break;
    case TERM_EITHER:
        lower_either(lowering, term, subject);
        break;
    case TERM_BLOCK:
        lower_block(lowering, term, subject);
        break;
    case TERM_OP:
        if (term->optional)
            lower_optional(lowering, term, subject);
        else
            lower_operands(lowering, term, lower_producer(lowering, term, subject, 1), 0);
        break;
    case TERM_TYPED:
    case TERM_SHARED:
        if (term->type)
            put_off_type(lowering, subject, term->type, NULL);
        lowering->shared |= term->kind == TERM_SHARED;
        lower_pattern(lowering, term->args.items[0], subject);
        lowering->shared = was_shared;
        break;
    default:
        break;
    }
}

// Whichever of the outputs was met leads to the node, and the node to the others.
static void lower_outputs(Lowering *lowering, Definition *definition, int subject) {
    int node = lower_producer(lowering, definition->value, subject, definition->names.count);
    for (size_t i = 0; i < definition->names.count; i++)
        if (definition->names.items[i])
            bind_variable(lowering, definition->names.items[i], definition->span,
                          FORMAT("node_result(%s, %zu)", slot_item(lowering, node), i),
                          FORMAT("output %zu of %s", i, slot_text(lowering, node)));
    lower_operands(lowering, definition->value, node, 0);
}

static int subject_of(Lowering *lowering, Definition *definition, bool *certain) {
    const char *any = NULL;
    int slot = 0;
    vec_each(name, &definition->names) {
        if (!*name)
            continue;
        slot = variable_slot(lowering, *name);
        any = any ? FORMAT("or_else(%s, %s)", any, slot_item(lowering, slot)) : slot_item(lowering, slot);
        *certain |= (*name)->certain;
    }
    if (definition->names.count == 1)
        return slot;
    slot = slot_new(lowering, NULL);
    add_step(lowering, STEP_DO, definition->span, NULL, "",
             FORMAT("match_set(m, %s, %s)", slot_symbol(lowering, slot), any));
    return slot;
}

void lower_definition(Lowering *lowering, Definition *definition) {
    bool certain = false;
    int subject = subject_of(lowering, definition, &certain), end = certain ? 0 : ++lowering->labels;
    if (!certain) {
        add_flow(lowering, STEP_JUMP, definition->span, end,
                 FORMAT("!is_present(%s)", slot_item(lowering, subject)));
        name_step(lowering, "if", FORMAT("%s was met", slot_text(lowering, subject)));
    }
    lowering->depth += !certain;
    if (definition->names.count == 1)
        lower_pattern(lowering, definition->value, subject);
    else
        lower_outputs(lowering, definition, subject);
    vec_each(name, &definition->names)
        if (*name && (*name)->type)
            put_off_type(lowering, (*name)->slot, (*name)->type, *name);
    lowering->depth -= !certain;
    definition->lowered = true;
    if (!certain)
        add_flow(lowering, STEP_LABEL, definition->span, end, NULL);
}

void lower_definitions(Lowering *lowering, const Definitions *definitions) {
    for (size_t i = definitions->count; i--;) {
        Definition *definition = definitions->items[i];
        bool reached = false;
        vec_each(name, &definition->names)
            reached |= *name && (*name)->reached;
        if (reached && !definition->lowered)
            lower_definition(lowering, definition);
    }
}
