// Hash tables in an arena. There is no iteration, so no output can depend on hash order.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "support/arena.h"

typedef struct {
    const void *key;
    void *value;
    uint32_t hash, length;
} MapEntry;

// From byte strings to pointers. Start one as `Map map = {.arena = arena};`.
typedef struct {
    Arena *arena;
    MapEntry *entries;
    size_t count, capacity;
} Map;

uint64_t hash_bytes(const void *data, size_t length, uint64_t seed);
uint64_t hash_number(uint64_t number, uint64_t seed);

// NULL when absent.
void *map_get(const Map *map, const void *key, size_t length);
// The place of the key's value, NULL-filled if new; valid until the next insertion. The key is not copied.
void **map_put(Map *map, const void *key, size_t length);
void *map_get_text(const Map *map, const char *key);
void **map_put_text(Map *map, const char *key);
// For a map that serves as a set. False if it had the key already.
bool map_add(Map *map, const void *key, size_t length);
bool map_add_text(Map *map, const char *key);
// Makes room for `count` entries, which saves the arena the tables outgrown on the way.
void map_reserve(Map *map, size_t count);
