#include "graph/mapping.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Touching one byte can map a whole huge page of the file cache, so the release reaches as far around the
// part. The tiniest are passed over: they are many, and lie together.
void mapping_release(const MappedFile *file, struct ByteSpan part) {
    enum { HUGE_PAGE = 2 << 20, TINY = 1024 };
    if (!file || part.size < TINY)
        return;
    size_t offset = (size_t)(part.data - file->bytes.data);
    if (offset >= file->bytes.size)
        return;
    size_t first = offset / HUGE_PAGE * HUGE_PAGE,
           end = (offset + part.size) / HUGE_PAGE * HUGE_PAGE + HUGE_PAGE;
    madvise((void *)(file->bytes.data + first), (end < file->bytes.size ? end : file->bytes.size) - first,
            MADV_DONTNEED);
}

bool mapping_read(const MappedFile *file, struct ByteSpan part, uint8_t *into) {
    if (!file || file->fd < 0) {
        memcpy(into, part.data, part.size);
        mapping_release(file, part);
        return true;
    }
    for (size_t done = 0; done < part.size;) {
        errno = 0;
        ssize_t count = pread(file->fd, into + done, part.size - done, part.data + done - file->bytes.data);
        if (count > 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}
