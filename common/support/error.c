#include "support/error.h"

#include "support/text.h"

bool fail(Error *error, const char *format, ...) {
    if (error->message)
        return false;
    va_list args;
    va_start(args, format);
    error->message = text_printable(error->arena, arena_vprintf(error->arena, format, args));
    va_end(args);
    return false;
}
