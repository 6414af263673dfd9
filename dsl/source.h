// Source files, places in them, and the errors and warnings reported at those places.
#pragma once

#include <stdio.h>

#include "support/text.h"

typedef struct {
    const char *path;
    const char *name; // for people: the path within the library, or else without its folders
    const char *text; // without a byte order mark or carriage returns
    size_t length;
    bool is_as_read; // it had neither
    Vec(size_t) line_starts;
} Source;

typedef struct {
    const Source *source;
    size_t start, end; // bytes
} Span;

typedef struct {
    Span span; // without a source if it is about no place
    bool is_error;
    const char *text;
} Message;

typedef struct {
    Arena *arena;
    FILE *stream; // or NULL, and messages are `kept`
    Vec(Message) kept;
    int count;
    bool muted;   // errors are counted, and not printed
    bool strict;  // warnings are errors
    bool lenient; // errors are counted, and printed as warnings
    int warnings;
    Vec(const char *) printed;
} Diagnostics;

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_SOURCE_BYTES = 16 << 20, MAX_ERRORS = 20, MAX_WARNINGS = 100 };

Source *source_new(Arena *arena, const char *path, const char *bytes, size_t length);
// NULL with errno set when the file cannot be read.
Source *source_read(Arena *arena, const char *path);
bool same_contents(const Source *a, const Source *b);

// Both count from 1; a column is a character, however many bytes it takes.
int span_line(Span span);
int span_column(Span span);
// As in "norm.fuse:12", safe to print.
const char *span_place(Arena *arena, Span span);
const char *span_text(Arena *arena, Span span);
// The same on one line, without its comments.
const char *span_one_line(Arena *arena, Span span);
// The whole line on which the span starts.
const char *span_line_text(Arena *arena, Span span);
// The run of // lines right above the span, joined, without the slashes.
const char *span_comment(Arena *arena, Span span);

// Prints file:line:column, the message, the line and a caret. A line gets each message once.
void report(Diagnostics *diagnostics, Span span, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// The same for what is allowed, but is likely a slip.
void warn(Diagnostics *diagnostics, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
// An error about a whole file or folder.
void report_path(Diagnostics *diagnostics, const char *path, const char *cause);
// Whether an error would only be counted.
bool hides_errors(const Diagnostics *diagnostics);
// Whether no more warnings would be printed.
bool has_enough_warnings(const Diagnostics *diagnostics);
// Reports an unknown `what`, with the suggestion if there is one.
void report_unknown(Diagnostics *diagnostics, Span span, const char *what, const Suggestion *suggestion);
