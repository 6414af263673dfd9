#include "support/json_text.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(const char *chars) {
    if (!chars)
        return json_null();
    json_t *string = json_string(chars);
    char *escaped = string ? NULL : malloc(4 * strlen(chars) + 1), *end = escaped;
    if (!escaped)
        return string;
    for (const unsigned char *c = (const unsigned char *)chars; *c; c++)
        end += *c < 0x80 ? sprintf(end, "%c", *c) : sprintf(end, "\\x%02x", *c);
    string = json_stringn(escaped, (size_t)(end - escaped));
    free(escaped);
    return string;
}
