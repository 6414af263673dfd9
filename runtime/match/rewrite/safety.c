// What the engine checks of every rewrite, so that no rule has to.
#include "match/state.h"

static bool is_listed(Item list, const Value *value) {
    for (int i = 0; i < list.count; i++)
        if (is_present(list.items[i]) && list.items[i].value == value)
            return true;
    return false;
}

// Nothing but its signature says what an operator without a body gives, so an open signature is believed.
static bool is_taken_on_trust(const State *state, Value *value) {
    const DeclaredOp *declared = value->producer ? declared_op(state->engine, value->producer->op) : NULL;
    return declared && !declared->body && type_of(value)->rank == RANK_UNKNOWN;
}

// Inference may know a node's sizes better than its parts', or name them afresh, and a refusal here would
// refuse the model. So the library's lowering rules are believed, like bodies, unless they are proved wrong.
static bool is_believed(const State *state, const Type *before, const Type *after) {
    if (!state->manner.lowering || !state->rule || !state->rule->in_library)
        return false;
    for (int i = 0; before->rank == after->rank && i < before->rank; i++)
        if (dim_differs(state->model, before->dims[i], after->dims[i]))
            return false;
    return before->rank == after->rank || after->rank == RANK_UNKNOWN;
}

bool keeps_types(State *state, Item old, Item newer) {
    for (int i = 0; i < old.count; i++) {
        if (!is_present(old.items[i]))
            continue;
        Value *value = newer.items[i].value;
        const Type *before = type_of(old.items[i].value), *after = type_of(value);
        bool same_elem = !before->elem || before->elem == after->elem;
        if (same_elem && is_taken_on_trust(state, value))
            value->type = *before;
        else if (same_elem && is_believed(state, before, after))
            continue;
        else if (before->rank == RANK_UNKNOWN ? !same_elem : !type_equal(state->model, before, after))
            return MISS(state, "arm", "the replacement is %s, which is not known to be the original's %s",
                        type_text(state->model, state->scratch, after),
                        type_text(state->model, state->scratch, before));
    }
    return true;
}

typedef struct {
    State *state;
    Item old;
    uint32_t earliest, seen;
    Nodes pending;
    bool found;
} CycleSearch;

static void reach(CycleSearch *search, const Value *value) {
    Node *node = value ? value->producer : NULL;
    search->found |= node && is_listed(search->old, value);
    if (!node || node->graph != search->state->root->graph || node->order < search->earliest ||
        node->mark == search->seen)
        return;
    node->mark = search->seen;
    vec_push(search->state->scratch, &search->pending, node);
}

static void reach_inputs(CycleSearch *search, const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        reach(search, node_input(node, i));
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(node, i)); i++) {
        reach_inputs(search, inner->sink);
        for_each_node(nested, inner)
            reach_inputs(search, nested);
    }
}

// No replacement may depend on a replaced value. Only nodes as late as the earliest of those can.
bool forms_no_cycle(State *state, Item old, Item newer) {
    CycleSearch search = {
        .state = state, .old = old, .earliest = state->root->order, .seen = model_new_mark(state->model)};
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]) && old.items[i].value->producer->order < search.earliest)
            search.earliest = old.items[i].value->producer->order;
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]))
            reach(&search, newer.items[i].value);
    while (search.pending.count && !search.found)
        reach_inputs(&search, vec_pop(&search.pending));
    return !search.found || MISS(state, "cycle", "the replacement would depend on a value that it replaces");
}

typedef struct {
    State *state;
    uint32_t dying, kept; // marks
    int visits;
} Interior;

static void keep(Interior *interior, Node *node) {
    if (!node || node->mark != interior->dying)
        return;
    node->mark = interior->kept;
    for (int i = 0; i < node->input_count; i++)
        if (node_input(node, i))
            keep(interior, node_input(node, i)->producer);
}

enum { MAX_DYING_READERS = 64 };

// Shape arithmetic and duplicates that feed only the match go with it.
static bool dies(Interior *interior, Node *reader) {
    if (reader->mark == interior->dying)
        return true;
    if (reader->mark == interior->kept || reader->op == OP_RETURN || ++interior->visits > MAX_DYING_READERS)
        return false;
    for (int i = 0; i < reader->output_count; i++)
        for (const Use *use = reader->outputs[i] ? reader->outputs[i]->uses : NULL; use; use = use->next)
            if (!dies(interior, use->node))
                return false;
    reader->mark = interior->dying;
    return true;
}

static void mark_kept(Interior *interior, Item old, Item newer) {
    State *state = interior->state;
    // A trial sees the graph as it will be once the attempts that wait for it are committed.
    for (const State *asker = state->engine->state; state->manner.trial && asker != state; asker = asker->nested)
        vec_each(matched, &asker->matched)
            if (!matched->shared)
                matched->node->mark = interior->dying;
    vec_each(matched, &state->matched)
        matched->node->mark = interior->dying;
    vec_each(matched, &state->matched)
        if (matched->shared)
            keep(interior, matched->node);
    for (Node *node = first_new_node(state); node != state->root; node = node->next) {
        node->mark = interior->dying;
        keep(interior, node);
    }
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]))
            keep(interior, newer.items[i].value->producer);
}

static bool is_freed(Interior *interior, Value *value) {
    State *state = interior->state;
    for_each_use(use, value) {
        interior->visits = 0;
        if (use->node->op == OP_RETURN)
            return MISS(state, "reader", "%s is also a graph output", item_text(state, item_of_value(value)));
        if (!dies(interior, use->node))
            return MISS(state, "reader", "%s is also read by %s", item_text(state, item_of_value(value)),
                        item_text(state, item_of_node(use->node)));
    }
    return true;
}

static bool any_is_read(Item values) {
    for (int i = 0; i < values.count; i++)
        if (is_present(values.items[i]) && values.items[i].value->uses)
            return true;
    return false;
}

// A rewrite that left matched nodes running would compute their results twice.
bool frees_interior(State *state, Item old, Item newer) {
    // A node that stays for its other outputs would be rewritten without end. One on trial has no readers
    // yet.
    if (!state->manner.trial && !any_is_read(old))
        return MISS(state, "reader", "nothing reads what the arm replaces");
    Interior interior = {.state = state, .dying = model_new_mark(state->model)};
    interior.kept = model_new_mark(state->model);
    mark_kept(&interior, old, newer);
    vec_each(matched, &state->matched) {
        const Node *node = matched->node;
        for (int i = 0; node->mark == interior.dying && i < node->output_count; i++)
            if (node->outputs[i] && !is_listed(old, node->outputs[i]) &&
                !is_freed(&interior, node->outputs[i]))
                return false;
    }
    return true;
}

bool is_read_outside(Match *m, Item value) {
    for (const Use *use = is_present(value) ? value.value->uses : NULL; use; use = use->next) {
        bool inside = false;
        vec_each(matched, &state_of(m)->matched)
            inside |= matched->node == use->node;
        if (!inside)
            return true;
    }
    return false;
}
