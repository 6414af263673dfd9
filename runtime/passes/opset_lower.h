// Restating a node at an older opset: what opset_lower.c and its two helpers share.
#pragma once

#include "graph/graph.h"

// Takes a draft from one version of its operator to the one before, as far as the two schemas do not show
// how; returns why it cannot, or NULL. A draft is a copy of a node that is in no use list, so its inputs are
// assigned, never set with node_set_input.
typedef const char *(*LoweringStep)(Node *draft);

// The step down from the version `since`; NULL when the two schemas say all there is to say.
LoweringStep opset_lowering_step(OpId op, int since);
// Why the operands of a draft that was bound to `original` do not fit its present schema, or NULL.
const char *opset_type_obstacle(const Node *draft, const OpSchema *original);
