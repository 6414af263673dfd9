#include "refute/sketch/solver.h"

enum { MAX_ROUNDS = 24, MAX_DISTANCE = 32 };

typedef enum { DIFFERENT, GAP, SUM, MAX, PRODUCTS } RelationKind;

struct Relation {
    RelationKind kind;
    Var *vars;
    int count;
    double number; // the gap, or how many factors the first product has
};

static Var add_unknown(Solver *solver, double low, double high, bool whole) {
    if (!solver->unknowns.count)
        vec_push(solver->arena, &solver->unknowns, (Unknown){0});
    vec_push(solver->arena, &solver->unknowns,
             (Unknown){.low = low, .high = high, .elems = ~(ElemSet)0, .whole = whole});
    return (Var)solver->unknowns.count - 1;
}

Var var_any(Solver *solver) {
    return add_unknown(solver, -INFINITY, INFINITY, false);
}

Var var_whole(Solver *solver, double low, double high) {
    return add_unknown(solver, low, high, true);
}

Var var_fixed(Solver *solver, double value) {
    return add_unknown(solver, value, value, isfinite(value) && value == floor(value));
}

Var var_class(const Solver *solver, Var var) {
    while (solver->unknowns.items[var].parent)
        var = solver->unknowns.items[var].parent;
    return var;
}

const Unknown *var_state(const Solver *solver, Var var) {
    return &solver->unknowns.items[var_class(solver, var)];
}

bool var_is_fixed(const Solver *solver, Var var) {
    const Unknown *state = var_state(solver, var);
    return state->low == state->high;
}

double var_value(const Solver *solver, Var var) {
    return var_state(solver, var)->low;
}

static Unknown *edit(Solver *solver, Var var) {
    var = var_class(solver, var);
    vec_push(solver->arena, &solver->trail, (Change){var, solver->unknowns.items[var]});
    solver->stirred |= solver->unknowns.items[var].watched;
    return &solver->unknowns.items[var];
}

// A bound that is NaN says nothing.
static void narrow(Solver *solver, Var var, double low, double high) {
    const Unknown *state = var_state(solver, var);
    low = low > state->low ? low : state->low;
    high = high < state->high ? high : state->high;
    if (state->whole) {
        low = ceil(low);
        high = floor(high);
    }
    solver->failed |= low > high;
    if (solver->failed || (low == state->low && high == state->high))
        return;
    Unknown *edited = edit(solver, var);
    edited->low = low;
    edited->high = high;
}

static void unite(Solver *solver, Var a, Var b) {
    a = var_class(solver, a);
    b = var_class(solver, b);
    if (a == b || solver->failed)
        return;
    Unknown other = solver->unknowns.items[b];
    edit(solver, b)->parent = a;
    Unknown *kept = edit(solver, a);
    kept->elems &= other.elems;
    kept->whole |= other.whole;
    kept->watched |= other.watched;
    solver->failed |= !kept->elems;
    narrow(solver, a, other.low, other.high);
}

static void keep_off(Solver *solver, Var var, Unknown other) {
    Unknown state = *var_state(solver, var);
    if (other.low != other.high)
        return;
    solver->failed |= state.low == state.high && state.low == other.low;
    if (state.whole)
        narrow(solver, var, state.low + (state.low == other.low), state.high - (state.high == other.low));
}

// One side of an equation of products, without the factors that the other side has too.
typedef struct {
    double known;
    Var open;
    int open_count;
} Side;

static void cancel(const Solver *solver, const Relation *relation, Side *sides) {
    int first = (int)relation->number;
    uint64_t cancelled = 0;
    for (int i = 0; i < relation->count; i++) {
        Var var = var_class(solver, relation->vars[i]);
        Side *side = &sides[i >= first];
        if (var_is_fixed(solver, var)) {
            side->known *= var_value(solver, var);
            continue;
        }
        for (int j = first; i < first && j < relation->count && !(cancelled >> i & 1); j++)
            if (!(cancelled >> j & 1) && var_class(solver, relation->vars[j]) == var)
                cancelled |= (uint64_t)1 << i | (uint64_t)1 << j;
        side->open = cancelled >> i & 1 ? side->open : var;
        side->open_count += !(cancelled >> i & 1);
    }
}

static void apply_products(Solver *solver, const Relation *relation) {
    Side sides[] = {{.known = 1}, {.known = 1}};
    cancel(solver, relation, sides);
    if (sides[0].open_count == 1 && sides[1].open_count == 1 && sides[0].known == sides[1].known &&
        sides[0].known)
        unite(solver, sides[0].open, sides[1].open);
    for (int i = 0; i < 2; i++) {
        Side whole = sides[i], part = sides[!i];
        if (whole.open_count && whole.known)
            continue;
        if (!part.known || !part.open_count)
            solver->failed |= part.known != whole.known;
        else if (fmod(whole.known, part.known) != 0)
            solver->failed = true;
        else if (part.open_count == 1)
            narrow(solver, part.open, whole.known / part.known, whole.known / part.known);
        else if (whole.known)
            narrow(solver, part.open, 1, whole.known / part.known);
    }
}

static void apply(Solver *solver, const Relation *relation) {
    if (relation->kind == PRODUCTS) {
        apply_products(solver, relation);
        return;
    }
    const Var *vars = relation->vars;
    Unknown a = *var_state(solver, vars[0]), b = *var_state(solver, vars[1]),
            c = *var_state(solver, vars[relation->count - 1]);
    switch (relation->kind) {
    case DIFFERENT:
        solver->failed |= var_class(solver, vars[0]) == var_class(solver, vars[1]);
        keep_off(solver, vars[0], b);
        keep_off(solver, vars[1], a);
        break;
    case GAP:
        narrow(solver, vars[0], NAN, b.high - relation->number);
        narrow(solver, vars[1], a.low + relation->number, NAN);
        break;
    case SUM:
        narrow(solver, vars[2], a.low + b.low, a.high + b.high);
        narrow(solver, vars[0], c.low - b.high, c.high - b.low);
        narrow(solver, vars[1], c.low - a.high, c.high - a.low);
        if (a.low == 0 && a.high == 0)
            unite(solver, vars[1], vars[2]);
        if (b.low == 0 && b.high == 0)
            unite(solver, vars[0], vars[2]);
        break;
    default: // MAX
        narrow(solver, vars[2], fmax(a.low, b.low), fmax(a.high, b.high));
        narrow(solver, vars[0], b.high < c.low ? c.low : NAN, c.high);
        narrow(solver, vars[1], a.high < c.low ? c.low : NAN, c.high);
    }
}

// Bounds that creep for ever belong to a cycle such as a = a + 1.
static void settle(Solver *solver) {
    for (int round = 0; solver->stirred && !solver->failed; round++) {
        solver->stirred = false;
        vec_each(relation, &solver->relations)
            apply(solver, relation);
        solver->failed |= round == MAX_ROUNDS;
    }
    solver->stirred = false;
}

static void relate(Solver *solver, RelationKind kind, const Var *vars, int count, double number) {
    if (solver->failed)
        return;
    Relation relation = {kind, arena_copy(solver->arena, vars, (size_t)count, sizeof(Var)), count, number};
    bool open = false;
    for (int i = 0; i < count; i++) {
        open |= !var_is_fixed(solver, vars[i]);
        if (!var_state(solver, vars[i])->watched)
            edit(solver, vars[i])->watched = true;
    }
    if (open)
        vec_push(solver->arena, &solver->relations, relation);
    apply(solver, &relation);
    settle(solver);
}

void demand_whole(Solver *solver, Var var, double low, double high) {
    if (!var_state(solver, var)->whole)
        edit(solver, var)->whole = true;
    narrow(solver, var, low, high);
    settle(solver);
}

void demand_value(Solver *solver, Var var, double value) {
    narrow(solver, var, value, value);
    settle(solver);
}

void demand_elems(Solver *solver, Var var, ElemSet elems) {
    ElemSet left = var_state(solver, var)->elems & elems;
    solver->failed |= !left;
    if (!solver->failed && left != var_state(solver, var)->elems)
        edit(solver, var)->elems = left;
}

void demand_same(Solver *solver, Var a, Var b) {
    unite(solver, a, b);
    settle(solver);
}

void demand_different(Solver *solver, Var a, Var b) {
    relate(solver, DIFFERENT, (Var[]){a, b}, 2, 0);
}

void demand_gap(Solver *solver, Var smaller, double gap, Var larger) {
    relate(solver, GAP, (Var[]){smaller, larger}, 2, gap);
}

void demand_sum(Solver *solver, Var a, Var b, Var sum) {
    relate(solver, SUM, (Var[]){a, b, sum}, 3, 0);
}

void demand_max(Solver *solver, Var a, Var b, Var larger) {
    relate(solver, MAX, (Var[]){a, b, larger}, 3, 0);
}

void demand_products(Solver *solver, const Var *a, int a_count, const Var *b, int b_count) {
    Var *vars = NEW_ARRAY(solver->arena, Var, (size_t)(a_count + b_count));
    for (int i = 0; i < a_count + b_count; i++)
        vars[i] = i < a_count ? a[i] : b[i - a_count];
    relate(solver, PRODUCTS, vars, a_count + b_count, a_count);
}

Var var_sum(Solver *solver, Var a, Var b) {
    Var sum = var_whole(solver, -INFINITY, INFINITY);
    demand_sum(solver, a, b, sum);
    return sum;
}

Var var_difference(Solver *solver, Var a, Var b) {
    Var difference = var_whole(solver, -INFINITY, INFINITY);
    demand_sum(solver, difference, b, a);
    return difference;
}

Var var_product(Solver *solver, Var a, Var b) {
    Var product = var_whole(solver, fmax(0, var_value(solver, a) * var_value(solver, b)), INFINITY);
    demand_products(solver, (Var[]){a, b}, 2, &product, 1);
    return product;
}

Var var_offset(Solver *solver, Var var, double offset) {
    return offset ? var_sum(solver, var, var_fixed(solver, offset)) : var;
}

Mark solver_mark(const Solver *solver) {
    return (Mark){solver->trail.count, solver->relations.count, solver->failed};
}

void solver_undo(Solver *solver, Mark mark) {
    while (solver->trail.count > mark.trail) {
        Change change = vec_pop(&solver->trail);
        solver->unknowns.items[change.var] = change.was;
    }
    solver->relations.count = mark.relations;
    solver->failed = mark.failed;
}

bool solver_keep(Solver *solver, Mark mark) {
    if (!solver->failed)
        return true;
    solver_undo(solver, mark);
    return false;
}

void var_decide(Solver *solver, Var var, double preferred) {
    demand_whole(solver, var, NAN, NAN);
    Unknown state = *var_state(solver, var);
    if (solver->failed || state.low == state.high)
        return;
    if (preferred > state.high && isfinite(state.low))
        preferred = state.low + fmod(preferred - state.low, state.high - state.low + 1);
    preferred = fmin(fmax(preferred, state.low), state.high);
    Mark mark = solver_mark(solver);
    for (int turn = 0; turn < 2 * MAX_DISTANCE; turn++) {
        int distance = turn % 2 ? (turn + 1) / 2 : -(turn / 2);
        demand_value(solver, var, preferred + distance);
        if (solver_keep(solver, mark))
            return;
    }
    solver->failed = true;
}
