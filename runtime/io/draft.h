// A file being written. Where the file system allows, it has no name until it is whole, so that not even a
// kill leaves part of it behind.
#pragma once

#include "io/source.h"

typedef struct {
    const char *path;
    int fd;
    bool named;    // at `path`, and to be removed with the arena
    bool synced;   // it is on the disk by the time that it is finished
    size_t unsent; // bytes that the disk has not been asked to take
} Draft;

// All of these leave the cause of a failure in errno. `path` must not exist, and is never overwritten.
Draft *draft_open(Arena *arena, const char *path);
// Writes straight into a device or pipe: through a copy of `descriptor`, unless that is -1.
Draft *draft_open_stream(Arena *arena, const char *path, int descriptor);
bool draft_write(Draft *draft, Span bytes);
// Closes the file, which is then at `path`. It is still removed with the arena unless it is kept.
// Both take NULL.
bool draft_finish(Draft *draft);
void draft_keep(Draft *draft);
