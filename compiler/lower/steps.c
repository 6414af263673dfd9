// Slots and steps.
#include "compiler/lower/lower.h"

// Parameters take the first slots, after the root's.
Lowering lowering_start(Program *program, Routine *routine, const Variables *params) {
    Arena *arena = program->arena;
    Lowering lowering = {.program = program,
                         .arena = arena,
                         .routine = routine,
                         .slot_names = {.arena = arena},
                         .prelude = {.arena = arena}};
    vec_push(arena, &routine->slots, "root");
    vec_each(param, params)
        (*param)->slot = slot_new(&lowering, (*param)->name);
    routine->variable_count = (int)routine->slots.count;
    return lowering;
}

// The prefixes keep a user's names apart from C's words and from ours.
int slot_new(Lowering *lowering, const char *name) {
    int slot = (int)lowering->routine->slots.count;
    const char *symbol = name ? FORMAT("v_%s", name) : FORMAT("t%d", slot);
    if (map_get_text(&lowering->slot_names, symbol))
        symbol = FORMAT("v%d_%s", slot, name);
    *map_put_text(&lowering->slot_names, symbol) = lowering;
    vec_push(lowering->arena, &lowering->routine->slots, symbol);
    return slot;
}

const char *slot_symbol(const Lowering *lowering, int slot) {
    return lowering->routine->slots.items[slot];
}

const char *slot_text(const Lowering *lowering, int slot) {
    const char *symbol = slot_symbol(lowering, slot);
    return *symbol == 'v' ? strchr(symbol, '_') + 1 : symbol;
}

int variable_slot(Lowering *lowering, Variable *variable) {
    if (!variable->slot)
        variable->slot = slot_new(lowering, variable->name);
    vec_each(known, &lowering->mentioned)
        if (*known == variable)
            return variable->slot;
    vec_push(lowering->arena, &lowering->mentioned, variable);
    return variable->slot;
}

const char *variable_symbol(Lowering *lowering, Variable *variable) {
    int slot = variable_slot(lowering, variable);
    return slot_symbol(lowering, slot);
}

const char *slot_item(Lowering *lowering, int slot) {
    return FORMAT("s[%s]", slot_symbol(lowering, slot));
}

void add_step(Lowering *lowering, StepForm form, Span span, const char *verb, const char *text,
              const char *code) {
    Text names = {.arena = lowering->arena};
    vec_each(variable, &lowering->mentioned)
        text_add(&names, "%s%d:%s", names.length ? " " : "", (*variable)->slot, (*variable)->name);
    Routine *routine = lowering->routine;
    vec_push(lowering->arena, &routine->steps,
             (Step){form, span, verb, text, text_string(&lowering->prelude), code, lowering->only_if,
                    text_string(&names), 0, lowering->depth});
    vec_last(&routine->sections).end = routine->steps.count;
    lowering->mentioned.count = 0;
    lowering->prelude = (Text){.arena = lowering->arena};
}

void add_flow(Lowering *lowering, StepForm form, Span span, int label, const char *code) {
    add_step(lowering, form, span, NULL, "", code);
    vec_last(&lowering->routine->steps).label = label;
    vec_last(&lowering->routine->steps).only_if = NULL;
}

void begin_section(Lowering *lowering, const char *name) {
    size_t first = lowering->routine->steps.count;
    vec_push(lowering->arena, &lowering->routine->sections, (Section){name, first, first});
}

const char *ops_code(Lowering *lowering, const Ops *ops) {
    Text code = {.arena = lowering->arena};
    vec_each(op, ops)
        text_add(&code, "%s%s", code.length ? ", " : "", (*op)->symbol);
    return FORMAT("OPS(%s)", text_string(&code));
}
