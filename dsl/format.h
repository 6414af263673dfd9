// The one layout of a .fuse file.
#pragma once

#include "dsl/ast.h"

// Only the space between tokens and comments changes. NULL after reporting a syntax error.
const char *format_source(Arena *arena, const Source *source, Diagnostics *diagnostics);
