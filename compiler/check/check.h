// Reports terms that cannot be right. Nothing here changes the IR.
#pragma once

#include "compiler/ir/program.h"

// call.c
bool check_sort(Program *program, const Term *term, Sort sort);
// Checks arguments and the number of outputs against every version of the operator.
void check_call(Program *program, const Term *call, const Expr *expr);
void check_outputs(Program *program, const Term *value, size_t count, Span span);
void check_result_type(Program *program, const Term *value, const TensorType *type);

// hidden.c
void find_hidden_rules(Program *program);
