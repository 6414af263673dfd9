// The steps of fold_constants. Each returns whether it changed the graph. It may add nodes just ahead of
// `node` and remove `node` itself, but no other: the walk resumes behind the node that was before it.
#pragma once

#include "graph/graph.h"

// An If whose condition is constant gives way to the branch taken.
bool fold_branch(Node *node);
// Operators on a sequence whose items are known become operators on tensors.
bool fold_sequence(Node *node);

// Removes a node, whose first output is read from `replacement` from now on. Returns true.
bool fold_into(Node *node, Value *replacement);
