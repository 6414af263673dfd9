// An open file: its path, its diagnostics, and places in it as the protocol counts them, in UTF-16 units.
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "compiler/load/compile.h"
#include "compiler/lsp/lsp.h"

enum { SEVERITY_ERROR = 1, SEVERITY_WARNING = 2 };

static const char FILE_SCHEME[] = "file://";

// A document that is no file, such as a new one, has a name that is no path.
static const char *path_of(Arena *arena, const char *uri) {
    const char *path =
        strncmp(uri, FILE_SCHEME, strlen(FILE_SCHEME)) ? NULL : strchr(uri + strlen(FILE_SCHEME), '/');
    Text text = {.arena = arena};
    for (; path && *path; path++) {
        bool is_escape = *path == '%' && isxdigit((unsigned char)path[1]) && isxdigit((unsigned char)path[2]);
        text_add(&text, "%c", is_escape ? (int)strtol((char[]){path[1], path[2], 0}, NULL, 16) : *path);
        path += is_escape ? 2 : 0;
    }
    return path ? text_string(&text) : "(untitled)";
}

static const char *uri_of(Arena *arena, const char *path) {
    char real[PATH_MAX];
    Text uri = {.arena = arena};
    text_add(&uri, "%s", FILE_SCHEME);
    for (const unsigned char *c = (const unsigned char *)(realpath(path, real) ? real : path); *c; c++)
        text_add(&uri, isalnum(*c) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
    return uri.chars;
}

Document document_new(Arena *parent, const char *uri, const char *text, size_t length) {
    Arena *arena = arena_new(parent);
    return (Document){.arena = arena,
                      .uri = arena_strdup(arena, uri),
                      .text = arena_copy(arena, text, length + 1, 1),
                      .length = length,
                      .source = source_new(arena, path_of(arena, uri), text, length),
                      .has_mark = !strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))};
}

void analyze(Document *document, const Workspace *workspace) {
    Arena *arena = document->arena;
    Program *program = document->program = program_new(arena, NULL);
    vec_each(folder, &workspace->folders)
        vec_push(arena, &program->search_path, *folder);
    load_library(program, workspace->library, !workspace->no_stdlib);
    if (load_source(program, document->source))
        compile(program);
    vec_each(file, &program->files)
        document->file = (*file)->is_input ? *file : document->file;
    document->tokens = source_tokens(arena, document->source, &(Diagnostics){.arena = arena, .muted = true});
}

// ---- Places

// A character of four bytes takes two units.
static int units_in(char byte) {
    return (byte & 0xc0) == 0x80 ? 0 : (byte & 0xf8) == 0xf0 ? 2 : 1;
}

size_t offset_at(const Document *document, const json_t *position) {
    const Source *source = document->source;
    json_int_t line = json_integer_value(json_object_get(position, "line"));
    json_int_t units = json_integer_value(json_object_get(position, "character"));
    if (line < 0 || (size_t)line >= source->line_starts.count)
        return line < 0 ? 0 : source->length;
    size_t offset = source->line_starts.items[line];
    for (json_int_t passed = !line && document->has_mark;
         offset < source->length && source->text[offset] != '\n' &&
         (passed < units || !units_in(source->text[offset]));)
        passed += units_in(source->text[offset++]);
    return offset;
}

const char *edited_text(Arena *arena, const Document *document, const json_t *range, const json_t *text,
                        size_t *length) {
    const Source *source = document->source;
    size_t start = offset_at(document, json_object_get(range, "start"));
    size_t end = offset_at(document, json_object_get(range, "end"));
    if (end < start)
        end = start;
    size_t mark = document->has_mark ? strlen(BYTE_ORDER_MARK) : 0;
    *length = mark + start + json_string_length(text) + source->length - end;
    char *edited = arena_take(arena, *length + 1, 1), *next = mempcpy(edited, document->text, mark);
    next = mempcpy(next, source->text, start);
    next = mempcpy(next, json_string_value(text), json_string_length(text));
    memcpy(next, source->text + end, source->length - end + 1);
    return edited;
}

// The library's copy of a file stands for it while they are the same.
static bool is_own(const Document *document, Span span) {
    return span.source == document->source || span.source == document->file->source;
}

static json_t *position_of(const Document *document, Span place) {
    int line = span_line(place) - 1, units = !line && document->has_mark && is_own(document, place);
    for (size_t i = place.source->line_starts.items[line]; i < place.start; i++)
        units += units_in(place.source->text[i]);
    return json_pack("{si si}", "line", line, "character", units);
}

json_t *range_of(const Document *document, Span span) {
    return json_pack("{so so}", "start", position_of(document, span), "end",
                     position_of(document, (Span){span.source, span.end, span.end}));
}

json_t *location_of(const Document *document, Span span) {
    return json_pack("{ss so}", "uri",
                     is_own(document, span) ? document->uri : uri_of(document->arena, span.source->path),
                     "range", range_of(document, span));
}

// ---- Diagnostics

// The import through which another file came, or else the start of the document.
static Span blame(const Document *document, const Source *other) {
    vec_each(import, &document->file->imports) {
        Files files = visible_files(document->program, import->file);
        vec_each(file, &files)
            if ((*file)->source == other)
                return import->name;
    }
    return (Span){document->source, 0, 0};
}

// Another file's errors are shown too, since they stop this one from being checked.
json_t *diagnostics_of(const Document *document) {
    Arena *arena = document->arena;
    json_t *all = json_array();
    vec_each(message, &document->program->diagnostics.kept) {
        Span span = message->span;
        bool own = span.source && is_own(document, span);
        if (!own && !message->is_error)
            continue;
        const char *text = own || !span.source ? message->text
                                               : arena_printf(arena, "%s:%d: %s", span.source->path,
                                                              span_line(span), message->text);
        json_array_append_new(all,
                              json_pack("{so si ss so}", "range",
                                        range_of(document, own ? span : blame(document, span.source)),
                                        "severity", message->is_error ? SEVERITY_ERROR : SEVERITY_WARNING,
                                        "source", "fusec", "message", json_text(text)));
    }
    return all;
}
