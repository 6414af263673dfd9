// Holds a node against what a target demands, and puts a broken demand into words.
#include "match/state.h"

static bool elem_fits_set(Value *value, ElemSet set) {
    ElemType elem = value ? type_of(value)->elem : ELEM_UNKNOWN;
    return !elem || elem >= ELEM_COUNT || (set & ELEM_BIT(elem));
}

static bool fits_kernel(const Clause *kernel, const Node *node, int opset) {
    if (opset < kernel->since || (kernel->before && opset >= kernel->before))
        return false;
    for (int i = 0; i < node->input_count && kernel->input_count; i++) {
        bool repeats = node->schema && schema_input(node->schema, i)->arity == OPERAND_VARIADIC &&
                       kernel->input_count >= node->schema->input_count;
        int place = i >= kernel->input_count && repeats ? kernel->input_count - 1 : i;
        if (place < kernel->input_count && !elem_fits_set(node_input(node, i), kernel->inputs[place]))
            return false;
    }
    for (int i = 0; i < kernel->output_count; i++)
        if (!elem_fits_set(node_output(node, i), kernel->outputs[i]))
            return false;
    return true;
}

static bool has_kernel(const Demand *demand, const Node *node, int opset) {
    for (const Clause *clause = demand->clause; clause <= demand->last; clause++)
        if (clause->kind == demand->clause->kind && clause_covers(clause, node->kind) &&
            fits_kernel(clause, node, opset))
            return true;
    return false;
}

static bool condition_holds(Engine *engine, const Routine *condition, Node *node, int opset) {
    State *state = state_enter(engine, condition, node);
    state->tracing = false;
    state->stated_opset = opset;
    bool holds = condition->run(&state->head);
    discard_new_nodes(state);
    state_leave(engine, state);
    return holds;
}

bool demand_is_broken(Engine *engine, const Demand *demand, Node *node, int opset) {
    if (demand->kind == DEMAND_KERNEL)
        return !has_kernel(demand, node, opset);
    if (demand->kind == DEMAND_ABSENCE || !demand->clause->condition)
        return true;
    // Nothing can be proved of a node that does not fit its schema. Where the schema is a declaration, which
    // may cover only a part of the operator, the clause is not about such a node.
    if (!node->schema)
        return !node->kind->declaration;
    return condition_holds(engine, demand->clause->condition, node, opset) == (demand->kind == DEMAND_AVOID);
}

bool demand_breaks_on_raising(Engine *engine, const Demand *demand, Node *node, int opset) {
    bool may_change = demand->kind == DEMAND_KERNEL ? demand->first_end && demand->first_end <= opset
                                                    : demand->clause && demand->clause->condition;
    return may_change && demand_is_broken(engine, demand, node, opset) &&
           !demand_is_broken(engine, demand, node, node->opset);
}

const Demand *hard_objection(Engine *engine, const Target *target, Node *node) {
    static const Demand TOO_EARLY = {.kind = DEMAND_ABSENCE};
    const Demands *demands = target_demands(&engine->targets, target, node->kind);
    vec_each(demand, &demands->list)
        if (!demand->soft && demand_is_broken(engine, demand, node, node->opset))
            return demand;
    return node_predates_operator(node) && !demands->given ? &TOO_EARLY : NULL;
}

bool node_predates_operator(const Node *node) {
    int count;
    const OpSchema *versions = standard_op_versions(node->kind->id, &count);
    return versions && node->opset < versions->since;
}

const char *demand_text(Arena *arena, const Target *target, const Demand *demand) {
    const Clause *clause = demand->clause;
    const char *verdict = demand->soft ? "avoids it"
                          : demand->kind == DEMAND_KERNEL
                              ? "has no kernel for it with these types at this opset"
                          : demand->kind == DEMAND_LIMIT ? "has a limit that it is not known to keep"
                                                         : "lacks it";
    Text text = {.arena = arena};
    text_add(&text, "target %s %s", target->name, verdict);
    if (clause && clause->kind == CLAUSE_ONLY && demand->kind == DEMAND_ABSENCE)
        text_add(&text, " (%s:%d: it is not listed after 'only')", clause->file, clause->line);
    else if (clause)
        text_add(&text, " (%s:%d: %s)", clause->file, clause->line, clause->source);
    if (clause && clause->reason && clause->condition)
        text_add(&text, ": %s", clause->reason);
    return text_printable(arena, text_string(&text));
}

const char *engine_raising_objection(void *context, Node *node, int opset, int *next) {
    Engine *engine = context;
    const Target *target = engine->options->target;
    const Demands *demands = target_demands(&engine->targets, target, node->kind);
    bool described = node->kind->id;
    engine->opset_was_read = false;
    vec_each(demand, &demands->list) {
        if (demand_breaks_on_raising(engine, demand, node, opset))
            return demand_text(engine->model->arena, target, demand);
        described =
            described || (demand->kind == DEMAND_KERNEL && !demand_is_broken(engine, demand, node, opset));
    }
    uint64_t turns = (engine->opset_was_read ? UINT64_MAX : demands->turns) >> opset >> 1;
    if (turns && opset + 1 + __builtin_ctzll(turns) < *next)
        *next = opset + 1 + __builtin_ctzll(turns);
    return described ? NULL : "neither the standard nor the target says that it exists there";
}
