// Chooses the numbers that are not whole. Each is drawn until the rule's conditions allow it, or is solved
// for, so that a comparison is met exactly or only just.
#include "refute/sketch/sketch.h"

enum { MAX_DRAWS = 8, MAX_SECANTS = 8, MAX_COMPARISONS = 32, MAX_SEARCH_DEPTH = 12 };

typedef struct {
    Scope scope;
    const Term *term;
} Comparison;

typedef struct {
    Comparison items[MAX_COMPARISONS];
    int count;
} Comparisons;

static void find_comparisons(Scope scope, const Term *term, Comparisons *found, int depth) {
    if (depth > MAX_SEARCH_DEPTH)
        return;
    if (term->kind == TERM_VARIABLE && term->variable->is_let)
        find_comparisons(scope, term->variable->value, found, depth + 1);
    if (term->kind != TERM_BUILTIN)
        return;
    bool compares = (term->builtin >= BUILTIN_equal && term->builtin <= BUILTIN_at_least) ||
                    term->builtin == BUILTIN_near;
    if (compares && found->count < MAX_COMPARISONS)
        found->items[found->count++] = (Comparison){scope, term};
    for (int i = 0; i < term->count; i++)
        find_comparisons(scope, term->args[i], found, depth + 1);
}

// How far apart the two sides are with `var` at `value`; NaN if that is not known.
static double gap_at(Sketch *s, Comparison comparison, Var var, double value) {
    Solver *solver = &s->solver;
    Mark mark = solver_mark(solver);
    demand_value(solver, var, value);
    Var a = form_of(s, comparison.scope, comparison.term->args[0], READ_ONLY).var,
        b = form_of(s, comparison.scope, comparison.term->args[1], READ_ONLY).var;
    bool both = !solver->failed && a && b && var_is_fixed(solver, a) && var_is_fixed(solver, b);
    double gap = both ? var_value(solver, a) - var_value(solver, b) : NAN;
    solver_undo(solver, mark);
    return gap;
}

// Where the two sides meet, by secants from `start`; NaN if they do not.
static double crossing(Sketch *s, Comparison comparison, Var var, double start) {
    double older = start, newer = start * 1.25 + 0.125, older_gap = gap_at(s, comparison, var, older);
    for (int i = 0; i < MAX_SECANTS; i++) {
        double gap = gap_at(s, comparison, var, newer),
               next = newer - gap * (newer - older) / (gap - older_gap);
        if (gap == 0 || !isfinite(next))
            return gap == older_gap || isnan(gap) ? NAN : (float)newer;
        older = newer;
        older_gap = gap;
        newer = next;
    }
    return (float)newer;
}

static double solved(Sketch *s, const Comparisons *comparisons, Var var, double start) {
    static const double NUDGES[] = {1, 1, 1.5, 0.75, 1.0625, 0.9375};
    int first = choose(s->chooser, comparisons->count);
    double nudge = CHOOSE_FROM(s->chooser, NUDGES);
    for (int i = 0; i < comparisons->count; i++) {
        double found = crossing(s, comparisons->items[(first + i) % comparisons->count], var, start);
        if (isfinite(found))
            return found * nudge;
    }
    return start;
}

static bool is_allowed(Sketch *s) {
    vec_each(claim, &s->claims)
        if (!claim->piece && !s->solver.failed && truth_of(s, claim->scope, claim->term) == NO)
            return false;
    return !s->solver.failed;
}

static void decide_number(Sketch *s, const Comparisons *comparisons, Var var, uint64_t key, NumberKind kind,
                          ElemType elem) {
    Solver *solver = &s->solver;
    for (int draw = 0; draw < MAX_DRAWS && !solver->failed && !var_is_fixed(solver, var); draw++) {
        choose_at(s->chooser, key, AT_NUMBER + (uint64_t)draw);
        double value = choose_number(s->chooser, s->brief->outline, kind);
        bool solves = comparisons->count && choose_rarely(s->chooser, draw ? 2 : 4);
        Mark mark = solver_mark(solver);
        choose_at(s->chooser, key, AT_SOLUTION + (uint64_t)draw);
        demand_value(solver, var, held_as(solves ? solved(s, comparisons, var, value) : value, elem));
        if (draw + 1 < MAX_DRAWS && !is_allowed(s))
            solver_undo(solver, mark);
    }
}

static bool is_computed(const Sketch *s, const Piece *piece) {
    vec_each(claim, &s->claims)
        if (claim->piece == piece && claim->term)
            return true;
    return false;
}

static void decide_for_step(Sketch *s, const Comparisons *comparisons, const Step *step, bool computed) {
    vec_each(each, &step->inputs) {
        Piece *piece = *each;
        if (piece && piece->number && (computed || !is_computed(s, piece)))
            decide_number(s, comparisons, piece->number, piece->key, number_kind(step->op, ""),
                          piece->inverse ? ELEM_FLOAT : known_elem(s, piece->elem));
    }
    vec_each(given, &step->arguments) {
        if (names_elem(given->label) || (!computed && given->term && given->term->kind == TERM_BUILTIN))
            continue;
        const Piece *first = step->inputs.count ? step->inputs.items[0] : NULL;
        ElemType elem =
            first && !schema_attr(step->schema, given->label) ? known_elem(s, first->elem) : ELEM_FLOAT;
        uint64_t key = mix(step->key, (uint64_t)(given - step->arguments.items));
        NumberKind kind = number_kind(step->op, given->label);
        if (given->var)
            decide_number(s, comparisons, given->var, key, kind, elem);
        for (int i = 0; given->list && i < length_of(s, given->list); i++)
            decide_number(s, comparisons, item_of(s, given->list, i), mix(key, (uint64_t)i), kind,
                          ELEM_FLOAT);
    }
}

// Those that the pattern computes from others come last.
void decide_numbers(Sketch *s) {
    Comparisons comparisons = {0};
    vec_each(claim, &s->claims)
        if (!claim->piece)
            find_comparisons(claim->scope, claim->term, &comparisons, 0);
    for (int computed = 0; computed < 2; computed++) {
        demand_pattern(s);
        vec_each(step, &s->steps)
            decide_for_step(s, &comparisons, *step, computed);
    }
}
