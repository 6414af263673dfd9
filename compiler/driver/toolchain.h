// Writes generated C to disk, and builds and runs programs from it.
#pragma once

#include "compiler/emit/output.h"
#include "support/error.h"

// The folder above the one that holds this program: a build tree or an installation.
const char *installation_root(Error *error);

// Writes matchers.c and rules.c, each whole or not at all.
bool write_sources(Program *program, EmitOptions options, const char *folder, Error *error);
// Writes a make rule that says which .fuse files those depend on.
bool write_dependencies(Program *program, const char *folder, const char *path, Error *error);

// Compiles the program with $CC and links it into an optimizer.
bool build_optimizer(Program *program, EmitOptions options, const char *output, Error *error);
// Builds and runs the tests, passing on `arguments`. False with no message when one of them fails.
bool run_tests(Program *program, EmitOptions options, Strings arguments, Error *error);
