// What a rewrite leaves on nodes: the tags that its arm sets, and the record that its rule has been there.
// New nodes inherit both from those that they replace.
#include "match/state.h"

Item fuse_tag(Match *m, const Item *args) {
    State *state = state_of(m);
    if (!is_present(args[0]) || args[0].kind == ITEM_UNKNOWN)
        return args[0];
    if (args[0].kind != ITEM_VALUE || !args[0].value->producer)
        return UNBUILT(state, "no node makes %s, so it cannot be tagged", item_text(state, args[0]));
    if (args[1].kind != ITEM_TEXT || args[2].kind != ITEM_TEXT || !*args[1].text)
        return UNBUILT(state, "a tag needs a key and a value, not %s and %s", item_text(state, args[1]),
                       item_text(state, args[2]));
    const EngineOptions *options = state->engine->options;
    int limit = options->lowers ? target_ir(state->engine->rules, options->target) : 0;
    if (limit && limit < IR_WITH_METADATA)
        return UNBUILT(state, "a tag needs IR version %d, and the limit is %d", IR_WITH_METADATA, limit);
    vec_push(state->scratch, &state->plan.tags, (Tagging){args[0].value, args[1].text, args[2].text});
    return args[0];
}

void apply_tags(State *state) {
    Model *model = state->model;
    vec_each(tag, &state->plan.tags) {
        Node *node = tag->made->producer;
        if (!node || !node->graph)
            continue;
        node->tags = tags_with(model->arena, node->tags, arena_strdup(model->arena, tag->key),
                               arena_strdup(model->arena, tag->value));
        model_require_ir(model, IR_WITH_METADATA);
    }
}

// The cases of a rule count as one.
static const char *rule_name(const State *state) {
    return state->engine->rules->rules[state->rule->whole].rule->name;
}

bool is_done_with(const State *state, const Node *node) {
    return node->finished && state->rule && tag_value(node->finished, rule_name(state));
}

void finish_with(State *state, Node *node) {
    node->finished = tags_with(state->model->arena, node->finished, rule_name(state), "");
}

// What the removed nodes of one operator, or of any, have in common.
typedef struct {
    const Operator *kind;
    const Tag *tags, *finished;
} Legacy;
typedef Vec(Legacy) Legacies;

static Legacy *legacy_of(const Legacies *legacies, const Operator *kind) {
    vec_each(legacy, legacies)
        if (legacy->kind == kind)
            return legacy;
    return NULL;
}

static void add_to_legacy(State *state, Legacies *legacies, const Operator *kind, const Node *node) {
    Legacy *legacy = legacy_of(legacies, kind);
    if (!legacy) {
        vec_push(state->scratch, legacies, (Legacy){kind, node->tags, node->finished});
        return;
    }
    legacy->tags = tags_in_common(state->model->arena, legacy->tags, node->tags);
    legacy->finished = tags_in_common(state->model->arena, legacy->finished, node->finished);
}

static void bequeath(State *state, Legacies *legacies, const Node *node) {
    if (node->graph)
        return;
    add_to_legacy(state, legacies, NULL, node);
    add_to_legacy(state, legacies, node->kind, node);
}

void inherit_tags(State *state, const Nodes *made) {
    Legacies legacies = {0};
    bequeath(state, &legacies, state->root);
    vec_each(matched, &state->matched)
        bequeath(state, &legacies, matched->node);
    for (size_t i = 0; legacies.count && i < made->count; i++) {
        Node *node = made->items[i];
        const Legacy *own = legacy_of(&legacies, node->kind), *legacy = own ? own : legacies.items;
        node->tags = legacy->tags;
        node->finished = legacy->finished;
    }
}
