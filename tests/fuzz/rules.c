// Any text as a .fuse file: parsed, checked and lowered, then emitted, explained and drawn.
#include <stdint.h>

#include "compiler/driver/compile.h"
#include "compiler/emit/emit.h"
#include "compiler/explain/explain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // Imports stay within the standard rules.
    if (memmem(data, size, "\"/", 2) || memmem(data, size, "\".", 2))
        return 0;
    Arena *arena = arena_new(NULL);
    FILE *errors = fopen("/dev/null", "w");
    Program *program = program_new(arena, errors);
    if (load_source(program, source_new(arena, PATTERNS "/compat/input.fuse", (const char *)data, size)) &&
        compile(program)) {
        emit_files(program, (EmitOptions){.tests = true});
        explain_rules(program, NULL);
        draw_rules(program, NULL);
        vec_each(target, &program->targets)
            explain_target(program, *target);
    }
    fclose(errors);
    arena_free(arena);
    return 0;
}
