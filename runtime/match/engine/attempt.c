// Finds the rules that may match at a node, and runs one of them: in earnest, or as a trial that changes
// nothing.
#include <stdlib.h>

#include "match/state.h"

void match_candidate(Match *m, int rule) {
    Engine *engine = state_of(m)->engine;
    vec_push(engine->model->arena, &engine->candidates, rule);
}

void find_candidates(Engine *engine, Node *node, Dispatcher first, Dispatcher second) {
    State *state = state_enter_bare(engine, node);
    first(&state->head, item_of_node(node));
    if (second)
        second(&state->head, item_of_node(node));
    state_leave(engine, state);
}

void find_candidates_from(Engine *engine, Node *node, int stage) {
    State *state = state_enter_bare(engine, node);
    engine->rules->dispatch_any(&state->head, item_of_node(node));
    for (; stage < engine->rules->stage_count; stage++)
        engine->rules->stages[stage].dispatch(&state->head, item_of_node(node));
    state_leave(engine, state);
}

static int compare_ints(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

size_t sort_candidates(Engine *engine, size_t first) {
    int *rules = engine->candidates.items;
    if (engine->candidates.count - first < 2)
        return engine->candidates.count;
    qsort(rules + first, engine->candidates.count - first, sizeof *rules, compare_ints);
    size_t end = first + 1;
    for (size_t i = end; i < engine->candidates.count; i++)
        if (rules[i] != rules[end - 1])
            rules[end++] = rules[i];
    return engine->candidates.count = end;
}

// The steps of different lowering rules do not compare. One that failed only at its replacement says most,
// and a user's more than the library's.
static int refusal_score(const State *trial) {
    const Miss *miss = &trial->miss;
    if (!trial->manner.lowering || !miss->score || miss->score > FOR_REMEDY)
        return miss->score;
    return 1 + 2 * text_equal(miss->reason, "arm") + (trial->rule && !trial->rule->in_library);
}

// Keeps, for the rule that asked, the trial that came nearest. Of equal lowerings that is the last, since the
// most general comes last.
void pass_refusal(State *asker, const State *trial, const char *name) {
    const Miss *miss = &trial->miss;
    int score = refusal_score(trial);
    if (!asker || !score || score + trial->manner.lowering <= asker->refusal.score)
        return;
    asker->refusal =
        (Refusal){.score = score, .wants_ort = miss->wants_ort, .wants_opset = miss->wants_opset};
    if (asker->tracing)
        asker->refusal.detail = arena_printf(asker->scratch, "%s: %s", name, failure_text(trial));
}

// The second try keeps the miss of the first, unless it gets further.
bool run_rule(State *state) {
    const Routine *routine = state->routine;
    size_t assumed = state->engine->assumed.count;
    if (routine->run(&state->head))
        return true;
    if (state->signs != SIGNS_WAITING)
        return false;
    memset(state->head.slots + 1, 0, (size_t)routine->slot_count * sizeof(Item));
    state->trail.count = state->choices.count = state->matched.count = 0;
    state->engine->assumed.count = assumed;
    state->structure_done = false;
    state->backtracks = 0;
    state->unproved[0] = NULL;
    state->signs = SIGNS_OPEN;
    return routine->run(&state->head);
}

bool attempt_rule(Engine *engine, int rule, Node *node, Manner manner, State *asker) {
    const RuleEntry *entry = &engine->rules->rules[rule];
    RuleRecord *record = record_of(engine, rule);
    size_t assumed = manner.trial ? engine->assumed.count : 0;
    engine->assumed.count = assumed;
    State *state = state_enter(engine, &entry->rule->routine, node);
    state->rule = entry;
    state->manner = manner;
    state->tracing |= record->traced && !manner.trial;
    // A mere simplification is no reason to raise the opset.
    if (entry->stage == EVERY_STAGE)
        state->max_opset = model_opset(engine->model);
    bool fired = !is_done_with(state, node) && run_rule(state);
    if (manner.trial)
        discard_new_nodes(state);
    state_leave(engine, state);
    engine->assumed.count = assumed;
    record->fired += fired && !manner.trial;
    if (engine->inquiries && !manner.trial)
        inquiries_after_attempt(engine, state, fired);
    if (engine->limit_hit)
        model_note(engine->model, "matching %s stopped at a search limit; see --why-not %s", record->name,
                   record->name);
    engine->limit_hit = false;
    // A step of a longer rule may fail on the structure around its internal node.
    bool is_step = state->tracing && is_internal(engine, node);
    if (!fired && (state->miss.structure_done || state->miss.score > FOR_LIMIT || is_step))
        pass_refusal(asker, state, record->name);
    return fired;
}
