// NegativeLogLikelihoodLoss and SoftmaxCrossEntropyLoss.
#include "eval/kernel.h"

enum { MEAN, SUM, NONE };
static const char *const REDUCTIONS[] = {"mean", "sum", "none", NULL};

// What turns a lane's scores into the logarithms of their softmax.
static double normalizer(const Tensor *x, Lanes lanes, int64_t start) {
    double peak = -INFINITY, sum = 0;
    for (int64_t i = 0; i < lanes.length; i++)
        peak = fmax(peak, get(x, start + i * lanes.inner));
    for (int64_t i = 0; i < lanes.length; i++)
        sum += exp(get(x, start + i * lanes.inner) - peak);
    return peak + log(sum);
}

static bool operands_fit(Call *call) {
    const Tensor *x = call->inputs[0], *weights = call_input(call, 2);
    REQUIRE(x->rank >= 2);
    Extent samples = {1, {x->dims[0]}};
    extent_add(&samples, x->dims + 2, x->rank - 2);
    AGREED(call, x->count && all_finite(x));
    return extent_matches(&samples, call->inputs[1]) &&
           (!weights || extent_matches(&(Extent){1, {x->dims[1]}}, weights));
}

bool eval_loss(Call *call) {
    const Node *node = call->node;
    const Tensor *x = call->inputs[0], *labels = call->inputs[1], *weights = call_input(call, 2);
    int reduction;
    REQUIRE(operands_fit(call) && call_choice(call, "reduction", REDUCTIONS, &reduction));
    Extent extent = reduction == NONE ? extent_of(labels) : (Extent){0}, whole = extent_of(x);
    Tensor *y = call_output(call, 0, x->elem, &extent), *logarithms = NULL;
    REQUIRE(y && (!node_output(node, 1) || (logarithms = call_output(call, 1, x->elem, &whole))));
    Lanes lanes = lanes_of(x, 1, 2);
    double total = 0, total_weight = 0;
    for (int64_t lane = 0; lane < count_of(labels); lane++) {
        int64_t start = lane_start(lanes, lane), label = get_int(labels, lane);
        double shift = node->op == OP_SoftmaxCrossEntropyLoss ? normalizer(x, lanes, start) : 0;
        for (int64_t i = 0; logarithms && i < lanes.length; i++)
            put(logarithms, start + i * lanes.inner, get(x, start + i * lanes.inner) - shift);
        if (node_attr(node, "ignore_index") && label == node_int(node, "ignore_index", 0))
            continue;
        REQUIRE(label >= 0 && label < lanes.length);
        double weight = weights ? get(weights, label) : 1,
               loss = weight * (shift - get(x, start + label * lanes.inner));
        total += loss;
        total_weight += weight;
        if (reduction == NONE)
            put(y, lane, loss);
    }
    AGREED(call, reduction != MEAN || total_weight != 0);
    if (reduction != NONE)
        put(y, 0, reduction == MEAN ? total / total_weight : total);
    return true;
}
