// fusec's command line, read and checked.
#pragma once

#include "compiler/driver/refute.h"

typedef enum { EMIT, BUILD, TEST, REFUTE, CHECK, FORMAT, SERVE, EXPLAIN } Command;
enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2, GO_ON = -1 };

typedef struct {
    Command command;
    Strings files, folders;
    const char *output, *rule, *target, *save, *depfile;
    bool explain, dot, as_c, only_checks, no_stdlib, warnings_fail;
    SearchOptions search;
} Options;

// GO_ON, or else the status to exit with, after printing the help, the version or what is wrong.
int read_options(Arena *arena, Options *options, int argc, char **argv);
