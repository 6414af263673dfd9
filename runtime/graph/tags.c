#include "graph/tags.h"

#include "support/text.h"

const char *tag_value(const Tag *tags, const char *key) {
    while (tags && !text_equal(tags->key, key))
        tags = tags->next;
    return tags ? tags->value : NULL;
}

static const Tag *tag_new(Arena *arena, const char *key, const char *value, const Tag *next) {
    return arena_copy(arena, &(Tag){key, value, next}, 1, sizeof(Tag));
}

const Tag *tags_with(Arena *arena, const Tag *tags, const char *key, const char *value) {
    if (!tags || text_equal(tags->key, key))
        return tag_new(arena, key, value, tags ? tags->next : NULL);
    return tag_new(arena, tags->key, tags->value, tags_with(arena, tags->next, key, value));
}

static bool is_in(const Tag *tag, const Tag *tags) {
    const char *value = tag_value(tags, tag->key);
    return value && text_equal(value, tag->value);
}

const Tag *tags_in_common(Arena *arena, const Tag *a, const Tag *b) {
    if (!a || a == b)
        return a;
    const Tag *rest = tags_in_common(arena, a->next, b);
    return !is_in(a, b) ? rest : rest == a->next ? a : tag_new(arena, a->key, a->value, rest);
}

static bool all_are_in(const Tag *some, const Tag *tags) {
    while (some && is_in(some, tags))
        some = some->next;
    return !some;
}

bool tags_equal(const Tag *a, const Tag *b) {
    return all_are_in(a, b) && all_are_in(b, a);
}
