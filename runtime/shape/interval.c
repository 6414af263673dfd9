// Bounds on all the elements of a value, from a short walk back through what computed it.
#include <math.h>

#include "graph/constant.h"
#include "ops/traits.h"
#include "shape/expr.h"
#include "shape/infer.h"

// The work that one question may take: values visited, and constants' elements read.
enum { MAX_VISITS = 256, MAX_DEPTH = 40, MAX_SCANNED = 1 << 18 };
// No tensor has more elements, and doubles count exactly well beyond it.
#define LARGEST_SIZE 0x1p48

// A value that may be NaN has ANYTHING as its interval.
typedef struct {
    double low, high;
} Interval;

static const Interval ANYTHING = {NAN, NAN};

typedef struct {
    Model *model;
    int visits, depth;
    size_t scanned;
} Walk;

static Interval interval_of(Walk *walk, Value *value);

static bool is_finite(Interval a) {
    return isfinite(a.low) && isfinite(a.high);
}

static bool is_known(Interval a) {
    return !isnan(a.low) && !isnan(a.high);
}

static Interval hull(Interval a, Interval b) {
    return is_known(a) && is_known(b) ? (Interval){fmin(a.low, b.low), fmax(a.high, b.high)} : ANYTHING;
}

static Interval point(double x) {
    return (Interval){x, x};
}

static Interval of_elem(ElemType elem) {
    if (elem == ELEM_BOOL)
        return (Interval){0, 1};
    if (!elem_is_integer(elem))
        return ANYTHING;
    double count = ldexp(1, elem_bits(elem));
    return elem_is_signed(elem) ? (Interval){-count / 2, count / 2 - 1} : (Interval){0, count - 1};
}

// Whether an operator can give integers that none of its operands holds.
static bool makes_numbers(OpId op) {
    return op == OP_Abs || op == OP_Add || op == OP_Cast || op == OP_CastLike || op == OP_CumSum ||
           op == OP_Div || op == OP_Mul || op == OP_Neg || op == OP_ReduceSum || op == OP_Sub;
}

// What a result becomes when stored as `elem`. Rounding keeps order; an integer that may wrap is anything.
static Interval stored_as(ElemType elem, OpId op, Interval a) {
    if (elem_is_float(elem))
        return (Interval){element_rounded(elem, a.low), element_rounded(elem, a.high)};
    Interval all = of_elem(elem);
    double exact = makes_numbers(op) ? 0x1p53 : INFINITY;
    bool fits = a.low >= fmax(all.low, -exact) && a.high <= fmin(all.high, exact);
    return fits && elem_is_integer(elem) ? (Interval){trunc(a.low), trunc(a.high)} : all;
}

// `constant` is the value that holds the tensor, and remembers its bounds; or NULL.
static Interval of_tensor(Walk *walk, const Tensor *tensor, Value *constant) {
    if (!elem_is_plain(tensor->elem) || !tensor->data || tensor->count > MAX_SCANNED - walk->scanned)
        return of_elem(tensor->elem);
    walk->scanned += tensor->count;
    Interval all = point(0);
    if (tensor->count > 1 && constant)
        constant_bounds(constant, &all.low, &all.high);
    else if (tensor->count)
        tensor_bounds(tensor, &all.low, &all.high);
    return all;
}

static Interval of_dims(Model *model, const Dim *dims, int count) {
    Interval all = point(0);
    for (int i = 0; i < count; i++) {
        Dim dim = expr_resolve(model->shapes, dims[i]);
        if (!dim)
            return ANYTHING;
        Bounds bounds = expr_bounds(model->shapes, dim);
        Interval one = {(double)bounds.low, (double)bounds.high};
        if (!expr_is_constant(dim)) {
            one.low = dim_at_least(model, dim, 0) ? fmax(one.low, 0) : one.low;
            one.high = fmax(one.low, fmin(one.high, LARGEST_SIZE));
        }
        all = i ? hull(all, one) : one;
    }
    return all;
}

static Interval negated(Interval a) {
    return (Interval){-a.high, -a.low};
}

static Interval sum(Interval a, Interval b) {
    bool opposite_infinities = isnan(a.low + b.high) || isnan(a.high + b.low);
    return opposite_infinities ? ANYTHING : (Interval){a.low + b.low, a.high + b.high};
}

static Interval product(Interval a, Interval b) {
    if (!is_finite(a) || !is_finite(b))
        return ANYTHING;
    return hull(hull(point(a.low * b.low), point(a.low * b.high)),
                hull(point(a.high * b.low), point(a.high * b.high)));
}

static Interval quotient(Interval a, Interval b) {
    if (!is_finite(a) || !(b.low > 0 || b.high < 0))
        return ANYTHING;
    return hull(hull(point(a.low / b.low), point(a.low / b.high)),
                hull(point(a.high / b.low), point(a.high / b.high)));
}

static Interval extreme(double (*choose)(double, double), Interval a, Interval b) {
    return is_known(a) && is_known(b) ? (Interval){choose(a.low, b.low), choose(a.high, b.high)} : ANYTHING;
}

static Interval operand(Walk *walk, const Node *node, int index) {
    return interval_of(walk, node_input(node, index));
}

static Interval of_all_inputs(Walk *walk, const Node *node) {
    Interval all = operand(walk, node, 0);
    for (int i = 1; i < node->input_count && is_known(all); i++) {
        Interval next = operand(walk, node, i);
        all = node->op == OP_Concat ? hull(all, next) : extreme(node->op == OP_Min ? fmin : fmax, all, next);
    }
    return all;
}

static Interval of_clip(Walk *walk, const Node *node) {
    Interval low = point(node_float(node, "min", -INFINITY)), high = point(node_float(node, "max", INFINITY));
    Interval raised =
        extreme(fmax, operand(walk, node, 0), node_input(node, 1) ? operand(walk, node, 1) : low);
    return extreme(fmin, raised, node_input(node, 2) ? operand(walk, node, 2) : high);
}

// Every element lies between the start and the limit, and none is below a start that counts upwards.
static Interval of_range(Walk *walk, const Node *node) {
    Interval start = operand(walk, node, 0), all = hull(start, operand(walk, node, 1));
    return operand(walk, node, 2).low > 0 && is_known(all) ? (Interval){start.low, all.high} : all;
}

static Interval of_fill(Walk *walk, const Node *node) {
    const Attr *value = node_attr(node, "value");
    return !value ? point(0) : value->tensor ? of_tensor(walk, value->tensor, NULL) : ANYTHING;
}

// Before rounding to the output's type.
static Interval of_node(Walk *walk, const Node *node) {
    if (op_has(node->op, TRAIT_SELECTS) || node->op == OP_Cast || node->op == OP_CastLike)
        return operand(walk, node, 0);
    Interval a;
    switch (node->op) {
    case OP_ArgMax:
    case OP_ArgMin:
    case OP_NonZero:
    case OP_Shape:
    case OP_Size:
        return (Interval){0, LARGEST_SIZE};
    case OP_Concat:
    case OP_Max:
    case OP_Min:
        return of_all_inputs(walk, node);
    case OP_Where:
        a = operand(walk, node, 1);
        return hull(a, operand(walk, node, 2));
    case OP_ScatterElements:
    case OP_ScatterND:
        a = node_string(node, "reduction", "none")[0] == 'n' ? operand(walk, node, 0) : ANYTHING;
        return hull(a, operand(walk, node, 2));
    case OP_Trilu:
        return hull(operand(walk, node, 0), point(0));
    case OP_Pad:
        a = node_input(node, 2) ? operand(walk, node, 2) : point(node_float(node, "value", 0));
        return hull(a, operand(walk, node, 0));
    case OP_ConstantOfShape:
        return of_fill(walk, node);
    case OP_Range:
        return of_range(walk, node);
    case OP_Add:
        a = operand(walk, node, 0);
        return sum(a, operand(walk, node, 1));
    case OP_Sub:
        a = operand(walk, node, 0);
        return sum(a, negated(operand(walk, node, 1)));
    case OP_Mul:
        a = operand(walk, node, 0);
        return product(a, operand(walk, node, 1));
    case OP_Div:
        a = operand(walk, node, 0);
        return quotient(a, operand(walk, node, 1));
    case OP_Neg:
        return negated(operand(walk, node, 0));
    case OP_Abs:
        a = operand(walk, node, 0);
        return extreme(fmax, extreme(fmax, a, negated(a)), point(0));
    case OP_Relu:
        return extreme(fmax, operand(walk, node, 0), point(0));
    case OP_Clip:
        return of_clip(walk, node);
    case OP_CumSum:
    case OP_ReduceSum:
        return product(operand(walk, node, 0), (Interval){0, INT32_MAX});
    case OP_Cos:
    case OP_Sin:
    case OP_Tanh:
        return is_finite(operand(walk, node, 0)) ? (Interval){-1, 1} : ANYTHING;
    default:
        return ANYTHING;
    }
}

static Interval interval_of(Walk *walk, Value *value) {
    if (!value)
        return ANYTHING;
    if (value->constant)
        return of_tensor(walk, value->constant, value);
    const Type *type = type_of(value);
    Interval known =
        type->elements ? of_dims(walk->model, type->elements, type_small_count(walk->model, type)) : ANYTHING;
    if (is_known(known))
        return known;
    if (!value->producer || type->elem == ELEM_BOOL || walk->visits == MAX_VISITS || walk->depth == MAX_DEPTH)
        return of_elem(type->elem);
    walk->visits++;
    walk->depth++;
    Interval result = stored_as(type->elem, value->producer->op, of_node(walk, value->producer));
    walk->depth--;
    return result;
}

bool value_is_finite(Value *value) {
    return is_finite(interval_of(&(Walk){.model = value->graph->model}, value));
}

bool value_bounds(Value *value, double *low, double *high) {
    Interval interval = interval_of(&(Walk){.model = value->graph->model}, value);
    *low = interval.low;
    *high = interval.high;
    return is_known(interval);
}
