// Reading a node's attributes by name, with the defaults of its version.
#pragma once

#include "graph/graph.h"
#include "support/text.h"

const Attr *node_attr(const Node *node, const char *name);

// The attribute, else its default in the operator table, else `fallback`.
int64_t node_int(const Node *node, const char *name, int64_t fallback);
double node_float(const Node *node, const char *name, double fallback);
const char *node_string(const Node *node, const char *name, const char *fallback);

// Whether `attr` holds what the node would take without it.
bool attr_is_default(const Node *node, const Attr *attr);

// The input that the node's version calls `name`; NULL if omitted, or if there is none.
Value *node_named_input(const Node *node, const char *name);

enum { MAX_INTS = 64 };
typedef struct {
    int count;
    int64_t items[MAX_INTS];
} Ints;

typedef enum { ARGUMENT_ABSENT, ARGUMENT_KNOWN, ARGUMENT_UNKNOWN } ArgumentState;

// A list such as `axes`, from the attribute or the constant input of that name, as the node's version has it.
// One that is computed, or longer than MAX_INTS, is unknown.
ArgumentState node_ints(const Node *node, const char *name, Ints *ints);

Attr attr_of_int(const char *name, int64_t value);
Attr attr_of_float(const char *name, float value);
Attr attr_of_string(const char *name, const char *value);
Attr attr_of_ints(Arena *arena, const char *name, const int64_t *values, size_t count);
// The tensor that a Constant node with this attribute gives; NULL for strings and sparse values.
const Tensor *attr_as_tensor(Arena *arena, const Attr *attr);

// Whether running the node twice on the same inputs gives the same outputs: false for random operators,
// Dropout that may be training, unknown operators and nodes with subgraphs.
bool node_is_pure(const Node *node);
// Whether two pure nodes have the same operator and attributes, and omit the same outputs.
bool node_same_operation(const Node *a, const Node *b);
// Equal for two bound nodes of which that holds.
uint64_t node_operation_hash(const Node *node);

// `names` is NULL or ends with NULL.
static inline bool name_is_among(const char *name, const char *const *names) {
    while (names && *names && !text_equal(*names, name))
        names++;
    return names && *names;
}

// The same operator with the same attributes, but for those among `except`.
bool nodes_agree(const Node *a, const Node *b, const char *const *except);
