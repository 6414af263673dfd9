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

// What raising and lowering both need to know.

static inline Arena *arena_of(const Node *node) {
    return node->graph->model->arena;
}

// HammingWindow's weights before they became attributes, with other defaults.
#define HAMMING_ALPHA (25.0f / 46)
#define HAMMING_BETA (21.0f / 46)
// Why a Cast or CastLike cannot pass between opsets 23 and 24, or NULL.
const char *opset_cast_obstacle(const Node *node);
// How many keys an Attention node has, its past included; NULL if unknown.
Dim attention_key_count(const Node *node);
