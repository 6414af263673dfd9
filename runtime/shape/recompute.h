// Replacing a shape tensor by the canonical way to compute it, during one walk over a root graph in order.
#pragma once

#include "shape/shape.h"

// Starts the walk.
void recompute_start(Graph *root);
// Offers a node that the walk has passed: for use again if it is shape arithmetic, or as a place to read
// sizes that the inputs do not have.
void recompute_offer(Node *node);
// Offers the inputs of a graph that the walk enters.
void recompute_offer_inputs(Graph *graph);
// Whether `value` is a computed int64 scalar or vector that recompute_value can give ahead of `before`.
bool recompute_possible(Value *value, Node *before);
// `value` itself if it is computed canonically already. Nodes are added ahead of `before`.
Value *recompute_value(Value *value, Node *before);
