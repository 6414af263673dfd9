#include "compiler/lsp/framing.h"

#include <ctype.h>
#include <stdlib.h>

#include "dsl/source.h"

enum { LONGEST_MESSAGE = 8 * MAX_SOURCE_BYTES };

// The length of the next body, or SIZE_MAX at the end of the stream.
// The name is sought anywhere in its line, which lets the stream recover from a message of a wrong length.
static size_t read_headers(FILE *in) {
    static const char NAME[] = "Content-Length:";
    char line[1024];
    size_t length = SIZE_MAX;
    while (fgets(line, sizeof line, in)) {
        const char *name = strcasestr(line, NAME);
        if (name) {
            const char *digits = name + strlen(NAME) + strspn(name + strlen(NAME), " \t");
            length = isdigit((unsigned char)*digits) ? strtoull(digits, NULL, 10) : SIZE_MAX;
        } else if (!line[strspn(line, "\r\n")] && length <= LONGEST_MESSAGE) {
            return length;
        }
    }
    return SIZE_MAX;
}

bool read_message(Arena *scratch, FILE *in, json_t **message, json_error_t *problem) {
    size_t length = read_headers(in);
    if (length == SIZE_MAX)
        return false;
    char *body = arena_take(scratch, length + 1, 1);
    *message = json_loadb(body, fread(body, 1, length, in), JSON_ALLOW_NUL | JSON_DECODE_ANY, problem);
    return true;
}

bool write_message(FILE *out, const json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT);
    bool written =
        text && fprintf(out, "Content-Length: %zu\r\n\r\n%s", strlen(text), text) >= 0 && !fflush(out);
    free(text);
    return written;
}
