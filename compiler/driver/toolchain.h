// Builds and runs programs from generated C.
#pragma once

#include "compiler/emit/emit.h"
#include "support/error.h"

// The folder above the one that holds this program: a build tree or an installation.
const char *installation_root(Error *error);

// Compiles the program with $CC and links it into an optimizer.
bool build_optimizer(Program *program, EmitOptions options, const char *output, Error *error);
// Builds and runs the tests, passing on `arguments`. False with no message when one of them fails.
bool run_tests(Program *program, EmitOptions options, Strings arguments, Error *error);
// The same for the search of `fusec refute`. Returns its exit status, or -1 with an error.
int run_search(Program *program, EmitOptions options, Strings arguments, Error *error);
