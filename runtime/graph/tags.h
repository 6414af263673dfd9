// Strings that rules attach to nodes. A list is never changed, so nodes may share it.
#pragma once

#include <stdbool.h>

#include "support/arena.h"

typedef struct Tag {
    const char *key, *value;
    const struct Tag *next;
} Tag;

// NULL if the key is not there.
const char *tag_value(const Tag *tags, const char *key);
// A new key goes last. The strings are not copied.
const Tag *tags_with(Arena *arena, const Tag *tags, const char *key, const char *value);
// Those that both lists have, with the same value.
const Tag *tags_in_common(Arena *arena, const Tag *a, const Tag *b);
bool tags_equal(const Tag *a, const Tag *b);
