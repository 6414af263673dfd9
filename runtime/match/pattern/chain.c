// Reads a tree of Add, or of Mul, Div, Reciprocal and small Pow, as a flat sum or product, in every way
// that gives each of a pattern's terms one value of the graph.
#include <float.h>

#include "match/state.h"

enum { MAX_OPENED = 32, MAX_PENDING = 4 * MAX_OPENED, MAX_CHAIN_STEPS = 4096, HIGHEST_POWER = 4 };

typedef struct {
    Value *value;
    const Node *reader; // NULL at the top
    bool divides;
    bool repeated; // by a power, so it has several readers in effect
} Part;

// The parts that a node splits into, or 0 if it is not of the chain.
static int split(Node *node, OpId chain, bool divides, Part *parts) {
    Value *first = node_input(node, 0), *second = node_input(node, 1);
    int count = node->op == chain ? 2 : 0;
    if (chain == OP_Mul && elem_is_float(type_of(node->outputs[0])->elem)) {
        Item power = node->op == OP_Pow ? scalar_operand(second, node) : UNKNOWN;
        for (int whole = 2; whole <= HIGHEST_POWER && item_is_number(power); whole++)
            count = item_real(power) == whole ? whole : count;
        count = node->op == OP_Div ? 2 : node->op == OP_Reciprocal ? 1 : count;
    }
    bool power = node->op == OP_Pow;
    for (int i = 0; i < count; i++) {
        bool inverted = node->op == OP_Reciprocal || (node->op == OP_Div && i == 1);
        parts[i] = (Part){i && !power ? second : first, node, divides != inverted, power};
    }
    return count;
}

// Below the top, only a float with no other reader is opened: integers do not regroup.
static int open_part(const State *state, Part part, OpId chain, Part *parts) {
    Node *node = part.value->producer;
    if (!node || node->op == OP_OTHER || node->graph != state->root->graph || node->outputs[0] != part.value)
        return 0;
    if (part.reader && (part.repeated || part.value->uses->next || !elem_is_float(type_of(part.value)->elem)))
        return 0;
    return split(node, chain, part.divides, parts);
}

// Whether the type holds the number with fewer digits than usual.
static bool is_subnormal(double number, ElemType elem) {
    return fabs(number) < (elem == ELEM_FLOAT16 ? 0x1p-14 : elem == ELEM_DOUBLE ? DBL_MIN : FLT_MIN);
}

// A sum takes one scalar only: (x + big) - big is how a graph rounds.
static Item combine(OpId chain, Item coefficient, Part part) {
    Item scalar = part.reader ? scalar_operand(part.value, part.reader) : UNKNOWN;
    if (!item_is_number(scalar) || (!is_present(coefficient) && !part.divides))
        return scalar;
    if (chain == OP_Add || scalar.kind != ITEM_REAL)
        return UNKNOWN;
    double so_far = is_present(coefficient) ? item_real(coefficient) : 1;
    scalar.real = part.divides ? so_far / scalar.real : so_far * scalar.real;
    scalar.slack += coefficient.slack;
    bool loses_digits = is_present(coefficient) && is_subnormal(scalar.real, part.value->constant->elem);
    return isnormal(scalar.real) && !loses_digits ? scalar : UNKNOWN;
}

// 1 / x is a reciprocal, with no coefficient.
static bool is_numerator_one(Part part) {
    Item scalar =
        part.reader && part.reader->op == OP_Div ? scalar_operand(part.value, part.reader) : UNKNOWN;
    return scalar.kind == ITEM_REAL && scalar.real == 1;
}

typedef struct {
    Value *value;
    int term;
} Assignment;

typedef struct {
    State *state;
    const Chain *chain;
    Part pending[MAX_PENDING];
    Node *opened[MAX_OPENED];
    Assignment assigned[MAX_PENDING];
    int opened_count, assigned_count, scalars, steps;
    bool lenient; // lets a wrong operator through, for the step that can name it
    Vec(Item) solutions;
} Solver;

static Item term_item(Solver *solver, int term) {
    Item *items, list = item_new_list(solver->state, solver->assigned_count, &items);
    list.count = 0;
    for (int i = 0; i < solver->assigned_count; i++)
        if (solver->assigned[i].term == term)
            items[list.count++] = item_of_value(solver->assigned[i].value);
    return !list.count ? ABSENT : solver->chain->terms[term].count == TERM_MANY ? list : items[0];
}

static void add_solution(Solver *solver, Item coefficient) {
    const Chain *chain = solver->chain;
    // Another order of factors costs a rounding. Another order of terms, or two scalars made one, may cost
    // all digits.
    bool regroups = chain->op == OP_Add ? solver->opened_count > 1 : solver->scalars > 1;
    Item *items, solution = item_new_list(solver->state,
                                          1 + chain->term_count + solver->opened_count + regroups, &items);
    *items++ = coefficient;
    for (int i = 0; i < chain->term_count; i++)
        *items++ = term_item(solver, i);
    for (int i = 0; i < solver->opened_count; i++)
        *items++ = (Item){.kind = ITEM_NODE, .shared = chain->shared, .node = solver->opened[i]};
    if (regroups)
        *items = TEXT("regrouping");
    vec_push(solver->state->scratch, &solver->solutions, solution);
}

static bool takes(const Solver *solver, const ChainTerm *term, Part part) {
    if (term->divides != part.divides)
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

// Settles the last of `depth` pending parts in each possible way, the longest match first.
static void solve(Solver *solver, int depth, uint64_t taken, Item coefficient) {
    const Chain *chain = solver->chain;
    if (++solver->steps > MAX_CHAIN_STEPS)
        return;
    if (!depth) {
        if (is_complete(chain, taken) && (chain->coefficient != TERM_ONCE || is_present(coefficient)))
            add_solution(solver, coefficient);
        return;
    }
    Part part = solver->pending[--depth], parts[HIGHEST_POWER];
    Item merged = chain->coefficient       ? combine(chain->op, coefficient, part)
                  : is_numerator_one(part) ? ABSENT
                                           : UNKNOWN;
    if (merged.kind != ITEM_UNKNOWN) {
        int counts = !is_numerator_one(part);
        solver->scalars += counts;
        solve(solver, depth, taken, merged);
        solver->scalars -= counts;
    }
    int count = solver->opened_count < MAX_OPENED ? open_part(solver->state, part, chain->op, parts) : 0;
    if (count) {
        solver->opened[solver->opened_count++] = part.value->producer;
        for (int i = 0; i < count; i++)
            solver->pending[depth + i] = parts[count - 1 - i];
        solve(solver, depth + count, taken, coefficient);
        solver->opened_count--;
    }
    for (int i = 0; i < chain->term_count && merged.kind == ITEM_UNKNOWN; i++) {
        if (((taken >> i & 1) && chain->terms[i].count != TERM_MANY) ||
            !takes(solver, &chain->terms[i], part))
            continue;
        solver->assigned[solver->assigned_count++] = (Assignment){part.value, i};
        solve(solver, depth, taken | (uint64_t)1 << i, coefficient);
        solver->assigned_count--;
    }
    solver->pending[depth] = part;
}

static void solve_from(Solver *solver, Item value) {
    solver->opened_count = solver->assigned_count = solver->scalars = solver->steps = 0;
    if (value.kind != ITEM_VALUE)
        return;
    solver->pending[0] = (Part){.value = value.value};
    solve(solver, 1, 0, ABSENT);
}

bool match_chain(Match *m, int solutions, Item value, const Chain *chain) {
    State *state = state_of(m);
    Solver solver; // its arrays are large, and are filled as they are used
    solver.state = state;
    solver.chain = chain;
    memset(&solver.solutions, 0, sizeof solver.solutions);
    solver.lenient = false;
    solve_from(&solver, value);
    if (solver.steps > MAX_CHAIN_STEPS)
        miss_limit(state, "ways to read a sum or product", MAX_CHAIN_STEPS);
    // These are sure to fail later, so tracing changes no result.
    solver.lenient = true;
    if (state->tracing && !solver.solutions.count)
        solve_from(&solver, value);
    if (!solver.solutions.count) {
        Node *producer = value.kind == ITEM_VALUE ? value.value->producer : NULL;
        return MISS(state, "structure", "expected %s, found %s", state->routine->steps[m->step].text,
                    item_text(state, producer ? item_of_node(producer) : value));
    }
    match_set(
        m, solutions,
        (Item){.kind = ITEM_LIST, .count = (int)solver.solutions.count, .items = solver.solutions.items});
    return true;
}

typedef Vec(Part) Parts;

// Every part that a reading of the chain at `node` can reach, level by level.
static Parts reachable_parts(State *state, Node *node, OpId chain) {
    Parts all = {0};
    vec_push(state->scratch, &all, (Part){.value = node->outputs[0]});
    size_t level_end = 1;
    for (size_t next = 0, level = 0; next < all.count && level < MAX_OPENED; next++) {
        Part parts[HIGHEST_POWER];
        int count = open_part(state, all.items[next], chain, parts);
        for (int i = 0; i < count; i++)
            vec_push(state->scratch, &all, parts[i]);
        if (next + 1 == level_end) {
            level_end = all.count;
            level++;
        }
    }
    return all;
}

Item chain_producers(Match *m, Item node, OpId chain) {
    Parts parts = reachable_parts(state_of(m), node.node, chain);
    Item *items, list = item_new_list(state_of(m), (int)parts.count - 1, &items);
    for (size_t i = 1; i < parts.count; i++)
        items[i - 1] = item_of_node(parts.items[i].value->producer);
    return list;
}

Item chain_coefficients(Match *m, Item node, OpId chain) {
    enum { MOST_SCALARS = 4 };
    Parts parts = reachable_parts(state_of(m), node.node, chain);
    Item *items, list = item_new_list(state_of(m), 1 << MOST_SCALARS, &items);
    list.count = 1; // the first stays absent
    vec_each(part, &parts) {
        if (!part->reader || !item_is_number(scalar_operand(part->value, part->reader)))
            continue;
        if (list.count == 1 << MOST_SCALARS)
            return UNKNOWN;
        for (int i = 0; i < list.count; i++)
            items[list.count + i] = combine(chain, items[i], *part);
        list.count *= 2;
    }
    return list;
}
