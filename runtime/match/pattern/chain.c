// Reads a tree of Add, Sub and Neg, or of Mul, Div, Reciprocal and small Pow, as a flat sum or product, in
// every way that gives each of a pattern's terms one value of the graph.
//
// A rule is first tried without the readings that go through a sign, so that its literal reading wins.
#include "match/pattern/chain.h"

enum { MAX_PENDING = 4 * MAX_OPENED, MAX_SIGNED_FACTORS = 4 };

typedef struct {
    Value *value;
    int term;
    bool negated; // the term must match minus the value
} Assignment;

typedef struct {
    State *state;
    const Chain *chain;
    Part pending[MAX_PENDING];
    Node *opened[MAX_OPENED];
    Assignment assigned[MAX_PENDING];
    int opened_count, assigned_count, scalars, steps;
    bool lenient;  // lets a wrong operator through, for the step that can name it
    bool signs;    // it opens through them
    bool met_sign; // or would have
    bool negated;  // it is to read minus the value
    bool negative; // the factors so far leave a minus sign over
    Readings *readings;
} Solver;

static Item term_item(Solver *solver, int term) {
    Item *items, list = item_new_list(solver->state, solver->assigned_count, &items);
    list.count = 0;
    for (const Assignment *each = solver->assigned; each < solver->assigned + solver->assigned_count; each++)
        if (each->term == term)
            items[list.count++] = (Item){.kind = ITEM_VALUE, .negated = each->negated, .value = each->value};
    return !list.count ? ABSENT : solver->chain->terms[term].count == TERM_MANY ? list : items[0];
}

// A rule such as `a + -b => a - b` would match its own result for ever.
static bool is_made_by_rules(const Solver *solver) {
    for (int i = 0; i < solver->opened_count; i++)
        if (!solver->opened[i]->fused)
            return false;
    return true;
}

static void add_reading(Solver *solver, Item coefficient) {
    const Chain *chain = solver->chain;
    if ((chain->coefficient == TERM_ONCE && !is_present(coefficient)) ||
        (solver->signs && !chain->takes_sign && is_made_by_rules(solver)))
        return;
    // Another order of factors costs a rounding. Another order of terms, or two scalars made one, may cost
    // all digits. Minus a sum may be the other zero.
    bool regroups = chain->op == OP_Add ? solver->opened_count + solver->negated > 1 : solver->scalars > 1;
    Item *items, reading = item_new_list(solver->state,
                                         1 + chain->term_count + solver->opened_count + regroups, &items);
    *items++ = chain->subtracts ? negated_scalar(coefficient) : coefficient;
    for (int i = 0; i < chain->term_count; i++)
        *items++ = term_item(solver, i);
    for (int i = 0; i < solver->opened_count; i++)
        *items++ = (Item){.kind = ITEM_NODE, .shared = chain->shared, .node = solver->opened[i]};
    if (regroups)
        *items = TEXT("regrouping");
    vec_push(solver->state->scratch, solver->readings, reading);
}

// Each factor from `first` on that takes a sign may be given one. A sign that is left goes to the
// coefficient.
static void share_signs(Solver *solver, int first, int room, bool negative, Item coefficient) {
    if (!negative)
        add_reading(solver, coefficient);
    else if (solver->chain->coefficient)
        add_reading(solver, negated_scalar(or_else(coefficient, REAL(1))));
    for (int i = first; room && i < solver->assigned_count; i++) {
        if (!solver->chain->terms[solver->assigned[i].term].takes_sign || ++solver->steps > MAX_CHAIN_STEPS)
            continue;
        solver->assigned[i].negated = true;
        share_signs(solver, i + 1, room - 1, !negative, coefficient);
        solver->assigned[i].negated = false;
    }
}

static bool takes(const Solver *solver, const ChainTerm *term, Part part) {
    if (term->inverse != part.inverse && !(solver->signs && term->takes_sign && solver->chain->op == OP_Add))
        return false;
    const Node *producer = part.value->producer;
    return !term->heads || (producer && (solver->lenient || is_among(producer->op, term->heads)));
}

static bool is_complete(const Chain *chain, uint64_t taken) {
    for (int i = 0; i < chain->term_count; i++)
        if (chain->terms[i].count != TERM_MAYBE && !(taken >> i & 1))
            return false;
    return true;
}

static bool is_number(Part part, double number) {
    Item scalar = part.reader ? scalar_operand(part.value, part.reader) : UNKNOWN;
    return scalar.kind == ITEM_REAL && scalar.real == number;
}

static void solve(Solver *solver, int depth, uint64_t taken, Item coefficient);

// Whether the part is a scalar that the chain takes in. Without a coefficient it takes only the 1 of 1 / x,
// and a factor of -1 where it reads signs.
static bool solve_as_scalar(Solver *solver, Part part, int depth, uint64_t taken, Item coefficient) {
    const Chain *chain = solver->chain;
    bool is_numerator = part.reader && part.reader->op == OP_Div && is_number(part, 1);
    bool is_minus = !chain->coefficient && solver->signs && chain->op == OP_Mul && is_number(part, -1);
    Item merged = chain->coefficient         ? merge_scalar(chain->op, coefficient, part)
                  : is_numerator || is_minus ? ABSENT
                                             : UNKNOWN;
    if (merged.kind == ITEM_UNKNOWN)
        return false;
    int counts = !is_numerator && !is_minus;
    solver->scalars += counts;
    solver->negative ^= is_minus;
    solve(solver, depth, taken, merged);
    solver->negative ^= is_minus;
    solver->scalars -= counts;
    return true;
}

static void solve_opened(Solver *solver, Part part, int depth, uint64_t taken, Item coefficient) {
    Part parts[HIGHEST_POWER];
    Node *node = part.value->producer;
    solver->met_sign |= is_sign(node);
    int count = open_part(solver->state, part, solver->chain->op, solver->signs, parts);
    if (!count)
        return;
    if (solver->opened_count == MAX_OPENED) {
        _Static_assert(MAX_OPENED == 32, "the message says so");
        solver->state->cut_short = "a sum or product is opened through 32 nodes, and the rest count as terms";
        return;
    }
    bool negates = solver->chain->op == OP_Mul && node->op == OP_Neg;
    solver->opened[solver->opened_count++] = node;
    for (int i = 0; i < count; i++)
        solver->pending[depth + i] = parts[count - 1 - i];
    solver->negative ^= negates;
    solve(solver, depth + count, taken, coefficient);
    solver->negative ^= negates;
    solver->opened_count--;
}

// Settles the last of `depth` pending parts in each possible way, the longest match first.
static void solve(Solver *solver, int depth, uint64_t taken, Item coefficient) {
    const Chain *chain = solver->chain;
    if (++solver->steps > MAX_CHAIN_STEPS)
        return;
    if (!depth) {
        int room = solver->signs && chain->op == OP_Mul ? MAX_SIGNED_FACTORS : 0;
        if (is_complete(chain, taken))
            share_signs(solver, 0, room, solver->negative, coefficient);
        return;
    }
    Part part = solver->pending[--depth];
    bool is_scalar = solve_as_scalar(solver, part, depth, taken, coefficient);
    solve_opened(solver, part, depth, taken, coefficient);
    for (int i = 0; i < chain->term_count && !is_scalar; i++) {
        const ChainTerm *term = &chain->terms[i];
        if (((taken >> i & 1) && term->count != TERM_MANY) || !takes(solver, term, part))
            continue;
        solver->assigned[solver->assigned_count++] =
            (Assignment){part.value, i, term->inverse != part.inverse};
        solve(solver, depth, taken | (uint64_t)1 << i, coefficient);
        solver->assigned_count--;
    }
    solver->pending[depth] = part;
}

// Its arrays are large, and are filled as they are used.
static void start_solver(Solver *solver, State *state, const Chain *chain, Readings *readings) {
    solver->state = state;
    solver->chain = chain;
    solver->readings = readings;
    solver->lenient = solver->signs = solver->met_sign = false;
}

// False if the search stopped at its limit.
static bool solve_from(Solver *solver, Value *value, bool negated) {
    bool is_sum = solver->chain->op == OP_Add;
    solver->opened_count = solver->assigned_count = solver->scalars = solver->steps = 0;
    solver->negated = negated;
    solver->negative = negated && !is_sum;
    solver->pending[0] = (Part){.value = value, .inverse = negated && is_sum};
    solve(solver, 1, 0, ABSENT);
    return solver->steps <= MAX_CHAIN_STEPS;
}

// The lenient readings are sure to fail later, so tracing changes no result.
static bool solve_or_explain(Solver *solver, Value *value, bool negated) {
    bool whole = solve_from(solver, value, negated);
    solver->lenient = true;
    if (solver->state->tracing && !solver->readings->count)
        solve_from(solver, value, negated);
    solver->lenient = false;
    return whole;
}

bool read_unsigned(State *state, Item value, const Chain *chain, Readings *readings) {
    Solver solver;
    start_solver(&solver, state, chain, readings);
    return value.kind != ITEM_VALUE || solve_or_explain(&solver, value.value, false);
}

// Items of one slot, in two readings of one value.
static bool are_same(Item a, Item b) {
    bool same = a.kind == b.kind && (a.kind != ITEM_LIST || a.count == b.count);
    for (int i = 0; same && a.kind == ITEM_LIST && i < a.count; i++)
        same = are_same(a.items[i], b.items[i]);
    return same && (a.kind == ITEM_VALUE ? a.value == b.value && a.negated == b.negated
                                         : !item_is_number(a) || item_real(a) == item_real(b));
}

static bool is_among_readings(const Readings *readings, size_t count, Item reading, int slots) {
    for (size_t i = 0; i < count; i++)
        if (are_same(list_part(readings->items[i], 0, readings->items[i].count - slots),
                     list_part(reading, 0, reading.count - slots)))
            return true;
    return false;
}

// Adds the readings that go through a sign; or, on the rule's first try, only notes that there are some.
static bool read_signed(Solver *solver, Item value) {
    State *state = solver->state;
    const Chain *chain = solver->chain;
    Readings *readings = solver->readings, more = {0};
    size_t plain = readings->count;
    solver->readings = &more;
    solver->signs = true;
    bool whole = state->signs == SIGNS_OPEN && !plain ? solve_or_explain(solver, value.value, value.negated)
                                                      : solve_from(solver, value.value, value.negated);
    if (chain->either_sign)
        whole &= solve_from(solver, value.value, !value.negated);
    vec_each(reading, &more) {
        if (is_among_readings(readings, plain, *reading, 1 + chain->term_count))
            continue;
        if (state->signs != SIGNS_OPEN) {
            state->signs = SIGNS_WAITING;
            break;
        }
        vec_push(state->scratch, readings, *reading);
    }
    return whole || state->signs != SIGNS_OPEN;
}

static bool read_chain(State *state, Item value, const Chain *chain, Readings *readings) {
    Solver solver;
    start_solver(&solver, state, chain, readings);
    bool whole = value.negated || (chain->written ? read_as_written(state, value, chain->written, readings)
                                                  : solve_or_explain(&solver, value.value, false));
    bool may_differ = chain->through_signs && (solver.met_sign || chain->written || chain->takes_sign);
    if (may_differ && state->signs != SIGNS_WAITING && elem_is_float(type_of(value.value)->elem))
        whole &= read_signed(&solver, value);
    return whole;
}

bool match_chain(Match *m, int solutions, Item value, const Chain *chain) {
    State *state = state_of(m);
    Readings readings = {0};
    if (value.kind == ITEM_VALUE && !read_chain(state, value, chain, &readings))
        miss_limit(state, "ways to read a sum or product", MAX_CHAIN_STEPS);
    if (!readings.count) {
        Node *producer = value.kind == ITEM_VALUE ? value.value->producer : NULL;
        return MISS(state, "structure", "expected %s, found %s%s", state->routine->steps[m->step].text,
                    value.kind == ITEM_VALUE && value.negated ? "minus " : "",
                    item_text(state, producer ? item_of_node(producer) : value));
    }
    match_set(m, solutions, (Item){.kind = ITEM_LIST, .count = (int)readings.count, .items = readings.items});
    return true;
}
