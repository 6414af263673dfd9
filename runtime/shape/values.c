// The few numbers that a tensor such as a mask can hold, from a short walk back through what computed it.
#include <math.h>

#include "graph/attr.h"
#include "ops/traits.h"
#include "shape/shape.h"

// The work that one question may take: values visited, and constants' elements read.
enum { MAX_VISITS = 64, MAX_SCANNED = 1 << 20 };

typedef struct {
    int visits;
    size_t scanned;
} Walk;

static bool add_values(Walk *walk, Value *value, FewValues *set);

static bool add_number(FewValues *set, double number) {
    for (int i = 0; i < set->count; i++)
        if (set->items[i] == number)
            return true;
    if (isnan(number) || set->count == MAX_FEW_VALUES)
        return false;
    set->items[set->count++] = number;
    return true;
}

static bool add_tensor(Walk *walk, const Tensor *tensor, FewValues *set) {
    bool few = tensor->data && elem_is_plain(tensor->elem) && tensor->count <= MAX_SCANNED - walk->scanned;
    for (size_t i = 0; few && i < tensor->count; i++, walk->scanned++)
        few = add_number(set, tensor_float(tensor, i));
    return few;
}

// Integers are followed only while they are small enough that neither they nor a double lose anything.
static bool add_stored(FewValues *set, ElemType elem, double number) {
    if (!elem_is_float(elem))
        return elem_is_integer(elem) && number == floor(number) && number <= INT8_MAX &&
               number >= (elem_is_signed(elem) ? INT8_MIN : 0) && add_number(set, number);
    return add_number(set, element_rounded(elem, number));
}

static bool add_results(Walk *walk, const Node *node, FewValues *set) {
    FewValues a = {0}, b = {.count = node->op == OP_Cast};
    if (!add_values(walk, node_input(node, 0), &a) ||
        (!b.count && !add_values(walk, node_input(node, 1), &b)))
        return false;
    for (int i = 0; i < a.count * b.count; i++) {
        double x = a.items[i / b.count], y = b.items[i % b.count];
        if (!add_stored(set, type_of(node->outputs[0])->elem,
                        node->op == OP_Mul   ? x * y
                        : node->op == OP_Sub ? x - y
                                             : x + y))
            return false;
    }
    return true;
}

static const Value *before_casts_to_bool(const Value *value) {
    while (value->producer && value->producer->op == OP_Cast && value->type.elem == ELEM_BOOL)
        value = node_input(value->producer, 0);
    return value;
}

// Where(Cast(v, to=bool), fill, v) keeps only the zeros of v, whatever else it holds.
static bool add_choices(Walk *walk, const Node *where, FewValues *set) {
    bool zeros = before_casts_to_bool(node_input(where, 0)) == node_input(where, 2);
    return add_values(walk, node_input(where, 1), set) &&
           (zeros ? add_number(set, 0) : add_values(walk, node_input(where, 2), set));
}

static bool add_outputs(Walk *walk, const Node *node, FewValues *set) {
    const Attr *fill = node_attr(node, "value");
    switch (node->op) {
    case OP_Add:
    case OP_Cast:
    case OP_Mul:
    case OP_Sub:
        return add_results(walk, node, set);
    case OP_Where:
        return add_choices(walk, node, set);
    case OP_Concat:
        for (int i = 0; i < node->input_count; i++)
            if (!add_values(walk, node_input(node, i), set))
                return false;
        return true;
    case OP_ConstantOfShape:
        return fill ? add_tensor(walk, fill->tensor, set) : add_number(set, 0);
    case OP_ScatterND:
        return node_string(node, "reduction", "none")[0] == 'n' &&
               add_values(walk, node_input(node, 0), set) && add_values(walk, node_input(node, 2), set);
    case OP_Trilu:
        return add_number(set, 0) && add_values(walk, node_input(node, 0), set);
    default:
        return op_has(node->op, TRAIT_SELECTS) && add_values(walk, node_input(node, 0), set);
    }
}

static bool add_values(Walk *walk, Value *value, FewValues *set) {
    if (value->constant)
        return add_tensor(walk, value->constant, set);
    if (type_of(value)->elem == ELEM_BOOL)
        return add_number(set, 0) && add_number(set, 1);
    return value->producer && ++walk->visits <= MAX_VISITS && add_outputs(walk, value->producer, set);
}

bool value_holds_few(Value *value, FewValues *set) {
    set->count = 0;
    return add_values(&(Walk){0}, value, set);
}
