// Products of matrices.
#include "eval/kernel.h"

// A row or column of a matrix.
typedef struct {
    const Tensor *tensor;
    int64_t start, stride;
} Line;

static double dot(Line a, Line b, int64_t length) {
    double sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += get(a.tensor, a.start + i * a.stride) * get(b.tensor, b.start + i * b.stride);
    return sum;
}

static int64_t wrapping_dot(Line a, Line b, int64_t length) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += (uint64_t)get_int(a.tensor, a.start + i * a.stride) *
               (uint64_t)get_int(b.tensor, b.start + i * b.stride);
    return (int64_t)sum;
}

static Extent batch_of(const Tensor *matrices) {
    Extent batch = extent_of(matrices);
    batch.rank = batch.rank > 2 ? batch.rank - 2 : 0;
    return batch;
}

bool eval_matmul(Call *call) {
    const Tensor *a = call->inputs[0], *b = call->inputs[1];
    REQUIRE(a->rank > 0 && b->rank > 0);
    int64_t rows = a->rank > 1 ? a->dims[a->rank - 2] : 1, depth = a->dims[a->rank - 1];
    int64_t columns = b->rank > 1 ? b->dims[b->rank - 1] : 1;
    Extent batch = batch_of(a);
    REQUIRE(depth == b->dims[b->rank > 1 ? b->rank - 2 : 0] && extent_broadcast(&batch, batch_of(b)));
    Extent extent = batch;
    REQUIRE(extent_add(&extent, &rows, a->rank > 1) && extent_add(&extent, &columns, b->rank > 1));
    REQUIRE(call_affords(call, extent_places(&extent), (double)depth));
    Tensor *y = call_output(call, 0, a->elem, &extent);
    REQUIRE(y);
    Cursor left = cursor_broadcast(&batch, batch_of(a)), right = cursor_broadcast(&batch, batch_of(b));
    for (int64_t at = 0; at < count_of(y); cursor_next(&left), cursor_next(&right))
        for (int64_t i = 0; i < rows * columns; i++, at++) {
            Line row = {a, (left.at * rows + i / columns) * depth, 1};
            Line column = {b, right.at * depth * columns + i % columns, columns};
            if (elem_is_float(y->elem))
                put(y, at, dot(row, column, depth));
            else
                put_int(y, at, wrapping_dot(row, column, depth));
        }
    return true;
}

static bool is_small_integer(double number) {
    return number == trunc(number) && fabs(number) <= INT32_MAX;
}

bool eval_gemm(Call *call) {
    const Tensor *a = call->inputs[0], *b = call->inputs[1], *c = call_input(call, 2);
    bool flip_a = node_int(call->node, "transA", 0), flip_b = node_int(call->node, "transB", 0);
    double alpha = node_float(call->node, "alpha", 1), beta = node_float(call->node, "beta", 1);
    REQUIRE(a->rank == 2 && b->rank == 2 && a->dims[!flip_a] == b->dims[flip_b]);
    AGREED(call, elem_is_float(a->elem) || (alpha == 1 && beta == 1));
    DEFINED(call, elem_is_float(a->elem) || (is_small_integer(alpha) && is_small_integer(beta)));
    int64_t rows = a->dims[flip_a], columns = b->dims[!flip_b], depth = b->dims[flip_b];
    Extent extent = {2, {rows, columns}};
    REQUIRE((!c || extent_covers(&extent, c)) && call_affords(call, (double)a->count, (double)columns));
    Tensor *y = call_output(call, 0, a->elem, &extent);
    REQUIRE(y);
    Cursor addend = cursor_broadcast(&extent, c ? extent_of(c) : (Extent){0});
    for (int64_t at = 0; at < count_of(y); at++, cursor_next(&addend)) {
        Line row = flip_a ? (Line){a, at / columns, rows} : (Line){a, at / columns * depth, 1};
        Line column = flip_b ? (Line){b, at % columns * depth, 1} : (Line){b, at % columns, columns};
        if (elem_is_float(y->elem)) {
            put(y, at, alpha * dot(row, column, depth) + (c && beta != 0 ? beta * get(c, addend.at) : 0));
        } else {
            uint64_t product = (uint64_t)(int64_t)alpha * (uint64_t)wrapping_dot(row, column, depth);
            put_int(y, at,
                    (int64_t)(product + (c ? (uint64_t)(int64_t)beta * (uint64_t)get_int(c, addend.at) : 0)));
        }
    }
    return true;
}

bool eval_grouped_matmul(Call *call) {
    const Tensor *x = call->inputs[0], *w = call->inputs[1], *groups = call->inputs[2],
                 *bias = call_input(call, 3);
    bool flip = node_int(call->node, "transB", 0);
    REQUIRE(x->rank == 2 && w->rank == 3 && groups->rank == 2 && groups->dims[0] == x->dims[0]);
    int64_t depth = x->dims[1], columns = w->dims[flip ? 1 : 2];
    REQUIRE(w->dims[flip ? 2 : 1] == depth &&
            (!bias || extent_matches(&(Extent){2, {w->dims[0], columns}}, bias)));
    Tensor *y = call_output(call, 0, x->elem, &(Extent){3, {x->dims[0], groups->dims[1], columns}});
    REQUIRE(y && call_affords(call, (double)y->count, (double)depth));
    for (int64_t at = 0; at < count_of(y); at++) {
        int64_t group = get_int(groups, at / columns), n = at % columns;
        REQUIRE(group >= 0 && group < w->dims[0]);
        Line row = {x, at / columns / groups->dims[1] * depth, 1};
        Line column = {w, group * depth * columns + (flip ? n * depth : n), flip ? 1 : columns};
        put(y, at, dot(row, column, depth) + (bias ? get(bias, group * columns + n) : 0));
    }
    return true;
}
