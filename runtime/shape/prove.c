// Proving inequalities: by intervals first, then by a short search through cases and learned facts.
#include "shape/dim.h"
#include "shape/expr.h"

// How many expressions one proof may look at.
enum { PROOF_STEPS = 48 };

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// `open` is the infinity that this end of an interval can have.
static int64_t add_ends(int64_t a, int64_t b, int64_t open) {
    int64_t sum;
    if (a == open || b == open)
        return open;
    if (__builtin_add_overflow(a, b, &sum))
        return a > 0 ? UNBOUNDED : -UNBOUNDED;
    return greater(sum, -UNBOUNDED);
}

static int64_t multiply_ends(int64_t a, int64_t b) {
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) == (b < 0) ? UNBOUNDED : -UNBOUNDED;
    return greater(product, -UNBOUNDED);
}

static Bounds multiply(Bounds a, Bounds b) {
    int64_t w = multiply_ends(a.low, b.low), x = multiply_ends(a.low, b.high);
    int64_t y = multiply_ends(a.high, b.low), z = multiply_ends(a.high, b.high);
    return (Bounds){lesser(lesser(w, x), lesser(y, z)), greater(greater(w, x), greater(y, z))};
}

static Bounds quotient_bounds(AtomKind kind, Bounds a, Bounds b) {
    if (b.low < 0)
        return (Bounds){-UNBOUNDED, UNBOUNDED};
    int64_t least = greater(b.low, 1), most = greater(b.high, 1);
    int64_t high = a.high == UNBOUNDED ? UNBOUNDED : greater(a.high / least, 0);
    if (a.low < 0)
        return (Bounds){a.low, high};
    return (Bounds){greater(a.low / most, kind == ATOM_EXACT && a.low > 0), high};
}

static Bounds natural_bounds(Shapes *shapes, const Atom *atom) {
    if (atom->key.kind == ATOM_SYMBOL)
        return (Bounds){0, UNBOUNDED};
    Bounds a = expr_bounds(shapes, atom->key.a), b = expr_bounds(shapes, atom->key.b);
    switch (atom->key.kind) {
    case ATOM_MIN:
        return (Bounds){lesser(a.low, b.low), lesser(a.high, b.high)};
    case ATOM_MAX:
        return (Bounds){greater(a.low, b.low), greater(a.high, b.high)};
    case ATOM_BROADCAST:
        return (Bounds){greater(lesser(a.low, b.low), 0), greater(a.high, b.high)};
    default:
        return quotient_bounds((AtomKind)atom->key.kind, a, b);
    }
}

static Bounds term_bounds(Shapes *shapes, const Term *term) {
    int64_t factor = greater(term->factor, -UNBOUNDED);
    Bounds product = {factor, factor};
    for (int i = 0; i < MAX_DEGREE && term->atoms[i]; i++) {
        const Atom *atom = atom_at(shapes, term->atoms[i]);
        Bounds own = natural_bounds(shapes, atom);
        product = multiply(
            product, (Bounds){greater(own.low, atom->learned.low), lesser(own.high, atom->learned.high)});
    }
    return product;
}

Bounds expr_bounds(Shapes *shapes, Dim dim) {
    if (dim->bounds_at == shapes->epoch)
        return dim->bounds;
    Bounds sum = {0, 0};
    for (int i = 0; i < dim->count; i++) {
        Bounds term = term_bounds(shapes, &dim->terms[i]);
        sum = (Bounds){add_ends(sum.low, term.low, -UNBOUNDED), add_ends(sum.high, term.high, UNBOUNDED)};
    }
    DimExpr *expr = (DimExpr *)dim;
    expr->bounds_at = shapes->epoch;
    return expr->bounds = sum;
}

typedef struct {
    Shapes *shapes;
    int steps;
} Proof;

// One atom of an expression, which is `others + multiplier * atom`.
typedef struct {
    const Atom *atom;
    Dim others, multiplier;
    int sign; // of the multiplier; 0 if unknown
} Occurrence;

static bool prove(Proof *proof, Dim dim);

static Occurrence occurrence_at(Shapes *shapes, Dim dim, const Term *term, int position) {
    Term rest = term_without(term, position);
    Bounds bounds = term_bounds(shapes, &rest);
    return (Occurrence){atom_at(shapes, term->atoms[position]),
                        expr_add(shapes, dim, -1, expr_of_term(shapes, term)), expr_of_term(shapes, &rest),
                        bounds.low >= 0 ? 1 : -(bounds.high <= 0)};
}

static bool prove_with(Proof *proof, const Occurrence *at, Dim replacement) {
    Shapes *shapes = proof->shapes;
    return prove(proof, expr_add(shapes, at->others, 1, expr_mul(shapes, at->multiplier, replacement)));
}

// The atom equals one of its operands, and only trying both will do.
static bool needs_both_cases(const Occurrence *at) {
    int64_t kind = at->atom->key.kind;
    return kind == ATOM_BROADCAST || (kind == ATOM_MIN && at->sign >= 0) ||
           (kind == ATOM_MAX && at->sign <= 0);
}

// Scales the expression by the divisor, to put the least or the most that the quotient can be in its place.
static bool prove_without_quotient(Proof *proof, const Occurrence *at) {
    Shapes *shapes = proof->shapes;
    const struct AtomKey *key = &at->atom->key;
    int64_t divisor = expr_offset(key->b);
    if (!expr_is_constant(key->b) || divisor < 1 || !at->sign)
        return false;
    bool may_round_down = key->kind != ATOM_EXACT,
         may_round_up = key->kind == ATOM_TRUNCATE || key->kind == ATOM_ROUNDED;
    int64_t slack = at->sign > 0 ? may_round_down * (1 - divisor) : may_round_up * (divisor - 1);
    Occurrence scaled = *at;
    // A whole number above -1 is not negative.
    scaled.others = expr_offset_by(shapes, expr_mul(shapes, at->others, key->b), divisor - 1);
    return prove_with(proof, &scaled, expr_offset_by(shapes, key->a, slack));
}

static bool prove_by_atom(Proof *proof, const Occurrence *at) {
    const struct AtomKey *key = &at->atom->key;
    if (needs_both_cases(at))
        return prove_with(proof, at, key->a) && prove_with(proof, at, key->b);
    if (key->kind == ATOM_MIN || key->kind == ATOM_MAX)
        return prove_with(proof, at, key->a) || prove_with(proof, at, key->b);
    return prove_without_quotient(proof, at);
}

static bool prove_by_facts(Shapes *shapes, Dim dim) {
    for (int i = 0; i < shapes->fact_count; i++) {
        Dim fact = expr_resolve(shapes, shapes->facts[i]);
        if (!fact || expr_is_constant(fact))
            continue;
        // Only a fact with an atom in common can help, which also spares interning the other differences.
        bool related = false;
        for (int j = 0; j < fact->count; j++)
            for (int k = 0; k < dim->count; k++)
                related |= fact->terms[j].atoms[0] && fact->terms[j].atoms[0] == dim->terms[k].atoms[0];
        Dim rest = related ? expr_add(shapes, dim, -1, fact) : NULL;
        if (rest && expr_bounds(shapes, rest).low >= 0)
            return true;
    }
    return false;
}

static bool prove(Proof *proof, Dim dim) {
    Shapes *shapes = proof->shapes;
    if (!dim)
        return false;
    Bounds bounds = expr_bounds(shapes, dim);
    if (bounds.low >= 0 || bounds.high < 0 || proof->steps-- <= 0)
        return bounds.low >= 0;
    if (prove_by_facts(shapes, dim))
        return true;
    // Splitting into cases loses nothing, so it goes before any estimate.
    Occurrence chosen = {0};
    for (int i = 0; i < dim->count; i++)
        for (int j = 0; j < MAX_DEGREE && dim->terms[i].atoms[j]; j++) {
            if (atom_at(shapes, dim->terms[i].atoms[j])->key.kind == ATOM_SYMBOL)
                continue;
            Occurrence at = occurrence_at(shapes, dim, &dim->terms[i], j);
            if (!chosen.atom || (needs_both_cases(&at) && !needs_both_cases(&chosen)))
                chosen = at;
        }
    return chosen.atom && prove_by_atom(proof, &chosen);
}

bool expr_nonnegative(Shapes *shapes, Dim dim) {
    if (!dim)
        return false;
    DimExpr *expr = (DimExpr *)dim;
    if (expr->proved_at != shapes->epoch) {
        expr->nonnegative = prove(&(Proof){shapes, PROOF_STEPS}, dim);
        expr->proved_at = shapes->epoch;
    }
    return expr->nonnegative;
}

static bool atom_positive_unless_empty(Shapes *shapes, const Atom *atom) {
    Dim a = atom->key.a, b = atom->key.b;
    switch (atom->key.kind) {
    case ATOM_SYMBOL:
    case ATOM_BROADCAST:
        return true;
    case ATOM_MIN:
    case ATOM_EXACT:
        return expr_positive_unless_empty(shapes, a) && expr_positive_unless_empty(shapes, b);
    case ATOM_MAX:
        return expr_positive_unless_empty(shapes, a) || expr_positive_unless_empty(shapes, b);
    default:
        return false;
    }
}

bool expr_positive_unless_empty(Shapes *shapes, Dim size) {
    if (size->occurs_at || expr_bounds(shapes, size).low >= 1)
        return true;
    bool some_positive = false;
    for (const Term *term = size->terms; term < size->terms + size->count; term++) {
        if (term_bounds(shapes, term).low < 0)
            return false;
        bool positive = term->factor > 0;
        for (int i = 0; positive && i < MAX_DEGREE && term->atoms[i]; i++) {
            const Atom *atom = atom_at(shapes, term->atoms[i]);
            positive = atom->self->occurs_at || atom_positive_unless_empty(shapes, atom);
        }
        some_positive |= positive;
    }
    return some_positive;
}

static bool is_kind(const Atom *atom, AtomKind kind) {
    return atom && atom->key.kind == kind;
}

// Whether `part` is 1 whenever `whole` is, by how `whole` is made.
static bool one_comes_from(Shapes *shapes, Dim whole, Dim part) {
    const Atom *atom = expr_atom(shapes, whole);
    if (whole == part || !(is_kind(atom, ATOM_BROADCAST) || is_kind(atom, ATOM_MIN)))
        return whole == part;
    Dim a = atom->key.a, b = atom->key.b;
    bool both = atom->key.kind == ATOM_BROADCAST;
    return ((both || expr_bounds(shapes, b).low > 1) && one_comes_from(shapes, a, part)) ||
           ((both || expr_bounds(shapes, a).low > 1) && one_comes_from(shapes, b, part));
}

static bool one_carries_over(Shapes *shapes, Dim a, Dim b) {
    Model *model = shapes->model;
    if (b == expr_constant(shapes, 1) || one_comes_from(shapes, a, b) ||
        (dim_at_least(model, b, 1) && dim_at_most(model, b, a)))
        return true;
    const Atom *atom = expr_atom(shapes, b);
    if (!is_kind(atom, ATOM_BROADCAST) && !is_kind(atom, ATOM_MIN))
        return false;
    bool first = one_carries_over(shapes, a, atom->key.a), second = one_carries_over(shapes, a, atom->key.b);
    if (atom->key.kind == ATOM_BROADCAST)
        return first && second;
    return (first && (second || dim_at_least(model, atom->key.b, 1))) ||
           (second && dim_at_least(model, atom->key.a, 1));
}

bool expr_never_stretched(Shapes *shapes, Dim a, Dim b) {
    Dim one = expr_constant(shapes, 1);
    return b == one || dim_differs(shapes->model, a, one) || one_carries_over(shapes, a, b);
}
