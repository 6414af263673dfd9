// Takes apart the nodes that the target cannot run, by lowering rules or else by their operator's body.
#include "match/state.h"

// How many nodes the look ahead from one illegal node may try to lower.
enum { MAX_TRIALS = 2000 };

static bool node_is_too_new(const Engine *engine, const Node *node) {
    return !*node->kind->domain && node->opset > engine->options->max_opset;
}

bool node_is_illegal(Engine *engine, Node *node) {
    return !is_internal(engine, node) &&
           (node_is_too_new(engine, node) || hard_objection(engine, engine->options->target, node));
}

bool engine_forbids(void *context, Node *node) {
    return node_is_illegal(context, node);
}

// In a trial, users' other rules count too: the stages run again before the next round of lowering.
static bool try_rules(Engine *engine, Node *node, Manner manner, State *asker) {
    size_t first = engine->candidates.count;
    find_candidates(engine, node, engine->rules->dispatch_lower, NULL);
    if (manner.trial)
        find_candidates_from(engine, node, 0);
    size_t end = sort_candidates(engine, first);
    bool lowered = false;
    for (size_t i = first; i < end && !lowered; i++) {
        int rule = engine->candidates.items[i];
        const RuleEntry *entry = &engine->rules->rules[rule];
        bool serves = !entry->in_library || (entry->stage == LOWER_STAGE && !manner.users_only);
        if (record_of(engine, rule)->enabled && serves)
            lowered = attempt_rule(engine, rule, node, manner, asker);
    }
    engine->candidates.count = first;
    return lowered;
}

bool lower_node(Engine *engine, Node *node, Manner manner, State *asker) {
    if (manner.trial && ++engine->trials > MAX_TRIALS)
        return false;
    return try_rules(engine, node, manner, asker) ||
           (!manner.users_only && attempt_body(engine, node, manner, asker));
}

// The shortest way to legal nodes is taken, so each round brings the end nearer, even if rules go both ways.
static bool lower_by_shortest_way(Engine *engine, Node *node, bool users_only) {
    Manner manner = {.lowering = true, .users_only = users_only};
    for (int tolerant = 0; tolerant < 2; tolerant++) {
        engine->trials = 0;
        manner.tolerant = tolerant;
        for (manner.depth = 0; manner.depth <= MAX_LOWERING_DEPTH; manner.depth++)
            if (lower_node(engine, node, manner, NULL))
                return true;
    }
    return false;
}

// A runtime may have had an operator before the standard did. The standard's first version is what we know.
static bool bring_forward(Node *node) {
    int count, opset = node->opset;
    node->opset = standard_op_versions(node->kind->id, &count)->since;
    if (node_bind(node)) {
        infer_node(node, false);
        return true;
    }
    node->opset = opset;
    return false;
}

// An arm that the target runs comes first, so that a test can choose among them by its target.
static bool lower_anyway(Engine *engine, Node *node) {
    return (engine->options->lowers &&
            try_rules(engine, node, (Manner){.lowering = true, .tolerant = true}, NULL)) ||
           try_rules(engine, node, (Manner){.lowering = true, .unchecked = true}, NULL);
}

// A user's rule may take a longer way than the library's, but only once: what it makes takes the shortest.
static bool lower_illegal_node(Engine *engine, Node *node) {
    if (!node->schema)
        return node_predates_operator(node) && bring_forward(node);
    return (!node->part_of && lower_by_shortest_way(engine, node, true)) ||
           lower_by_shortest_way(engine, node, false);
}

size_t engine_lower(Engine *engine, Graph *graph, bool everything) {
    Arena *arena = arena_new(engine->model->arena);
    Nodes nodes = {0};
    collect_nodes(arena, graph, &nodes);
    size_t lowered = 0;
    while (nodes.count) {
        Node *node = vec_pop(&nodes);
        if (!node->graph || !node_is_used(node))
            continue;
        if (everything)
            lowered += node->schema && lower_anyway(engine, node);
        else if (node_is_illegal(engine, node))
            lowered += lower_illegal_node(engine, node);
    }
    settle_worklist(engine, graph);
    arena_free(arena);
    return lowered;
}
