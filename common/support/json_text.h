// Text as a JSON string. Only programs call this: Debian's static Jansson cannot go into a shared library.
#pragma once

#include <jansson.h>

// Names need not be UTF-8, as JSON must. Such text has its high bytes written as \xNN. NULL gives JSON's
// null.
json_t *json_text(const char *chars);
