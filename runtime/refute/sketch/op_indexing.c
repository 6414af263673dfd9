// What the operators that pick elements by their places demand of shapes and attributes.
#include "refute/sketch/sketch.h"

static const double FAR = 0x1p63;

// Whatever the indices are computed from is kept in range too.
static void limit_indices(Sketch *s, Piece *indices, Var size, int depth) {
    if (!indices || !depth)
        return;
    demand_whole(&s->solver, size, 1, NAN);
    indices->limit = size;
    if (indices->number) {
        demand_gap(&s->solver, indices->number, 1, size);
        demand_whole(&s->solver, var_sum(&s->solver, indices->number, size), 0, NAN);
        demand_whole(&s->solver, indices->number, NAN, NAN);
    }
    for (size_t i = 0; indices->maker && i < indices->maker->inputs.count; i++) {
        Piece *source = indices->maker->inputs.items[i];
        if (source && !source->items && !source->number && !source->limit)
            limit_indices(s, source, size, depth - 1);
    }
}

static void demand_indices(Sketch *s, Piece *indices, Var size) {
    limit_indices(s, indices, size, 4);
}

// The place on an axis that a start or an end stands for: counted from either side, or else clamped.
static Var place_of(Sketch *s, Var stated, Var size, bool backwards) {
    enum { FROM_FRONT, FROM_BACK, PAST_BACK, PAST_FRONT, WAYS };
    static const int FIRST[] = {FROM_FRONT, FROM_FRONT, FROM_FRONT, FROM_BACK,
                                FROM_BACK,  PAST_BACK,  PAST_BACK,  PAST_FRONT};
    Solver *solver = &s->solver;
    Var last = var_offset(solver, size, -backwards);
    for (int first = CHOOSE_FROM(s->chooser, FIRST), turn = 0; turn < WAYS; turn++) {
        int way = (first + turn) % WAYS;
        Mark mark = solver_mark(solver);
        Var place = way == FROM_FRONT  ? stated
                    : way == FROM_BACK ? var_sum(solver, stated, size)
                    : way == PAST_BACK ? last
                                       : var_fixed(solver, -backwards);
        if (way == FROM_FRONT || way == FROM_BACK) {
            demand_whole(solver, stated, way == FROM_BACK ? NAN : 0, way == FROM_BACK ? -1 : NAN);
            demand_whole(solver, place, 0, NAN);
            demand_gap(solver, place, 0, last);
        } else if (var_is_fixed(solver, stated)) {
            double reach = way == PAST_BACK ? var_value(solver, stated) : -var_value(solver, stated) - 1;
            demand_whole(solver, size, NAN, reach);
        } else {
            demand_value(solver, stated, (way == PAST_BACK ? 1 : -1) * (choose(s->chooser, 2) ? 100 : FAR));
        }
        if (solver_keep(solver, mark))
            return place;
    }
    give_up(s);
    return stated;
}

static void slice_axis(Sketch *s, Var start, Var end, int step, Var size, Var kept) {
    Solver *solver = &s->solver;
    Var first = place_of(s, start, size, step < 0), last = place_of(s, end, size, step < 0);
    Var span = step < 0 ? var_difference(solver, first, last) : var_difference(solver, last, first);
    demand_whole(solver, first, 0, NAN);
    demand_gap(solver, kept, 0, size);
    int stride = step < 0 ? -step : step;
    Var covered = var_product(solver, kept, var_fixed(solver, stride));
    demand_gap(solver, covered, 1 - stride, span);
    demand_gap(solver, span, 0, covered);
    if (stride == 1)
        demand_same(solver, span, kept);
}

static void slice(Sketch *s, Piece *x, Piece *y) {
    static const int STEPS[] = {1, 1, 1, 1, 2, 2, -1, 3, -2};
    Solver *solver = &s->solver;
    List *starts = list_argument(s, "starts", OF_INTEGERS), *ends = list_argument(s, "ends", OF_INTEGERS),
         *axes = list_argument(s, "axes", OF_INTEGERS), *steps = list_argument(s, "steps", OF_INTEGERS);
    if (!starts || !ends) {
        give_up(s);
        return;
    }
    demand_same(solver, x->shape->length, y->shape->length);
    demand_length(s, starts, 1, HIGHEST_RANK);
    demand_gap(solver, starts->length, 0, x->shape->length);
    demand_same(solver, starts->length, ends->length);
    demand_same(solver, starts->length, axes ? axes->length : ends->length);
    demand_same(solver, starts->length, steps ? steps->length : ends->length);
    if (!is_sized(s))
        return;
    unsigned chosen = axes ? decide_axes(s, axes, rank_of(s, x)) : (1U << length_of(s, starts)) - 1;
    for (int i = 0; i < rank_of(s, x); i++)
        if (!(chosen >> i & 1))
            demand_same(solver, dim(s, x, i), dim(s, y, i));
    for (int i = 0; i < length_of(s, starts); i++) {
        int axis = axes ? known(s, item_of(s, axes, i)) : i;
        if (steps)
            var_decide(solver, item_of(s, steps, i), CHOOSE_FROM(s->chooser, STEPS));
        slice_axis(s, item_of(s, starts, i), item_of(s, ends, i), steps ? known(s, item_of(s, steps, i)) : 1,
                   dim(s, x, axis), dim(s, y, axis));
    }
}

static void gather(Sketch *s, Piece *x, Piece *indices, Piece *y) {
    Solver *solver = &s->solver;
    Var places = indices ? indices->shape->length : var_fixed(solver, 0);
    demand_rank(s, x, 1, HIGHEST_RANK);
    demand_sum(solver, var_offset(solver, x->shape->length, -1), places, y->shape->length);
    if (!is_sized(s))
        return;
    int rank = rank_of(s, x), axis = axis_argument(s, rank, 0), after = rank - axis - 1;
    demand_indices(s, indices, dim(s, x, axis));
    demand_same_lists(s, part_of(s, x->shape, 0, after + 1),
                      part_of(s, y->shape, 0, after + known(s, places)));
    demand_same_lists(s, part_of(s, x->shape, axis + 1, 0), part_of(s, y->shape, axis + known(s, places), 0));
    if (indices)
        demand_same_lists(s, indices->shape, part_of(s, y->shape, axis, after));
}

// GatherElements gives `picked`, and ScatterElements takes it.
static void by_elements(Sketch *s, Piece *x, Piece *indices, Piece *picked) {
    demand_rank(s, x, 1, HIGHEST_RANK);
    demand_same(&s->solver, x->shape->length, indices->shape->length);
    demand_same_lists(s, indices->shape, picked->shape);
    if (!is_sized(s))
        return;
    int axis = axis_argument(s, rank_of(s, x), 0);
    demand_indices(s, indices, dim(s, x, axis));
    for (int i = 0; i < rank_of(s, x); i++)
        if (i != axis)
            demand_gap(&s->solver, dim(s, indices, i), 0, dim(s, x, i));
}

// The same for GatherND and ScatterND. The first indexed axis is the shortest.
static void by_coordinates(Sketch *s, Piece *x, Piece *indices, Piece *picked) {
    Solver *solver = &s->solver;
    demand_rank(s, indices, 1, HIGHEST_RANK);
    int batch = integer_argument(s, "batch_dims", 0);
    Var lead = var_offset(solver, indices->shape->length, -1),
        rest = var_difference(solver, picked->shape->length, lead);
    Var depth = var_offset(solver, var_difference(solver, x->shape->length, rest), -batch);
    demand_whole(solver, rest, 0, NAN);
    demand_whole(solver, lead, batch, NAN);
    demand_whole(solver, depth, 1, NAN);
    if (!is_sized(s))
        return;
    demand_same(solver, dim(s, indices, -1), depth);
    demand_same_lists(s, part_of(s, indices->shape, 0, 1), part_of(s, picked->shape, 0, known(s, rest)));
    demand_same_lists(s, part_of(s, x->shape, batch + known(s, depth), 0),
                      part_of(s, picked->shape, known(s, lead), 0));
    demand_indices(s, indices, dim(s, x, batch));
    for (int i = 0; i < batch + known(s, depth); i++)
        if (i < batch)
            demand_same(solver, dim(s, x, i), dim(s, indices, i));
        else
            demand_gap(solver, dim(s, x, batch), 0, dim(s, x, i));
}

static void top_k(Sketch *s, Piece *x, Piece *y) {
    Solver *solver = &s->solver;
    List *count = list_argument(s, "K", OF_SIZES);
    demand_rank(s, x, 1, HIGHEST_RANK);
    demand_same(solver, x->shape->length, y->shape->length);
    if (count)
        demand_length(s, count, 1, 1);
    if (output(s, 1))
        demand_same_lists(s, y->shape, output(s, 1)->shape);
    if (!is_sized(s))
        return;
    int axis = axis_argument(s, rank_of(s, x), -1);
    Var k = count ? item_of(s, count, 0) : number_argument(s, "k", 1);
    demand_gap(solver, k, 0, dim(s, x, axis));
    for (int i = 0; i < rank_of(s, x); i++)
        demand_same(solver, dim(s, y, i), i == axis ? k : dim(s, x, i));
}

static void one_hot(Sketch *s, Piece *indices, Piece *y) {
    Solver *solver = &s->solver;
    Var depth = number_argument(s, "depth", 2);
    demand_same(solver, var_offset(solver, indices->shape->length, 1), y->shape->length);
    demand_vector(s, named_input(s, "values"), var_fixed(solver, 2));
    if (!is_sized(s))
        return;
    int axis = axis_argument(s, rank_of(s, y), -1);
    for (int i = 0; i < rank_of(s, y); i++)
        demand_same(solver, dim(s, y, i), i == axis ? depth : dim(s, indices, i - (i > axis)));
}

static void range(Sketch *s, Piece *y) {
    static const char *const NAMES[] = {"start", "limit", "delta"};
    static const int USUAL[][4] = {{0, 1, -2, 3}, {4, 5, 9, -3}, {1, 1, 2, -1}};
    demand_rank(s, y, 1, 1);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        Var var = number_argument(s, NAMES[i], 1);
        if (is_sized(s) && !var_is_fixed(&s->solver, var))
            var_decide(&s->solver, var, CHOOSE_FROM(s->chooser, USUAL[i]));
    }
}

static void label_loss(Sketch *s, Piece *scores, Piece *labels) {
    demand_rank(s, scores, 2, 4);
    demand_same_lists(s, part_of(s, scores->shape, 2, 0), part_of(s, labels->shape, 1, 0));
    demand_vector(s, input(s, 2), is_sized(s) ? dim(s, scores, 1) : 0);
    if (!is_sized(s))
        return;
    demand_same(&s->solver, dim(s, scores, 0), dim(s, labels, 0));
    demand_indices(s, labels, dim(s, scores, 1));
    labels->contents = CONTENTS_POSITIVE;
}

bool demand_indexing(Sketch *s) {
    Piece *x = input(s, 0), *indices = input(s, 1), *y = output(s, 0);
    OpId op = s->step->op;
    bool scatters = (op == OP_ScatterElements || op == OP_ScatterND) && input(s, 2);
    if (scatters)
        demand_same_lists(s, x->shape, y->shape);
    if (op == OP_Slice)
        slice(s, x, y);
    else if (op == OP_Gather)
        gather(s, x, indices, y);
    else if (indices && (op == OP_GatherElements || (scatters && op == OP_ScatterElements)))
        by_elements(s, x, indices, scatters ? input(s, 2) : y);
    else if (indices && (op == OP_GatherND || scatters))
        by_coordinates(s, x, indices, scatters ? input(s, 2) : y);
    else if (op == OP_TopK)
        top_k(s, x, y);
    else if (op == OP_OneHot)
        one_hot(s, x, y);
    else if (op == OP_Range)
        range(s, y);
    else if (indices && (op == OP_NegativeLogLikelihoodLoss || op == OP_SoftmaxCrossEntropyLoss))
        label_loss(s, x, indices);
    else
        return false;
    return true;
}
