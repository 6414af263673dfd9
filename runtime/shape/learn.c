// Recording what operators imply. An equality binds one atom to an expression in the others; an inequality
// narrows an atom's bounds or joins a short list of facts. Dimensions catch up when they are next resolved.
#include <stdlib.h>

#include "shape/dim.h"
#include "shape/expr.h"

static void narrow(Shapes *shapes, Atom *atom, int64_t low, int64_t high) {
    atom->learned.low = low > atom->learned.low ? low : atom->learned.low;
    atom->learned.high = high < atom->learned.high ? high : atom->learned.high;
    shapes->epoch++;
}

// A product of sizes is positive only if each of them is.
static void learn_factors_positive(Shapes *shapes, const Term *term) {
    for (int i = 0; i < MAX_DEGREE && term->atoms[i]; i++)
        if (expr_bounds(shapes, atom_at(shapes, term->atoms[i])->self).low < 0)
            return;
    for (int i = 0; i < MAX_DEGREE && term->atoms[i]; i++)
        narrow(shapes, atom_at(shapes, term->atoms[i]), 1, UNBOUNDED);
}

static void learn_nonnegative(Shapes *shapes, Dim dim) {
    dim = expr_resolve(shapes, dim);
    if (!dim || expr_bounds(shapes, dim).high < 0 || expr_nonnegative(shapes, dim))
        return;
    const Term *term = dim->terms;
    int64_t offset = expr_offset(dim);
    bool one_term = dim->count == 1 + (offset != 0);
    if (one_term && !term->atoms[1]) {
        Atom *atom = atom_at(shapes, term->atoms[0]);
        int64_t step = llabs(term->factor), limit = offset / step - (offset % step < 0);
        narrow(shapes, atom, term->factor > 0 ? -limit : -UNBOUNDED, term->factor > 0 ? UNBOUNDED : limit);
        // A compound atom is made anew when its operands change, and only a fact follows it there.
        if (atom->key.kind == ATOM_SYMBOL)
            return;
    } else if (one_term && term->factor > 0 && offset < 0) {
        learn_factors_positive(shapes, term);
        if (expr_bounds(shapes, dim).low >= 0)
            return;
    }
    if (shapes->fact_count < MAX_FACTS) {
        shapes->facts[shapes->fact_count++] = dim;
        shapes->epoch++;
    }
}

void dim_learn_at_least(Model *model, Dim dim, int64_t least) {
    if (!dim_at_least(model, dim, least))
        learn_nonnegative(model->shapes, dim_sub(model, dim, dim_constant(model, least)));
}

static bool mentions(const Shapes *shapes, Dim dim, const Atom *wanted) {
    for (int i = 0; i < dim->count; i++)
        for (int j = 0; j < MAX_DEGREE && dim->terms[i].atoms[j]; j++) {
            const Atom *atom = atom_at(shapes, dim->terms[i].atoms[j]);
            if (atom == wanted || (atom->key.a && (mentions(shapes, atom->key.a, wanted) ||
                                                   mentions(shapes, atom->key.b, wanted))))
                return true;
        }
    return false;
}

// What the atom that makes up `term` must be for `zero` to be 0; NULL if that is no polynomial without it.
static Dim solve(Shapes *shapes, Dim zero, const Term *term) {
    if (!term->atoms[0] || term->atoms[1] || llabs(term->factor) != 1)
        return NULL;
    const Atom *atom = atom_at(shapes, term->atoms[0]);
    Dim solution = expr_add(shapes, atom->self, -term->factor, zero);
    return solution && !atom->binding && !mentions(shapes, solution, atom) ? solution : NULL;
}

static bool is_of_input(const Atom *atom) {
    return atom->of_input;
}

// How good it is to express `atom` as `solution`; 0 for not at all. The inputs' symbols stay where they can,
// and are expressed only in each other, so that they can always be read at run time.
static int merit(Shapes *shapes, const Atom *atom, Dim solution) {
    int plain = expr_bounds(shapes, solution).low >= 0;
    if (!atom->of_input)
        return (expr_all_symbols(shapes, atom->self, is_of_input) ? 3 : 5) + plain;
    // An input that must be empty is a sign of two sizes given one name, not something to build on.
    return solution->count && expr_all_symbols(shapes, solution, is_of_input) ? 1 + plain : 0;
}

// What was known of an atom now holds of the expression that replaces it.
static void bind(Shapes *shapes, Atom *atom, Dim solution) {
    Model *model = shapes->model;
    Bounds bounds = expr_bounds(shapes, atom->self);
    atom->binding = solution;
    shapes->epoch++;
    if (bounds.low > -UNBOUNDED)
        dim_learn_at_least(model, solution, bounds.low);
    if (bounds.high < UNBOUNDED)
        learn_nonnegative(shapes, dim_sub(model, dim_constant(model, bounds.high), solution));
    if (atom->key.kind == ATOM_EXACT)
        dim_learn_equal(model, atom->key.a, dim_mul(model, solution, atom->key.b));
    Dim operands[] = {atom->key.a, atom->key.b};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (atom->key.kind == ATOM_MIN)
            learn_nonnegative(shapes, dim_sub(model, operands[i], solution));
        if (atom->key.kind == ATOM_MAX)
            learn_nonnegative(shapes, dim_sub(model, solution, operands[i]));
    }
}

// Divides out what all terms share, as far as that is not zero.
static Dim reduced(Shapes *shapes, Dim zero) {
    Term common = expr_common_term(zero, (Term){0});
    for (int i = MAX_DEGREE; i--;)
        if (common.atoms[i] && expr_bounds(shapes, atom_at(shapes, common.atoms[i])->self).low < 1)
            common = term_without(&common, i);
    return expr_quotient(shapes, zero, expr_of_term(shapes, &common));
}

// Writes, for each atom of the term, the operand of it that makes the whole `wanted`.
static bool find_unstretched(Shapes *shapes, const Term *term, int at, Dim product, Dim wanted, Dim *chosen) {
    if (at == MAX_DEGREE || !term->atoms[at])
        return product == wanted;
    const Atom *atom = atom_at(shapes, term->atoms[at]);
    bool stretches = atom->key.kind == ATOM_BROADCAST;
    for (int side = 0; side <= stretches; side++) {
        chosen[at] = expr_resolve(shapes, !stretches ? atom->self : side ? atom->key.b : atom->key.a);
        if (find_unstretched(shapes, term, at + 1, expr_mul(shapes, product, chosen[at]), wanted, chosen))
            return true;
    }
    return false;
}

// Broadcasting makes no size smaller but to 0, so a positive product that it left as it was had no factor
// stretched.
static bool learn_unstretched(Shapes *shapes, Dim after, Dim before) {
    Dim chosen[MAX_DEGREE] = {0};
    const Term *term = after->terms;
    if (after->count != 1 || before->count != 1 || expr_bounds(shapes, before).low < 1 ||
        !find_unstretched(shapes, term, 0, expr_constant(shapes, term->factor), before, chosen))
        return false;
    for (int i = 0; i < MAX_DEGREE && term->atoms[i]; i++) {
        Atom *atom = atom_at(shapes, term->atoms[i]);
        if (atom->key.kind == ATOM_BROADCAST && !atom->binding)
            bind(shapes, atom, chosen[i]);
    }
    return true;
}

void dim_learn_equal(Model *model, Dim a, Dim b) {
    Shapes *shapes = model->shapes;
    if (dim_equal(model, a, b) || dim_differs(model, a, b))
        return;
    Dim zero = dim_sub(model, a, b);
    zero = zero ? reduced(shapes, zero) : NULL;
    Atom *best = NULL;
    Dim best_solution = NULL;
    int best_merit = 0;
    // Terms come newest first, so of two equally good atoms the older stays.
    for (int i = 0; zero && i < zero->count; i++) {
        Dim solution = solve(shapes, zero, &zero->terms[i]);
        Atom *atom = atom_at(shapes, zero->terms[i].atoms[0]);
        int value = solution ? merit(shapes, atom, solution) : 0;
        if (value > best_merit) {
            best = atom;
            best_solution = solution;
            best_merit = value;
        }
    }
    a = expr_resolve(shapes, a);
    b = expr_resolve(shapes, b);
    if (best)
        bind(shapes, best, best_solution);
    else if (a && b && !learn_unstretched(shapes, a, b))
        learn_unstretched(shapes, b, a);
}

void dim_learn_compatible(Model *model, Dim a, Dim b) {
    Shapes *shapes = model->shapes;
    a = expr_resolve(shapes, a);
    b = expr_resolve(shapes, b);
    if (a && b && a != b && expr_never_stretched(shapes, a, b) && expr_never_stretched(shapes, b, a))
        dim_learn_equal(model, a, b);
}

// Makes the result of Div stand for the exact quotient, which says more.
static void learn_divisible(Shapes *shapes, const Atom *exact) {
    Model *model = shapes->model;
    Dim zero = dim_sub(model, dim_div(model, exact->key.a, exact->key.b), exact->self);
    for (int i = 0; zero && i < zero->count; i++) {
        Dim solution = solve(shapes, zero, &zero->terms[i]);
        Atom *rounded = atom_at(shapes, zero->terms[i].atoms[0]);
        if (solution && (rounded->key.kind == ATOM_FLOOR || rounded->key.kind == ATOM_TRUNCATE)) {
            bind(shapes, rounded, solution);
            return;
        }
    }
}

void expr_learn_occurs(Shapes *shapes, Dim size) {
    if (expr_is_constant(size) || size->occurs_at == shapes->epoch)
        return;
    dim_learn_at_least(shapes->model, size, 0);
    for (int i = 0; i < size->count; i++)
        for (int j = 0; j < MAX_DEGREE && size->terms[i].atoms[j]; j++) {
            const Atom *atom = atom_at(shapes, size->terms[i].atoms[j]);
            if (atom->key.kind == ATOM_EXACT)
                learn_divisible(shapes, atom);
        }
    ((DimExpr *)size)->occurs_at = shapes->epoch;
}

void shapes_forget(Shapes *shapes) {
    for (size_t id = 1; id < shapes->atoms.count; id++) {
        shapes->atoms.items[id]->binding = NULL;
        shapes->atoms.items[id]->learned = (Bounds){-UNBOUNDED, UNBOUNDED};
    }
    shapes->fact_count = 0;
    shapes->forgotten_at = ++shapes->epoch;
}
