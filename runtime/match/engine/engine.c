// Runs a stage. Readers are tried before producers, so that the longest match is met first, and the graph is
// swept until nothing fires; the failures of that last sweep are its near misses.
#include "match/state.h"

// No stage that ends rewrites each node this often.
enum { REWRITES_PER_NODE = 20, REWRITES_AT_LEAST = 1000, PATIENCE_PER_NODE = 3 };

static RuleRecord new_record(const RuleSet *rules, const RuleEntry *entry) {
    return (RuleRecord){.name = entry->rule->name,
                        .summary = entry->rule->summary,
                        .enabled = entry->rule->enabled,
                        .lowers = entry->stage == LOWER_STAGE,
                        .always =
                            entry->rule->always || (entry->stage == LOWER_STAGE && entry->rule->enabled),
                        .stage = entry->stage == EVERY_STAGE   ? "any"
                                 : entry->stage == LOWER_STAGE ? "lower"
                                                               : rules->stages[entry->stage].name};
}

static void start_records(Engine *engine) {
    const RuleSet *rules = engine->rules;
    engine->records = NEW_ARRAY(engine->model->arena, RuleRecord, (size_t)rules->rule_count);
    engine->record_places = NEW_ARRAY(engine->model->arena, size_t, (size_t)rules->rule_count);
    for (int i = 0; i < rules->rule_count; i++)
        if (rules->rules[i].whole == i) {
            engine->record_places[i] = engine->record_count;
            engine->records[engine->record_count++] = new_record(rules, &rules->rules[i]);
        }
}

Engine *engine_new(Model *model, const RuleSet *rules, const EngineOptions *options) {
    Engine *engine = NEW(model->arena, Engine);
    *engine = (Engine){.model = model, .rules = rules, .options = options};
    engine->targets = (Targets){.model = model, .rules = rules, .others.arena = model->arena};
    start_records(engine);
    for (int i = 0; i < rules->op_count; i++)
        model_declare_operator(model, &rules->ops[i]->schema);
    for (const Assumption *each = rules->assumptions; each < rules->assumptions + rules->assumption_count;
         each++)
        vec_push(model->arena, &model->premises, (Premise){each->name, each->granted, false});
    shapes_start(model, declared_infer, engine);
    return engine;
}

const RuleSet *engine_rule_set(const Engine *engine) {
    return engine->rules;
}

const Target *engine_target(const Engine *engine) {
    return engine->options->target;
}

RuleRecord *engine_rules(Engine *engine, size_t *count) {
    *count = engine->record_count;
    return engine->records;
}

const char *const *engine_stages(const Engine *engine, size_t *count) {
    *count = (size_t)engine->rules->stage_count;
    const char **names = NEW_ARRAY(engine->model->arena, const char *, *count);
    for (size_t i = 0; i < *count; i++)
        names[i] = engine->rules->stages[i].name;
    return names;
}

typedef struct {
    Engine *engine;
    Graph *graph;
    size_t stage;
    RecordedMisses *misses;
    Arena *arena;    // lasts one sweep
    Vec(int) traced; // tried at every node, past the decision tree
    bool *is_root;   // by operator: whether one of the stage's own rules can end in it
    Map explained;   // (rule, node) pairs inside a near miss already recorded
    size_t fired, limit;
    size_t patience; // the rewrites and moved reads after which producers go first
    bool forwards;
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
    RecordedMiss recorded = {rule, run->stage, state->root, state->miss, node_label(state->root)};
    recorded.miss.detail = kept_text(arena, state->miss.detail);
    recorded.miss.remedy = kept_text(arena, state->miss.remedy);
    vec_push(arena, run->misses, recorded);
}

static bool try_rule(Run *run, Node *node, int index) {
    Engine *engine = run->engine;
    const RuleEntry *entry = &engine->rules->rules[index];
    // A rule that changes nothing leaves the node to the others, and sets nothing else going.
    if (attempt_rule(engine, index, node, (Manner){0}, NULL))
        return !engine->state->plan.idle;
    bool wanted = entry->stage != EVERY_STAGE || (record_of(engine, index)->traced && run->stage == 0);
    if (wanted && miss_is_near(engine->state, entry->rule))
        record_miss(run, engine->state, index);
    return false;
}

// The first stage has simplified everything, so later ones simplify only around what they change.
static bool try_node(Run *run, Node *node, bool touched) {
    Engine *engine = run->engine;
    if (engine->inquiries && touched && node_is_used(node))
        inquiries_at_node(engine, node);
    engine->candidates.count = 0;
    bool simplifies = run->stage == 0 || touched;
    if (simplifies || run->is_root[node->op])
        find_candidates(engine, node, engine->rules->stages[run->stage].dispatch,
                        simplifies ? engine->rules->dispatch_any : NULL);
    vec_each(rule, &run->traced)
        if (simplifies || engine->rules->rules[*rule].stage != EVERY_STAGE)
            vec_push(engine->model->arena, &engine->candidates, *rule);
    if (!engine->candidates.count || !node_is_used(node))
        return false;
    for (size_t i = 0, end = sort_candidates(engine, 0); i < end; i++)
        if (record_of(engine, engine->candidates.items[i])->enabled &&
            try_rule(run, node, engine->candidates.items[i]))
            return true;
    return false;
}

static void forget_misses(Run *run) {
    size_t kept = 0;
    vec_each(miss, run->misses)
        if (miss->stage != run->stage)
            run->misses->items[kept++] = *miss;
    run->misses->count = kept;
    arena_reset(run->arena);
    run->explained = (Map){.arena = run->arena};
}

static void note_counts(Run *run) {
    run->fired_by_half = NEW_ARRAY(run->engine->model->arena, size_t, run->engine->record_count);
    for (size_t i = 0; i < run->engine->record_count; i++)
        run->fired_by_half[i] = run->engine->records[i].fired;
}

// Collapsing a long chain from its end takes quadratic time, and from its start linear time. So a stage that
// has done more work than any other graph needs turns round, although it may then miss a longest match.
static void turn_round_if_slow(Run *run) {
    if (run->forwards || run->fired + run->engine->moved_reads <= run->patience)
        return;
    run->forwards = true;
    reverse_worklist(run->engine);
}

static void sweep(Run *run) {
    Engine *engine = run->engine;
    forget_misses(run);
    engine_probe(engine, run->graph, true);
    fill_worklist(engine, run->graph);
    forget_gatherings(engine, engine->worklist.count);
    if (!run->limit) {
        run->limit = REWRITES_AT_LEAST + REWRITES_PER_NODE * engine->worklist.count;
        run->patience = REWRITES_AT_LEAST + PATIENCE_PER_NODE * engine->worklist.count;
        engine->moved_reads = 0;
    }
    if (run->forwards)
        reverse_worklist(engine);
    for (Node *node; (node = dequeue(engine));) {
        if (run->fired >= run->limit || !try_node(run, node, engine->was_queued))
            continue;
        if (++run->fired == run->limit / 2)
            note_counts(run);
        turn_round_if_slow(run);
    }
    settle_worklist(engine, run->graph);
}

static bool fail_endless(const Run *run, Error *error) {
    Text names = {.arena = error->arena};
    for (size_t i = 0; i < run->engine->record_count; i++)
        if (run->fired_by_half && run->engine->records[i].fired > run->fired_by_half[i])
            text_add(&names, "%s%s", names.length ? ", " : "", run->engine->records[i].name);
    return fail(error, "these rules go on rewriting without end: %s", text_string(&names));
}

static void survey_rules(Run *run) {
    Engine *engine = run->engine;
    const RuleSet *rules = engine->rules;
    run->is_root = NEW_ARRAY(engine->model->arena, bool, OP_STANDARD_COUNT + (size_t)rules->op_count);
    for (int i = 0; i < rules->rule_count; i++) {
        bool own = rules->rules[i].stage == (int)run->stage;
        for (const OpId *root = rules->rules[i].rule->roots; own && *root; root++)
            run->is_root[*root] = true;
        if (record_of(engine, i)->traced && (own || rules->rules[i].stage == EVERY_STAGE))
            vec_push(engine->model->arena, &run->traced, i);
    }
}

static bool run_stage(Engine *engine, Graph *graph, size_t stage, bool once, size_t *fired, Error *error) {
    Run run = {.engine = engine,
               .graph = graph,
               .stage = stage,
               .misses = misses_in(engine, graph),
               .arena = arena_new(engine->model->arena)};
    survey_rules(&run);
    size_t before;
    do {
        before = run.fired;
        sweep(&run);
    } while (!once && run.fired > before && run.fired < run.limit);
    arena_free(run.arena);
    if (engine->inquiries)
        inquiries_after_stage(engine, stage);
    *fired = run.fired;
    return run.fired < run.limit || fail_endless(&run, error);
}

bool engine_run_stage(Engine *engine, Graph *graph, size_t stage, size_t *fired, Error *error) {
    return run_stage(engine, graph, stage, false, fired, error);
}

bool engine_sweep_stage(Engine *engine, Graph *graph, size_t stage, size_t *fired, Error *error) {
    return run_stage(engine, graph, stage, true, fired, error);
}
