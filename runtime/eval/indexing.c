// Operators that pick or overwrite elements by index or by condition.
#include "eval/kernel.h"

static bool gather_along(Call *call, const Tensor *x, int axis, const Tensor *indices) {
    Extent extent = {0};
    BOUNDED(call, extent_add(&extent, x->dims, axis) && extent_add(&extent, indices->dims, indices->rank) &&
                      extent_add(&extent, x->dims + axis + 1, x->rank - axis - 1));
    Tensor *y = call_output(call, 0, x->elem, &extent);
    REQUIRE(y);
    Lanes lanes = lanes_of(x, axis, axis + 1);
    for (int64_t i = 0, index; i < count_of(indices); i++) {
        REQUIRE(index_within(get_int(indices, i), lanes.length, &index));
        for (int64_t row = 0; row < lanes.outer; row++)
            copy_elements(y, (row * count_of(indices) + i) * lanes.inner, x,
                          (row * lanes.length + index) * lanes.inner, lanes.inner);
    }
    return true;
}

bool eval_gather(Call *call) {
    int axis;
    return call_axis(call, 0, call->inputs[0]->rank, &axis) &&
           gather_along(call, call->inputs[0], axis, call->inputs[1]);
}

static int64_t count_nonzero(const Tensor *tensor) {
    int64_t count = 0;
    for (int64_t i = 0; i < count_of(tensor); i++)
        count += get(tensor, i) != 0;
    return count;
}

bool eval_compress(Call *call) {
    const Tensor *x = call->inputs[0], *condition = call->inputs[1];
    if (!node_attr(call->node, "axis"))
        x = tensor_reshaped(call->scratch, x, 1, &(int64_t){count_of(x)});
    int axis;
    REQUIRE(condition->rank == 1 && call_axis(call, 0, x->rank, &axis));
    Tensor *indices = tensor_new(call->scratch, ELEM_INT64, 1, &(int64_t){count_nonzero(condition)});
    for (int64_t i = 0, kept = 0; i < count_of(condition); i++)
        if (get_int(condition, i))
            put_int(indices, kept++, i);
    return gather_along(call, x, axis, indices);
}

bool eval_non_zero(Call *call) {
    const Tensor *x = call->inputs[0];
    int64_t count = count_nonzero(x);
    // For a scalar the specification gives no rows and some runtimes one.
    AGREED(call, x->rank);
    Tensor *y = call_output(call, 0, ELEM_INT64, &(Extent){2, {x->rank, count}});
    REQUIRE(y);
    Cursor place = cursor_over(x);
    for (int64_t i = 0, found = 0; i < count_of(x); i++, cursor_next(&place)) {
        if (get(x, i) == 0)
            continue;
        for (int k = 0; k < x->rank; k++)
            put_int(y, k * count + found, place.index[k]);
        found++;
    }
    return true;
}

// The elements of the data that GatherElements and ScatterElements address, one per index.
typedef struct {
    const Tensor *indices;
    Cursor others; // leaves out the axis
    Run axis;
} Addresses;

static bool addresses_start(const Call *call, Addresses *addresses) {
    const Tensor *x = call->inputs[0], *indices = call->inputs[1];
    int axis;
    REQUIRE(call_axis(call, 0, x->rank, &axis) && indices->rank == x->rank);
    for (int i = 0; i < x->rank; i++)
        REQUIRE(i == axis || indices->dims[i] <= x->dims[i]);
    Cursor others = cursor_over(x);
    *addresses = (Addresses){indices, others, {x->dims[axis], others.strides[axis]}};
    addresses->others.extent = extent_of(indices);
    addresses->others.strides[axis] = 0;
    return true;
}

static bool addresses_next(Addresses *addresses, int64_t i, int64_t *at) {
    REQUIRE(index_within(get_int(addresses->indices, i), addresses->axis.length, at));
    *at = addresses->others.at + *at * addresses->axis.stride;
    cursor_next(&addresses->others);
    return true;
}

bool eval_gather_elements(Call *call) {
    Addresses addresses;
    REQUIRE(addresses_start(call, &addresses));
    Tensor *y = call_output_like(call, call->inputs[0]->elem, call->inputs[1]);
    REQUIRE(y);
    for (int64_t i = 0, at; i < count_of(y); i++) {
        REQUIRE(addresses_next(&addresses, i, &at));
        copy_elements(y, i, call->inputs[0], at, 1);
    }
    return true;
}

// The slices of the data that GatherND and ScatterND address, one per tuple of indices.
typedef struct {
    const Tensor *data, *indices;
    int batch_rank, depth;
    int64_t count, per_batch, size;
    Extent extent; // of all the slices together
} Slices;

static bool slices_start(const Call *call, Slices *slices) {
    const Tensor *x = call->inputs[0], *indices = call->inputs[1];
    int64_t batch_rank = node_int(call->node, "batch_dims", 0);
    int last = indices->rank - 1;
    REQUIRE(batch_rank >= 0 && batch_rank <= last && indices->dims[last] > 0 &&
            indices->dims[last] <= x->rank - batch_rank);
    for (int i = 0; i < batch_rank; i++)
        REQUIRE(x->dims[i] == indices->dims[i]);
    *slices = (Slices){
        .data = x, .indices = indices, .batch_rank = (int)batch_rank, .depth = (int)indices->dims[last]};
    int rest = slices->batch_rank + slices->depth;
    slices->count = dims_product(indices->dims, 0, last);
    slices->per_batch = dims_product(indices->dims, slices->batch_rank, last);
    slices->size = dims_product(x->dims, rest, x->rank);
    return extent_add(&slices->extent, indices->dims, last) &&
           extent_add(&slices->extent, x->dims + rest, x->rank - rest);
}

static bool slice_start(const Slices *slices, int64_t tuple, int64_t *at) {
    *at = tuple / slices->per_batch;
    for (int k = 0; k < slices->depth; k++) {
        int64_t size = slices->data->dims[slices->batch_rank + k], index;
        REQUIRE(index_within(get_int(slices->indices, tuple * slices->depth + k), size, &index));
        *at = *at * size + index;
    }
    *at *= slices->size;
    return true;
}

bool eval_gather_nd(Call *call) {
    Slices slices;
    REQUIRE(slices_start(call, &slices));
    Tensor *y = call_output(call, 0, slices.data->elem, &slices.extent);
    REQUIRE(y);
    for (int64_t i = 0, at; i < slices.count; i++) {
        REQUIRE(slice_start(&slices, i, &at));
        copy_elements(y, i * slices.size, slices.data, at, slices.size);
    }
    return true;
}

typedef struct {
    Call *call;
    Tensor *output;
    const Tensor *updates;
    OpId reduction; // OP_Identity to overwrite
    bool *written;
} Scatter;

static bool scatter_start(Call *call, Scatter *scatter) {
    const Tensor *x = call->inputs[0], *updates = call->inputs[2];
    static const OpId REDUCTIONS[] = {OP_Identity, OP_Add, OP_Mul, OP_Max, OP_Min};
    int choice;
    REQUIRE(
        call_choice(call, "reduction", (const char *[]){"none", "add", "mul", "max", "min", NULL}, &choice));
    OpId reduction = REDUCTIONS[choice];
    AGREED(call, reduction == OP_Identity || (!has_nan(x) && !has_nan(updates)));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    copy_elements(y, 0, x, 0, count_of(x));
    *scatter = (Scatter){call, y, updates, reduction, NEW_ARRAY(call->scratch, bool, x->count)};
    return true;
}

static bool scatter_one(Scatter *scatter, int64_t at, int64_t update) {
    Tensor *y = scatter->output;
    if (scatter->reduction != OP_Identity)
        return combine_elements(scatter->call, scatter->reduction, y, at, y, at, scatter->updates, update);
    // Which of two different updates to one place wins is not defined.
    DEFINED(scatter->call, !scatter->written[at] || (get(y, at) == get(scatter->updates, update) &&
                                                     get_int(y, at) == get_int(scatter->updates, update)));
    scatter->written[at] = true;
    copy_elements(y, at, scatter->updates, update, 1);
    return true;
}

bool eval_scatter_elements(Call *call) {
    Addresses addresses;
    Scatter scatter;
    REQUIRE(addresses_start(call, &addresses) && extent_matches(&addresses.others.extent, call->inputs[2]) &&
            scatter_start(call, &scatter));
    for (int64_t i = 0, at; i < count_of(scatter.updates); i++)
        REQUIRE(addresses_next(&addresses, i, &at) && scatter_one(&scatter, at, i));
    return true;
}

bool eval_scatter_nd(Call *call) {
    Slices slices;
    Scatter scatter;
    REQUIRE(slices_start(call, &slices) && extent_matches(&slices.extent, call->inputs[2]) &&
            scatter_start(call, &scatter));
    for (int64_t i = 0, at; i < slices.count; i++) {
        REQUIRE(slice_start(&slices, i, &at));
        for (int64_t k = 0; k < slices.size; k++)
            REQUIRE(scatter_one(&scatter, at + k, i * slices.size + k));
    }
    return true;
}

bool eval_trilu(Call *call) {
    const Tensor *x = call->inputs[0], *k = call_input(call, 1);
    REQUIRE(x->rank >= 2 && (!k || k->count == 1));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    int64_t shift = k ? get_int(k, 0) : 0, rows = x->dims[x->rank - 2], columns = x->dims[x->rank - 1];
    bool upper = node_int(call->node, "upper", 1);
    for (int64_t i = 0; i < count_of(x); i++) {
        int64_t diagonal = i % columns - i / columns % rows;
        if (upper ? diagonal >= shift : diagonal <= shift)
            copy_elements(y, i, x, i, 1);
    }
    return true;
}

bool eval_tensor_scatter(Call *call) {
    const Tensor *cache = call->inputs[0], *update = call->inputs[1], *starts = call_input(call, 2);
    int axis, circular;
    REQUIRE(call_axis(call, -2, cache->rank, &axis) && axis > 0 && update->rank == cache->rank);
    REQUIRE(call_choice(call, "mode", (const char *[]){"linear", "circular", NULL}, &circular));
    Extent extent = extent_of(cache);
    int64_t room = cache->dims[axis], length = extent.dims[axis] = update->dims[axis];
    REQUIRE(extent_matches(&extent, update) && length <= room);
    REQUIRE(!starts || extent_matches(&(Extent){1, {cache->dims[0]}}, starts));
    Tensor *y = call_output_like(call, cache->elem, cache);
    REQUIRE(y);
    copy_elements(y, 0, cache, 0, count_of(cache));
    Lanes lanes = lanes_of(update, axis, axis + 1);
    for (int64_t row = 0; update->count && row < lanes.outer; row++) {
        int64_t start = starts ? get_int(starts, row / (lanes.outer / cache->dims[0])) : 0;
        REQUIRE(start >= 0 && (circular || start <= room - length));
        for (int64_t i = 0; i < length; i++)
            copy_elements(y, (row * room + (start % room + i) % room) * lanes.inner, update,
                          (row * length + i) * lanes.inner, lanes.inner);
    }
    return true;
}

bool eval_reverse_sequence(Call *call) {
    const Tensor *x = call->inputs[0], *lengths = call->inputs[1];
    int64_t time = node_int(call->node, "time_axis", 0), batch = node_int(call->node, "batch_axis", 1);
    REQUIRE(x->rank >= 2 && (time == 0 || time == 1) && batch == 1 - time);
    REQUIRE(extent_matches(&(Extent){1, {x->dims[batch]}}, lengths));
    for (int64_t i = 0; i < count_of(lengths); i++) {
        REQUIRE(get_int(lengths, i) >= 0 && get_int(lengths, i) <= x->dims[time]);
        AGREED(call, get_int(lengths, i) > 0);
    }
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    Cursor place = cursor_over(x);
    for (int64_t at = 0; at < count_of(x); at++, cursor_next(&place)) {
        int64_t length = get_int(lengths, place.index[batch]), t = place.index[time];
        copy_elements(y, at, x, at + (t < length ? (length - 1 - 2 * t) * place.strides[time] : 0), 1);
    }
    return true;
}
