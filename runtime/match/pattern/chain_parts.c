// The parts of a sum or product, and what the decision trees ask about them.
#include <float.h>

#include "match/pattern/chain.h"

bool is_sign(const Node *node) {
    return node && (node->op == OP_Neg || node->op == OP_Sub);
}

static int count_parts(Node *node, OpId chain, bool signs) {
    if (node->op == chain || (signs && node->op == OP_Neg))
        return node->input_count;
    if (chain == OP_Add || !elem_is_float(type_of(node->outputs[0])->elem))
        return chain == OP_Add && signs && node->op == OP_Sub ? 2 : 0;
    Item power = node->op == OP_Pow ? scalar_operand(node_input(node, 1), node) : UNKNOWN;
    for (int whole = 2; whole <= HIGHEST_POWER && item_is_number(power); whole++)
        if (item_real(power) == whole)
            return whole;
    return node->op == OP_Div ? 2 : node->op == OP_Reciprocal;
}

// Below the top, only a float with no other reader is opened: integers do not regroup.
int open_part(const State *state, Part part, OpId chain, bool signs, Part *parts) {
    Node *node = part.value->producer;
    if (!node || node->op == OP_OTHER || node->graph != state->root->graph || node->outputs[0] != part.value)
        return 0;
    if (part.reader && (part.repeated || part.value->uses->next || !elem_is_float(type_of(part.value)->elem)))
        return 0;
    int count = count_parts(node, chain, signs);
    bool power = node->op == OP_Pow;
    bool inverts_last = chain == OP_Add ? is_sign(node) : node->op == OP_Reciprocal || node->op == OP_Div;
    for (int i = 0; i < count; i++)
        parts[i] = (Part){node_input(node, power ? 0 : i), node,
                          part.inverse != (inverts_last && i == count - 1), power};
    return count;
}

Item negated_scalar(Item scalar) {
    if (scalar.kind == ITEM_INTEGER)
        return scalar.integer == INT64_MIN ? UNKNOWN : INTEGER(-scalar.integer);
    scalar.real = scalar.kind == ITEM_REAL ? -scalar.real : scalar.real;
    return scalar;
}

// Whether the type holds the number with fewer digits than usual.
static bool is_subnormal(double number, ElemType elem) {
    return fabs(number) < (elem == ELEM_FLOAT16 ? 0x1p-14 : elem == ELEM_DOUBLE ? DBL_MIN : FLT_MIN);
}

// A sum takes one scalar only: (x + big) - big is how a graph rounds.
Item merge_scalar(OpId chain, Item coefficient, Part part) {
    Item scalar = part.reader ? scalar_operand(part.value, part.reader) : UNKNOWN;
    if (!item_is_number(scalar) || (!is_present(coefficient) && !part.inverse))
        return scalar;
    if (chain == OP_Add || scalar.kind != ITEM_REAL)
        return chain == OP_Add && !is_present(coefficient) ? negated_scalar(scalar) : UNKNOWN;
    double so_far = is_present(coefficient) ? item_real(coefficient) : 1;
    scalar.real = part.inverse ? so_far / scalar.real : so_far * scalar.real;
    scalar.slack += coefficient.slack;
    bool loses_digits = is_present(coefficient) && is_subnormal(scalar.real, part.value->constant->elem);
    return isnormal(scalar.real) && !loses_digits ? scalar : UNKNOWN;
}

typedef Vec(Part) Parts;

// Every part that a reading of the chain at `node` can reach, level by level.
static Parts reachable_parts(State *state, Node *node, OpId chain) {
    Parts all = {0};
    vec_push(state->scratch, &all, (Part){.value = node->outputs[0]});
    size_t level_end = 1;
    for (size_t next = 0, level = 0; next < all.count && level < MAX_OPENED; next++) {
        Part parts[HIGHEST_POWER];
        int count = open_part(state, all.items[next], chain, true, parts);
        for (int i = 0; i < count; i++)
            vec_push(state->scratch, &all, parts[i]);
        if (next + 1 == level_end) {
            level_end = all.count;
            level++;
        }
    }
    return all;
}

Item chain_producers(Match *m, Item node, OpId chain) {
    Parts parts = reachable_parts(state_of(m), node.node, chain);
    Item *items, list = item_new_list(state_of(m), (int)parts.count - 1, &items);
    for (size_t i = 1; i < parts.count; i++)
        items[i - 1] = item_of_node(parts.items[i].value->producer);
    return list;
}

Item chain_coefficients(Match *m, Item node, OpId chain) {
    enum { MOST_SCALARS = 4 };
    Parts parts = reachable_parts(state_of(m), node.node, chain);
    Item *items, list = item_new_list(state_of(m), 1 << MOST_SCALARS, &items);
    list.count = 1; // the first stays absent
    vec_each(part, &parts) {
        if (!part->reader || !item_is_number(scalar_operand(part->value, part->reader)))
            continue;
        if (list.count == 1 << MOST_SCALARS)
            return UNKNOWN;
        for (int i = 0; i < list.count; i++)
            items[list.count + i] = merge_scalar(chain, items[i], *part);
        list.count *= 2;
    }
    return list;
}
