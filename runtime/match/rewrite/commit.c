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
            for (Use *use = node->outputs[i] ? node->outputs[i]->uses : NULL; use; use = use->next) {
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
    for (int i = 0; i < newer.count; i++) {
        Node *producer = newer.items[i].kind == ITEM_VALUE ? newer.items[i].value->producer : NULL;
        if (producer && producer->graph)
            push_readers_back(state, producer);
    }
}

static void remove_if_dead(State *state, Node *start, Site *site) {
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

static void take_over(State *state, Value *old, Value *newer) {
    for_each_use(use, old) {
        enqueue(state->engine, use->node);
        state->engine->moved_reads++;
    }
    value_replace(old, newer);
    if (newer->name)
        return;
    newer->name = old->name;
    newer->declared = newer->constant ? NULL : old->declared;
    // Its node lives on if another of its outputs is read.
    if (old->producer->output_count > 1)
        old->name = NULL;
}

// Whether a user's rule says one node in other operators.
static bool takes_apart(const State *state) {
    if (!state->rule || state->rule->in_library || state->matched.count != 1)
        return false;
    for (const Node *node = first_new_node(state); node != state->root; node = node->next)
        if (node->kind == state->root->kind)
            return false;
    return true;
}

void replace_values(State *state, Item old, Item newer) {
    Engine *engine = state->engine;
    Site site = {0}, *recorded = state->rule && engine->options->record_sites ? &site : NULL;
    prune_new_nodes(state, old, newer);
    name_new_nodes(state);
    const Node *whole = takes_apart(state) ? state->root : state->root->part_of;
    for (Node *node = first_new_node(state); node != state->root; node = node->next) {
        node->part_of = whole;
        enqueue(engine, node);
        if (recorded)
            vec_push(state->model->arena, &site.created, node->name);
    }
    bool late = false;
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i])) {
            late |= old.items[i].value->producer != state->root;
            take_over(state, old.items[i].value, newer.items[i].value);
        }
    vec_each(matched, &state->matched)
        late |= matched->node != state->root && matched->node->order >= state->root->order;
    if (late)
        restore_order(state, newer);
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]))
            remove_if_dead(state, old.items[i].value->producer, recorded);
    release_spent_constants(state);
    if (recorded)
        vec_push(state->model->arena, &engine->records[state->rule - engine->rules->rules].sites, site);
}

static bool is_wanted(const Node *node, Item old, Item newer) {
    for (int i = 0; i < old.count; i++)
        if (is_present(old.items[i]) && newer.items[i].value->producer == node)
            return true;
    return node_is_used(node);
}

void prune_new_nodes(State *state, Item old, Item newer) {
    for (Node *node = state->root->prev, *earlier; node != state->boundary; node = earlier) {
        earlier = node->prev;
        if (!is_wanted(node, old, newer))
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

bool match_commit(Match *m, Item old, Item replacements) {
    State *state = state_of(m);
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
    return keeps_types(state, old, newer) && forms_no_cycle(state, old, newer) &&
           frees_interior(state, old, newer) && commit_values(state, old, newer);
}
