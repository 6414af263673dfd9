// Turns the numbers, sizes and lists of a replacement into constants, computed shapes and attributes.
#include "graph/attr.h"
#include "graph/constant.h"
#include "match/functions/formulas.h"
#include "match/state.h"

enum { MAX_LITERAL_RANK = 8 };

bool literal_is_whole(Item item) {
    for (int i = 0; item.kind == ITEM_LIST && i < item.count; i++)
        if (!literal_is_whole(item.items[i]))
            return false;
    return item.kind != ITEM_REAL;
}

// Stores a number, unless it would overflow, vanish or lose a fraction.
static bool store(Tensor *tensor, size_t index, Item item) {
    if (item.kind == ITEM_INTEGER || item.kind == ITEM_TRUTH)
        tensor_set_int(tensor, index, item.integer);
    else if (item.kind == ITEM_REAL)
        tensor_set_float(tensor, index, item.real);
    else
        return false;
    double given = item_real(item), held = tensor_float(tensor, index);
    if (!elem_is_float(tensor->elem))
        return given == held;
    return isinf(given) == isinf(held) && (given == 0) == (held == 0);
}

static bool fill(Tensor *tensor, size_t *next, int axis, Item item) {
    if (axis == tensor->rank)
        return store(tensor, (*next)++, item);
    if (item.kind != ITEM_LIST || item.count != tensor->dims[axis])
        return false;
    for (int i = 0; i < item.count; i++)
        if (!fill(tensor, next, axis + 1, item.items[i]))
            return false;
    return true;
}

static const Tensor *literal_tensor(Arena *arena, Item item, ElemType elem) {
    int64_t dims[MAX_LITERAL_RANK];
    int rank = 0;
    for (Item inner = item; inner.kind == ITEM_LIST && rank < MAX_LITERAL_RANK;
         inner = inner.count ? inner.items[0] : ABSENT)
        dims[rank++] = inner.count;
    Tensor *tensor = elem_is_plain(elem) ? tensor_new(arena, elem, rank, dims) : NULL;
    return tensor && fill(tensor, &(size_t){0}, 0, item) ? tensor : NULL;
}

// Sizes are read at run time from the model's inputs, or else from a value that the match holds.
static Value *computed_sizes(State *state, Item list) {
    Dim *dims = NEW_ARRAY(state->scratch, Dim, (size_t)list.count);
    for (int i = 0; i < list.count; i++)
        if (!(dims[i] = item_dim(state->model, list.items[i])))
            return NULL;
    Vec(Value *) sources = {0};
    for (Node *node = first_new_node(state); node && node != state->root; node = node->next)
        for (int i = 0; i < node->input_count; i++)
            if (node_input(node, i))
                vec_push(state->scratch, &sources, node_input(node, i));
    for (int slot = 0; slot < state->routine->variable_count; slot++)
        if (state->head.slots[slot].kind == ITEM_VALUE)
            vec_push(state->scratch, &sources, state->head.slots[slot].value);
    return shape_compute(state->root, dims, list.count, sources.items, (int)sources.count);
}

static Value *computed_value(State *state, Item item, ElemType elem) {
    Match *m = &state->head;
    Item sizes = item_of_value(
        computed_sizes(state, item.kind == ITEM_LIST ? item : build_list(m, ARGUMENTS({.item = item}))));
    if (is_present(sizes) && item.kind != ITEM_LIST)
        sizes = build_op(m, OP_Squeeze, ONE_OUTPUT, ARGUMENTS({.item = sizes}));
    if (is_present(sizes) && elem != ELEM_INT64)
        sizes =
            build_op(m, OP_Cast, ONE_OUTPUT, ARGUMENTS({.item = sizes}, {.label = "to", .item = ELEM(elem)}));
    return sizes.kind == ITEM_VALUE ? sizes.value : NULL;
}

Value *literal_value(State *state, Item item, ElemType elem) {
    if (item.kind == ITEM_VALUE)
        return item.value;
    if (!is_true(fuse_static(&state->head, &item)))
        return trace_literal(state, item, computed_value(state, item, elem));
    const Tensor *tensor = literal_tensor(state->model->arena, item, elem);
    return tensor ? trace_literal(state, item, graph_constant(state->root->graph, tensor)) : NULL;
}

bool literal_attr(State *state, Item item, const AttrSchema *schema, Attr *attr) {
    Arena *arena = state->model->arena;
    if (schema->kind == ATTR_STRING) {
        *attr = attr_of_string(schema->name, item.kind == ITEM_TEXT ? item.text : "");
        return item.kind == ITEM_TEXT;
    }
    if (schema->kind == ATTR_TENSOR) {
        *attr = (Attr){.name = schema->name,
                       .kind = ATTR_TENSOR,
                       .tensor = item.kind == ITEM_VALUE ? constant_pin(item.value) : NULL};
        return attr->tensor;
    }
    bool many = schema->kind == ATTR_INTS || schema->kind == ATTR_FLOATS;
    bool real = schema->kind == ATTR_FLOAT || schema->kind == ATTR_FLOATS;
    const Tensor *tensor = literal_tensor(arena, item.kind == ITEM_ELEM ? INTEGER(item.integer) : item,
                                          real ? ELEM_FLOAT : ELEM_INT64);
    if (!tensor || tensor->rank != many || (!many && !real && schema->kind != ATTR_INT))
        return false;
    if (many)
        *attr =
            (Attr){.name = schema->name, .kind = schema->kind, .count = tensor->count, .ints = tensor->data};
    else
        *attr = real ? attr_of_float(schema->name, (float)tensor_float(tensor, 0))
                     : attr_of_int(schema->name, tensor_int(tensor, 0));
    return true;
}
