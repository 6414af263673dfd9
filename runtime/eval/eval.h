// Reference kernels for standard operators, for folding and for rule tests.
#pragma once

#include "graph/graph.h"

bool eval_has_kernel(const Node *node);

// Computes a bound node's outputs in `arena`, from one tensor per input (NULL where omitted). An output may
// share data with an input. False when there is no kernel, the operands are invalid, the result is undefined
// (division by zero, an index out of range), or the outputs would take more than `max_bytes`.
bool eval_node(Arena *arena, const Node *node, const Tensor *const *inputs, const Tensor **outputs,
               size_t max_bytes);
