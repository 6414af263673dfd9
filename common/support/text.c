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

const char *text_quoted(Arena *arena, const char *text) {
    Text out = {.arena = arena};
    for (; *text; text++)
        text_add(&out, strchr("\"\\", *text) ? "\\%c" : "%c", *text);
    return arena_printf(arena, "\"%s\"", text_string(&out));
}

bool is_one_of(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

const char *text_listed(Arena *arena, const char *const *words, size_t count) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        text_add(&text, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", words[i]);
    return text_string(&text);
}

enum { LONGEST_COMPARED = 64 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Each letter added, dropped or changed counts one, and so do two neighbours swapped. Case is ignored.
static size_t edit_distance(const char *a, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}}, i = 0;
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (; a[i]; i++) {
        size_t *row = rows[(i + 1) % 3], *last = rows[i % 3], *older = rows[(i + 2) % 3];
        row[0] = i + 1;
        for (size_t j = 0; j < b_length; j++) {
            row[j + 1] = smaller(last[j] + !same_letter(a[i], b[j]), smaller(last[j + 1], row[j]) + 1);
            if (i && j && same_letter(a[i], b[j - 1]) && same_letter(a[i - 1], b[j]))
                row[j + 1] = smaller(row[j + 1], older[j - 1] + 1);
        }
    }
    return rows[i % 3][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    size_t length = strlen(suggestion->wanted);
    if (length > LONGEST_COMPARED)
        return;
    size_t distance = edit_distance(candidate, suggestion->wanted, length);
    // Tahn is as near to Tan as to Tanh, but a slip seldom adds a letter.
    bool nearer = !suggestion->best || distance < suggestion->distance ||
                  (distance == suggestion->distance && strlen(candidate) == length &&
                   strlen(suggestion->best) != length);
    if (distance <= (length + 1) / 3 && nearer) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion) {
    return suggestion->best
               ? arena_printf(arena, "; did you mean '%s'?", text_printable(arena, suggestion->best))
               : "";
}
