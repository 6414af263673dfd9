// What the language can say of a node, and which of its constants can stand as numbers.
#include <limits.h>

#include "graph/attr.h"
#include "show/region.h"

enum { MAX_LITERAL = 8 }; // numbers

static bool is_plain_text(const Attr *attr) {
    for (size_t i = 0; i < attr->count; i++)
        if (attr->s[i] < ' ' || attr->s[i] > '~')
            return false;
    return true;
}

// The least integer has no literal.
static bool is_sayable_attr(const Attr *attr) {
    for (size_t i = 0; attr->kind == ATTR_FLOATS && i < attr->count; i++)
        if (isnan(attr->floats[i]))
            return false;
    for (size_t i = 0; attr->kind == ATTR_INTS && i < attr->count; i++)
        if (attr->ints[i] == INT64_MIN)
            return false;
    return (attr->kind == ATTR_INT && attr->i != INT64_MIN) ||
           (attr->kind == ATTR_FLOAT && !isnan(attr->f)) ||
           (attr->kind == ATTR_STRING && is_plain_text(attr)) ||
           ((attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS) && attr->count &&
            attr->count <= MAX_LISTED);
}

// Which axes a node works on is always said, since the defaults differ between opsets and ranks.
bool is_worth_saying(Viewer *viewer, Node *node, const Attr *attr) {
    bool places_axes =
        names_axes(attr->name) || text_equal(attr->name, "perm") || text_equal(attr->name, "split");
    return !node->schema || schema_attr(node->schema, attr->name)->presence == ATTR_REQUIRED ||
           (places_axes && is_sayable_attr(attr)) ||
           !engine_argument_is_needless(viewer->engine, node, attr->name);
}

static bool may_be_plain(Value *value, const OperandSchema *operand) {
    ElemType elem = value ? type_of(value)->elem : ELEM_FLOAT;
    return elem ? elem_is_plain(elem) : operand->types & (ELEM_BIT(ELEM_FLOAT) | ELEM_BIT(ELEM_INT64));
}

static bool has_plain_values(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (!may_be_plain(node_input(node, i), schema_input(node->schema, i)))
            return false;
    for (int i = 0; i < node->output_count; i++)
        if (!may_be_plain(node->outputs[i], schema_output(node->schema, i)))
            return false;
    return true;
}

const char *why_unsayable(Viewer *viewer, Node *node) {
    if (!node->schema)
        return "its operator is not declared";
    if (node->schema->deprecated)
        return "its operator is deprecated";
    if (node->input_count > MAX_OPERANDS || node->output_count > MAX_OPERANDS)
        return arena_printf(viewer->arena, "it has more than %d operands or results", MAX_OPERANDS);
    if (node_flattens_axes(node))
        return "before opset 13 it treats several axes as one";
    for (const Attr *attr = node->attrs; attr && attr < node->attrs + node->attr_count; attr++)
        if (!is_sayable_attr(attr) && is_worth_saying(viewer, node, attr))
            return arena_printf(viewer->arena, "its attribute %s cannot be written", attr->name);
    return has_plain_values(node) ? NULL : "a test cannot have values of its types";
}

bool has_few_numbers(const Tensor *tensor) {
    if (!tensor || !tensor->data || !tensor->count || tensor->count > MAX_LITERAL ||
        (tensor->rank > 1 && tensor->count > 1) || !elem_is_plain(tensor->elem))
        return false;
    for (size_t i = 0; i < tensor->count; i++) {
        double number = tensor_float(tensor, i);
        if (isnan(number) || (number == 0 && signbit(number)) ||
            (tensor->elem == ELEM_INT64 && tensor_int(tensor, i) == INT64_MIN) ||
            (tensor->elem == ELEM_UINT64 && number > 0x1p62))
            return false;
    }
    return true;
}

bool is_scalar_at(const Node *node, int index) {
    const Tensor *tensor = node_input(node, index)->constant;
    for (int i = 0; tensor->count == 1 && op_has(node->op, TRAIT_ELEMENTWISE) && i < node->input_count; i++)
        if (i != index && type_of(node_input(node, i))->rank >= tensor->rank)
            return true;
    return !tensor->rank;
}

// A literal takes its type from a tensor that must have the same, or else is like the first operand.
bool fits_as_literal(const Node *node, int index) {
    const Tensor *tensor = node_input(node, index)->constant;
    if (!node->schema || !has_few_numbers(tensor) || (tensor->rank > 1 && !is_scalar_at(node, index)))
        return false;
    const OperandSchema *operand = schema_input(node->schema, index);
    for (int i = 0; operand->type_group && i < node->input_count; i++) {
        const Value *peer = node_input(node, i);
        if (peer && schema_input(node->schema, i)->type_group == operand->type_group &&
            !has_few_numbers(peer->constant))
            return true;
    }
    const Value *first = node_input(node, 0);
    if (!first || has_few_numbers(first->constant))
        return false;
    ElemType like = type_of(node_input(node, 0))->elem;
    bool is_alike = elem_is_float(like) && operand->types & ELEM_BIT(like);
    return is_alike ? tensor->elem == like
                    : tensor->elem == ELEM_INT64 || operand->types == ELEM_BIT(tensor->elem);
}

// These were spelled otherwise up to some opset, by more than an attribute that became an operand of its
// name.
int only_opset(const Region *region) {
    static const struct {
        OpId op;
        int before;
    } RESPELLED[] = {{OP_BatchNormalization, 9},
                     {OP_TopK, 10},
                     {OP_Pad, 11},
                     {OP_Resize, 13},
                     {OP_Scatter, INT_MAX},
                     {OP_Upsample, INT_MAX},
                     {OP_GridSample, INT_MAX}};
    int opset = 0;
    bool is_bound = false;
    vec_each(line, &region->lines) {
        const Node *node = line->node;
        for (size_t i = 0; i < COUNT_OF(RESPELLED); i++)
            is_bound |= node->op == RESPELLED[i].op && node->schema->since < RESPELLED[i].before;
        if (node->op < OP_STANDARD_COUNT && node->opset > opset)
            opset = node->opset;
    }
    return is_bound ? opset : 0;
}
