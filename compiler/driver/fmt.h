// The command `fusec fmt`.
#pragma once

#include "compiler/ir/program.h"

// It goes on after a file that fails. False if one did, or if it `only_checks` and one would change.
bool format_files(Program *program, const Strings *paths, bool only_checks);
