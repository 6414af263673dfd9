// Reads files and what they import, each once.
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/load/compile.h"

enum { MAX_IMPORT_DEPTH = 64 };

static File *load(Program *program, Source *source, int depth);

// Beside the importing file, then along the search path. A file never finds itself, so that it may import
// the library's file of its own name.
static const char *locate(Program *program, const Source *from, const char *name) {
    const char *slash = strrchr(from->path, '/');
    int folder = slash && *name != '/' ? (int)(slash + 1 - from->path) : 0;
    const char *beside = arena_printf(program->arena, "%.*s%s", folder, from->path, name), *path = beside;
    for (size_t i = 0; access(path, F_OK) || text_equal(path, from->path); i++) {
        if (i == program->search_path.count)
            return beside;
        path = arena_printf(program->arena, "%s/%s", program->search_path.items[i], name);
    }
    return path;
}

static void import(Program *program, File *from, const Expr *name, int depth) {
    Source *source = source_read(program->arena, locate(program, from->source, name->text));
    if (!source) {
        report(&program->diagnostics, name->span, "cannot read '%s': %s", name->text, strerror(errno));
        return;
    }
    File *file = depth < MAX_IMPORT_DEPTH ? load(program, source, depth + 1) : NULL;
    if (!file)
        report(&program->diagnostics, name->span, "imports are nested more than %d deep", MAX_IMPORT_DEPTH);
    else if (file->loading)
        report(&program->diagnostics, name->span, "import cycle: '%s' leads back to this file", name->text);
    else
        vec_push(program->arena, &from->imports, (Import){name->span, file});
}

// A copy of one of the library's files is that file, unless it imports something else in its new place.
static const Source *library_original(const Program *program, const File *file) {
    vec_each(import, &file->imports)
        if (!import->file->in_library)
            return NULL;
    vec_each(original, &program->library)
        if (same_contents(*original, file->source))
            return *original;
    return NULL;
}

static File *known_file(const Program *program, const Source *source, bool in_library) {
    vec_each(known, &program->files)
        if ((*known)->in_library == in_library && same_contents((*known)->source, source))
            return *known;
    return NULL;
}

static File *read_new(Program *program, Source *source, int depth) {
    File *file = NEW(program->arena, File);
    *file = (File){.source = source, .pattern_names.arena = program->arena, .loading = true};
    size_t place = program->files.count;
    vec_push(program->arena, &program->files, file);
    file->decls = parse_source(program->arena, source, &program->diagnostics);
    vec_each(decl, &file->decls)
        if ((*decl)->kind == DECL_IMPORT)
            import(program, file, (*decl)->name, depth);
    file->loading = false;
    const Source *original = library_original(program, file);
    File *twin = original ? known_file(program, source, true) : NULL;
    if (twin) {
        File **gap = program->files.items + place;
        memmove(gap, gap + 1, (--program->files.count - place) * sizeof *gap);
        return twin;
    }
    file->in_library = original;
    source->name = original ? original->name : source->name;
    return file;
}

// A file is known by its contents, so a link to it or a copy of it is the same file.
static File *load(Program *program, Source *source, int depth) {
    char real[PATH_MAX];
    const char *path = realpath(source->path, real) ? arena_strdup(program->arena, real) : NULL;
    File *file = path ? map_get_text(&program->files_by_path, path) : NULL;
    if (!file || !same_contents(file->source, source)) // an editor's text may differ from the disk's
        file = known_file(program, source, false);
    file = file ? file : read_new(program, source, depth);
    if (path)
        *map_put_text(&program->files_by_path, path) = file;
    return file;
}

bool load_source(Program *program, Source *source) {
    File *file = load(program, source, 0);
    file->is_input = true;
    // Messages should name the file that the user named.
    file->source->path = source->path;
    return !program->diagnostics.count;
}

static int is_visible(const struct dirent *entry) {
    return *entry->d_name != '.';
}

static bool is_folder(const char *path, int (*inspect)(const char *, struct stat *)) {
    struct stat status;
    return !inspect(path, &status) && S_ISDIR(status.st_mode);
}

typedef struct {
    Sources sources;
    Strings folders;
} Tree;

// Every .fuse file in the folder and in those below it. Links to folders are left out, since they may loop.
static void read_tree(Program *program, const char *folder, Tree *tree) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) {
        report_path(&program->diagnostics, folder, strerror(errno));
        return;
    }
    vec_push(program->arena, &tree->folders, folder);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        const char *path = arena_printf(program->arena, "%s%s%s", folder, slash, entries[i]->d_name);
        const char *dot = strrchr(path, '.');
        bool wanted = dot && text_equal(dot, ".fuse");
        Source *source = wanted ? source_read(program->arena, path) : NULL;
        if (source)
            vec_push(program->arena, &tree->sources, source);
        else if (is_folder(path, lstat))
            read_tree(program, path, tree);
        else if (wanted)
            report_path(&program->diagnostics, path, strerror(errno));
        free(entries[i]);
    }
    free(entries);
}

Sources read_sources(Program *program, const char *path) {
    Tree tree = {0};
    Source *source = source_read(program->arena, path);
    int problem = errno, errors = program->diagnostics.count;
    if (source) {
        vec_push(program->arena, &tree.sources, source);
    } else if (is_folder(path, stat)) {
        read_tree(program, path, &tree);
        if (!tree.sources.count && program->diagnostics.count == errors)
            report_path(&program->diagnostics, path, "this folder holds no .fuse file");
    } else {
        report_path(&program->diagnostics, path, strerror(problem));
    }
    return tree.sources;
}

bool load_path(Program *program, const char *path) {
    Sources sources = read_sources(program, path);
    vec_each(source, &sources)
        load_source(program, *source);
    return !program->diagnostics.count;
}

bool load_library(Program *program, const char *folder, bool whole) {
    Tree tree = {0};
    if (whole || is_folder(folder, stat))
        read_tree(program, folder, &tree);
    program->library = tree.sources;
    vec_each(source, &tree.sources)
        (*source)->name = (*source)->path + strlen(folder) + 1;
    // The other folders let a copy of a file find what stood beside the original.
    vec_push(program->arena, &program->search_path, arena_printf(program->arena, "%s/compat", folder));
    vec_each(each, &tree.folders)
        vec_push(program->arena, &program->search_path, *each);
    for (size_t i = 0; whole && i < tree.sources.count; i++)
        load(program, tree.sources.items[i], 0);
    return !program->diagnostics.count;
}
