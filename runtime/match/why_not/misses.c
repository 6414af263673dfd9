// Keeps the failure that got furthest in an attempt, and puts it into words for --why-not.
#include <stdlib.h>

#include "match/why_not/inquiry.h"

static bool improves(State *state, const char *reason, int bonus) {
    const Plan *plan = &state->plan;
    bool remedied = plan->wants_ort || plan->wants_opset;
    // A higher opset is the milder remedy, and the first arm that has a remedy is the best.
    int score = remedied ? FOR_REMEDY + FOR_STRUCTURE + (plan->wants_opset > 0)
                         : 1 + state->head.step + bonus +
                               (state->structure_done ? FOR_STRUCTURE : (int)state->matched.count * PER_NODE);
    if (score <= state->miss.score)
        return false;
    state->miss = (Miss){.score = score,
                         .step = state->head.step,
                         .structure_done = state->structure_done,
                         .reason = reason,
                         .wants_ort = plan->wants_ort,
                         .wants_opset = plan->wants_opset};
    size_t count = state->matched.count;
    state->miss.matched = (MatchedNodes){
        arena_copy(state->scratch, state->matched.items, count, sizeof(Matched)), count, count};
    return true;
}

// A traced rule is tried at every node. Nobody reads why it fails at once where it could never end.
static bool is_far_off(const State *state) {
    return state == state->engine->state && state->rule && !state->matched.count && !state->structure_done &&
           !is_among(state->root->op, state->rule->rule->roots);
}

bool miss_is_wanted(State *state, const char *reason) {
    bool matters = state->tracing ? !is_far_off(state) : state->structure_done;
    return matters && improves(state, reason, 0) && state->tracing;
}

bool miss_limit(State *state, const char *what, int limit) {
    state->engine->limit_hit = true;
    return improves(state, "limit", FOR_LIMIT) &&
           miss_describe(state, "the search stopped after %d %s", limit, what);
}

// A pair of common operators with the wrong shapes or constants is no news, but a check that could not be
// proved, or a rewrite that was refused, is.
static bool is_notable(const Miss *miss) {
    if (miss->wants_ort || miss->wants_opset)
        return true;
    if (!miss->structure_done || miss->matched.count < 2)
        return false;
    return miss->matched.count > 3 || text_equal(miss->reason, "unknown") ||
           text_equal(miss->reason, "reader");
}

bool miss_is_near(const State *state, const Rule *rule) {
    const Miss *miss = &state->miss;
    int matched = (int)miss->matched.count;
    if (!state->tracing)
        return is_notable(miss);
    return miss->structure_done || miss->score > FOR_LIMIT || 2 * matched >= rule->operators + (matched < 2);
}

// Reads the next "slot:name" from a step's list; NULL at its end.
static const char *next_name(State *state, const char **names, int *slot) {
    char *colon;
    if (!**names)
        return NULL;
    *slot = (int)strtol(*names, &colon, 10);
    size_t length = strcspn(colon + 1, " ");
    *names = colon + 1 + length;
    return arena_strndup(state->scratch, colon + 1, length);
}

const char *slot_name(State *state, int slot) {
    const char *names = state->routine->steps[state->head.step].names, *name;
    for (int named; (name = next_name(state, &names, &named));)
        if (named == slot)
            return name;
    return "the value";
}

static void add_bindings(State *state, Text *text) {
    const char *names = state->routine->steps[state->head.step].names, *name, *joint = ", with ";
    for (int slot; (name = next_name(state, &names, &slot));) {
        if (state->head.slots[slot].kind == ITEM_UNBOUND)
            continue;
        text_add(text, "%s%s = %s", joint, name, item_text(state, state->head.slots[slot]));
        joint = ", ";
    }
}

const char *folding_remedy(State *state) {
    const char *names = state->routine->steps[state->head.step].names, *name, *remedy = NULL;
    for (int slot; !remedy && (name = next_name(state, &names, &slot));)
        if (state->head.slots[slot].kind == ITEM_VALUE)
            remedy = unfolded_remedy(state, name, state->head.slots[slot].value);
    return remedy;
}

void miss_set_detail(State *state, Text *text, bool with_bindings) {
    if (with_bindings)
        add_bindings(state, text);
    state->miss.detail = text_string(text);
    state->miss.remedy = miss_remedy(state);
}

bool miss_describe(State *state, const char *format, ...) {
    const char *reason = state->miss.reason;
    bool about_bindings =
        state->structure_done &&
        (text_equal(reason, "guard") || text_equal(reason, "unknown") || text_equal(reason, "shape"));
    Text text = {.arena = state->scratch};
    if (about_bindings)
        text_add(&text, "%s: ", state->routine->steps[state->head.step].text);
    va_list args;
    va_start(args, format);
    text_vadd(&text, format, args);
    va_end(args);
    miss_set_detail(state, &text, about_bindings);
    return false;
}

const char *failure_text(const State *state) {
    return state->plan.failure  ? state->plan.failure
           : state->miss.detail ? state->miss.detail
                                : "a value is missing";
}

static NearMiss published(Engine *engine, const RecordedMiss *recorded) {
    const Rule *rule = engine->rules->rules[recorded->rule].rule;
    const Miss *miss = &recorded->miss;
    const StepInfo *step = &rule->routine.steps[miss->step];
    int matched = (int)miss->matched.count;
    int total = miss->structure_done ? matched : matched < rule->operators ? rule->operators : matched + 1;
    const char *taker = taker_of(engine, recorded->root);
    const char *detail = recorded->root->graph
                             ? miss->detail
                             : arena_printf(engine->model->arena, "%s (%s then took the node)", miss->detail,
                                            taker ? taker : "another rule");
    return (NearMiss){recorded->name, matched,      total,        step->file, step->source,
                      step->line,     step->column, miss->reason, detail,     miss->remedy};
}

RecordedMisses *misses_in(Engine *engine, const Graph *graph) {
    Arena *arena = engine->misses.arena = engine->model->arena;
    RecordedMisses *misses = map_get(&engine->misses, &graph, sizeof(Graph *));
    if (!misses)
        *map_put(&engine->misses, arena_copy(arena, &graph, 1, sizeof(Graph *)), sizeof(Graph *)) = misses =
            NEW(arena, RecordedMisses);
    return misses;
}

void engine_find_misses(Engine *engine, Graph *graph) {
    const RecordedMisses *misses = misses_in(engine, graph);
    // They were met from the last node to the first.
    for (size_t i = misses->count; i--;) {
        const RecordedMiss *recorded = &misses->items[i];
        RuleRecord *record = record_of(engine, recorded->rule);
        if (!record->traced && !recorded->root->graph)
            continue;
        record->miss_count++;
        record->wants_ort += recorded->miss.wants_ort;
        record->wants_opset += recorded->miss.wants_opset > 0;
        if (record->traced)
            vec_push(engine->model->arena, &record->misses, published(engine, recorded));
    }
}
