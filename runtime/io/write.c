// Decides where a model's data goes, and puts the files in place so that a failure at any point leaves the
// earlier ones whole.
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "io/draft.h"
#include "io/encode.h"
#include "io/io.h"
#include "io/side_files.h"
#include "support/text.h"

// Protobuf's limit, less what its C++ parser keeps for itself.
static const uint64_t LARGEST_MODEL = INT32_MAX - 1024;

typedef struct {
    Model *model;
    const WriteOptions *options;
    Arena *arena;
    Error *error;
    Layout layout;
    Image main, side;
    const char *side_path; // NULL while all data is inline
    Draft *draft;          // the one being written
    uint64_t written, total;
} Writer;

static Writer writer_new(Model *model, const WriteOptions *options, Error *error) {
    Arena *arena = arena_new(model->arena);
    return (Writer){model, options, arena, error, .layout = model_lay_out(model, arena)};
}

static bool encode(Writer *writer, const char *side_path) {
    writer->main = image_new(writer->arena);
    writer->side = image_new(writer->arena);
    Encoder encoder = {writer->model, arena_new(writer->arena), writer->error,
                       side_path ? &writer->side : NULL, side_path ? basename(side_path) : NULL};
    bool encoded = encode_model(&encoder, &writer->layout, &writer->main);
    arena_free(encoder.arena);
    writer->side_path = writer->side.size ? side_path : NULL;
    writer->total = writer->main.size + writer->side.size;
    return encoded;
}

static bool check_size(Writer *writer, const char *how) {
    return writer->main.size <= LARGEST_MODEL ||
           fail(writer->error, "the model takes %" PRIu64 " bytes %s, more than protobuf's limit of 2 GiB",
                writer->main.size, how);
}

static bool encode_inline(Writer *writer) {
    return encode(writer, NULL) && check_size(writer, "with its data inline");
}

// An earlier side file with the very same bytes is kept, so that running again gives the same files.
static bool encode_for_file(Writer *writer, const char *path, const char *earlier) {
    DataPlacement placement = writer->options->placement;
    if (placement == DATA_INLINE)
        return encode_inline(writer);
    if (placement == DATA_AUTO && (!encode(writer, NULL) || writer->main.size <= LARGEST_MODEL))
        return !writer->error->message;
    bool unchanged =
        earlier && encode(writer, earlier) && side_file_holds(earlier, &writer->side, writer->model->source);
    return (unchanged || encode(writer, side_file_free_path(writer->arena, path))) &&
           check_size(writer, "without its external data");
}

static bool cannot_write(Writer *writer) {
    return fail(writer->error, "cannot write: %s", strerror(errno));
}

static bool write_block(void *context, Span block) {
    Writer *writer = context;
    if (!draft_write(writer->draft, block))
        return cannot_write(writer);
    writer->written += block.size;
    if (writer->options->progress)
        writer->options->progress(writer->options->context, writer->written, writer->total);
    return true;
}

static bool write_image(Writer *writer, const Image *image, Draft *draft) {
    writer->draft = draft;
    return draft ? image_stream(image, writer->model->source, write_block, writer, writer->error)
                 : cannot_write(writer);
}

// A file that replaces another is no more widely readable than that was.
static Draft *open_like(Writer *writer, const char *path, const struct stat *replaced) {
    Draft *draft = draft_open(writer->arena, path);
    if (draft && replaced)
        fchmod(draft->fd, replaced->st_mode & 0777);
    return draft;
}

static const char *temporary_path(Arena *arena, const char *path) {
    const char *folder = path_folder(arena, path), *temporary;
    unsigned number = 0;
    do
        temporary = arena_printf(arena, "%s/.fuseopt-%d-%d-%u.tmp", folder, getpid(), gettid(), number++);
    while (!lstat(temporary, &(struct stat){0}));
    return temporary;
}

static bool replace_file(Writer *writer, const char *path, const struct stat *replaced) {
    const char *earlier = side_file_owned(writer->arena, path, writer->model->source);
    if (!encode_for_file(writer, path, earlier))
        return false;
    Draft *side = NULL;
    if (writer->side_path == earlier)
        writer->written = writer->side.size;
    else if (writer->side_path &&
             !write_image(writer, &writer->side, side = open_like(writer, writer->side_path, replaced)))
        return false;
    Draft *model = open_like(writer, temporary_path(writer->arena, path), replaced);
    if (!write_image(writer, &writer->main, model))
        return false;
    if ((side && !draft_finish(side)) || !draft_finish(model) || rename(model->path, path))
        return cannot_write(writer);
    draft_keep(model);
    if (side)
        draft_keep(side);
    if (earlier && writer->side_path != earlier)
        unlink(earlier);
    return true;
}

static bool write_stream(Writer *writer, const char *path) {
    if (writer->options->placement == DATA_EXTERNAL)
        return fail(writer->error, "external data needs a regular file as the output");
    return encode_inline(writer) &&
           write_image(writer, &writer->main, draft_open_stream(writer->arena, path)) &&
           (draft_finish(writer->draft) || cannot_write(writer));
}

// /dev/stdout and its kin must not be replaced, even when they stand for a regular file.
static bool names_a_descriptor(Arena *arena, const char *path) {
    const char *folder = path_resolved(arena, path_folder(arena, path));
    return folder && (text_equal(folder, "/dev") || !strncmp(folder, "/proc/", strlen("/proc/")));
}

bool model_write_file(Model *model, const char *path, const WriteOptions *options, uint64_t *size,
                      Error *error) {
    Error cause = {error->arena, NULL};
    Writer writer = writer_new(model, options, &cause);
    struct stat status;
    bool exists = !stat(path, &status);
    bool is_stream = exists && (!S_ISREG(status.st_mode) || names_a_descriptor(writer.arena, path));
    bool written =
        is_stream ? write_stream(&writer, path) : replace_file(&writer, path, exists ? &status : NULL);
    *size = writer.total;
    arena_free(writer.arena);
    return written || fail(error, "%s: %s", path, cause.message);
}

static bool copy_block(void *context, Span block) {
    uint8_t **place = context;
    *place = mempcpy(*place, block.data, block.size);
    return true;
}

bool model_write_memory(Model *model, const void **bytes, size_t *size, Error *error) {
    Writer writer = writer_new(model, NULL, error);
    bool written = encode_inline(&writer);
    if (written) {
        uint8_t *place = arena_alloc(model->arena, *size = writer.main.size, 1);
        *bytes = place;
        written = image_stream(&writer.main, model->source, copy_block, &place, error);
    }
    arena_free(writer.arena);
    return written;
}
