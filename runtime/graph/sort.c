// Topological sorting, by an iterative depth-first walk over what each node reads.
#include "graph/graph.h"

typedef struct {
    Node *node;
    bool expanded;
} Visit;

typedef struct {
    Graph *graph;
    Arena *arena;
    Vec(Visit) stack;
    Vec(Node *) sorted;
    uint32_t open, done; // marks
    Node *cycle;
} Sorter;

static void push_producers(Sorter *sorter, const Node *reader) {
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(reader, i)); i++) {
        push_producers(sorter, inner->sink);
        for (const Node *node = inner->last; node; node = node->prev)
            push_producers(sorter, node);
    }
    for (int i = reader->input_count; i--;) {
        const Value *value = reader->inputs[i].value;
        Node *producer = value ? value->producer : NULL;
        if (!producer || producer->graph != sorter->graph || producer->mark == sorter->done)
            continue;
        if (producer->mark == sorter->open)
            sorter->cycle = producer;
        vec_push(sorter->arena, &sorter->stack, (Visit){producer, false});
    }
}

static void visit(Sorter *sorter, Node *start) {
    vec_push(sorter->arena, &sorter->stack, (Visit){start, false});
    while (sorter->stack.count && !sorter->cycle) {
        Visit top = vec_pop(&sorter->stack);
        if (top.expanded) {
            top.node->mark = sorter->done;
            vec_push(sorter->arena, &sorter->sorted, top.node);
        } else if (top.node->mark != sorter->done) {
            top.node->mark = sorter->open;
            vec_push(sorter->arena, &sorter->stack, (Visit){top.node, true});
            push_producers(sorter, top.node);
        }
    }
}

static Node *sort_one(Graph *graph) {
    Model *model = graph->model;
    Sorter sorter = {.graph = graph, .arena = arena_new(model->arena), .open = model_new_mark(model)};
    sorter.done = model_new_mark(model);
    for (Node *node = graph->first; node && !sorter.cycle; node = node->next)
        visit(&sorter, node);
    for (size_t i = 0; i < sorter.sorted.count && !sorter.cycle; i++) {
        node_move(sorter.sorted.items[i], graph, NULL);
        graph->last->order = (uint32_t)i + 1;
    }
    arena_free(sorter.arena);
    return sorter.cycle;
}

Node *graph_sort(Graph *graph) {
    Node *cycle = sort_one(graph);
    for (Node *node = graph->first; node && !cycle; node = node->next) {
        Graph *inner;
        for (int i = 0; !cycle && (inner = node_subgraph(node, i)); i++)
            cycle = graph_sort(inner);
    }
    return cycle;
}
