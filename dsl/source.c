#include "dsl/source.h"

#include <errno.h>
#include <sys/stat.h>

Source *source_new(Arena *arena, const char *path, const char *bytes, size_t length) {
    Source *source = NEW(arena, Source);
    char *text = arena_alloc(arena, length + 1, 1);
    *source = (Source){.path = arena_strdup(arena, path), .text = text};
    const char *slash = strrchr(source->path, '/');
    source->name = slash ? slash + 1 : source->path;
    vec_push(arena, &source->line_starts, 0);
    for (size_t i = length >= 3 && !memcmp(bytes, BYTE_ORDER_MARK, 3) ? 3 : 0; i < length; i++) {
        if (bytes[i] == '\r' && i + 1 < length && bytes[i + 1] == '\n')
            continue;
        bool ends_line = bytes[i] == '\n' || bytes[i] == '\r';
        text[source->length++] = (char)(ends_line ? '\n' : bytes[i]);
        if (ends_line)
            vec_push(arena, &source->line_starts, source->length);
    }
    source->is_as_read = source->length == length && !memcmp(text, bytes, length);
    return source;
}

Source *source_read(Arena *arena, const char *path) {
    struct stat status;
    if (stat(path, &status))
        return NULL;
    errno = S_ISDIR(status.st_mode)             ? EISDIR
            : !S_ISREG(status.st_mode)          ? EINVAL
            : status.st_size > MAX_SOURCE_BYTES ? EFBIG
                                                : 0;
    if (errno)
        return NULL;
    char *bytes = arena_alloc(arena, (size_t)status.st_size, 1);
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    size_t length = fread(bytes, 1, (size_t)status.st_size, file);
    bool failed = ferror(file);
    fclose(file);
    return failed ? NULL : source_new(arena, path, bytes, length);
}

bool same_contents(const Source *a, const Source *b) {
    return a->length == b->length && !memcmp(a->text, b->text, a->length);
}

int span_line(Span span) {
    size_t low = 0, high = span.source->line_starts.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(span.source->line_starts.items[middle] <= span.start ? &low : &high) = middle;
    }
    return (int)low + 1;
}

static const char *line_start(const Source *source, int line) {
    return source->text + source->line_starts.items[line - 1];
}

static bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

int span_column(Span span) {
    int column = 1;
    for (const char *c = line_start(span.source, span_line(span)); c < span.source->text + span.start; c++)
        column += starts_character(*c);
    return column;
}

const char *span_place(Arena *arena, Span span) {
    return arena_printf(arena, "%s:%d", text_printable(arena, span.source->name), span_line(span));
}

const char *span_text(Arena *arena, Span span) {
    return arena_strndup(arena, span.source->text + span.start, span.end - span.start);
}

const char *span_one_line(Arena *arena, Span span) {
    char *line = arena_alloc(arena, span.end - span.start + 1, 1), *next = line;
    const char *end = span.source->text + span.end;
    bool quoted = false, escaped = false;
    for (const char *c = span.source->text + span.start; c < end; c++) {
        if (!quoted && c[0] == '/' && c[1] == '/')
            c += strcspn(c, "\n");
        bool blank = (unsigned char)*c <= ' ';
        if (!blank || quoted || (next > line && next[-1] != ' '))
            *next++ = (char)(blank ? ' ' : *c);
        quoted ^= *c == '"' && !escaped;
        escaped = quoted && !escaped && *c == '\\';
    }
    return line;
}

enum { LONGEST_SHOWN_LINE = 400 };

const char *span_line_text(Arena *arena, Span span) {
    const char *start = line_start(span.source, span_line(span));
    size_t length = 0;
    while (start[length] && start[length] != '\n' &&
           (length < LONGEST_SHOWN_LINE || !starts_character(start[length])))
        length++;
    char *line = arena_strndup(arena, start, length);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\t')
            *c = '?';
    return line;
}

// The comment that fills a line, or NULL.
static const char *comment_on(const Source *source, int line) {
    const char *start = line_start(source, line);
    start += strspn(start, " \t");
    return strncmp(start, "//", 2) ? NULL : start + strspn(start, "/ \t");
}

const char *span_comment(Arena *arena, Span span) {
    int last = span_line(span), line = last;
    while (line > 1 && comment_on(span.source, line - 1))
        line--;
    Text comment = {.arena = arena};
    for (const char *words; line < last && (words = comment_on(span.source, line)); line++)
        text_add(&comment, "%s%.*s", comment.length ? " " : "", (int)strcspn(words, "\n"), words);
    return text_string(&comment);
}

// Tabs are repeated under themselves, so the caret lines up at any tab width.
static void add_caret(Text *text, Span span, const char *line) {
    size_t offset = (size_t)(span.source->text + span.start - line_start(span.source, span_line(span)));
    size_t i = 0;
    for (; i < offset && line[i]; i++)
        if (starts_character(line[i]))
            text_add(text, "%c", line[i] == '\t' ? '\t' : ' ');
    text_add(text, "^");
    while (line[i] && line[++i] && i < offset + span.end - span.start)
        if (starts_character(line[i]))
            text_add(text, "~");
}

static void print_message(Diagnostics *diagnostics, Span span, bool is_error, const char *message) {
    Arena *arena = diagnostics->arena;
    if (!diagnostics->stream) {
        vec_push(arena, &diagnostics->kept, (Message){span, is_error, message});
        return;
    }
    if (!span.source) {
        fprintf(diagnostics->stream, "fusec: %s\n", message);
        return;
    }
    const char *line = span_line_text(arena, span);
    Text caret = {.arena = arena};
    add_caret(&caret, span, line);
    fprintf(diagnostics->stream, "%s:%d:%d: %s: %s\n  %s\n  %s\n", text_printable(arena, span.source->path),
            span_line(span), span_column(span), is_error ? "error" : "warning", message, line, caret.chars);
}

bool hides_errors(const Diagnostics *diagnostics) {
    return diagnostics->muted || diagnostics->printed.count == MAX_ERRORS;
}

void report(Diagnostics *diagnostics, Span span, const char *format, ...) {
    if (hides_errors(diagnostics)) {
        diagnostics->count++;
        return;
    }
    Arena *arena = diagnostics->arena;
    va_list args;
    va_start(args, format);
    const char *message = text_printable(arena, arena_vprintf(arena, format, args));
    va_end(args);
    const char *path = text_printable(arena, span.source->path);
    const char *gist = arena_printf(arena, "%s:%d: %s", path, span_line(span), message);
    diagnostics->count++;
    vec_each(earlier, &diagnostics->printed)
        if (text_equal(*earlier, gist))
            return;
    vec_push(arena, &diagnostics->printed, gist);
    if (diagnostics->lenient) {
        warn(diagnostics, span, "%s", message);
        return;
    }
    print_message(diagnostics, span, true, message);
    if (diagnostics->printed.count == MAX_ERRORS && diagnostics->stream)
        fprintf(diagnostics->stream, "only the first %d errors are shown\n", MAX_ERRORS);
}

void report_path(Diagnostics *diagnostics, const char *path, const char *cause) {
    print_message(
        diagnostics, (Span){0}, true,
        arena_printf(diagnostics->arena, "%s: %s", text_printable(diagnostics->arena, path), cause));
    diagnostics->count++;
}

bool has_enough_warnings(const Diagnostics *diagnostics) {
    return diagnostics->warnings == MAX_WARNINGS;
}

void warn(Diagnostics *diagnostics, Span span, const char *format, ...) {
    if (has_enough_warnings(diagnostics))
        return;
    Arena *arena = diagnostics->arena;
    va_list args;
    va_start(args, format);
    const char *message = text_printable(arena, arena_vprintf(arena, format, args));
    va_end(args);
    diagnostics->warnings++;
    diagnostics->count += diagnostics->strict;
    if (diagnostics->strict)
        print_message(diagnostics, span, true, arena_printf(arena, "%s [-Werror]", message));
    else
        print_message(diagnostics, span, false, message);
    if (has_enough_warnings(diagnostics) && diagnostics->stream)
        fprintf(diagnostics->stream, "only the first %d warnings are shown\n", MAX_WARNINGS);
}

void report_unknown(Diagnostics *diagnostics, Span span, const char *what, const Suggestion *suggestion) {
    report(diagnostics, span, "unknown %s '%s'%s", what, suggestion->wanted,
           suggestion_text(diagnostics->arena, suggestion));
}
