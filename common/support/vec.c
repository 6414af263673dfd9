#include "support/vec.h"

#include <string.h>

void *vec_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    *capacity = count < 4 ? 4 : count * 2;
    void *larger = arena_alloc(arena, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}
