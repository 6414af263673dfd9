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
        if (engine->records[rule].enabled && (entry->stage == LOWER_STAGE || !entry->in_library))
            lowered = attempt_rule(engine, rule, node, manner, asker);
    }
    engine->candidates.count = first;
    return lowered;
}

bool lower_node(Engine *engine, Node *node, Manner manner, State *asker) {
    if (manner.trial && ++engine->trials > MAX_TRIALS)
        return false;
    return try_rules(engine, node, manner, asker) || attempt_body(engine, node, manner, asker);
}

// The shortest way to legal nodes is taken, so each round brings the end nearer, even if rules go both ways.
static bool lower_by_shortest_way(Engine *engine, Node *node) {
    for (int tolerant = 0; tolerant < 2; tolerant++) {
        engine->trials = 0;
        for (int depth = 0; depth <= MAX_LOWERING_DEPTH; depth++)
            if (lower_node(engine, node, (Manner){.lowering = true, .tolerant = tolerant, .depth = depth},
                           NULL))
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
            lowered += node->schema ? lower_by_shortest_way(engine, node)
                                    : node_predates_operator(node) && bring_forward(node);
    }
    settle_worklist(engine, graph);
    arena_free(arena);
    return lowered;
}
