// What the engine checks of every rewrite, so that no rule has to.
#include "match/rewrite/ancestry.h"

// Gives a new mark to the values whose readers will read something else.
static uint32_t mark_replaced(State *state, Item old, Item newer) {
    uint32_t mark = model_new_mark(state->model);
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]) && (!state->plan.keeps || old.items[i].value != newer.items[i].value))
            old.items[i].value->mark = mark;
    return mark;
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

// No replacement may depend on a replaced value. Only nodes as late as the earliest of those can.
// An arm that names such a value may read it, for its own nodes are not led to the replacement.
bool forms_no_cycle(State *state, Item old, Item newer) {
    uint32_t earliest = state->root->order;
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]) && old.items[i].value->producer->order < earliest)
            earliest = old.items[i].value->producer->order;
    Ancestry search = ancestry_start(state, earliest);
    uint32_t replaced = mark_replaced(state, old, newer);
    search.sought = state->plan.keeps ? 0 : replaced;
    for (Node *node = first_new_node(state); node != state->root; node = node->next)
        node->mark = search.seen;
    for (Node *node = first_new_node(state); node != state->root; node = node->next)
        ancestry_add_inputs(&search, node);
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]))
            ancestry_add(&search, newer.items[i].value);
    search.sought = replaced;
    return !ancestry_finds(&search) ||
           MISS(state, "cycle", "the replacement would depend on a value that it replaces");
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
        for (const Use *use = node_output_uses(reader, i); use; use = use->next)
            if (!dies(interior, use->node))
                return false;
    reader->mark = interior->dying;
    return true;
}

static void mark_kept(Interior *interior, Item old, Item newer) {
    State *state = interior->state;
    // A trial sees the graph as it will be once the attempts that wait for it are committed.
    for (const State *asker = state->engine->state; state->manner.trial && asker != state;
         asker = asker->nested) {
        vec_each(matched, &asker->matched)
            if (!matched->shared)
                matched->node->mark = interior->dying;
        // Nothing reads their new nodes yet, but they will stay.
        for (Node *node = first_new_node(asker); node != asker->root; node = node->next)
            node->mark = interior->kept;
    }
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

const char *outside_use_text(State *state, const Use *use) {
    const char *value = item_text(state, item_of_value(use->value));
    return use->node->op == OP_RETURN ? arena_printf(state->scratch, "%s is also a graph output", value)
                                      : arena_printf(state->scratch, "%s is also read by %s", value,
                                                     item_text(state, item_of_node(use->node)));
}

static bool is_freed(Interior *interior, Value *value) {
    for_each_use(use, value) {
        interior->visits = 0;
        if (!dies(interior, use->node))
            return MISS(interior->state, "reader", "%s", outside_use_text(interior->state, use));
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
    uint32_t replaced = mark_replaced(state, old, newer);
    vec_each(matched, &state->matched) {
        const Node *node = matched->node;
        for (int i = 0; node->mark == interior.dying && i < node->output_count; i++)
            if (node->outputs[i] && node->outputs[i]->mark != replaced &&
                !is_freed(&interior, node->outputs[i]))
                return false;
    }
    return true;
}

// A trial asks whether a node can be got rid of, which keeping it does not answer.
bool may_replace(State *state, Item old) {
    if (state->plan.keeps && state->manner.trial)
        return MISS(state, "arm", "the arm keeps the node");
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]) && is_done_with(state, old.items[i].value->producer))
            return MISS(state, "arm", "the rule has made or kept %s already",
                        item_text(state, item_of_node(old.items[i].value->producer)));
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
