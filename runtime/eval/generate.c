// Operators that make a tensor from a shape or a few numbers.
#include "eval/kernel.h"

static int64_t clamped_axis(int64_t axis, int rank) {
    return axis < -rank ? 0 : axis < 0 ? axis + rank : axis > rank ? rank : axis;
}

bool eval_shape(Call *call) {
    const Tensor *x = call->inputs[0];
    int64_t start = clamped_axis(node_int(call->node, "start", 0), x->rank);
    int64_t end = clamped_axis(node_int(call->node, "end", x->rank), x->rank);
    Tensor *y = call_output(call, 0, ELEM_INT64, &(Extent){1, {end > start ? end - start : 0}});
    REQUIRE(y);
    for (int64_t i = start; i < end; i++)
        put_int(y, i - start, x->dims[i]);
    return true;
}

bool eval_size(Call *call) {
    Tensor *y = call_output(call, 0, ELEM_INT64, &(Extent){0});
    REQUIRE(y);
    put_int(y, 0, count_of(call->inputs[0]));
    return true;
}

bool eval_constant_of_shape(Call *call) {
    const Attr *attr = node_attr(call->node, "value");
    const Tensor *value = attr ? attr->tensor : tensor_of_number(call->scratch, ELEM_FLOAT, 0);
    Extent extent;
    REQUIRE(call->inputs[0]->rank == 1 && call_extent(call, "input", &extent));
    REQUIRE(value->count == 1);
    SUPPORTED(call, value->data && elem_bits(value->elem) >= 8);
    value = call->wide ? eval_widened(call->scratch, value) : value;
    Tensor *y = call_output(call, 0, value->elem, &extent);
    REQUIRE(y);
    copy_strided(y, value, (Cursor){.extent = {1, {count_of(y)}}});
    return true;
}

bool eval_eye_like(Call *call) {
    const Tensor *x = call->inputs[0];
    int64_t elem = node_int(call->node, "dtype", x->elem), shift = node_int(call->node, "k", 0);
    REQUIRE(x->rank == 2 && elem > 0 && elem < ELEM_COUNT && elem_is_plain((ElemType)elem));
    Tensor *y = call_output_like(call, (ElemType)elem, x);
    REQUIRE(y);
    for (int64_t i = 0; i < count_of(y); i++)
        put_int(y, i, i % x->dims[1] - i / x->dims[1] == shift);
    return true;
}

bool eval_one_hot(Call *call) {
    const Tensor *indices = call->inputs[0], *values = call->inputs[2];
    int axis;
    REQUIRE(call->inputs[1]->count == 1 && values->rank == 1 && values->count == 2);
    REQUIRE(call_axis(call, -1, indices->rank + 1, &axis));
    AGREED(call, indices->rank > 0 && indices->count);
    int64_t depth = get_int(call->inputs[1], 0);
    Extent extent = {0};
    REQUIRE(depth > 0 && extent_add(&extent, indices->dims, axis) && extent_add(&extent, &depth, 1) &&
            extent_add(&extent, indices->dims + axis, indices->rank - axis));
    Tensor *y = call_output(call, 0, values->elem, &extent);
    REQUIRE(y);
    copy_strided(y, values, (Cursor){.extent = {1, {count_of(y)}}});
    Lanes lanes = lanes_of(y, axis, axis + 1);
    for (int64_t i = 0, hot; i < count_of(indices); i++) {
        AGREED(call, get(indices, i) == (double)get_int(indices, i));
        if (index_within(get_int(indices, i), depth, &hot))
            copy_elements(y, lane_start(lanes, i) + hot * lanes.inner, values, 1, 1);
    }
    return true;
}

static Tensor *range_output(Call *call, double count) {
    if (!(count < EXACT_IN_DOUBLE)) {
        call_decline(call, isnan(count) ? EVAL_UNDEFINED : EVAL_TOO_LARGE);
        return NULL;
    }
    return call_output(call, 0, call->inputs[0]->elem, &(Extent){1, {count > 0 ? (int64_t)count : 0}});
}

static bool integer_range(Call *call, int64_t start, int64_t limit, int64_t delta) {
    int64_t span;
    DEFINED(call, !__builtin_sub_overflow(limit, start, &span) && integer_fits(call->inputs[0]->elem, span));
    DEFINED(call, span > -EXACT_IN_DOUBLE && span < EXACT_IN_DOUBLE);
    Tensor *y = range_output(call, ceil((double)span / (double)delta));
    REQUIRE(y);
    for (int64_t i = 0; i < count_of(y); i++)
        put_int(y, i, start + i * delta);
    return true;
}

// The specification multiplies by the step, and some runtimes keep adding it in float. They must agree on
// the count, and up to rounding on every element.
static bool float_range(Call *call, double start, double limit, double delta) {
    bool is_float = call->inputs[0]->elem == ELEM_FLOAT;
    double count = ceil((limit - start) / delta);
    DEFINED(call, isfinite(delta));
    AGREED(call, !is_float || count == ceil((float)(limit - start) / delta));
    Tensor *y = range_output(call, count);
    REQUIRE(y);
    double sum = start, slack = 8 * elem_epsilon(y->elem) * fmax(fabs(start), fabs(limit));
    for (int64_t i = 0; i < count_of(y); i++) {
        double product = start + (double)i * delta;
        AGREED(call, fabs(sum - product) <= slack);
        put(y, i, call->result.disputed ? product : sum);
        sum = is_float ? (float)(sum + delta) : sum + delta;
    }
    return true;
}

bool eval_range(Call *call) {
    const Tensor *start = call->inputs[0], *limit = call->inputs[1], *delta = call->inputs[2];
    REQUIRE(start->count == 1 && limit->count == 1 && delta->count == 1 && get(delta, 0) != 0);
    if (elem_is_float(start->elem))
        return float_range(call, get(start, 0), get(limit, 0), get(delta, 0));
    return integer_range(call, get_int(start, 0), get_int(limit, 0), get_int(delta, 0));
}

// HannWindow, HammingWindow and BlackmanWindow.
bool eval_cosine_window(Call *call) {
    const Node *node = call->node;
    int64_t elem = node_int(node, "output_datatype", ELEM_FLOAT);
    REQUIRE(is_single(call->inputs[0]) && elem > 0 && elem < ELEM_COUNT && elem_is_plain((ElemType)elem));
    Tensor *y = call_output(call, 0, (ElemType)elem, &(Extent){1, {get_int(call->inputs[0], 0)}});
    REQUIRE(y);
    double period = (double)y->count - !node_int(node, "periodic", 1);
    DEFINED(call, elem_is_float(y->elem) && period != 0);
    double level = node->op == OP_HannWindow ? 0.5 : node->op == OP_HammingWindow ? 25.0 / 46 : 0.42;
    double second = node->op == OP_BlackmanWindow ? 0.08 : 0, first = 1 - level - second;
    for (int64_t i = 0; i < count_of(y); i++) {
        double angle = 2 * M_PI * (double)i / period;
        put(y, i, level - first * cos(angle) + second * cos(2 * angle));
    }
    return true;
}
