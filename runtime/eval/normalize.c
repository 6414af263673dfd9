// Softmax and the normalizations, for inference.
#include "eval/kernel.h"

static void softmax_lane(OpId op, Tensor *y, const Tensor *x, int64_t start, Lanes lanes) {
    int64_t end = start + lanes.length * lanes.inner, best = start;
    for (int64_t at = start; at < end; at += lanes.inner)
        best = get(x, at) > get(x, best) ? at : best;
    double peak = get(x, best), sum = 0;
    for (int64_t at = start; at < end; at += lanes.inner)
        sum += exp(get(x, at) - peak);
    for (int64_t at = start; at < end; at += lanes.inner) {
        double shifted = get(x, at) - peak;
        put(y, at,
            op == OP_Hardmax   ? at == best
            : op == OP_Softmax ? exp(shifted) / sum
                               : shifted - log(sum));
    }
}

bool eval_softmax(Call *call) {
    const Tensor *x = call->inputs[0];
    int axis;
    REQUIRE(call_axis(call, -1, x->rank, &axis));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    AGREED(call, !has_nan(x));
    // Before version 13 the axes from `axis` on count as one.
    Lanes lanes = lanes_of(x, axis, call->node->schema->since < 13 ? x->rank : axis + 1);
    for (int64_t lane = 0; x->count && lane < lanes.outer * lanes.inner; lane++)
        softmax_lane(call->node->op, y, x, lane_start(lanes, lane), lanes);
    return true;
}

typedef struct {
    double mean, inverse_deviation;
} Statistics;

static Statistics statistics_of(const Node *node, const Tensor *x, int64_t start, int64_t count) {
    double sum = 0, squares = 0;
    for (int64_t i = 0; node->op != OP_RMSNormalization && i < count; i++)
        sum += get(x, start + i);
    double mean = sum / (double)count;
    for (int64_t i = 0; i < count; i++)
        squares += (get(x, start + i) - mean) * (get(x, start + i) - mean);
    return (Statistics){mean, 1 / sqrt(squares / (double)count + node_float(node, "epsilon", 0))};
}

static double normalized(Statistics statistics, double x) {
    return (x - statistics.mean) * statistics.inverse_deviation;
}

static ElemType stash_of(const Node *node) {
    int64_t stash = node_int(node, "stash_type", ELEM_FLOAT);
    return stash > 0 && stash < ELEM_COUNT ? (ElemType)stash : ELEM_UNKNOWN;
}

// Statistics are computed in double, whatever is asked for. Some runtimes refuse an empty tensor.
static bool can_normalize(Call *call) {
    ElemType stash = stash_of(call->node);
    REQUIRE(elem_is_float(stash));
    AGREED(call, elem_bits(stash) >= 32 && call->inputs[0]->count);
    return true;
}

// An optional output of LayerNormalization, with one number per row; NULL when omitted.
static bool row_output(Call *call, int index, int axis, Tensor **output) {
    Extent extent = extent_of(call->inputs[0]);
    for (int i = axis; i < extent.rank; i++)
        extent.dims[i] = 1;
    *output = node_output(call->node, index) ? call_output(call, index, stash_of(call->node), &extent) : NULL;
    return *output || !node_output(call->node, index);
}

// Also RMSNormalization.
bool eval_layer_normalization(Call *call) {
    const Tensor *x = call->inputs[0], *scale = call->inputs[1], *bias = call_input(call, 2);
    Extent extent = extent_of(x);
    int axis;
    REQUIRE(call_axis(call, -1, x->rank, &axis) && can_normalize(call));
    REQUIRE(extent_covers(&extent, scale) && (!bias || extent_covers(&extent, bias)));
    Tensor *y = call_output(call, 0, scale->elem, &extent), *means, *inverses;
    REQUIRE(y && row_output(call, 1, axis, &means) && row_output(call, 2, axis, &inverses));
    Cursor scales = cursor_broadcast(&extent, extent_of(scale));
    Cursor biases = cursor_broadcast(&extent, bias ? extent_of(bias) : (Extent){0});
    Lanes rows = lanes_of(x, axis, x->rank);
    for (int64_t row = 0, at = 0; row < rows.outer; row++) {
        Statistics statistics = statistics_of(call->node, x, at, rows.length);
        for (int64_t i = 0; i < rows.length; i++, at++, cursor_next(&scales), cursor_next(&biases))
            put(y, at,
                normalized(statistics, get(x, at)) * get(scale, scales.at) +
                    (bias ? get(bias, biases.at) : 0));
        if (means)
            put(means, row, statistics.mean);
        if (inverses)
            put(inverses, row, statistics.inverse_deviation);
    }
    return true;
}

static bool parameters_have_length(const Call *call, int64_t length) {
    for (int i = 1; i < call->node->input_count; i++)
        REQUIRE(extent_matches(&(Extent){1, {length}}, call->inputs[i]));
    return true;
}

// Also InstanceNormalization, which has a group per channel.
bool eval_group_normalization(Call *call) {
    const Tensor *x = call->inputs[0];
    REQUIRE(x->rank >= 2 && can_normalize(call));
    int64_t channels = x->dims[1], groups = node_int(call->node, "num_groups", channels ? channels : 1);
    REQUIRE(x->rank > 2 || call->node->op == OP_GroupNormalization);
    // Version 18 has a scale and a bias per group.
    int64_t parameters = call->node->schema->since == 18 ? groups : channels;
    REQUIRE(groups > 0 && channels % groups == 0 && parameters_have_length(call, parameters));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    if (!channels)
        return true;
    int64_t sample = dims_product(x->dims, 1, x->rank), size = sample / groups;
    for (int64_t start = 0; start < count_of(x); start += size) {
        Statistics statistics = statistics_of(call->node, x, start, size);
        for (int64_t at = start; at < start + size; at++) {
            int64_t k = at % sample / (sample / parameters);
            put(y, at,
                normalized(statistics, get(x, at)) * get(call->inputs[1], k) + get(call->inputs[2], k));
        }
    }
    return true;
}

bool eval_batch_normalization(Call *call) {
    const Node *node = call->node;
    const Tensor *x = call->inputs[0], *scale = call->inputs[1], *bias = call->inputs[2];
    const Tensor *mean = call->inputs[3], *variance = call->inputs[4];
    SUPPORTED(call, node->output_count == 1 && !node_int(node, "training_mode", 0) &&
                        node_int(node, "spatial", 1) == 1);
    int64_t channels = x->rank > 1 ? x->dims[1] : 1;
    REQUIRE(x->rank >= 1 && parameters_have_length(call, channels));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    double epsilon = node_float(node, "epsilon", 0);
    int64_t area = dims_product(x->dims, 2, x->rank);
    for (int64_t at = 0; at < count_of(x); at++) {
        int64_t k = at / area % channels;
        Statistics statistics = {get(mean, k), 1 / sqrt(get(variance, k) + epsilon)};
        put(y, at, normalized(statistics, get(x, at)) * get(scale, k) + get(bias, k));
    }
    return true;
}

bool eval_lp_normalization(Call *call) {
    const Tensor *x = call->inputs[0];
    int64_t p = node_int(call->node, "p", 2);
    int axis;
    REQUIRE(call_axis(call, -1, x->rank, &axis) && (p == 1 || p == 2));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    Lanes lanes = lanes_of(x, axis, axis + 1);
    for (int64_t lane = 0; x->count && lane < lanes.outer * lanes.inner; lane++) {
        int64_t start = lane_start(lanes, lane), end = start + lanes.length * lanes.inner;
        double norm = 0;
        for (int64_t at = start; at < end; at += lanes.inner)
            norm = p == 1 ? norm + fabs(get(x, at)) : hypot(norm, get(x, at));
        // Runtimes sum in float, and some add an epsilon.
        AGREED(call, norm == 0 || (norm > 1e-15 && norm < 1e15));
        for (int64_t at = start; at < end; at += lanes.inner)
            put(y, at, norm == 0 ? 0 : get(x, at) / norm);
    }
    return true;
}

bool eval_lrn(Call *call) {
    const Node *node = call->node;
    const Tensor *x = call->inputs[0];
    int64_t size = node_int(node, "size", 0);
    double alpha = node_float(node, "alpha", 0), beta = node_float(node, "beta", 0),
           bias = node_float(node, "bias", 0);
    REQUIRE(x->rank >= 3 && size > 0 && call_affords(call, (double)x->count, (double)size));
    AGREED(call, size % 2 && x->rank == 4 && alpha > 0 && beta > 0 && all_finite(x));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    Lanes lanes = lanes_of(x, 1, 2);
    for (int64_t at = 0; at < count_of(x); at++) {
        int64_t channel = at / lanes.inner % lanes.length;
        double squares = 0;
        for (int64_t k = -((size - 1) / 2); k <= size / 2; k++)
            if (channel + k >= 0 && channel + k < lanes.length)
                squares += pow(get(x, at + k * lanes.inner), 2);
        put(y, at, get(x, at) / pow(bias + alpha / (double)size * squares, beta));
    }
    return true;
}
