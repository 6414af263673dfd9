// Reports terms that cannot be right, and warns of what is likely a slip. The one change made to the IR is
// that a call of a trait keeps only the operators that fit it.
#pragma once

#include "compiler/ir/program.h"

// call.c
bool check_sort(Program *program, const Term *term, Sort sort);
// Checks arguments and the number of outputs against every version of the operator.
void check_call(Program *program, Term *call, const Expr *expr);
// Whether each operator of the call has the named argument `arg`.
void check_labels(Program *program, const Term *call, const Term *arg, Span span);
void check_outputs(Program *program, Term *value, size_t count, Span span);
void check_result_type(Program *program, const Term *value, const TensorType *type);

// hidden.c
void find_hidden_rules(Program *program);

// The library's files are none of a user's business, unless they are named on the command line.
static inline bool wants_warnings(const File *file) {
    return file->is_input || !file->in_library;
}

// unused.c
// The patterns that some other kind of declaration leads to. `with_offered` adds those that files offer to
// importers.
Map patterns_in_use(Program *program, bool with_offered);
bool is_in_use(const Map *used, const Decl *pattern);
void find_unused(Program *program);

// assumed.c
void check_assumptions(Program *program);

// overlap.c
void find_overlaps(Program *program);
