// fold(e): its nodes are built like any others, and evaluated only once the rewrite is known to be legal.
#include "eval/constants.h"
#include "eval/eval.h"
#include "graph/constant.h"
#include "match/state.h"

static const size_t MAX_FOLD_BYTES = (size_t)1 << 31;
// A reading here counts as several by the folding pass, since no limit on growth holds these results back.
static const double READING_WEIGHT = 8;

static bool is_new(const State *state, const Node *wanted) {
    Node *node = first_new_node(state);
    while (node && node != state->root && node != wanted)
        node = node->next;
    return node && node != state->root;
}

bool is_foldable(const State *state, const Value *value) {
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
static void make_constant(State *state, Value *value, Value *constant) {
    value->type = *type_of(constant);
    value->graph = constant->graph;
    value->constant = constant->constant;
    value->storage = constant->storage;
    value->producer = NULL;
    vec_push(state->scratch, &state->plan.spent, value);
}

// Frees all the results if one of them is out of range. An omitted output has none.
static bool keep_if_in_range(State *state, const Node *node, Value *const *results) {
    ElemType exceeded = ELEM_UNKNOWN;
    for (int i = 0; i < node->output_count && !exceeded; i++)
        if (results[i] && !stays_in_range(state->scratch, node, results[i]->constant))
            exceeded = results[i]->constant->elem;
    for (int i = 0; i < node->output_count && exceeded; i++)
        if (results[i])
            constant_release(results[i]);
    return !exceeded || MISS(state, "arm", "%s in fold_in_range() leaves the range of %s", node->kind->name,
                             elem_name(exceeded));
}

static bool evaluate(State *state, Value *value);

static bool compute(State *state, Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        Value *input = node_input(node, i);
        if (!evaluate(state, input))
            return false;
        if (input)
            vec_push(state->scratch, &state->plan.spent, input);
    }
    if (!eval_is_affordable(node))
        return MISS(state, "limit", "the weights that %s reads in fold() have been folded too often",
                    node->kind->name);
    if (node->outputs[0] && state->tracing && static_bytes(node->outputs[0]) > (double)MAX_FOLD_BYTES)
        return MISS(state, "limit", "%s in fold() would give more than %zu GB", node->kind->name,
                    MAX_FOLD_BYTES >> 30);
    Value **results = NEW_ARRAY(state->scratch, Value *, (size_t)node->output_count);
    if (!eval_constants(node, results, MAX_FOLD_BYTES, READING_WEIGHT))
        return MISS(state, "arm", "%s in fold() cannot be evaluated", node->kind->name);
    if (state->plan.in_range && !keep_if_in_range(state, node, results))
        return false;
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i] && results[i])
            make_constant(state, node->outputs[i], results[i]);
    return true;
}

static bool evaluate(State *state, Value *value) {
    if (!value || value->constant)
        return true;
    Node *node = value->producer;
    Value **earlier = fold_memory(state, value);
    if (earlier && *earlier && (*earlier)->constant) {
        Value *again = graph_constant(value->graph, (*earlier)->constant);
        constant_share(again, *earlier);
        make_constant(state, value, again);
    } else if (!compute(state, node)) {
        return false;
    }
    if (earlier)
        *earlier = value;
    node_remove(node);
    return true;
}

void release_spent_constants(State *state) {
    vec_each(value, &state->plan.spent) {
        if (state->plan.in_range && (*value)->constant) // the check has read it again
            tensor_release_pages((*value)->constant);
        constant_release(*value);
    }
}

bool evaluate_folds(State *state) {
    vec_each(value, &state->plan.folds)
        if ((*value)->producer && (*value)->producer->graph && !evaluate(state, *value))
            return false;
    return true;
}
