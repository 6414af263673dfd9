// Operators that pick, join, split or pad along axes.
#include "shape/infer.h"

static int axis_attr(const Inference *in, int64_t fallback, int rank) {
    return infer_axis(node_int(in->node, "axis", fallback), rank);
}

// The number of elements in the axes from `first` on, of a type that has elements.
static int block_size(const Inference *in, const Type *type, int first) {
    Type tail = {.rank = type->rank - first, .dims = type->dims + first};
    return type_small_count(in->model, &tail);
}

static void concat_elements(Inference *in, int axis) {
    int count = infer_element_count(in, 0), filled = 0;
    if (count <= 0)
        return;
    Dim elements[MAX_ELEMENTS];
    int rows = count / block_size(in, &in->node->outputs[0]->type, axis);
    for (int row = 0; row < rows; row++)
        for (int i = 0; i < in->node->input_count; i++) {
            const Type *part = infer_input(in, i);
            int size = type_small_count(in->model, part), width = size / rows;
            if (size < 0 || width > count - filled)
                return;
            for (int j = 0; j < width; j++)
                elements[filled++] = part->elements ? part->elements[row * width + j] : NULL;
        }
    if (filled == count)
        infer_set_elements(in, 0, elements);
}

static bool may_be_empty(const Inference *in, const Type *type) {
    for (int i = 0; i < type->rank; i++)
        if (!infer_is_positive(in, type->dims[i]))
            return true;
    return type->rank == RANK_UNKNOWN;
}

// The size of an axis along which Concat does not join. Runtimes let that of an empty operand differ.
static Dim shared_size(const Inference *in, int axis) {
    Dim size = NULL;
    bool differs = false;
    for (int i = 0; i < in->node->input_count; i++) {
        const Type *part = infer_input(in, i);
        differs |= !type_dim(part, axis) || (size && !dim_equal(in->model, size, type_dim(part, axis)));
        size = size ? size : type_dim(part, axis);
    }
    if (size && !differs)
        return size;
    size = NULL;
    for (int i = 0; i < in->node->input_count; i++)
        if (!may_be_empty(in, infer_input(in, i)))
            size = infer_same(in, size, type_dim(infer_input(in, i), axis));
    return size;
}

static void concat(Inference *in) {
    Shape shape = {.rank = RANK_UNKNOWN};
    for (int i = 0; i < in->node->input_count; i++) {
        int rank = infer_input(in, i)->rank;
        if (rank != RANK_UNKNOWN && shape.rank != RANK_UNKNOWN && rank != shape.rank)
            return;
        shape.rank = rank > shape.rank ? rank : shape.rank;
    }
    int axis = shape.rank > 0 && shape.rank <= MAX_RANK ? axis_attr(in, 1, shape.rank) : -1;
    if (axis < 0)
        return;
    Dim length = dim_constant(in->model, 0);
    for (int i = 0; i < in->node->input_count; i++)
        length = dim_add(in->model, length, type_dim(infer_input(in, i), axis));
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i == axis ? length : shared_size(in, i);
    infer_set_shape(in, 0, &shape);
    concat_elements(in, axis);
}

static Dim split_evenly(const Inference *in, Dim length, int index) {
    Model *model = in->model;
    int parts = in->node->output_count;
    if (!node_attr(in->node, "num_outputs"))
        return dim_exact_div(model, length, dim_constant(model, parts));
    Dim chunk = node_int(in->node, "num_outputs", 0) == parts ? dim_ceil_div(model, length, parts) : NULL;
    return index + 1 < parts ? chunk
                             : dim_sub(model, length, dim_mul(model, chunk, dim_constant(model, index)));
}

// For a Split of more parts than a DimList holds. NULL unless its sizes are constant.
static Dim listed_size(const Inference *in, int index) {
    size_t parts = (size_t)in->node->output_count;
    const Attr *attr = node_attr(in->node, "split");
    const Value *input = node_named_input(in->node, "split");
    const Tensor *sizes = input ? input->constant : NULL;
    int64_t size = -1;
    if (attr && attr->kind == ATTR_INTS && attr->count == parts)
        size = attr->ints[index];
    else if (sizes && sizes->elem == ELEM_INT64 && sizes->rank == 1 && sizes->count == parts)
        size = tensor_int(sizes, (size_t)index);
    return size < 0 ? NULL : dim_constant(in->model, size);
}

static void split(Inference *in) {
    Model *model = in->model;
    Shape shape;
    DimList sizes;
    int axis = infer_input_shape(in, 0, &shape) ? axis_attr(in, 0, shape.rank) : -1;
    if (axis < 0)
        return;
    ArgumentState state = infer_list(in, "split", &sizes);
    Dim length = shape.dims[axis], done = dim_constant(model, 0);
    for (int i = 0; i < in->node->output_count; i++) {
        shape.dims[axis] = state == ARGUMENT_ABSENT                ? split_evenly(in, length, i)
                           : sizes.count == in->node->output_count ? sizes.items[i]
                                                                   : listed_size(in, i);
        infer_set_shape(in, i, &shape);
        View view;
        int64_t start;
        if (infer_view(model, infer_input(in, 0), &view) && dim_static(model, done, &start) && start >= 0 &&
            start < view.count) {
            view.offset = start * view.strides[axis];
            infer_set_view(in, i, &view);
        }
        done = dim_add(model, done, shape.dims[axis]);
    }
    if (state == ARGUMENT_KNOWN)
        infer_same(in, length, done);
}

static bool is_past_any_axis(const Inference *in, int64_t index) {
    const int64_t beyond_memory = (int64_t)1 << 48;
    return index >= beyond_memory || index <= -beyond_memory ||
           ((index >= INT32_MAX || index <= -INT32_MAX) && infer_sizes_are_small(in));
}

// Where an index of Slice falls on an axis, between `low` and `length + high`.
static Dim slice_position(const Inference *in, Dim index, Dim length, int64_t low, int64_t high) {
    Model *model = in->model;
    Dim first = dim_constant(model, low), last = dim_add(model, length, dim_constant(model, high));
    const Type *input = infer_input(in, 0);
    int64_t number, size;
    // Exporters say "to the end" with the limits of an int32 or an int64, or with the tensor's own size.
    if (dim_static(model, index, &number) && !dim_static(model, length, &size) &&
        is_past_any_axis(in, number))
        return number > 0 ? last : first;
    if (!dim_static(model, index, &number) &&
        dim_equal(model, index, dim_product(model, input->dims, input->rank)) &&
        (dim_at_most(model, length, index) || infer_is_positive(in, index)))
        return last;
    if (dim_at_least(model, index, 0))
        return dim_min(model, index, last);
    if (dim_at_most(model, index, dim_constant(model, -1)))
        return dim_max(model, dim_add(model, index, length), first);
    return NULL;
}

// Sets `*length` to the length of one sliced axis, and returns where the slice starts.
static Dim slice_axis(const Inference *in, Dim start, Dim end, int64_t step, Dim *length) {
    Model *model = in->model;
    Dim span;
    if (step > 0) {
        start = slice_position(in, start, *length, 0, 0);
        span = dim_sub(model, slice_position(in, end, *length, 0, 0), start);
    } else {
        // Going backwards, some runtimes read the largest integer as "to the start".
        end = dim_at_least(model, end, INT32_MAX) ? NULL : slice_position(in, end, *length, -1, -1);
        start = slice_position(in, start, *length, 0, -1);
        span = dim_min(model, dim_sub(model, start, end), *length);
    }
    span = dim_max(model, span, dim_constant(model, 0));
    *length = dim_ceil_div(model, span, step > 0 ? step : step == INT64_MIN ? INT64_MAX : -step);
    return start;
}

static void slice(Inference *in) {
    Shape shape;
    DimList starts, ends;
    Ints axes, steps;
    uint32_t mask;
    if (!infer_input_shape(in, 0, &shape))
        return;
    infer_list(in, "starts", &starts);
    infer_list(in, "ends", &ends);
    ArgumentState has_axes = infer_ints(in, "axes", &axes), has_steps = infer_ints(in, "steps", &steps);
    for (; has_axes == ARGUMENT_ABSENT && axes.count < starts.count; axes.count++)
        axes.items[axes.count] = axes.count;
    if (has_axes == ARGUMENT_UNKNOWN || !axes.count || !infer_axes(&axes, shape.rank, &mask)) {
        infer_set_rank(in, 0, shape.rank);
        return;
    }
    bool known = starts.count == axes.count && ends.count == axes.count &&
                 (has_steps == ARGUMENT_ABSENT || (has_steps == ARGUMENT_KNOWN && steps.count == axes.count));
    View view;
    bool viewed = known && infer_view(in->model, infer_input(in, 0), &view);
    for (int i = 0; i < axes.count; i++) {
        int64_t axis = axes.items[i], step = known && steps.count ? steps.items[i] : 1, first;
        Dim start = slice_axis(in, known ? starts.items[i] : NULL, known ? ends.items[i] : NULL, step,
                               &shape.dims[axis]);
        viewed = viewed && dim_static(in->model, start, &first);
        if (viewed) {
            view.offset += first * view.strides[axis];
            view.strides[axis] *= step < -MAX_ELEMENTS || step > MAX_ELEMENTS ? 0 : step;
        }
    }
    infer_set_shape(in, 0, &shape);
    if (viewed)
        infer_set_view(in, 0, &view);
}

static void gather_elements(Inference *in, int axis) {
    const Type *data = infer_input(in, 0), *indices = infer_input(in, 1);
    int count = data->elements && indices->elements ? infer_element_count(in, 0) : -1;
    if (count <= 0)
        return;
    int inner = block_size(in, data, axis + 1), length = block_size(in, data, axis) / inner;
    int picks = type_small_count(in->model, indices);
    Dim elements[MAX_ELEMENTS];
    for (int i = 0; i < count; i++) {
        int64_t index;
        int at = dim_static(in->model, indices->elements[i / inner % picks], &index)
                     ? infer_axis(index, length)
                     : -1;
        elements[i] = at < 0 ? NULL : data->elements[(i / inner / picks * length + at) * inner + i % inner];
    }
    infer_set_elements(in, 0, elements);
}

static void gather(Inference *in) {
    Shape data, indices, shape = {0};
    int axis = infer_input_shape(in, 0, &data) && infer_input_shape(in, 1, &indices)
                   ? axis_attr(in, 0, data.rank)
                   : -1;
    if (axis < 0 || !infer_append(&shape, data.dims, axis) ||
        !infer_append(&shape, indices.dims, indices.rank) ||
        !infer_append(&shape, data.dims + axis + 1, data.rank - axis - 1))
        return;
    infer_set_shape(in, 0, &shape);
    gather_elements(in, axis);
}

static void like_indices(Inference *in) {
    infer_copy_shape(in, 0, 1);
}

static void gather_nd(Inference *in) {
    Shape data, shape;
    int64_t batch = node_int(in->node, "batch_dims", 0), depth;
    if (!infer_input_shape(in, 0, &data) || !infer_input_shape(in, 1, &shape) || !shape.rank ||
        !dim_static(in->model, shape.dims[--shape.rank], &depth) || batch < 0 || depth > data.rank - batch)
        return;
    if (infer_append(&shape, data.dims + batch + depth, data.rank - (int)(batch + depth)))
        infer_set_shape(in, 0, &shape);
}

static void pad(Inference *in) {
    Shape shape;
    DimList pads;
    Ints axes;
    if (!infer_input_shape(in, 0, &shape))
        return;
    if (!infer_axes_or_all(in, shape.rank, &axes)) {
        infer_set_rank(in, 0, shape.rank);
        return;
    }
    bool known = infer_list(in, "pads", &pads) == ARGUMENT_KNOWN && pads.count == 2 * axes.count;
    for (int i = 0; i < axes.count; i++) {
        Dim added = known ? dim_add(in->model, pads.items[i], pads.items[i + axes.count]) : NULL;
        shape.dims[axes.items[i]] = dim_add(in->model, shape.dims[axes.items[i]], added);
    }
    infer_set_shape(in, 0, &shape);
}

static void top_k(Inference *in) {
    Shape shape;
    int axis = infer_input_shape(in, 0, &shape) ? axis_attr(in, -1, shape.rank) : -1;
    if (axis < 0)
        return;
    shape.dims[axis] =
        node_attr(in->node, "k") ? dim_constant(in->model, node_int(in->node, "k", 0)) : infer_scalar(in, 1);
    infer_set_shape(in, 0, &shape);
    // Values and indices share even a size that is unknown.
    const Type *values = &in->node->outputs[0]->type;
    shape.dims[axis] = values->dims[axis];
    infer_set_shape(in, 1, &shape);
}

static void one_hot(Inference *in) {
    Shape indices, shape = {0};
    Dim depth = infer_scalar(in, 1);
    int axis = infer_input_shape(in, 0, &indices) ? axis_attr(in, -1, indices.rank + 1) : -1;
    if (axis >= 0 && infer_append(&shape, indices.dims, axis) && infer_append(&shape, &depth, 1) &&
        infer_append(&shape, indices.dims + axis, indices.rank - axis))
        infer_set_shape(in, 0, &shape);
}

static void non_zero(Inference *in) {
    int rank = infer_input(in, 0)->rank;
    infer_set_shape(in, 0, &(Shape){2, {rank > 0 ? dim_constant(in->model, rank) : NULL}});
}

static void non_max_suppression(Inference *in) {
    infer_set_shape(in, 0, &(Shape){2, {NULL, dim_constant(in->model, 3)}});
}

static void compress(Inference *in) {
    Shape shape;
    int axis = infer_input_shape(in, 0, &shape) ? axis_attr(in, 0, shape.rank) : -1;
    if (!node_attr(in->node, "axis")) {
        infer_set_rank(in, 0, 1);
    } else if (axis >= 0) {
        shape.dims[axis] = NULL;
        infer_set_shape(in, 0, &shape);
    }
}

bool infer_indexing(Inference *in) {
    static const InferenceFunction FUNCTIONS[OP_STANDARD_COUNT] = {
        [OP_Compress] = compress,
        [OP_Concat] = concat,
        [OP_Gather] = gather,
        [OP_GatherElements] = like_indices,
        [OP_GatherND] = gather_nd,
        [OP_NonMaxSuppression] = non_max_suppression,
        [OP_NonZero] = non_zero,
        [OP_OneHot] = one_hot,
        [OP_Pad] = pad,
        [OP_Slice] = slice,
        [OP_Split] = split,
        [OP_TopK] = top_k,
    };
    return infer_by_table(in, FUNCTIONS);
}
