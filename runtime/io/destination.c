#include "io/destination.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/text.h"

enum { MAX_LINKS = 40 };

// /proc/PID/fd/N, to which /dev/stdout and its kin lead. It looks like a link, but must not be replaced.
static bool names_a_descriptor(Arena *arena, const char *path) {
    const char *folder = path_resolved(arena, path_folder(arena, path));
    return folder && !strncmp(folder, "/proc/", strlen("/proc/")) && text_equal(basename(folder), "fd");
}

// Where the links at the end of `path` lead, whether or not there is a file.
static const char *end_of_links(Arena *arena, const char *path) {
    char target[PATH_MAX];
    for (int links = 0; links < MAX_LINKS && !names_a_descriptor(arena, path); links++) {
        int length = (int)readlink(path, target, sizeof target);
        if (length <= 0)
            break;
        path = *target == '/' ? arena_strndup(arena, target, (size_t)length)
                              : arena_printf(arena, "%s/%.*s", path_folder(arena, path), length, target);
    }
    return path;
}

static int own_descriptor(Arena *arena, const char *path) {
    const char *folder = path_resolved(arena, path_folder(arena, path));
    const char *own = path_resolved(arena, "/proc/self/fd");
    return folder && own && text_equal(folder, own) ? (int)strtol(basename(path), NULL, 10) : -1;
}

Destination destination_of(Arena *arena, const char *path, bool through_links) {
    const char *end = end_of_links(arena, path);
    Destination destination = {path, through_links ? end : path, .descriptor = -1};
    destination.exists = !stat(path, &destination.status);
    destination.is_stream =
        names_a_descriptor(arena, end) || (destination.exists && !S_ISREG(destination.status.st_mode));
    if (destination.exists)
        destination.descriptor = own_descriptor(arena, end);
    return destination;
}

bool destination_is(const Destination *destination, const struct stat *file) {
    return destination->exists && same_file(&destination->status, file);
}

bool destinations_share_folder(Arena *arena, const Destination *a, const Destination *b) {
    struct stat first, second;
    return !stat(path_folder(arena, a->path), &first) && !stat(path_folder(arena, b->path), &second) &&
           same_file(&first, &second);
}

bool destinations_collide(Arena *arena, const Destination *a, const Destination *b) {
    struct stat null;
    if (a->exists)
        return destination_is(b, &a->status) && (stat("/dev/null", &null) || !destination_is(a, &null));
    return text_equal(basename(a->path), basename(b->path)) && destinations_share_folder(arena, a, b);
}

Draft *destination_open_beside(Arena *arena, const Destination *destination, const char *path) {
    Draft *draft = draft_open(arena, path);
    if (draft && destination->exists) {
        fchmod(draft->fd, destination->status.st_mode & 0777);
        draft->synced = true;
    }
    return draft;
}

// A draft has no name until it is finished, so those of one thread tell themselves apart by their
// destinations.
static const char *temporary_path(Arena *arena, const char *path) {
    const char *folder = path_folder(arena, path), *temporary;
    unsigned number = (unsigned)hash_bytes(path, strlen(path), 0);
    do
        temporary = arena_printf(arena, "%s/.fuseopt-%d-%u.tmp", folder, gettid(), number++);
    while (!lstat(temporary, &(struct stat){0}));
    return temporary;
}

Draft *destination_open(Arena *arena, const Destination *destination) {
    if (destination->is_stream)
        return draft_open_stream(arena, destination->path, destination->descriptor);
    return destination_open_beside(arena, destination, temporary_path(arena, destination->path));
}
