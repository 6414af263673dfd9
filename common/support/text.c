#include "support/text.h"

#include <ctype.h>
#include <stdio.h>

void text_vadd(Text *text, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    size_t room = text->capacity - text->length;
    int added = vsnprintf(room ? text->chars + text->length : NULL, room, format, again);
    va_end(again);
    if (added <= 0)
        return;
    if ((size_t)added >= room) {
        text->capacity = 2 * (text->length + (size_t)added) + 16;
        char *larger = arena_alloc(text->arena, text->capacity, 1);
        text->chars = text->length ? memcpy(larger, text->chars, text->length) : larger;
        vsnprintf(text->chars + text->length, (size_t)added + 1, format, args);
    }
    text->length += (size_t)added;
}

void text_add(Text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_vadd(text, format, args);
    va_end(args);
}

const char *text_string(const Text *text) {
    return text->length ? text->chars : "";
}

static bool is_control(char c) {
    return (unsigned char)c < ' ' || c == 0x7f;
}

const char *text_printable(Arena *arena, const char *text) {
    size_t size = 1;
    for (const char *c = text; *c; c++)
        size += is_control(*c) ? 4 : 1;
    char *safe = arena_alloc(arena, size, 1), *end = safe;
    for (const char *c = text; *c; c++)
        if (is_control(*c))
            end += sprintf(end, "\\x%02x", *c);
        else
            *end++ = *c;
    return safe;
}

enum { LONGEST_COMPARED = 64 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein distance, ignoring case.
static size_t edit_distance(const char *a, const char *b, size_t b_length) {
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t changed = diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = smaller(changed, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    size_t length = strlen(suggestion->wanted);
    if (length > LONGEST_COMPARED)
        return;
    size_t distance = edit_distance(candidate, suggestion->wanted, length);
    if (distance <= (length + 1) / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
