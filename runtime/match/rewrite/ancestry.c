#include "match/rewrite/ancestry.h"

Ancestry ancestry_start(State *state, uint32_t earliest) {
    return (Ancestry){.state = state, .earliest = earliest, .seen = model_new_mark(state->model)};
}

void ancestry_add(Ancestry *search, const Value *value) {
    Node *node = value ? value->producer : NULL;
    search->visits++;
    search->found |= node && search->sought && value->mark == search->sought;
    if (!node || node->graph != search->state->root->graph || node->order < search->earliest ||
        node->mark == search->seen)
        return;
    node->mark = search->seen;
    vec_push(search->state->scratch, &search->pending, node);
}

void ancestry_add_inputs(Ancestry *search, const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        ancestry_add(search, node_input(node, i));
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(node, i)); i++) {
        ancestry_add_inputs(search, inner->sink);
        for_each_node(nested, inner)
            ancestry_add_inputs(search, nested);
    }
}

bool ancestry_finds(Ancestry *search) {
    while (search->pending.count && !search->found)
        ancestry_add_inputs(search, vec_pop(&search->pending));
    return search->found;
}
