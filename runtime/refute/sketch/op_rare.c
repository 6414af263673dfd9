// What some less common operators demand of shapes and attributes.
#include "refute/sketch/sketch.h"

static void demand_shape(Sketch *s, Piece *piece, int rank, const Var *sizes) {
    demand_rank(s, piece, rank, rank);
    for (int i = 0; piece && is_sized(s) && i < rank; i++)
        demand_same(&s->solver, dim(s, piece, i), sizes[i]);
}

static void affine_grid(Sketch *s, Piece *theta) {
    List *sizes = list_argument(s, "size", OF_SIZES);
    demand_length(s, sizes, 4, 5);
    demand_rank(s, theta, 3, 3);
    if (is_sized(s))
        demand_shape(s, theta, 3,
                     (Var[]){item_of(s, sizes, 0), var_offset(&s->solver, sizes->length, -2),
                             var_offset(&s->solver, sizes->length, -1)});
}

static void center_crop_pad(Sketch *s, Piece *x) {
    List *sizes = list_argument(s, "shape", OF_SIZES), *axes = list_argument(s, "axes", OF_INTEGERS);
    demand_length(s, sizes, 1, HIGHEST_RANK);
    demand_same(&s->solver, sizes->length, axes ? axes->length : x->shape->length);
    demand_gap(&s->solver, sizes->length, 0, x->shape->length);
}

static void grouped_matmul(Sketch *s, Piece *x) {
    Var rows = new_size(s), inner = new_size(s), columns = new_size(s), groups = new_size(s);
    bool flipped = integer_argument(s, "transB", 0);
    demand_shape(s, x, 2, (Var[]){rows, inner});
    demand_shape(s, input(s, 1), 3, (Var[]){groups, flipped ? columns : inner, flipped ? inner : columns});
    demand_shape(s, input(s, 2), 2, (Var[]){rows, new_size(s)});
    demand_shape(s, input(s, 3), 2, (Var[]){groups, columns});
    input(s, 2)->limit = groups;
    input(s, 2)->contents = CONTENTS_POSITIVE;
}

static void causal_conv(Sketch *s, Piece *x) {
    Var batch = new_size(s), channels = new_size(s);
    int kernel = 1 + choose(s->chooser, 3), reach = (kernel - 1) * integer_argument(s, "dilation", 1);
    demand_shape(s, x, 3, (Var[]){batch, channels, new_size(s)});
    demand_shape(s, input(s, 1), 3,
                 (Var[]){channels, var_fixed(&s->solver, 1), var_fixed(&s->solver, kernel)});
    demand_shape(s, input(s, 2), 1, &channels);
    demand_shape(s, input(s, 3), 3, (Var[]){batch, channels, var_fixed(&s->solver, reach)});
}

static void tensor_scatter(Sketch *s, Piece *cache, Piece *update) {
    demand_rank(s, cache, 2, 4);
    demand_same(&s->solver, cache->shape->length, update->shape->length);
    demand_vector(s, input(s, 2), is_sized(s) ? dim(s, cache, 0) : 0);
    if (!is_sized(s))
        return;
    int axis = axis_argument(s, rank_of(s, cache), -2);
    for (int i = 0; i < rank_of(s, cache); i++)
        if (i == axis)
            demand_gap(&s->solver, dim(s, update, i), 0, dim(s, cache, i));
        else
            demand_same(&s->solver, dim(s, update, i), dim(s, cache, i));
    if (input(s, 2)) {
        input(s, 2)->limit = dim(s, cache, axis);
        input(s, 2)->contents = CONTENTS_POSITIVE;
    }
}

bool demand_rare(Sketch *s) {
    Piece *x = input(s, 0), *second = input(s, 1);
    OpId op = s->step->op;
    if (op == OP_HannWindow || op == OP_HammingWindow || op == OP_BlackmanWindow)
        demand_shape(s, output(s, 0), 1, (Var[]){number_argument(s, "size", 1)});
    else if (op == OP_AffineGrid && list_argument(s, "size", OF_SIZES))
        affine_grid(s, x);
    else if (op == OP_CenterCropPad && list_argument(s, "shape", OF_SIZES))
        center_crop_pad(s, x);
    else if (op == OP_GroupedMatMul && second && input(s, 2))
        grouped_matmul(s, x);
    else if (op == OP_CausalConvWithState && second)
        causal_conv(s, x);
    else if (op == OP_TensorScatter && second)
        tensor_scatter(s, x, second);
    else
        return false;
    return true;
}
