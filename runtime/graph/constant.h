// What goes with the data of a constant, so that it is neither scanned twice nor kept when nothing needs it.
#pragma once

#include "graph/graph.h"

// Constants that are views of the same data share one.
typedef struct Storage {
    Arena *arena;   // holds the data and nothing else; NULL if that lasts as long as the model
    size_t holders; // constants
    double reads;   // how often folds have gone over the data, and over that from which it was folded

    uint64_t hash; // of the bytes, or 0
    bool has_bounds, has_uniformity, is_uniform, halves_are_equal;
    double low, high;
    const Tensor *searched; // the view for which `diagonal` is known, or NULL
    int64_t diagonal;
    int64_t halved_width; // the length of the rows for which `halves_are_equal` is known, or 0
} Storage;

Storage *constant_storage(Value *constant);
// Makes `view`, a constant that has no storage yet, a holder of the other's.
void constant_share(Value *view, Value *constant);
// For data that something other than a constant refers to: it is never freed.
const Tensor *constant_pin(Value *constant);
// If nothing reads a constant whose data can be freed, it ceases to be one, and the data goes with its last
// holder.
void constant_release(Value *constant);

// Of all its bytes.
uint64_t constant_hash(Value *constant);

// These take a constant of a plain type with at least one element.
// Both bounds are NaN if any element is.
void tensor_bounds(const Tensor *tensor, double *low, double *high);
void constant_bounds(Value *constant, double *low, double *high);
bool constant_is_uniform(Value *constant);
// Whether the two halves of the last axis hold the same bits.
bool constant_halves_are_equal(Value *constant);
// The k for which, in the last two axes, the first element fills every column up to the row plus k, and one
// other number the rest. -1 if there is none.
int64_t constant_diagonal(Value *constant);
