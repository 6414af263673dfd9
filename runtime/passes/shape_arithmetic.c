// Wherever a shape tensor is read by something other than more shape arithmetic, the reader is given the
// canonical computation of the same sizes, and what is then unused is removed.
#include "passes/passes.h"
#include "shape/recompute.h"

static bool is_shape_arithmetic(Node *node) {
    return node->output_count == 1 && node->outputs[0] && recompute_possible(node->outputs[0], node);
}

static size_t redirect_inputs(Node *reader) {
    size_t changes = 0;
    for (int i = 0; i < reader->input_count; i++) {
        Value *old = node_input(reader, i);
        if (!old || !old->producer || !old->type.elements)
            continue;
        // In the graph that computed it, so that nothing moves into a loop or out of a branch.
        Value *canonical = recompute_value(old, node_in_graph(reader, old->graph));
        if (canonical != old) {
            node_set_input(reader, i, canonical);
            changes++;
        }
    }
    return changes;
}

static void remove_unused_arithmetic(Graph *graph) {
    for (Node *node = graph->last, *previous; node; node = previous) {
        previous = node->prev;
        const Value *output = node->output_count == 1 ? node->outputs[0] : NULL;
        if (output && output->type.elements && !output->uses)
            node_remove(node);
    }
}

static size_t simplify_graph(Graph *graph) {
    size_t changes = 0;
    recompute_offer_inputs(graph);
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            changes += simplify_graph(inner);
        if (!is_shape_arithmetic(node))
            changes += redirect_inputs(node);
        recompute_offer(node);
    }
    changes += redirect_inputs(graph->sink);
    if (changes)
        remove_unused_arithmetic(graph);
    return changes;
}

size_t simplify_shape_arithmetic(Graph *graph) {
    recompute_start(graph);
    return simplify_graph(graph);
}
