#include "io/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd"

enum { SEND_STEP = 8 << 20 };

static void discard(void *resource) {
    Draft *draft = resource;
    if (draft->fd >= 0)
        close(draft->fd);
    if (draft->named)
        unlink(draft->path);
}

static Draft *draft_new(Arena *arena, const char *path) {
    Draft *draft = NEW(arena, Draft);
    *draft = (Draft){.path = path, .fd = -1};
    arena_defer(arena, discard, draft);
    return draft;
}

Draft *draft_open(Arena *arena, const char *path) {
    Draft *draft = draft_new(arena, path);
    if (!access(DESCRIPTORS, X_OK))
        draft->fd = open(path_folder(arena, path), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (draft->fd < 0) {
        draft->fd = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        draft->named = draft->fd >= 0;
    }
    return draft->fd < 0 ? NULL : draft;
}

Draft *draft_open_stream(Arena *arena, const char *path, int descriptor) {
    Draft *draft = draft_new(arena, NULL);
    draft->fd =
        descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return draft->fd < 0 ? NULL : draft;
}

bool draft_write(Draft *draft, Span bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = write(draft->fd, bytes.data + done, bytes.size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EAGAIN) // a stream that we inherited
            poll(&(struct pollfd){.fd = draft->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    // The disk works while we do, so that the sync has little left to wait for.
    if (draft->synced && (draft->unsent += bytes.size) >= SEND_STEP) {
        sync_file_range(draft->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        draft->unsent = 0;
    }
    return true;
}

bool draft_finish(Draft *draft) {
    if (!draft)
        return true;
    if (draft->path && !draft->named) {
        char link[sizeof DESCRIPTORS + 16];
        snprintf(link, sizeof link, DESCRIPTORS "/%d", draft->fd);
        if (linkat(AT_FDCWD, link, AT_FDCWD, draft->path, AT_SYMLINK_FOLLOW))
            return false;
        draft->named = true;
    }
    if (draft->synced && fsync(draft->fd) && errno != EINVAL) // which says that this file system never syncs
        return false;
    int fd = draft->fd;
    draft->fd = -1;
    return !close(fd); // a network file system reports a full disk here
}

void draft_keep(Draft *draft) {
    if (draft)
        draft->named = false;
}
