// What fusec makes of a compiled program.
#pragma once

#include "compiler/ir/terms.h"

typedef struct {
    bool link_library; // the library's rules are compiled already, and are only referred to
    bool tests;
} EmitOptions;

// The two C files: the matchers with their tables, and the rule set with its decision trees.
const char *emit_matchers(Program *program, EmitOptions options);
const char *emit_rule_set(Program *program, EmitOptions options);

// The rule of that name or, if `only` is NULL, those of the files that the user named.
const char *explain(Program *program, const RuleDecl *only);
const char *draw(Program *program, const RuleDecl *only);

// Shared by those four.
bool is_shown(const RuleDecl *rule, const RuleDecl *only);
const char *probe_text(Arena *arena, const Probe *probe);
void emit_preamble(Program *program, Text *c);
// One C function per section, named PREFIX_SECTION, and the table PREFIX_steps. Returns a Routine in C.
const char *emit_routine(Program *program, Text *c, const Routine *routine, const char *prefix);
// The span's source, as a comment.
void emit_quote(Text *c, Span span);
void emit_clauses(Program *program, Text *c, const TargetDecl *target);
void emit_target_tables(Program *program, Text *c);
