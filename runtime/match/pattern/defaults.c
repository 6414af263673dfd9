// What holds for an argument that a node leaves out, and which arguments could as well be left out.
#include "graph/attr.h"
#include "match/pattern/arguments.h"

static Item sequence(State *state, int count, int first, int step) {
    if (count < 0 || count > MAX_LIST)
        return UNKNOWN;
    Item *items, list = item_new_list(state, count, &items);
    for (int i = 0; i < count; i++)
        items[i] = INTEGER(first + i * step);
    return list;
}

static int input_rank(const Node *node) {
    return node_input(node, 0) ? type_of(node_input(node, 0))->rank : RANK_UNKNOWN;
}

static int length_of(State *state, const Node *node, const char *name) {
    Item list = written_argument(state, node, name);
    return list.kind == ITEM_LIST ? list.count : -1;
}

// Whether it is left out, or is this number, or a list of nothing else.
static bool is_only(State *state, const Node *node, const char *name, int number) {
    Item item = written_argument(state, node, name);
    for (int i = 0; i < (item.kind == ITEM_LIST ? item.count : is_present(item)); i++)
        if (!is_true(item_equal(state, item.kind == ITEM_LIST ? item.items[i] : item, INTEGER(number))))
            return false;
    return true;
}

static bool is_reduction(const Node *node) {
    return !strncmp(node->schema->name, "Reduce", strlen("Reduce"));
}

// ---- Windows

// NULL for a pool.
static Value *weights_of(const Node *node) {
    Value *weights = node_named_input(node, "W");
    return weights ? weights : node_named_input(node, "w");
}

static int spatial_rank(State *state, const Node *node) {
    int rank = input_rank(node);
    rank = rank == RANK_UNKNOWN && weights_of(node) ? type_of(weights_of(node))->rank : rank;
    if (node->op == OP_Col2Im)
        return length_of(state, node, "block_shape");
    return rank >= 2 ? rank - 2 : length_of(state, node, "kernel_shape");
}

static Item spatial_sizes(State *state, Value *tensor) {
    Match *m = &state->head;
    Item shape = CALL(shape, item_of_value(tensor));
    return shape.kind == ITEM_LIST && shape.count > 2 ? list_part(shape, 2, 0) : ABSENT;
}

static Item kernel_of(State *state, const Node *node) {
    return or_else(written_argument(state, node, "kernel_shape"), spatial_sizes(state, weights_of(node)));
}

// With ceil_mode or output_shape, runtimes differ on what auto_pad does.
static bool is_unpadded(State *state, const Node *node) {
    Match *m = &state->head;
    if (!is_only(state, node, "pads", 0) || !is_only(state, node, "ceil_mode", 0) ||
        node_attr(node, "output_shape"))
        return false;
    const char *mode = node_string(node, "auto_pad", "NOTSET");
    if (text_equal(mode, "NOTSET") || text_equal(mode, "VALID"))
        return true;
    return is_only(state, node, "strides", 1) && is_only(state, node, "output_padding", 0) &&
           is_true(CALL(equal, CALL(max, kernel_of(state, node)), INTEGER(1)));
}

// The sizes of a ConvTranspose's result, if nothing is cut off or added.
static Item uncut_sizes(State *state, const Node *node) {
    Match *m = &state->head;
    Item input = spatial_sizes(state, node_input(node, 0)), kernel = kernel_of(state, node);
    if (node->op != OP_ConvTranspose || !is_present(input) || !is_present(kernel) ||
        !is_only(state, node, "pads", 0) || !is_only(state, node, "output_padding", 0) ||
        !text_equal(node_string(node, "auto_pad", "NOTSET"), "NOTSET"))
        return ABSENT;
    Item steps = CALL(multiply, CALL(subtract, input, INTEGER(1)), written_argument(state, node, "strides"));
    Item reach =
        CALL(multiply, CALL(subtract, kernel, INTEGER(1)), written_argument(state, node, "dilations"));
    return CALL(add, CALL(add, steps, reach), INTEGER(1));
}

static Item window_implied(State *state, const Node *node, const char *name) {
    if (text_equal(name, "kernel_shape"))
        return spatial_sizes(state, weights_of(node));
    if (text_equal(name, "output_padding"))
        return sequence(state, spatial_rank(state, node), 0, 0);
    if (text_equal(name, "pads") && is_unpadded(state, node))
        return sequence(state, 2 * spatial_rank(state, node), 0, 0);
    if (text_equal(name, "auto_pad"))
        return is_unpadded(state, node) ? TEXT("VALID") : ABSENT;
    return text_equal(name, "output_shape") ? uncut_sizes(state, node) : ABSENT;
}

static bool window_is_idle(State *state, const Node *node, const char *name) {
    if (text_equal(name, "strides") || text_equal(name, "dilations"))
        return is_only(state, node, name, 1);
    if (text_equal(name, "pads") || text_equal(name, "output_padding"))
        return is_only(state, node, name, 0);
    if (text_equal(name, "auto_pad") || text_equal(name, "count_include_pad"))
        return is_unpadded(state, node);
    if (text_equal(name, "ceil_mode"))
        return is_only(state, node, "strides", 1) &&
               text_equal(node_string(node, "auto_pad", "NOTSET"), "NOTSET");
    if (text_equal(name, "storage_order"))
        return !node_output(node, 1);
    // A node whose weights have another shape does not run.
    return text_equal(name, "kernel_shape") && weights_of(node);
}

static bool has_window(const Node *node) {
    return schema_attr(node->schema, "strides");
}

// ---- Other operators

// The axes of size 1, if no other can be 1.
static Item unit_axes(State *state, const Node *node) {
    int rank = input_rank(node);
    Item *items, list = item_new_list(state, rank < 0 ? 0 : rank, &items);
    list.count = 0;
    for (int i = 0; i < rank; i++) {
        Dim size = type_of(node_input(node, 0))->dims[i];
        if (dim_is(state->model, size, 1))
            items[list.count++] = INTEGER(i);
        else if (!dim_differs(state->model, size, dim_constant(state->model, 1)))
            return ABSENT;
    }
    return list.count ? list : ABSENT;
}

static Item implied_axes(State *state, const Node *node) {
    if (node->op == OP_Squeeze)
        return unit_axes(state, node);
    bool takes_all = is_reduction(node)
                         ? is_only(state, node, "noop_with_empty_axes", 0)
                         : node->op == OP_Pad || node->op == OP_Resize || node->op == OP_CenterCropPad;
    return takes_all && input_rank(node) > 0 ? sequence(state, input_rank(node), 0, 1) : ABSENT;
}

// The sizes of a Split's parts, if they are all the same.
static Item even_parts(State *state, const Node *node) {
    Item *items, list = item_new_list(state, node->output_count, &items);
    for (int i = 0; i < list.count; i++) {
        Value *part = node->outputs[i];
        items[i] =
            part ? item_of_dim(state->model, type_dim(type_of(part), node_int(node, "axis", 0))) : UNKNOWN;
        if (!is_true(item_equal(state, items[0], items[i])))
            return ABSENT;
    }
    return list;
}

static bool is_tiny_float(ElemType elem) {
    return !elem_is_plain(elem) && !elem_is_packed_integer(elem);
}

static bool quantizer_is_idle(State *state, const Node *node, const char *name) {
    const Type *scale = type_of(node_input(node, 1));
    if (text_equal(name, "axis"))
        return is_only(state, node, "block_size", 0) &&
               (scale->rank == 0 || (scale->rank == 1 && dim_is(state->model, scale->dims[0], 1)));
    // A zero point also says what type QuantizeLinear gives.
    return strstr(name, "zero_point") && is_only(state, node, name, 0) &&
           (node->op == OP_DequantizeLinear || type_of(node_input(node, 2))->elem == ELEM_UINT8);
}

static bool resize_is_idle(const Node *node, const char *name) {
    const char *mode = node_string(node, "mode", "nearest");
    if (text_equal(name, "nearest_mode"))
        return !text_equal(mode, "nearest");
    if (text_equal(name, "cubic_coeff_a"))
        return !text_equal(mode, "cubic");
    return (text_equal(name, "roi") || text_equal(name, "extrapolation_value")) &&
           !text_equal(node_string(node, "coordinate_transformation_mode", ""), "tf_crop_and_resize");
}

static bool lacks_zero(State *state, Item list) {
    Match *m = &state->head;
    return is_false(CALL(in, INTEGER(0), list));
}

static bool other_is_idle(State *state, const Node *node, const char *name) {
    switch (node->op) {
    case OP_BatchNormalization:
        return text_equal(name, "momentum") && node->output_count == 1;
    case OP_ConvInteger:
    case OP_MatMulInteger:
        return strstr(name, "zero_point") && is_only(state, node, name, 0);
    case OP_DequantizeLinear:
    case OP_QuantizeLinear:
        return quantizer_is_idle(state, node, name);
    case OP_Gemm:
        return text_equal(name, "beta") && !node_input(node, 2);
    case OP_Reshape:
        return text_equal(name, "allowzero") && lacks_zero(state, written_argument(state, node, "shape"));
    case OP_Resize:
        return resize_is_idle(node, name);
    case OP_Slice:
        return text_equal(name, "steps") && is_only(state, node, name, 1);
    case OP_Split:
        return text_equal(name, "num_outputs") && is_present(even_parts(state, node));
    default:
        return false;
    }
}

// Empty axes mean all, unless noop_with_empty_axes says otherwise; which says nothing beside any others.
static bool reduction_is_idle(State *state, const Node *node, const char *name) {
    int axes = length_of(state, node, "axes");
    return text_equal(name, "axes") ? axes == 0 : text_equal(name, "noop_with_empty_axes") && axes > 0;
}

// The defaults that the standard gives in prose, which the operator table does not hold.
static Item default_in_prose(State *state, const Node *node, const char *name) {
    if (node->op == OP_Slice && text_equal(name, "steps"))
        return sequence(state, length_of(state, node, "starts"), 1, 0);
    if (node->op == OP_Slice && text_equal(name, "axes"))
        return sequence(state, length_of(state, node, "starts"), 0, 1);
    if (node->op == OP_Transpose)
        return sequence(state, input_rank(node), input_rank(node) - 1, -1);
    if (node->op == OP_Pad && text_equal(name, "constant_value"))
        return INTEGER(0);
    if (node->op >= OP_STANDARD_COUNT || !has_window(node))
        return ABSENT;
    if (text_equal(name, "strides") || text_equal(name, "dilations"))
        return sequence(state, spatial_rank(state, node), 1, 0);
    // These work the padding out for themselves.
    if (strstr(node_string(node, "auto_pad", ""), "SAME") || node_attr(node, "output_shape"))
        return ABSENT;
    return text_equal(name, "pads") ? sequence(state, 2 * spatial_rank(state, node), 0, 0) : ABSENT;
}

Item argument_default(State *state, const Node *node, const char *name) {
    const AttrSchema *schema = schema_attr(node->schema, name);
    if (!schema || schema->presence != ATTR_DEFAULTED)
        return default_in_prose(state, node, name);
    if (schema->kind == ATTR_STRING)
        return TEXT(schema->text);
    return schema->kind == ATTR_INT ? INTEGER((int64_t)schema->number) : REAL((float)schema->number);
}

Item argument_implied(State *state, const Node *node, const char *name) {
    if (node->op >= OP_STANDARD_COUNT)
        return ABSENT;
    if (has_window(node))
        return window_implied(state, node, name);
    if (text_equal(name, "axes"))
        return implied_axes(state, node);
    if (node->op == OP_Split && text_equal(name, "split"))
        return even_parts(state, node);
    if (node->op == OP_Shape && text_equal(name, "end") && input_rank(node) != RANK_UNKNOWN)
        return INTEGER(input_rank(node));
    return node->op == OP_Trilu && text_equal(name, "k") ? INTEGER(0) : ABSENT;
}

bool argument_is_idle(State *state, const Node *node, const char *name) {
    if (node->op >= OP_STANDARD_COUNT)
        return false;
    if (text_equal(name, "saturate") || text_equal(name, "round_mode"))
        return !is_tiny_float(type_of(node->outputs[0])->elem);
    if (is_reduction(node))
        return reduction_is_idle(state, node, name);
    return (has_window(node) && window_is_idle(state, node, name)) || other_is_idle(state, node, name);
}
