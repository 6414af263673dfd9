#include "graph/tensor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool dims_count(const int64_t *dims, int rank, size_t *count) {
    // Zeros are left out of the product, so that no subset of an empty tensor's dimensions overflows either.
    size_t product = 1;
    bool empty = false;
    for (int i = 0; i < rank; i++) {
        empty |= dims[i] == 0;
        if (dims[i] < 0 || (dims[i] && __builtin_mul_overflow(product, (size_t)dims[i], &product)))
            return false;
    }
    *count = empty ? 0 : product;
    return product <= SIZE_MAX / 256;
}

Tensor *tensor_new(Arena *arena, ElemType elem, int rank, const int64_t *dims) {
    Tensor shaped = {.elem = elem};
    if (!elem_bits(elem) || !dims_count(dims, rank, &shaped.count))
        return NULL;
    shaped.bytes = (shaped.count * (size_t)elem_bits(elem) + 7) / 8;
    shaped.data = arena_alloc(arena, shaped.bytes, 1);
    return tensor_reshaped(arena, &shaped, rank, dims);
}

Tensor *tensor_of_ints(Arena *arena, const int64_t *values, size_t count) {
    Tensor *tensor = tensor_new(arena, ELEM_INT64, 1, &(int64_t){(int64_t)count});
    for (size_t i = 0; i < count; i++)
        tensor_set_int(tensor, i, values[i]);
    return tensor;
}

Tensor *tensor_of_number(Arena *arena, ElemType elem, double value) {
    Tensor *tensor = elem_is_plain(elem) ? tensor_new(arena, elem, 0, NULL) : NULL;
    if (tensor)
        tensor_set_float(tensor, 0, value);
    return tensor;
}

Tensor *tensor_reshaped(Arena *arena, const Tensor *tensor, int rank, const int64_t *dims) {
    Tensor *view = arena_copy(arena, tensor, 1, sizeof *tensor);
    view->rank = rank;
    view->dims = arena_copy(arena, dims, (size_t)rank, sizeof *dims);
    view->origin = NULL;
    return view;
}

// float16 and bfloat16 differ only in where the exponent ends.
static int fraction_bits(ElemType elem) {
    return elem == ELEM_FLOAT16 ? 10 : 7;
}

// These two work on a double's bits: ldexp and ilogb would take most of the time of casting a weight.
static double power_of_two(int exponent) {
    return *(double *)memcpy(&(double){0}, &(uint64_t){(uint64_t)(exponent + 1023) << 52}, sizeof(double));
}

static int exponent_of(double size) {
    return (int)(*(uint64_t *)memcpy(&(uint64_t){0}, &size, sizeof size) >> 52) - 1023;
}

static double from_short_float(uint16_t bits, int fraction) {
    int top = (1 << (15 - fraction)) - 1, bias = top / 2;
    int exponent = (bits & 0x7fff) >> fraction, digits = bits & ((1 << fraction) - 1);
    double size = exponent == top ? (digits ? NAN : INFINITY)
                  : exponent      ? (digits + (1 << fraction)) * power_of_two(exponent - bias - fraction)
                                  : digits * power_of_two(1 - bias - fraction);
    return bits >> 15 ? -size : size;
}

static uint16_t to_short_float(double value, int fraction) {
    int top = (1 << (15 - fraction)) - 1, bias = top / 2, infinity = top << fraction;
    int sign = signbit(value) ? 0x8000 : 0;
    if (isnan(value))
        return (uint16_t)(sign | infinity | 1 << (fraction - 1));
    double size = fabs(value);
    if (exponent_of(size) > bias)
        return (uint16_t)(sign | infinity);
    int exponent = exponent_of(size) < 1 - bias ? 1 - bias : exponent_of(size);
    // The leading digit, and a carry from rounding, add themselves to the exponent.
    int digits = (int)rint(size * power_of_two(fraction - exponent));
    return (uint16_t)(sign | (((exponent + bias - 1) << fraction) + digits));
}

#define LOAD(T) (*(T *)memcpy(&(T){0}, (const char *)tensor->data + index * sizeof(T), sizeof(T)))
#define STORE(T, value) ((void)memcpy((char *)tensor->data + index * sizeof(T), &(T){(T)(value)}, sizeof(T)))

static int64_t truncated(double value) {
    return isnan(value) ? 0 : value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}

// The first element is in the lowest bits of its byte.
static int64_t load_packed(const Tensor *tensor, size_t index) {
    size_t bits = (size_t)elem_bits(tensor->elem), at = index * bits;
    int span = 1 << bits, number = ((const uint8_t *)tensor->data)[at / 8] >> at % 8 & (span - 1);
    bool is_signed = tensor->elem == ELEM_INT4 || tensor->elem == ELEM_INT2;
    return is_signed && number >= span / 2 ? number - span : number;
}

static void store_packed(Tensor *tensor, size_t index, int64_t value) {
    size_t bits = (size_t)elem_bits(tensor->elem), at = index * bits;
    uint64_t mask = (((uint64_t)1 << bits) - 1) << at % 8;
    uint8_t *byte = (uint8_t *)tensor->data + at / 8;
    *byte = (uint8_t)((*byte & ~mask) | ((uint64_t)value << at % 8 & mask));
}

double tensor_float(const Tensor *tensor, size_t index) {
    switch (tensor->elem) {
    case ELEM_FLOAT:
        return LOAD(float);
    case ELEM_DOUBLE:
        return LOAD(double);
    case ELEM_FLOAT16:
    case ELEM_BFLOAT16:
        return from_short_float(LOAD(uint16_t), fraction_bits(tensor->elem));
    case ELEM_UINT64:
        return (double)LOAD(uint64_t);
    default:
        return (double)tensor_int(tensor, index);
    }
}

int64_t tensor_int(const Tensor *tensor, size_t index) {
    switch (tensor->elem) {
    case ELEM_BOOL:
        return LOAD(uint8_t) != 0;
    case ELEM_UINT8:
        return LOAD(uint8_t);
    case ELEM_INT8:
        return LOAD(int8_t);
    case ELEM_UINT16:
        return LOAD(uint16_t);
    case ELEM_INT16:
        return LOAD(int16_t);
    case ELEM_UINT32:
        return LOAD(uint32_t);
    case ELEM_INT32:
        return LOAD(int32_t);
    case ELEM_UINT64:
    case ELEM_INT64:
        return LOAD(int64_t);
    default:
        if (elem_is_packed_integer(tensor->elem))
            return load_packed(tensor, index);
        return elem_is_float(tensor->elem) ? truncated(tensor_float(tensor, index)) : 0;
    }
}

void tensor_set_float(Tensor *tensor, size_t index, double value) {
    if (tensor->elem == ELEM_FLOAT)
        STORE(float, value);
    else if (tensor->elem == ELEM_DOUBLE)
        STORE(double, value);
    else if (elem_is_float(tensor->elem))
        STORE(uint16_t, to_short_float(value, fraction_bits(tensor->elem)));
    else if (tensor->elem == ELEM_BOOL)
        STORE(uint8_t, value != 0);
    else if (tensor->elem == ELEM_UINT64 && value >= 0x1p63)
        STORE(uint64_t, value < 0x1p64 ? (uint64_t)value : UINT64_MAX);
    else
        tensor_set_int(tensor, index, truncated(value));
}

void tensor_set_int(Tensor *tensor, size_t index, int64_t value) {
    int bits = elem_is_integer(tensor->elem) ? elem_bits(tensor->elem) : 0;
    if (bits == 8)
        STORE(uint8_t, value);
    else if (bits == 16)
        STORE(uint16_t, value);
    else if (bits == 32)
        STORE(uint32_t, value);
    else if (bits == 64)
        STORE(int64_t, value);
    else if (tensor->elem == ELEM_FLOAT) // not through double, which would round twice
        STORE(float, value);
    else if (elem_is_packed_integer(tensor->elem))
        store_packed(tensor, index, value);
    else if (elem_is_plain(tensor->elem))
        tensor_set_float(tensor, index, (double)value);
}

double element_rounded(ElemType elem, double value) {
    double storage = 0;
    Tensor tensor = {.elem = elem, .count = 1, .data = &storage};
    tensor_set_float(&tensor, 0, value);
    return tensor_float(&tensor, 0);
}

bool tensor_equal(const Tensor *a, const Tensor *b) {
    if (a == b)
        return true;
    return a->data && b->data && a->elem == b->elem && a->rank == b->rank &&
           (!a->rank || !memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims)) &&
           (a->data == b->data || !memcmp(a->data, b->data, a->bytes));
}

const char *number_text(Arena *arena, double number, ElemType elem) {
    if (!isfinite(number))
        return isnan(number) ? "nan" : number < 0 ? "-inf" : "inf";
    if (number == floor(number) && fabs(number) < 1e15)
        return arena_printf(arena, "%.0f", number + 0.0);
    for (int digits = 1;; digits++) {
        const char *text = arena_printf(arena, "%.*g", digits, number);
        if (digits == 17 || (elem_is_float(elem) && element_rounded(elem, strtod(text, NULL)) == number))
            return text;
    }
}
