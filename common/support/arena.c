#include "support/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

// Under AddressSanitizer no room is offered, so that each allocation comes here to be unpoisoned.
#ifdef __SANITIZE_ADDRESS__
#define OFFERS_ROOM 0
#elif defined(__has_feature)
#define OFFERS_ROOM !__has_feature(address_sanitizer)
#else
#define OFFERS_ROOM 1
#endif

enum {
    ALIGNMENT = 8,
    FIRST_BLOCK = 4096,
    LAST_SMALL_BLOCK = 32 * FIRST_BLOCK,
    HUGE_PAGE = 2 << 20,
    LARGEST_BLOCK = 4 * HUGE_PAGE
};

typedef struct Block {
    struct Block *next;
    size_t size;
    char data[];
} Block;

typedef struct Deferred {
    struct Deferred *next;
    void (*release)(void *);
    void *resource;
} Deferred;

struct Arena {
    ArenaRoom room;
    Block *blocks; // the first is the one being filled
    Deferred *deferred;
    Arena *parent, *children, *sibling;
    jmp_buf *handler;
};

_Noreturn static void exhausted(Arena *arena) {
    while (arena->parent)
        arena = arena->parent;
    if (!arena->handler)
        abort();
    longjmp(*arena->handler, 1);
}

Arena *arena_new(Arena *parent) {
    Arena *arena = calloc(1, sizeof *arena);
    if (!parent)
        return arena;
    if (!arena)
        exhausted(parent);
    arena->parent = parent;
    arena->sibling = parent->children;
    parent->children = arena;
    return arena;
}

static void free_blocks(Block *block) {
    while (block) {
        Block *next = block->next;
        free(block);
        block = next;
    }
}

static void release_dependents(Arena *arena) {
    for (; arena->deferred; arena->deferred = arena->deferred->next)
        arena->deferred->release(arena->deferred->resource);
    for (Arena *child = arena->children, *next; child; child = next) {
        next = child->sibling;
        child->parent = NULL;
        arena_free(child);
    }
    arena->children = NULL;
}

void arena_free(Arena *arena) {
    if (!arena)
        return;
    release_dependents(arena);
    free_blocks(arena->blocks);
    if (arena->parent) {
        Arena **link = &arena->parent->children;
        while (*link != arena)
            link = &(*link)->sibling;
        *link = arena->sibling;
    }
    free(arena);
}

static void fill_from(Arena *arena, char *next) {
    arena->room = (ArenaRoom){next, OFFERS_ROOM ? arena->blocks->data + arena->blocks->size : next};
}

void arena_reset(Arena *arena) {
    if (arena->deferred || arena->children)
        release_dependents(arena);
    Block *kept = arena->blocks;
    if (!kept)
        return;
    free_blocks(kept->next);
    ASAN_POISON_MEMORY_REGION(kept->data, (size_t)(arena->room.next - kept->data));
    kept->next = NULL;
    fill_from(arena, kept->data);
}

void arena_on_exhaustion(Arena *root, jmp_buf *handler) {
    root->handler = handler;
}

void arena_defer(Arena *arena, void (*release)(void *), void *resource) {
    Deferred *deferred = NEW(arena, Deferred);
    *deferred = (Deferred){arena->deferred, release, resource};
    arena->deferred = deferred;
}

// Large graphs are walked out of order, where huge pages save most page faults and TLB misses.
static Block *allocate_block(size_t bytes) {
    if (bytes < HUGE_PAGE)
        return malloc(bytes);
    void *memory;
    if (posix_memalign(&memory, HUGE_PAGE, bytes) != 0)
        return NULL;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

// A large request gets a block of its own, behind the one being filled.
static Block *add_block(Arena *arena, size_t needed) {
    Block *current = arena->blocks;
    size_t size = !current ? FIRST_BLOCK : current->size == LAST_SMALL_BLOCK ? HUGE_PAGE : current->size * 2;
    size = size < LARGEST_BLOCK ? size : LARGEST_BLOCK;
    Block **link = needed > size && current ? &current->next : &arena->blocks;
    size = needed > size ? needed : size;
    Block *block = allocate_block(sizeof *block + size);
    if (!block)
        exhausted(arena);
    *block = (Block){*link, size};
    ASAN_POISON_MEMORY_REGION(block->data, size);
    return *link = block;
}

void *arena_take_slowly(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        exhausted(arena);
    size_t padded = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    Block *block = arena->blocks;
    char *memory = arena->room.next;
    if (!block || (size_t)(block->data + block->size - memory) < padded) {
        block = add_block(arena, padded);
        memory = block->data;
    }
    if (block == arena->blocks)
        fill_from(arena, memory + padded);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(Arena *arena, const char *text) {
    return arena_copy(arena, text, strlen(text) + 1, 1);
}

char *arena_vprintf(Arena *arena, const char *format, va_list args) {
    char first[256] = "";
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(first, sizeof first, format, again);
    va_end(again);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    if (size <= sizeof first)
        return arena_strndup(arena, first, size - 1);
    char *text = arena_take(arena, size, 1);
    vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}
