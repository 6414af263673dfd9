// Prints a graph, or a part of it, as .fuse text: to read, as a draft of a rule, or as suggested rules.
#pragma once

#include "match/engine.h"

typedef enum { VIEW_NONE, VIEW_SHOW, VIEW_DRAFT, VIEW_SUGGEST } ViewKind;

// Each list holds what the user wrote: one name, or several with commas between.
typedef struct {
    ViewKind kind;
    int stage; // taken just before this stage; one past the last stands for after them all
    Names around, from, to;
    int radius; // 0 for the default
} View;

// The model is left as it was. NULL if a name is unknown, or no rule can be drafted.
const char *view_text(const View *view, Model *model, Engine *engine, Error *error);
