// What the operators that move elements about demand of shapes and attributes.
#include "refute/sketch/sketch.h"
#include "support/text.h"

static void demand_count(Sketch *s, List *a, List *b) {
    Var x[MAX_ITEMS], y[MAX_ITEMS];
    for (int i = 0; i < length_of(s, a); i++)
        x[i] = item_of(s, a, i);
    for (int i = 0; i < length_of(s, b); i++)
        y[i] = item_of(s, b, i);
    demand_products(&s->solver, x, length_of(s, a), y, length_of(s, b));
}

static void try_same(Sketch *s, Var a, Var b) {
    Mark mark = solver_mark(&s->solver);
    demand_same(&s->solver, a, b);
    solver_keep(&s->solver, mark);
}

// An item of a target is the size itself, 0 for the operand's, or once -1.
static void spell_size(Sketch *s, Var item, int axis, bool keeps_zero, bool *has_rest) {
    enum { STATED, COPIED, REST, WAYS };
    Solver *solver = &s->solver;
    Piece *x = input(s, 0);
    Var size = dim(s, output(s, 0), axis);
    for (int first = choose(s->chooser, WAYS), turn = 0; turn < WAYS; turn++) {
        int way = (first + turn) % WAYS;
        Mark mark = solver_mark(solver);
        bool copies =
            !keeps_zero && axis < rank_of(s, x) &&
            (var_is_fixed(solver, item) || var_class(solver, size) == var_class(solver, dim(s, x, axis)));
        if (way == STATED) {
            demand_same(solver, item, size);
            demand_whole(solver, item, !keeps_zero, NAN);
        } else if (way == COPIED ? copies : !*has_rest) {
            demand_value(solver, item, way == COPIED ? 0 : -1);
            demand_same(solver, size, way == COPIED ? dim(s, x, axis) : size);
        } else {
            continue;
        }
        if (solver_keep(solver, mark)) {
            *has_rest |= way == REST;
            return;
        }
    }
    give_up(s);
}

// Most reshapes keep some sizes at either end.
static void reshape(Sketch *s, Piece *x, Piece *y) {
    List *target = list_argument(s, "shape", OF_INTEGERS);
    if (!target) {
        give_up(s);
        return;
    }
    demand_same(&s->solver, target->length, y->shape->length);
    if (!is_sized(s))
        return;
    demand_count(s, x->shape, y->shape);
    int common = rank_of(s, x) < rank_of(s, y) ? rank_of(s, x) : rank_of(s, y);
    int front = choose(s->chooser, common + 1), back = choose(s->chooser, common - front + 1);
    for (int i = -back; i < front; i++)
        try_same(s, dim(s, x, i), dim(s, y, i));
    bool keeps_zero = integer_argument(s, "allowzero", 0), has_rest = false;
    for (int i = 0; i < rank_of(s, y); i++)
        spell_size(s, item_of(s, target, i), i, keeps_zero, &has_rest);
}

static void squeeze(Sketch *s, Piece *wide, Piece *narrow) {
    List *given = list_argument(s, "axes", OF_INTEGERS), *axes = given ? given : new_list(s, OF_INTEGERS);
    demand_length(s, axes, given != NULL, HIGHEST_RANK);
    demand_sum(&s->solver, narrow->shape->length, axes->length, wide->shape->length);
    if (!is_sized(s))
        return;
    unsigned ones = decide_axes(s, axes, rank_of(s, wide));
    for (int i = 0, kept = 0; i < rank_of(s, wide); i++) {
        demand_same(&s->solver, dim(s, wide, i),
                    ones >> i & 1 ? var_fixed(&s->solver, 1) : dim(s, narrow, kept++));
        if (!given && !(ones >> i & 1))
            demand_whole(&s->solver, dim(s, wide, i), 2, NAN);
    }
}

static void flatten(Sketch *s, Piece *x, Piece *y) {
    demand_rank(s, y, 2, 2);
    if (!is_sized(s))
        return;
    int rank = rank_of(s, x), wanted = choose(s->chooser, rank + 1);
    Var var = number_argument(s, "axis", 1);
    demand_whole(&s->solver, var, -rank, rank);
    var_decide(&s->solver, var, wanted == rank ? rank : wanted - rank);
    int axis = known(s, var) < 0 ? known(s, var) + rank : known(s, var);
    demand_count(s, part_of(s, x->shape, 0, rank - axis), part_of(s, y->shape, 0, 1));
    demand_count(s, part_of(s, x->shape, axis, 0), part_of(s, y->shape, 1, 0));
}

static void transpose(Sketch *s, Piece *x, Piece *y) {
    Solver *solver = &s->solver;
    List *perm = list_argument(s, "perm", OF_INTEGERS);
    demand_same(solver, x->shape->length, y->shape->length);
    if (perm)
        demand_same(solver, perm->length, x->shape->length);
    int rank = is_sized(s) ? rank_of(s, x) : 0;
    for (int i = 0; perm && i < rank; i++) {
        demand_whole(solver, item_of(s, perm, i), 0, rank - 1);
        for (int j = 0; j < i; j++)
            demand_different(solver, item_of(s, perm, i), item_of(s, perm, j));
    }
    for (int i = 0; i < rank; i++) {
        if (perm)
            var_decide(solver, item_of(s, perm, i), (i + choose(s->chooser, rank)) % rank);
        demand_same(solver, dim(s, y, i), dim(s, x, perm ? known(s, item_of(s, perm, i)) : rank - 1 - i));
    }
}

static void expand(Sketch *s, Piece *x, Piece *y) {
    List *sizes = list_argument(s, "shape", OF_SIZES);
    if (sizes)
        demand_broadcast(s, x->shape, sizes, y->shape);
    for (int i = 0; sizes && is_sized(s) && i < length_of(s, sizes); i++)
        demand_whole(&s->solver, item_of(s, sizes, i), !s->may_be_empty, MAX_SIZE);
}

static void tile(Sketch *s, Piece *x, Piece *y) {
    static const int REPEATS[] = {1, 1, 2, 2, 3};
    List *repeats = list_argument(s, "repeats", OF_SIZES);
    demand_same(&s->solver, x->shape->length, y->shape->length);
    if (!repeats)
        return;
    demand_same(&s->solver, repeats->length, x->shape->length);
    for (int i = 0; is_sized(s) && i < rank_of(s, x); i++) {
        demand_whole(&s->solver, item_of(s, repeats, i), 0, MAX_SIZE);
        demand_same(&s->solver, var_product(&s->solver, dim(s, x, i), item_of(s, repeats, i)), dim(s, y, i));
        var_decide(&s->solver, item_of(s, repeats, i), CHOOSE_FROM(s->chooser, REPEATS));
    }
}

// Concat, and Split backwards. Returns the axis.
static int join(Sketch *s, const Pieces *parts, Piece *whole) {
    Solver *solver = &s->solver;
    demand_rank(s, whole, 1, HIGHEST_RANK);
    vec_each(part, parts)
        demand_same(solver, (*part)->shape->length, whole->shape->length);
    if (!is_sized(s))
        return 0;
    int axis = axis_argument(s, rank_of(s, whole), 0);
    Var total = 0;
    vec_each(part, parts) {
        for (int i = 0; i < rank_of(s, whole); i++)
            if (i != axis)
                demand_same(solver, dim(s, *part, i), dim(s, whole, i));
        total = total ? var_sum(solver, total, dim(s, *part, axis)) : dim(s, *part, axis);
    }
    demand_same(solver, total, dim(s, whole, axis));
    return axis;
}

static void split(Sketch *s, Piece *x) {
    Solver *solver = &s->solver;
    const Pieces *parts = &s->step->outputs;
    List *sizes = list_argument(s, "split", OF_SIZES);
    int count = (int)parts->count, axis = join(s, parts, x);
    if (sizes)
        demand_length(s, sizes, count, count);
    // The builder says how many parts there are, where that is wanted.
    for (size_t i = 0; i < s->step->arguments.count; i++)
        if (text_equal(s->step->arguments.items[i].label, "num_outputs")) {
            demand_value(solver, number_argument(s, "num_outputs", count), count);
            s->step->arguments.items[i].withheld = true;
        }
    bool uneven = is_sized(s) && s->opset >= 18 && count > 1 && choose_rarely(s->chooser, 3);
    for (int i = 0; is_sized(s) && i < count; i++) {
        Var size = sizes ? item_of(s, sizes, i) : dim(s, parts->items[0], axis);
        demand_same(solver, dim(s, parts->items[i], axis),
                    var_offset(solver, size, -(!sizes && uneven && i == count - 1)));
    }
}

static void pad(Sketch *s, Piece *x, Piece *y) {
    static const int AMOUNTS[] = {0, 0, 0, 1, 1, 2, -1};
    Solver *solver = &s->solver;
    List *pads = list_argument(s, "pads", OF_INTEGERS), *axes = list_argument(s, "axes", OF_INTEGERS);
    demand_same(solver, x->shape->length, y->shape->length);
    demand_rank(s, x, 1, HIGHEST_RANK);
    demand_rank(s, named_input(s, "constant_value"), 0, 0);
    if (!pads)
        return;
    Var count = axes ? axes->length : x->shape->length;
    demand_gap(solver, count, 0, x->shape->length);
    demand_sum(solver, count, count, pads->length);
    if (!is_sized(s))
        return;
    int rank = rank_of(s, x), padded = known(s, count), spared = choose(s->chooser, 2) ? 0 : rank > 2 ? 2 : 0;
    unsigned chosen = axes ? decide_axes(s, axes, rank) : ~0U;
    for (int i = 0; i < rank; i++)
        if (!(chosen >> i & 1))
            demand_same(solver, dim(s, x, i), dim(s, y, i));
    for (int i = 0; i < padded; i++) {
        int axis = axes ? known(s, item_of(s, axes, i)) : i;
        Var before = item_of(s, pads, i), after = item_of(s, pads, padded + i);
        demand_sum(solver, dim(s, x, axis), var_sum(solver, before, after), dim(s, y, axis));
        var_decide(solver, before, i < spared ? 0 : CHOOSE_FROM(s->chooser, AMOUNTS));
        var_decide(solver, after, i < spared ? 0 : CHOOSE_FROM(s->chooser, AMOUNTS));
    }
}

static void move_blocks(Sketch *s, Piece *deep, Piece *wide) {
    Solver *solver = &s->solver;
    demand_rank(s, deep, 4, 4);
    demand_rank(s, wide, 4, 4);
    if (!is_sized(s))
        return;
    Var block = var_fixed(solver, integer_argument(s, "blocksize", 2));
    demand_same(solver, dim(s, deep, 0), dim(s, wide, 0));
    demand_same(solver, dim(s, deep, 1),
                var_product(solver, dim(s, wide, 1), var_product(solver, block, block)));
    for (int i = 2; i < 4; i++)
        demand_same(solver, dim(s, wide, i), var_product(solver, dim(s, deep, i), block));
    var_decide(solver, dim(s, wide, 1), 1 + choose(s->chooser, 3));
}

static void shape(Sketch *s, Piece *x, Piece *y) {
    demand_rank(s, y, 1, 1);
    if (s->step->arguments.count)
        return;
    y->shape->items[0] = y->shape->items[0] ? y->shape->items[0] : x->shape->length;
    demand_same(&s->solver, y->shape->items[0], x->shape->length);
    y->items = x->shape;
}

bool demand_layout(Sketch *s) {
    Piece *x = input(s, 0), *y = output(s, 0);
    switch (s->step->op) {
    case OP_Reshape:
        reshape(s, x, y);
        break;
    case OP_Squeeze:
        squeeze(s, x, y);
        break;
    case OP_Unsqueeze:
        squeeze(s, y, x);
        break;
    case OP_Flatten:
        flatten(s, x, y);
        break;
    case OP_Transpose:
        transpose(s, x, y);
        break;
    case OP_Expand:
        expand(s, x, y);
        break;
    case OP_Tile:
        tile(s, x, y);
        break;
    case OP_Concat:
        join(s, &s->step->inputs, y);
        break;
    case OP_Split:
        split(s, x);
        break;
    case OP_Pad:
        pad(s, x, y);
        break;
    case OP_DepthToSpace:
        move_blocks(s, x, y);
        break;
    case OP_SpaceToDepth:
        move_blocks(s, y, x);
        break;
    case OP_Shape:
        shape(s, x, y);
        break;
    case OP_Size:
        demand_rank(s, y, 0, 0);
        break;
    case OP_ConstantOfShape:
        demand_same_lists(s, list_argument(s, "input", OF_SIZES), y->shape);
        break;
    default:
        return false;
    }
    return true;
}
