// Operators that move elements in a regular pattern. Most only set up the strides of one copy.
#include "eval/kernel.h"

static bool output_strided(Call *call, const Extent *extent, Cursor cursor) {
    Tensor *y = call_output(call, 0, call->inputs[0]->elem, extent);
    REQUIRE(y);
    copy_strided(y, call->inputs[0], cursor);
    return true;
}

static Cursor cursor_permuted(Extent source, const int64_t *perm) {
    Cursor plain = cursor_broadcast(&source, source), cursor = plain;
    for (int i = 0; i < source.rank; i++) {
        cursor.extent.dims[i] = source.dims[perm[i]];
        cursor.strides[i] = plain.strides[perm[i]];
    }
    return cursor;
}

bool eval_transpose(Call *call) {
    const Tensor *x = call->inputs[0];
    List given;
    uint32_t mask;
    REQUIRE(call_list(call, "perm", &given) && axes_mask(&given, x->rank, &mask));
    REQUIRE(!given.given || given.count == (size_t)x->rank);
    int64_t perm[MAX_RANK] = {0};
    for (int i = 0; i < x->rank; i++) {
        perm[i] = given.given ? given.items[i] : x->rank - 1 - i;
        REQUIRE(perm[i] >= 0);
    }
    Cursor cursor = cursor_permuted(extent_of(x), perm);
    return output_strided(call, &cursor.extent, cursor);
}

static bool read_blocks(Call *call, int64_t *size, bool *blocks_first) {
    *size = node_int(call->node, "blocksize", 0);
    REQUIRE(call->inputs[0]->rank == 4 && *size > 0);
    BOUNDED(call, *size <= INT16_MAX);
    int mode;
    REQUIRE(call_choice(call, "mode", (const char *[]){"DCR", "CRD", NULL}, &mode));
    *blocks_first = mode == 0;
    return true;
}

bool eval_depth_to_space(Call *call) {
    const int64_t *dims = call->inputs[0]->dims;
    bool blocks_first;
    int64_t b;
    REQUIRE(read_blocks(call, &b, &blocks_first) && dims[1] % (b * b) == 0);
    int64_t n = dims[0], c = dims[1] / (b * b), h = dims[2], w = dims[3];
    Cursor cursor = blocks_first
                        ? cursor_permuted((Extent){6, {n, b, b, c, h, w}}, (int64_t[]){0, 3, 4, 1, 5, 2})
                        : cursor_permuted((Extent){6, {n, c, b, b, h, w}}, (int64_t[]){0, 1, 4, 2, 5, 3});
    return output_strided(call, &(Extent){4, {n, c, h * b, w * b}}, cursor);
}

bool eval_space_to_depth(Call *call) {
    const int64_t *dims = call->inputs[0]->dims;
    int64_t b;
    bool blocks_first;
    REQUIRE(read_blocks(call, &b, &blocks_first) && dims[2] % b == 0 && dims[3] % b == 0);
    int64_t n = dims[0], c = dims[1], h = dims[2] / b, w = dims[3] / b;
    Cursor cursor =
        cursor_permuted((Extent){6, {n, c, h, b, w, b}},
                        blocks_first ? (int64_t[]){0, 3, 5, 1, 2, 4} : (int64_t[]){0, 1, 3, 5, 2, 4});
    return output_strided(call, &(Extent){4, {n, c * b * b, h, w}}, cursor);
}

bool eval_expand(Call *call) {
    Extent source = extent_of(call->inputs[0]), extent;
    REQUIRE(call_extent(call, "shape", &extent) && extent_broadcast(&extent, source));
    if (extent_matches(&extent, call->inputs[0]))
        return eval_identity(call);
    return output_strided(call, &extent, cursor_broadcast(&extent, source));
}

bool eval_tile(Call *call) {
    const Tensor *x = call->inputs[0];
    List repeats;
    REQUIRE(call_list(call, "repeats", &repeats) && repeats.count == (size_t)x->rank);
    BOUNDED(call, 2 * x->rank <= MAX_RANK);
    Extent extent = extent_of(x), source = {0}, spread = {0};
    for (int i = 0; i < x->rank; i++) {
        REQUIRE(repeats.items[i] >= 0);
        BOUNDED(call, !__builtin_mul_overflow(x->dims[i], repeats.items[i], &extent.dims[i]));
        extent_add(&source, (int64_t[]){1, x->dims[i]}, 2);
        extent_add(&spread, (int64_t[]){x->dims[i] ? repeats.items[i] : 0, x->dims[i]}, 2);
    }
    return output_strided(call, &extent, cursor_broadcast(&spread, source));
}

static int64_t slice_bound(int64_t given, int64_t size, int64_t lowest, int64_t highest) {
    int64_t bound = given < 0 ? given + size : given;
    return bound < lowest ? lowest : bound > highest ? highest : bound;
}

static bool slice_axis(Call *call, Cursor *cursor, int axis, int64_t start, int64_t end, int64_t step) {
    int64_t size = cursor->extent.dims[axis];
    REQUIRE(step != 0);
    step = step == INT64_MIN ? -INT64_MAX : step;
    // Some runtimes read the largest integers as "to the far end" even when stepping backwards.
    AGREED(call, step > 0 || (end != INT64_MAX && end != INT32_MAX));
    if (size == 0)
        return true;
    start = slice_bound(start, size, 0, step > 0 ? size : size - 1);
    end = step > 0 ? slice_bound(end, size, 0, size) : slice_bound(end, size, -1, size - 1);
    int64_t span = step > 0 ? end - start : start - end;
    int64_t count = span > 0 ? (span - 1) / (step > 0 ? step : -step) + 1 : 0;
    cursor->extent.dims[axis] = count;
    cursor->at += start * cursor->strides[axis];
    cursor->strides[axis] *= count > 1 ? step : 1;
    return true;
}

bool eval_slice(Call *call) {
    const Tensor *x = call->inputs[0];
    List starts, ends, axes, steps;
    uint32_t mask;
    REQUIRE(call_list(call, "starts", &starts) && call_list(call, "ends", &ends) &&
            call_list(call, "axes", &axes) && call_list(call, "steps", &steps) &&
            axes_mask(&axes, x->rank, &mask));
    REQUIRE(x->rank > 0 && ends.count == starts.count && (!axes.given || axes.count == starts.count) &&
            (!steps.given || steps.count == starts.count));
    Cursor cursor = cursor_over(x);
    for (size_t i = 0; i < starts.count; i++) {
        int axis;
        REQUIRE(axis_within(axes.given ? axes.items[i] : (int64_t)i, x->rank, &axis));
        REQUIRE(slice_axis(call, &cursor, axis, starts.items[i], ends.items[i],
                           steps.given ? steps.items[i] : 1));
    }
    return output_strided(call, &cursor.extent, cursor);
}

bool eval_split(Call *call) {
    const Tensor *x = call->inputs[0];
    int axis, count = call->node->output_count;
    List sizes;
    REQUIRE(call_axis(call, 0, x->rank, &axis) && call_list(call, "split", &sizes));
    bool counted = node_attr(call->node, "num_outputs");
    int64_t left = x->dims[axis], even = (left + count - 1) / count;
    if (sizes.given)
        REQUIRE(!counted && sizes.count == (size_t)count);
    else
        REQUIRE(counted ? node_int(call->node, "num_outputs", 0) == count : left % count == 0);
    AGREED(call, !counted || even * (count - 1) < left); // on whether the last pieces may be empty
    Cursor cursor = cursor_over(x);
    for (int i = 0; i < count; i++) {
        int64_t size = sizes.given ? sizes.items[i] : even < left ? even : left;
        cursor.extent.dims[axis] = size;
        Tensor *y = size <= left ? call_output(call, i, x->elem, &cursor.extent) : NULL;
        REQUIRE(y);
        copy_strided(y, x, cursor);
        cursor.at += size * cursor.strides[axis];
        left -= size;
    }
    return left == 0;
}

bool eval_concat(Call *call) {
    Extent extent = extent_of(call->inputs[0]);
    int axis;
    int64_t total = 0;
    REQUIRE(call_axis(call, 0, extent.rank, &axis));
    for (int i = 0; i < call->node->input_count; i++) {
        REQUIRE(call->inputs[i]->rank == extent.rank);
        extent.dims[axis] = call->inputs[i]->dims[axis];
        REQUIRE(extent_matches(&extent, call->inputs[i]) &&
                !__builtin_add_overflow(total, extent.dims[axis], &total));
    }
    extent.dims[axis] = total;
    Tensor *y = call_output(call, 0, call->inputs[0]->elem, &extent);
    REQUIRE(y);
    Lanes whole = lanes_of(y, axis, y->rank);
    for (int64_t i = 0, offset = 0; i < call->node->input_count; i++) {
        int64_t length = dims_product(call->inputs[i]->dims, axis, y->rank);
        for (int64_t row = 0; length && row < whole.outer; row++)
            copy_elements(y, row * whole.length + offset, call->inputs[i], row * length, length);
        offset += length;
    }
    return true;
}
