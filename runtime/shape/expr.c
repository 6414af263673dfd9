// Polynomial arithmetic, and the tables that make equal expressions one pointer.
#include "shape/expr.h"

#include <stdlib.h>
#include <string.h>

// A sum being built. It has spare room, since terms may yet cancel.
typedef struct {
    Term terms[2 * MAX_TERMS];
    int count;
    bool failed;
} Sum;

// Lexicographic, an order that multiplication keeps, as long division needs.
static int compare_atoms(const Term *a, const Term *b) {
    for (int i = 0; i < MAX_DEGREE; i++)
        if (a->atoms[i] != b->atoms[i])
            return a->atoms[i] > b->atoms[i] ? 1 : -1;
    return 0;
}

static void sum_add(Sum *sum, Term term) {
    int at = 0;
    while (at < sum->count && compare_atoms(&sum->terms[at], &term) > 0)
        at++;
    Term *place = &sum->terms[at];
    if (at < sum->count && !compare_atoms(place, &term)) {
        sum->failed |= __builtin_add_overflow(place->factor, term.factor, &place->factor);
        if (!place->factor)
            memmove(place, place + 1, (size_t)(--sum->count - at) * sizeof term);
    } else if (sum->count == (int)COUNT_OF(sum->terms)) {
        sum->failed = true;
    } else if (term.factor) {
        memmove(place + 1, place, (size_t)(sum->count++ - at) * sizeof term);
        *place = term;
    }
}

static int weight_of(const Shapes *shapes, const Term *terms, int count) {
    int weight = 0;
    for (int i = 0; i < count; i++) {
        weight += !terms[i].atoms[0];
        for (int j = 0; j < MAX_DEGREE && terms[i].atoms[j]; j++) {
            const Atom *atom = atom_at(shapes, terms[i].atoms[j]);
            weight += 1 + (atom->key.a ? atom->key.a->weight + atom->key.b->weight : 0);
        }
    }
    return weight;
}

static Dim intern(Shapes *shapes, const Term *terms, int count) {
    size_t bytes = (size_t)count * sizeof *terms;
    DimExpr *expr = map_get(&shapes->expressions, terms, bytes);
    if (expr)
        return expr;
    for (int i = 0; i < count && terms[0].atoms[0]; i++)
        if (terms[i].factor > MAX_FACTOR || terms[i].factor < -MAX_FACTOR)
            return NULL;
    int weight = weight_of(shapes, terms, count);
    if (count > MAX_TERMS || weight > MAX_WEIGHT)
        return NULL;
    expr = arena_alloc(shapes->model->arena, 1, sizeof *expr + bytes);
    expr->weight = weight;
    expr->count = count;
    memcpy(expr->terms, terms, bytes);
    return *map_put(&shapes->expressions, expr->terms, bytes) = expr;
}

static Dim sum_finish(Shapes *shapes, const Sum *sum) {
    return sum->failed ? NULL : intern(shapes, sum->terms, sum->count);
}

Dim expr_of_term(Shapes *shapes, const Term *term) {
    return intern(shapes, term, term->factor != 0);
}

Dim expr_constant(Shapes *shapes, int64_t value) {
    if (value < 0 || value >= SMALL_CONSTANTS)
        return expr_of_term(shapes, &(Term){.factor = value});
    if (!shapes->small[value])
        shapes->small[value] = expr_of_term(shapes, &(Term){.factor = value});
    return shapes->small[value];
}

static Atom *add_atom(Shapes *shapes, struct AtomKey key) {
    Atom *atom = NEW(shapes->model->arena, Atom);
    atom->key = key;
    atom->learned = (Bounds){-UNBOUNDED, UNBOUNDED};
    vec_push(shapes->model->arena, &shapes->atoms, atom);
    atom->self = expr_of_term(shapes, &(Term){1, {(uint32_t)shapes->atoms.count - 1}});
    return atom;
}

Atom *expr_new_symbol(Shapes *shapes) {
    return add_atom(shapes, (struct AtomKey){.kind = ATOM_SYMBOL});
}

// An order that does not depend on addresses, so that neither does any output.
static bool precedes(Dim a, Dim b) {
    for (int i = 0; i < a->count && i < b->count; i++) {
        int order = compare_atoms(&a->terms[i], &b->terms[i]);
        if (order || a->terms[i].factor != b->terms[i].factor)
            return order ? order < 0 : a->terms[i].factor < b->terms[i].factor;
    }
    return a->count < b->count;
}

Dim expr_compound(Shapes *shapes, AtomKind kind, Dim a, Dim b) {
    if (!a || !b || a->weight + b->weight >= MAX_WEIGHT)
        return NULL;
    bool swap = (kind == ATOM_MIN || kind == ATOM_MAX || kind == ATOM_BROADCAST) && precedes(b, a);
    struct AtomKey key = {swap ? b : a, swap ? a : b, kind};
    Atom *atom = map_get(&shapes->compounds, &key, sizeof key);
    if (!atom) {
        atom = add_atom(shapes, key);
        *map_put(&shapes->compounds, &atom->key, sizeof key) = atom;
    }
    return atom->binding ? expr_resolve(shapes, atom->binding) : atom->self;
}

Atom *expr_atom(const Shapes *shapes, Dim dim) {
    const Term *term = dim->terms;
    bool single = dim->count == 1 && term->factor == 1 && term->atoms[0] && !term->atoms[1];
    return single ? atom_at(shapes, term->atoms[0]) : NULL;
}

Dim expr_add(Shapes *shapes, Dim a, int64_t factor, Dim b) {
    if (!a || !b)
        return NULL;
    Sum sum;
    sum.failed = false;
    sum.count = a->count;
    memcpy(sum.terms, a->terms, (size_t)a->count * sizeof(Term));
    for (int i = 0; i < b->count; i++) {
        Term term = b->terms[i];
        sum.failed |= __builtin_mul_overflow(term.factor, factor, &term.factor);
        sum_add(&sum, term);
    }
    return sum_finish(shapes, &sum);
}

Dim expr_offset_by(Shapes *shapes, Dim a, int64_t offset) {
    return offset ? expr_add(shapes, a, offset, expr_constant(shapes, 1)) : a;
}

static bool term_multiply(const Term *a, const Term *b, Term *product) {
    int i = 0, j = 0;
    for (int k = 0; k < MAX_DEGREE; k++)
        product->atoms[k] = a->atoms[i] >= b->atoms[j] ? a->atoms[i++] : b->atoms[j++];
    bool left_over = (i < MAX_DEGREE && a->atoms[i]) || (j < MAX_DEGREE && b->atoms[j]);
    return !left_over && !__builtin_mul_overflow(a->factor, b->factor, &product->factor);
}

static bool term_divide(const Term *a, const Term *b, Term *quotient) {
    if (a->factor == INT64_MIN || a->factor % b->factor)
        return false;
    *quotient = (Term){.factor = a->factor / b->factor};
    int j = 0, k = 0;
    for (int i = 0; i < MAX_DEGREE && a->atoms[i]; i++) {
        if (a->atoms[i] == b->atoms[j])
            j++;
        else
            quotient->atoms[k++] = a->atoms[i];
    }
    return j == MAX_DEGREE || !b->atoms[j];
}

Term term_without(const Term *term, int position) {
    Term rest = *term;
    for (int i = position; i < MAX_DEGREE; i++)
        rest.atoms[i] = i + 1 < MAX_DEGREE ? term->atoms[i + 1] : 0;
    return rest;
}

// Adds a term, turning b * exact(a / b) back into a.
static void sum_add_cancelled(Shapes *shapes, Sum *sum, const Term *term) {
    for (int i = 0; i < MAX_DEGREE && term->atoms[i]; i++) {
        const Atom *atom = atom_at(shapes, term->atoms[i]);
        if (atom->key.kind != ATOM_EXACT || atom->key.b->count != 1)
            continue;
        Term rest = term_without(term, i), multiple;
        if (!term_divide(&rest, atom->key.b->terms, &multiple))
            continue;
        Dim whole = expr_mul(shapes, expr_of_term(shapes, &multiple), atom->key.a);
        sum->failed |= !whole;
        for (int j = 0; whole && j < whole->count; j++)
            sum_add(sum, whole->terms[j]);
        return;
    }
    sum_add(sum, *term);
}

Dim expr_mul(Shapes *shapes, Dim a, Dim b) {
    if (!a || !b)
        return NULL;
    if (a == shapes->small[1] || b == shapes->small[1])
        return a == shapes->small[1] ? b : a;
    Sum sum;
    sum.failed = false;
    sum.count = 0;
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count; j++) {
            Term term;
            if (!term_multiply(&a->terms[i], &b->terms[j], &term))
                return NULL;
            sum_add_cancelled(shapes, &sum, &term);
        }
    return sum_finish(shapes, &sum);
}

Dim expr_quotient(Shapes *shapes, Dim a, Dim b) {
    if (!a || !b || !b->count)
        return NULL;
    Dim quotient = expr_constant(shapes, 0);
    for (int step = 0; a && a->count; step++) {
        Term term;
        if (step == MAX_TERMS || !term_divide(a->terms, b->terms, &term))
            return NULL;
        Dim part = expr_of_term(shapes, &term);
        quotient = expr_add(shapes, quotient, 1, part);
        a = expr_add(shapes, a, -1, expr_mul(shapes, part, b));
    }
    return a ? quotient : NULL;
}

// Neither may be INT64_MIN.
int64_t greatest_divisor(int64_t a, int64_t b) {
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return llabs(a);
}

Term expr_common_term(Dim dim, Term start) {
    Term common = start.factor ? start : dim->terms[0];
    for (int t = 0; t < dim->count; t++) {
        const Term *term = &dim->terms[t];
        Term shared = {.factor = greatest_divisor(common.factor, term->factor)};
        for (int i = 0, j = 0, k = 0; i < MAX_DEGREE && j < MAX_DEGREE;) {
            uint32_t left = common.atoms[i], right = term->atoms[j];
            if (left == right)
                shared.atoms[k++] = left;
            i += left >= right;
            j += right >= left;
        }
        common = shared;
    }
    return common;
}

bool expr_all_symbols(const Shapes *shapes, Dim dim, bool (*test)(const Atom *)) {
    for (int i = 0; i < dim->count; i++)
        for (int j = 0; j < MAX_DEGREE && dim->terms[i].atoms[j]; j++) {
            const Atom *atom = atom_at(shapes, dim->terms[i].atoms[j]);
            if (atom->key.kind == ATOM_SYMBOL ? !test(atom)
                                              : !expr_all_symbols(shapes, atom->key.a, test) ||
                                                    !expr_all_symbols(shapes, atom->key.b, test))
                return false;
        }
    return true;
}
