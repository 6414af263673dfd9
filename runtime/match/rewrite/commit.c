// The one place where a rewrite changes the graph.
#include "match/state.h"

// The part of the matched nodes' names that they share, up to a slash; else the root's name.
static const char *name_stem(State *state) {
    const char *root = node_label(state->root);
    size_t length = strlen(root);
    vec_each(matched, &state->matched) {
        const char *name = matched->node->name;
        size_t same = 0;
        while (name && same < length && name[same] == root[same])
            same++;
        length = name && !matched->shared ? same : length;
    }
    while (length && root[length - 1] != '/')
        length--;
    return length ? arena_strndup(state->scratch, root, length)
                  : arena_printf(state->scratch, "%.200s/", root);
}

static void name_new_nodes(State *state) {
    Node *first = first_new_node(state);
    const char *stem = first == state->root ? NULL : name_stem(state);
    for (Node *node = first; node != state->root; node = node->next) {
        // Selection keeps the name under which the site was reported.
        bool heir = state->root->name && node->next == state->root && state->matched.count == 1 &&
                    is_internal(state->engine, state->root) &&
                    text_equal(node->kind->name, state->root->kind->name);
        node->name = heir ? state->root->name
                          : model_fresh_name(state->model,
                                             arena_printf(state->scratch, "%s%s", stem, node->kind->name));
        node->fused = true;
    }
}

// Keeps `order` monotone where a reader now follows a later producer. The list itself is sorted afterwards.
static void push_readers_back(State *state, Node *start) {
    Nodes pending = {0};
    for (Node *node = start; node; node = pending.count ? vec_pop(&pending) : NULL)
        for (int i = 0; i < node->output_count; i++)
            for (Use *use = node_output_uses(node, i); use; use = use->next) {
                Node *reader = node_in_graph(use->node, node->graph);
                if (reader->order >= node->order)
                    continue;
                reader->order = node->order;
                vec_push(state->scratch, &pending, reader);
            }
}

static void restore_order(State *state, Item newer) {
    state->engine->unsorted = true;
    for (Node *node = first_new_node(state); node != state->root; node = node->next) {
        for (int i = 0; i < node->input_count; i++) {
            const Node *producer = node_input(node, i) ? node_input(node, i)->producer : NULL;
            if (producer && producer->graph == node->graph && producer->order > node->order)
                node->order = producer->order;
        }
        push_readers_back(state, node);
    }
    uint32_t pushed = model_new_mark(state->model);
    for (int i = 0; i < newer.count; i++) {
        Node *producer = newer.items[i].kind == ITEM_VALUE ? newer.items[i].value->producer : NULL;
        if (!producer || !producer->graph || producer->mark == pushed)
            continue;
        producer->mark = pushed;
        push_readers_back(state, producer);
    }
}

static void remove_if_dead(State *state, Node *start, SiteRecord *site) {
    Nodes pending = {0};
    for (Node *node = start; node; node = pending.count ? vec_pop(&pending) : NULL) {
        if (!node->graph || node_is_used(node))
            continue;
        for (int i = 0; i < node->input_count; i++)
            if (node_input(node, i) && node_input(node, i)->producer)
                vec_push(state->scratch, &pending, node_input(node, i)->producer);
        if (site)
            vec_push(state->model->arena, &site->replaced, node_label(node));
        node_remove(node);
    }
}

typedef struct {
    Use *use;
    Value *value;
} Move;

// The new nodes go on reading what they were given. All moves are listed first, since one value that is
// replaced may replace another.
static void move_readers(State *state, Item old, Item newer, const Nodes *made) {
    uint32_t is_new = model_new_mark(state->model);
    vec_each(node, made)
        (*node)->mark = is_new;
    Vec(Move) moves = {0};
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]) && old.items[i].value != newer.items[i].value)
            for_each_use(use, old.items[i].value)
                if (use->node->mark != is_new)
                    vec_push(state->scratch, &moves, (Move){use, newer.items[i].value});
    vec_each(move, &moves) {
        Node *reader = move->use->node;
        enqueue(state->engine, reader);
        node_set_input(reader, (int)(move->use - reader->inputs), move->value);
    }
    state->engine->moved_reads += moves.count;
}

// A value that is kept keeps its name. The writer sees to those of the graph's outputs.
static void pass_name(Value *old, Value *newer) {
    if (newer->name || old->uses)
        return;
    newer->name = old->name;
    newer->declared = newer->constant ? NULL : old->declared;
    // Its node lives on if another of its outputs is read.
    if (old->producer->output_count > 1)
        old->name = NULL;
}

// Whether a user's rule says one node in other operators.
static bool takes_apart(const State *state) {
    if (!state->rule || state->rule->in_library || state->matched.count != 1 || state->plan.keeps)
        return false;
    for (const Node *node = first_new_node(state); node != state->root; node = node->next)
        if (node->kind == state->root->kind)
            return false;
    return true;
}

static Nodes adopt_new_nodes(State *state, SiteRecord *site) {
    name_new_nodes(state);
    const Node *whole = takes_apart(state) ? state->root : state->root->part_of;
    Nodes made = {0};
    for (Node *node = first_new_node(state); node != state->root; node = node->next) {
        node->part_of = whole;
        enqueue(state->engine, node);
        vec_push(state->scratch, &made, node);
        if (site)
            vec_push(state->model->arena, &site->created, node->name);
    }
    return made;
}

// Whether a new node may read, or be read by, one on the wrong side of it.
static bool upsets_order(const State *state, Item old) {
    bool late = state->plan.keeps;
    for (int i = 0; i < old.count; i++)
        late |= is_present(old.items[i]) && old.items[i].value->producer != state->root;
    vec_each(matched, &state->matched)
        late |= matched->node != state->root && matched->node->order >= state->root->order;
    return late;
}

// A node that the arm kept is reported both as replaced and as created.
static void finish_with_kept(State *state, Item old, SiteRecord *site) {
    for (int i = 0; i < old.count; i++) {
        Node *node = is_present(old.items[i]) ? old.items[i].value->producer : NULL;
        if (!node || !node->graph || is_done_with(state, node))
            continue;
        finish_with(state, node);
        if (site) {
            vec_push(state->model->arena, &site->replaced, node_label(node));
            vec_push(state->model->arena, &site->created, node_label(node));
        }
    }
}

static bool changes_nothing(Item old, Item newer) {
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]) && old.items[i].value != newer.items[i].value)
            return false;
    return true;
}

void replace_values(State *state, Item old, Item newer) {
    Engine *engine = state->engine;
    SiteRecord site = {0}, *recorded = state->rule && engine->options->record_sites ? &site : NULL;
    prune_new_nodes(state, old, newer);
    Nodes made = adopt_new_nodes(state, recorded);
    state->plan.idle = changes_nothing(old, newer);
    move_readers(state, old, newer, &made);
    if (!state->plan.idle && upsets_order(state, old))
        restore_order(state, newer);
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]))
            pass_name(old.items[i].value, newer.items[i].value);
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]))
            remove_if_dead(state, old.items[i].value->producer, recorded);
    inherit_tags(state, &made);
    apply_tags(state);
    if (state->plan.keeps)
        finish_with_kept(state, old, recorded);
    for (size_t i = 0; state->rule && state->rule->rule->once && i < made.count; i++)
        finish_with(state, made.items[i]);
    release_spent_constants(state);
    engine->route = state->route;
    if (recorded)
        vec_push(state->model->arena, &record_of(engine, state->rule - engine->rules->rules)->sites, site);
}

void prune_new_nodes(State *state, Item old, Item newer) {
    uint32_t wanted = model_new_mark(state->model);
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]) && newer.items[i].value->producer)
            newer.items[i].value->producer->mark = wanted;
    for (Node *node = state->root->prev, *earlier; node != state->boundary; node = earlier) {
        earlier = node->prev;
        if (node->mark != wanted && !node_is_used(node))
            node_remove(node);
    }
}

Item replacement_values(State *state, Item old, Item replacements) {
    if (replacements.kind != ITEM_LIST || replacements.count < old.count)
        return UNKNOWN;
    Item *values, list = item_new_list(state, old.count, &values);
    for (int i = 0; i < old.count; i++) {
        Item item = replacements.items[i];
        if (!is_present(old.items[i]))
            continue;
        Value *value =
            item.kind > ITEM_UNKNOWN ? literal_value(state, item, type_of(old.items[i].value)->elem) : NULL;
        if (!value || !old.items[i].value->producer || old.items[i].value->graph != state->root->graph)
            return UNKNOWN;
        values[i] = item_of_value(value);
    }
    return list;
}

Item one_for_each(Match *m, Item old, Item values) {
    Item list = values.kind == ITEM_VALUE ? build_list(m, ARGUMENTS({.item = values})) : values;
    if (list.kind == ITEM_LIST && list.count != old.count)
        return UNBUILT(state_of(m), "the replacement has %d items in place of %d", list.count, old.count);
    return list;
}

static bool assumptions_are_granted(State *state) {
    vec_each(name, &state->engine->assumed)
        if (!model_grants(state->model, *name))
            return MISS(state, "guard", "it needs the assumption %s, which is withdrawn", *name);
    return true;
}

bool commit_values(State *state, Item old, Item newer) {
    if (!assumptions_are_granted(state) || !admit_new_nodes(state))
        return false;
    if (state->manner.trial)
        return true;
    if (!evaluate_folds(state))
        return false;
    vec_each(name, &state->engine->assumed)
        model_assumes(state->model, *name);
    replace_values(state, old, newer);
    return true;
}

bool match_commit(Match *m, Item old, Item replacements, bool keeps) {
    State *state = state_of(m);
    state->plan.keeps = keeps;
    if (old.count == 1 && lowers_all_parts(state, state->root)) {
        old = root_outputs(state);
        if (replacements.count && replacements.items[0].kind == ITEM_LIST)
            replacements = replacements.items[0];
    }
    Item newer = replacement_values(state, old, replacements);
    if (newer.kind != ITEM_LIST)
        return MISS(state, "arm", "%s",
                    state->plan.failure ? state->plan.failure : "the replacement is absent or not known");
    prune_new_nodes(state, old, newer);
    return may_replace(state, old) && keeps_types(state, old, newer) && forms_no_cycle(state, old, newer) &&
           frees_interior(state, old, newer) && commit_values(state, old, newer);
}
