// Which function a node calls, and how large that function is with its own calls inlined.
#pragma once

#include "passes/passes.h"

// The cost of inlining: one for each node, operand and attribute made. About five million ordinary nodes.
enum { MAX_INLINED_SIZE = 20 * 1000 * 1000 };

typedef struct {
    Function *function;
    enum { UNSEEN, OPEN, MEASURED } state;
    int height;  // of its longest chain of calls
    size_t size; // at most MAX_INLINED_SIZE + 1
    bool used, inlinable;
} Callee;

typedef struct {
    Arena *arena;
    Map by_operator;
    Callee *items; // in the order of the model's functions
} Callees;

// Free the result's arena when done.
Callees callees_index(Model *model);
// NULL unless the node calls a function of the model.
Callee *callee_of(const Callees *callees, const Node *node);
// Refuses recursion and calls nested too deep. `size` receives the cost of inlining the main graph's calls.
bool callees_measure(Callees *callees, Model *model, size_t *size, Error *error);
size_t node_size(const Node *node);
// A graph given as an attribute's default is carried over unread, so nothing is known of what it uses.
bool function_has_graph_default(const Function *function);
