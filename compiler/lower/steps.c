// Slots and steps.
#include "compiler/lower/lowering.h"

// Parameters take the first slots, after the root's.
Lowering *lowering_start(Program *program, Routine *routine, const Variables *params) {
    Lowering *lowering = NEW(program->arena, Lowering);
    Map empty = {.arena = program->arena};
    *lowering = (Lowering){.program = program,
                           .arena = program->arena,
                           .routine = routine,
                           .progress = empty,
                           .lowered = empty,
                           .lets_mentioned = empty};
    slot_new(lowering, NULL);
    vec_each(param, params)
        progress_of(lowering, *param)->slot = slot_new(lowering, (*param)->name);
    routine->variable_count = (int)routine->slots.count;
    begin_section(lowering, SECTION_MAIN);
    return lowering;
}

void begin_section(Lowering *lowering, SectionKind kind) {
    size_t first = lowering->routine->steps.count;
    vec_push(lowering->arena, &lowering->routine->sections, (Section){kind, first, first});
}

Progress *progress_of(Lowering *lowering, const Variable *variable) {
    void **progress = map_put(&lowering->progress, &variable->id, sizeof variable->id);
    return *progress ? *progress : (*progress = NEW(lowering->arena, Progress));
}

bool is_lowered(const Lowering *lowering, const Definition *definition) {
    return map_get(&lowering->lowered, &definition->id, sizeof definition->id);
}

int slot_new(Lowering *lowering, const char *name) {
    vec_push(lowering->arena, &lowering->routine->slots, name);
    return (int)lowering->routine->slots.count - 1;
}

int mention(Lowering *lowering, const Variable *variable) {
    Progress *progress = progress_of(lowering, variable);
    if (!progress->slot)
        progress->slot = slot_new(lowering, variable->name);
    vec_each(known, &lowering->mentions)
        if (known->variable == variable)
            return progress->slot;
    vec_push(lowering->arena, &lowering->mentions, (Mention){variable, progress->slot});
    return progress->slot;
}

void mention_all(Lowering *lowering, const Term *value) {
    const Definition *let = value->variable && value->variable->is_let ? value->variable->definition : NULL;
    if (let && map_add(&lowering->lets_mentioned, &let->id, sizeof let->id))
        mention_all(lowering, let->value);
    vec_each(arg, &value->args)
        mention_all(lowering, *arg);
    if (value->variable && !let)
        mention(lowering, value->variable);
    if (value->variable && value->variable->fallback)
        mention_all(lowering, value->variable->fallback);
}

void add_step(Lowering *lowering, Step step) {
    Routine *routine = lowering->routine;
    step.depth = lowering->depth;
    step.gate = step_can_fail(step.kind) ? lowering->gate : (Gate){0};
    step.mentions = lowering->mentions;
    vec_push(lowering->arena, &routine->steps, step);
    vec_last(&routine->sections).end = routine->steps.count;
    lowering->mentions = (Mentions){0};
    lowering->lets_mentioned = (Map){.arena = lowering->arena};
}

int add_solutions(Lowering *lowering, Step step) {
    step.slot = (int)lowering->routine->slots.count;
    step.label = ++lowering->labels;
    for (int i = 0; i < step.count; i++)
        slot_new(lowering, NULL);
    ADD_STEP(STEP_RESUME, .span = step.span, .label = step.label);
    add_step(lowering, step);
    return step.slot;
}

Loop begin_loop(Lowering *lowering, Span span, Place list) {
    int rest = slot_new(lowering, NULL);
    Loop loop = {.element = slot_new(lowering, NULL), .top = ++lowering->labels};
    loop.end = ++lowering->labels;
    ADD_STEP(STEP_COPY, .span = span, .slot = rest, .from = list);
    ADD_STEP(STEP_LABEL, .span = span, .label = loop.top);
    loop.step = lowering->routine->steps.count;
    ADD_STEP(STEP_EACH, .span = span, .slot = loop.element, .from = place_of(rest), .label = loop.end);
    lowering->depth++;
    return loop;
}

void end_loop(Lowering *lowering, Span span, Loop loop) {
    lowering->depth--;
    lowering->routine->steps.items[loop.step].count = (int)lowering->routine->slots.count;
    ADD_STEP(STEP_JUMP, .span = span, .label = loop.top);
    ADD_STEP(STEP_LABEL, .span = span, .label = loop.end);
}
