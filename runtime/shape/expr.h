// How a Dim is stored: an interned polynomial over atoms. Private to runtime/shape.
//
// A dimension is "resolved" when everything learned so far has been substituted into it. The dim_* functions
// resolve their operands; the expr_* functions take them as they are.
#pragma once

#include "graph/graph.h"

// An expression that would exceed one of these is unknown instead, which bounds every walk over one.
enum { MAX_DEGREE = 6, MAX_TERMS = 12, MAX_WEIGHT = 64 };
// Keeps the arithmetic on an expression's factors clear of overflow. A constant may be any int64.
#define MAX_FACTOR ((int64_t)1 << 48)
#define UNBOUNDED INT64_MAX

enum { MAX_FACTS = 32, SMALL_CONSTANTS = 1025, KEPT_COMPARISONS = 64 };

typedef struct {
    int64_t factor;
    uint32_t atoms[MAX_DEGREE]; // ids, highest first, then zeros
} Term;

typedef struct {
    int64_t low, high; // -UNBOUNDED and UNBOUNDED where there is none
} Bounds;

// Where a size can be read at run time.
typedef struct {
    Value *value;
    int axis;
    uint32_t stamp; // stale unless it is the current one
} Place;

typedef struct DimExpr {
    // Caches, each good for the epoch beside it.
    Dim resolved;
    Bounds bounds;
    bool nonnegative;
    uint32_t resolved_at, bounds_at, proved_at;
    uint32_t occurs_at; // see expr_learn_occurs
    Place input, holder;

    int weight; // the size of its tree
    int count;
    Term terms[]; // highest first, so a constant is last
} DimExpr;

typedef enum {
    ATOM_SYMBOL,
    ATOM_FLOOR,    // a / b rounded down, b a constant above 1
    ATOM_TRUNCATE, // a / b rounded towards zero
    ATOM_ROUNDED,  // a / b rounded down or towards zero, as the runtime has it; b a constant above 1
    ATOM_EXACT,    // a / b without remainder
    ATOM_MIN,
    ATOM_MAX,
    ATOM_BROADCAST
} AtomKind;

typedef struct {
    struct AtomKey {
        Dim a, b;
        int64_t kind; // an AtomKind, in a field that leaves no padding
    } key;
    Dim self;
    const char *name; // of a symbol, unless it is fresh
    bool of_input;    // a size of an input of the main graph
    Dim binding;      // what it was learned to equal
    Bounds learned;
} Atom;

typedef struct {
    Dim a, b;
    uint32_t epoch;
    bool differ;
} Comparison;

typedef struct Shapes {
    Model *model;
    bool (*infer_declared)(void *context, Node *node);
    void *context;

    Map expressions, compounds, symbols;
    Vec(Atom *) atoms; // by id; there is no atom 0
    Dim small[SMALL_CONSTANTS];
    Comparison compared[KEPT_COMPARISONS]; // rules ask about the same few sizes at every site

    uint32_t epoch;        // advances with each thing learned
    uint32_t forgotten_at; // the epoch at which all that was learned was last dropped
    int depth;             // of resolutions under way
    Dim facts[MAX_FACTS];  // each is nonnegative
    int fact_count;

    bool inputs_typed;
    Map stated; // from a name to the DeclaredDim that the user put in its place
    bool sizes_stated;

    struct Recipes *recipes; // the state of compute.c
} Shapes;

static inline Atom *atom_at(const Shapes *shapes, uint32_t id) {
    return shapes->atoms.items[id];
}

static inline bool expr_is_constant(Dim dim) {
    return !dim->count || !dim->terms[0].atoms[0];
}

// The term without atoms.
static inline int64_t expr_offset(Dim dim) {
    return dim->count && !dim->terms[dim->count - 1].atoms[0] ? dim->terms[dim->count - 1].factor : 0;
}

Dim expr_constant(Shapes *shapes, int64_t value);
Dim expr_of_term(Shapes *shapes, const Term *term);
Atom *expr_new_symbol(Shapes *shapes);
// The atom of that kind, or what it is known to equal.
Dim expr_compound(Shapes *shapes, AtomKind kind, Dim a, Dim b);
// The atom that the expression consists of, or NULL.
Atom *expr_atom(const Shapes *shapes, Dim dim);
// a + factor * b
Dim expr_add(Shapes *shapes, Dim a, int64_t factor, Dim b);
Dim expr_offset_by(Shapes *shapes, Dim a, int64_t offset);
Dim expr_mul(Shapes *shapes, Dim a, Dim b);
// The polynomial that gives `a` when multiplied by `b`, or NULL.
Dim expr_quotient(Shapes *shapes, Dim a, Dim b);
// The greatest term that divides all of a nonconstant expression's terms, and `start` if its factor is not 0.
Term expr_common_term(Dim dim, Term start);
Term term_without(const Term *term, int position);
int64_t greatest_divisor(int64_t a, int64_t b);

Dim expr_resolve_again(Shapes *shapes, Dim dim);

static inline Dim expr_resolve(Shapes *shapes, Dim dim) {
    if (!dim || expr_is_constant(dim))
        return dim;
    return dim->resolved_at == shapes->epoch ? dim->resolved : expr_resolve_again(shapes, dim);
}

// Whether `test` holds for every symbol in the expression, at any depth.
bool expr_all_symbols(const Shapes *shapes, Dim dim, bool (*test)(const Atom *));

// These two take resolved expressions.
Bounds expr_bounds(Shapes *shapes, Dim dim);
bool expr_nonnegative(Shapes *shapes, Dim dim);
// Whether `b` is 1 whenever `a` is, so that broadcasting them gives `a`. Both are resolved sizes.
bool expr_never_stretched(Shapes *shapes, Dim a, Dim b);

// Whether a resolved size is at least 1 on every feed that makes no tensor empty.
bool expr_positive_unless_empty(Shapes *shapes, Dim size);

// Records that a tensor has this resolved size on every feed: it is not negative, and its exact quotients are
// what Div gives.
void expr_learn_occurs(Shapes *shapes, Dim size);
void shapes_forget(Shapes *shapes);
// False for NULL, and for the placeholders that some exporters write for every size they do not know.
bool names_a_size(const char *name);
