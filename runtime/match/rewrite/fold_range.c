// The checks of fold_in_range(): new weights must be able to stand for the arithmetic that they replace.
#include <math.h>

#include "eval/eval.h"
#include "match/state.h"
#include "ops/traits.h"

static const double SMALLEST_NORMAL_HALF = 0x1p-14;

// The element of `factor` that meets element `index` of `product`.
static size_t factor_index(const Tensor *factor, const Tensor *product, size_t index) {
    size_t found = 0, stride = 1;
    for (int back = 1; back <= factor->rank; back++) {
        size_t size = (size_t)product->dims[product->rank - back],
               own = (size_t)factor->dims[factor->rank - back];
        found += index % size % own * stride;
        index /= size;
        stride *= own;
    }
    return found;
}

// Small weights may lose digits beside large ones that have the same factor. While the mean is a normal
// number, they lose no more in all than rounding costs anyway.
static bool product_keeps_digits(Arena *arena, const Tensor *weights, const Tensor *factor,
                                 const Tensor *product) {
    double *total = NEW_ARRAY(arena, double, factor->count);
    size_t *nonzero = NEW_ARRAY(arena, size_t, factor->count);
    for (size_t i = 0; i < product->count; i++) {
        size_t place = factor_index(factor, product, i);
        double weight =
            tensor_float(weights, weights->count == product->count ? i : factor_index(weights, product, i));
        total[place] += fabs(weight);
        nonzero[place] += weight != 0;
    }
    for (size_t i = 0; i < factor->count; i++) {
        double size = fabs(tensor_float(factor, i));
        if (size < 1 && size > 0 && size * total[i] < SMALLEST_NORMAL_HALF * (double)nonzero[i])
            return false;
    }
    return true;
}

bool is_a_factor(const Value *value) {
    for_each_use(use, value) {
        const Node *reader = use->node;
        if (reader->op == OP_Mul)
            return true;
        for (int i = 0; op_has(reader->op, TRAIT_SELECTS) && i < reader->output_count; i++)
            if (is_a_factor(reader->outputs[i]))
                return true;
    }
    return false;
}

static bool cast_keeps_digits(const Tensor *wide) {
    for (size_t i = 0; i < wide->count; i++)
        if (tensor_float(wide, i) != 0 && fabs(tensor_float(wide, i)) < SMALLEST_NORMAL_HALF)
            return false;
    return true;
}

bool stays_in_range(Arena *arena, const Node *node, const Tensor *result) {
    if (op_has(node->op, TRAIT_SELECTS))
        return true;
    if (!all_finite(result))
        return false;
    if (result->elem != ELEM_FLOAT16)
        return true;
    if (node->op == OP_Cast)
        return !is_a_factor(node->outputs[0]) || cast_keeps_digits(node_input(node, 0)->constant);
    if (node->op != OP_Mul)
        return true;
    const Tensor *a = node_input(node, 0)->constant, *b = node_input(node, 1)->constant;
    return a->count < b->count ? product_keeps_digits(arena, b, a, result)
                               : product_keeps_digits(arena, a, b, result);
}
