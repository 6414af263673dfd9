// What the files of the emitter share.
#pragma once

#include "compiler/emit/spelling.h"
#include "compiler/ir/describe.h"
#include "compiler/ir/heads.h"

// The state of writing one routine.
typedef struct {
    Program *program;
    Arena *arena;
    const Routine *routine;
    const char **slots;       // their names in C
    const char *const *names; // and in words
    int temporaries;
    // Of the step being written:
    const Step *step;
    Text prelude; // statements that it needs
    Map lets;     // the name in C of each `let` variable computed so far, by its id
    const char *index;
    int indent;
} Writer;

#define FORMAT(...) arena_printf(writer->arena, __VA_ARGS__)

// value.c: C expressions, with any statements that they need added to the prelude.
// The name of its C function, less the prefix.
const char *function_of(const Builtin *builtin);
const char *slot_code(const Writer *writer, int slot);
const char *variable_code(const Writer *writer, const Variable *variable);
// A variable that holds `code`.
const char *hold(Writer *writer, const char *code);
// Computes the `let` lines that a term needs; call it ahead of the term's code.
void add_lets(Writer *writer, const Term *term);
const char *value_code(Writer *writer, const Term *term);
// `outputs` is the C for its Outputs.
const char *call_code(Writer *writer, const Term *call, const char *outputs);
const char *list_code(Writer *writer, const Terms *terms);

// argument.c
// A list of what an argument, or a part of one, may be.
const char *options_code(Writer *writer, const Term *term);
// The argument that a binding of the step being written reads.
const char *bound_argument_code(Writer *writer, const Binding *binding);

// chain.c: the call for the step being written.
const char *match_chain_code(const Writer *writer, const char *slot, const char *value);

// step.c
const char *ops_code(const Writer *writer, const Ops *ops);
// What the step does, or the condition under which it succeeds or jumps; NULL if there is none.
const char *step_code(Writer *writer);

// routine.c: a function for each section, and a table of steps. Returns the initializer of a Routine.
const char *emit_routine(Program *program, Text *c, const Routine *routine, const char *symbol);
const char *section_symbol(Arena *arena, SectionKind kind, const char *symbol);

// matchers.c
void emit_op(Program *program, Text *c, const OpDecl *op);
void emit_test(Program *program, Text *c, const TestDecl *test, size_t number);

// targets.c
void emit_clauses(Program *program, Text *c, const TargetDecl *target);
void emit_target_tables(Program *program, Text *c);

// outlines.c
void emit_outlines(Program *program, Text *c);

// rule_set.c
void emit_rule_set(Program *program, Text *c, size_t tests);
// trees.c: the function dispatch_NAME.
void emit_tree(Text *c, const Branch *tree, const char *name);
