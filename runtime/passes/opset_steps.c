#include "passes/opset_steps.h"

#include "graph/attr.h"
#include "shape/shape.h"
#include "support/text.h"

static void set_constant_input(Node *node, int index, const Tensor *tensor) {
    if (node->input_count <= index)
        node_resize_inputs(node, index + 1);
    node_set_input(node, index, graph_constant(node->graph, tensor));
}

static void move_to_input(Node *node, const char *name, int index) {
    const Attr *attr = node_attr(node, name);
    if (attr)
        set_constant_input(node, index, attr_as_tensor(arena_of(node), attr));
    node_remove_attr(node, name);
}

// As an attribute an empty list meant the same as none.
static void move_optional_list(Node *node, const char *name) {
    const Attr *attr = node_attr(node, name);
    if (attr && !attr->count)
        node_remove_attr(node, name);
    move_to_input(node, name, 1);
}

static ElemType elem_of(const Node *node) {
    const Value *input = node_input(node, 0);
    return input->constant    ? input->constant->elem
           : input->type.elem ? input->type.elem
                              : node->outputs[0]->type.elem;
}

static void move_number(Node *node, const char *name, int index) {
    set_constant_input(node, index,
                       tensor_of_number(arena_of(node), elem_of(node), node_float(node, name, 0)));
    node_remove_attr(node, name);
}

#define REWRITE(name) static void name(Node *node, __attribute__((unused)) int target)
#define OBSTACLE(name) static const char *name(__attribute__((unused)) const Node *node)

REWRITE(move_axes) {
    if (node->op == OP_Unsqueeze)
        move_to_input(node, "axes", 1);
    else
        move_optional_list(node, "axes");
}

REWRITE(move_split) {
    move_optional_list(node, "split");
}

// The sizes of `parts` equal parts of an axis, computed ahead of `node`.
static Value *equal_parts(Node *node, int64_t axis, int parts, int target) {
    int64_t *axes = NEW_ARRAY(arena_of(node), int64_t, (size_t)parts);
    for (int i = 0; i < parts; i++)
        axes[i] = axis;
    Value *shape = node_add(node, OP_Shape, target, (Value *[]){node_input(node, 0)}, 1, NULL, 0)->outputs[0];
    Value *places = graph_constant(node->graph, tensor_of_ints(arena_of(node), axes, (size_t)parts));
    Value *lengths = node_add(node, OP_Gather, target, (Value *[]){shape, places}, 2, NULL, 0)->outputs[0];
    Value *count = graph_constant(node->graph, tensor_of_number(arena_of(node), ELEM_INT64, parts));
    return node_add(node, OP_Div, target, (Value *[]){lengths, count}, 2, NULL, 0)->outputs[0];
}

// With num_outputs, runtimes refuse an empty axis, which they split into equal parts before.
REWRITE(state_split_sizes) {
    if (node_input(node, 1))
        return;
    int64_t axis = node_int(node, "axis", 0);
    if (dim_at_least(node->graph->model, type_dim(type_of(node_input(node, 0)), axis), 1)) {
        node_resize_inputs(node, 1);
        node_set_attr(node, attr_of_int("num_outputs", node->output_count));
    } else {
        node_resize_inputs(node, 2);
        node_set_input(node, 1, equal_parts(node, axis, node->output_count, target));
    }
}

REWRITE(move_slice_bounds) {
    move_to_input(node, "starts", 1);
    move_to_input(node, "ends", 2);
    move_to_input(node, "axes", 3);
}

REWRITE(move_k) {
    set_constant_input(node, 1, tensor_of_ints(arena_of(node), &(int64_t){node_int(node, "k", 0)}, 1));
    node_remove_attr(node, "k");
}

OBSTACLE(needs_float_type) {
    return elem_is_float(elem_of(node)) ? NULL : "its element type is not known";
}

REWRITE(move_clip_bounds) {
    move_number(node, "min", 1);
    move_number(node, "max", 2);
}

OBSTACLE(pad_value_needs_type) {
    return node_float(node, "value", 0) == 0 ? NULL : needs_float_type(node);
}

REWRITE(move_pads) {
    move_to_input(node, "pads", 1);
    if (node_float(node, "value", 0) != 0)
        move_number(node, "value", 2);
    node_remove_attr(node, "value");
}

OBSTACLE(mask_is_used) {
    const Value *mask = node_output(node, 1);
    return mask && mask->uses ? "its mask changes type and meaning" : NULL;
}

REWRITE(keep_first_output) {
    node->output_count = 1;
}

REWRITE(move_ratio) {
    move_to_input(node, "ratio", 1);
}

OBSTACLE(is_not_spatial) {
    return node_int(node, "spatial", 1) ? NULL : "spatial=0 has no counterpart";
}

REWRITE(drop_spatial) {
    node_remove_attr(node, "spatial");
}

OBSTACLE(gives_statistics) {
    for (int i = 1; i < node->output_count; i++)
        if (node->outputs[i])
            return "its training outputs change";
    return NULL;
}

OBSTACLE(takes_integers) {
    return elem_is_integer(elem_of(node)) ? "it no longer takes integers" : NULL;
}

// Softmax and its kin worked on all axes from `axis` on, as one.
REWRITE(keep_flattening) {
    Value *input = node_input(node, 0);
    int64_t axis = node_int(node, "axis", 1);
    int rank = input->constant ? input->constant->rank : input->type.rank;
    node_set_attr(node, attr_of_int("axis", -1));
    if (axis == -1 || (rank > 0 && axis == rank - 1))
        return;
    Attr split_at = attr_of_int("axis", axis), allow_zero = attr_of_int("allowzero", 1);
    Value *shape = node_add(node, OP_Shape, target, &input, 1, NULL, 0)->outputs[0];
    node_set_input(node, 0, node_add(node, OP_Flatten, target, &input, 1, &split_at, 1)->outputs[0]);
    Node *reshape = node_add(node->next ? node->next : node->graph->sink, OP_Reshape, target,
                             (Value *[]){NULL, shape}, 2, &allow_zero, target >= 14);
    Value *flat = reshape->outputs[0], *result = node->outputs[0];
    (node->outputs[0] = flat)->producer = node;
    (reshape->outputs[0] = result)->producer = reshape;
    node_set_input(reshape, 0, flat);
    node_bind(reshape);
}

REWRITE(move_scales) {
    move_to_input(node, "scales", 1);
}

REWRITE(become_resize) {
    node->kind = model_operator_by_id(node->graph->model, OP_Resize);
}

REWRITE(become_scatter_elements) {
    node->kind = model_operator_by_id(node->graph->model, OP_ScatterElements);
}

// Whether a constant scale is above 1 (`sign` 1) or below (-1).
static bool some_scale_is(const Node *node, int sign) {
    const Tensor *scales = node_input(node, 1)->constant;
    for (size_t i = 0; scales && scales->elem == ELEM_FLOAT && i < scales->count; i++)
        if ((tensor_float(scales, i) - 1) * sign > 0)
            return true;
    return false;
}

// The first Resize rounds down on an axis that grows, and up on one that shrinks.
OBSTACLE(rounds_both_ways) {
    bool one_way = node_input(node, 1)->constant && !(some_scale_is(node, 1) && some_scale_is(node, -1));
    return one_way || !text_equal(node_string(node, "mode", ""), "nearest")
               ? NULL
               : "its rounding depends on its scales";
}

REWRITE(spell_out_resize) {
    node_set_attr(node, attr_of_string("coordinate_transformation_mode", "asymmetric"));
    node_set_attr(node, attr_of_string("nearest_mode", some_scale_is(node, -1) ? "ceil" : "floor"));
    node_resize_inputs(node, 3);
    node_set_input(node, 2, node_input(node, 1));
    set_constant_input(node, 1, tensor_new(arena_of(node), ELEM_FLOAT, 1, &(int64_t){0}));
}

OBSTACLE(uses_removed_mode) {
    bool removed =
        text_equal(node_string(node, "coordinate_transformation_mode", ""), "tf_half_pixel_for_nn");
    return removed ? "tf_half_pixel_for_nn has no counterpart" : NULL;
}

REWRITE(omit_empty_operands) {
    for (int i = 1; i < 3; i++) {
        const Tensor *operand = node_input(node, i)->constant;
        if (operand && !operand->count)
            node_set_input(node, i, NULL);
    }
    const Value *sizes = node_input(node, 3);
    if (sizes && sizes->constant && !sizes->constant->count)
        node_resize_inputs(node, 3);
    else if (sizes)
        node_set_input(node, 2, NULL);
}

// The default is the same in the next version, but the checker cannot expand that version without it.
REWRITE(state_default_axes) {
    if (!node_attr(node, "axes"))
        node_set_attr(node, attr_of_ints(arena_of(node), "axes", (int64_t[]){0, 2, 3}, 3));
}

REWRITE(keep_roi_offsets) {
    node_set_attr(node, attr_of_string("coordinate_transformation_mode", "output_half_pixel"));
}

REWRITE(move_dft_axis) {
    node_set_attr(node, attr_of_int("axis", node_int(node, "axis", 1)));
    move_to_input(node, "axis", 2);
}

REWRITE(rename_sampling_mode) {
    const char *mode = node_string(node, "mode", "");
    node_set_attr(node, attr_of_string("mode", strncmp(mode, "bi", 2) ? mode : mode + 2));
}

OBSTACLE(scales_by_group) {
    return "its scale and bias change from per group to per channel";
}

const char *opset_cast_obstacle(const Node *node) {
    ElemType to =
        node->op == OP_Cast ? (ElemType)node_int(node, "to", 0) : type_of(node_input(node, 1))->elem;
    bool differs = (to == ELEM_FLOAT8E4M3FNUZ || to == ELEM_FLOAT8E5M2FNUZ) && node_int(node, "saturate", 1);
    return differs ? "an infinity becomes NaN before opset 24, and saturates from then on" : NULL;
}

Dim attention_key_count(const Node *node) {
    Dim keys = type_dim(type_of(node_input(node, 1)), -2);
    Value *past = node_input(node, 4);
    return past ? dim_add(node->graph->model, keys, type_dim(type_of(past), -2)) : keys;
}

OBSTACLE(stretches_mask) {
    Model *model = node->graph->model;
    Value *mask = node_input(node, 3);
    bool stretched =
        mask && dim_is(model, type_dim(type_of(mask), -1), 1) && !dim_is(model, attention_key_count(node), 1);
    return stretched ? "a mask of one key is no longer broadcast" : NULL;
}

REWRITE(keep_hamming_weights) {
    node_set_attr(node, attr_of_float("alpha", HAMMING_ALPHA));
    node_set_attr(node, attr_of_float("beta", HAMMING_BETA));
}

static const OpsetStep STEPS[] = {
    {OP_BatchNormalization, 9, is_not_spatial, drop_spatial},
    {OP_Upsample, 9, NULL, move_scales},
    {OP_Dropout, 10, mask_is_used, keep_first_output},
    {OP_Slice, 10, NULL, move_slice_bounds},
    {OP_TopK, 10, NULL, move_k},
    {OP_Upsample, 10, NULL, become_resize},
    {OP_Clip, 11, needs_float_type, move_clip_bounds},
    {OP_Pad, 11, pad_value_needs_type, move_pads},
    {OP_Resize, 11, rounds_both_ways, spell_out_resize},
    {OP_Scatter, 11, NULL, become_scatter_elements},
    {OP_Dropout, 12, mask_is_used, move_ratio},
    {OP_Erf, 13, takes_integers, NULL},
    {OP_Hardmax, 13, NULL, keep_flattening},
    {OP_LogSoftmax, 13, NULL, keep_flattening},
    {OP_MeanVarianceNormalization, 13, NULL, state_default_axes},
    {OP_ReduceSum, 13, NULL, move_axes},
    {OP_Resize, 13, uses_removed_mode, omit_empty_operands},
    {OP_Softmax, 13, NULL, keep_flattening},
    {OP_Split, 13, NULL, move_split},
    {OP_Squeeze, 13, NULL, move_axes},
    {OP_Unsqueeze, 13, NULL, move_axes},
    {OP_BatchNormalization, 14, gives_statistics, keep_first_output},
    {OP_RoiAlign, 16, NULL, keep_roi_offsets},
    {OP_ReduceL1, 18, NULL, move_axes},
    {OP_ReduceL2, 18, NULL, move_axes},
    {OP_ReduceLogSum, 18, NULL, move_axes},
    {OP_ReduceLogSumExp, 18, NULL, move_axes},
    {OP_ReduceMax, 18, NULL, move_axes},
    {OP_ReduceMean, 18, NULL, move_axes},
    {OP_ReduceMin, 18, NULL, move_axes},
    {OP_ReduceProd, 18, NULL, move_axes},
    {OP_ReduceSumSquare, 18, NULL, move_axes},
    {OP_Split, 18, NULL, state_split_sizes},
    {OP_DFT, 20, NULL, move_dft_axis},
    {OP_GridSample, 20, NULL, rename_sampling_mode},
    {OP_GroupNormalization, 21, scales_by_group, NULL},
    {OP_Attention, 24, stretches_mask, NULL},
    {OP_Cast, 24, opset_cast_obstacle, NULL},
    {OP_CastLike, 24, opset_cast_obstacle, NULL},
    {OP_ReduceLogSum, 28, takes_integers, NULL},
    {OP_ReduceLogSumExp, 28, takes_integers, NULL},
    {OP_HammingWindow, 29, NULL, keep_hamming_weights},
};

const OpsetStep *opset_step(OpId op, int since) {
    for (const OpsetStep *step = STEPS; step < STEPS + COUNT_OF(STEPS); step++)
        if (step->op == op && step->since == since)
            return step;
    return NULL;
}
