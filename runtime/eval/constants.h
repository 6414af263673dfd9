// Evaluates a node of the graph whose operands are constants, in work and memory that stay linear.
#pragma once

#include "graph/graph.h"

// Going over less data than this is not worth counting.
enum { COUNTED_BYTES = 4096 };

// False once folds have gone over the node's largest operand too often. A long chain of them, or many of one
// weight, would take the size of the graph times that of the weight.
bool eval_is_affordable(const Node *node);

// Gives a new constant for each output that the node has, to be passed to constant_release if it finds no
// reader. The reading counts `weight` times towards the limit above. Fails where eval_node is not done.
bool eval_constants(const Node *node, Value **results, size_t max_bytes, double weight);
