// A node's named arguments, whether its opset makes them attributes or inputs, and their defaults.
#include "graph/attr.h"
#include "match/functions/formulas.h"
#include "match/state.h"
#include "ops/traits.h"

static Item item_of_attr(State *state, const Attr *attr) {
    Item *items;
    switch (attr->kind) {
    case ATTR_INT:
        return INTEGER(attr->i);
    case ATTR_FLOAT:
        return (Item){.kind = ITEM_REAL, .slack = (float)elem_epsilon(ELEM_FLOAT), .real = attr->f};
    case ATTR_STRING:
        return strlen(attr->s) == attr->count ? TEXT(attr->s) : UNKNOWN;
    case ATTR_TENSOR:
        return attr->tensor->count == 1 ? item_of_element(attr->tensor, 0) : UNKNOWN;
    case ATTR_INTS:
    case ATTR_FLOATS: {
        if (attr->count > MAX_LIST)
            return UNKNOWN;
        Item list = item_new_list(state, (int)attr->count, &items);
        for (int i = 0; i < list.count; i++)
            items[i] = attr->kind == ATTR_INTS ? INTEGER(attr->ints[i]) : REAL(attr->floats[i]);
        return list;
    }
    default:
        return UNKNOWN;
    }
}

// The numbers or formulas in a small input, where they are known; otherwise the input itself.
static Item item_of_input(State *state, Value *value) {
    const Type *type = type_of(value);
    int64_t count = 1;
    if ((!value->constant && !type->elements) || type->rank == RANK_UNKNOWN || type->rank > 1 ||
        !elem_is_plain(type->elem) ||
        (type->rank == 1 && (!dim_static(state->model, type->dims[0], &count) || count > MAX_LIST)))
        return item_of_value(value);
    Item *items, list = item_new_list(state, (int)count, &items);
    for (int i = 0; i < list.count; i++) {
        items[i] = value->constant ? item_of_element(value->constant, (size_t)i)
                                   : item_of_dim(state->model, type->elements[i]);
        if (items[i].kind == ITEM_UNKNOWN)
            return item_of_value(value);
    }
    return type->rank ? list : items[0];
}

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

static int slice_count(Match *m, Node *node) {
    Item starts = node_argument(m, item_of_node(node), "starts");
    return starts.kind == ITEM_LIST ? starts.count : -1;
}

// The defaults that the standard gives in prose, which the operator table does not hold.
static Item implied_default(State *state, Node *node, const char *name) {
    int rank = input_rank(node), spatial = rank < 2 ? -1 : rank - 2;
    if (node->op == OP_Slice && text_equal(name, "steps"))
        return sequence(state, slice_count(&state->head, node), 1, 0);
    if (node->op == OP_Slice && text_equal(name, "axes"))
        return sequence(state, slice_count(&state->head, node), 0, 1);
    if (node->op == OP_Transpose)
        return sequence(state, rank, rank - 1, -1);
    if (node->op == OP_Pad && text_equal(name, "constant_value"))
        return INTEGER(0);
    if (node->op >= OP_STANDARD_COUNT || !schema_attr(node->schema, "kernel_shape"))
        return ABSENT;
    if (text_equal(name, "strides") || text_equal(name, "dilations"))
        return sequence(state, spatial, 1, 0);
    return text_equal(name, "pads") ? sequence(state, 2 * spatial, 0, 0) : ABSENT;
}

static Item default_of(State *state, Node *node, const char *name) {
    const AttrSchema *schema = schema_attr(node->schema, name);
    if (!schema || schema->presence != ATTR_DEFAULTED)
        return implied_default(state, node, name);
    if (schema->kind == ATTR_STRING)
        return TEXT(schema->text);
    return schema->kind == ATTR_INT ? INTEGER((int64_t)schema->number) : REAL((float)schema->number);
}

static Item from_the_end(State *state, Item axes, int rank) {
    if (axes.kind == ITEM_INTEGER)
        return axes.integer >= 0 && axes.integer < rank ? INTEGER(axes.integer - rank) : axes;
    if (axes.kind != ITEM_LIST)
        return axes;
    Item *items, list = item_new_list(state, axes.count, &items);
    for (int i = 0; i < list.count; i++)
        items[i] = from_the_end(state, axes.items[i], rank);
    return list;
}

bool names_axes(const char *name) {
    return text_equal(name, "axis") || text_equal(name, "axes");
}

static Item normalized(State *state, const Node *node, const char *name, Item item) {
    if (node->op >= OP_STANDARD_COUNT || !names_axes(name))
        return item;
    bool of_output = op_has(node->op, TRAIT_OUTPUT_AXES);
    return from_the_end(state, item, of_output ? type_of(node->outputs[0])->rank : input_rank(node));
}

Item node_argument(Match *m, Item node, const char *name) {
    State *state = state_of(m);
    const Attr *attr = node_attr(node.node, name);
    Value *input = attr ? NULL : node_named_input(node.node, name);
    Item item = attr    ? item_of_attr(state, attr)
                : input ? item_of_input(state, input)
                        : default_of(state, node.node, name);
    return trace_argument(state, node.node, name, normalized(state, node.node, name, item));
}

bool match_argument(Match *m, Item node, const char *name, Item expected) {
    State *state = state_of(m);
    Item found = node_argument(m, node, name);
    bool same = found.kind == ITEM_REAL && item_is_number(expected)
                    ? (float)found.real == (float)item_real(expected)
                    : is_true(item_equal(state, found, normalized(state, node.node, name, expected)));
    if (expected.kind == ITEM_ELEM && found.kind == ITEM_INTEGER)
        found.kind = ITEM_ELEM;
    return same || MISS(state, "attribute", "%s has %s=%s; the rule wants %s", item_text(state, node), name,
                        item_text(state, found), item_text(state, expected));
}

// An argument that the node gives must be mentioned by the rule, or be the default.
static bool is_accounted_for(State *state, Item node, const char *name, const char *const *mentioned) {
    for (; mentioned && *mentioned; mentioned++)
        if (text_equal(*mentioned, name))
            return true;
    Item found = node_argument(&state->head, node, name);
    Item usual = normalized(state, node.node, name, default_of(state, node.node, name));
    return is_true(item_equal(state, found, usual)) ||
           MISS(state, "attribute", "%s has %s=%s; the rule leaves it at its default, %s",
                item_text(state, node), name, item_text(state, found), item_text(state, usual));
}

bool match_defaults(Match *m, Item item, int positional, const char *const *mentioned, bool attributes) {
    const Node *node = item.node;
    for (int i = 0; attributes && i < node->attr_count; i++)
        if (!is_accounted_for(state_of(m), item, node->attrs[i].name, mentioned))
            return false;
    for (int i = positional; i < node->input_count; i++) {
        const OperandSchema *operand = schema_input(node->schema, i);
        if (node_input(node, i) && operand->arity != OPERAND_VARIADIC &&
            !is_accounted_for(state_of(m), item, operand->name, mentioned))
            return false;
    }
    return true;
}

bool match_bind(Match *m, int slot, Item item, bool list) {
    State *state = state_of(m);
    if (item.kind == ITEM_VALUE || (item.kind > ITEM_UNKNOWN && list != (item.kind == ITEM_LIST)))
        return MISS(state, "attribute", "expected a known %s for %s, found %s", list ? "list" : "number",
                    slot_name(state, slot), item_text(state, item));
    return match_same(m, slot, item);
}

bool match_list(Match *m, int slot, Item list, int length, bool open) {
    State *state = state_of(m);
    if (list.kind != ITEM_LIST)
        return MISS(state, "unknown", "it is not known");
    if (open ? list.count < length : list.count != length)
        return MISS(state, "shape", "expected %s%d items, found %s", open ? "at least " : "", length,
                    item_text(state, list));
    match_set(m, slot, list);
    return true;
}
