// Region allocation: everything in an arena is freed at once, with the arenas made from it.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct Arena Arena;

// An arena starts with this: the room that may be handed out without a call.
typedef struct {
    char *next, *end;
} ArenaRoom;

// A child is freed with its parent, so scratch space cannot leak when memory runs out.
// Returns NULL only for a root arena (parent NULL) that cannot be allocated.
Arena *arena_new(Arena *parent);
void arena_free(Arena *arena);
// Forgets all allocations but keeps a block for reuse.
void arena_reset(Arena *arena);

// Allocation never returns NULL: it jumps to the root's handler, whose owner then discards the whole arena.
// Without a handler it aborts.
void arena_on_exhaustion(Arena *root, jmp_buf *handler);
// Runs `release(resource)` when the arena is freed, newest first.
void arena_defer(Arena *arena, void (*release)(void *), void *resource);

void *arena_take_slowly(Arena *arena, size_t count, size_t size);

// Aligned for any scalar of up to eight bytes, and not cleared.
static inline void *arena_take(Arena *arena, size_t count, size_t size) {
    ArenaRoom *room = (ArenaRoom *)arena;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes >= (size_t)(room->end - room->next))
        return arena_take_slowly(arena, count, size);
    char *memory = room->next;
    room->next += (bytes + 7) & ~(size_t)7;
    return memory;
}

static inline void *arena_alloc(Arena *arena, size_t count, size_t size) {
    void *memory = arena_take(arena, count, size);
    if (count * size > PTRDIFF_MAX) // which arena_take has refused
        __builtin_unreachable();
    return memset(memory, 0, count * size);
}

static inline void *arena_copy(Arena *arena, const void *data, size_t count, size_t size) {
    void *copy = arena_take(arena, count, size);
    return count && size ? memcpy(copy, data, count * size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(Arena *arena, const char *format, va_list args) __attribute__((format(printf, 2, 0)));

#define NEW(arena, T) ((T *)arena_alloc((arena), 1, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc((arena), (count), sizeof(T)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
