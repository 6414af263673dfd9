#include "io/folder.h"

#include <errno.h>
#include <fts.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "io/draft.h"
#include "io/side_files.h"
#include "support/text.h"

enum { COPY_STEP = 4 << 20 };

typedef struct {
    const char *name; // within the folder
    struct stat status;
    bool is_model;
    bool serves_model, serves_other; // as external data
} Entry;

struct Folder {
    Arena *arena;
    const char *input, *output;
    const char *workshop; // a private folder beside the output; "" until it is made
    const char *draft;    // within that, or NULL
    Vec(Entry) entries;   // a folder comes before what it holds
    Vec(const char *) models;
};

bool path_is_folder(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(void *walk) {
    fts_close(walk);
}

static bool add_entry(Folder *folder, const FTSENT *found, Error *error) {
    const char *shown = text_printable(folder->arena, found->fts_path);
    if (found->fts_info != FTS_F && found->fts_info != FTS_D)
        return fail(error, "%s: %s", shown,
                    found->fts_info == FTS_DC       ? "a link leads back to a folder that holds it"
                    : found->fts_info == FTS_SLNONE ? "a link leads nowhere"
                    : found->fts_errno              ? strerror(found->fts_errno)
                                                    : "not a regular file");
    const char *name = found->fts_path + strlen(folder->input), *suffix = strrchr(found->fts_name, '.');
    Entry entry = {.name = arena_strdup(folder->arena, name + strspn(name, "/")),
                   .status = *found->fts_statp};
    // Hidden files such as ._model.onnx belong to other programs.
    entry.is_model =
        found->fts_info == FTS_F && *found->fts_name != '.' && suffix && !strcasecmp(suffix, ".onnx");
    vec_push(folder->arena, &folder->entries, entry);
    if (entry.is_model)
        vec_push(folder->arena, &folder->models, entry.name);
    return true;
}

static bool list_entries(Folder *folder, Error *error) {
    FTS *walk = fts_open((char *[]){(char *)folder->input, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return fail(error, "%s: %s", folder->input, strerror(errno));
    arena_defer(folder->arena, close_walk, walk);
    for (const FTSENT *found; (errno = 0, found = fts_read(walk));)
        if (found->fts_info != FTS_DP && !add_entry(folder, found, error))
            return false;
    if (errno)
        return fail(error, "%s: %s", folder->input, strerror(errno));
    return folder->models.count || fail(error, "%s: the folder has no .onnx file", folder->input);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_workshop(void *folder) {
    nftw(((Folder *)folder)->workshop, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static int stop_at_contents(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)path, (void)status;
    return place->level > 0 || kind != FTW_D;
}

static bool cannot_write_in(const Folder *folder, const char *name, Error *error) {
    return fail(error, "%s%s%s: cannot write: %s", folder->output, *name ? "/" : "",
                text_printable(folder->arena, name), strerror(errno));
}

static bool open_draft(Folder *folder, Error *error) {
    if (nftw(folder->output, stop_at_contents, 1, FTW_PHYS) > 0)
        return fail(error, "%s: the output of a folder must be a new or empty folder", folder->output);
    const char *name = basename(arena_strdup(folder->arena, folder->output));
    if (text_equal(name, ".") || text_equal(name, ".."))
        return fail(error, "%s: the output folder is replaced as a whole, so name it from outside",
                    folder->output);
    char *workshop =
        arena_printf(folder->arena, "%s/.fuseopt-XXXXXX", path_folder(folder->arena, folder->output));
    arena_defer(folder->arena, remove_workshop, folder);
    if (!mkdtemp(workshop))
        return cannot_write_in(folder, "", error);
    folder->workshop = workshop;
    folder->draft = arena_printf(folder->arena, "%s/draft", workshop);
    vec_each(entry, &folder->entries)
        if (S_ISDIR(entry->status.st_mode) &&
            mkdir(folder_draft_path(folder, entry->name), (entry->status.st_mode & 0777) | S_IRWXU))
            return cannot_write_in(folder, entry->name, error);
    return true;
}

Folder *folder_open(Arena *arena, const char *input, const char *output, Error *error) {
    Folder *folder = NEW(arena, Folder);
    *folder = (Folder){.arena = arena, .input = input, .output = output, .workshop = ""};
    return list_entries(folder, error) && (!output || open_draft(folder, error)) ? folder : NULL;
}

const char *folder_model(const Folder *folder, size_t index) {
    return index < folder->models.count ? folder->models.items[index] : NULL;
}

const char *folder_draft_path(const Folder *folder, const char *name) {
    return folder->draft ? arena_printf(folder->arena, "%s/%s", folder->draft, name) : NULL;
}

static void note_side_files(Folder *folder, const Entry *user, Arena *arena) {
    const char *path = arena_printf(arena, "%s/%s", folder->input, user->name), *previous = "";
    Locations locations = {0};
    side_file_locations(arena, path, &locations);
    vec_each(location, &locations) {
        struct stat side;
        if (!text_equal(*location, previous) &&
            !stat(arena_printf(arena, "%s/%s", path_folder(arena, path), *location), &side))
            vec_each(entry, &folder->entries)
                *(user->is_model ? &entry->serves_model : &entry->serves_other) |=
                    same_file(&entry->status, &side);
        previous = *location;
    }
}

static bool copy_file(const Folder *folder, const Entry *entry, Arena *arena, Error *error) {
    Error cause = {folder->arena, NULL};
    const char *path = arena_printf(arena, "%s/%s", folder->input, entry->name);
    const MappedFile *file = file_map(arena, path, &cause);
    if (!file)
        return fail(error, "%s: %s", text_printable(arena, path), cause.message);
    Draft *draft = draft_open(arena, folder_draft_path(folder, entry->name));
    bool written = draft && !fchmod(draft->fd, (entry->status.st_mode & 0777) | S_IWUSR);
    for (size_t done = 0; written && done < file->bytes.size; done += COPY_STEP) {
        size_t left = file->bytes.size - done;
        Span part = {file->bytes.data + done, left < COPY_STEP ? left : COPY_STEP};
        written = draft_write(draft, part);
        mapping_release(file, part);
    }
    if (!written || !draft_finish(draft))
        return cannot_write_in(folder, entry->name, error);
    draft_keep(draft);
    return true;
}

bool folder_copy_rest(Folder *folder, Error *error) {
    if (!folder->draft)
        return true;
    Arena *scratch = arena_new(folder->arena);
    vec_each(entry, &folder->entries)
        if (S_ISREG(entry->status.st_mode)) {
            note_side_files(folder, entry, scratch);
            arena_reset(scratch);
        }
    vec_each(entry, &folder->entries) {
        bool is_needed = !entry->is_model && (!entry->serves_model || entry->serves_other);
        if (S_ISREG(entry->status.st_mode) && is_needed && !copy_file(folder, entry, scratch, error))
            return false;
        arena_reset(scratch);
    }
    return true;
}

bool folder_spares(const Folder *folder, const char *path, Error *error) {
    struct stat file, parent, output;
    bool exists = !stat(path, &file);
    vec_each(entry, &folder->entries)
        if (exists && same_file(&entry->status, &file))
            return fail(error, "%s: writing there would overwrite a file of the input", path);
    if (folder->output && !stat(folder->output, &output) &&
        !stat(path_folder(folder->arena, path), &parent) && same_file(&output, &parent))
        return fail(error, "%s: the output folder holds only what the input does", path);
    return true;
}

bool folder_commit(Folder *folder, Delivery *companion, Error *error) {
    if (folder->draft && rename(folder->draft, folder->output))
        return cannot_write_in(folder, "", error);
    if (delivery_commit(companion, error))
        return true;
    if (folder->draft)
        rename(folder->output, folder->draft);
    return false;
}
