// What is true of a standard operator at all of its versions, for the compiler and the runtime alike.
#pragma once

#include "ops/schema.h"

typedef enum {
    // Its two operands may be swapped without changing a bit of the result.
    TRAIT_COMMUTES = 1 << 0,
    // Swapping them gives an equal number, but perhaps the other zero. Such nodes match alike and do not
    // merge.
    TRAIT_COMMUTES_BY_VALUE = 1 << 1,
    // Each element of the result comes from the same place in the operands, which broadcast together.
    TRAIT_ELEMENTWISE = 1 << 2,
    // Its first output has the shape of its first input.
    TRAIT_KEEPS_SHAPE = 1 << 3,
    // Every element of its outputs is an element of its first input.
    TRAIT_SELECTS = 1 << 4,
    // Two runs on the same inputs may differ.
    TRAIT_RANDOM = 1 << 5,
    // Its `axis` or `axes` count the axes of its output, not of its first input.
    TRAIT_OUTPUT_AXES = 1 << 6,
    // It has a graph among its attributes.
    TRAIT_HOLDS_GRAPHS = 1 << 7,
    // It makes or reads quantized numbers. Runtimes look for such nodes, so folding leaves them.
    TRAIT_QUANTIZED = 1 << 8,
    // It maps each element of its first input by itself. Any other input broadcasts to that one.
    TRAIT_MAPS = 1 << 9,
    // f(-x) is -f(x); or it is f(x).
    TRAIT_ODD = 1 << 10,
    TRAIT_EVEN = 1 << 11,
    // The order of its `axes` has no meaning.
    TRAIT_SET_OF_AXES = 1 << 12,
} Trait;

extern const unsigned OP_TRAITS[OP_STANDARD_COUNT];

// False for every operator that is not standard.
static inline bool op_has(OpId op, Trait trait) {
    return op < OP_STANDARD_COUNT && OP_TRAITS[op] & trait;
}
