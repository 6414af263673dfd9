// Proves that no element of a value is below zero, also where elements may be NaN and so have no bounds.
#include <math.h>

#include "graph/attr.h"
#include "ops/traits.h"
#include "shape/shape.h"

// The work that one question may take: values visited, and the elements read of one constant.
enum { MAX_VISITS = 32, MAX_SCANNED = 1 << 18 };

static bool is_nonnegative(Value *value, int *visits);

// These are false where an element may be NaN.
static bool is_at_least_zero(Value *value) {
    double low, high;
    return value && value_bounds(value, &low, &high) && low >= 0;
}

static bool is_above_zero(Value *value) {
    double low, high;
    return value_bounds(value, &low, &high) && low > 0;
}

static bool is_even(Value *value) {
    double low, high;
    return value_bounds(value, &low, &high) && low == high && fmod(low, 2) == 0;
}

static bool has_no_negative(const Tensor *tensor) {
    bool none = tensor->data && tensor->count <= MAX_SCANNED;
    for (size_t i = 0; none && i < tensor->count; i++)
        none = !(tensor_float(tensor, i) < 0);
    return none;
}

static bool operands_are_nonnegative(const Node *node, int first, int end, int *visits) {
    for (int i = first; i < end; i++)
        if (!is_nonnegative(node_input(node, i), visits))
            return false;
    return true;
}

// A runtime may pass over a NaN, and give the other operand.
static bool has_floor(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (is_at_least_zero(node_input(node, i)))
            return true;
    return false;
}

static bool clips_to_nonnegative(const Node *node) {
    Value *low = node_input(node, 1), *high = node_input(node, 2);
    return (low ? is_at_least_zero(low) : node_float(node, "min", -1) >= 0) &&
           (high ? is_at_least_zero(high) : node_float(node, "max", 0) >= 0);
}

// The result is of a float type. Since 1 / -0 is -inf, to divide by what is nonnegative proves nothing.
static bool gives_nonnegative(const Node *node, int *visits) {
    Value *first = node_input(node, 0), *second = node_input(node, 1);
    switch (node->op) {
    case OP_Abs:
    case OP_Acos:
    case OP_Acosh:
    case OP_Cosh:
    case OP_Exp:
    case OP_HardSigmoid:
    case OP_Hardmax:
    case OP_Relu:
    case OP_Sigmoid:
    case OP_Softmax:
    case OP_Softplus:
    case OP_Sqrt:
        return true;
    case OP_ReduceL1:
    case OP_ReduceL2:
    case OP_ReduceSumSquare: // over no axes, some runtimes give the operand as it is
        return !node_int(node, "noop_with_empty_axes", 0);
    case OP_AveragePool:
    case OP_Cast:
    case OP_CastLike:
    case OP_Ceil:
    case OP_CumSum:
    case OP_Erf:
    case OP_Floor:
    case OP_GlobalAveragePool:
    case OP_ReduceMean:
    case OP_ReduceProd:
    case OP_ReduceSum:
    case OP_Round:
    case OP_Tanh:
    case OP_Trilu:
        return is_nonnegative(first, visits);
    case OP_Add:
    case OP_Concat:
    case OP_MatMul:
    case OP_Mean:
    case OP_Min:
    case OP_Sum:
        return operands_are_nonnegative(node, 0, node->input_count, visits);
    case OP_Max:
        return has_floor(node) || operands_are_nonnegative(node, 0, node->input_count, visits);
    case OP_Mul:
        return first == second || operands_are_nonnegative(node, 0, 2, visits);
    case OP_Div:
        return is_above_zero(second) && is_nonnegative(first, visits);
    case OP_Pow:
        return is_even(second) || (is_at_least_zero(second) && is_nonnegative(first, visits));
    case OP_Where:
        return operands_are_nonnegative(node, 1, 3, visits);
    case OP_Clip:
        return clips_to_nonnegative(node);
    default:
        return op_has(node->op, TRAIT_SELECTS) && is_nonnegative(first, visits);
    }
}

// Integers wrap round, so only their bounds prove anything.
static bool is_nonnegative(Value *value, int *visits) {
    double low, high;
    if (!value || ++*visits > MAX_VISITS)
        return false;
    if (value_bounds(value, &low, &high) && low >= 0)
        return true;
    if (!elem_is_float(type_of(value)->elem))
        return false;
    return value->constant ? isnan(low) && has_no_negative(value->constant)
                           : value->producer && gives_nonnegative(value->producer, visits);
}

bool value_is_nonnegative(Value *value) {
    return is_nonnegative(value, &(int){0});
}
