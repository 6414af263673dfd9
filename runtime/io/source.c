#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/text.h"

// A model may have a file for each tensor, and a process only a thousand descriptors.
enum { MAX_OPEN_FILES = 64 };
enum { LARGEST_LFS_POINTER = 1024 };

static void close_descriptor(MappedFile *file) {
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

static void unmap(void *resource) {
    MappedFile *file = resource;
    if (file->bytes.size)
        munmap((void *)file->bytes.data, file->bytes.size);
    close_descriptor(file);
}

static bool map_contents(MappedFile *file, Error *error) {
    if (file->fd < 0 || fstat(file->fd, &file->status))
        return fail(error, "%s", strerror(errno));
    if (!S_ISREG(file->status.st_mode))
        return fail(error, "%s", S_ISDIR(file->status.st_mode) ? strerror(EISDIR) : "not a regular file");
    size_t size = (size_t)file->status.st_size;
    const void *data = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file->fd, 0) : "";
    if (data == MAP_FAILED)
        return fail(error, "cannot map the file: %s", strerror(errno));
    file->bytes = (Span){data, size};
    return true;
}

MappedFile *file_map(Arena *arena, const char *path, Error *error) {
    MappedFile *file = NEW(arena, MappedFile);
    file->fd = -1;
    arena_defer(arena, unmap, file);
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // opening a pipe would wait for its writer
    return map_contents(file, error) ? file : NULL;
}

bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool span_holds(Span bytes, size_t offset, const char *text) {
    return bytes.size >= offset + strlen(text) && !memcmp(bytes.data + offset, text, strlen(text));
}

const char *placeholder_fault(Span bytes) {
    return bytes.size < LARGEST_LFS_POINTER && span_holds(bytes, 0, "version https://git-lfs")
               ? "a Git LFS pointer, not the file itself; run `git lfs pull`"
               : NULL;
}

const char *path_folder(Arena *arena, const char *path) {
    return dirname(arena_strdup(arena, path));
}

const char *path_resolved(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_strdup(arena, resolved) : NULL;
}

Source *source_new(Arena *arena) {
    Source *source = NEW(arena, Source);
    source->arena = source->side_files.arena = arena;
    return source;
}

// The number of files that start at or before `address`.
static size_t files_up_to(const Source *source, const void *address) {
    size_t low = 0, high = source->files.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)source->files.items[middle]->bytes.data <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const MappedFile *source_file_at(const Source *source, const void *address) {
    size_t count = source ? files_up_to(source, address) : 0;
    const MappedFile *file = count ? source->files.items[count - 1] : NULL;
    return file && (uintptr_t)address - (uintptr_t)file->bytes.data < file->bytes.size ? file : NULL;
}

static const MappedFile *add_file(Source *source, const char *path, Error *error) {
    MappedFile *file = file_map(source->arena, path, error);
    if (!file)
        return NULL;
    if (source->files.count >= MAX_OPEN_FILES)
        close_descriptor(file);
    size_t place = files_up_to(source, file->bytes.data), later = source->files.count - place;
    vec_push(source->arena, &source->files, file);
    memmove(source->files.items + place + 1, source->files.items + place, later * sizeof(MappedFile *));
    source->files.items[place] = file;
    source->size += file->bytes.size;
    return file;
}

bool source_open_model(Source *source, const char *path, Error *error) {
    source->model_file = add_file(source, path, error);
    const char *resolved = path_resolved(source->arena, path);
    source->folder = path_folder(source->arena, path);
    source->blob_folder = resolved ? path_folder(source->arena, resolved) : NULL;
    return source->model_file != NULL;
}

static bool lies_under(const char *path, const char *folder) {
    if (!folder)
        return false;
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (length == 1 || path[length] == '/');
}

static bool climbs_out(const char *location) {
    int depth = 0;
    for (const char *part = location; *part && depth >= 0; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        depth += length == 2 && !strncmp(part, "..", 2) ? -1 : length != 1 || *part != '.';
        part += length;
    }
    return *location == '/' || depth < 0;
}

// In a Hugging Face cache the model and its data are both links into one folder of blobs.
static const char *side_file_path(Source *source, const char *location, Error *error) {
    Arena *arena = source->arena;
    const char *path = NULL;
    if (!source->folder)
        fail(error, "a model in memory has no folder to look in");
    else if (climbs_out(location))
        fail(error, "it lies outside the model's folder");
    else if (!(path = path_resolved(arena, arena_printf(arena, "%s/%s", source->folder, location))))
        fail(error, "%s", strerror(errno));
    else if (!lies_under(path, path_resolved(arena, source->folder)) &&
             !lies_under(path, source->blob_folder))
        fail(error, "a symbolic link leads outside the model's folder");
    return error->message ? NULL : path;
}

const MappedFile *source_side_file(Source *source, const char *location, Error *error) {
    const MappedFile *file = map_get_text(&source->side_files, location);
    if (file)
        return file;
    Error cause = {error->arena, NULL};
    const char *path = side_file_path(source, location, &cause);
    file = path ? add_file(source, path, &cause) : NULL;
    if (file && placeholder_fault(file->bytes))
        fail(&cause, "%s", placeholder_fault(file->bytes));
    if (cause.message) {
        fail(error, "external data '%s': %s", location, cause.message);
        return NULL;
    }
    *map_put_text(&source->side_files, arena_strdup(source->arena, location)) = (void *)file;
    return file;
}
