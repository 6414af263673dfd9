// Operators whose output has the shape of their first input, or of all inputs broadcast together, and the
// integer arithmetic that they do on sizes.
#include "ops/traits.h"
#include "shape/infer.h"

static Dim truth(Model *model, bool proved, bool refuted) {
    return proved || refuted ? dim_constant(model, proved) : NULL;
}

static Dim at_most(Model *model, Dim a, int64_t margin, Dim b) {
    Dim gap = dim_sub(model, b, a);
    return truth(model, dim_at_least(model, gap, margin),
                 dim_at_most(model, gap, dim_constant(model, margin - 1)));
}

static Dim remainder_of(const Inference *in, Dim a, Dim b) {
    Model *model = in->model;
    int64_t divisor;
    Dim quotient = NULL;
    if (node_int(in->node, "fmod", 0) || (dim_at_least(model, a, 0) && dim_at_least(model, b, 0)))
        quotient = dim_div(model, a, b);
    else if (dim_static(model, b, &divisor))
        quotient = dim_floor_div(model, a, divisor);
    return dim_sub(model, a, dim_mul(model, quotient, b));
}

static Dim combine(const Inference *in, Dim a, Dim b) {
    Model *model = in->model;
    switch (in->node->op) {
    case OP_Add:
        return dim_add(model, a, b);
    case OP_Sub:
        return dim_sub(model, a, b);
    case OP_Mul:
        return dim_mul(model, a, b);
    case OP_Div:
        return dim_div(model, a, b);
    case OP_Mod:
        return remainder_of(in, a, b);
    case OP_Min:
        return dim_min(model, a, b);
    case OP_Max:
        return dim_max(model, a, b);
    case OP_Equal:
        return truth(model, dim_equal(model, a, b), dim_differs(model, a, b));
    case OP_Less:
        return at_most(model, a, 1, b);
    case OP_LessOrEqual:
        return at_most(model, a, 0, b);
    case OP_Greater:
        return at_most(model, b, 1, a);
    case OP_GreaterOrEqual:
        return at_most(model, b, 0, a);
    case OP_And:
        return truth(model, dim_is(model, a, 1) && dim_is(model, b, 1),
                     dim_is(model, a, 0) || dim_is(model, b, 0));
    case OP_Or:
        return truth(model, dim_is(model, a, 1) || dim_is(model, b, 1),
                     dim_is(model, a, 0) && dim_is(model, b, 0));
    default:
        return NULL;
    }
}

// An input's elements, stretched to the output's shape; NULL where unknown.
static void read_operand(const Inference *in, int index, Dim *elements) {
    const Type *result = &in->node->outputs[0]->type;
    View view;
    if (!infer_broadcast_view(in->model, infer_input(in, index), result->rank, &view))
        view = (View){0};
    infer_read_view(in->model, &view, result, elements);
}

static void choose_elements(Inference *in, int count) {
    Dim condition[MAX_ELEMENTS], yes[MAX_ELEMENTS], no[MAX_ELEMENTS];
    read_operand(in, 0, condition);
    read_operand(in, 1, yes);
    read_operand(in, 2, no);
    for (int i = 0; i < count; i++)
        if (!dim_is(in->model, condition[i], 1) && !dim_equal(in->model, yes[i], no[i]))
            yes[i] = dim_is(in->model, condition[i], 0) ? no[i] : NULL;
    infer_set_elements(in, 0, yes);
}

static void combine_elements(Inference *in, int count) {
    Dim result[MAX_ELEMENTS], operand[MAX_ELEMENTS];
    read_operand(in, 0, result);
    for (int index = 1; index < in->node->input_count; index++) {
        read_operand(in, index, operand);
        for (int i = 0; i < count; i++)
            result[i] = combine(in, result[i], operand[i]);
    }
    infer_set_elements(in, 0, result);
}

static void broadcast_inputs(Inference *in) {
    Shape shape;
    shape.rank = 0;
    for (int i = 0; i < in->node->input_count; i++) {
        const Type *type = infer_input(in, i);
        if (type->rank == RANK_UNKNOWN || type->rank > MAX_RANK)
            return;
        infer_broadcast(in, &shape, type->dims, type->rank);
    }
    infer_set_shape(in, 0, &shape);
    int count = infer_element_count(in, 0);
    if (count >= 0 && in->node->op == OP_Where)
        choose_elements(in, count);
    else if (count >= 0)
        combine_elements(in, count);
}

static Dim transform(const Inference *in, Dim a) {
    Model *model = in->model;
    Dim zero = dim_constant(model, 0);
    switch (in->node->op) {
    case OP_Neg:
        return dim_sub(model, zero, a);
    case OP_Abs:
        return dim_max(model, a, dim_sub(model, zero, a));
    case OP_Relu:
        return dim_max(model, a, zero);
    case OP_Not:
        return truth(model, dim_is(model, a, 0), dim_is(model, a, 1));
    case OP_Clip:
        a = node_input(in->node, 1) ? dim_max(model, a, infer_scalar(in, 1)) : a;
        return in->node->opset < 12      ? NULL
               : node_input(in->node, 2) ? dim_min(model, a, infer_scalar(in, 2))
                                         : a;
    default:
        if (in->node->outputs[0]->type.elem == ELEM_BOOL)
            return truth(model, dim_differs(model, a, zero), dim_is(model, a, 0));
        return a;
    }
}

static void transform_elements(Inference *in) {
    infer_copy_shape(in, 0, 0);
    Value *input = node_input(in->node, 0);
    int count = infer_element_count(in, 0);
    if (count < 0 || count != type_small_count(in->model, &input->type))
        return;
    bool to_bool = in->node->outputs[0]->type.elem == ELEM_BOOL;
    Dim result[MAX_ELEMENTS];
    for (int i = 0; i < count; i++)
        result[i] = transform(in, input->type.elements ? input->type.elements[i]
                                  : input->constant    ? infer_whole_number(input, i)
                                                       : infer_float_size(in, input, i, !to_bool));
    infer_set_elements(in, 0, result);
}

static void layer_normalization(Inference *in) {
    Shape shape;
    if (!infer_input_shape(in, 0, &shape))
        return;
    infer_set_shape(in, 0, &shape);
    int axis = infer_axis(node_int(in->node, "axis", -1), shape.rank);
    if (axis < 0)
        return;
    for (; axis < shape.rank; axis++)
        shape.dims[axis] = dim_constant(in->model, 1);
    infer_set_shape(in, 1, &shape);
    infer_set_shape(in, 2, &shape);
}

bool infer_elementwise(Inference *in) {
    if (op_has(in->node->op, TRAIT_ELEMENTWISE)) {
        broadcast_inputs(in);
        return true;
    }
    // clang-format off
    switch (in->node->op) {
    case OP_Abs: case OP_Cast: case OP_CastLike: case OP_Clip: case OP_Identity: case OP_Neg: case OP_Not:
    case OP_Relu:
        transform_elements(in);
        return true;
    // clang-format on
    case OP_Dropout:
        infer_copy_shape(in, 0, 0);
        infer_copy_shape(in, 1, 0);
        return true;
    case OP_DynamicQuantizeLinear:
        infer_copy_shape(in, 0, 0);
        infer_set_rank(in, 1, 0);
        infer_set_rank(in, 2, 0);
        return true;
    case OP_BatchNormalization:
        for (int i = 0; i < in->node->output_count; i++)
            infer_copy_shape(in, i, i ? 3 : 0);
        return true;
    case OP_LayerNormalization:
        layer_normalization(in);
        return true;
    default:
        if (!op_has(in->node->op, TRAIT_KEEPS_SHAPE))
            return false;
        infer_copy_shape(in, 0, 0);
        return true;
    }
}
