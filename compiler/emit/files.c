// Divides the C into files, so that a change to one .fuse file changes little.
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "compiler/emit/emit.h"
#include "compiler/emit/writer.h"

static Text begin_file(Arena *arena, const char *header) {
    Text c = {.arena = arena};
    text_add(&c, GENERATED_BANNER "#include \"%s\"\n\n", header);
    return c;
}

static CFile operator_ids(Program *program) {
    Text c = begin_file(program->arena, "match/rules.h");
    text_add(&c, "#ifndef FUSEC_OPERATOR_IDS\n#define FUSEC_OPERATOR_IDS\n");
    vec_each(op, &program->ops)
        text_add(&c, "enum { %s = OP_STANDARD_COUNT + %d };\n", op_symbol(c.arena, &(*op)->op),
                 (*op)->schema.op - OP_STANDARD_COUNT);
    text_add(&c, "#endif\n");
    return (CFile){PARTS_FOLDER "/operators.h", c.chars};
}

static const char *part_text(Program *program, const File *file, EmitOptions options) {
    Text c = begin_file(program->arena, "operators.h");
    bool is_linked = options.link_library && file->in_library && !file->adapted;
    size_t blank = c.length;
    vec_each(op, &program->ops)
        if ((*op)->file == file && !is_linked)
            emit_op(program, &c, *op);
    vec_each(rule, &program->rules)
        if ((*rule)->file == file && !is_linked)
            emit_rule(program, &c, *rule);
    vec_each(target, &program->targets)
        if ((*target)->file == file && !is_linked)
            emit_clauses(program, &c, *target);
    for (size_t i = 0; options.tests && i < program->tests.count; i++)
        if (program->tests.items[i]->file == file)
            emit_test(program, &c, program->tests.items[i], i);
    // The library's build expects a part for each file that it names.
    return c.length > blank || (file->in_library && file->is_input && !is_linked) ? c.chars : NULL;
}

enum { LONGEST_STEM = 100 };

// recognize/norm.fuse of the library gives recognize.norm, and a user's norm.fuse gives own.norm.
static const char *part_stem(Arena *arena, const File *file) {
    char *stem =
        arena_printf(arena, "%s%.*s", file->in_library ? "" : "own.", LONGEST_STEM, file->source->name);
    char *dot = strrchr(stem, '.');
    if (dot && text_equal(dot, ".fuse"))
        *dot = '\0';
    for (char *c = stem; *c; c++)
        if (!isascii(*c) || (!isalnum(*c) && !strchr(".-", *c)))
            *c = *c == '/' ? '.' : '_';
    return stem;
}

static int compare_parts(const void *a, const void *b) {
    const CFile *x = a, *y = b;
    return strcmp(x->path, y->path) ? strcmp(x->path, y->path) : strcmp(x->text, y->text);
}

// In an order, and with names, that do not depend on the order in which the files were given.
static CFiles parts_of(Program *program, EmitOptions options) {
    CFiles parts = {0};
    vec_each(file, &program->files) {
        const char *text = part_text(program, *file, options);
        if (text)
            vec_push(program->arena, &parts, (CFile){part_stem(program->arena, *file), text});
    }
    if (parts.count)
        qsort(parts.items, parts.count, sizeof(CFile), compare_parts);
    const char *previous = "";
    int namesakes = 0;
    vec_each(part, &parts) {
        namesakes = text_equal(part->path, previous) ? namesakes + 1 : 1;
        previous = part->path;
        const char *number = namesakes > 1 ? arena_printf(program->arena, "+%d", namesakes) : "";
        part->path = arena_printf(program->arena, PARTS_FOLDER "/%s%s.c", previous, number);
    }
    return parts;
}

CFiles emit_files(Program *program, EmitOptions options) {
    Arena *arena = program->arena;
    CFiles files = {0}, parts = parts_of(program, options);
    vec_push(arena, &files, operator_ids(program));
    vec_each(part, &parts)
        vec_push(arena, &files, *part);
    Text matchers = {.arena = arena}, rules = begin_file(arena, files.items[0].path);
    text_add(&matchers,
             GENERATED_BANNER "// The checksums make this file change whenever one that it includes does.\n");
    vec_each(file, &files)
        text_add(&matchers, "#include \"%s\" // %016" PRIx64 "\n", file->path,
                 hash_bytes(file->text, strlen(file->text), 0));
    emit_rule_set(program, &rules, options.tests ? program->tests.count : 0);
    if (options.outlines)
        emit_outlines(program, &rules);
    vec_push(arena, &files, (CFile){RULES_FILE, rules.chars});
    vec_push(arena, &files, (CFile){MATCHERS_FILE, matchers.chars});
    return files;
}
