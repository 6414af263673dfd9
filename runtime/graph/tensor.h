// Tensors with known contents. One is never changed after it is filled, so it may be shared.
#pragma once

#include "graph/mapping.h"
#include "ops/elem.h"
#include "support/arena.h"

typedef struct {
    ElemType elem;
    int rank;
    const int64_t *dims;
    size_t count, bytes;
    // Laid out as ONNX's raw_data, and perhaps unaligned. It may point into a mapped file, where every
    // page touched counts as memory used. NULL for strings and types we do not know.
    const void *data;
    const MappedFile *file; // the mapped file where `data` lies, if it does
    const void *origin;     // the message it was read from, if any; for runtime/io
} Tensor;

// The product of `dims`; false when one is negative or the tensor's size in bits would overflow.
bool dims_count(const int64_t *dims, int rank, size_t *count);

// Zero-filled and aligned; NULL for bad dimensions or a type without a size.
Tensor *tensor_new(Arena *arena, ElemType elem, int rank, const int64_t *dims);
Tensor *tensor_of_ints(Arena *arena, const int64_t *values, size_t count); // int64, rank 1
Tensor *tensor_of_number(Arena *arena, ElemType elem, double value);       // rank 0
// The same contents, uncopied, in another shape of as many elements.
Tensor *tensor_reshaped(Arena *arena, const Tensor *tensor, int rank, const int64_t *dims);

// Element access, for plain types and packed integers. A uint64 passes through int64_t bit for bit.
// Floats become integers by truncation, saturating at the limits of 64 bits, with NaN as 0.
double tensor_float(const Tensor *tensor, size_t index);
int64_t tensor_int(const Tensor *tensor, size_t index);
void tensor_set_float(Tensor *tensor, size_t index, double value); // rounds to nearest even
void tensor_set_int(Tensor *tensor, size_t index, int64_t value);  // wraps

// A number as an element of that plain type holds it.
double element_rounded(ElemType elem, double value);
// As .fuse text: the fewest digits that give this element of that type.
const char *number_text(Arena *arena, double number, ElemType elem);

static inline void tensor_release_pages(const Tensor *tensor) {
    mapping_release(tensor->file, (struct ByteSpan){tensor->data, tensor->bytes});
}

// Same type, shape and bits. Tensors without `data` equal only themselves.
bool tensor_equal(const Tensor *a, const Tensor *b);
