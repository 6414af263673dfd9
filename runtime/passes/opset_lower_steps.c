// Each change of meaning, and each new value of an attribute, after opset 13.
#include <math.h>

#include "graph/attr.h"
#include "passes/opset_lower.h"
#include "passes/opset_steps.h"
#include "shape/shape.h"
#include "support/text.h"

#define STEP(name) static const char *name(Node *draft)

static Model *model_of(const Node *draft) {
    return draft->graph->model;
}

static const Type *input_type(const Node *draft, int index) {
    return type_of(node_input(draft, index));
}

static bool attr_is(const Node *draft, const char *name, const char *word) {
    return text_equal(node_string(draft, name, ""), word);
}

static int64_t list_item(const Node *draft, const char *name, size_t index, int64_t fallback) {
    const Attr *attr = node_attr(draft, name);
    return attr && index < attr->count ? attr->ints[index] : fallback;
}

static bool is_all_ones(const Node *draft, const char *name) {
    const Attr *attr = node_attr(draft, name);
    for (size_t i = 0; attr && i < attr->count; i++)
        if (attr->ints[i] != 1)
            return false;
    return true;
}

static void assign_constant(Node *draft, int index, const Tensor *tensor) {
    if (index >= draft->input_count) {
        Use *inputs = NEW_ARRAY(arena_of(draft), Use, (size_t)index + 1);
        memcpy(inputs, draft->inputs, (size_t)draft->input_count * sizeof *inputs);
        draft->inputs = inputs;
        draft->input_count = index + 1;
    }
    draft->inputs[index].value = graph_constant(draft->graph, tensor);
}

STEP(needs_whole_mask) {
    bool whole = !node_input(draft, 3) ||
                 dim_equal(model_of(draft), type_dim(input_type(draft, 3), -1), attention_key_count(draft));
    return whole ? NULL : "its mask may be shorter than its keys, which needs opset 24";
}

STEP(drop_dilations) {
    if (is_all_ones(draft, "dilations"))
        node_remove_attr(draft, "dilations");
    return NULL;
}

STEP(average_whole_windows) {
    if (node_int(draft, "ceil_mode", 0) && node_int(draft, "count_include_pad", 0) &&
        !is_all_ones(draft, "strides"))
        return "a window that overhangs the padding is averaged differently before opset 19";
    return drop_dilations(draft);
}

// Under ceil_mode, whether a last window may lie wholly after the input on one of `axes` spatial axes.
static bool may_start_in_padding(const Node *draft, size_t axes, size_t axis) {
    double stride = (double)list_item(draft, "strides", axis, 1),
           after = (double)list_item(draft, "pads", axes + axis, 0);
    double extent = ((double)list_item(draft, "kernel_shape", axis, 1) - 1) *
                        (double)list_item(draft, "dilations", axis, 1) +
                    1;
    int64_t length;
    if (!dim_static(model_of(draft), type_dim(input_type(draft, 0), (int64_t)axis + 2), &length))
        return after + stride > extent;
    double reach = (double)length + (double)list_item(draft, "pads", axis, 0);
    return ceil((reach + after - extent) / stride) * stride >= reach;
}

STEP(keeps_every_window) {
    size_t axes = node_int(draft, "ceil_mode", 0) ? node_attr(draft, "kernel_shape")->count : 0;
    for (size_t axis = 0; axis < axes; axis++)
        if (may_start_in_padding(draft, axes, axis))
            return "a window that starts in the padding is only left out from opset 22";
    return NULL;
}

STEP(is_not_training) {
    return node_int(draft, "training_mode", 0) || draft->output_count > 1
               ? "training has other outputs before opset 14"
               : NULL;
}

STEP(shifts_within_type) {
    const Tensor *shifts = node_input(draft, 1)->constant;
    bool within = shifts && elem_is_integer(shifts->elem);
    for (size_t i = 0; within && i < shifts->count; i++)
        within = (uint64_t)tensor_int(shifts, i) < (uint64_t)elem_bits(shifts->elem);
    return within ? NULL : "a shift by the type's width or more is only defined from opset 28";
}

// The next three attributes matter only for element types that the older version does not take.
STEP(drop_saturate) {
    node_remove_attr(draft, "saturate");
    return NULL;
}

STEP(drop_round_mode) {
    node_remove_attr(draft, "round_mode");
    return opset_cast_obstacle(draft);
}

STEP(drop_stash_type) {
    node_remove_attr(draft, "stash_type");
    return NULL;
}

// The older version gives the scale's type, and the check of types finds any other.
STEP(drop_output_type) {
    node_remove_attr(draft, "output_dtype");
    return NULL;
}

STEP(drop_precision) {
    if (node_int(draft, "precision", 0) == input_type(draft, 1)->elem)
        node_remove_attr(draft, "precision");
    return NULL;
}

// The older version takes its output's type from the zero point.
STEP(state_zero_point) {
    ElemType elem = (ElemType)node_int(draft, "output_dtype", 0);
    const Tensor *scale = node_input(draft, 1)->constant;
    if (!node_input(draft, 2) && elem && elem != ELEM_UINT8) {
        const Tensor *zeros = scale ? tensor_new(arena_of(draft), elem, scale->rank, scale->dims) : NULL;
        if (!zeros)
            return NULL;
        assign_constant(draft, 2, zeros);
    }
    return drop_output_type(draft);
}

STEP(state_dft_axis) {
    int rank = input_type(draft, 0)->rank;
    if (!node_input(draft, 2))
        node_set_attr(draft, attr_of_int("axis", rank >= 2 ? rank - 2 : -2));
    return NULL;
}

STEP(multiplies_matrices) {
    if (node_float(draft, "beta", 1) == 0)
        draft->input_count = 2;
    return input_type(draft, 0)->rank == 2 ? NULL : "its first input must have rank 2 before opset 29";
}

STEP(samples_images) {
    if (input_type(draft, 0)->rank != 4 && input_type(draft, 1)->rank != 4)
        return "its input must have rank 4 before opset 20";
    if (!attr_is(draft, "mode", "nearest"))
        node_set_attr(draft,
                      attr_of_string("mode", attr_is(draft, "mode", "cubic") ? "bicubic" : "bilinear"));
    return NULL;
}

STEP(drop_hamming_weights) {
    if ((float)node_float(draft, "alpha", 0) != HAMMING_ALPHA ||
        (float)node_float(draft, "beta", 0) != HAMMING_BETA)
        return "its weights are 25/46 and 21/46 before opset 29";
    node_remove_attr(draft, "alpha");
    node_remove_attr(draft, "beta");
    return NULL;
}

STEP(needs_no_widening) {
    return elem_bits(input_type(draft, 0)->elem) >= 32
               ? NULL
               : "it computes in its input's precision before opset 29";
}

STEP(floors_only_integers) {
    bool fits = node_int(draft, "fmod", 0) || elem_is_integer(input_type(draft, 0)->elem);
    return fits ? NULL : "fmod=0 takes only integers before opset 28";
}

// Spreads the constant input `index`, of `rows` numbers for each of the node's `axes`, over all axes.
static bool spread_over_axes(Node *draft, int index, int rows, double filler) {
    const Tensor *given = node_input(draft, index) ? node_input(draft, index)->constant : NULL;
    int rank = input_type(draft, 0)->rank;
    Ints axes;
    if (node_ints(draft, "axes", &axes) != ARGUMENT_KNOWN || rank < 1 || !given ||
        !elem_is_plain(given->elem) || given->count != (size_t)rows * (size_t)axes.count)
        return false;
    Tensor *all = tensor_new(arena_of(draft), given->elem, 1, &(int64_t){(int64_t)rows * rank});
    for (size_t i = 0; i < all->count; i++)
        tensor_set_float(all, i, filler);
    for (int i = 0; i < rows * axes.count; i++) {
        int64_t axis = axes.items[i % axes.count], row = i / axes.count;
        if (axis < -rank || axis >= rank)
            return false;
        tensor_set_float(all, (size_t)(row * rank + (axis + rank) % rank), tensor_float(given, (size_t)i));
    }
    assign_constant(draft, index, all);
    return true;
}

STEP(pad_all_axes) {
    if (node_input(draft, 3) && spread_over_axes(draft, 1, 2, 0))
        draft->input_count = node_input(draft, 2) ? 3 : 2;
    return NULL;
}

STEP(does_not_wrap) {
    return attr_is(draft, "mode", "wrap") ? "mode 'wrap' needs opset 19" : NULL;
}

STEP(drop_noop) {
    Ints axes;
    if (node_ints(draft, "axes", &axes) == ARGUMENT_KNOWN && axes.count)
        node_remove_attr(draft, "noop_with_empty_axes");
    return NULL;
}

// Without allowzero a 0 copies the input's size, which is harmless where the two are equal.
STEP(drop_allowzero) {
    Model *model = model_of(draft);
    const Type *target = input_type(draft, 1);
    int count = target->elements ? type_small_count(model, target) : -1;
    for (int i = 0; i < count; i++)
        if (!dim_differs(model, target->elements[i], dim_constant(model, 0)) &&
            !dim_equal(model, target->elements[i], type_dim(input_type(draft, 0), i)))
            return NULL;
    if (count >= 0)
        node_remove_attr(draft, "allowzero");
    return NULL;
}

STEP(resize_all_axes) {
    bool by_scales_alone =
        !node_input(draft, 3) && !attr_is(draft, "coordinate_transformation_mode", "tf_crop_and_resize");
    if (by_scales_alone && node_attr(draft, "axes") && spread_over_axes(draft, 2, 1, 1)) {
        node_remove_attr(draft, "axes");
        draft->inputs[1].value = NULL;
    }
    return NULL;
}

STEP(is_not_symmetric) {
    return attr_is(draft, "coordinate_transformation_mode", "half_pixel_symmetric")
               ? "half_pixel_symmetric needs opset 19"
               : NULL;
}

STEP(drop_roi_offsets) {
    if (!attr_is(draft, "coordinate_transformation_mode", "output_half_pixel"))
        return "half_pixel needs opset 16";
    node_remove_attr(draft, "coordinate_transformation_mode");
    return NULL;
}

STEP(has_older_reduction) {
    bool of_16 = attr_is(draft, "reduction", "none") || attr_is(draft, "reduction", "add") ||
                 attr_is(draft, "reduction", "mul");
    bool of_18 = attr_is(draft, "reduction", "max") || attr_is(draft, "reduction", "min");
    return of_16 || (of_18 && draft->schema->since > 18)
               ? NULL
               : arena_printf(arena_of(draft), "its reduction needs opset %d", draft->schema->since);
}

STEP(drop_whole_range) {
    int rank = input_type(draft, 0)->rank;
    if (rank != RANK_UNKNOWN && node_int(draft, "start", 0) <= -rank)
        node_remove_attr(draft, "start");
    if (rank != RANK_UNKNOWN && node_int(draft, "end", rank) >= rank)
        node_remove_attr(draft, "end");
    return NULL;
}

STEP(drop_num_outputs) {
    Model *model = model_of(draft);
    int64_t parts = draft->output_count, size, chunk;
    if (node_int(draft, "num_outputs", 0) != parts)
        return NULL;
    Dim length = type_dim(input_type(draft, 0), node_int(draft, "axis", 0)),
        longest = dim_ceil_div(model, length, parts);
    if (!dim_equal(model, dim_mul(model, longest, dim_constant(model, parts)), length)) {
        if (!dim_static(model, length, &size) || !dim_static(model, longest, &chunk) ||
            chunk > size / (parts - 1))
            return "its parts may be uneven, which needs opset 18";
        Tensor *sizes = tensor_new(model->arena, ELEM_INT64, 1, &parts);
        for (int64_t i = 0; i < parts; i++)
            tensor_set_int(sizes, (size_t)i, i + 1 < parts ? chunk : size - chunk * i);
        assign_constant(draft, 1, sizes);
    }
    node_remove_attr(draft, "num_outputs");
    return NULL;
}

static const struct {
    OpId op;
    int since;
    LoweringStep step;
} STEPS[] = {
    {OP_BatchNormalization, 14, is_not_training},
    {OP_Reshape, 14, drop_allowzero},
    {OP_Shape, 15, drop_whole_range},
    {OP_RoiAlign, 16, drop_roi_offsets},
    {OP_LpPool, 18, drop_dilations},
    {OP_Pad, 18, pad_all_axes},
    {OP_ReduceL1, 18, drop_noop},
    {OP_ReduceL2, 18, drop_noop},
    {OP_ReduceLogSum, 18, drop_noop},
    {OP_ReduceLogSumExp, 18, drop_noop},
    {OP_ReduceMax, 18, drop_noop},
    {OP_ReduceMean, 18, drop_noop},
    {OP_ReduceMin, 18, drop_noop},
    {OP_ReduceProd, 18, drop_noop},
    {OP_ReduceSumSquare, 18, drop_noop},
    {OP_Resize, 18, resize_all_axes},
    {OP_ScatterElements, 18, has_older_reduction},
    {OP_ScatterND, 18, has_older_reduction},
    {OP_Split, 18, drop_num_outputs},
    {OP_AveragePool, 19, average_whole_windows},
    {OP_Cast, 19, drop_saturate},
    {OP_CastLike, 19, drop_saturate},
    {OP_Pad, 19, does_not_wrap},
    {OP_QuantizeLinear, 19, drop_saturate},
    {OP_Resize, 19, is_not_symmetric},
    {OP_DFT, 20, state_dft_axis},
    {OP_GridSample, 20, samples_images},
    {OP_QuantizeLinear, 21, state_zero_point},
    {OP_AveragePool, 22, keeps_every_window},
    {OP_LpPool, 22, keeps_every_window},
    {OP_MaxPool, 22, keeps_every_window},
    {OP_DequantizeLinear, 23, drop_output_type},
    {OP_QuantizeLinear, 23, drop_precision},
    {OP_Attention, 24, needs_whole_mask},
    {OP_Cast, 24, drop_round_mode},
    {OP_CastLike, 24, drop_round_mode},
    {OP_Range, 27, drop_stash_type},
    {OP_BitShift, 28, shifts_within_type},
    {OP_Mod, 28, floors_only_integers},
    {OP_Gemm, 29, multiplies_matrices},
    {OP_HammingWindow, 29, drop_hamming_weights},
    {OP_MeanVarianceNormalization, 29, needs_no_widening},
    {OP_ScatterElements, 29, has_older_reduction},
    {OP_ScatterND, 29, has_older_reduction},
};

LoweringStep opset_lowering_step(OpId op, int since) {
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        if (STEPS[i].op == op && STEPS[i].since == since)
            return STEPS[i].step;
    return NULL;
}
