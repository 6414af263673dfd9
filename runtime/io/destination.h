// What the path of an output stands for: a file to replace, or a stream to write into.
#pragma once

#include "io/draft.h"

typedef struct {
    const char *given, *path; // as the user wrote it, and what is replaced or opened
    bool exists, is_stream;
    int descriptor; // of this process, if the path names one; else -1
    struct stat status;
} Destination;

// A symbolic link to a regular file is itself replaced, unless `through_links`.
Destination destination_of(Arena *arena, const char *path, bool through_links);
bool destination_is(const Destination *destination, const struct stat *file);
bool destinations_share_folder(Arena *arena, const Destination *a, const Destination *b);
// Whether writing both would lose or mix up either.
bool destinations_collide(Arena *arena, const Destination *a, const Destination *b);

// The stream, or a draft beside the file. Both leave the cause of a failure in errno.
Draft *destination_open(Arena *arena, const Destination *destination);
// A draft at `path` that is no more widely readable than the destination, and is synced if that exists.
Draft *destination_open_beside(Arena *arena, const Destination *destination, const char *path);
