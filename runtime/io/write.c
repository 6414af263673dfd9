// Decides where a model's data goes, and writes it to drafts, a stream or memory.
#include <errno.h>
#include <inttypes.h>

#include "io/delivery.h"
#include "io/encode.h"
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

static bool write_failed(Writer *writer) {
    return fail(writer->error, "cannot write: %s", strerror(errno));
}

static bool write_block(void *context, Span block) {
    Writer *writer = context;
    if (!draft_write(writer->draft, block))
        return write_failed(writer);
    writer->written += block.size;
    if (writer->options->progress)
        writer->options->progress(writer->options->context, writer->written, writer->total);
    return true;
}

static bool write_image(Writer *writer, const Image *image, Draft *draft) {
    writer->draft = draft;
    return draft ? image_stream(image, writer->model->source, write_block, writer, writer->error)
                 : write_failed(writer);
}

static bool write_drafts(Writer *writer, Delivery *delivery) {
    const Destination *main = &delivery->main;
    const char *earlier = side_file_owned(delivery->arena, main->path, writer->model->source);
    if (!encode_for_file(writer, main->path, earlier))
        return false;
    if (writer->side_path == earlier) {
        writer->written = writer->side.size;
        delivery->kept_side = earlier;
    } else {
        delivery->stale_side = earlier;
    }
    if (writer->side_path && !delivery->kept_side) {
        const char *path = arena_strdup(delivery->arena, writer->side_path);
        delivery->side_draft = destination_open_beside(delivery->arena, main, path);
        if (!write_image(writer, &writer->side, delivery->side_draft))
            return false;
    }
    delivery->main_draft = destination_open(delivery->arena, main);
    return write_image(writer, &writer->main, delivery->main_draft);
}

static bool write_stream(Writer *writer, const Destination *stream) {
    if (writer->options->placement == DATA_EXTERNAL)
        return fail(writer->error, "external data needs a regular file as the output");
    return encode_inline(writer) &&
           write_image(writer, &writer->main, destination_open(writer->arena, stream)) &&
           (draft_finish(writer->draft) || write_failed(writer));
}

bool delivery_write_model(Delivery *delivery, const WriteOptions *options, uint64_t *size, Error *error) {
    Error cause = {error->arena, NULL};
    Writer writer = writer_new(delivery->model, options, &cause);
    bool written =
        delivery->main.is_stream ? write_stream(&writer, &delivery->main) : write_drafts(&writer, delivery);
    *size = writer.total;
    arena_free(writer.arena);
    return written || fail(error, "%s: %s", delivery->main.given, cause.message);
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
