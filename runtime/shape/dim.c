// Operations on dimensions, each giving its result in the simplest form that can be proved.
#include "shape/dim.h"
#include "shape/expr.h"

// Bounds the stack on a long chain of equalities. What is left is resolved after the next one is learned.
enum { MAX_RESOLUTION_DEPTH = 48 };

static Dim resolve_atom(Shapes *shapes, const Atom *atom) {
    Model *model = shapes->model;
    Dim a = atom->key.a, b = atom->key.b;
    if (atom->binding)
        return expr_resolve(shapes, atom->binding);
    switch ((AtomKind)atom->key.kind) {
    case ATOM_FLOOR:
        return dim_floor_div(model, a, expr_offset(b));
    case ATOM_TRUNCATE:
        return dim_div(model, a, b);
    case ATOM_ROUNDED:
        return dim_round_div(model, a, expr_offset(b));
    case ATOM_EXACT:
        return dim_exact_div(model, a, b);
    case ATOM_MIN:
        return dim_min(model, a, b);
    case ATOM_MAX:
        return dim_max(model, a, b);
    case ATOM_BROADCAST:
        return dim_broadcast(model, a, b);
    default:
        return atom->self;
    }
}

static Dim resolve_terms(Shapes *shapes, Dim dim) {
    Dim sum = expr_constant(shapes, 0);
    for (int i = 0; i < dim->count; i++) {
        const Term *term = &dim->terms[i];
        Dim product = expr_constant(shapes, term->factor);
        for (int j = 0; j < MAX_DEGREE && term->atoms[j]; j++)
            product = expr_mul(shapes, product, expr_resolve(shapes, atom_at(shapes, term->atoms[j])->self));
        sum = expr_add(shapes, sum, 1, product);
    }
    return sum;
}

__attribute__((noinline)) Dim expr_resolve_again(Shapes *shapes, Dim dim) {
    DimExpr *expr = (DimExpr *)dim;
    if (expr->resolved_at < shapes->forgotten_at)
        expr->resolved = dim;
    if (shapes->depth == MAX_RESOLUTION_DEPTH)
        return expr->resolved;
    // A proof made on the way may come back here; it then gets the earlier form, which is just as true.
    expr->resolved_at = shapes->epoch;
    shapes->depth++;
    const Atom *atom = expr_atom(shapes, dim);
    Dim result = expr->resolved != dim ? expr_resolve(shapes, expr->resolved)
                 : atom                ? resolve_atom(shapes, atom)
                                       : resolve_terms(shapes, dim);
    shapes->depth--;
    if (result)
        expr->resolved = result;
    return expr->resolved;
}

static inline bool resolve_both(Model *model, Dim *a, Dim *b) {
    *a = expr_resolve(model->shapes, *a);
    *b = expr_resolve(model->shapes, *b);
    return *a && *b;
}

Dim dim_constant(Model *model, int64_t value) {
    return expr_constant(model->shapes, value);
}

Dim dim_symbol(Model *model, const char *name) {
    Atom *atom = map_get_text(&model->shapes->symbols, name);
    if (!atom) {
        atom = expr_new_symbol(model->shapes);
        atom->name = arena_strdup(model->arena, name);
        *map_put_text(&model->shapes->symbols, atom->name) = atom;
    }
    return atom->self;
}

Dim dim_fresh(Model *model) {
    return expr_new_symbol(model->shapes)->self;
}

Dim dim_add(Model *model, Dim a, Dim b) {
    return resolve_both(model, &a, &b) ? expr_add(model->shapes, a, 1, b) : NULL;
}

Dim dim_sub(Model *model, Dim a, Dim b) {
    return resolve_both(model, &a, &b) ? expr_add(model->shapes, a, -1, b) : NULL;
}

Dim dim_mul(Model *model, Dim a, Dim b) {
    return resolve_both(model, &a, &b) ? expr_mul(model->shapes, a, b) : NULL;
}

Dim dim_product(Model *model, const Dim *dims, int count) {
    Dim product = dim_constant(model, 1);
    for (int i = 0; i < count; i++)
        product = expr_mul(model->shapes, product, expr_resolve(model->shapes, dims[i]));
    return product;
}

static int64_t floor_quotient(int64_t a, int64_t divisor) {
    return a / divisor - (a % divisor < 0);
}

// floor((floor(x / m) + k) / n) is floor((x + k * m) / (m * n)), so a stack of strides stays one atom.
static Dim merged_floors(Shapes *shapes, Dim a, int64_t divisor) {
    Dim bare = expr_offset_by(shapes, a, -expr_offset(a));
    const Atom *inner = bare ? expr_atom(shapes, bare) : NULL;
    if (!inner || inner->key.kind != ATOM_FLOOR ||
        __builtin_mul_overflow(divisor, expr_offset(inner->key.b), &divisor))
        return NULL;
    return dim_floor_div(shapes->model, expr_add(shapes, inner->key.a, expr_offset(a), inner->key.b),
                         divisor);
}

static bool only_subtracts(Dim dim) {
    for (int i = 0; i < dim->count; i++)
        if (dim->terms[i].atoms[0] && dim->terms[i].factor > 0)
            return false;
    return true;
}

// `a` has no term that the divisor divides, and an offset below it.
static Dim floor_of_rest(Shapes *shapes, Dim a, int64_t divisor) {
    if (expr_is_constant(a))
        return expr_constant(shapes, 0);
    // floor(-x / n) is -floor((x + n - 1) / n), which Div can compute.
    if (only_subtracts(a)) {
        Dim turned = expr_add(shapes, expr_constant(shapes, divisor - 1), -1, a);
        return turned ? expr_add(shapes, expr_constant(shapes, 0), -1, floor_of_rest(shapes, turned, divisor))
                      : NULL;
    }
    int64_t offset = expr_offset(a);
    Dim bare = expr_offset_by(shapes, a, -offset);
    int64_t common = greatest_divisor(expr_common_term(bare, (Term){0}).factor, divisor);
    a = expr_offset_by(shapes, expr_quotient(shapes, bare, expr_constant(shapes, common)), offset / common);
    divisor /= common;
    if (!a)
        return NULL;
    Bounds bounds = expr_bounds(shapes, a);
    if (floor_quotient(bounds.low, divisor) == floor_quotient(bounds.high, divisor))
        return expr_constant(shapes, floor_quotient(bounds.low, divisor));
    Dim merged = merged_floors(shapes, a, divisor);
    return merged ? merged : expr_compound(shapes, ATOM_FLOOR, a, expr_constant(shapes, divisor));
}

Dim dim_floor_div(Model *model, Dim a, int64_t divisor) {
    Shapes *shapes = model->shapes;
    a = expr_resolve(shapes, a);
    if (!a || divisor < 1)
        return NULL;
    if (expr_is_constant(a))
        return expr_constant(shapes, floor_quotient(expr_offset(a), divisor));
    if (divisor > MAX_FACTOR)
        return NULL;
    Dim whole = expr_constant(shapes, 0);
    for (int i = 0; i < a->count; i++) {
        Term part = a->terms[i];
        part.factor = part.atoms[0] && part.factor % divisor ? 0 : floor_quotient(part.factor, divisor);
        whole = expr_add(shapes, whole, 1, expr_of_term(shapes, &part));
    }
    Dim rest = expr_add(shapes, a, -divisor, whole);
    return rest ? expr_add(shapes, whole, 1, floor_of_rest(shapes, rest, divisor)) : NULL;
}

Dim dim_ceil_div(Model *model, Dim a, int64_t divisor) {
    Shapes *shapes = model->shapes;
    return expr_offset_by(shapes, dim_floor_div(model, expr_offset_by(shapes, a, -1), divisor), 1);
}

Dim dim_round_div(Model *model, Dim a, int64_t divisor) {
    Dim down = dim_floor_div(model, a, divisor), by = dim_constant(model, divisor);
    if (!down || dim_at_least(model, a, 0) || dim_equal(model, dim_mul(model, down, by), a))
        return down;
    return expr_compound(model->shapes, ATOM_ROUNDED, expr_resolve(model->shapes, a), by);
}

// A divisor is not zero on a feed that runs, so what it shares with the dividend may be struck out.
static bool cancel(Shapes *shapes, Dim *a, Dim *b) {
    if (expr_offset(*a) == INT64_MIN || expr_offset(*b) == INT64_MIN)
        return false;
    Term common = expr_common_term(*a, expr_common_term(*b, (Term){0}));
    *a = expr_quotient(shapes, *a, expr_of_term(shapes, &common));
    *b = expr_quotient(shapes, *b, expr_of_term(shapes, &common));
    return *a && *b;
}

Dim dim_div(Model *model, Dim a, Dim b) {
    Shapes *shapes = model->shapes;
    if (!resolve_both(model, &a, &b) || !b->count)
        return NULL;
    Dim quotient = expr_quotient(shapes, a, b);
    if (quotient || !cancel(shapes, &a, &b))
        return quotient;
    if (expr_is_constant(a) && expr_is_constant(b))
        return expr_constant(shapes, expr_offset(a) / expr_offset(b));
    if (expr_is_constant(b) && expr_offset(b) > 0 && expr_nonnegative(shapes, a))
        return dim_floor_div(model, a, expr_offset(b));
    return expr_compound(shapes, ATOM_TRUNCATE, a, b);
}

// a / exact(x / y) is a * y / x.
static Dim over_exact_quotient(Shapes *shapes, Dim a, Dim b) {
    for (int i = 0; b->count == 1 && i < MAX_DEGREE && b->terms[0].atoms[i]; i++) {
        const struct AtomKey *key = &atom_at(shapes, b->terms[0].atoms[i])->key;
        if (key->kind == ATOM_EXACT)
            return expr_quotient(shapes, expr_mul(shapes, a, key->b), expr_mul(shapes, b, key->b));
    }
    return NULL;
}

Dim dim_exact_div(Model *model, Dim a, Dim b) {
    Shapes *shapes = model->shapes;
    if (!resolve_both(model, &a, &b) || !b->count)
        return NULL;
    Dim quotient = expr_quotient(shapes, a, b);
    quotient = quotient ? quotient : over_exact_quotient(shapes, a, b);
    if (quotient || !cancel(shapes, &a, &b) || (expr_is_constant(a) && expr_is_constant(b)))
        return quotient;
    return expr_compound(shapes, ATOM_EXACT, a, b);
}

Dim dim_min(Model *model, Dim a, Dim b) {
    if (!resolve_both(model, &a, &b))
        return NULL;
    return dim_at_most(model, a, b)   ? a
           : dim_at_most(model, b, a) ? b
                                      : expr_compound(model->shapes, ATOM_MIN, a, b);
}

Dim dim_max(Model *model, Dim a, Dim b) {
    if (!resolve_both(model, &a, &b))
        return NULL;
    return dim_at_most(model, b, a)   ? a
           : dim_at_most(model, a, b) ? b
                                      : expr_compound(model->shapes, ATOM_MAX, a, b);
}

Dim dim_broadcast(Model *model, Dim a, Dim b) {
    Shapes *shapes = model->shapes;
    if (!resolve_both(model, &a, &b))
        return NULL;
    if (a == b)
        return a;
    // When either would do, the simpler says more.
    if (expr_is_constant(b) || (b->weight < a->weight && !expr_is_constant(a))) {
        Dim simpler = b;
        b = a;
        a = simpler;
    }
    return expr_never_stretched(shapes, a, b)   ? a
           : expr_never_stretched(shapes, b, a) ? b
                                                : expr_compound(shapes, ATOM_BROADCAST, a, b);
}

bool dim_static(Model *model, Dim dim, int64_t *value) {
    dim = expr_resolve(model->shapes, dim);
    if (!dim || !expr_is_constant(dim))
        return false;
    *value = expr_offset(dim);
    return true;
}

bool dim_is(Model *model, Dim dim, int64_t value) {
    int64_t actual;
    return dim_static(model, dim, &actual) && actual == value;
}

bool dim_equal(Model *model, Dim a, Dim b) {
    return a && (a == b || (resolve_both(model, &a, &b) && a == b));
}

bool dim_at_most(Model *model, Dim a, Dim b) {
    Shapes *shapes = model->shapes;
    if (!resolve_both(model, &a, &b))
        return false;
    if (expr_is_constant(a) && expr_is_constant(b))
        return expr_offset(a) <= expr_offset(b);
    return a == b || expr_bounds(shapes, a).high <= expr_bounds(shapes, b).low ||
           expr_nonnegative(shapes, expr_add(shapes, b, -1, a));
}

bool dim_at_least(Model *model, Dim dim, int64_t least) {
    return dim_at_most(model, dim_constant(model, least), dim);
}

static bool prove_different(Model *model, Dim a, Dim b) {
    Shapes *shapes = model->shapes;
    Dim gap = expr_add(shapes, a, -1, b);
    if (!gap || expr_is_constant(gap))
        return gap != NULL;
    // 4 * batch is never 1.
    int64_t step = expr_common_term(expr_offset_by(shapes, gap, -expr_offset(gap)), (Term){0}).factor;
    return expr_offset(gap) % step || dim_at_least(model, gap, 1) ||
           dim_at_most(model, gap, dim_constant(model, -1));
}

bool dim_differs(Model *model, Dim a, Dim b) {
    Shapes *shapes = model->shapes;
    if (!resolve_both(model, &a, &b))
        return false;
    if (a == b || (expr_is_constant(a) && expr_is_constant(b)))
        return a != b;
    Comparison *kept = &shapes->compared[((uintptr_t)a / 8 * 31 + (uintptr_t)b / 8) % KEPT_COMPARISONS];
    if (kept->a != a || kept->b != b || kept->epoch != shapes->epoch)
        *kept = (Comparison){a, b, shapes->epoch, prove_different(model, a, b)};
    return kept->differ;
}
