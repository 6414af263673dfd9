// Operands, outputs, shapes and strided copies, for all kernels.
#include "eval/kernel.h"

enum {
    MAX_WORK = 1 << 28,      // about a second
    MAX_WORKSPACE = 1 << 25, // elements
    TILE = 32,               // the side of a square that is transposed within the cache
};

const Tensor *call_input(const Call *call, int index) {
    return index >= 0 && index < call->node->input_count ? call->inputs[index] : NULL;
}

const Tensor *call_named_input(const Call *call, const char *name) {
    return call_input(call, schema_input_index(call->node->schema, name));
}

bool call_list(Call *call, const char *name, List *list) {
    const Attr *attr = node_attr(call->node, name);
    const Tensor *tensor = call_named_input(call, name);
    *list = (List){.given = attr || tensor};
    if (attr) {
        REQUIRE(attr->kind == ATTR_INTS);
        *list = (List){true, attr->count, attr->ints};
    } else if (tensor) {
        REQUIRE(elem_is_signed(tensor->elem) && tensor->rank <= 1);
        int64_t *items = NEW_ARRAY(call->scratch, int64_t, tensor->count);
        for (size_t i = 0; i < tensor->count; i++)
            items[i] = tensor_int(tensor, i);
        *list = (List){true, tensor->count, items};
    }
    return true;
}

bool call_extent(Call *call, const char *name, Extent *extent) {
    List list;
    *extent = (Extent){0};
    REQUIRE(call_list(call, name, &list));
    BOUNDED(call, list.count <= MAX_RANK);
    return extent_add(extent, list.items, (int)list.count);
}

bool call_axis(const Call *call, int64_t fallback, int rank, int *axis) {
    return axis_within(node_int(call->node, "axis", fallback), rank, axis);
}

ElemType call_held_type(const Call *call, ElemType elem) {
    return call->wide && elem_is_float(elem) ? ELEM_DOUBLE : elem;
}

static bool reserve(Call *call, ElemType elem, const Extent *extent) {
    for (int i = 0; i < extent->rank; i++)
        REQUIRE(extent->dims[i] >= 0);
    SUPPORTED(call, elem_bits(elem));
    size_t count;
    BOUNDED(call, dims_count(extent->dims, extent->rank, &count) && (count || extent_is_modest(extent)));
    size_t bytes = (count * (size_t)elem_bits(elem) + 7) / 8;
    BOUNDED(call, bytes <= call->bytes_left);
    call->bytes_left -= bytes;
    return true;
}

Tensor *call_output(Call *call, int index, ElemType elem, const Extent *extent) {
    elem = call_held_type(call, elem);
    if (!reserve(call, elem, extent))
        return NULL;
    Tensor *tensor = tensor_new(call->arena, elem, extent->rank, extent->dims);
    call->outputs[index] = tensor;
    return tensor;
}

Tensor *call_output_like(Call *call, ElemType elem, const Tensor *model) {
    Extent extent = extent_of(model);
    return call_output(call, 0, elem, &extent);
}

bool call_view(Call *call, const Extent *extent) {
    const Tensor *source = call->inputs[0];
    size_t count;
    REQUIRE(dims_count(extent->dims, extent->rank, &count) && count == source->count);
    BOUNDED(call, source->bytes <= call->bytes_left);
    call->bytes_left -= source->bytes;
    call->outputs[0] = tensor_reshaped(call->arena, source, extent->rank, extent->dims);
    return true;
}

bool call_affords(Call *call, double repeats, double steps) {
    BOUNDED(call, repeats * steps <= MAX_WORK);
    return true;
}

bool call_choice(const Call *call, const char *name, const char *const *choices, int *choice) {
    for (*choice = 0; choices[*choice]; ++*choice)
        if (text_equal(node_string(call->node, name, choices[0]), choices[*choice]))
            return true;
    return false;
}

double call_rounded(Call *call, ElemType elem, double number) {
    return element_rounded(call_held_type(call, elem), number);
}

Tensor *call_workspace(Call *call, const Extent *extent) {
    size_t count;
    if (dims_count(extent->dims, extent->rank, &count) && count <= MAX_WORKSPACE)
        return tensor_new(call->scratch, ELEM_DOUBLE, extent->rank, extent->dims);
    call_decline(call, EVAL_TOO_LARGE);
    return NULL;
}

const Tensor *call_kernel(Call *call, Kernel *kernel, const Tensor *a, const Tensor *b, const Tensor *c) {
    const Tensor **inputs = NEW_ARRAY(call->scratch, const Tensor *, (size_t)call->node->input_count + 3);
    inputs[0] = a;
    inputs[1] = b;
    inputs[2] = c;
    const Tensor *output = NULL;
    Call inner = *call;
    inner.arena = call->scratch;
    inner.inputs = inputs;
    inner.outputs = &output;
    inner.bytes_left = call->bytes_left < MAX_WORKSPACE ? call->bytes_left * 8 : (size_t)MAX_WORKSPACE * 8;
    bool done = kernel(&inner);
    call->result = inner.result;
    return done ? output : NULL;
}

Extent extent_of(const Tensor *tensor) {
    Extent extent = {0};
    extent_add(&extent, tensor->dims, tensor->rank);
    return extent;
}

bool extent_add(Extent *extent, const int64_t *dims, int count) {
    REQUIRE(extent->rank + count <= MAX_RANK);
    for (int i = 0; i < count; i++)
        extent->dims[extent->rank++] = dims[i];
    return true;
}

bool extent_is_modest(const Extent *extent) {
    double places = 1;
    for (int i = 0; i < extent->rank; i++)
        places *= extent->dims[i] ? (double)extent->dims[i] : 1;
    return places <= 1 << 24;
}

double extent_places(const Extent *extent) {
    double places = 1;
    for (int i = 0; i < extent->rank; i++)
        places *= (double)extent->dims[i];
    return places;
}

bool extent_matches(const Extent *extent, const Tensor *tensor) {
    REQUIRE(extent->rank == tensor->rank);
    for (int i = 0; i < extent->rank; i++)
        REQUIRE(extent->dims[i] == tensor->dims[i]);
    return true;
}

bool extent_broadcast(Extent *extent, Extent other) {
    Extent longer = other.rank > extent->rank ? other : *extent;
    const Extent *shorter = other.rank > extent->rank ? extent : &other;
    int64_t *dims = longer.dims + longer.rank - shorter->rank;
    for (int i = 0; i < shorter->rank; i++) {
        REQUIRE(dims[i] == shorter->dims[i] || dims[i] == 1 || shorter->dims[i] == 1);
        dims[i] = dims[i] == 1 ? shorter->dims[i] : dims[i];
    }
    *extent = longer;
    return true;
}

bool extent_covers(const Extent *extent, const Tensor *tensor) {
    REQUIRE(tensor->rank <= extent->rank);
    for (int i = 0; i < tensor->rank; i++)
        REQUIRE(tensor->dims[i] == 1 || tensor->dims[i] == extent->dims[extent->rank - tensor->rank + i]);
    return true;
}

int64_t dims_product(const int64_t *dims, int from, int to) {
    int64_t product = 1;
    for (int i = from; i < to; i++)
        product *= dims[i];
    return product;
}

Lanes lanes_of(const Tensor *tensor, int from, int to) {
    return (Lanes){dims_product(tensor->dims, 0, from), dims_product(tensor->dims, from, to),
                   dims_product(tensor->dims, to, tensor->rank)};
}

bool index_within(int64_t given, int64_t size, int64_t *index) {
    REQUIRE(given >= -size && given < size);
    *index = given < 0 ? given + size : given;
    return true;
}

bool axis_within(int64_t given, int rank, int *axis) {
    REQUIRE(index_within(given, rank, &given));
    *axis = (int)given;
    return true;
}

bool axes_mask(const List *axes, int rank, uint32_t *mask) {
    *mask = 0;
    for (size_t i = 0; i < axes->count; i++) {
        int axis;
        REQUIRE(axis_within(axes->items[i], rank, &axis) && !(*mask >> axis & 1));
        *mask |= 1u << axis;
    }
    return true;
}

Cursor cursor_broadcast(const Extent *extent, Extent source) {
    Cursor cursor = {.extent = *extent};
    int64_t stride = 1;
    for (int i = source.rank; i--; stride *= source.dims[i])
        cursor.strides[extent->rank - source.rank + i] = source.dims[i] == 1 ? 0 : stride;
    return cursor;
}

Cursor cursor_over(const Tensor *tensor) {
    Extent extent = extent_of(tensor);
    return cursor_broadcast(&extent, extent);
}

Run cursor_take_run(Cursor *cursor) {
    if (!cursor->extent.rank)
        return (Run){1, 0};
    int last = --cursor->extent.rank;
    return (Run){cursor->extent.dims[last], cursor->strides[last]};
}

static void copy_run(char *to, const char *from, Run run, size_t size) {
    if (run.stride == 1)
        memcpy(to, from, (size_t)run.length * size);
    else if (size == sizeof(float)) // a constant size makes the copy one instruction
        for (int64_t i = 0; i < run.length; i++)
            memcpy(to + (size_t)i * sizeof(float), from + i * run.stride * (int64_t)sizeof(float),
                   sizeof(float));
    else
        for (int64_t i = 0; i < run.length; i++)
            memcpy(to + (size_t)i * size, from + i * run.stride * (int64_t)size, size);
}

static void copy_matrix(char *to, const char *from, Run rows, Run columns, int64_t size) {
    int64_t width = columns.stride > 1 ? TILE : columns.length;
    for (int64_t top = 0; top < rows.length; top += TILE)
        for (int64_t left = 0; left < columns.length; left += width) {
            Run run = {left + width < columns.length ? width : columns.length - left, columns.stride};
            for (int64_t row = top; row < top + TILE && row < rows.length; row++)
                copy_run(to + (row * columns.length + left) * size,
                         from + (row * rows.stride + left * columns.stride) * size, run, (size_t)size);
        }
}

void copy_strided(Tensor *target, const Tensor *source, Cursor cursor) {
    Run columns = cursor_take_run(&cursor), rows = cursor_take_run(&cursor);
    int64_t size = elem_bits(source->elem) / 8;
    for (int64_t at = 0; at < count_of(target); at += rows.length * columns.length, cursor_next(&cursor))
        copy_matrix((char *)target->data + at * size, (const char *)source->data + cursor.at * size, rows,
                    columns, size);
}

bool integer_fits(ElemType elem, int64_t number) {
    int digits = elem_bits(elem) - elem_is_signed(elem);
    int64_t highest = digits >= 63 ? INT64_MAX : ((int64_t)1 << digits) - 1;
    return number <= highest && number >= (elem_is_signed(elem) ? -highest - 1 : 0);
}

bool put_truncated(Tensor *tensor, int64_t at, double number) {
    bool is_signed = elem_is_signed(tensor->elem);
    double beyond = ldexp(1, elem_bits(tensor->elem) - is_signed);
    REQUIRE(number < beyond && trunc(number) >= (is_signed ? -beyond : 0));
    put(tensor, at, number);
    return true;
}

bool has_nan(const Tensor *tensor) {
    for (int64_t i = 0, count = elem_is_float(tensor->elem) ? count_of(tensor) : 0; i < count; i++)
        if (isnan(get(tensor, i)))
            return true;
    return false;
}

bool all_finite(const Tensor *tensor) {
    for (int64_t i = 0, count = elem_is_float(tensor->elem) ? count_of(tensor) : 0; i < count; i++)
        REQUIRE(isfinite(get(tensor, i)));
    return true;
}

bool is_single(const Tensor *tensor) {
    return tensor->count == 1 && tensor->rank <= 1;
}

int compare_elements(const Tensor *a, int64_t at_a, const Tensor *b, int64_t at_b) {
    if (elem_is_float(a->elem))
        return (get(a, at_a) > get(b, at_b)) - (get(a, at_a) < get(b, at_b));
    int64_t x = get_int(a, at_a), y = get_int(b, at_b);
    if (a->elem == ELEM_UINT64)
        return ((uint64_t)x > (uint64_t)y) - ((uint64_t)x < (uint64_t)y);
    return (x > y) - (x < y);
}
