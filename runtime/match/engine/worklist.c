// The nodes still to be tried. The last comes off first, so readers are met before their producers.
#include "match/state.h"

void collect_nodes(Arena *arena, Graph *graph, Nodes *nodes) {
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            collect_nodes(arena, inner, nodes);
        vec_push(arena, nodes, node);
    }
}

// These are not marked as queued, which is kept for the nodes that a rewrite touched.
void fill_worklist(Engine *engine, Graph *graph) {
    collect_nodes(engine->model->arena, graph, &engine->worklist);
}

void reverse_worklist(Engine *engine) {
    Node **nodes = engine->worklist.items;
    for (size_t low = 0, high = engine->worklist.count; low + 1 < high; low++, high--) {
        Node *node = nodes[low];
        nodes[low] = nodes[high - 1];
        nodes[high - 1] = node;
    }
}

void enqueue(Engine *engine, Node *node) {
    if (node->queued || node->op == OP_RETURN)
        return;
    node->queued = true;
    vec_push(engine->model->arena, &engine->worklist, node);
}

Node *dequeue(Engine *engine) {
    while (engine->worklist.count) {
        Node *node = vec_pop(&engine->worklist);
        engine->was_queued = node->queued;
        node->queued = false;
        if (node->graph && node->op != OP_OTHER)
            return node;
    }
    return NULL;
}

void settle_worklist(Engine *engine, Graph *graph) {
    while (dequeue(engine))
        continue;
    if (engine->unsorted)
        graph_sort(graph);
    engine->unsorted = false;
}
