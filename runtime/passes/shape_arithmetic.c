// Wherever a shape tensor is read by something other than more shape arithmetic, the reader is given the
// canonical computation of the same sizes, and what is then unused is removed.
#include "passes/passes.h"
#include "shape/recompute.h"

typedef struct {
    NodeTest forbids;
    void *context;
} Veto;

static bool is_shape_arithmetic(Node *node) {
    return node->output_count == 1 && node->outputs[0] && recompute_possible(node->outputs[0], node);
}

static Node *node_before(const Node *node) {
    return node == node->graph->sink ? node->graph->last : node->prev;
}

// What reading the shape of an integer tensor counts as, in nodes. Such a tensor is seldom inside a pattern,
// so an extra reader does little harm.
enum { COST_OF_IDS = 4 };

// The nodes that compute a value from the sizes of the graph's inputs, counted as a tree; `limit` if there
// are as many, or if they read any other tensor but one of integers.
static int cost_from_inputs(const Value *value, int limit) {
    const Node *node = value ? value->producer : NULL;
    if (!node || limit <= 0)
        return node ? limit : 0;
    if (!value->type.elements)
        return elem_is_integer(value->type.elem) && COST_OF_IDS < limit ? COST_OF_IDS : limit;
    int cost = 1;
    for (int i = 0; i < node->input_count && cost < limit; i++)
        cost += cost_from_inputs(node_input(node, i), limit - cost);
    return cost;
}

// `old` itself if the canonical way takes a forbidden node, or more nodes than a way that is as direct.
static Value *recompute_unless(Veto veto, Value *old, Node *before) {
    const Node *boundary = node_before(before);
    Value *canonical = recompute_value(old, before);
    bool forbidden = false;
    int added = 0;
    for (Node *node = node_before(before); node != boundary && !forbidden; node = node->prev, added++)
        forbidden = veto.forbids(veto.context, node);
    forbidden = forbidden || cost_from_inputs(old, added) < added;
    while (forbidden && node_before(before) != boundary)
        node_remove(node_before(before));
    return forbidden ? old : canonical;
}

static size_t redirect_inputs(Node *reader, Veto veto) {
    size_t changes = 0;
    for (int i = 0; i < reader->input_count; i++) {
        Value *old = node_input(reader, i);
        if (!old || !old->producer || !old->type.elements)
            continue;
        // In the graph that computed it, so that nothing moves into a loop or out of a branch.
        Value *canonical = recompute_unless(veto, old, node_in_graph(reader, old->graph));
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

static size_t simplify_graph(Graph *graph, Veto veto) {
    size_t changes = 0;
    recompute_offer_inputs(graph);
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            changes += simplify_graph(inner, veto);
        if (!is_shape_arithmetic(node))
            changes += redirect_inputs(node, veto);
        recompute_offer(node);
    }
    changes += redirect_inputs(graph->sink, veto);
    if (changes)
        remove_unused_arithmetic(graph);
    return changes;
}

size_t simplify_shape_arithmetic(Graph *graph, NodeTest forbids, void *context) {
    recompute_start(graph);
    return simplify_graph(graph, (Veto){forbids, context});
}
