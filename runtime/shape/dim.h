// Symbolic integers. Equalities learned later apply to dimensions made earlier, so compare with dim_equal,
// never with ==. An operation on an unknown (NULL) gives an unknown.
#pragma once

#include "graph/graph.h"

Dim dim_constant(Model *model, int64_t value);
// The size that the model's inputs call `name`.
Dim dim_symbol(Model *model, const char *name);
// A size of which nothing is known but that it equals itself.
Dim dim_fresh(Model *model);

Dim dim_add(Model *model, Dim a, Dim b);
Dim dim_sub(Model *model, Dim a, Dim b);
Dim dim_mul(Model *model, Dim a, Dim b);
// Truncating, as ONNX's Div.
Dim dim_div(Model *model, Dim a, Dim b);
// For a division that leaves no remainder on any feed that runs, such as Reshape's.
Dim dim_exact_div(Model *model, Dim a, Dim b);
// By a positive number.
Dim dim_floor_div(Model *model, Dim a, int64_t divisor);
Dim dim_ceil_div(Model *model, Dim a, int64_t divisor);
// Rounds a negative quotient down or towards zero, for a size on which runtimes differ in that way.
Dim dim_round_div(Model *model, Dim a, int64_t divisor);
Dim dim_min(Model *model, Dim a, Dim b);
Dim dim_max(Model *model, Dim a, Dim b);
// The result of broadcasting two sizes that are known to be compatible.
Dim dim_broadcast(Model *model, Dim a, Dim b);
// 1 when `count` is 0.
Dim dim_product(Model *model, const Dim *dims, int count);

bool dim_static(Model *model, Dim dim, int64_t *value);
// These are true only when proved, on every feed that the original model accepts.
bool dim_equal(Model *model, Dim a, Dim b);
bool dim_differs(Model *model, Dim a, Dim b);
bool dim_at_most(Model *model, Dim a, Dim b);
bool dim_at_least(Model *model, Dim dim, int64_t least);
bool dim_is(Model *model, Dim dim, int64_t value);

// Record what holds on every feed that the model accepts. What cannot be expressed, or contradicts what is
// known, is dropped.
void dim_learn_equal(Model *model, Dim a, Dim b);
void dim_learn_at_least(Model *model, Dim dim, int64_t least);
// That the two broadcast, which makes them equal only if neither can be a 1 that is stretched.
void dim_learn_compatible(Model *model, Dim a, Dim b);

// Its value where each symbol has the size that `size_of` gives; kept within half the range of the type.
int64_t dim_evaluate(Model *model, Dim dim, int64_t (*size_of)(void *context, Dim symbol), void *context);

// "12", "past + seq", or "?" for unknown.
const char *dim_text(Model *model, Arena *arena, Dim dim);
// The name that --dim would take for it; NULL unless it is a single named symbol of the model's inputs.
const char *dim_name(Model *model, Dim dim);
