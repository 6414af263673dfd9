// The last edits before a model is written: everything that a file needs and the graph in memory does not.
#pragma once

#include "io/source.h"

typedef Vec(Value *) Values;

typedef struct {
    Values constants;           // those of the main graph that are used, in order of first use
    Values *function_constants; // the same for each function
    Vec(const Annotation *) annotations;
} Layout;

// Gives each value and named node a name of its own, makes each graph output a value with its port's name,
// and imports the domains in use. The layout lies in `arena`.
Layout model_lay_out(Model *model, Arena *arena);
