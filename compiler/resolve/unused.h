#pragma once

#include "compiler/ir/program.h"

// Reports what is wrong with a pattern however it is used, and whatever its arguments are. It takes the terms
// that it writes out from `*budget`, and does nothing once that is spent.
void check_unused_pattern(Program *program, File *file, const Decl *pattern, int *budget);
