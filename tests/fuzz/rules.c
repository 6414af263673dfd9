// Any text as a .fuse file: formatted, asked about as by an editor, and then compiled, emitted and explained.
#include <stdint.h>
#include <stdlib.h>

#include "compiler/emit/emit.h"
#include "compiler/explain/explain.h"
#include "compiler/lsp/lsp.h"
#include "dsl/format.h"

// What parses must format, and formatting again must change nothing.
static void format_twice(Arena *arena, const Source *source) {
    Diagnostics diagnostics = {.arena = arena};
    parse_source(arena, source, &diagnostics);
    if (diagnostics.count)
        return;
    const char *once = format_source(arena, source, &diagnostics);
    const char *twice =
        once ? format_source(arena, source_new(arena, "", once, strlen(once)), &diagnostics) : NULL;
    if (!twice || !text_equal(once, twice))
        abort();
}

static void ask(Arena *arena, const Document *document, size_t offset) {
    json_decref(diagnostics_of(document));
    json_decref(hover(arena, document, offset));
    json_decref(definition(arena, document, offset));
    if (offset % 8 == 0)
        json_decref(completion(arena, document, offset));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // Imports stay within the standard rules.
    if (memmem(data, size, "\"/", 2) || memmem(data, size, "\".", 2))
        return 0;
    Arena *arena = arena_new(NULL);
    Document document = document_new(arena, "file://" PATTERNS "/compat/input.fuse",
                                     arena_strndup(arena, (const char *)data, size), size);
    format_twice(arena, document.source);
    analyze(&document, &(Workspace){.library = PATTERNS "/none", .no_stdlib = true});
    ask(arena, &document, hash_bytes(data, size, 0) % (document.source->length + 1));
    Program *program = document.program;
    if (!program->diagnostics.count) {
        emit_files(program, (EmitOptions){.tests = true});
        explain_rules(program, NULL);
        draw_rules(program, NULL);
        vec_each(target, &program->targets)
            explain_target(program, *target);
    }
    arena_free(arena);
    return 0;
}
