// Turns terms into a flat list of steps over slots. Alternatives become choice points whose branches join
// again, so the steps grow linearly with the pattern.
//
// All structure is matched first. Attributes, constants, types and guards are put off until then: the
// cheapest tests fail first, every name is bound when it is read, and a late failure is a real near miss.
#pragma once

#include "compiler/ir/terms.h"

typedef enum {
    LATE_ARGUMENT,
    LATE_SCALAR,
    LATE_TYPE,
    LATE_DEFAULTS,
    LATE_NUMBER,
    LATE_COMPARE,
    LATE_GUARD
} LateKind;

// A check that is put off. Those before LATE_DEFAULTS bind names, and run before the others.
typedef struct {
    LateKind kind;
    const char *subject; // in C
    const char *only_if; // in C, or NULL if the subject is always there
    const Term *term;
    const TensorType *type;
    const char *name; // of the subject, for --explain
    Variable *variable;
    Span span;
} Late;

typedef struct {
    Program *program;
    Arena *arena;
    Routine *routine;
    Map slot_names;
    Vec(Late) late;
    Variables mentioned; // since the last step
    Text prelude;        // statements that the next step needs
    const char *only_if, *index;
    int labels, temporaries, depth, indent;
    bool shared;
} Lowering;

#define FORMAT(...) arena_printf(lowering->arena, __VA_ARGS__)

// steps.c
Lowering lowering_start(Program *program, Routine *routine, const Variables *params);
int slot_new(Lowering *lowering, const char *name);
// The variable's slot, noting that the next step reads it.
int variable_slot(Lowering *lowering, Variable *variable);
// A slot's name for people.
const char *slot_text(const Lowering *lowering, int slot);
// Names for C: of a slot, of a variable's slot, and of what a slot holds.
const char *slot_symbol(const Lowering *lowering, int slot);
const char *variable_symbol(Lowering *lowering, Variable *variable);
const char *slot_item(Lowering *lowering, int slot);
void add_step(Lowering *lowering, StepForm form, Span span, const char *verb, const char *text,
              const char *code);
void add_flow(Lowering *lowering, StepForm form, Span span, int label, const char *code);
void begin_section(Lowering *lowering, const char *name);
const char *ops_code(Lowering *lowering, const Ops *ops);

// lower_pattern.c
void lower_pattern(Lowering *lowering, const Term *term, int subject);
// The definitions that have been reached, users before what they use.
void lower_definitions(Lowering *lowering, const Definitions *definitions);
void lower_definition(Lowering *lowering, Definition *definition);
// Goes through the solutions in a slot, binding `count` new slots; returns the first of them.
int lower_solutions(Lowering *lowering, Span span, int solutions, size_t count);
// A loop over the items of a list. The slots made inside it start afresh for each.
typedef struct {
    int element, top, end, rest;
    size_t step;
} Loop;
Loop begin_loop(Lowering *lowering, Span span, const char *list);
void end_loop(Lowering *lowering, Span span, Loop loop);

// lower_checks.c
void put_off(Lowering *lowering, LateKind kind, int subject, const Term *term);
void put_off_type(Lowering *lowering, int subject, const TensorType *type, Variable *variable);
// Emits the checks put off since `first`.
void lower_late(Lowering *lowering, size_t first);
void lower_guard(Lowering *lowering, const Term *guard);

// lower_value.c: C expressions, with any statements that they need added to the prelude.
const char *value_code(Lowering *lowering, const Term *term);
// A call for which `count` outputs are listed, and those of `wanted`, a C mask, are needed.
const char *call_code(Lowering *lowering, const Term *call, size_t count, const char *wanted);
const char *list_code(Lowering *lowering, const Terms *terms);
// Adds the `let` lines that a term needs; call it ahead of the term's code.
void add_lets(Lowering *lowering, const Term *term);
