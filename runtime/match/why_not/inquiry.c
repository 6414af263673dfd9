// Follows the places at which a rule that --why-not names might fire, from the input to the result.
#include "match/why_not/inquiry.h"

typedef struct {
    const Node *node;
    const char *taker; // NULL while the node is in the graph
} Fate;

struct Inquiries {
    Vec(Inquiry) each;
    Vec(Fate *) open;
    Map fates; // by node
};

void engine_start_inquiries(Engine *engine) {
    Arena *arena = engine->model->arena;
    for (int i = 0; i < engine->rules->rule_count; i++) {
        if (!record_of(engine, i)->asked || !record_of(engine, i)->enabled)
            continue;
        if (!engine->inquiries)
            engine->inquiries = NEW(arena, struct Inquiries);
        engine->inquiries->fates.arena = arena;
        vec_push(arena, &engine->inquiries->each, (Inquiry){.rule = i, .by_root.arena = arena});
    }
}

static Inquiry *inquiry_into(const Engine *engine, const RuleEntry *entry) {
    vec_each(inquiry, &engine->inquiries->each)
        if (&engine->rules->rules[inquiry->rule] == entry)
            return inquiry;
    return NULL;
}

static Fate *fate_of(const Engine *engine, const Node *node) {
    return engine->inquiries ? map_get(&engine->inquiries->fates, &node, sizeof(const Node *)) : NULL;
}

const char *taker_of(const Engine *engine, const Node *node) {
    const Fate *fate = fate_of(engine, node);
    return fate ? fate->taker : NULL;
}

static void watch(Engine *engine, const Node *node) {
    if (fate_of(engine, node))
        return;
    Fate *fate = NEW(engine->model->arena, Fate);
    fate->node = node;
    *map_put(&engine->inquiries->fates, &fate->node, sizeof(const Node *)) = fate;
    vec_push(engine->model->arena, &engine->inquiries->open, fate);
}

void engine_note_removals(Engine *engine, const char *kind, const char *name) {
    if (!engine->inquiries)
        return;
    const char *taker = arena_printf(engine->model->arena, "the %s %s", kind, name);
    size_t kept = 0;
    vec_each(fate, &engine->inquiries->open)
        if ((*fate)->node->graph)
            engine->inquiries->open.items[kept++] = *fate;
        else if (!(*fate)->taker)
            (*fate)->taker = taker;
    engine->inquiries->open.count = kept;
}

static Prospect *prospect_at(Engine *engine, Inquiry *inquiry, Node *root) {
    Prospect *prospect = map_get(&inquiry->by_root, &root, sizeof(Node *));
    if (prospect)
        return prospect;
    prospect = NEW(engine->model->arena, Prospect);
    *prospect = (Prospect){.root = root, .name = node_label(root), .late = inquiry->stage_is_over};
    *map_put(&inquiry->by_root, &prospect->root, sizeof(Node *)) = prospect;
    vec_push(engine->model->arena, &inquiry->prospects, prospect);
    watch(engine, root);
    return prospect;
}

// Runs the matcher up to its first arm, so that nothing is built.
static void probe(Engine *engine, const Inquiry *inquiry, Prospect *prospect) {
    Node *root = prospect->root;
    const RuleEntry *entry = &engine->rules->rules[inquiry->rule];
    State *state = state_enter(engine, &entry->rule->routine, root);
    state->rule = entry;
    state->manner = (Manner){.trial = true, .lowering = entry->stage == LOWER_STAGE};
    state->head.probing = true;
    prospect->answered |= is_done_with(state, root);
    bool matches = !is_done_with(state, root) && run_rule(state);
    state->head.probing = engine->limit_hit = false;
    engine->assumed.count = 0;
    state_leave(engine, state);
    Likeness likeness = matches                                               ? HAS_ALL
                        : state->structure_done || state->miss.structure_done ? HAS_STRUCTURE
                                                                              : HAS_ROOT;
    if (likeness <= prospect->likeness)
        return;
    MatchedNodes nodes = state->structure_done ? state->matched : state->miss.matched;
    nodes.items = arena_copy(engine->model->arena, nodes.items, nodes.count, sizeof(Matched));
    *prospect = (Prospect){root,
                           prospect->name,
                           likeness,
                           nodes,
                           .late = inquiry->stage_is_over,
                           .answered = likeness == HAS_ROOT && prospect->answered};
    vec_each(matched, &nodes)
        watch(engine, matched->node);
}

static void visit_node(Engine *engine, Node *node, bool inferred) {
    vec_each(inquiry, &engine->inquiries->each) {
        if (!is_among(node->op, engine->rules->rules[inquiry->rule].rule->roots))
            continue;
        Prospect *prospect = prospect_at(engine, inquiry, node);
        if (inferred && prospect->likeness != HAS_ALL)
            probe(engine, inquiry, prospect);
    }
}

void inquiries_at_node(Engine *engine, Node *node) {
    visit_node(engine, node, true);
}

void engine_probe(Engine *engine, Graph *graph, bool inferred) {
    if (!engine->inquiries)
        return;
    Arena *arena = arena_new(engine->model->arena);
    Nodes nodes = {0};
    collect_nodes(arena, graph, &nodes);
    vec_each(node, &nodes)
        visit_node(engine, *node, inferred);
    arena_free(arena);
}

static void note_failure(Engine *engine, Inquiry *inquiry, const State *state) {
    Arena *arena = engine->model->arena;
    const Miss *miss = &state->miss;
    const StepInfo *step = &state->routine->steps[miss->step];
    if (state->cut_short && !inquiry->limit)
        inquiry->limit =
            arena_printf(arena, "at node '%s' it met a limit: %s", node_label(state->root), state->cut_short);
    if (miss->score <= inquiry->best_score || !miss->detail)
        return;
    inquiry->best_score = miss->score;
    inquiry->nearest =
        arena_printf(arena, "it came nearest at node '%s': %s:%d:%d: %s", node_label(state->root), step->file,
                     step->line, step->column, miss->detail);
}

void inquiries_after_attempt(Engine *engine, const State *state, bool fired) {
    const Rule *rule = state->rule->rule;
    for (size_t i = 0; fired && i < state->matched.count; i++) {
        Fate *fate = fate_of(engine, state->matched.items[i].node);
        if (fate && !fate->node->graph && !fate->taker)
            fate->taker = arena_printf(engine->model->arena, "the rule %s",
                                       record_of(engine, state->rule - engine->rules->rules)->name);
    }
    Inquiry *inquiry = state->tracing ? inquiry_into(engine, state->rule) : NULL;
    if (!inquiry || !is_among(state->root->op, rule->roots))
        return;
    prospect_at(engine, inquiry, state->root)->answered |= fired || state->miss.structure_done;
    if (!fired)
        note_failure(engine, inquiry, state);
}

void inquiries_after_stage(Engine *engine, size_t stage) {
    vec_each(inquiry, &engine->inquiries->each)
        inquiry->stage_is_over |= stage && engine->rules->rules[inquiry->rule].stage == (int)stage;
}

void engine_answer_inquiries(Engine *engine) {
    for (size_t i = 0; engine->inquiries && i < engine->inquiries->each.count; i++)
        answer_inquiry(engine, &engine->inquiries->each.items[i]);
}
