// A file's contents as a list of pieces, so that its size is known, and weights are copied only once: from
// the file that they lie in to the output.
#pragma once

#include "io/source.h"

typedef struct {
    ProtobufCBuffer buffer; // for protobuf-c to pack into
    Arena *arena;
    Vec(Span) pieces;
    uint8_t *room; // for small pieces, which are copied
    size_t room_left;
    uint64_t size;
} Image;

Image image_new(Arena *arena);
// A large piece is not copied, and must outlive the image.
void image_add(Image *image, const void *data, size_t size);
void image_pad(Image *image, size_t alignment);
// The tag and length that open a field holding a message of `size` bytes.
void image_add_header(Image *image, uint32_t field, uint64_t size);
void image_add_field(Image *image, uint32_t field, const void *message);

// Takes a block of the image; false stops the walk.
typedef bool (*BlockTaker)(void *context, Span block);
// Hands over the image in blocks. Parts that lie in `source`'s files are read without being mapped in.
// False if the taker stopped it, or with `error` set if an input can no longer be read.
bool image_stream(const Image *image, const Source *source, BlockTaker take, void *context, Error *error);
