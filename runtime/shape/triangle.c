// Proves that a tensor holds one number up to a diagonal and another beyond it, as a causal mask does. It
// follows one element, at any row and column of the last two axes, back through what computed it.
#include <math.h>
#include <string.h>

#include "graph/constant.h"
#include "shape/infer.h"

enum { MAX_VISITS = 256, MAX_SCANNED = 1 << 24 };

// Where the element is along one axis: at the row or column plus an offset, or anywhere.
typedef struct {
    enum { ANYWHERE, ROW, COLUMN } follows;
    Dim offset;
} Place;

// What the element is. A number is a TRIANGLE with no diagonal.
typedef struct {
    enum { UNKNOWN, LINEAR, TRIANGLE } kind;
    int64_t per_row, per_column; // LINEAR: these times the row and column, plus `rest`
    Dim rest;
    Triangle triangle;
} Form;

typedef struct {
    Model *model;
    bool has_one_row;
    int visits;
} Walk;

static const Form NO_FORM = {.kind = UNKNOWN};

static Form form_of(Walk *walk, Value *value, const Place *places);

static Form triangle(Dim diagonal, double within, double beyond) {
    if (isnan(within) || isnan(beyond) || (!diagonal && within != beyond))
        return NO_FORM;
    return (Form){TRIANGLE, .triangle = {within == beyond ? NULL : diagonal, within, beyond}};
}

static Form number(double value) {
    return triangle(NULL, value, value);
}

// NaN for an integer that a double might not hold.
static double element(const Tensor *tensor, size_t index) {
    double value = tensor_float(tensor, index);
    return elem_is_integer(tensor->elem) && fabs(value) > INT32_MAX ? NAN : value;
}

static Form linear(Walk *walk, Dim first, Place place) {
    if (!first || !place.follows)
        return NO_FORM;
    return (Form){LINEAR, place.follows == ROW, place.follows == COLUMN,
                  .rest = dim_add(walk->model, first, place.offset)};
}

static Form as_linear(Walk *walk, Form form) {
    double value = form.triangle.within;
    if (form.kind == TRIANGLE && !form.triangle.diagonal && value == trunc(value) && fabs(value) < INT32_MAX)
        return (Form){LINEAR, .rest = dim_constant(walk->model, (int64_t)value)};
    return form.kind == LINEAR && form.rest ? form : NO_FORM;
}

static Form as_triangle(Walk *walk, Form form) {
    int64_t value;
    if (form.kind == LINEAR && !form.per_row && !form.per_column &&
        dim_static(walk->model, form.rest, &value))
        return value == (int32_t)value ? number((double)value) : NO_FORM;
    return form.kind == TRIANGLE ? form : NO_FORM;
}

// The diagonal `k` of a tensor whose last two axes are at these places, as one of the tensor that was asked
// about.
static Dim shifted(Walk *walk, int64_t rank, const Place *places, Dim k) {
    if (rank < 2 || places[rank - 2].follows != ROW || places[rank - 1].follows != COLUMN)
        return NULL;
    return dim_add(walk->model, k, dim_sub(walk->model, places[rank - 2].offset, places[rank - 1].offset));
}

static Form stored_triangle(Walk *walk, Value *value, const Place *places) {
    const Tensor *tensor = value->constant;
    int64_t k = constant_diagonal(value);
    if (k < 0)
        return NO_FORM;
    return triangle(shifted(walk, tensor->rank, places, dim_constant(walk->model, k)), element(tensor, 0),
                    element(tensor, (size_t)k + 1));
}

static Form stored(Walk *walk, Value *value, const Place *places) {
    const Tensor *tensor = value->constant;
    if (!tensor->data || !tensor->count || tensor->count > MAX_SCANNED || !elem_is_plain(tensor->elem))
        return NO_FORM;
    if (isnan(element(tensor, 0)) || constant_is_uniform(value))
        return number(element(tensor, 0));
    int axis = 0;
    while (axis < tensor->rank && tensor->dims[axis] != (int64_t)tensor->count)
        axis++;
    bool counts = elem_is_integer(tensor->elem) && axis < tensor->rank;
    for (size_t i = 0; counts && i < tensor->count; i++)
        counts = tensor_int(tensor, i) == tensor_int(tensor, 0) + (int64_t)i;
    return counts ? linear(walk, dim_constant(walk->model, tensor_int(tensor, 0)), places[axis])
                  : stored_triangle(walk, value, places);
}

// An operand that broadcasts to the node's result. Along an axis that may be stretched, the place is not
// known.
static Form operand(Walk *walk, const Node *node, int index, const Place *places) {
    const Type *whole = type_of(node->outputs[0]), *type = type_of(node_input(node, index));
    Place own[MAX_RANK] = {0};
    for (int i = 0, at = whole->rank - type->rank; i < type->rank && at >= 0; i++, at++)
        if (dim_equal(walk->model, type->dims[i], whole->dims[at]))
            own[i] = places[at];
    return form_of(walk, node_input(node, index), own);
}

// A reshape that only adds or drops axes of 1.
static Form reshaped(Walk *walk, const Node *node, const Place *places) {
    const Type *to = type_of(node->outputs[0]), *from = type_of(node_input(node, 0));
    Place own[MAX_RANK] = {0};
    if (from->rank > MAX_RANK)
        return NO_FORM;
    for (int i = from->rank - 1, at = to->rank - 1; i >= 0 || at >= 0;) {
        if (i >= 0 && at >= 0 && dim_equal(walk->model, from->dims[i], to->dims[at]))
            own[i--] = places[at--];
        else if (at >= 0 && dim_is(walk->model, to->dims[at], 1))
            at--;
        else if (i >= 0 && dim_is(walk->model, from->dims[i], 1))
            i--;
        else
            return NO_FORM;
    }
    return form_of(walk, node_input(node, 0), own);
}

// A start that is not negative is clamped only where no element is left.
static Form sliced(Walk *walk, Node *node, const Place *places) {
    Inference in = {.model = walk->model, .node = node};
    int rank = type_of(node->outputs[0])->rank;
    DimList starts;
    Ints axes = {0}, steps = {0};
    if (infer_list(&in, "starts", &starts) != ARGUMENT_KNOWN ||
        infer_ints(&in, "axes", &axes) == ARGUMENT_UNKNOWN ||
        infer_ints(&in, "steps", &steps) == ARGUMENT_UNKNOWN)
        return NO_FORM;
    Place own[MAX_RANK];
    memcpy(own, places, sizeof *own * (size_t)rank);
    for (int i = 0; i < starts.count; i++) {
        int axis = infer_axis(i < axes.count ? axes.items[i] : i, rank);
        if (axis < 0)
            return NO_FORM;
        if ((i < steps.count && steps.items[i] != 1) || !dim_at_least(walk->model, starts.items[i], 0))
            own[axis].follows = ANYWHERE;
        own[axis].offset = dim_add(walk->model, own[axis].offset, starts.items[i]);
    }
    return form_of(walk, node_input(node, 0), own);
}

// Columns of one number, as for a past, ahead of a triangle that has that number within.
static Form joined(Walk *walk, const Node *concat, const Place *places) {
    Model *model = walk->model;
    int rank = type_of(concat->outputs[0])->rank, last = rank - 1;
    if (concat->input_count != 2 || rank < 2 || infer_axis(node_int(concat, "axis", 0), rank) != last)
        return NO_FORM;
    Place own[MAX_RANK] = {0};
    Form first = as_triangle(walk, form_of(walk, node_input(concat, 0), own));
    Dim width = type_dim(type_of(node_input(concat, 0)), last);
    memcpy(own, places, sizeof *own * (size_t)rank);
    own[last].offset = dim_sub(model, own[last].offset, width);
    Form second = as_triangle(walk, form_of(walk, node_input(concat, 1), own));
    Dim corner = shifted(walk, rank, places, dim_sub(model, width, dim_constant(model, 1)));
    bool fits = first.kind && second.kind && !first.triangle.diagonal &&
                first.triangle.within == second.triangle.within &&
                (!second.triangle.diagonal || dim_at_most(model, corner, second.triangle.diagonal));
    return fits ? second : NO_FORM;
}

static Form combined(Walk *walk, const Node *node, const Place *places, int sign) {
    Form a = as_linear(walk, operand(walk, node, 0, places)),
         b = as_linear(walk, operand(walk, node, 1, places));
    if (!a.kind || !b.kind || type_of(node_input(node, 0))->elem != ELEM_INT64)
        return NO_FORM;
    return (Form){LINEAR, a.per_row + sign * b.per_row, a.per_column + sign * b.per_column,
                  .rest = (sign > 0 ? dim_add : dim_sub)(walk->model, a.rest, b.rest)};
}

// Each comparison of integers is "the difference is at most `most`", or its negation.
static Form compared(Walk *walk, const Node *node, const Place *places) {
    Model *model = walk->model;
    Form gap = combined(walk, node, places, -1);
    int64_t most = node->op == OP_Less || node->op == OP_GreaterOrEqual ? -1 : 0;
    bool holds = node->op == OP_Less || node->op == OP_LessOrEqual;
    if (!gap.kind || (gap.per_row != -gap.per_column && !walk->has_one_row))
        return NO_FORM;
    if (gap.per_column == 1)
        return triangle(dim_sub(model, dim_constant(model, most), gap.rest), holds, !holds);
    if (gap.per_column == -1)
        return triangle(dim_sub(model, gap.rest, dim_constant(model, most + 1)), !holds, holds);
    return NO_FORM;
}

// As that type holds it; NaN where an integer might not.
static double rounded(ElemType elem, double value) {
    if (!elem_is_float(elem))
        return elem == ELEM_BOOL ? value != 0 : value == 0 || value == 1 ? value : NAN;
    return element_rounded(elem, value);
}

static double result(const Node *node, const double *x) {
    switch (node->op) {
    case OP_Add:
    case OP_Or:
        return x[0] + x[1];
    case OP_Sub:
        return x[0] - x[1];
    case OP_Mul:
    case OP_And:
        return x[0] * x[1];
    case OP_Equal:
        return x[0] == x[1];
    case OP_Not:
        return x[0] == 0;
    case OP_Trilu: // the operand, and whether it is kept
        return x[1] != 0 ? x[0] : 0;
    case OP_Where:
        return x[0] != 0 ? x[1] : x[2];
    default:
        return x[0];
    }
}

// With two diagonals there is a band between them, which must turn out like one of the sides.
static Form mapped(Walk *walk, const Node *node, const Form *operands, int count) {
    Dim low = NULL, high = NULL;
    for (const Form *each = operands; each < operands + count; each++) {
        Dim k = each->triangle.diagonal;
        if (each->kind != TRIANGLE)
            return NO_FORM;
        low = k && (!low || dim_at_most(walk->model, k, low)) ? k : low;
        high = k && (!high || dim_at_most(walk->model, high, k)) ? k : high;
    }
    double zones[3][3] = {0}, results[3];
    for (int i = 0; i < count; i++) {
        Triangle t = operands[i].triangle;
        bool is_high = !t.diagonal || dim_equal(walk->model, t.diagonal, high);
        if (!is_high && !(dim_equal(walk->model, t.diagonal, low) && dim_at_most(walk->model, low, high)))
            return NO_FORM;
        zones[0][i] = t.within;
        zones[1][i] = is_high ? t.within : t.beyond;
        zones[2][i] = t.beyond;
    }
    for (int i = 0; i < 3; i++) {
        double exact = result(node, zones[i]);
        results[i] = isnan(exact) ? NAN : rounded(type_of(node->outputs[0])->elem, exact);
    }
    if (results[1] != results[0] && results[1] != results[2])
        return NO_FORM;
    return triangle(results[1] == results[0] ? high : low, results[0], results[2]);
}

static Form elementwise(Walk *walk, const Node *node, const Place *places) {
    Form operands[3];
    for (int i = 0; i < node->input_count; i++)
        operands[i] = as_triangle(walk, operand(walk, node, i, places));
    return mapped(walk, node, operands, node->input_count);
}

static Form cut_by_trilu(Walk *walk, Node *node, const Place *places) {
    Model *model = walk->model;
    bool upper = node_int(node, "upper", 1);
    Dim k = node_input(node, 1) ? infer_scalar(&(Inference){.model = model, .node = node}, 1)
                                : dim_constant(model, 0);
    k = shifted(walk, type_of(node->outputs[0])->rank, places, dim_sub(model, k, dim_constant(model, upper)));
    Form operands[] = {as_triangle(walk, operand(walk, node, 0, places)), triangle(k, !upper, upper)};
    return mapped(walk, node, operands, 2);
}

static Form computed(Walk *walk, Node *node, const Place *places) {
    Inference in = {.model = walk->model, .node = node};
    bool is_index = type_of(node->outputs[0])->elem == ELEM_INT64;
    const Attr *fill = node_attr(node, "value");
    switch (node->op) {
    case OP_Range:
        return is_index && dim_is(walk->model, infer_scalar(&in, 2), 1)
                   ? linear(walk, infer_scalar(&in, 0), places[0])
                   : NO_FORM;
    case OP_ConstantOfShape:
        return number(!fill                                            ? 0
                      : fill->tensor->data && fill->tensor->count == 1 ? element(fill->tensor, 0)
                                                                       : NAN);
    case OP_Expand:
    case OP_Identity:
        return operand(walk, node, 0, places);
    case OP_Flatten:
    case OP_Reshape:
    case OP_Squeeze:
    case OP_Unsqueeze:
        return reshaped(walk, node, places);
    case OP_Slice:
        return sliced(walk, node, places);
    case OP_Concat:
        return joined(walk, node, places);
    case OP_Trilu:
        return cut_by_trilu(walk, node, places);
    case OP_Greater:
    case OP_GreaterOrEqual:
    case OP_Less:
    case OP_LessOrEqual:
        return compared(walk, node, places);
    case OP_Add:
    case OP_Sub:
        return is_index ? combined(walk, node, places, node->op == OP_Add ? 1 : -1)
                        : elementwise(walk, node, places);
    case OP_And:
    case OP_Cast:
    case OP_Equal:
    case OP_Mul:
    case OP_Not:
    case OP_Or:
    case OP_Where:
        return elementwise(walk, node, places);
    default:
        return NO_FORM;
    }
}

static Form form_of(Walk *walk, Value *value, const Place *places) {
    const Type *type = type_of(value);
    if (type->rank == RANK_UNKNOWN || type->rank > MAX_RANK || ++walk->visits > MAX_VISITS)
        return NO_FORM;
    if (value->constant)
        return stored(walk, value, places);
    if (type->elements && type->elem == ELEM_INT64 && type_small_count(walk->model, type) == 1)
        return (Form){LINEAR, .rest = type->elements[0]};
    bool is_typed = value->producer && elem_is_plain(type->elem);
    return is_typed ? computed(walk, value->producer, places) : NO_FORM;
}

bool value_is_triangle(Value *value, Triangle *found) {
    Model *model = value->graph->model;
    const Type *type = type_of(value);
    if (type->rank < 2 || type->rank > MAX_RANK)
        return false;
    Place places[MAX_RANK] = {0};
    places[type->rank - 2] = (Place){ROW, dim_constant(model, 0)};
    places[type->rank - 1] = (Place){COLUMN, dim_constant(model, 0)};
    Walk walk = {model, dim_is(model, type->dims[type->rank - 2], 1), 0};
    Form form = as_triangle(&walk, form_of(&walk, value, places));
    *found = form.triangle;
    if (!found->diagonal)
        found->diagonal = dim_sub(model, type->dims[type->rank - 1], dim_constant(model, 1));
    return form.kind == TRIANGLE;
}
