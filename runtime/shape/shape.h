// Types, symbolic shapes and symbolic contents of values.
#pragma once

#include "shape/dim.h"
#include "support/error.h"

// Infers the outputs of a node whose operator is declared in .fuse; false leaves them as for an unknown one.
typedef bool (*DeclaredInference)(void *context, Node *node);

// Call once, before anything else here.
void shapes_start(Model *model, DeclaredInference infer_declared, void *context);

// What the user states, before any inference. Both edit the declared types of the main graph's inputs.
bool shapes_set_input(Model *model, const char *input, const DeclaredDim *dims, int rank, Error *error);
bool shapes_set_dim(Model *model, const char *name, DeclaredDim value, Error *error);

// A value's type. Constants and the main graph's inputs get theirs on first use; no other declared shape
// counts. Where the rank is known, no dimension is NULL; any of the `elements` may be.
const Type *type_of(Value *value);
// Sets the types of a node's outputs from its inputs, walking its subgraphs too. With `learn`, the equalities
// that the node implies are recorded; that is only right for a node that runs on every feed.
// Inferring a node again keeps the fresh symbols that it had, unless more is known now.
void infer_node(Node *node, bool learn);
// Every node of a graph, in order.
void infer_graph(Graph *graph);
// The size of an axis, which may count from the end; NULL if the type is not known to have it.
Dim type_dim(const Type *type, int64_t axis);
// Whether both have one element type and provably one shape.
bool type_equal(Model *model, const Type *a, const Type *b);
// How many `elements` a type of this shape has; -1 unless it is static and small enough to have them.
int type_small_count(Model *model, const Type *type);
// "float[batch,seq,32]"
const char *type_text(Model *model, Arena *arena, const Type *type);

// A constant target, with 0 and -1 (allowzero=0), that reshapes `from` to `to`; false if there is none.
bool shape_reshape_target(Model *model, const Type *from, const Type *to, int64_t *target);

// A 1-D int64 value that holds `dims` at run time: a constant, or nodes added ahead of `before` and inferred.
// Sizes are read from the root graph's inputs where they can be, else from `sources`. NULL, with nothing
// added, when some size is to be had from neither.
Value *shape_compute(Node *before, const Dim *dims, int count, Value *const *sources, int source_count);

// What is proved of every element of a value, from how it was computed.
bool value_is_finite(Value *value);
// False if an element may be NaN.
bool value_bounds(Value *value, double *low, double *high);
// No element is below zero. One may be NaN or -0.
bool value_is_nonnegative(Value *value);

enum { MAX_FEW_VALUES = 8 };

typedef struct {
    int count;
    double items[MAX_FEW_VALUES];
} FewValues;

// Whether every element is proved to be one of a few numbers, which are put in `set`.
bool value_holds_few(Value *value, FewValues *set);

// In its last two axes, a tensor holds `within` where the column is at most the row plus `diagonal`, and
// `beyond` elsewhere.
typedef struct {
    Dim diagonal;
    double within, beyond;
} Triangle;

bool value_is_triangle(Value *value, Triangle *found);

// Sets every value's `declared` to what is inferred, for the writer. The main graph's inputs and outputs
// change only as the user's statements require, or where an output's shape is disproved. It forgets what was
// learned and infers the graph again, so that what is written follows from the graph that is written.
void shapes_declare(Model *model);
