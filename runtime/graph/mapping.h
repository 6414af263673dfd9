// Files that are mapped into memory, and how to read them without keeping their pages.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

struct ByteSpan {
    const uint8_t *data;
    size_t size;
};

typedef struct {
    struct ByteSpan bytes;
    int fd; // -1 if the file is only mapped
    struct stat status;
} MappedFile;

// Gives back the memory that reading `part` of a mapped file took. It stays readable. `file` may be NULL.
void mapping_release(const MappedFile *file, struct ByteSpan part);
// Copies `part`, and leaves no page of it mapped. The cause of a failure is in errno, which is 0 if the file
// has shrunk.
bool mapping_read(const MappedFile *file, struct ByteSpan part, uint8_t *into);
