// Reference kernels for standard operators, for folding and for rule tests.
#pragma once

#include "graph/graph.h"

typedef enum {
    EVAL_DONE,
    EVAL_INVALID,   // the node does not run: wrong types, shapes or attributes, or an index out of range
    EVAL_UNDEFINED, // it may run, but has no one right result, as for a float cast to too small an integer
    EVAL_NO_KERNEL, // for the operator, or for this version, type or attribute of it
    EVAL_TOO_LARGE, // in bytes, work or rank
} EvalStatus;

typedef struct {
    size_t max_bytes; // of the outputs together
    // Every float operand is held as double, whatever the type of its value, and so is every float result.
    bool wide;
    // Where runtimes depart from the standard, give the standard's result. Otherwise that is EVAL_UNDEFINED.
    bool by_standard;
} EvalOptions;

typedef struct {
    EvalStatus status;
    bool disputed; // some runtime gives another result, or none
} EvalResult;

bool eval_has_kernel(const Node *node);

// Computes a bound node's outputs in `arena`, from one tensor per input (NULL where omitted). An output may
// share data with an input.
EvalResult eval_node(Arena *arena, const Node *node, const Tensor *const *inputs, const Tensor **outputs,
                     EvalOptions options);

// The same numbers as doubles. A tensor that does not hold floats is returned as it is.
const Tensor *eval_widened(Arena *arena, const Tensor *tensor);
// Whether no element is an infinity or NaN.
bool all_finite(const Tensor *tensor);
