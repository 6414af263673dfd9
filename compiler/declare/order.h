#pragma once

#include "support/vec.h"

typedef struct {
    int first, second;
} Edge;
typedef Vec(Edge) Edges;

// Orders `count` items so that each edge's first comes before its second, otherwise keeping their order.
// Returns an item on a cycle, or -1.
int order_by_edges(Arena *arena, int count, const Edges *edges, int *order);
