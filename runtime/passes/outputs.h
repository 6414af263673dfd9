// Dropping and slicing the main graph's outputs, as the user asks.
#pragma once

#include "graph/graph.h"
#include "support/error.h"

// One item of a NumPy index.
typedef struct {
    enum { INDEX_POSITION, INDEX_RANGE, INDEX_ELLIPSIS } kind;
    bool has_start, has_stop;
    int64_t start, stop, step; // a position is in `start`
} IndexItem;

typedef struct {
    const char *text, *output;
    Vec(IndexItem) items;
} OutputSlice;

// Reads "logits[:,-1:]". False if the text is no name followed by whole numbers, ranges and at most one
// "...".
bool output_slice_parse(Arena *arena, const char *text, OutputSlice *slice);

bool model_has_output(const Model *model, const char *name);
typedef Vec(char *) OutputNames;
// A list is an output's name, or several with commas between them.
OutputNames output_names(const Model *model, const char *list);
// The outputs that the lists name keep their order.
bool outputs_keep(Model *model, const char *const *lists, size_t count, Error *error);
// The output keeps its name. Needs inferred types.
bool output_slice(Model *model, const OutputSlice *slice, Error *error);
