// Dead code: one backward walk, so that a node's readers are gone before it is judged.
#include "passes/passes.h"

// An unknown operator without any output can only be there for its effect.
static bool is_dead(const Node *node) {
    return !node_is_used(node) && (node->op != OP_OTHER || node->output_count > 0);
}

size_t remove_dead_nodes(Graph *graph) {
    size_t removed = 0;
    for (Node *node = graph->last, *previous; node; node = previous) {
        previous = node->prev;
        if (is_dead(node)) {
            node_remove(node);
            removed++;
            continue;
        }
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            removed += remove_dead_nodes(inner);
    }
    return removed;
}
