// A node's named arguments, whether its opset makes them attributes or inputs, and how they are compared.
#include "match/pattern/arguments.h"
#include "graph/attr.h"
#include "match/functions/formulas.h"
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

Item written_argument(State *state, const Node *node, const char *name) {
    const Attr *attr = node_attr(node, name);
    Value *input = attr ? NULL : node_named_input(node, name);
    return attr ? item_of_attr(state, attr) : input ? item_of_input(state, input) : ABSENT;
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

// One argument of one node.
typedef struct {
    State *state;
    Node *node;
    const char *name;
} Subject;

static Item normalized(Subject of, Item item) {
    if (of.node->op >= OP_STANDARD_COUNT || !names_axes(of.name))
        return item;
    Value *counted = op_has(of.node->op, TRAIT_OUTPUT_AXES) ? of.node->outputs[0] : node_input(of.node, 0);
    return counted ? from_the_end(of.state, item, type_of(counted)->rank) : item;
}

Item node_argument(Match *m, Item node, const char *name) {
    Subject of = {state_of(m), node.node, name};
    Item item = written_argument(of.state, of.node, name);
    item = is_present(item) ? item : argument_default(of.state, of.node, name);
    return trace_argument(of.state, of.node, name, normalized(of, item));
}

// For a set of `attributes`, which a rule passes from one node to another. A default that depends on the rest
// of the node is left out: pads of 0 must not stand beside auto_pad="VALID".
Item node_member(Match *m, Item node, const char *name) {
    const AttrSchema *schema = schema_attr(node.node->schema, name);
    bool stated = node_attr(node.node, name) || node_named_input(node.node, name);
    return stated || (schema && schema->presence == ATTR_DEFAULTED) ? node_argument(m, node, name) : ABSENT;
}

// A target's clause is about what a runtime finds in the file, and not about what that means.
static bool is_for_clause(const State *state) {
    return !state->rule && state->root->op != OP_RETURN;
}

static bool is_set(Subject of) {
    return !is_for_clause(of.state) && op_has(of.node->op, TRAIT_SET_OF_AXES) && text_equal(of.name, "axes");
}

static Item implied(Subject of) {
    return is_for_clause(of.state) ? ABSENT : normalized(of, argument_implied(of.state, of.node, of.name));
}

// Of a number or string. What is wanted may be unbound, for anything, or a list of alternatives.
static bool item_fits(Subject of, Item found, Item wanted) {
    for (int i = 0; wanted.kind == ITEM_LIST && i < wanted.count; i++)
        if (item_fits(of, found, wanted.items[i]))
            return true;
    if (found.kind == ITEM_REAL && item_is_number(wanted))
        return (float)found.real == (float)item_real(wanted);
    return wanted.kind == ITEM_UNBOUND || is_true(item_equal(of.state, found, normalized(of, wanted)));
}

// Swaps the items from `first` on until each fits what is wanted in its place; else leaves them as they were.
static bool arrange(Subject of, Item *items, Item wanted, int first, int *budget) {
    for (int i = first; i < wanted.count && --*budget > 0; i++) {
        Item chosen = items[i];
        if (!item_fits(of, chosen, wanted.items[first]))
            continue;
        items[i] = items[first];
        items[first] = chosen;
        if (arrange(of, items, wanted, first + 1, budget))
            return true;
        items[first] = items[i];
        items[i] = chosen;
    }
    return first == wanted.count;
}

// A set, in an order that fits if there is one.
static Item arranged(Subject of, Item found, Item wanted) {
    enum { MAX_SWAPS = 4096 };
    if (found.kind != ITEM_LIST || wanted.kind != ITEM_LIST || found.count != wanted.count || !is_set(of))
        return found;
    Item *items = arena_copy(of.state->scratch, found.items, (size_t)found.count, sizeof(Item));
    found.items = arrange(of, items, wanted, 0, &(int){MAX_SWAPS}) ? items : found.items;
    return found;
}

static bool fits(Subject of, Item found, Item wanted) {
    if (found.kind != ITEM_LIST || wanted.kind != ITEM_LIST)
        return wanted.kind != ITEM_LIST && item_fits(of, found, wanted);
    found = arranged(of, found, wanted);
    for (int i = 0; found.count == wanted.count && i < found.count; i++)
        if (!item_fits(of, found.items[i], wanted.items[i]))
            return false;
    return found.count == wanted.count;
}

// Whether the node would mean the same without the argument.
static bool is_needless(Subject of, Item found) {
    Item usual = normalized(of, argument_default(of.state, of.node, of.name));
    return is_true(item_equal(of.state, found, usual)) || argument_is_idle(of.state, of.node, of.name) ||
           fits(of, found, implied(of));
}

// It is asked as an `expect` would ask, from the end of the graph.
bool engine_argument_is_needless(Engine *engine, Node *node, const char *name) {
    State *state = state_enter_bare(engine, node->graph->sink);
    bool needless =
        is_needless((Subject){state, node, name}, node_argument(&state->head, item_of_node(node), name));
    state_leave(engine, state);
    return needless;
}

static bool holds_anyway(Subject of, Item found, Item wanted) {
    Item usual = implied(of);
    return is_present(usual) && fits(of, usual, wanted) && is_needless(of, found);
}

static bool miss_argument(Subject of, Item found, Item options) {
    State *state = of.state;
    if (!miss_is_wanted(state, "attribute"))
        return false;
    Text wanted = {.arena = state->scratch};
    for (int i = 0; i < options.count; i++) {
        text_add(&wanted, "%s%s", i ? " or " : "", item_text(state, options.items[i]));
        found.kind =
            options.items[i].kind == ITEM_ELEM && found.kind == ITEM_INTEGER ? ITEM_ELEM : found.kind;
    }
    return miss_describe(state, "%s has %s=%s; the rule wants %s", item_text(state, item_of_node(of.node)),
                         of.name, item_text(state, found), text_string(&wanted));
}

bool match_argument(Match *m, Item node, const char *name, Item options) {
    Subject of = {state_of(m), node.node, name};
    Item found = node_argument(m, node, name);
    for (int i = 0; i < options.count; i++)
        if (fits(of, found, options.items[i]) || holds_anyway(of, found, options.items[i]))
            return true;
    return miss_argument(of, found, options);
}

bool match_argument_item(Match *m, Item node, const char *name, Item found, Item options) {
    Subject of = {state_of(m), node.node, name};
    for (int i = 0; i < options.count; i++)
        if (fits(of, found, options.items[i]))
            return true;
    return MISS(of.state, "attribute", "%s has %s=%s; in the place of %s the rule wants %s%s",
                item_text(of.state, node), name, item_text(of.state, node_argument(m, node, name)),
                item_text(of.state, found), options.count > 1 ? "one of " : "",
                item_text(of.state, options.count > 1 ? options : options.items[0]));
}

// The items of a pattern before and after its run, with as many places between as make `count`.
static Item stretched(State *state, Item pattern, int run, int count) {
    if (run < 0 || count < pattern.count)
        return pattern;
    Item *items, list = item_new_list(state, count, &items);
    for (int i = 0, skipped = count - pattern.count; i < count; i++)
        items[i] = i < run ? pattern.items[i] : i < run + skipped ? (Item){0} : pattern.items[i - skipped];
    return list;
}

Item argument_by_parts(Match *m, Item node, const char *name, Item pattern, int run) {
    Subject of = {state_of(m), node.node, name};
    Item found = node_argument(m, node, name);
    found = is_present(found) ? found : implied(of);
    return found.kind == ITEM_LIST ? arranged(of, found, stretched(of.state, pattern, run, found.count))
                                   : found;
}

// A rule that names the axes of Pad or Resize is there to take them away.
Item argument_for_name(Match *m, Item node, const char *name, Item held, bool required) {
    Subject of = {state_of(m), node.node, name};
    Item found = node_argument(m, node, name);
    if (!is_present(found) && required && (!names_axes(name) || is_set(of)))
        found = implied(of);
    return arranged(of, found, held);
}

// An argument that the node gives must be mentioned by the rule, or be needless.
static bool is_accounted_for(State *state, Item node, const char *name, const char *const *mentioned) {
    if (name_is_among(name, mentioned))
        return true;
    Subject of = {state, node.node, name};
    Item found = node_argument(&state->head, node, name);
    return is_needless(of, found) ||
           MISS(state, "attribute", "%s has %s=%s; the rule leaves it at its default, %s",
                item_text(state, node), name, item_text(state, found),
                item_text(state,
                          or_else(normalized(of, argument_default(state, of.node, name)), implied(of))));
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
