// What the library's assumptions say of a feed. Those that speak of rounding or of huge sizes need nothing
// here, since rounding is never held against a rule and examples are small.
#include "graph/attr.h"
#include "refute/judge/judge.h"
#include "shape/shape.h"

// A score below this is hidden.
static const double HIDDEN = -5e3;

static bool is_granted(const Trial *trial, const char *assumption) {
    const Premise *premise = model_premise(trial->after->model, assumption);
    return premise && premise->granted;
}

bool relied_on(const Trial *trial, const char *assumption) {
    const Premise *premise = model_premise(trial->after->model, assumption);
    return premise && premise->used;
}

const char *foreign_assumption(const Trial *trial) {
    static const char known[] = "nonempty finite-masked well-conditioned small-sizes regrouping stepwise "
                                "causal-unpadded nonnegative-ids bounded-scores unmasked-key quantizable "
                                "counted-cache";
    vec_each(premise, &trial->after->model->premises)
        if (premise->used && !is_one_of(premise->name, known))
            return premise->name;
    return NULL;
}

// Whether the key comes after the query. The last two axes are queries and keys, and the queries stand for
// the newest keys.
static bool is_future(const Tensor *scores, size_t index) {
    int64_t keys = scores->rank ? scores->dims[scores->rank - 1] : 1,
            queries = scores->rank > 1 ? scores->dims[scores->rank - 2] : 1;
    return (int64_t)index % keys > (int64_t)index / keys % queries + keys - queries;
}

static bool is_padding_mask(ElemType elem, int rank) {
    return rank == 2 && !elem_is_float(elem);
}

void suit_assumptions(const Trial *trial, Random *random) {
    bool causal = relied_on(trial, "causal-unpadded"), true_hides = causal && random_below(random, 2);
    vec_each(each, &trial->example->sources) {
        Wire *wire = *each;
        bool is_ids =
            wire->contents == CONTENTS_IN_RANGE && wire->low < 0 && relied_on(trial, "nonnegative-ids");
        bool is_counted = is_padding_mask(wire->elem, wire->rank) && relied_on(trial, "counted-cache");
        if (wire->constant || !(is_ids || is_counted || (causal && wire->is_mask)))
            continue;
        Tensor *data = tensor_new(trial->example->arena, wire->elem, wire->rank, wire->dims);
        for (size_t i = 0; i < data->count; i++) {
            double old = tensor_float(wire->data, i);
            tensor_set_float(data, i,
                             is_counted                  ? 1
                             : is_ids                    ? (old < 0 ? -1 - old : old)
                             : elem_is_float(wire->elem) ? (is_future(data, i) ? -INFINITY : 0)
                                                         : is_future(data, i) == true_hides);
        }
        wire->data = data;
    }
}

// A size that is fixed at 0 is no batch or sequence, and neither is an empty operand of Concat.
static bool is_empty_batch(const Trial *trial, Value *value, const Node *reader) {
    const Tensor *tensor = interpreted(value);
    const Type *type = type_of(value);
    if (tensor->count || (reader->op == OP_Concat && interpreted(reader->outputs[0])->count))
        return false;
    for (int i = 0; i < type->rank && !relied_on(trial, "nonempty"); i++)
        if (dim_is(value->graph->model, type->dims[i], 0))
            return false;
    return true;
}

static bool has_empty_operand(const Trial *trial, const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (node_input(node, i) && is_empty_batch(trial, node_input(node, i), node))
            return true;
    return false;
}

bool may_refuse(const Trial *trial, const Node *node) {
    for (int i = 0; is_granted(trial, "nonempty") && i < node->input_count; i++)
        if (node_input(node, i) && !interpreted(node_input(node, i))->count)
            return true;
    return false;
}

static bool hides_whole_row(const Node *softmax) {
    const Tensor *scores = interpreted(node_input(softmax, 0)), *weights = interpreted(softmax->outputs[0]);
    for (size_t i = 0; i < weights->count; i++)
        if (isnan(tensor_float(weights, i)) && tensor_float(scores, i) == -INFINITY)
            return true;
    return false;
}

// The mask is what was added last to the scores.
static bool hides_just_the_future(const Node *softmax) {
    const Value *scores = node_input(softmax, 0);
    const Tensor *held = interpreted(scores);
    for (size_t i = 0; i < held->count; i++)
        if ((tensor_float(held, i) < HIDDEN) != is_future(held, i))
            return false;
    const Tensor *mask = scores->producer && scores->producer->op == OP_Add
                             ? interpreted(node_input(scores->producer, 1))
                             : NULL;
    for (size_t i = 0; mask && i < mask->count; i++)
        if (tensor_float(mask, i) != 0 && tensor_float(mask, i) >= HIDDEN)
            return false;
    return true;
}

// Whether a Where chooses between a huge fill and scores that are not small beside it.
static bool rivals_fill(const Tensor *scores, const Tensor *fill) {
    if (fill->count != 1 || !elem_is_float(fill->elem) || !(tensor_float(fill, 0) < HIDDEN))
        return false;
    for (size_t i = 0; i < scores->count; i++)
        if (fabs(tensor_float(scores, i)) > -tensor_float(fill, 0) / 2)
            return true;
    return false;
}

// The same for a mask that is added.
static bool rivals_mask(const Tensor *scores, const Tensor *mask) {
    for (size_t i = 0; i < mask->count; i++) {
        const void *fill = (const char *)mask->data + i * (mask->bytes / mask->count);
        if (rivals_fill(scores, &(Tensor){.elem = mask->elem, .count = 1, .data = fill}))
            return true;
    }
    return false;
}

static double largest_size(const Tensor *tensor) {
    double largest = 0;
    for (size_t i = 0; i < tensor->count; i++)
        largest = fmax(largest, fabs(tensor_float(tensor, i)));
    return largest;
}

// Attention keeps its scores to itself, so they are bounded from above.
static bool may_rival_mask(const Node *attention) {
    const Tensor *q = interpreted(node_input(attention, 0));
    double keys = largest_size(interpreted(node_input(attention, 1)));
    if (node_input(attention, 4))
        keys = fmax(keys, largest_size(interpreted(node_input(attention, 4))));
    double most = largest_size(q) * keys * (double)q->dims[q->rank - 1] * node_float(attention, "scale", 1);
    return rivals_mask(&(Tensor){.elem = ELEM_DOUBLE, .count = 1, .data = &most},
                       interpreted(node_input(attention, 3)));
}

// Whether some query has all of its keys hidden.
static bool has_blind_row(const Tensor *scores) {
    size_t keys = scores->rank ? (size_t)scores->dims[scores->rank - 1] : 1;
    for (size_t row = 0; row < scores->count; row += keys) {
        bool blind = true;
        for (size_t i = row; i < row + keys; i++)
            blind &= tensor_float(scores, i) < HIDDEN;
        if (blind)
            return true;
    }
    return false;
}

// Several sequences that each add several tokens to a cache, which `stepwise` rules out.
static bool is_long_step(const Tensor *scores) {
    return scores->rank == 4 && scores->dims[0] > 1 && scores->dims[2] > 1 &&
           scores->dims[3] > scores->dims[2];
}

static bool has_negative(const Tensor *ids) {
    for (size_t i = 0; i < ids->count; i++)
        if (tensor_int(ids, i) < 0)
            return true;
    return false;
}

// Whether each padding mask has a 1 for each token of a cache, and nothing else.
static bool counts_tokens(const Graph *graph, const Tensor *cache) {
    vec_each(input, &graph->inputs) {
        const Tensor *mask = interpreted(*input);
        for (size_t i = 0; is_padding_mask(mask->elem, mask->rank) && i < mask->count; i++)
            if (mask->dims[1] != cache->dims[2] || tensor_int(mask, i) != 1)
                return false;
    }
    return true;
}

static bool is_cache(const Node *node) {
    return node->op == OP_Concat && interpreted(node->outputs[0])->rank == 4 &&
           node_int(node, "axis", 0) == 2;
}

static bool breaks_at(const Trial *trial, const Node *node) {
    if (is_granted(trial, "nonempty") &&
        (has_empty_operand(trial, node) || (node->op == OP_Softmax && hides_whole_row(node))))
        return true;
    if (node->op == OP_Where && relied_on(trial, "finite-masked")) {
        const Tensor *first = interpreted(node_input(node, 1)), *second = interpreted(node_input(node, 2));
        return rivals_fill(first, second) || rivals_fill(second, first);
    }
    if (node->op == OP_Add && relied_on(trial, "bounded-scores"))
        return rivals_mask(interpreted(node_input(node, 0)), interpreted(node_input(node, 1)));
    if (node->op == OP_Attention && relied_on(trial, "bounded-scores"))
        return node_input(node, 3) && may_rival_mask(node);
    if (is_cache(node) && relied_on(trial, "counted-cache"))
        return !counts_tokens(node->graph, interpreted(node->outputs[0]));
    if (node->op == OP_Gather)
        return relied_on(trial, "nonnegative-ids") && has_negative(interpreted(node_input(node, 1)));
    return node->op == OP_Softmax &&
           ((relied_on(trial, "causal-unpadded") && !hides_just_the_future(node)) ||
            (relied_on(trial, "unmasked-key") && has_blind_row(interpreted(node_input(node, 0)))) ||
            (relied_on(trial, "stepwise") && is_long_step(interpreted(node->outputs[0]))));
}

bool breaks_assumptions(const Trial *trial) {
    Graph *graph = trial->before->model->graph;
    if (relied_on(trial, "finite-masked") && (!is_ordinary(trial) || leaves_range(graph)))
        return true;
    for_each_node(node, graph)
        if (breaks_at(trial, node))
            return true;
    return breaks_at(trial, graph->sink);
}
