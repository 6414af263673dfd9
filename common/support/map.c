#include "support/map.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t length, uint64_t seed) {
    return length ? XXH3_64bits_withSeed(data, length, seed) : seed;
}

uint64_t hash_number(uint64_t number, uint64_t seed) {
    return XXH3_64bits_withSeed(&number, sizeof number, seed);
}

// Most keys are pointers or hashes, for which the length is better known when compiling.
static inline uint32_t hash_key(const void *key, size_t length) {
    return (uint32_t)(length == sizeof(uint64_t) ? XXH3_64bits(key, sizeof(uint64_t))
                                                 : XXH3_64bits(key, length));
}

static inline MapEntry *find(const Map *map, const void *key, size_t length, uint32_t hash) {
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key ||
            (entry->hash == hash && entry->length == length && !memcmp(entry->key, key, length)))
            return entry;
    }
}

void map_reserve(Map *map, size_t count) {
    if (count * 4 <= map->capacity * 3)
        return;
    Map old = *map;
    for (map->capacity = 16; count * 4 > map->capacity * 3;)
        map->capacity *= 2;
    map->entries = NEW_ARRAY(map->arena, MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const MapEntry *entry = &old.entries[i];
        if (entry->key)
            *find(map, entry->key, entry->length, entry->hash) = *entry;
    }
}

void *map_get(const Map *map, const void *key, size_t length) {
    return map->count ? find(map, key, length, hash_key(key, length))->value : NULL;
}

void **map_put(Map *map, const void *key, size_t length) {
    map_reserve(map, map->count + 1);
    uint32_t hash = hash_key(key, length);
    MapEntry *entry = find(map, key, length, hash);
    if (!entry->key) {
        *entry = (MapEntry){key, NULL, hash, (uint32_t)length};
        map->count++;
    }
    return &entry->value;
}

void *map_get_text(const Map *map, const char *key) {
    return map_get(map, key, strlen(key));
}

void **map_put_text(Map *map, const char *key) {
    return map_put(map, key, strlen(key));
}

bool map_add(Map *map, const void *key, size_t length) {
    void **value = map_put(map, key, length);
    if (*value)
        return false;
    *value = map;
    return true;
}

bool map_add_text(Map *map, const char *key) {
    return map_add(map, key, strlen(key));
}
