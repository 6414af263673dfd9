// Runs a stage. Readers are tried before producers, so that the longest match is met first, and the graph is
// swept until nothing fires; the failures of that last sweep are its near misses.
#include <stdlib.h>

#include "match/state.h"

// No stage that ends rewrites each node this often.
enum { REWRITES_PER_NODE = 20, REWRITES_AT_LEAST = 1000 };

Engine *engine_new(Model *model, const RuleSet *rules, const EngineOptions *options) {
    Engine *engine = NEW(model->arena, Engine);
    *engine = (Engine){.model = model, .rules = rules, .options = options};
    engine->records = NEW_ARRAY(model->arena, RuleRecord, (size_t)rules->rule_count);
    for (int i = 0; i < rules->rule_count; i++) {
        const RuleEntry *entry = &rules->rules[i];
        engine->records[i] =
            (RuleRecord){.name = entry->rule->name,
                         .summary = entry->rule->summary,
                         .enabled = entry->rule->enabled,
                         .stage = entry->stage == EVERY_STAGE   ? "any"
                                  : entry->stage == LOWER_STAGE ? "lower"
                                                                : rules->stages[entry->stage].name};
    }
    for (int i = 0; i < rules->op_count; i++)
        model_declare_operator(model, &rules->ops[i]->schema);
    shapes_start(model, declared_infer, engine);
    return engine;
}

RuleRecord *engine_rules(Engine *engine, size_t *count) {
    *count = (size_t)engine->rules->rule_count;
    return engine->records;
}

const char *const *engine_assumptions(const Engine *engine, size_t *count) {
    *count = (size_t)engine->rules->assumption_count;
    const char **names = NEW_ARRAY(engine->model->arena, const char *, *count);
    for (size_t i = 0; i < *count; i++)
        names[i] = engine->rules->assumptions[i].name;
    return names;
}

const char *const *engine_stages(const Engine *engine, size_t *count) {
    *count = (size_t)engine->rules->stage_count;
    const char **names = NEW_ARRAY(engine->model->arena, const char *, *count);
    for (size_t i = 0; i < *count; i++)
        names[i] = engine->rules->stages[i].name;
    return names;
}

void match_candidate(Match *m, int rule) {
    Engine *engine = state_of(m)->engine;
    if (engine->records[rule].enabled)
        vec_push(engine->model->arena, &engine->candidates, rule);
}

typedef struct {
    Engine *engine;
    Graph *graph;
    size_t stage;
    Arena *arena;    // lasts one sweep
    Vec(int) traced; // tried at every node, past the decision tree
    Map explained;   // (rule, node) pairs inside a near miss already recorded
    size_t fired, limit;
    size_t *fired_by_half; // each rule's count when half the limit was spent
} Run;

typedef struct {
    uintptr_t rule, node;
} Attempt;

static const char *kept_text(Arena *arena, const char *text) {
    return text ? text_printable(arena, text) : NULL;
}

static void record_miss(Run *run, const State *state, int rule) {
    Arena *arena = run->engine->model->arena;
    if (map_get(&run->explained, &(Attempt){(uintptr_t)rule, (uintptr_t)state->root}, sizeof(Attempt)))
        return;
    vec_each(matched, &state->miss.matched) {
        Attempt *inside = NEW(run->arena, Attempt);
        *inside = (Attempt){(uintptr_t)rule, (uintptr_t)matched->node};
        *map_put(&run->explained, inside, sizeof *inside) = inside;
    }
    RecordedMiss recorded = {rule, run->stage, run->graph, state->root, state->miss, node_label(state->root)};
    recorded.miss.detail = kept_text(arena, state->miss.detail);
    recorded.miss.remedy = kept_text(arena, state->miss.remedy);
    vec_push(arena, &run->engine->misses, recorded);
}

static bool try_rule(Run *run, Node *node, int index) {
    Engine *engine = run->engine;
    const RuleEntry *entry = &engine->rules->rules[index];
    RuleRecord *record = engine->current = &engine->records[index];
    State *state = state_enter(engine, &entry->rule->routine, node);
    state->tracing = record->traced;
    // A mere simplification is no reason to raise the opset.
    if (entry->stage == EVERY_STAGE)
        state->max_opset = model_opset(engine->model);
    bool fired = entry->rule->routine.run(&state->head);
    state_leave(engine, state);
    record->fired += fired;
    if (engine->limit_hit)
        model_note(engine->model, "matching %s stopped at a search limit; see --why-not %s", record->name,
                   record->name);
    engine->limit_hit = false;
    bool wanted = entry->stage != EVERY_STAGE || (record->traced && run->stage == 0);
    if (!fired && wanted && miss_is_near(state, entry->rule))
        record_miss(run, state, index);
    return fired;
}

static int compare_ints(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

// The first stage has simplified everything, so later ones simplify only around what they change.
static bool try_node(Run *run, Node *node, bool touched) {
    static const Routine NO_ROUTINE;
    Engine *engine = run->engine;
    engine->candidates.count = 0;
    State *state = state_enter(engine, &NO_ROUTINE, node);
    engine->rules->stages[run->stage].dispatch(&state->head, item_of_node(node));
    bool simplifies = run->stage == 0 || touched;
    if (simplifies)
        engine->rules->dispatch_any(&state->head, item_of_node(node));
    vec_each(rule, &run->traced)
        if (simplifies || engine->rules->rules[*rule].stage != EVERY_STAGE)
            match_candidate(&state->head, *rule);
    state_leave(engine, state);
    int *rules = engine->candidates.items;
    if (engine->candidates.count > 1)
        qsort(rules, engine->candidates.count, sizeof *rules, compare_ints);
    for (size_t i = 0; i < engine->candidates.count; i++)
        if ((!i || rules[i] != rules[i - 1]) && try_rule(run, node, rules[i]))
            return true;
    return false;
}

static void forget_misses(Run *run) {
    Engine *engine = run->engine;
    size_t kept = 0;
    vec_each(miss, &engine->misses)
        if (miss->stage != run->stage || miss->graph != run->graph)
            engine->misses.items[kept++] = *miss;
    engine->misses.count = kept;
    arena_reset(run->arena);
    run->explained = (Map){.arena = run->arena};
}

static void note_counts(Run *run) {
    run->fired_by_half = NEW_ARRAY(run->engine->model->arena, size_t, (size_t)run->engine->rules->rule_count);
    for (int i = 0; i < run->engine->rules->rule_count; i++)
        run->fired_by_half[i] = run->engine->records[i].fired;
}

static void sweep(Run *run) {
    Engine *engine = run->engine;
    forget_misses(run);
    fill_worklist(engine, run->graph);
    if (!run->limit)
        run->limit = REWRITES_AT_LEAST + REWRITES_PER_NODE * engine->worklist.count;
    for (Node *node; (node = dequeue(engine));)
        if (run->fired < run->limit && try_node(run, node, engine->was_queued) &&
            ++run->fired == run->limit / 2)
            note_counts(run);
    if (engine->unsorted)
        graph_sort(run->graph);
    engine->unsorted = false;
}

static bool fail_endless(const Run *run, Error *error) {
    Text names = {.arena = error->arena};
    for (int i = 0; i < run->engine->rules->rule_count; i++)
        if (run->engine->records[i].fired > run->fired_by_half[i])
            text_add(&names, "%s%s", names.length ? ", " : "", run->engine->records[i].name);
    return fail(error, "these rules go on rewriting without end: %s", text_string(&names));
}

bool engine_run_stage(Engine *engine, Graph *graph, size_t stage, size_t *fired, Error *error) {
    Run run = {.engine = engine, .graph = graph, .stage = stage, .arena = arena_new(engine->model->arena)};
    for (int i = 0; i < engine->rules->rule_count; i++) {
        int own = engine->rules->rules[i].stage;
        if (engine->records[i].traced && (own == EVERY_STAGE || own == (int)stage))
            vec_push(engine->model->arena, &run.traced, i);
    }
    size_t before;
    do {
        before = run.fired;
        sweep(&run);
    } while (run.fired > before && run.fired < run.limit);
    arena_free(run.arena);
    *fired = run.fired;
    return run.fired < run.limit || fail_endless(&run, error);
}
