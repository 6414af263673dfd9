// Slots, the trail and choice points.
#include "match/state.h"

#include "graph/attr.h"

State *state_enter(Engine *engine, const Routine *routine, Node *root) {
    Model *model = engine->model;
    State *outer = engine->active, **place = outer ? &outer->nested : &engine->state;
    if (!*place) {
        *place = NEW(model->arena, State);
        **place = (State){.engine = engine, .model = model, .scratch = arena_new(model->arena)};
    }
    State *state = *place;
    arena_reset(state->scratch);
    state->routine = routine;
    state->head.slots = NEW_ARRAY(state->scratch, Item, (size_t)routine->slot_count + 1);
    state->head.slots[0] = item_of_node(root);
    state->root = root;
    state->boundary = root->op == OP_RETURN ? root->graph->last : root->prev;
    state->max_opset = engine->options->max_opset;
    state->stated_opset = engine->options->max_opset;
    state->rule = NULL;
    state->first_item = NULL;
    state->manner = (Manner){0};
    state->signs = SIGNS_CLOSED;
    state->refusal = (Refusal){0};
    state->questions = state->route.count = 0;
    state->tracing = outer && outer->tracing;
    state->structure_done = false;
    state->backtracks = 0;
    state->trail.count = state->choices.count = state->matched.count = 0;
    state->plan = (Plan){0};
    state->miss = (Miss){0};
    state->cut_short = NULL;
    for (int i = 0; i < KEPT_SHAPES; i++)
        state->shapes[i].dims = NULL;
    state->unproved[0] = NULL;
    return engine->active = state;
}

void state_leave(Engine *engine, State *state) {
    State *outer = state == engine->state ? NULL : engine->state;
    while (outer && outer->nested != state)
        outer = outer->nested;
    engine->active = outer;
}

Node *first_new_node(const State *state) {
    return state->boundary ? state->boundary->next : state->root->graph->first;
}

void discard_new_nodes(State *state) {
    // Most attempts build nothing, which the root shows without a visit to its neighbour.
    bool any = state->root->op == OP_RETURN || state->root->prev != state->boundary;
    for (Node *node; any && (node = first_new_node(state)) && node != state->root;)
        node_remove(node);
    state->plan = (Plan){0};
}

// Only a match with a long list has more nodes, and there listing one twice costs less than the search.
enum { SEARCHED_NODES = 256 };

void add_matched(State *state, Node *node, bool shared) {
    for (size_t i = 0; i < state->matched.count && i < SEARCHED_NODES; i++)
        if (state->matched.items[i].node == node)
            return;
    vec_push(state->model->arena, &state->matched, (Matched){node, shared});
}

void rely_on(State *state, const char *assumption) {
    vec_push(state->model->arena, &state->engine->assumed, assumption);
}

void match_choice(Match *m, int label) {
    State *state = state_of(m);
    vec_push(state->model->arena, &state->choices,
             (Choice){label, state->structure_done, state->trail.count, state->matched.count,
                      state->engine->assumed.count});
}

int match_backtrack(Match *m) {
    State *state = state_of(m);
    discard_new_nodes(state);
    if (!state->choices.count)
        return 0;
    if (++state->backtracks > MAX_BACKTRACKS)
        return miss_limit(state, "steps back", MAX_BACKTRACKS);
    Choice choice = vec_pop(&state->choices);
    while (state->trail.count > choice.trail) {
        const Undo *undo = &vec_pop(&state->trail);
        m->slots[undo->slot] = undo->was;
    }
    state->matched.count = choice.matched;
    state->engine->assumed.count = choice.assumed;
    state->structure_done = choice.structure_done;
    state->unproved[0] = NULL;
    return choice.label;
}

__attribute__((noinline)) static void set_and_grow_trail(State *state, int slot, Item item) {
    vec_push(state->model->arena, &state->trail, (Undo){slot, state->head.slots[slot]});
    state->head.slots[slot] = item;
}

void match_set(Match *m, int slot, Item item) {
    State *state = state_of(m);
    if (state->trail.count == state->trail.capacity && state->choices.count) {
        set_and_grow_trail(state, slot, item);
        return;
    }
    if (state->choices.count)
        state->trail.items[state->trail.count++] = (Undo){slot, m->slots[slot]};
    m->slots[slot] = item;
}

enum { DUPLICATE_DEPTH = 3, SMALL_CONSTANT_BYTES = 256 };

// Exporters repeat subexpressions; two copies are one value.
static bool are_duplicates(const Value *a, const Value *b, int depth) {
    if (a == b || !a || !b)
        return a == b;
    if (a->constant && b->constant)
        return a->constant->bytes <= SMALL_CONSTANT_BYTES && tensor_equal(a->constant, b->constant);
    const Node *x = a->producer, *y = b->producer;
    if (!depth || !x || !y || x->outputs[0] != a || y->outputs[0] != b || x->input_count != y->input_count ||
        !node_same_operation(x, y))
        return false;
    for (int i = 0; i < x->input_count; i++)
        if (!are_duplicates(node_input(x, i), node_input(y, i), x->input_count > 3 ? 0 : depth - 1))
            return false;
    return true;
}

// Kept apart so that binding, which is far more common, does not pay for its frame.
__attribute__((noinline)) static bool is_held(State *state, int slot, Item item) {
    Item held = state->head.slots[slot];
    if (item.kind == ITEM_UNKNOWN)
        return MISS(state, "unknown", "%s is not known", slot_name(state, slot));
    // An attribute gives an element type as an integer, which a message should not.
    if (held.kind == ITEM_ELEM && item_elem(item))
        item.kind = ITEM_ELEM;
    bool values = held.kind == ITEM_VALUE && item.kind == ITEM_VALUE;
    Item same = values ? TRUTH(are_duplicates(held.value, item.value, DUPLICATE_DEPTH))
                       : item_equal(state, held, item);
    if (same.kind == ITEM_UNKNOWN)
        return MISS(state, "unknown", "%s is %s, which is not known to equal %s", slot_name(state, slot),
                    item_text(state, held), item_text(state, item));
    return is_true(same) || MISS(state, state->structure_done ? "shape" : "structure",
                                 "expected %s again, which is %s; found %s", slot_name(state, slot),
                                 item_text(state, held), item_text(state, item));
}

bool match_same(Match *m, int slot, Item item) {
    if (item.kind == ITEM_UNKNOWN || m->slots[slot].kind != ITEM_UNBOUND)
        return is_held(state_of(m), slot, item);
    match_set(m, slot, is_present(item) ? item : ABSENT);
    return true;
}

Item list_part(Item list, int first, int but) {
    return (Item){.kind = ITEM_LIST, .count = list.count - first - but, .items = list.items + first};
}

static Item take_head(Match *m, int slot) {
    Item list = m->slots[slot];
    match_set(m, slot, list_part(list, 1, 0));
    return list.items[0];
}

// After its `count` items, a solution lists the nodes that it went through and the assumptions that it needs.
void match_next(Match *m, int label, int solutions, int first, int count) {
    Item solution = take_head(m, solutions);
    if (m->slots[solutions].count)
        match_choice(m, label);
    for (int i = 0; i < count; i++)
        match_set(m, first + i, solution.items[i]);
    for (int i = count; i < solution.count; i++)
        if (solution.items[i].kind == ITEM_TEXT)
            rely_on(state_of(m), solution.items[i].text);
        else
            add_matched(state_of(m), solution.items[i].node, solution.items[i].shared);
}

bool match_each(Match *m, int list, int element, int end) {
    if (!m->slots[list].count)
        return false;
    match_set(m, element, take_head(m, list));
    for (int slot = element + 1; slot < end; slot++)
        match_set(m, slot, (Item){0});
    return true;
}

// The list has room up to the next power of two. What lies past its end was left by backtracking.
Item list_append(Match *m, Item list, Item item) {
    Item *items = (Item *)list.items;
    if (!(list.count & (list.count - 1))) {
        item_new_list(state_of(m), list.count ? 2 * list.count : 1, &items);
        for (int i = 0; i < list.count; i++)
            items[i] = list.items[i];
    }
    items[list.count] = item;
    return (Item){.kind = ITEM_LIST, .count = list.count + 1, .items = items};
}

void match_collect(Match *m, int list, int element) {
    match_set(m, list, list_append(m, m->slots[list], or_else(m->slots[element], ABSENT)));
    match_set(m, element, (Item){0});
}

void match_structure_done(Match *m) {
    state_of(m)->structure_done = true;
}

bool match_return(Match *m, Item values) {
    state_of(m)->returned = values;
    return values.kind == ITEM_LIST;
}
