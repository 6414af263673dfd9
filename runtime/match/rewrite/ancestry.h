// A walk from values up to all that they depend on, within the root's graph.
#pragma once

#include "match/state.h"

typedef struct {
    State *state;
    uint32_t earliest; // nodes of a lower order are left alone
    uint32_t seen;     // the mark of the nodes reached
    uint32_t sought;   // the mark of the values at which it stops, or 0
    Nodes pending;
    size_t visits;
    bool found;
} Ancestry;

Ancestry ancestry_start(State *state, uint32_t earliest);
void ancestry_add(Ancestry *search, const Value *value);
// What the node's subgraphs read counts too.
void ancestry_add_inputs(Ancestry *search, const Node *node);
// Walks on until a sought value is met, or else to the end.
bool ancestry_finds(Ancestry *search);
