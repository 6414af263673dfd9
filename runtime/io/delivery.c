// Checks where a run's files go, and puts them in place so that a failure at any point leaves the earlier
// ones.
#include "io/delivery.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "io/side_files.h"
#include "support/text.h"

bool cannot_write(const Destination *destination, Error *error) {
    return fail(error, "%s: cannot write: %s", destination->given, strerror(errno));
}

static bool spares_input(const Source *source, const Destination *destination, bool may_replace_model,
                         Error *error) {
    for (size_t i = 0; source && i < source->files.count; i++) {
        const MappedFile *file = source->files.items[i];
        bool is_model = source->model_file && same_file(&file->status, &source->model_file->status);
        if (destination_is(destination, &file->status) && !(is_model && may_replace_model))
            return fail(error, "%s: writing there would overwrite the input's %s", destination->given,
                        is_model ? "model file" : "external data");
    }
    return true;
}

static bool keep_apart(Arena *arena, const Destination *main, const Destination *companion, Error *error) {
    if (!main->path || !companion->path)
        return true;
    if (destinations_collide(arena, main, companion))
        return fail(error, "%s: writing there would overwrite the output model", companion->given);
    if (is_side_name_of(basename(companion->path), basename(main->path)) &&
        destinations_share_folder(arena, main, companion))
        return fail(error, "%s: writing there would overwrite the output's external data", companion->given);
    return true;
}

bool delivery_open_companion(Delivery *delivery, int *descriptor, Error *error) {
    if (delivery->companion.path && !delivery->companion_draft &&
        !(delivery->companion_draft = destination_open(delivery->arena, &delivery->companion)))
        return cannot_write(&delivery->companion, error);
    *descriptor = delivery->companion_draft ? delivery->companion_draft->fd : -1;
    return true;
}

Delivery *delivery_new(Model *model, const char *path, const char *companion_path, Error *error) {
    Arena *arena = arena_new(model->arena);
    Delivery *delivery = NEW(arena, Delivery);
    *delivery = (Delivery){.model = model, .arena = arena};
    Destination *main = &delivery->main, *companion = &delivery->companion;
    if (path)
        *main = destination_of(arena, path, false);
    if (companion_path)
        *companion = destination_of(arena, companion_path, true);
    // A file is opened now, to fail early. Opening a pipe would wait for its reader.
    if (spares_input(model->source, main, !main->is_stream, error) &&
        spares_input(model->source, companion, false, error) && keep_apart(arena, main, companion, error) &&
        (companion->is_stream || delivery_open_companion(delivery, &(int){0}, error)))
        return delivery;
    arena_free(arena);
    return NULL;
}

// Not every file system can sync a folder, and the files' own syncs have shown any fault of the disk.
static void sync_path(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

static bool place_model(Delivery *delivery) {
    Draft *draft = delivery->main_draft;
    const char *folder = path_folder(delivery->arena, delivery->main.path);
    if (delivery->kept_side)
        sync_path(delivery->kept_side);
    if (draft->synced && delivery->side_draft) // its name must last if the model that refers to it does
        sync_path(folder);
    if (rename(draft->path, delivery->main.path))
        return false;
    draft_keep(draft);
    draft_keep(delivery->side_draft);
    if (delivery->stale_side) {
        sync_path(folder);
        unlink(delivery->stale_side);
    }
    return true;
}

static bool exchange(const Draft *draft, const Destination *destination) {
    return !renameat2(AT_FDCWD, draft->path, AT_FDCWD, destination->path, RENAME_EXCHANGE);
}

// The companion goes first, in a way that can be undone: the earlier file takes the draft's name, and is
// removed as the draft would be.
static bool place_files(Delivery *delivery, Error *error) {
    const Destination *companion = &delivery->companion;
    Draft *draft = companion->is_stream ? NULL : delivery->companion_draft;
    bool exchanged = draft && companion->exists && exchange(draft, companion);
    if (draft && !exchanged && rename(draft->path, companion->path))
        return cannot_write(companion, error);
    if (!delivery->main_draft || place_model(delivery))
        return true;
    cannot_write(&delivery->main, error);
    if (exchanged)
        exchange(draft, companion);
    else if (draft && !companion->exists)
        unlink(companion->path);
    return false;
}

bool delivery_commit(Delivery *delivery, Error *error) {
    if (!draft_finish(delivery->side_draft) || !draft_finish(delivery->main_draft))
        return cannot_write(&delivery->main, error);
    if (!draft_finish(delivery->companion_draft))
        return cannot_write(&delivery->companion, error);
    return place_files(delivery, error);
}

void delivery_free(Delivery *delivery) {
    if (delivery)
        arena_free(delivery->arena);
}

bool model_write_file(Model *model, const char *path, const WriteOptions *options, uint64_t *size,
                      Error *error) {
    Delivery *delivery = delivery_new(model, path, NULL, error);
    bool written =
        delivery && delivery_write_model(delivery, options, size, error) && delivery_commit(delivery, error);
    delivery_free(delivery);
    return written;
}
