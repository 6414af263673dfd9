#include "io/side_files.h"

#include <dirent.h>
#include <unistd.h>

#include "support/text.h"

typedef Vec(const char *) Names;

const char *side_file_free_path(Arena *arena, const char *model_path) {
    const char *path = arena_printf(arena, "%s.data", model_path);
    struct stat status;
    for (unsigned number = 1; !lstat(path, &status); number++)
        path = arena_printf(arena, "%s.%u.data", model_path, number);
    return path;
}

bool is_side_name_of(const char *name, const char *model_name) {
    size_t length = strlen(model_name);
    if (strncmp(name, model_name, length) || name[length] != '.')
        return false;
    const char *rest = name + length + 1;
    size_t digits = strspn(rest, "0123456789");
    return text_equal(rest + digits, digits ? ".data" : "data");
}

bool side_file_locations(Arena *arena, const char *path, Locations *locations) {
    Error ignored = {arena, NULL};
    const MappedFile *file = file_map(arena, path, &ignored);
    if (!file)
        return false;
    Scanner scanner = {arena, .file = file, .start = file->bytes.data, .error = &ignored};
    wire_scan(&scanner, &onnx__model_proto__descriptor, file->bytes);
    *locations = scanner.locations;
    return true;
}

static bool may_refer_to(Arena *arena, const char *folder, const char *name, const struct stat *side) {
    const char *path = arena_printf(arena, "%s/%s", folder, name), *previous = "";
    struct stat status;
    Locations locations;
    if (stat(path, &status) || !S_ISREG(status.st_mode) || same_file(&status, side))
        return false;
    if (!side_file_locations(arena, path, &locations))
        return true;
    vec_each(location, &locations) {
        if (!text_equal(*location, previous) &&
            !stat(arena_printf(arena, "%s/%s", folder, *location), &status) && same_file(&status, side))
            return true;
        previous = *location;
    }
    return false;
}

static void close_folder(void *listing) {
    closedir(listing);
}

// Empty if the folder cannot be listed.
static Names list_folder(Arena *arena, const char *folder) {
    Names names = {0};
    DIR *listing = opendir(folder);
    if (listing)
        arena_defer(arena, close_folder, listing);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        vec_push(arena, &names, arena_strdup(arena, entry->d_name));
    return names;
}

static bool has_side_name(const Names *names, const char *model_name) {
    vec_each(name, names)
        if (is_side_name_of(*name, model_name))
            return true;
    return false;
}

// Every file is tried, whatever its name: a backup of the model may be called anything, and the scan of
// another kind of file ends within its first bytes.
static bool shared_in_folder(Arena *arena, const char *model_path, const Names *names,
                             const struct stat *side) {
    const char *folder = path_folder(arena, model_path);
    Arena *scratch = arena_new(arena);
    vec_each(name, names) {
        if (!text_equal(*name, basename(model_path)) && may_refer_to(scratch, folder, *name, side))
            return true;
        arena_reset(scratch);
    }
    return false;
}

static bool shared_with_input(const Source *input, const struct stat *model, const struct stat *side) {
    if (!input || (input->model_file && same_file(&input->model_file->status, model)))
        return false;
    vec_each(file, &input->files)
        if (same_file(&(*file)->status, side))
            return true;
    return false;
}

const char *side_file_owned(Arena *arena, const char *model_path, const Source *input) {
    struct stat model, side;
    Locations locations;
    if (lstat(model_path, &model) || !S_ISREG(model.st_mode) || model.st_nlink > 1)
        return NULL;
    Names names = list_folder(arena, path_folder(arena, model_path));
    if (!has_side_name(&names, basename(model_path)) || !side_file_locations(arena, model_path, &locations) ||
        !locations.count || !is_side_name_of(locations.items[0], basename(model_path)))
        return NULL;
    const char *path = arena_printf(arena, "%s/%s", path_folder(arena, model_path), locations.items[0]);
    bool owned = !lstat(path, &side) && S_ISREG(side.st_mode) && side.st_nlink == 1 &&
                 !shared_with_input(input, &model, &side) &&
                 !shared_in_folder(arena, model_path, &names, &side);
    return owned ? path : NULL;
}

typedef struct {
    const MappedFile *file;
    size_t offset;
} Comparison;

static bool block_matches(void *context, Span block) {
    Comparison *comparison = context;
    Span part = {comparison->file->bytes.data + comparison->offset, block.size};
    bool matches = !memcmp(part.data, block.data, block.size);
    mapping_release(comparison->file, part);
    comparison->offset += block.size;
    return matches;
}

bool side_file_holds(const char *path, const Image *image, const Source *input) {
    Error ignored = {image->arena, NULL};
    Comparison comparison = {file_map(image->arena, path, &ignored), 0};
    return comparison.file && comparison.file->bytes.size == image->size &&
           image_stream(image, input, block_matches, &comparison, &ignored);
}
