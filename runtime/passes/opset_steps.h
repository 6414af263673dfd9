// The steps between two versions of an operator that take more than a new opset number.
#pragma once

#include "graph/graph.h"

typedef struct {
    OpId op;
    int since; // of the version that the step leads to
    // Why this node cannot take the step, or NULL. It is asked before any earlier step is taken.
    const char *(*obstacle)(const Node *node);
    // Nodes that it adds are at `target`, the opset that the model is raised to.
    void (*rewrite)(Node *node, int target);
} OpsetStep;

// NULL when the two schemas say all there is to say.
const OpsetStep *opset_step(OpId op, int since);
