// Runs a whole graph with the reference kernels.
#pragma once

#include "eval/eval.h"

typedef enum {
    PRECISION_REAL, // each node rounds, and overflows, to the type of its result
    PRECISION_WIDE, // every float is held as double, and nothing rounds to less; `type_of` has the real types
} Precision;

typedef struct {
    EvalStatus status;
    const Node *stopped;    // the node that `status` is about; NULL when done
    const Node *disputed;   // the first on which runtimes depart from the standard, whose result was taken
    const Tensor **outputs; // one per output of the graph; NULL unless done
    double largest;         // the largest finite magnitude among the floats that the nodes read and gave
} Evaluation;

// `feeds` has one tensor per input of the graph, in its real type. Declared operators must have been
// expanded. All results are in `arena`, and the graph is not changed, apart from the `scratch` of its values.
Evaluation interpret(Arena *arena, Graph *graph, const Tensor *const *feeds, Precision precision);

// Stands between a node and its constants and results, and may give other tensors for them.
typedef struct {
    const Tensor *(*apply)(void *context, Value *value, const Tensor *tensor);
    void *context;
} Filter;

Evaluation interpret_through(Arena *arena, Graph *graph, const Tensor *const *feeds, Precision precision,
                             const Filter *filter);

// What an input, or an output of a node ahead of `stopped`, held when its graph was last interpreted.
const Tensor *interpreted(const Value *value);

// Why an evaluation stopped, in a few words that name the operator.
const char *evaluation_problem(Arena *arena, const Evaluation *evaluation);

// chance.c
bool draws_by_chance(const Node *node);
const Tensor *drawn_by_chance(Arena *arena, const Node *node, const Tensor *operand, Precision precision);
