// Making, comparing and describing items.
#include <inttypes.h>

#include "match/state.h"

Item item_of_dim(Model *model, Dim dim) {
    int64_t size;
    return !dim                            ? UNKNOWN
           : dim_static(model, dim, &size) ? INTEGER(size)
                                           : (Item){.kind = ITEM_DIM, .dim = dim};
}

Item item_new_list(State *state, int count, Item **items) {
    *items = arena_take(state->scratch, (size_t)count, sizeof(Item));
    for (int i = 0; i < count; i++)
        (*items)[i] = ABSENT;
    return (Item){.kind = ITEM_LIST, .count = count, .items = *items};
}

Item item_of_element(const Tensor *tensor, size_t index) {
    if (elem_is_float(tensor->elem))
        return (Item){.kind = ITEM_REAL,
                      .slack = (float)elem_epsilon(tensor->elem),
                      .real = tensor_float(tensor, index)};
    if (!elem_is_plain(tensor->elem) || (tensor->elem == ELEM_UINT64 && tensor_int(tensor, index) < 0))
        return UNKNOWN;
    return INTEGER(tensor_int(tensor, index));
}

double item_real(Item item) {
    return item.kind == ITEM_REAL ? item.real : (double)item.integer;
}

Dim item_dim(Model *model, Item item) {
    return item.kind == ITEM_DIM       ? item.dim
           : item.kind == ITEM_INTEGER ? dim_constant(model, item.integer)
                                       : NULL;
}

ElemType item_elem(Item item) {
    bool integral = item.kind == ITEM_ELEM || item.kind == ITEM_INTEGER;
    return integral && item.integer > 0 && item.integer < ELEM_COUNT ? (ElemType)item.integer : ELEM_UNKNOWN;
}

static Item sizes_equal(State *state, Dim a, Dim b) {
    if (dim_equal(state->model, a, b))
        return TRUTH(true);
    if (dim_differs(state->model, a, b))
        return TRUTH(false);
    if (!state->unproved[0]) {
        state->unproved[0] = a;
        state->unproved[1] = b;
    }
    return UNKNOWN;
}

static Item lists_equal(State *state, Item a, Item b) {
    Item verdict = TRUTH(a.count == b.count);
    for (int i = 0; i < a.count && a.count == b.count; i++) {
        Item same = item_equal(state, a.items[i], b.items[i]);
        if (same.kind == ITEM_UNKNOWN)
            verdict = same;
        else if (!same.integer)
            return same;
    }
    return verdict;
}

// An attribute gives element types and truths as integers.
static bool is_integral(Item item) {
    return item.kind == ITEM_INTEGER || item.kind == ITEM_ELEM || item.kind == ITEM_TRUTH;
}

Item item_equal(State *state, Item a, Item b) {
    if (a.kind == ITEM_UNKNOWN || b.kind == ITEM_UNKNOWN)
        return UNKNOWN;
    if (!is_present(a) || !is_present(b))
        return TRUTH(is_present(a) == is_present(b));
    if (is_integral(a) && is_integral(b))
        return TRUTH(a.integer == b.integer);
    if (item_is_number(a) && item_is_number(b))
        return TRUTH(item_real(a) == item_real(b));
    if (item_is_size(a) && item_is_size(b))
        return sizes_equal(state, item_dim(state->model, a), item_dim(state->model, b));
    if (a.kind != b.kind)
        return UNKNOWN;
    if (a.kind == ITEM_LIST)
        return lists_equal(state, a, b);
    if (a.kind == ITEM_NODE)
        return TRUTH(a.node->kind == b.node->kind);
    return TRUTH(a.kind == ITEM_TEXT ? text_equal(a.text, b.text) : a.value == b.value);
}

const char *node_label(const Node *node) {
    if (node->name && *node->name)
        return node->name;
    const Value *output = node_output(node, 0);
    return output && output->name ? output->name : node->kind->name;
}

static const char *value_text(State *state, Value *value) {
    const char *type = type_text(state->model, state->scratch, type_of(value));
    if (value->constant && value->constant->count == 1 && elem_is_plain(value->constant->elem))
        return arena_printf(state->scratch, "the constant %g", tensor_float(value->constant, 0));
    if (!value->name && value->constant)
        return arena_printf(state->scratch, "a constant (%s)", type);
    if (!value->name && value->producer && value->producer->output_count > 1)
        return arena_printf(state->scratch, "output %d of %s (%s)", value_output_index(value) + 1,
                            value->producer->kind->name, type);
    if (!value->name && value->producer)
        return arena_printf(state->scratch, "the output of %s (%s)", value->producer->kind->name, type);
    return arena_printf(state->scratch, "\"%s\" (%s%s)", value->name ? value->name : "",
                        value->constant ? "const " : "", type);
}

enum { TENSORS_SHOWN = 8 };

static const char *list_text(State *state, Item list) {
    Text text = {.arena = state->scratch};
    for (int i = 0; i < list.count; i++) {
        if (i >= TENSORS_SHOWN && list.items[i].kind == ITEM_VALUE)
            return arena_printf(state->scratch, "[%s and %d more]", text_string(&text), list.count - i);
        text_add(&text, "%s%s", i ? "," : "", item_text(state, list.items[i]));
    }
    return arena_printf(state->scratch, "[%s]", text_string(&text));
}

const char *item_text(State *state, Item item) {
    switch (item.kind) {
    case ITEM_UNBOUND:
    case ITEM_ABSENT:
        return "absent";
    case ITEM_UNKNOWN:
        return "unknown";
    case ITEM_TRUTH:
        return item.integer ? "true" : "false";
    case ITEM_INTEGER:
        return arena_printf(state->scratch, "%" PRId64, item.integer);
    case ITEM_REAL:
        return arena_printf(state->scratch, "%.7g", item.real);
    case ITEM_DIM:
        return dim_text(state->model, state->scratch, item.dim);
    case ITEM_ELEM:
        return elem_name((ElemType)item.integer);
    case ITEM_TEXT:
        return arena_printf(state->scratch, "\"%s\"", item.text);
    case ITEM_VALUE:
        return value_text(state, item.value);
    case ITEM_NODE:
        return arena_printf(state->scratch, "%s \"%s\"", item.node->kind->name, node_label(item.node));
    case ITEM_LIST:
        break;
    }
    return list_text(state, item);
}
