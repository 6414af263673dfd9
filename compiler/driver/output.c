#include "compiler/driver/output.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// With an `original`, the new file gets its owner and mode, and is on the disk before it takes its place.
static bool write_like(const char *path, const char *text, const struct stat *original, Error *error) {
    const char *temporary = arena_printf(error->arena, "%s.%d.tmp", path, (int)getpid());
    FILE *file = fopen(temporary, "w");
    bool written = file && fputs(text, file) >= 0;
    if (written && original)
        written = (!fchown(fileno(file), original->st_uid, original->st_gid) || errno == EPERM) &&
                  !fchmod(fileno(file), original->st_mode) && !fflush(file) && !fsync(fileno(file));
    if (file && !fclose(file) && written && !rename(temporary, path))
        return true;
    fail(error, "%s: %s", path, strerror(errno));
    unlink(temporary);
    return false;
}

static bool write_file(const char *path, const char *text, Error *error) {
    return write_like(path, text, NULL, error);
}

bool replace_source(const char *path, const char *text, Error *error) {
    char real[PATH_MAX];
    struct stat status;
    if (!realpath(path, real) || stat(real, &status) || access(real, W_OK))
        return fail(error, "%s: %s", path, strerror(errno));
    return write_like(real, text, &status, error);
}

// A failure shows when a file is opened.
static void make_folders(Arena *arena, const char *folder) {
    for (const char *end = folder; *end++;)
        if (*end == '/' || !*end)
            mkdir(arena_strndup(arena, folder, (size_t)(end - folder)), 0777);
}

static bool starts_with(const char *path, const char *text, size_t length, Arena *arena) {
    char *held = arena_alloc(arena, length + 1, 1);
    FILE *file = fopen(path, "rb");
    bool same = file && fread(held, 1, length, file) == length && !memcmp(held, text, length);
    if (file)
        fclose(file);
    return same;
}

static bool update_file(const char *path, const char *text, Error *error) {
    struct stat status;
    bool same = !stat(path, &status) && S_ISREG(status.st_mode) && (size_t)status.st_size == strlen(text) &&
                starts_with(path, text, strlen(text), error->arena);
    return same || write_file(path, text, error);
}

// Only a file that starts as ours do is taken for ours.
static void remove_other_parts(Arena *arena, const char *folder, const CFiles *kept) {
    DIR *parts = opendir(arena_printf(arena, "%s/" PARTS_FOLDER, folder));
    if (!parts)
        return;
    for (const struct dirent *entry; (entry = readdir(parts));) {
        const char *name = arena_printf(arena, PARTS_FOLDER "/%s", entry->d_name),
                   *path = arena_printf(arena, "%s/%s", folder, name);
        struct stat status;
        bool stale = !lstat(path, &status) && S_ISREG(status.st_mode);
        vec_each(file, kept)
            stale = stale && !text_equal(file->path, name);
        if (stale && starts_with(path, GENERATED_BANNER, strlen(GENERATED_BANNER), arena))
            unlink(path);
    }
    closedir(parts);
}

void remove_parts(Arena *arena, const char *folder) {
    remove_other_parts(arena, folder, &(CFiles){0});
    rmdir(arena_printf(arena, "%s/" PARTS_FOLDER, folder));
}

bool write_sources(Program *program, EmitOptions options, const char *folder, Error *error) {
    Arena *arena = program->arena;
    if (!*folder)
        return fail(error, "-o needs the name of a folder");
    make_folders(arena, arena_printf(arena, "%s/" PARTS_FOLDER, folder));
    CFiles files = emit_files(program, options);
    vec_each(file, &files)
        if (!update_file(arena_printf(arena, "%s/%s", folder, file->path), file->text, error))
            return false;
    remove_other_parts(arena, folder, &files);
    return true;
}

static void add_make_path(Text *text, const char *path) {
    for (; *path; path++)
        text_add(text, *path == '$' ? "$%c" : strchr(" #", *path) ? "\\%c" : "%c", *path);
}

bool write_dependencies(Program *program, const char *folder, const char *path, Error *error) {
    Text rule = {.arena = program->arena};
    add_make_path(&rule, arena_printf(program->arena, "%s/" MATCHERS_FILE, folder));
    text_add(&rule, ":");
    vec_each(file, &program->files) {
        text_add(&rule, " ");
        add_make_path(&rule, (*file)->source->path);
    }
    text_add(&rule, "\n");
    return write_file(path, rule.chars, error);
}
