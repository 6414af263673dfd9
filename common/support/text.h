// Building and comparing strings.
#pragma once

#include <stdbool.h>
#include <string.h>

#include "support/vec.h"

// A growing string. Start one as `Text text = {.arena = arena};`.
typedef struct {
    Arena *arena;
    char *chars;
    size_t length, capacity;
} Text;

void text_add(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vadd(Text *text, const char *format, va_list args) __attribute__((format(printf, 2, 0)));
const char *text_string(const Text *text);

static inline bool text_equal(const char *a, const char *b) {
    return *a == *b && strcmp(a, b) == 0;
}

// Either may be NULL, which equals only itself.
static inline bool text_equal_or_null(const char *a, const char *b) {
    return a && b ? text_equal(a, b) : a == b;
}

// Control characters become \xNN, so that a name from a file cannot break a line or drive the terminal.
const char *text_printable(Arena *arena, const char *text);
// In double quotes, with a backslash before each quote and backslash.
const char *text_quoted(Arena *arena, const char *text);
// `words` has a space between each two.
bool is_one_of(const char *word, const char *words);
// "a, b and c"
const char *text_listed(Arena *arena, const char *const *words, size_t count);

// "Did you mean": offer each candidate, then read `best`, which stays NULL when none is close.
typedef struct {
    const char *wanted, *best;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
// "; did you mean 'x'?", or "" if nothing was close.
const char *suggestion_text(Arena *arena, const Suggestion *suggestion);
