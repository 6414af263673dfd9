// Operators that read a shape, make a tensor from one, or put the same elements in another.
#include "shape/infer.h"

static int clamped_axis(int64_t axis, int rank) {
    axis = axis < 0 ? axis + rank : axis;
    return axis < 0 ? 0 : axis > rank ? rank : (int)axis;
}

static void shape_of(Inference *in) {
    const Type *input = infer_input(in, 0);
    if (input->rank == RANK_UNKNOWN) {
        infer_set_rank(in, 0, 1);
        return;
    }
    int start = clamped_axis(node_int(in->node, "start", 0), input->rank);
    int end = clamped_axis(node_int(in->node, "end", input->rank), input->rank);
    infer_set_shape(in, 0, &(Shape){1, {dim_constant(in->model, end > start ? end - start : 0)}});
    infer_set_elements(in, 0, end > start ? input->dims + start : NULL);
}

static Dim count_of(const Inference *in, const Type *type) {
    return type->rank == RANK_UNKNOWN ? NULL : dim_product(in->model, type->dims, type->rank);
}

static void size_of(Inference *in) {
    Dim count = count_of(in, infer_input(in, 0));
    infer_set_rank(in, 0, 0);
    infer_set_elements(in, 0, &count);
}

static void set_reshaped(Inference *in, const Shape *shape) {
    const Type *input = infer_input(in, 0);
    infer_set_shape(in, 0, shape);
    if (input->elements && infer_element_count(in, 0) == type_small_count(in->model, input))
        infer_set_elements(in, 0, input->elements);
}

static bool listed_shape(const Inference *in, const char *name, Shape *shape) {
    DimList list;
    shape->rank = 0;
    return infer_list(in, name, &list) == ARGUMENT_KNOWN && infer_append(shape, list.items, list.count);
}

// The size that one entry of Reshape's target gives, other than -1. At run time a 0 copies the input's size,
// so a computed entry is in doubt unless it is positive or equal to that.
static Dim reshape_entry(const Inference *in, Dim entry, int axis, bool *doubtful) {
    Model *model = in->model;
    const Type *input = infer_input(in, 0);
    Dim copied = axis < input->rank ? input->dims[axis] : NULL;
    bool zero_copies = !node_int(in->node, "allowzero", 0) && (copied || input->rank == RANK_UNKNOWN);
    if (zero_copies && dim_is(model, entry, 0))
        return copied;
    *doubtful = zero_copies && !dim_equal(model, entry, copied) && !dim_at_least(model, entry, 1);
    return dim_at_least(model, entry, 0) ? entry : NULL;
}

// The product of all sizes but the one at `skipped`.
static Dim product_without(const Inference *in, const Shape *shape, int skipped) {
    Dim product = dim_constant(in->model, 1);
    for (int i = 0; i < shape->rank; i++)
        product = i == skipped ? product : dim_mul(in->model, product, shape->dims[i]);
    return product;
}

// Whether a size beside a -1 is not 0. The standard forbids that, but some runtimes take it under allowzero.
static bool is_positive_beside_open(const Inference *in, Dim size) {
    return !node_int(in->node, "allowzero", 0) || dim_at_least(in->model, size, 1) ||
           (size && model_assumes(in->model, "nonempty"));
}

// The size of the one open axis. Sizes that both sides have are struck out first, since their product may be
// too long to express or to divide.
static Dim remaining_size(const Inference *in, const Shape *shape, int open) {
    Shape input;
    if (!infer_input_shape(in, 0, &input))
        return NULL;
    Dim divisor = dim_constant(in->model, 1);
    for (int i = 0; i < shape->rank; i++) {
        int twin = 0;
        while (twin < input.rank && !dim_equal(in->model, input.dims[twin], shape->dims[i]))
            twin++;
        if (twin < input.rank)
            input.dims[twin] = input.dims[--input.rank];
        else if (i != open)
            divisor = dim_mul(in->model, divisor, shape->dims[i]);
    }
    Dim count = dim_product(in->model, input.dims, input.rank);
    bool certain = (dim_at_least(in->model, count, 1) && dim_at_least(in->model, divisor, 1)) ||
                   is_positive_beside_open(in, product_without(in, shape, open));
    return certain ? dim_exact_div(in->model, count, divisor) : NULL;
}

// Whether the count of elements leaves a doubtful entry no other value than its own.
static bool is_forced(const Inference *in, const Shape *shape, int axis) {
    Shape others = *shape;
    others.dims[axis] = NULL;
    return dim_at_least(in->model, product_without(in, shape, axis), 1) &&
           dim_equal(in->model, shape->dims[axis], remaining_size(in, &others, axis));
}

static void reshape(Inference *in) {
    Model *model = in->model;
    Shape shape;
    if (!listed_shape(in, "shape", &shape))
        return;
    bool doubtful[MAX_RANK] = {false}, certain = true, has_minus_one = false;
    for (int i = 0; i < shape.rank; i++) {
        bool minus_one = dim_is(model, shape.dims[i], -1);
        has_minus_one |= minus_one;
        shape.dims[i] = minus_one ? NULL : reshape_entry(in, shape.dims[i], i, &doubtful[i]);
        certain &= !doubtful[i];
    }
    int open = -1;
    for (int i = 0; i < shape.rank; i++) {
        if (doubtful[i] && !is_forced(in, &shape, i) && !infer_is_positive(in, shape.dims[i]))
            shape.dims[i] = NULL;
        open = !shape.dims[i] && open < 0 ? i : open;
    }
    Dim rest = product_without(in, &shape, open);
    for (int i = 0; in->learn && certain && has_minus_one && i < shape.rank; i++)
        if (is_positive_beside_open(in, shape.dims[i]))
            dim_learn_at_least(model, shape.dims[i], 1);
    if (open >= 0 && (has_minus_one || dim_at_least(model, rest, 1)))
        shape.dims[open] = remaining_size(in, &shape, open);
    else if (open < 0 && in->learn)
        dim_learn_equal(model, count_of(in, infer_input(in, 0)), rest);
    set_reshaped(in, &shape);
}

static void flatten(Inference *in) {
    const Type *input = infer_input(in, 0);
    int64_t axis = node_int(in->node, "axis", 1);
    Shape shape = {.rank = 2};
    if (input->rank != RANK_UNKNOWN && axis >= -input->rank && axis <= input->rank) {
        int split = clamped_axis(axis, input->rank);
        shape.dims[0] = dim_product(in->model, input->dims, split);
        shape.dims[1] =
            dim_product(in->model, split ? input->dims + split : input->dims, input->rank - split);
    }
    set_reshaped(in, &shape);
}

static void squeeze(Inference *in) {
    Shape input, shape = {0};
    Ints axes;
    uint32_t mask;
    ArgumentState state = infer_ints(in, "axes", &axes);
    // Runtimes disagree on what an empty list of axes means.
    if (!infer_input_shape(in, 0, &input) || state == ARGUMENT_UNKNOWN ||
        (state == ARGUMENT_KNOWN && !axes.count) || !infer_axes(&axes, input.rank, &mask))
        return;
    Dim one = dim_constant(in->model, 1);
    for (int i = 0; i < input.rank; i++) {
        if (mask >> i & 1)
            infer_same(in, input.dims[i], one);
        else if (mask || dim_differs(in->model, input.dims[i], one))
            shape.dims[shape.rank++] = input.dims[i];
        else if (!dim_is(in->model, input.dims[i], 1))
            return;
    }
    set_reshaped(in, &shape);
}

static void unsqueeze(Inference *in) {
    Shape input, shape;
    Ints axes;
    uint32_t mask;
    if (!infer_input_shape(in, 0, &input) || infer_ints(in, "axes", &axes) != ARGUMENT_KNOWN)
        return;
    shape.rank = input.rank + axes.count;
    if (shape.rank > MAX_RANK || !infer_axes(&axes, shape.rank, &mask))
        return;
    for (int i = 0, next = 0; i < shape.rank; i++)
        shape.dims[i] = mask >> i & 1 ? dim_constant(in->model, 1) : input.dims[next++];
    set_reshaped(in, &shape);
}

static void transpose(Inference *in) {
    Shape input, shape;
    Ints perm;
    uint32_t mask;
    ArgumentState state = infer_ints(in, "perm", &perm);
    if (!infer_input_shape(in, 0, &input)) {
        infer_set_rank(in, 0, state == ARGUMENT_KNOWN && perm.count ? perm.count : RANK_UNKNOWN);
        return;
    }
    for (; state == ARGUMENT_ABSENT && perm.count < input.rank; perm.count++)
        perm.items[perm.count] = input.rank - 1 - perm.count;
    if (perm.count != input.rank || !infer_axes(&perm, input.rank, &mask))
        return;
    for (shape.rank = 0; shape.rank < input.rank; shape.rank++)
        shape.dims[shape.rank] = input.dims[perm.items[shape.rank]];
    infer_set_shape(in, 0, &shape);
    View source, view;
    if (!infer_view(in->model, infer_input(in, 0), &source))
        return;
    view = source;
    for (int i = 0; i < input.rank; i++)
        view.strides[i] = source.strides[perm.items[i]];
    infer_set_view(in, 0, &view);
}

static void expand(Inference *in) {
    Shape shape, target;
    if (!infer_input_shape(in, 0, &shape) || !listed_shape(in, "shape", &target))
        return;
    infer_broadcast(in, &shape, target.dims, target.rank);
    infer_set_shape(in, 0, &shape);
    View view;
    if (infer_broadcast_view(in->model, infer_input(in, 0), shape.rank, &view))
        infer_set_view(in, 0, &view);
}

static void tile(Inference *in) {
    Shape shape, repeats;
    if (!infer_input_shape(in, 0, &shape))
        return;
    bool known = listed_shape(in, "repeats", &repeats) && repeats.rank == shape.rank;
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = known ? dim_mul(in->model, shape.dims[i], repeats.dims[i]) : NULL;
    infer_set_shape(in, 0, &shape);
}

static void constant_of_shape(Inference *in) {
    Shape shape;
    if (!listed_shape(in, "input", &shape))
        return;
    infer_set_shape(in, 0, &shape);
    const Attr *value = node_attr(in->node, "value");
    const Tensor *fill = value ? value->tensor : NULL;
    if (!fill || !fill->data || fill->count != 1 || infer_element_count(in, 0) < 0)
        return;
    Dim element = dim_constant(in->model, tensor_int(fill, 0));
    infer_set_view(in, 0, &(View){.elements = &element, .count = 1});
}

static Dim range_operand(const Inference *in, int index) {
    Value *value = node_input(in->node, index);
    return elem_is_float(type_of(value)->elem) ? infer_float_size(in, value, 0, false)
                                               : infer_scalar(in, index);
}

static void range(Inference *in) {
    Model *model = in->model;
    Dim start = range_operand(in, 0), limit = range_operand(in, 1), delta = range_operand(in, 2),
        length = NULL;
    int64_t step;
    if (dim_static(model, delta, &step) && step != INT64_MIN) {
        Dim span = step > 0 ? dim_sub(model, limit, start) : dim_sub(model, start, limit);
        length = dim_max(model, dim_ceil_div(model, span, step > 0 ? step : -step), dim_constant(model, 0));
    }
    infer_set_shape(in, 0, &(Shape){1, {length}});
    Dim elements[MAX_ELEMENTS];
    int count = infer_element_count(in, 0);
    for (int i = 0; i < count; i++)
        elements[i] = i ? dim_add(model, elements[i - 1], delta) : start;
    if (count > 0)
        infer_set_elements(in, 0, elements);
}

static void from_listed_shape(Inference *in) {
    Shape shape;
    if (listed_shape(in, "shape", &shape))
        infer_set_shape(in, 0, &shape);
}

static void window(Inference *in) {
    infer_set_shape(in, 0, &(Shape){1, {infer_scalar(in, 0)}});
}

static void scalar(Inference *in) {
    infer_set_rank(in, 0, 0);
}

bool infer_layout(Inference *in) {
    static const InferenceFunction FUNCTIONS[OP_STANDARD_COUNT] = {
        [OP_BlackmanWindow] = window,
        [OP_ConstantOfShape] = constant_of_shape,
        [OP_DequantizePacked] = from_listed_shape,
        [OP_Expand] = expand,
        [OP_Flatten] = flatten,
        [OP_HammingWindow] = window,
        [OP_HannWindow] = window,
        [OP_OptionalHasElement] = scalar,
        [OP_RandomNormal] = from_listed_shape,
        [OP_RandomUniform] = from_listed_shape,
        [OP_Range] = range,
        [OP_Reshape] = reshape,
        [OP_SequenceLength] = scalar,
        [OP_Shape] = shape_of,
        [OP_Size] = size_of,
        [OP_Squeeze] = squeeze,
        [OP_Tile] = tile,
        [OP_Transpose] = transpose,
        [OP_Unsqueeze] = unsqueeze,
    };
    return infer_by_table(in, FUNCTIONS);
}
