// The state of lowering one routine. Alternatives become choices whose branches join again, so the steps
// grow linearly with the pattern.
//
// All structure is matched first. Attributes, constants, types and guards are put off until then: the
// cheapest tests fail first, every name is bound when it is read, and a late failure is a real near miss.
#pragma once

#include "compiler/ir/heads.h"

// What is known of a variable so far.
typedef struct {
    int slot;              // 0 until it has one
    bool reached, certain; // bound on some path, and on every path
    bool itemwise;         // a list that goes along with a list of roots
} Progress;

typedef struct {
    Program *program;
    Arena *arena;
    Routine *routine;
    Map progress, lowered; // by the id of a variable, and of a definition
    Vec(Step) late;        // the checks put off, which may each become several steps or none
    Mentions mentions;     // since the last step
    Map lets_mentioned;    // likewise
    Gate gate;             // of the steps being added
    int labels, depth;
    bool shared, repeating;
    Vec(const Variable *) itemwise; // a list of roots, and the lists that go along with it
} Lowering;

static inline Place place_of(int slot) {
    return (Place){.kind = PLACE_SLOT, .slot = slot};
}

static inline Place part_of(int slot, PlaceKind kind, int index) {
    return (Place){.kind = kind, .slot = slot, .index = index};
}

// steps.c
Lowering *lowering_start(Program *program, Routine *routine, const Variables *params);
void begin_section(Lowering *lowering, SectionKind kind);
Progress *progress_of(Lowering *lowering, const Variable *variable);
bool is_lowered(const Lowering *lowering, const Definition *definition);
int slot_new(Lowering *lowering, const char *name);
// The variable's slot, noting that the next step uses it.
int mention(Lowering *lowering, const Variable *variable);
// The same for all that a value is computed from.
void mention_all(Lowering *lowering, const Term *value);
void add_step(Lowering *lowering, Step step);
#define ADD_STEP(step_kind, ...) add_step(lowering, (Step){.kind = (step_kind), __VA_ARGS__})
// Goes through the solutions in `step.from`, binding `step.count` new slots; returns the first of them.
int add_solutions(Lowering *lowering, Step step);
// A loop over the items of a list. The slots made inside it start afresh for each.
typedef struct {
    int element, top, end;
    size_t step;
} Loop;
Loop begin_loop(Lowering *lowering, Span span, Place list);
void end_loop(Lowering *lowering, Span span, Loop loop);

// checks.c
// A check of `term` against what a slot holds. It applies only if the branch that fills the slot is taken.
Step *put_off(Lowering *lowering, StepKind kind, int subject, const Term *term);
// `variable` may be NULL.
Step *put_off_type(Lowering *lowering, int subject, const TensorType *type, const Variable *variable);
// Adds the checks put off since `first`.
void lower_late(Lowering *lowering, size_t first);
// Ends the structure, and adds the parameters' types and all that was put off.
void lower_checks(Lowering *lowering, const Variables *params, Span span);
// `kind` is STEP_GUARD or STEP_NOT_REFUTED.
void lower_guard(Lowering *lowering, StepKind kind, const Term *guard);

// pattern.c
void lower_pattern(Lowering *lowering, const Term *term, int subject);
// The definitions that have been reached, users before what they use.
void lower_definitions(Lowering *lowering, const Definitions *definitions);
void lower_definition(Lowering *lowering, const Definition *definition);
void bind_variable(Lowering *lowering, const Variable *variable, Span span, Place from);
// `may_be_omitted`: the node may lack this operand.
void lower_operand(Lowering *lowering, const Term *term, Place from, bool may_be_omitted);

// call.c
void lower_call(Lowering *lowering, const Term *call, int subject);
// The call of a definition that names several outputs, any of which may be the subject.
void lower_outputs(Lowering *lowering, const Definition *definition, int subject);
// The same where one list names them all.
void lower_all_outputs(Lowering *lowering, const Definition *definition, int list);

// repeat.c
void lower_repeat(Lowering *lowering, const Term *repeat, Place list);
// The definition of a list.
void lower_list(Lowering *lowering, const Definition *definition, int subject);

// roots.c
void lower_roots(Lowering *lowering, const RuleDecl *rule);
// Once one root of a list has passed all its checks.
void lower_gathering(Lowering *lowering, const RuleDecl *rule);

// signs.c
void open_signs(Program *program, RuleDecl *rule);

// costly.c
void put_costly_checks_last(Routine *routine);

// rule.c
void lower_rule(Program *program, RuleDecl *rule);
