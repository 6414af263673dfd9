// Matching constants: scalars, and how near a number must be.
#include "match/state.h"

static const double DEFAULT_TOLERANCE = 1e-5;

static bool raises_rank(Value *scalar, const Node *reader) {
    for (int i = 0; i < reader->input_count; i++) {
        Value *other = node_input(reader, i);
        if (other && other != scalar && type_of(other)->rank >= scalar->constant->rank)
            return false;
    }
    return scalar->constant->rank > 0;
}

Item scalar_operand(Value *value, const Node *reader) {
    const Tensor *tensor = value ? value->constant : NULL;
    if (!tensor || tensor->count != 1 || (reader && raises_rank(value, reader)))
        return UNKNOWN;
    return item_of_element(tensor, 0);
}

// The number in a one-element constant; anything else is returned as it is.
static Item item_scalar(Match *m, Item item) {
    if (item.kind != ITEM_VALUE)
        return item;
    Item scalar = scalar_operand(item.value, NULL);
    if (!item_is_number(scalar))
        return item;
    vec_each(matched, &state_of(m)->matched)
        for (int i = 0; i < matched->node->input_count; i++)
            if (node_input(matched->node, i) == item.value && raises_rank(item.value, matched->node))
                return item;
    return scalar;
}

static bool is_near(Item found, double wanted, double tolerance) {
    double gap = fabs(item_real(found) - wanted);
    return item_real(found) == wanted || (isfinite(wanted) && gap <= tolerance * fabs(wanted));
}

// In `c * f(x / c)` the model may hold c and its rounded reciprocal. Only a quotient has no slack of its own.
static bool is_rounded_quotient(Item a, Item b) {
    return a.kind == ITEM_REAL && b.kind == ITEM_REAL && (a.slack == 0 || b.slack == 0) &&
           is_near(a, b.real, a.slack + b.slack);
}

bool match_scalar(Match *m, int slot, Item item) {
    Item scalar = item_scalar(m, item);
    if (is_present(scalar) && !item_is_number(scalar))
        return MISS(state_of(m), "constant", "expected a scalar for %s, found %s",
                    slot_name(state_of(m), slot), item_text(state_of(m), item));
    Item held = m->slots[slot];
    if (!item_is_number(held) || !item_is_number(scalar))
        return match_same(m, slot, scalar);
    return is_true(item_equal(state_of(m), held, scalar)) || is_rounded_quotient(held, scalar) ||
           MISS(state_of(m), "constant", "expected %s again, which is %s; found %s",
                slot_name(state_of(m), slot), item_text(state_of(m), held), item_text(state_of(m), scalar));
}

static double rounding_of(Item found) {
    return found.kind == ITEM_REAL ? fmax(DEFAULT_TOLERANCE, found.slack) : 0;
}

bool match_number(Match *m, Item found, Item expected, double tolerance) {
    Item number = item_scalar(m, found);
    if (item_is_number(number) && item_is_number(expected)) {
        // Nobody writes all the digits of a float such as -3.4028235e38.
        bool whole = item_real(expected) == floor(item_real(expected)) &&
                     (number.kind != ITEM_REAL || fabs(item_real(expected)) < 1e15);
        if (tolerance < 0 && whole
                ? is_true(item_equal(state_of(m), number, expected))
                : is_near(number, item_real(expected), tolerance < 0 ? rounding_of(number) : tolerance))
            return true;
    }
    return MISS(state_of(m), "constant", "expected %s, found %s", item_text(state_of(m), expected),
                item_text(state_of(m), number));
}

bool match_constant(Match *m, Item value) {
    return (value.kind == ITEM_VALUE && value.value->constant) ||
           MISS(state_of(m), "constant", "%s: %s is not a constant",
                state_of(m)->routine->steps[m->step].text, item_text(state_of(m), value));
}

Item operand_numbers(Match *m, Item node, int index) {
    Item *items, list = item_new_list(state_of(m), index < 0 ? 2 : 1, &items);
    for (int i = 0; i < list.count; i++)
        items[i] = scalar_operand(node_input(node.node, index < 0 ? i : index), NULL);
    return list;
}

// Twice the tolerance, since the tree multiplies scalars in another order than the matcher.
bool may_lie_in(Item numbers, double low, double high) {
    for (int i = 0; i < numbers.count; i++) {
        Item number = numbers.items[i];
        if (item_is_number(number) &&
            is_near(number, fmin(fmax(item_real(number), low), high), 2 * rounding_of(number)))
            return true;
    }
    return numbers.kind == ITEM_UNKNOWN;
}
