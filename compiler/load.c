// Reads files and what they import, each once.
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "compiler/program.h"

enum { MAX_IMPORT_DEPTH = 64 };

static File *load(Program *program, const Source *source, bool in_library, int depth);

static const char *folder_of(Arena *arena, const Source *source) {
    return arena_strndup(arena, source->path, (size_t)(source_name(source) - source->path));
}

// Beside the importing file, then along the search path. A file never finds itself, so that it may import
// the library's file of its own name.
static const char *locate(Program *program, const File *from, const char *name) {
    const char *path =
        *name == '/' ? name
                     : arena_printf(program->arena, "%s%s", folder_of(program->arena, from->source), name);
    const char *beside = path;
    for (size_t i = 0; access(path, F_OK) || text_equal(path, from->source->path); i++) {
        if (i == program->search_path.count)
            return beside;
        path = arena_printf(program->arena, "%s/%s", program->search_path.items[i], name);
    }
    return path;
}

static void import(Program *program, File *from, const Expr *name, int depth) {
    const Source *source = source_read(program->arena, locate(program, from, name->text));
    if (!source) {
        report(&program->diagnostics, name->span, "cannot read '%s': %s", name->text, strerror(errno));
        return;
    }
    File *file = depth < MAX_IMPORT_DEPTH ? load(program, source, from->in_library, depth + 1) : NULL;
    if (!file)
        report(&program->diagnostics, name->span, "imports are nested more than %d deep", MAX_IMPORT_DEPTH);
    else if (file->loading)
        report(&program->diagnostics, name->span, "import cycle: '%s' leads back to this file", name->text);
    else
        vec_push(program->arena, &from->imports, file);
}

// A file is known by its contents, so a link to it or a copy of it, as of the library's, is the same file.
static File *load(Program *program, const Source *source, bool in_library, int depth) {
    vec_each(known, &program->files) {
        const Source *other = (*known)->source;
        if (other->length == source->length && !memcmp(other->text, source->text, source->length))
            return *known;
    }
    File *file = NEW(program->arena, File);
    *file = (File){
        .source = source, .pattern_names.arena = program->arena, .in_library = in_library, .loading = true};
    vec_push(program->arena, &program->files, file);
    file->decls = parse_source(program->arena, source, &program->diagnostics);
    vec_each(decl, &file->decls)
        if ((*decl)->kind == DECL_IMPORT)
            import(program, file, (*decl)->name, depth);
    file->loading = false;
    return file;
}

bool load_source(Program *program, const Source *source) {
    File *file = load(program, source, false, 0);
    file->is_input = true;
    // Messages should name the file that the user named.
    ((Source *)file->source)->path = source->path;
    return !program->diagnostics.count;
}

static bool cannot_read(Program *program, const char *path) {
    fprintf(program->diagnostics.stream, "fusec: %s: %s\n", text_printable(program->arena, path),
            strerror(errno));
    program->diagnostics.count++;
    return false;
}

bool load_file(Program *program, const char *path) {
    const Source *source = source_read(program->arena, path);
    return source ? load_source(program, source) : cannot_read(program, path);
}

static int is_visible(const struct dirent *entry) {
    return *entry->d_name != '.';
}

// Every .fuse file in the folder and in those below it.
bool load_library(Program *program, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return cannot_read(program, folder);
    for (int i = 0; i < count; i++) {
        const char *path = arena_printf(program->arena, "%s/%s", folder, entries[i]->d_name);
        const char *dot = strrchr(entries[i]->d_name, '.');
        const Source *source;
        if (!dot)
            load_library(program, path);
        else if (text_equal(dot, ".fuse") && (source = source_read(program->arena, path)))
            load(program, source, true, 0);
        else if (text_equal(dot, ".fuse"))
            cannot_read(program, path);
        free(entries[i]);
    }
    free(entries);
    return !program->diagnostics.count;
}

const Decl *find_pattern(Program *program, File **file, const char *name, Suggestion *suggestion) {
    Vec(File *) queue = {0};
    vec_push(program->arena, &queue, *file);
    program->visits++;
    for (size_t next = 0; next < queue.count; next++) {
        File *searched = queue.items[next];
        const Decl *found = map_get_text(&searched->pattern_names, name);
        if (found) {
            *file = searched;
            return found;
        }
        for (size_t i = 0; suggestion && i < searched->patterns.count; i++)
            suggestion_offer(suggestion, searched->patterns.items[i]->name->text);
        vec_each(import, &searched->imports)
            if ((*import)->visit != program->visits) {
                (*import)->visit = program->visits;
                vec_push(program->arena, &queue, *import);
            }
    }
    return NULL;
}
