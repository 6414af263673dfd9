// Growable arrays in an arena. A zeroed Vec is empty.
#pragma once

#include "support/arena.h"

#define Vec(T)                                                                                               \
    struct {                                                                                                 \
        T *items;                                                                                            \
        size_t count, capacity;                                                                              \
    }

// Returns storage with room for one more item.
void *vec_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size);

// The item is evaluated before the vector grows, so it may itself push to the vector.
#define vec_push(arena, vec, ...)                                                                            \
    do {                                                                                                     \
        __typeof__(*(vec)->items) pushed_ = (__VA_ARGS__);                                                   \
        if ((vec)->count == (vec)->capacity)                                                                 \
            (vec)->items = vec_grow((arena), (vec)->items, (vec)->count, &(vec)->capacity,                   \
                                    sizeof(__typeof__(pushed_)));                                            \
        (vec)->items[(vec)->count++] = pushed_;                                                              \
    } while (0)
#define vec_pop(vec) ((vec)->items[--(vec)->count])
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
// `it` points to each item in turn. The vector must not grow meanwhile.
#define vec_each(it, vec)                                                                                    \
    for (__typeof__(*(vec)->items) *it = (vec)->items; (it) && (it) < (vec)->items + (vec)->count; (it)++)
