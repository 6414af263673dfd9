// Quotes the source of an expression, with a named pattern's parameters replaced by their arguments.
#pragma once

#include "compiler/ir/program.h"

// The rule, or one use of a named pattern.
typedef struct Frame {
    const Decl *decl;
    File *file;
    const Expr *call; // NULL for the rule
    const struct Frame *caller;
} Frame;

// NULL unless `name` is a parameter of the pattern.
const Expr *argument_for(const Frame *frame, const char *name);
// On one line, and cut short if it is very long.
const char *quote(Arena *arena, const Expr *expr, const Frame *frame);
