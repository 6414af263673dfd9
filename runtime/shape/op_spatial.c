// Operators on [batch, channels, spatial axes...]: convolution, pooling and resampling.
#include <math.h>

#include "shape/infer.h"
#include "support/text.h"

// A sliding window along one axis.
typedef struct {
    Dim extent; // the kernel with its dilation
    int64_t stride, dilation;
    Dim before, after; // padding
} Window;

// One item of a list attribute that has `count` of them; false if it has not.
static bool item_of(const Inference *in, const char *name, int count, int index, int64_t *item) {
    const Attr *attr = node_attr(in->node, name);
    if (attr && attr->count == (size_t)count)
        *item = attr->ints[index];
    return !attr || attr->count == (size_t)count;
}

static bool auto_pad_is(const Inference *in, const char *mode) {
    return text_equal(node_string(in->node, "auto_pad", "NOTSET"), mode);
}

static bool pads_to_same(const Inference *in) {
    return auto_pad_is(in, "SAME_UPPER") || auto_pad_is(in, "SAME_LOWER");
}

static bool window_of(const Inference *in, int axes, int axis, Dim kernel, Window *window) {
    Model *model = in->model;
    int64_t size = 0, stride = 1, dilation = 1, before = 0, after = 0;
    if (!item_of(in, "kernel_shape", axes, axis, &size) || !item_of(in, "strides", axes, axis, &stride) ||
        !item_of(in, "dilations", axes, axis, &dilation) || !item_of(in, "pads", 2 * axes, axis, &before) ||
        !item_of(in, "pads", 2 * axes, axes + axis, &after) || stride < 1 || dilation < 1 ||
        ((before || after) && !auto_pad_is(in, "NOTSET")))
        return false;
    Dim one = dim_constant(model, 1);
    Dim gaps = dim_sub(model, size > 0 ? dim_constant(model, size) : kernel, one);
    *window = (Window){dim_add(model, dim_mul(model, gaps, dim_constant(model, dilation)), one), stride,
                       dilation, dim_constant(model, before), dim_constant(model, after)};
    return true;
}

// How often a window can move on, given the room that it has. A pool whose window is a little longer than its
// input gives one element in some runtimes and none in others; a convolution does not run.
static Dim whole_steps(const Inference *in, Dim length, Dim room, int64_t stride) {
    Model *model = in->model;
    Dim steps = dim_floor_div(model, room, stride);
    if (schema_attr(in->node->schema, "group"))
        return steps;
    Dim either = dim_round_div(model, room, stride);
    bool fits_any_input = dim_at_least(model, dim_sub(model, room, length), -1);
    return dim_equal(model, steps, either) || (fits_any_input && infer_is_positive(in, length)) ? steps
                                                                                                : either;
}

static Dim slide(const Inference *in, Dim length, const Window *window) {
    Model *model = in->model;
    if (pads_to_same(in))
        return dim_ceil_div(model, length, window->stride);
    Dim one = dim_constant(model, 1), reach = dim_add(model, length, window->before);
    Dim room = dim_sub(model, dim_add(model, reach, window->after), window->extent);
    // Runtimes disagree about a window larger than its input, and about a last one that starts in the
    // padding.
    if (dim_at_most(model, room, dim_constant(model, -1)))
        return NULL;
    if (!node_int(in->node, "ceil_mode", 0))
        return dim_add(model, whole_steps(in, length, room, window->stride), one);
    Dim steps = dim_ceil_div(model, room, window->stride);
    Dim last_start = dim_mul(model, steps, dim_constant(model, window->stride));
    bool agreed = auto_pad_is(in, "NOTSET") && dim_at_most(model, dim_add(model, last_start, one), reach);
    return agreed ? dim_add(model, steps, one) : NULL;
}

static Dim spread(const Inference *in, Dim length, const Window *window, int axes, int axis) {
    Model *model = in->model;
    int64_t size = -1, extra = 0;
    if (!item_of(in, "output_shape", axes, axis, &size) || !item_of(in, "output_padding", axes, axis, &extra))
        return NULL;
    if (size >= 0)
        return dim_constant(model, size);
    Dim stride = dim_constant(model, window->stride), scaled = dim_mul(model, length, stride);
    if (pads_to_same(in))
        return !extra && dim_at_most(model, stride, window->extent) ? scaled : NULL;
    Dim gained = dim_add(model, window->extent, dim_constant(model, extra));
    Dim lost = dim_add(model, stride, dim_add(model, window->before, window->after));
    return dim_add(model, scaled, dim_sub(model, gained, lost));
}

// The shape of an input that has the same rank as another, with NULLs if only that is known.
static bool shape_ranked_like(const Inference *in, int index, int other, Shape *shape) {
    if (!infer_input_shape(in, index, shape))
        *shape = (Shape){.rank = infer_input(in, other)->rank};
    return shape->rank >= 3 && shape->rank <= MAX_RANK;
}

static void convolution(Inference *in) {
    Model *model = in->model;
    Shape shape, weights;
    int weights_index = in->node->op == OP_QLinearConv ? 3 : 1;
    if (!shape_ranked_like(in, 0, weights_index, &shape) ||
        !shape_ranked_like(in, weights_index, 0, &weights) || shape.rank != weights.rank)
        return;
    bool transposed = in->node->op == OP_ConvTranspose;
    Dim all_groups = dim_mul(model, weights.dims[1], dim_constant(model, node_int(in->node, "group", 1)));
    infer_same(in, shape.dims[1], transposed ? weights.dims[0] : all_groups);
    shape.dims[1] = transposed ? all_groups : weights.dims[0];
    for (int axis = 0, axes = shape.rank - 2; axis < axes; axis++) {
        Window window;
        Dim *length = &shape.dims[axis + 2];
        *length = !window_of(in, axes, axis, weights.dims[axis + 2], &window) ? NULL
                  : transposed ? spread(in, *length, &window, axes, axis)
                               : slide(in, *length, &window);
    }
    infer_set_shape(in, 0, &shape);
}

static void pool(Inference *in) {
    Shape shape;
    if (!shape_ranked_like(in, 0, 0, &shape))
        return;
    for (int axis = 0, axes = shape.rank - 2; axis < axes; axis++) {
        Window window;
        // Some runtimes pad to the same size as if there were no dilation.
        bool known = window_of(in, axes, axis, NULL, &window) && (window.dilation == 1 || !pads_to_same(in));
        shape.dims[axis + 2] = known ? slide(in, shape.dims[axis + 2], &window) : NULL;
    }
    infer_set_shape(in, 0, &shape);
    infer_set_shape(in, 1, &shape);
}

static void global_pool(Inference *in) {
    Shape shape;
    if (!infer_input_shape(in, 0, &shape))
        return;
    for (int axis = 2; axis < shape.rank; axis++)
        shape.dims[axis] = dim_constant(in->model, 1);
    infer_set_shape(in, 0, &shape);
}

// Known only where the result does not depend on the precision that a runtime multiplies in.
static Dim scaled(const Inference *in, Dim length, double scale) {
    Model *model = in->model;
    int64_t size;
    int exponent;
    if (!(scale > 0x1p-16 && scale < 0x1p16))
        return NULL;
    if (dim_static(model, length, &size)) {
        double exact = floor((double)size * scale);
        return exact < 0x1p24 && exact == floorf((float)size * (float)scale)
                   ? dim_constant(model, (int64_t)exact)
                   : NULL;
    }
    if (scale == 1)
        return length;
    Dim result = scale == floor(scale) ? dim_mul(model, length, dim_constant(model, (int64_t)scale))
                 : frexp(scale, &exponent) == 0.5 ? dim_floor_div(model, length, (int64_t)(1 / scale))
                                                  : NULL;
    return result && infer_sizes_are_small(in) ? result : NULL;
}

// One of `count` scales; NaN if unknown.
static double scale_at(const Inference *in, int count, int index) {
    const Attr *attr = node_attr(in->node, "scales");
    const Value *input = node_named_input(in->node, "scales");
    const Tensor *tensor = input ? input->constant : NULL;
    if (text_equal(node_string(in->node, "coordinate_transformation_mode", ""), "tf_crop_and_resize"))
        return NAN;
    if (attr && attr->count == (size_t)count)
        return attr->floats[index];
    return tensor && tensor->elem == ELEM_FLOAT && tensor->count == (size_t)count
               ? tensor_float(tensor, (size_t)index)
               : NAN;
}

static void resize(Inference *in) {
    Shape shape;
    DimList sizes;
    Ints axes;
    if (!infer_input_shape(in, 0, &shape))
        return;
    if (!infer_axes_or_all(in, shape.rank, &axes) || !axes.count)
        return;
    infer_list(in, "sizes", &sizes);
    bool stretch = text_equal(node_string(in->node, "keep_aspect_ratio_policy", "stretch"), "stretch");
    for (int i = 0; i < axes.count; i++) {
        Dim *length = &shape.dims[axes.items[i]];
        *length = sizes.count != axes.count ? scaled(in, *length, scale_at(in, axes.count, i))
                  : stretch                 ? sizes.items[i]
                                            : NULL;
    }
    infer_set_shape(in, 0, &shape);
}

static void move_blocks(Inference *in) {
    Model *model = in->model;
    Shape shape;
    int64_t size = node_int(in->node, "blocksize", 0);
    if (!infer_input_shape(in, 0, &shape) || shape.rank != 4 || size < 1)
        return;
    Dim block = dim_constant(model, size);
    for (int axis = 1; axis < 4; axis++) {
        Dim factor = axis == 1 ? dim_mul(model, block, block) : block;
        bool grows = (axis == 1) == (in->node->op == OP_SpaceToDepth);
        shape.dims[axis] = (grows ? dim_mul : dim_exact_div)(model, shape.dims[axis], factor);
    }
    infer_set_shape(in, 0, &shape);
}

static void grid_sample(Inference *in) {
    Shape shape, grid;
    if (!shape_ranked_like(in, 0, 1, &shape) || !shape_ranked_like(in, 1, 0, &grid) ||
        shape.rank != grid.rank)
        return;
    for (int axis = 2; axis < shape.rank; axis++)
        shape.dims[axis] = grid.dims[axis - 1];
    infer_set_shape(in, 0, &shape);
}

static void roi_align(Inference *in) {
    const Type *image = infer_input(in, 0), *regions = infer_input(in, 1);
    infer_set_shape(
        in, 0,
        &(Shape){4,
                 {regions->rank == 2 ? regions->dims[0] : NULL, image->rank == 4 ? image->dims[1] : NULL,
                  dim_constant(in->model, node_int(in->node, "output_height", 1)),
                  dim_constant(in->model, node_int(in->node, "output_width", 1))}});
}

bool infer_spatial(Inference *in) {
    static const InferenceFunction FUNCTIONS[OP_STANDARD_COUNT] = {
        [OP_AveragePool] = pool,
        [OP_Conv] = convolution,
        [OP_ConvInteger] = convolution,
        [OP_ConvTranspose] = convolution,
        [OP_DeformConv] = convolution,
        [OP_DepthToSpace] = move_blocks,
        [OP_GlobalAveragePool] = global_pool,
        [OP_GlobalLpPool] = global_pool,
        [OP_GlobalMaxPool] = global_pool,
        [OP_GridSample] = grid_sample,
        [OP_LpPool] = pool,
        [OP_MaxPool] = pool,
        [OP_QLinearConv] = convolution,
        [OP_Resize] = resize,
        [OP_RoiAlign] = roi_align,
        [OP_SpaceToDepth] = move_blocks,
        [OP_Upsample] = resize,
    };
    return infer_by_table(in, FUNCTIONS);
}
