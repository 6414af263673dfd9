// What the files that match a node's named arguments share.
#pragma once

#include "match/state.h"

// arguments.c
// The attribute or input of that name, as the file has it; absent if the node leaves it out.
Item written_argument(State *state, const Node *node, const char *name);

// defaults.c
// What the standard gives an argument that is left out; absent if it names no value.
Item argument_default(State *state, const Node *node, const char *name);
// What holds where there is no such default, as a Conv's kernel_shape follows from its weights; else absent.
Item argument_implied(State *state, const Node *node, const char *name);
// Whether the node would compute the same without this argument, whatever it holds.
bool argument_is_idle(State *state, const Node *node, const char *name);
