// Operators declared in .fuse: their signatures give shapes and limits, and their bodies give meaning.
#include "match/state.h"

const DeclaredOp *declared_op(const Engine *engine, OpId op) {
    return op >= OP_STANDARD_COUNT ? engine->rules->ops[op - OP_STANDARD_COUNT] : NULL;
}

void declare_output(Match *m, int index, Item elem, Item shape) {
    State *state = state_of(m);
    Value *output = node_output(state->root, index);
    if (!output)
        return;
    Type type = {.elem = item_elem(elem), .rank = RANK_UNKNOWN};
    if (shape.kind == ITEM_LIST) {
        Dim *dims = NEW_ARRAY(state->model->arena, Dim, (size_t)shape.count);
        for (int i = 0; i < shape.count; i++) {
            dims[i] = item_dim(state->model, shape.items[i]);
            if (!dims[i])
                dims[i] = output->type.rank == shape.count ? output->type.dims[i] : dim_fresh(state->model);
        }
        type.rank = shape.count;
        type.dims = dims;
    }
    output->type = type;
}

Item root_outputs(State *state) {
    return node_results(&state->head, item_of_node(state->root));
}

Item declared_build_body(State *state, const DeclaredOp *op) {
    state->choices.count = 0;
    return op->body(&state->head) ? replacement_values(state, root_outputs(state), state->returned) : UNKNOWN;
}

static void infer_from_body(State *state, const DeclaredOp *op) {
    Node *node = state->root;
    bool open = false;
    for (int i = 0; i < node->output_count; i++)
        open |= node->outputs[i] && node->outputs[i]->type.rank == RANK_UNKNOWN;
    Item values = open ? declared_build_body(state, op) : UNKNOWN;
    for (int i = 0; i < values.count; i++)
        if (node->outputs[i])
            node->outputs[i]->type = *type_of(values.items[i].value);
    discard_new_nodes(state);
}

bool declared_infer(void *engine, Node *node) {
    const DeclaredOp *op = declared_op(engine, node->op);
    State *state = state_enter(engine, &op->signature, node);
    bool known = op->signature.run(&state->head);
    if (known && op->body)
        infer_from_body(state, op);
    state_leave(engine, state);
    return known;
}

bool declared_accepts(State *state, Node *node) {
    const DeclaredOp *op = declared_op(state->engine, node->op);
    State *nested = state_enter(state->engine, &op->signature, node);
    bool accepted = op->signature.run(&nested->head) && (!op->limits || op->limits(&nested->head));
    if (!accepted)
        UNBUILT(state, "%s needs %s", node->kind->name, failure_text(nested));
    if (!accepted && nested->unproved[0])
        memcpy(state->unproved, nested->unproved, sizeof state->unproved);
    state_leave(state->engine, nested);
    return accepted;
}
