// Replaces the nodes of declared operators by their bodies.
#include "match/state.h"

static bool expand_node(Engine *engine, Node *node, int max_opset, Error *error) {
    const DeclaredOp *op = declared_op(engine, node->op);
    State *state = state_enter(engine, &op->signature, node);
    state->tracing = true;
    state->max_opset = max_opset;
    Item newer = op->body && op->signature.run(&state->head) ? declared_build_body(state, op) : UNKNOWN;
    if (newer.kind == ITEM_LIST)
        prune_new_nodes(state, root_outputs(state), newer);
    // A body may use other declared operators, which are expanded in their turn.
    bool allowed = newer.kind == ITEM_LIST && (new_nodes_are_allowed(state) || !state->plan.needs_opset);
    bool built = allowed && evaluate_folds(state);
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

bool expand_declared(Engine *engine, Graph *graph, bool (*wanted)(const DeclaredOp *), int max_opset,
                     size_t *expanded, Error *error) {
    engine->current = NULL;
    fill_worklist(engine, graph);
    bool fine = true;
    for (Node *node; (node = dequeue(engine));) {
        const DeclaredOp *op = declared_op(engine, node->op);
        if (fine && op && wanted(op)) {
            fine = expand_node(engine, node, max_opset, error);
            ++*expanded;
        }
    }
    return fine;
}

static bool is_internal(const DeclaredOp *op) {
    return op->scope == OP_INTERNAL;
}

bool declared_has_body(const DeclaredOp *op) {
    return op->body;
}

bool engine_expand_internal(Engine *engine, Graph *graph, size_t *expanded, Error *error) {
    *expanded = 0;
    return expand_declared(engine, graph, is_internal, engine->options->max_opset, expanded, error);
}

bool engine_expand_all(Engine *engine, Graph *graph, Error *error) {
    return expand_declared(engine, graph, declared_has_body, NEWEST_OPSET, &(size_t){0}, error);
}
