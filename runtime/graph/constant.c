#include "graph/constant.h"

#include <math.h>
#include <string.h>

Storage *constant_storage(Value *constant) {
    if (!constant->storage) {
        constant->storage = NEW(constant->graph->model->arena, Storage);
        constant->storage->holders = 1;
    }
    return constant->storage;
}

void constant_share(Value *view, Value *constant) {
    view->storage = constant_storage(constant);
    view->storage->holders++;
}

const Tensor *constant_pin(Value *constant) {
    if (constant->storage)
        constant->storage->arena = NULL;
    return constant->constant;
}

void constant_release(Value *constant) {
    Storage *storage = constant->storage;
    if (constant->uses || !storage || !storage->arena)
        return;
    constant->constant = NULL;
    constant->storage = NULL;
    if (--storage->holders == 0)
        arena_free(storage->arena);
}

uint64_t constant_hash(Value *constant) {
    Storage *storage = constant_storage(constant);
    if (!storage->hash) {
        storage->hash = hash_bytes(constant->constant->data, constant->constant->bytes, 0);
        tensor_release_pages(constant->constant);
    }
    return storage->hash;
}

void tensor_bounds(const Tensor *tensor, double *low, double *high) {
    *low = *high = tensor_float(tensor, 0);
    for (size_t i = 1; i < tensor->count && !isnan(*low); i++) {
        double element = tensor_float(tensor, i);
        *low = element >= *low ? *low : element;
        *high = element <= *high ? *high : element;
    }
}

void constant_bounds(Value *constant, double *low, double *high) {
    Storage *storage = constant_storage(constant);
    if (!storage->has_bounds)
        tensor_bounds(constant->constant, &storage->low, &storage->high);
    storage->has_bounds = true;
    *low = storage->low;
    *high = storage->high;
}

static bool is_uniform(const Tensor *tensor) {
    bool floating = elem_is_float(tensor->elem);
    for (size_t i = 1; i < tensor->count; i++)
        if (floating ? tensor_float(tensor, i) != tensor_float(tensor, 0)
                     : tensor_int(tensor, i) != tensor_int(tensor, 0))
            return false;
    return true;
}

bool constant_is_uniform(Value *constant) {
    Storage *storage = constant_storage(constant);
    if (!storage->has_uniformity)
        storage->is_uniform = is_uniform(constant->constant);
    storage->has_uniformity = true;
    return storage->is_uniform;
}

static bool halves_are_equal(const Tensor *tensor, int64_t width) {
    size_t half = (size_t)(width / 2 * elem_bits(tensor->elem) / 8);
    const char *data = tensor->data;
    for (size_t row = 0; width % 2 == 0 && row < tensor->bytes; row += 2 * half)
        if (memcmp(data + row, data + row + half, half) != 0)
            return false;
    return width % 2 == 0;
}

bool constant_halves_are_equal(Value *constant) {
    const Tensor *tensor = constant->constant;
    Storage *storage = constant_storage(constant);
    int64_t width = tensor->dims[tensor->rank - 1];
    if (storage->halved_width != width)
        storage->halves_are_equal = halves_are_equal(tensor, width);
    storage->halved_width = width;
    return storage->halves_are_equal;
}

static int64_t find_diagonal(const Tensor *tensor) {
    int64_t rows = tensor->dims[tensor->rank - 2], columns = tensor->dims[tensor->rank - 1], k = 0;
    double within = tensor_float(tensor, 0), beyond = tensor_float(tensor, (size_t)columns - 1);
    while (k + 1 < columns && tensor_float(tensor, (size_t)k + 1) == within)
        k++;
    for (int64_t line = 0; line < (int64_t)tensor->count / columns; line++)
        for (int64_t column = 0, last = line % rows + k; column < columns; column++)
            if (tensor_float(tensor, (size_t)(line * columns + column)) != (column <= last ? within : beyond))
                return -1;
    return k + 1 < columns ? k : -1;
}

int64_t constant_diagonal(Value *constant) {
    const Tensor *tensor = constant->constant;
    Storage *storage = constant_storage(constant);
    if (storage->searched != tensor)
        storage->diagonal = tensor->rank < 2 ? -1 : find_diagonal(tensor);
    storage->searched = tensor;
    return storage->diagonal;
}
