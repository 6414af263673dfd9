// fusec fmt: each file is formatted by itself, and is replaced whole or not at all.
#include "compiler/driver/fmt.h"

#include "compiler/driver/output.h"
#include "compiler/load/compile.h"
#include "dsl/format.h"

static bool format_file(Program *program, const Source *source, bool only_checks) {
    Arena *arena = program->arena;
    const char *text = format_source(arena, source, &program->diagnostics);
    if (!text || (source->is_as_read && text_equal(text, source->text)))
        return text;
    Error error = {.arena = arena};
    size_t same = 0;
    while (text[same] && text[same] == source->text[same])
        same++;
    if (only_checks)
        fail(&error, "%s:%d: not formatted", source->path,
             source->is_as_read ? span_line((Span){source, same, same}) : 1);
    else
        replace_source(source->path, text, &error);
    if (error.message)
        fprintf(stderr, "fusec: %s\n", error.message);
    return !error.message;
}

bool format_files(Program *program, const Strings *paths, bool only_checks) {
    bool succeeded = true;
    vec_each(path, paths) {
        Sources sources = read_sources(program, *path);
        vec_each(source, &sources)
            succeeded &= format_file(program, *source, only_checks);
    }
    return succeeded && !program->diagnostics.count;
}
