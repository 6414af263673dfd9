// Runs the passes over a sketch, and chooses the ranks, types and sizes that they leave open.
#include "refute/sketch/sketch.h"

#include "support/text.h"

enum { TRIES_FOR_STEP = 4 };

// A step that fails may succeed with other axes or another permutation.
static void demand_step(Sketch *s) {
    size_t broadcasts = s->broadcasts.count;
    for (int tries = 1; !s->solver.failed; tries++) {
        Mark mark = solver_mark(&s->solver);
        choose_at(s->chooser, s->step->key, AT_STEP + (uint64_t)(s->pass * TRIES_FOR_STEP + tries));
        demand_operator(s);
        if (tries == TRIES_FOR_STEP || solver_keep(&s->solver, mark))
            return;
        s->broadcasts.count = broadcasts;
    }
}

// An earlier arm is in the way unless its condition is false, or its operators are refused.
static void avoid_arms(Sketch *s) {
    for (int i = 0; i < s->arm; i++) {
        const Term *condition = s->brief->outline->arms[i].condition;
        choose_at(s->chooser, (uint64_t)i, AT_ARM);
        Mark mark = solver_mark(&s->solver);
        if (condition && !choose_rarely(s->chooser, 4))
            demand_truth(s, s->scope, condition, false);
        solver_keep(&s->solver, mark);
    }
}

static void make_demands(Sketch *s) {
    s->quotients.count = 0;
    demand_pattern(s);
    vec_each(claim, &s->claims)
        if (!claim->piece)
            demand_claim(s, claim);
    avoid_arms(s);
    vec_each(step, &s->steps) {
        s->step = *step;
        demand_step(s);
    }
}

static void decide_elem(Sketch *s, Var var) {
    ElemType elem = choose_elem(s->chooser, var_state(&s->solver, var)->elems);
    demand_elems(&s->solver, var, elem ? ELEM_BIT(elem) : 0);
}

static void decide_length(Sketch *s, List *list) {
    static const int LENGTHS[] = {1, 1, 1, 2, 2, 3};
    if (list)
        var_decide(&s->solver, list->length, CHOOSE_FROM(s->chooser, LENGTHS));
}

static void decide_ranks(Sketch *s) {
    static const int RANKS[] = {1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 0};
    choose_at(s->chooser, AT_HABITS, AT_RANK);
    int usual = CHOOSE_FROM(s->chooser, RANKS);
    vec_each(each, &s->pieces) {
        Piece *piece = *each;
        choose_at(s->chooser, piece->key, AT_RANK);
        bool is_scalar = piece->number && piece->contents != CONTENTS_UNIFORM;
        if (!var_is_fixed(&s->solver, piece->shape->length))
            var_decide(&s->solver, piece->shape->length,
                       !choose_rarely(s->chooser, is_scalar ? 8 : 2) ? (is_scalar ? 0 : usual)
                                                                     : CHOOSE_FROM(s->chooser, RANKS));
        choose_at(s->chooser, piece->key, AT_ELEM);
        decide_elem(s, piece->elem);
    }
    vec_each(step, &s->steps) {
        choose_at(s->chooser, (*step)->key, AT_RANK);
        vec_each(given, &(*step)->arguments) {
            decide_length(s, given->list);
            if (given->var && names_elem(given->label))
                decide_elem(s, given->var);
        }
        vec_each(operand, &(*step)->inputs)
            decide_length(s, *operand ? (*operand)->items : NULL);
    }
}

static bool is_one(Sketch *s, Var var) {
    return var_is_fixed(&s->solver, var) && var_value(&s->solver, var) == 1;
}

static void decide_broadcast(Sketch *s, Broadcast broadcast, int odds) {
    enum { EQUAL, STRETCH_A, STRETCH_B, WAYS };
    Solver *solver = &s->solver;
    int first = choose_rarely(s->chooser, odds) ? STRETCH_A + choose(s->chooser, 2) : EQUAL;
    first = first == STRETCH_A && broadcast.a == broadcast.result ? STRETCH_B : first;
    first = is_one(s, broadcast.a) ? STRETCH_A : is_one(s, broadcast.b) ? STRETCH_B : first;
    for (int turn = 0; turn < WAYS && !solver->failed; turn++) {
        int way = (first + turn) % WAYS;
        Mark mark = solver_mark(solver);
        demand_same(solver, broadcast.a, way == STRETCH_A ? var_fixed(solver, 1) : broadcast.result);
        demand_same(solver, broadcast.b, way == STRETCH_B ? var_fixed(solver, 1) : broadcast.result);
        if (turn == WAYS - 1 || solver_keep(solver, mark))
            return;
    }
}

static void decide_items(Sketch *s, List *list, const char *label) {
    for (int i = 0; list && i < length_of(s, list); i++)
        if (var_state(&s->solver, item_of(s, list, i))->whole &&
            !var_is_fixed(&s->solver, item_of(s, list, i)))
            var_decide(&s->solver, item_of(s, list, i),
                       (double)(list->kind == OF_SIZES
                                    ? choose_size(s->chooser, s->brief->outline)
                                    : choose_integer(s->chooser, s->brief->outline, label)));
}

static void decide_argument(Sketch *s, Given *given) {
    const AttrSchema *attr = schema_attr(s->step->schema, given->label);
    AttrKind kind = attr ? attr->kind : ATTR_FLOAT;
    Var rank = rank_for_axes(s->step, given->label);
    if (kind == ATTR_STRING)
        word_argument(s, given->label, "");
    else if (rank && given->list)
        decide_axes(s, given->list, known(s, rank));
    else if (rank && given->var && !var_is_fixed(&s->solver, given->var))
        axis_argument(s, known(s, rank), -1);
    else if (!given->list && (kind == ATTR_FLOAT || kind == ATTR_TENSOR))
        number_argument(s, given->label, 0);
    if (given->var && var_state(&s->solver, given->var)->whole && !names_elem(given->label))
        var_decide(&s->solver, given->var,
                   (double)choose_integer(s->chooser, s->brief->outline, given->label));
    decide_items(s, given->list, given->label);
}

// Tensors of many axes are kept small, and a size with a lower bound is not always at it.
static void decide_size(Sketch *s, Piece *piece, int axis, int usual) {
    Var var = dim(s, piece, axis);
    int rank = rank_of(s, piece);
    if (var_is_fixed(&s->solver, var))
        return;
    choose_at(s->chooser, mix(piece->key, (uint64_t)(rank - axis)), AT_SIZE);
    double size = (double)(usual ? usual : choose_size(s->chooser, s->brief->outline));
    double least = var_value(&s->solver, var);
    size = rank > 3 && size > 3 && size <= 8 && !choose_rarely(s->chooser, 3) ? floor(size / 2) : size;
    size = size < least ? least + size - 1 : size;
    var_decide(&s->solver, var, s->may_be_empty && choose_rarely(s->chooser, 4) ? 0 : size);
}

// Equal sizes hide a transposition from one rule, and let another fire.
static void decide_shapes(Sketch *s) {
    static const int ODDS[] = {12, 5, 5, 2};
    choose_at(s->chooser, AT_HABITS, AT_SIZE);
    int odds = CHOOSE_FROM(s->chooser, ODDS);
    int usual = choose_rarely(s->chooser, 4) ? 2 + choose(s->chooser, 3) : 0;
    for (size_t i = 0; i < s->broadcasts.count; i++) {
        choose_at(s->chooser, i, AT_BROADCAST);
        decide_broadcast(s, s->broadcasts.items[i], odds);
    }
    choose_at(s->chooser, AT_HABITS, AT_ARGUMENT);
    vec_each(quotient, &s->quotients)
        var_decide(&s->solver, *quotient, (1 + choose(s->chooser, 4)) % 4);
    vec_each(piece, &s->pieces)
        for (int i = 0; i < rank_of(s, *piece); i++)
            decide_size(s, *piece, i, usual);
}

static void decide_sizes(Sketch *s) {
    decide_shapes(s);
    vec_each(step, &s->steps) {
        s->step = *step;
        choose_at(s->chooser, (*step)->key, AT_ARGUMENT);
        vec_each(given, &(*step)->arguments)
            decide_argument(s, given);
        vec_each(operand, &(*step)->inputs) {
            Var number = *operand ? (*operand)->number : 0;
            decide_items(s, *operand ? (*operand)->items : NULL, "items");
            if (number && var_state(&s->solver, number)->whole)
                var_decide(&s->solver, number, choose(s->chooser, 7) - 3);
        }
    }
}

static bool is_free_attribute(const Step *step, const Given *given) {
    return !given->term && schema_attr(step->schema, given->label);
}

// The nodes of one operator variable match only if they agree on their attributes.
static void share_attributes(Sketch *s, Step *step, Step *first) {
    size_t kept = 0;
    vec_each(given, &step->arguments)
        if (!is_free_attribute(step, given))
            step->arguments.items[kept++] = *given;
    step->arguments.count = kept;
    vec_each(given, &first->arguments) {
        if (!is_free_attribute(first, given))
            continue;
        AttrKind kind = schema_attr(first->schema, given->label)->kind;
        if (!given->list && (kind == ATTR_INTS || kind == ATTR_FLOATS))
            given->list = new_list(s, kind == ATTR_INTS ? OF_INTEGERS : OF_REALS);
        else if (!given->list && !given->var)
            given->var = var_any(&s->solver);
        vec_push(s->arena, &step->arguments, *given);
    }
}

// Now and then the items of a `...` are left to differ, which the matcher must notice.
static void draw_step_arguments(Sketch *s, Step *step) {
    draw_arguments(s, step);
    if (!step->call || !step->call->variable || step->scope.item < 2)
        return;
    Step **first = s->steps.items;
    while ((*first)->call != step->call)
        first++;
    choose_at(s->chooser, (*first)->key, AT_SHARING);
    if (*first != step && !choose_rarely(s->chooser, 6))
        share_attributes(s, step, *first);
}

static void draw_nodes(Sketch *s) {
    draw_structure(s);
    if (!s->solver.failed)
        choose_opset(s);
    vec_each(step, &s->steps)
        if (!s->solver.failed)
            draw_step_arguments(s, *step);
    const Term *condition = s->brief->outline->arms[s->arm].condition;
    if (condition)
        vec_push(s->arena, &s->claims, (Claim){s->scope, NULL, NULL, condition});
    // Now and then a condition is left to the matcher, in case it is misread here.
    choose_at(s->chooser, AT_HABITS, AT_ARM);
    size_t kept = 0;
    bool careless = choose_rarely(s->chooser, 8);
    vec_each(claim, &s->claims)
        if (claim->piece || !careless || !choose(s->chooser, 2))
            s->claims.items[kept++] = *claim;
    s->claims.count = kept;
}

static const struct {
    Pass pass;
    void (*run)(Sketch *s);
} PHASES[] = {
    {PASS_RANKS, draw_nodes},   {PASS_RANKS, make_demands}, {PASS_RANKS, decide_ranks},
    {PASS_SIZES, make_demands}, {PASS_SIZES, decide_sizes}, {PASS_NUMBERS, decide_numbers},
};

Example *example_of_pattern(Arena *arena, const Brief *brief, Chooser *chooser, int arm, int *progress) {
    Sketch *s = &(Sketch){.solver.arena = arena,
                          .arena = arena,
                          .brief = brief,
                          .chooser = chooser,
                          .arm = arm,
                          .scope = {new_frame(arena, brief->outline, 0), 0}};
    choose_at(chooser, AT_HABITS, 0);
    s->may_be_empty = choose_rarely(chooser, 10);
    for (*progress = 0; !s->solver.failed; ++*progress) {
        if ((size_t)*progress == COUNT_OF(PHASES))
            return finish_sketch(s);
        s->pass = PHASES[*progress].pass;
        PHASES[*progress].run(s);
    }
    return NULL;
}
