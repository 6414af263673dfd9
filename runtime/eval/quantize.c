// Quantization, and products and convolutions of quantized numbers.
#include "eval/kernel.h"

// Finds the scale and the zero point of each element: there is one, one per place of an axis, or one per
// block.
typedef struct {
    Lanes lanes;
    int64_t block, blocks;
    bool is_single;
} Granularity;

static bool granularity_of(Call *call, Granularity *granularity) {
    const Tensor *x = call->inputs[0], *scale = call->inputs[1], *zero = call_input(call, 2);
    int64_t block = node_int(call->node, "block_size", 0);
    *granularity = (Granularity){.block = block, .is_single = is_single(scale)};
    if (granularity->is_single)
        return !block && (!zero || is_single(zero));
    int axis;
    REQUIRE(block >= 0 && call->node->schema->since >= 13 && call_axis(call, 1, x->rank, &axis));
    granularity->lanes = lanes_of(x, axis, axis + 1);
    Extent extent = {1, {x->dims[axis]}};
    if (block) {
        extent = extent_of(x);
        extent.dims[axis] = granularity->blocks = x->dims[axis] / block + (x->dims[axis] % block > 0);
    }
    return extent_matches(&extent, scale) && (!zero || extent_matches(&extent, zero));
}

static int64_t parameter_at(const Granularity *granularity, int64_t at) {
    if (granularity->is_single)
        return 0;
    Lanes lanes = granularity->lanes;
    int64_t row = at / lanes.inner, index = row % lanes.length;
    if (!granularity->block)
        return index;
    return (row / lanes.length * granularity->blocks + index / granularity->block) * lanes.inner +
           at % lanes.inner;
}

// An attribute that names a type, or else `fallback`.
static bool stated_type(const Call *call, const char *name, ElemType fallback, ElemType *elem) {
    int64_t stated = node_int(call->node, name, 0);
    REQUIRE(stated >= 0 && stated < ELEM_COUNT);
    *elem = stated ? (ElemType)stated : fallback;
    return true;
}

static bool put_saturated(Call *call, Tensor *y, int64_t at, double steps, double zero) {
    bool is_signed = elem_is_signed(y->elem) || y->elem == ELEM_INT4 || y->elem == ELEM_INT2;
    double beyond = ldexp(1, elem_bits(y->elem) - is_signed);
    DEFINED(call, !isnan(steps));
    AGREED(call, fabs(steps) < INT32_MAX); // some runtimes saturate only after a cast to int32
    put(y, at, fmin(beyond - 1, fmax(is_signed ? -beyond : 0, nearbyint(steps) + zero)));
    return true;
}

bool eval_quantize(Call *call) {
    const Tensor *x = call->inputs[0], *scale = call->inputs[1], *zero = call_input(call, 2);
    Granularity granularity;
    ElemType elem, precision;
    REQUIRE(granularity_of(call, &granularity) &&
            stated_type(call, "output_dtype", zero ? zero->elem : ELEM_UINT8, &elem) &&
            stated_type(call, "precision", scale->elem, &precision));
    SUPPORTED(call, (elem_is_integer(elem) || elem_is_packed_integer(elem)) && elem_is_float(precision));
    Tensor *y = call_output_like(call, elem, x);
    REQUIRE(y);
    for (int64_t at = 0; at < count_of(x); at++) {
        int64_t k = parameter_at(&granularity, at);
        double steps = call_rounded(call, precision,
                                    call_rounded(call, precision, get(x, at)) /
                                        call_rounded(call, precision, get(scale, k)));
        REQUIRE(put_saturated(call, y, at, steps, zero ? get(zero, k) : 0));
        // Runtimes divide in float, whatever the precision.
        AGREED(call,
               nearbyint(steps) == nearbyint(call_rounded(call, ELEM_FLOAT, get(x, at) / get(scale, k))));
    }
    return true;
}

bool eval_dequantize(Call *call) {
    const Tensor *x = call->inputs[0], *scale = call->inputs[1], *zero = call_input(call, 2);
    Granularity granularity;
    ElemType elem;
    REQUIRE(granularity_of(call, &granularity) && stated_type(call, "output_dtype", scale->elem, &elem));
    REQUIRE(elem_is_float(elem));
    for (int64_t k = 0; zero && x->elem == ELEM_INT32 && k < count_of(zero); k++)
        REQUIRE(get_int(zero, k) == 0);
    Tensor *y = call_output_like(call, elem, x);
    REQUIRE(y);
    for (int64_t at = 0; at < count_of(x); at++) {
        int64_t k = parameter_at(&granularity, at);
        put(y, at, call_rounded(call, ELEM_FLOAT, get(x, at) - (zero ? get(zero, k) : 0)) * get(scale, k));
    }
    return true;
}

bool eval_dynamic_quantize(Call *call) {
    const Tensor *x = call->inputs[0];
    Tensor *y = call_output_like(call, ELEM_UINT8, x),
           *scale = call_output(call, 1, ELEM_FLOAT, &(Extent){0}),
           *zero = call_output(call, 2, ELEM_UINT8, &(Extent){0});
    REQUIRE(y && scale && zero);
    DEFINED(call, all_finite(x));
    double low = 0, high = 0;
    for (int64_t at = 0; at < count_of(x); at++) {
        low = fmin(low, get(x, at));
        high = fmax(high, get(x, at));
    }
    AGREED(call, low < high); // else the standard's formula divides by zero
    put(scale, 0, low < high ? call_rounded(call, ELEM_FLOAT, high - low) / UINT8_MAX : 1);
    REQUIRE(put_saturated(call, zero, 0, call_rounded(call, ELEM_FLOAT, -low / get(scale, 0)), 0));
    for (int64_t at = 0; at < count_of(x); at++)
        REQUIRE(put_saturated(call, y, at, call_rounded(call, ELEM_FLOAT, get(x, at) / get(scale, 0)),
                              get(zero, 0)));
    return true;
}

enum { NO_AXIS = -1 };

// Goes through a scale or a zero point of `x`: one number, a list along `axis`, or a tensor that broadcasts.
static bool parameter_cursor(const Tensor *parameter, const Tensor *x, int axis, Cursor *cursor) {
    Extent extent = extent_of(x);
    *cursor = (Cursor){.extent = extent};
    if (!parameter || is_single(parameter))
        return true;
    REQUIRE(axis >= 0);
    if (parameter->rank == 1) {
        cursor->strides[axis] = 1;
        return parameter->dims[0] == x->dims[axis];
    }
    REQUIRE(extent_covers(&extent, parameter));
    *cursor = cursor_broadcast(&extent, extent_of(parameter));
    return true;
}

// A quantized operand, whose parameters may vary along one axis.
typedef struct {
    const Tensor *x, *scale, *zero;
    int axis, result_axis;
} Operand;

static Operand operand_of(const Call *call, int index) {
    if (call->node->op == OP_MatMulInteger || call->node->op == OP_ConvInteger)
        return (Operand){call->inputs[index], NULL, call_input(call, 2 + index), NO_AXIS, NO_AXIS};
    const Tensor *const *three = index ? call->inputs + 3 : call->inputs;
    return (Operand){three[0], three[1], three[2], NO_AXIS, NO_AXIS};
}

// Less its zero point, as doubles, which sum such products exactly.
static const Tensor *centred(Call *call, Operand operand) {
    Cursor zeros;
    Tensor *y = parameter_cursor(operand.zero, operand.x, operand.axis, &zeros)
                    ? call_workspace(call, &zeros.extent)
                    : NULL;
    for (int64_t at = 0; y && at < count_of(y); at++, cursor_next(&zeros))
        put(y, at, get(operand.x, at) - (operand.zero ? get(operand.zero, zeros.at) : 0));
    return y;
}

static bool requantize(Call *call, const Tensor *sums, Operand a, Operand b) {
    const Tensor *scale = call->inputs[6], *zero = call->inputs[7];
    Cursor left, right;
    REQUIRE(parameter_cursor(a.scale, sums, a.result_axis, &left) &&
            parameter_cursor(b.scale, sums, b.result_axis, &right) && is_single(scale) && is_single(zero));
    Tensor *y = call_output_like(call, zero->elem, sums);
    REQUIRE(y);
    for (int64_t at = 0; at < count_of(y); at++, cursor_next(&left), cursor_next(&right)) {
        double both = call_rounded(call, ELEM_FLOAT, get(a.scale, left.at) * get(b.scale, right.at));
        double factor = call_rounded(call, ELEM_FLOAT, both / get(scale, 0));
        DEFINED(call, fabs(get(sums, at)) <= INT32_MAX);
        REQUIRE(
            put_saturated(call, y, at, call_rounded(call, ELEM_FLOAT, get(sums, at) * factor), get(zero, 0)));
    }
    return true;
}

static bool sum_products(Call *call, Kernel *kernel, Operand a, Operand b, const Tensor *bias) {
    const Tensor *left = centred(call, a), *right = left ? centred(call, b) : NULL;
    const Tensor *sums = right ? call_kernel(call, kernel, left, right, bias) : NULL;
    REQUIRE(sums);
    if (a.scale && b.scale)
        return requantize(call, sums, a, b);
    Tensor *y = call_output_like(call, ELEM_INT32, sums);
    REQUIRE(y);
    for (int64_t at = 0; at < count_of(y); at++)
        put_int(y, at, get_int(sums, at));
    return true;
}

// Whether a parameter is the same for all terms of a sum, which run along an axis counted from the end.
static bool spans_sum(const Tensor *parameter, int axis) {
    return !parameter || parameter->rank < 2 || parameter->dims[parameter->rank + axis] == 1;
}

// MatMulInteger and QLinearMatMul.
bool eval_integer_matmul(Call *call) {
    Operand a = operand_of(call, 0), b = operand_of(call, 1);
    int rank = a.x->rank > b.x->rank ? a.x->rank : b.x->rank;
    REQUIRE(spans_sum(a.scale, -1) && spans_sum(a.zero, -1) && spans_sum(b.scale, -2) &&
            spans_sum(b.zero, -2));
    // Runtimes take one zero point for the first operand.
    AGREED(call, (!a.zero || is_single(a.zero)) && (!a.scale || is_single(a.scale)));
    if (a.x->rank > 1) {
        a.axis = a.x->rank - 2;
        a.result_axis = rank - 2;
    }
    if (b.x->rank > 1) {
        b.axis = b.x->rank - 1;
        b.result_axis = rank - 1 - (a.x->rank == 1);
    }
    return sum_products(call, eval_matmul, a, b, NULL);
}

// ConvInteger and QLinearConv.
bool eval_integer_conv(Call *call) {
    Operand x = operand_of(call, 0), w = operand_of(call, 1);
    REQUIRE(w.x->rank >= 3 && (!w.zero || w.zero->rank <= 1) && (!w.scale || w.scale->rank <= 1));
    // Runtimes take a zero point for each filter only if they are all the same.
    for (int64_t i = 1; w.zero && i < count_of(w.zero); i++)
        AGREED(call, w.scale && get_int(w.zero, i) == get_int(w.zero, 0));
    w.axis = 0;
    w.result_axis = 1;
    return sum_products(call, eval_conv, x, w, call_input(call, 8));
}
