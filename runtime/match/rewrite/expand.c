// Replaces the nodes of declared operators by their bodies.
#include "match/state.h"

// Builds the root's body: a value for each output, or unknown.
static Item build_body(State *state, const DeclaredOp *op) {
    Item newer = op->body && op->signature.run(&state->head) ? declared_build_body(state, op) : UNKNOWN;
    if (newer.kind == ITEM_LIST)
        prune_new_nodes(state, root_outputs(state), newer);
    return newer;
}

bool attempt_body(Engine *engine, Node *node, Manner manner, State *asker) {
    const DeclaredOp *op = declared_op(engine, node->op);
    if (!op || !op->body)
        return false;
    size_t assumed = engine->assumed.count = manner.trial ? engine->assumed.count : 0;
    State *state = state_enter(engine, &op->signature, node);
    state->manner = manner;
    Item newer = build_body(state, op);
    bool built = newer.kind == ITEM_LIST ? commit_values(state, root_outputs(state), newer)
                                         : MISS(state, "arm", "%s", failure_text(state));
    if (manner.trial || !built)
        discard_new_nodes(state);
    state_leave(engine, state);
    engine->assumed.count = assumed;
    if (!built)
        pass_refusal(asker, state, "its body");
    return built;
}

static bool fits_opset(State *state, int max_opset) {
    for (const Node *node = first_new_node(state); node != state->root; node = node->next)
        if (node->op < OP_STANDARD_COUNT && node->opset > max_opset && !is_folded(state, node))
            return MISS(state, "arm", "%s is from opset %d, and the highest allowed is %d", node->kind->name,
                        node->opset, max_opset);
    return true;
}

// A body may use other declared operators, which are expanded in their turn.
static bool expand_node(Engine *engine, Node *node, int max_opset, Error *error) {
    const DeclaredOp *op = declared_op(engine, node->op);
    State *state = state_enter(engine, &op->signature, node);
    state->tracing = true;
    Item newer = build_body(state, op);
    bool built = newer.kind == ITEM_LIST && fits_opset(state, max_opset) && evaluate_folds(state);
    if (built) {
        replace_values(state, root_outputs(state), newer);
    } else {
        fail(error, "the body of %s cannot be built for \"%s\": %s", node->kind->name, node_label(node),
             failure_text(state));
        discard_new_nodes(state);
    }
    state_leave(engine, state);
    return built;
}

// Replaces each declared operator that `wanted` picks by its body, and those in the bodies in turn.
static bool expand_declared(Engine *engine, Graph *graph, bool (*wanted)(const DeclaredOp *), int max_opset,
                            size_t *expanded, Error *error) {
    fill_worklist(engine, graph);
    bool fine = true;
    for (Node *node; (node = dequeue(engine));) {
        const DeclaredOp *op = declared_op(engine, node->op);
        if (fine && op && wanted(op) && node_is_used(node)) {
            fine = expand_node(engine, node, max_opset, error);
            ++*expanded;
        }
    }
    return fine;
}

static bool op_is_internal(const DeclaredOp *op) {
    return op->internal;
}

static bool op_has_body(const DeclaredOp *op) {
    return op->body;
}

bool engine_expand_internal(Engine *engine, Graph *graph, size_t *expanded, Error *error) {
    *expanded = 0;
    // Where the target lowers, nodes that are too new get their turn.
    int max_opset = engine->options->lowers ? NEWEST_OPSET : engine->options->max_opset;
    return expand_declared(engine, graph, op_is_internal, max_opset, expanded, error);
}

bool engine_expand_all(Engine *engine, Graph *graph, Error *error) {
    return expand_declared(engine, graph, op_has_body, NEWEST_OPSET, &(size_t){0}, error);
}
