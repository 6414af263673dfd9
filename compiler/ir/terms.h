// Questions about terms that several passes ask.
#pragma once

#include "compiler/ir/program.h"

enum { MAX_OPERANDS = 60 };

const char *sort_name(Sort sort);
void suggest_elems(Suggestion *suggestion);
const char *attr_kind_name(AttrKind kind);
// SORT_ANY for a kind that rules cannot spell.
Sort attr_sort(AttrKind kind);

bool ops_include(const Ops *ops, const Op *op);
const char *ops_text(Arena *arena, const Ops *ops);
// The operators that a pattern may start with; false if it may match any value.
bool term_heads(Program *program, const Term *term, Ops *heads);
// The same for the root of a rule, where a chain cannot shrink to a bare variable.
Ops root_heads(Program *program, const Term *term);
// The operators that the top of a chain may be, when it has not shrunk to one term.
Ops chain_ops(Program *program, const Term *chain);
// The term that is left of a chain when all that is optional is absent, or NULL if more is left.
const Term *chain_remainder(const Term *chain);
bool chain_needs_coefficient(const Term *chain);
// What a variable is defined as, or what a type, block or shared() holds; NULL for any other term.
const Term *term_inner(const Term *term);
bool term_is_optional(const Term *term);
// The name of the input at a position.
const char *operand_name(const Op *op, size_t index);
int positional_count(const Term *call);
bool call_commutes(const Term *call);
// The value of a number that is known while compiling.
bool term_number(const Term *term, double *value);
// The operators in the smallest graph that matches, not counting those in definitions.
int term_operators(const Term *term);

// The source of a span on one line, shortened if long.
const char *span_summary(Arena *arena, Span span);
// A C string literal of any text, and a C constant that reads back as the same number.
const char *c_string(Arena *arena, const char *text);
const char *c_double(Arena *arena, double value);
