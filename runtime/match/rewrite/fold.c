// fold(e): its nodes are built like any others, and evaluated only once the rewrite is known to be legal.
#include "eval/eval.h"
#include "match/state.h"

static const size_t MAX_FOLD_BYTES = (size_t)1 << 31;

static bool is_new(const State *state, const Node *wanted) {
    Node *node = first_new_node(state);
    while (node && node != state->root && node != wanted)
        node = node->next;
    return node && node != state->root;
}

static bool is_foldable(const State *state, const Value *value) {
    if (!value || value->constant)
        return true;
    const Node *node = value->producer;
    if (!is_new(state, node) || !eval_has_kernel(node))
        return false;
    for (int i = 0; i < node->input_count; i++)
        if (!is_foldable(state, node_input(node, i)))
            return false;
    return true;
}

Item fuse_fold(Match *m, const Item *args) {
    State *state = state_of(m);
    if (args[0].kind != ITEM_VALUE)
        return args[0];
    if (!is_foldable(state, args[0].value))
        return UNBUILT(state, "what fold() is given is not constant");
    vec_push(state->scratch, &state->plan.folds, args[0].value);
    return args[0];
}

Item fuse_fold_in_range(Match *m, const Item *args) {
    state_of(m)->plan.in_range = true;
    return fuse_fold(m, args);
}

static bool is_computed_by(const Value *value, const Node *wanted) {
    const Node *node = value ? value->producer : NULL;
    for (int i = 0; node && node != wanted && i < node->input_count; i++)
        if (is_computed_by(node_input(node, i), wanted))
            return true;
    return node == wanted;
}

bool is_folded(const State *state, const Node *node) {
    vec_each(value, &state->plan.folds)
        if (is_computed_by(*value, node))
            return true;
    return false;
}

// The value itself becomes the constant, so that the items which hold it stay good.
static void make_constant(Value *value, const Tensor *tensor) {
    Value *constant = graph_constant(value->graph, tensor);
    value->type = *type_of(constant);
    value->graph = constant->graph;
    value->constant = tensor;
    value->producer = NULL;
}

static bool evaluate(State *state, Value *value) {
    if (!value || value->constant)
        return true;
    Node *node = value->producer;
    const Tensor **inputs = NEW_ARRAY(state->scratch, const Tensor *, (size_t)node->input_count);
    const Tensor **outputs = NEW_ARRAY(state->scratch, const Tensor *, (size_t)node->output_count);
    for (int i = 0; i < node->input_count; i++) {
        Value *input = node_input(node, i);
        if (!evaluate(state, input))
            return false;
        inputs[i] = input ? input->constant : NULL;
    }
    if (!eval_node(state->model->arena, node, inputs, outputs, MAX_FOLD_BYTES))
        return MISS(state, "arm", "%s in fold() cannot be evaluated", node->kind->name);
    if (state->plan.in_range && !stays_in_range(state->scratch, node, inputs, outputs[0]))
        return MISS(state, "arm", "%s in fold_in_range() leaves the range of %s", node->kind->name,
                    elem_name(outputs[0]->elem));
    for (int i = 0; i < node->input_count; i++)
        if (inputs[i])
            tensor_release_pages(inputs[i]);
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            make_constant(node->outputs[i], outputs[i]);
    node_remove(node);
    return true;
}

bool evaluate_folds(State *state) {
    vec_each(value, &state->plan.folds)
        if ((*value)->producer && (*value)->producer->graph && !evaluate(state, *value))
            return false;
    return true;
}
