// Follows numbers from a node's attributes and sizes to where its body uses them.
#include "match/functions/formulas.h"

enum { MAX_FORMULAS = (1 << 24) - 1 };

static Item with_formula(Formulas *formulas, Item item, Formula formula) {
    if (formulas->all.count == MAX_FORMULAS)
        return item;
    vec_push(formulas->arena, &formulas->all, formula);
    item.formula = formulas->all.count & MAX_FORMULAS;
    return item;
}

// Lists lie in a match's scratch space, which does not last.
static Item kept(Formulas *formulas, Item item) {
    if (item.kind == ITEM_LIST)
        item.items = arena_copy(formulas->arena, item.items, (size_t)item.count, sizeof *item.items);
    return item;
}

static bool has_formula(Item item) {
    bool found = item.formula;
    for (int i = 0; item.kind == ITEM_LIST && i < item.count; i++)
        found |= item.items[i].formula && item.items[i].kind != ITEM_LIST;
    return found;
}

static void **place_for(Formulas *formulas, Map *map, const void *address) {
    return map_put(map, arena_copy(formulas->arena, &address, 1, sizeof address), sizeof address);
}

Item trace_argument(State *state, const Node *node, const char *name, Item item) {
    Formulas *formulas = state->engine->formulas;
    const AttrSchema *attr = formulas && node == formulas->call ? schema_attr(node->schema, name) : NULL;
    // A list that is left out can be passed on too, so one body serves the calls with it and those without.
    if (!formulas || (item.kind <= ITEM_UNKNOWN && !(item.kind == ITEM_ABSENT && attr && is_list_attr(attr))))
        return item;
    // An operator in the body passes on what it was given.
    for (const GivenAttr *given = map_get(&formulas->attrs, &node, sizeof(Node *)); given;
         given = given->next)
        if (text_equal(given->name, name) && is_true(item_equal(state, given->item, item)))
            return given->item;
    if (!attr)
        return item;
    item = kept(formulas, item);
    for (int i = 0; item.kind == ITEM_LIST && i < item.count; i++)
        ((Item *)item.items)[i] = with_formula(formulas, item.items[i], (Formula){.attr = attr, .index = i});
    return with_formula(formulas, item, (Formula){.attr = attr, .index = WHOLE});
}

// An axis is counted from the nearer end, where it is likeliest to be at other ranks too.
Item trace_shape(State *state, Value *tensor, Item shape) {
    Formulas *formulas = state->engine->formulas;
    if (!formulas || tensor->constant)
        return shape;
    shape = kept(formulas, shape);
    for (int i = 0; i < shape.count; i++) {
        Formula size = {FROM_SHAPE, .tensor = tensor, .index = i < shape.count / 2 ? i : i - shape.count};
        if (formulas->with_fixed_sizes || shape.items[i].kind == ITEM_DIM)
            ((Item *)shape.items)[i] = with_formula(formulas, shape.items[i], size);
    }
    Formula whole = {FROM_SHAPE, .tensor = tensor, .index = WHOLE};
    return formulas->with_fixed_sizes ? with_formula(formulas, shape, whole) : shape;
}

Item trace_arithmetic(State *state, OpId op, Item a, Item b, Item result) {
    if (!a.formula && !b.formula)
        return result;
    a = is_present(a) ? a : ABSENT; // which has no formula
    b = is_present(b) ? b : ABSENT;
    result.formula = 0;
    bool may_divide_by_zero = (op == OP_Div || op == OP_Mod) && b.kind == ITEM_DIM;
    if (may_divide_by_zero || !(item_is_number(result) || item_is_size(result)))
        return result;
    return with_formula(state->engine->formulas, result,
                        (Formula){FROM_ARITHMETIC, .op = op, .a = a, .b = b});
}

Value *trace_literal(State *state, Item item, Value *literal) {
    Formulas *formulas = state->engine->formulas;
    if (!formulas || !literal || !has_formula(item))
        return literal;
    if (!literal->constant) { // computed sizes may be shared with other readers
        Item copy =
            build_op(&state->head, OP_Identity, ONE_OUTPUT, ARGUMENTS({.item = item_of_value(literal)}));
        if (copy.kind != ITEM_VALUE)
            return literal;
        literal = copy.value;
    }
    item = kept(formulas, item);
    *place_for(formulas, &formulas->literals, literal) = arena_copy(formulas->arena, &item, 1, sizeof item);
    return literal;
}

void trace_attr(State *state, Node *node, const char *name, Item item) {
    Formulas *formulas = state->engine->formulas;
    if (!formulas || !has_formula(item))
        return;
    void **list = place_for(formulas, &formulas->attrs, node);
    *list =
        arena_copy(formulas->arena, &(GivenAttr){name, kept(formulas, item), *list}, 1, sizeof(GivenAttr));
}
