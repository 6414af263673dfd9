// Which operators a pattern may start with.
#pragma once

#include "compiler/ir/program.h"

// Adds them to `heads`; false if the pattern may match any value.
bool term_heads(Program *program, const Term *term, Ops *heads);
// The same for the root of a rule, where a chain cannot shrink to a bare variable.
Ops root_heads(Program *program, const Term *term);
// The operators that the top of a chain may be, when it has not shrunk to one term.
Ops chain_ops(Program *program, const Term *chain);
