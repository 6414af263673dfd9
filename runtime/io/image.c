#include "io/image.h"

#include <errno.h>
#include <string.h>

#include "io/wire.h"

enum {
    LARGE_PIECE = 1024,
    ROOM = 64 << 10,
    BLOCK = 256 << 10, // stays in the cache between the read and the write
};

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *data) {
    image_add((Image *)buffer, data, size);
}

Image image_new(Arena *arena) {
    return (Image){.buffer = {append}, .arena = arena};
}

void image_add(Image *image, const void *data, size_t size) {
    if (!size)
        return;
    image->size += size;
    if (size >= LARGE_PIECE) {
        vec_push(image->arena, &image->pieces, (Span){data, size});
        return;
    }
    bool fits = image->room_left >= size;
    if (!fits)
        image->room = arena_alloc(image->arena, image->room_left = ROOM, 1);
    if (!fits || vec_last(&image->pieces).data + vec_last(&image->pieces).size != image->room)
        vec_push(image->arena, &image->pieces, (Span){image->room, 0});
    memcpy(image->room, data, size);
    vec_last(&image->pieces).size += size;
    image->room += size;
    image->room_left -= size;
}

void image_pad(Image *image, size_t alignment) {
    static const uint8_t ZEROS[4096];
    for (size_t gap; (gap = (alignment - image->size % alignment) % alignment);)
        image_add(image, ZEROS, gap < sizeof ZEROS ? gap : sizeof ZEROS);
}

void image_add_header(Image *image, uint32_t field, uint64_t size) {
    uint8_t header[11] = {(uint8_t)(field << 3 | WIRE_BYTES)}; // the fields that come here are below 16
    size_t length = 1;
    for (; size >= 0x80; size >>= 7)
        header[length++] = (uint8_t)size | 0x80;
    header[length++] = (uint8_t)size;
    image_add(image, header, length);
}

void image_add_field(Image *image, uint32_t field, const void *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    image_add_header(image, field, size);
    uint8_t small[LARGE_PIECE];
    if (size < LARGE_PIECE)
        image_add(image, small, protobuf_c_message_pack(message, small));
    else
        protobuf_c_message_pack_to_buffer(message, &image->buffer);
}

static bool fetch(uint8_t *into, Span part, const MappedFile *file, Error *error) {
    return mapping_read(file, part, into) ||
           fail(error, "the input can no longer be read: %s", errno ? strerror(errno) : "it has shrunk");
}

bool image_stream(const Image *image, const Source *source, BlockTaker take, void *context, Error *error) {
    size_t capacity = image->size < BLOCK ? image->size : BLOCK, filled = 0;
    uint8_t *block = arena_alloc(image->arena, capacity, 1);
    vec_each(piece, &image->pieces) {
        const MappedFile *file = source_file_at(source, piece->data);
        for (size_t done = 0; done < piece->size;) {
            size_t count = piece->size - done < capacity - filled ? piece->size - done : capacity - filled;
            if (!fetch(block + filled, (Span){piece->data + done, count}, file, error))
                return false;
            done += count;
            filled = (filled + count) % capacity;
            if (!filled && !take(context, (Span){block, capacity}))
                return false;
        }
    }
    return !filled || take(context, (Span){block, filled});
}
