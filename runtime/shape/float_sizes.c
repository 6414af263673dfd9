// Sizes that a model computes in floating point, as exporters do for a Range or a scale factor. Only steps
// that are exact there are followed: whole factors, powers of two, and rounding to a whole number.
#include <math.h>

#include "shape/infer.h"

enum { MAX_STEPS = 8, MAX_SCALE = 1 << 10 };

typedef struct {
    Dim over; // NULL if unknown
    int64_t under;
} Fraction;

static Fraction fraction_at(const Inference *in, Value *value, int index, int steps);

static Dim exact_in_float(Model *model, Dim size) {
    int64_t number;
    return dim_static(model, size, &number) && (number <= -(1 << 24) || number >= 1 << 24) ? NULL : size;
}

static Fraction size_cast(const Inference *in, const Type *type, int index, ElemType to) {
    Dim size = type->elements && index < type_small_count(in->model, type) ? type->elements[index] : NULL;
    if (dim_static(in->model, size, &(int64_t){0}))
        return (Fraction){exact_in_float(in->model, size), 1};
    return (Fraction){size && (to == ELEM_DOUBLE || infer_sizes_are_small(in)) ? size : NULL, 1};
}

static Fraction scaled(const Inference *in, const Node *node, int index, int steps) {
    int side = node->op == OP_Mul && node_input(node, 0)->constant ? 0 : 1;
    const Tensor *factors = node_input(node, side)->constant;
    Value *sizes = node_input(node, 1 - side);
    int count = type_small_count(in->model, type_of(node->outputs[0]));
    if (!factors || !factors->data || count != type_small_count(in->model, type_of(sizes)) ||
        (factors->count != 1 && (factors->count != (size_t)count || index >= count)))
        return (Fraction){0};
    double factor = tensor_float(factors, factors->count == 1 ? 0 : (size_t)index);
    if (node->op == OP_Div)
        factor = frexp(factor, &(int){0}) == 0.5 ? 1 / factor : NAN;
    bool halves = factor < 1 && factor >= 1.0 / MAX_SCALE && frexp(factor, &(int){0}) == 0.5;
    int64_t under = halves ? (int64_t)(1 / factor) : 1;
    factor = halves ? 1 : factor;
    Fraction size = fraction_at(in, sizes, index, steps);
    if (!size.over || factor != floor(factor) || !(factor > 0 && factor <= MAX_SCALE) ||
        size.under * under > MAX_SCALE || !infer_sizes_are_small(in))
        return (Fraction){0};
    Dim over = dim_mul(in->model, size.over, dim_constant(in->model, (int64_t)factor));
    return (Fraction){exact_in_float(in->model, over), size.under * under};
}

static Fraction fraction_at(const Inference *in, Value *value, int index, int steps) {
    const Node *node = value->producer;
    ElemType elem = type_of(value)->elem;
    if (elem != ELEM_FLOAT && elem != ELEM_DOUBLE)
        return (Fraction){0};
    if (!node || !node->schema || !steps--)
        return (Fraction){infer_whole_number(value, index), 1};
    Value *operand = node_input(node, 0);
    Fraction size;
    switch (node->op) {
    case OP_Cast:
        if (!elem_is_float(type_of(operand)->elem))
            return size_cast(in, type_of(operand), index, elem);
        size = fraction_at(in, operand, index, steps);
        return size.over && infer_sizes_are_small(in) ? size : (Fraction){0};
    case OP_Mul:
    case OP_Div:
        return scaled(in, node, index, steps);
    case OP_Floor:
    case OP_Ceil:
        size = fraction_at(in, operand, index, steps);
        if (size.over)
            size.over =
                (node->op == OP_Floor ? dim_floor_div : dim_ceil_div)(in->model, size.over, size.under);
        return (Fraction){size.over, 1};
    case OP_Reshape:
    case OP_Squeeze:
    case OP_Unsqueeze:
        return fraction_at(in, operand, index, steps);
    default:
        return (Fraction){0};
    }
}

Dim infer_float_size(const Inference *in, Value *value, int index, bool truncated) {
    Fraction size = fraction_at(in, value, index, MAX_STEPS);
    if (!size.over || size.under == 1)
        return size.over;
    return truncated ? dim_div(in->model, size.over, dim_constant(in->model, size.under)) : NULL;
}
