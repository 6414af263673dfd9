// Built-in arithmetic. On tensors it adds nodes; on lists it goes item by item.
#include "match/functions/formulas.h"
#include "match/state.h"

static Item on_reals(OpId op, double a, double b) {
    return REAL(op == OP_Add   ? a + b
                : op == OP_Sub ? a - b
                : op == OP_Mul ? a * b
                : op == OP_Div ? a / b
                               : fmod(a, b));
}

// Division is exact, so a quotient that is not whole is a real.
static Item on_integers(OpId op, int64_t a, int64_t b) {
    int64_t result;
    if (op == OP_Div || op == OP_Mod) {
        if (!b || a == INT64_MIN)
            return UNKNOWN;
        return op == OP_Mod ? INTEGER(a % b) : a % b ? REAL((double)a / (double)b) : INTEGER(a / b);
    }
    bool overflows = op == OP_Add   ? __builtin_add_overflow(a, b, &result)
                     : op == OP_Sub ? __builtin_sub_overflow(a, b, &result)
                                    : __builtin_mul_overflow(a, b, &result);
    return overflows ? UNKNOWN : INTEGER(result);
}

static Item on_sizes(Model *model, OpId op, Dim a, Dim b) {
    if (op != OP_Div && op != OP_Mod)
        return item_of_dim(model, (op == OP_Add ? dim_add : op == OP_Sub ? dim_sub : dim_mul)(model, a, b));
    Dim quotient = dim_div(model, a, b);
    if (!dim_equal(model, dim_mul(model, quotient, b), a))
        return UNKNOWN;
    return op == OP_Div ? item_of_dim(model, quotient) : INTEGER(0);
}

static Item arithmetic(Match *m, OpId op, Item a, Item b);

static Item on_lists(Match *m, OpId op, Item a, Item b) {
    bool many_a = a.kind == ITEM_LIST, many_b = b.kind == ITEM_LIST;
    if (many_a && many_b && a.count != b.count)
        return UNKNOWN;
    Item *items, list = item_new_list(state_of(m), many_a ? a.count : b.count, &items);
    for (int i = 0; i < list.count; i++)
        items[i] = arithmetic(m, op, many_a ? a.items[i] : a, many_b ? b.items[i] : b);
    return list;
}

static Item arithmetic(Match *m, OpId op, Item a, Item b) {
    Model *model = state_of(m)->model;
    if (!is_present(b)) // an absent term or factor is left out
        return a;
    if (!is_present(a))
        return op == OP_Add || op == OP_Mul ? b
               : op == OP_Sub               ? CALL(negate, b)
                                            : arithmetic(m, op, INTEGER(1), b);
    if (a.kind == ITEM_VALUE || b.kind == ITEM_VALUE)
        return build_op(m, op, ONE_OUTPUT, ARGUMENTS({.item = a}, {.item = b}));
    if (a.kind == ITEM_LIST || b.kind == ITEM_LIST)
        return on_lists(m, op, a, b);
    Item result = a.kind == ITEM_INTEGER && b.kind == ITEM_INTEGER ? on_integers(op, a.integer, b.integer)
                  : item_is_number(a) && item_is_number(b)
                      ? on_reals(op, item_real(a), item_real(b))
                      : on_sizes(model, op, item_dim(model, a), item_dim(model, b));
    return trace_arithmetic(state_of(m), op, a, b, result);
}

Item fuse_add(Match *m, const Item *args) {
    return arithmetic(m, OP_Add, args[0], args[1]);
}

Item fuse_subtract(Match *m, const Item *args) {
    return arithmetic(m, OP_Sub, args[0], args[1]);
}

Item fuse_multiply(Match *m, const Item *args) {
    return arithmetic(m, OP_Mul, args[0], args[1]);
}

Item fuse_divide(Match *m, const Item *args) {
    return arithmetic(m, OP_Div, args[0], args[1]);
}

Item fuse_remainder(Match *m, const Item *args) {
    return arithmetic(m, OP_Mod, args[0], args[1]);
}

Item fuse_negate(Match *m, const Item *args) {
    if (args[0].kind == ITEM_VALUE)
        return build_op(m, OP_Neg, ONE_OUTPUT, ARGUMENTS({.item = args[0]}));
    return is_present(args[0]) ? arithmetic(m, OP_Mul, args[0], INTEGER(-1)) : ABSENT;
}

static Item reduce(Match *m, OpId op, Item list) {
    if (list.kind != ITEM_LIST)
        return is_present(list) ? UNKNOWN : ABSENT;
    Item total = ABSENT;
    for (int i = 0; i < list.count; i++)
        total = arithmetic(m, op, total, list.items[i]);
    return list.count ? total : INTEGER(op == OP_Mul);
}

Item fuse_sum(Match *m, const Item *args) {
    return reduce(m, OP_Add, args[0]);
}

Item fuse_product(Match *m, const Item *args) {
    return reduce(m, OP_Mul, args[0]);
}

Item fuse_sqrt(Match *m, const Item *args) {
    Item root = item_is_number(args[0]) ? REAL(sqrt(item_real(args[0]))) : UNKNOWN;
    return trace_arithmetic(state_of(m), OP_Sqrt, args[0], ABSENT, root);
}

Item fuse_abs(Match *m, const Item *args) {
    return CALL(max, args[0], CALL(negate, args[0]));
}

// Of two numbers, one of which may be absent, or of a list.
static Item extreme(Match *m, bool least, Item a, Item b) {
    if (a.kind == ITEM_LIST) {
        for (int i = 0; i < a.count; i++)
            b = extreme(m, least, a.items[i], b);
        return b;
    }
    if (!is_present(a) || !is_present(b))
        return is_present(a) ? a : b;
    Item ordered = CALL(at_most, a, b);
    Item chosen = ordered.kind == ITEM_UNKNOWN ? UNKNOWN : is_true(ordered) == least ? a : b;
    return trace_arithmetic(state_of(m), least ? OP_Min : OP_Max, a, b, chosen);
}

Item fuse_min(Match *m, const Item *args) {
    return extreme(m, true, args[0], args[1]);
}

Item fuse_max(Match *m, const Item *args) {
    return extreme(m, false, args[0], args[1]);
}
