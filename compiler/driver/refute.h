// `fusec refute`: checks its options, and builds and runs the search.
#pragma once

#include "compiler/driver/toolchain.h"

// An option that is passed on to the search.
typedef struct {
    const char *name, *value;
} SearchOption;
typedef Vec(SearchOption) SearchOptions;

// What is wrong with an option, as far as can be told without the files; NULL if nothing is.
const char *search_option_problem(Arena *arena, SearchOption option);
// Searches the rule `only`, or else those of the files that the user named. Returns the search's exit status,
// or -1 with an error.
int refute(Program *program, EmitOptions emit, const RuleDecl *only, const SearchOptions *options,
           Error *error);
