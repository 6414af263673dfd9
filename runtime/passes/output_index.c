// NumPy's notation for a part of an output.
#include <stdlib.h>

#include "passes/outputs.h"
#include "support/text.h"

static bool skip(const char **text, const char *word) {
    *text += strspn(*text, " \t");
    bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

// As in NumPy, a bound that is too large stands for the end.
static bool read_number(const char **text, int64_t *number) {
    char *rest;
    int64_t value = strtoll(*text, &rest, 10);
    if (rest == *text)
        return false;
    *number = value < -INT64_MAX ? -INT64_MAX : value;
    *text = rest;
    return true;
}

static bool read_item(const char **text, IndexItem *item) {
    *item = (IndexItem){.kind = INDEX_ELLIPSIS, .step = 1};
    if (skip(text, "..."))
        return true;
    item->has_start = read_number(text, &item->start);
    item->kind = skip(text, ":") ? INDEX_RANGE : INDEX_POSITION;
    if (item->kind == INDEX_POSITION)
        return item->has_start;
    item->has_stop = read_number(text, &item->stop);
    if (skip(text, ":"))
        read_number(text, &item->step);
    return item->step != 0;
}

bool output_slice_parse(Arena *arena, const char *text, OutputSlice *slice) {
    char *name = arena_strdup(arena, text), *bracket = strrchr(name, '[');
    if (!bracket || bracket == name)
        return false;
    *bracket = '\0';
    *slice = (OutputSlice){.text = arena_strdup(arena, text), .output = name};
    const char *rest = bracket + 1;
    int ellipses = 0;
    for (bool more = true; more;) {
        IndexItem item;
        if (!read_item(&rest, &item))
            return false;
        ellipses += item.kind == INDEX_ELLIPSIS;
        vec_push(arena, &slice->items, item);
        bool has_comma = skip(&rest, ",");
        more = !skip(&rest, "]");
        if (more && !has_comma)
            return false;
    }
    return !*rest && ellipses <= 1 && slice->items.count <= MAX_RANK;
}
