// The formatter's result as one edit, which replaces the whole document.
#include "compiler/lsp/lsp.h"
#include "dsl/format.h"

json_t *formatting(Arena *arena, const Document *document, size_t offset) {
    (void)offset;
    if (document->may_be_stale)
        return NULL; // the edit would undo the user's
    const Source *source = document->source;
    const char *text = format_source(arena, source, &(Diagnostics){.arena = arena, .muted = true});
    if (!text || text_equal(text, source->text))
        return text ? json_array() : NULL;
    return json_pack("[{so so}]", "range", range_of(document, (Span){source, 0, source->length}), "newText",
                     json_text(text));
}
