// Reads a sum with minus signs in just the form that the rule gives it: each Sub and Neg where it stands.
#include "match/pattern/chain.h"

// A reading, of the terms so far.
typedef struct {
    Item coefficient;
    Readings terms, rest;
} Partial;
typedef Vec(Partial) Partials;

static void append(Arena *arena, Readings *to, Readings more) {
    to->capacity = to->count; // others may share its items
    vec_each(item, &more)
        vec_push(arena, to, *item);
}

static Readings items_of(Item list, int first, int end) {
    return (Readings){(Item *)list.items + first, (size_t)(end - first), (size_t)(end - first)};
}

// A term that never counts is the place of the scalar.
static void read_operands(State *state, Item value, const Chain *link, Readings *readings) {
    Node *node = value.kind == ITEM_VALUE ? value.value->producer : NULL;
    if (!node || node->op != link->op || node->graph != state->root->graph)
        return;
    Item *items, reading = item_new_list(state, link->term_count + 2, &items);
    for (int i = 0; i < link->term_count; i++)
        if (link->terms[i].count != TERM_NEVER)
            items[1 + i] = item_of_value(node_input(node, i));
        else if (!item_is_number(items[0] = scalar_operand(node_input(node, i), node)))
            return;
    items[1 + link->term_count] = (Item){.kind = ITEM_NODE, .shared = link->shared, .node = node};
    vec_push(state->scratch, readings, reading);
}

static Partials extend(State *state, Partial so_far, Item value, const Chain *link, bool *whole);

static Partials extend_by_term(State *state, Partials partials, Item value, const ChainTerm *term,
                               bool *whole) {
    Partials longer = {0};
    vec_each(partial, &partials) {
        Partials own =
            term->inner ? extend(state, *partial, value, term->inner, whole) : (Partials){partial, 1, 1};
        if (!term->inner && term->count != TERM_NEVER)
            append(state->scratch, &partial->terms, (Readings){&value, 1, 1});
        vec_each(each, &own)
            vec_push(state->scratch, &longer, *each);
        *whole &= longer.count <= MAX_CHAIN_STEPS;
        if (!*whole)
            break;
    }
    return longer;
}

static Partials extend(State *state, Partial so_far, Item value, const Chain *link, bool *whole) {
    Readings readings = {0};
    if (link->op == OP_Add)
        *whole &= read_unsigned(state, value, link, &readings);
    else
        read_operands(state, value, link, &readings);
    Partials all = {0};
    vec_each(reading, &readings) {
        Partial partial = so_far;
        partial.coefficient = or_else(reading->items[0], so_far.coefficient);
        append(state->scratch, &partial.rest, items_of(*reading, 1 + link->term_count, reading->count));
        Partials own = {&partial, 1, 1};
        for (int i = 0; i < link->term_count; i++)
            own = extend_by_term(state, own, reading->items[1 + i], &link->terms[i], whole);
        vec_each(each, &own)
            vec_push(state->scratch, &all, *each);
    }
    return all;
}

bool read_as_written(State *state, Item value, const Chain *written, Readings *readings) {
    bool whole = true;
    Partials partials = extend(state, (Partial){.coefficient = ABSENT}, value, written, &whole);
    vec_each(partial, &partials) {
        Readings items = {&partial->coefficient, 1, 1};
        append(state->scratch, &items, partial->terms);
        append(state->scratch, &items, partial->rest);
        vec_push(state->scratch, readings,
                 (Item){.kind = ITEM_LIST, .count = (int)items.count, .items = items.items});
    }
    return whole;
}
