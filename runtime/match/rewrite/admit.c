// Decides whether a replacement's nodes may enter the graph: the target must run them, or they must be sure
// to give way to nodes that it runs.
#include "match/state.h"

bool is_internal(const Engine *engine, const Node *node) {
    const DeclaredOp *declared = declared_op(engine, node->op);
    return declared && declared->internal;
}

static bool is_users(const State *state) {
    return state->rule && !state->rule->in_library;
}

static bool is_on_route(const State *state) {
    const Route *route = &state->engine->route;
    return !state->manner.trial && state->questions == 1 && route->count && route->node == state->root &&
           state->rule == &state->engine->rules->rules[route->rules[route->count - 1]];
}

// A route is kept only through rules that asked one question: with more, it would not say which it answers.
static void note_route(State *state, const Node *node, int rule) {
    const State *trial = state->nested;
    state->route = trial->route;
    state->route.node = node;
    state->route.rules[state->route.count] = rule;
    state->route.count = trial->questions == 1 ? state->route.count + 1 : 0;
}

// Whether a rule of this stage or a later one would replace the node. One that the user left out counts,
// since --only must not change what the chosen rules do.
static bool would_be_taken(State *state, Node *node, bool by_user) {
    Engine *engine = state->engine;
    size_t first = engine->candidates.count;
    find_candidates_from(engine, node, state->rule && state->rule->stage > 0 ? state->rule->stage : 0);
    // The decision trees would not say why they pass a rule over.
    for (int i = 0; state->tracing && !by_user && i < engine->rules->rule_count; i++)
        if (engine->rules->rules[i].stage == state->rule->stage &&
            is_among(node->op, engine->rules->rules[i].rule->roots))
            match_candidate(&state->head, i);
    size_t end = sort_candidates(engine, first);
    bool taken = false;
    // Later stages are nearer the end, so they are the quicker proof.
    for (size_t i = end; i-- > first && !taken;) {
        int rule = engine->candidates.items[i];
        const RuleEntry *entry = &engine->rules->rules[rule];
        bool runs =
            record_of(engine, rule)->enabled || (!by_user && entry->rule->enabled && !entry->rule->always);
        if (runs && !(by_user && entry->in_library))
            taken = attempt_rule(engine, rule, node,
                                 (Manner){.trial = true, .nesting = state->manner.nesting + 1}, state);
        if (taken)
            note_route(state, node, rule);
    }
    engine->candidates.count = first;
    return taken;
}

static bool refuse(State *state, const Node *node, const char *cause) {
    state->plan.wants_ort = state->refusal.wants_ort;
    state->plan.wants_opset = state->refusal.wants_opset;
    const char *more = state->refusal.detail;
    return MISS(state, "arm", "%s: %s%s%s", node->kind->name, cause, more ? "; " : "", more ? more : "");
}

// A meaning that nothing would select is not worth recognizing: its body is no better than what it replaced.
static bool admit_internal(State *state, Node *node) {
    if (!state->rule || is_users(state) || state->manner.lowering)
        return true;
    // No trial can show whether a rule would take it from further down, so the target's author is believed.
    if (state->engine->options->lowers && is_among(node->op, state->engine->rules->sought))
        return true;
    state->questions++;
    if (is_on_route(state)) {
        state->route = state->engine->route;
        state->route.node = node;
        state->route.count--;
        return true;
    }
    return would_be_taken(state, node, false) || refuse(state, node, "no rule would select it");
}

// A rewrite makes nothing worse if a node that it replaces broke the same demand.
static bool is_inherited(State *state, const Demand *demand, const Node *node) {
    vec_each(matched, &state->matched)
        if (matched->node->kind == node->kind &&
            demand_is_broken(state->engine, demand, matched->node, matched->node->opset))
            return demand->soft || !state->manner.lowering;
    return false;
}

// The node must also bear the later versions of its operator, to which other fusions may raise it.
static const Demand *objection_to(State *state, const Target *target, Node *node) {
    Engine *engine = state->engine;
    vec_each(demand, &target_demands(&engine->targets, target, node->kind)->list) {
        if (demand->soft && state->manner.tolerant)
            continue;
        engine->opset_was_read = false;
        bool broken = demand_is_broken(engine, demand, node, node->opset);
        bool may_change = demand->kind == DEMAND_KERNEL || engine->opset_was_read;
        int highest = engine->options->max_opset;
        if (!broken && may_change && node->op < OP_STANDARD_COUNT && node->opset < highest)
            broken = demand_breaks_on_raising(engine, demand, node, highest);
        if (broken && !is_inherited(state, demand, node))
            return demand;
    }
    return NULL;
}

// Whether this attempt, or one that waits for it, started from a node of that operator.
static bool leads_back(const State *state, const Node *node) {
    const State *each = state->engine->state;
    while (each != state && each->root->kind != node->kind)
        each = each->nested;
    return each->root->kind == node->kind;
}

// Lowering may go by way of illegal nodes, and so may a user's rule that starts from one. Selection may make
// one for a user's rule to take.
static bool will_give_way(State *state, Node *node) {
    Engine *engine = state->engine;
    Manner manner = state->manner;
    if (!engine->options->lowers || !node_is_illegal(engine, node))
        return false;
    if (!manner.lowering && is_internal(engine, state->root))
        return would_be_taken(state, node, true);
    if (!manner.lowering && is_users(state) && node_is_illegal(engine, state->root)) {
        manner = (Manner){.tolerant = true, .depth = MAX_LOWERING_DEPTH};
        engine->trials = 0;
    }
    Manner next = {.trial = true, .lowering = true, .tolerant = manner.tolerant, .depth = manner.depth - 1};
    return manner.depth > 0 && !leads_back(state, node) && lower_node(engine, node, next, state);
}

// For the hint "needs --target ort": whether `ort` would take what the default target does not.
static bool suits_ort(State *state) {
    const RuleSet *rules = state->engine->rules;
    if (state->engine->options->target != target_named(rules, "onnx"))
        return false;
    for (Node *node = first_new_node(state); node != state->root; node = node->next)
        if (!is_folded(state, node) && objection_to(state, target_named(rules, "ort"), node))
            return false;
    return true;
}

static bool refuse_opset(State *state, const Node *node) {
    int limit = state->engine->options->opset_limit;
    if (limit && node->opset > limit)
        return refuse(
            state, node,
            arena_printf(state->scratch, "it is from opset %d, and the limit is %d", node->opset, limit));
    state->plan.wants_opset = node->opset;
    return MISS(state, "arm", "the replacement is from opset %d, and the highest allowed is %d", node->opset,
                state->max_opset);
}

static bool admit_node(State *state, Node *node) {
    const Target *target = state->engine->options->target;
    state->refusal = (Refusal){0};
    if (is_internal(state->engine, node))
        return admit_internal(state, node);
    const Demand *demand = objection_to(state, target, node);
    bool too_new = node->op < OP_STANDARD_COUNT && node->opset > state->max_opset;
    if ((!demand && !too_new) || will_give_way(state, node))
        return true;
    if (!demand)
        return refuse_opset(state, node);
    state->refusal.wants_ort = suits_ort(state);
    return refuse(state, node, state->tracing ? demand_text(state->scratch, target, demand) : NULL);
}

// Whether the library would put together again what a user's rule took apart.
static bool undoes_lowering(State *state) {
    const Node *whole = state->root->part_of;
    if (!state->rule || is_users(state) || state->manner.lowering)
        return false;
    bool only_parts = whole && state->rule->stage != EVERY_STAGE && state->matched.count > 1 &&
                      (!whole->kind->declaration || declared_op(state->engine, whole->op)->in_library);
    vec_each(matched, &state->matched) {
        const Node *its_whole = matched->node->part_of;
        only_parts &= its_whole == whole;
        for (Node *node = first_new_node(state); its_whole && node != state->root; node = node->next)
            if (node->kind == its_whole->kind)
                return true;
    }
    return only_parts;
}

// A trial asks whether the root can be got rid of, so one that only makes another of its kind is no answer,
// unless that is internal and goes on trial itself.
static bool leads_nowhere(const State *state) {
    if (!state->manner.trial || state->manner.lowering)
        return false;
    for (const Node *node = first_new_node(state); node != state->root; node = node->next)
        if (node->kind == state->root->kind && (is_users(state) || !is_internal(state->engine, node)))
            return true;
    return state->manner.nesting >= MAX_TRIAL_DEPTH;
}

bool admit_new_nodes(State *state) {
    if (state->manner.unchecked)
        return true;
    if (leads_nowhere(state))
        return false;
    if (undoes_lowering(state))
        return MISS(state, "arm", "it would undo a rule of the user's, which made these nodes");
    // The last is the one that the rule is about, so its refusal says most.
    for (Node *node = state->root->prev; node != state->boundary; node = node->prev)
        if (!is_folded(state, node) && !admit_node(state, node))
            return false;
    return true;
}
