// Whole-graph passes. Each takes sorted graphs and leaves them sorted, goes into subgraphs, and returns how
// many changes it made. Those that take a Graph work on the main graph or on a function's body.
#pragma once

#include "graph/graph.h"
#include "support/error.h"

// Refuses functions that are recursive, or whose calls are nested too deep.
bool check_functions(Model *model, Error *error);
// Replaces calls of local functions by their bodies; those of operators declared in .fuse only on request.
bool inline_functions(Model *model, bool declared_too, size_t *inlined, Error *error);
size_t remove_unused_functions(Model *model);
size_t remove_dead_nodes(Graph *graph);
size_t merge_equal_constants(Graph *graph);
size_t merge_common_subexpressions(Graph *graph);

// One walk that infers each node and then evaluates what it can of it, wholly or in part, so that shapes
// and constants feed each other. No fold grows the model by more than `growth_limit` bytes.
size_t fold_constants(Graph *graph, size_t growth_limit);

// Computes each symbolic shape tensor once, from the graph's inputs where it can, so that shape arithmetic
// neither repeats nor keeps a value alive. It adds no node that `forbids` picks. Needs inferred types.
typedef bool (*NodeTest)(void *context, Node *node);
size_t simplify_shape_arithmetic(Graph *graph, NodeTest forbids, void *context);

// Stores a table and its transposed copy once, if each is larger than `least_bytes`. Needs inferred types.
size_t merge_transposed_constants(Graph *graph, size_t least_bytes, NodeTest forbids, void *context);

// Why a node of the standard domain may not be raised from its own opset to `opset`; NULL if it may. A
// runtime may drop a node where its operator has no new version, so it lowers `next` to where it must be
// asked again.
typedef const char *(*OpsetObjection)(void *context, Node *node, int opset, int *next);
// The highest opset, up to `wanted`, to which every node can be converted; never below the model's own.
// When it falls short, `reason` says which node is in the way and why. `objection` may be NULL; an operator
// that the standard lacks then holds the opset.
int opset_ceiling(Model *model, int wanted, OpsetObjection objection, void *context, const char **reason);
// Whether every node of one graph can be converted to `opset`.
bool opset_within_reach(const Graph *graph, int opset);
// Raises the model to the newest opset among its standard nodes, converting all older ones, in subgraphs and
// functions too, and the IR version with it. To lower a model, set its import lower and restate its nodes
// first: one that is still too new raises it again.
bool opset_settle(Model *model, Error *error);

enum { OLDEST_LOWERED_OPSET = 13 };
// Restates a node at an older opset, if the version there can say exactly the same; otherwise changes
// nothing. Needs inferred types. The nodes of its subgraphs are not touched, nor is a node that is old enough
// or of another domain.
bool opset_lower_node(Node *node, int opset);
// Why opset_lower_node would fail, or NULL.
const char *opset_lowering_obstacle(const Node *node, int opset);
