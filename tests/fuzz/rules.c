// Any text as a .fuse file: parsed, checked and lowered, then emitted, explained and drawn.
#include <stdint.h>

#include "compiler/emit/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // Imports stay within the standard rules.
    if (memmem(data, size, "\"/", 2) || memmem(data, size, "\".", 2))
        return 0;
    Arena *arena = arena_new(NULL);
    FILE *errors = fopen("/dev/null", "w");
    Program *program = program_new(arena, errors);
    if (load_source(program, source_new(arena, PATTERNS "/compat/input.fuse", (const char *)data, size)) &&
        compile(program)) {
        EmitOptions options = {.tests = true};
        emit_matchers(program, options);
        emit_rule_set(program, options);
        explain(program, NULL);
        draw(program, NULL);
    }
    fclose(errors);
    arena_free(arena);
    return 0;
}
