// From a value to the node that makes it, and on to the operands.
#include "compiler/lower/lowering.h"

static void lower_commuting(Lowering *lowering, const Term *call, int node) {
    int order = slot_new(lowering, NULL), other = ++lowering->labels, join = ++lowering->labels;
    ADD_STEP(STEP_EITHER_ORDER, .span = call->span, .label = other, .subject = node, .term = call);
    ADD_STEP(STEP_JUMP, .span = call->span, .label = join);
    ADD_STEP(STEP_RESUME, .span = call->span, .label = other);
    ADD_STEP(STEP_SWAP, .span = call->span, .slot = order, .from = place_of(node));
    ADD_STEP(STEP_LABEL, .span = call->span, .label = join);
    for (int i = 0; i < 2; i++)
        lower_operand(lowering, call->args.items[i],
                      (Place){.kind = PLACE_SWAPPED, .slot = node, .index = i, .order = order}, false);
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
        if (has_variadic_input(*op))
            return true;
    return false;
}

// The outputs of a node may be any number, so then may these operands.
static bool takes_defined_list(const Term *repeat) {
    vec_each(list, &repeat->lists)
        if ((*list)->definition)
            return true;
    return false;
}

static void lower_operands(Lowering *lowering, const Term *call, int node, int first) {
    int count = positional_count(call), repeat = repeat_index(call, count);
    if (repeat < count) {
        Place list = {.kind = PLACE_OPERANDS,
                      .slot = node,
                      .index = repeat,
                      .but = count - 1 - repeat,
                      .any_length = takes_defined_list(call->args.items[repeat])};
        ADD_STEP(STEP_MIN_ARITY, .span = call->span, .from = list, .count = count);
        lower_repeat(lowering, call->args.items[repeat], list);
    } else if (is_variadic(call) && !call->open) {
        ADD_STEP(STEP_ARITY, .span = call->span, .from = place_of(node), .count = count);
    }
    if (!first && call_may_commute(call)) {
        lower_commuting(lowering, call, node);
        return;
    }
    for (int i = first; i < count; i++)
        if (i != repeat)
            lower_operand(lowering, call->args.items[i],
                          part_of(node, PLACE_OPERAND, i > repeat ? i - count : i),
                          !is_always_given(call, i) || (call->open && is_variadic(call)));
}

static int find_own_node(Lowering *lowering, const Term *call) {
    int node = slot_new(lowering, call->ops.items[0]->versions->name);
    ADD_STEP(STEP_NODE, .span = call->span, .slot = node, .term = call);
    return node;
}

// Each use of an operator variable but a sole one has checks of its own, and so a slot of its own.
static int find_producer(Lowering *lowering, const Term *call, int subject, size_t outputs) {
    Progress *progress = call->variable ? progress_of(lowering, call->variable) : NULL;
    bool again = progress && progress->reached && !lowering->depth;
    bool apart = again || (progress && lowering->depth && !call->variable->in_repeat);
    int node = progress && !apart ? mention(lowering, call->variable) : slot_new(lowering, NULL);
    ADD_STEP(STEP_PRODUCER, .span = call->span, .slot = node, .from = place_of(subject), .term = call,
             .count = (int)outputs, .shared = lowering->shared);
    if (apart)
        bind_variable(lowering, call->variable, call->span, place_of(node));
    if (apart && (again || lowering->repeating))
        vec_last(&lowering->routine->steps).term = call;
    if (progress)
        progress->reached = true;
    return node;
}

static int lower_node(Lowering *lowering, const Term *call, int subject, size_t outputs) {
    int node =
        call->at_root ? find_own_node(lowering, call) : find_producer(lowering, call, subject, outputs);
    if (!call->open)
        put_off(lowering, STEP_DEFAULTS, node, call);
    vec_each(arg, &call->args)
        if ((*arg)->label && (*arg)->kind != TERM_WILDCARD)
            put_off(lowering, STEP_ARGUMENT, node, *arg)->from =
                (Place){.kind = PLACE_ARGUMENT, .slot = node, .name = (*arg)->label};
    return node;
}

// Both branches go on with the first operand, whose steps are so written once.
static void lower_optional(Lowering *lowering, const Term *call, int subject) {
    int operand = slot_new(lowering, NULL), skipped = ++lowering->labels, join = ++lowering->labels;
    ADD_STEP(STEP_WITH, .span = call->span, .label = skipped, .term = call);
    lowering->depth++;
    int node = lower_node(lowering, call, subject, 1);
    ADD_STEP(STEP_OPERAND, .span = call->span, .slot = operand, .from = part_of(node, PLACE_OPERAND, 0));
    lower_operands(lowering, call, node, 1);
    lowering->depth--;
    ADD_STEP(STEP_JUMP, .span = call->span, .label = join);
    ADD_STEP(STEP_WITHOUT, .span = call->span, .label = skipped, .slot = operand, .subject = subject,
             .term = call);
    ADD_STEP(STEP_COPY, .span = call->span, .slot = operand, .from = place_of(subject));
    if (call->variable)
        ADD_STEP(STEP_OMITTED, .span = call->span, .slot = mention(lowering, call->variable));
    ADD_STEP(STEP_LABEL, .span = call->span, .label = join);
    lower_pattern(lowering, call->args.items[0], operand);
}

void lower_call(Lowering *lowering, const Term *call, int subject) {
    if (call->optional)
        lower_optional(lowering, call, subject);
    else
        lower_operands(lowering, call, lower_node(lowering, call, subject, 1), 0);
}

void lower_outputs(Lowering *lowering, const Definition *definition, int subject) {
    int node = lower_node(lowering, definition->value, subject, definition->names.count);
    for (size_t i = 0; i < definition->names.count; i++)
        if (definition->names.items[i])
            bind_variable(lowering, definition->names.items[i], definition->span,
                          part_of(node, PLACE_RESULT, (int)i));
    lower_operands(lowering, definition->value, node, 0);
}

void lower_all_outputs(Lowering *lowering, const Definition *definition, int list) {
    const Variable *name = definition->names.items[0];
    int first = slot_new(lowering, NULL);
    ADD_STEP(STEP_OPERAND, .span = definition->span, .slot = first, .from = part_of(list, PLACE_ITEM, 0));
    int node = lower_node(lowering, definition->value, first, 0);
    ADD_STEP(STEP_SAME, .span = definition->span, .variable = name, .slot = mention(lowering, name),
             .from = part_of(node, PLACE_RESULTS, 0));
    lower_operands(lowering, definition->value, node, 0);
}
