// Built-in comparison and logic, in which what is not proved is unknown.
#include "match/state.h"

// A target's clause cannot declare an operand a scalar, so there a constant may be compared with a number.
static Item comparable(const State *state, Item item, Item other) {
    bool is_read = !state->rule && item.kind == ITEM_VALUE && item_is_number(other);
    return is_read ? scalar_operand(item.value, NULL) : item;
}

Item fuse_equal(Match *m, const Item *args) {
    State *state = state_of(m);
    return item_equal(state, comparable(state, args[0], args[1]), comparable(state, args[1], args[0]));
}

Item fuse_not_equal(Match *m, const Item *args) {
    return CALL(not, fuse_equal(m, args));
}

Item fuse_at_most(Match *m, const Item *args) {
    Model *model = state_of(m)->model;
    Item a = args[0], b = args[1];
    if (a.kind == ITEM_INTEGER && b.kind == ITEM_INTEGER)
        return TRUTH(a.integer <= b.integer);
    if (item_is_number(a) && item_is_number(b))
        return isunordered(item_real(a), item_real(b)) ? UNKNOWN : TRUTH(item_real(a) <= item_real(b));
    if (!item_is_size(a) || !item_is_size(b))
        return UNKNOWN;
    Dim x = item_dim(model, a), y = item_dim(model, b);
    if (dim_at_most(model, x, y))
        return TRUTH(true);
    return dim_at_most(model, dim_add(model, y, dim_constant(model, 1)), x) ? TRUTH(false) : UNKNOWN;
}

Item fuse_at_least(Match *m, const Item *args) {
    return CALL(at_most, args[1], args[0]);
}

Item fuse_less(Match *m, const Item *args) {
    return CALL(not, fuse_at_least(m, args));
}

Item fuse_greater(Match *m, const Item *args) {
    return CALL(not, fuse_at_most(m, args));
}

Item fuse_not(Match *m, const Item *args) {
    (void)m;
    return args[0].kind == ITEM_TRUTH ? TRUTH(!args[0].integer) : UNKNOWN;
}

Item fuse_or(Match *m, const Item *args) {
    (void)m;
    if (is_true(args[0]) || is_true(args[1]))
        return TRUTH(true);
    return args[0].kind == ITEM_TRUTH && args[1].kind == ITEM_TRUTH ? TRUTH(false) : UNKNOWN;
}

Item fuse_and(Match *m, const Item *args) {
    return CALL(not, CALL(or, CALL(not, args[0]), CALL(not, args[1])));
}

Item fuse_in(Match *m, const Item *args) {
    Item found = args[1].kind == ITEM_LIST ? TRUTH(false) : UNKNOWN;
    for (int i = 0; args[1].kind == ITEM_LIST && i < args[1].count; i++)
        found = CALL(or, found, CALL(equal, args[0], args[1].items[i]));
    return found;
}

Item fuse_proved(Match *m, const Item *args) {
    (void)m;
    return TRUTH(is_true(args[0]));
}
