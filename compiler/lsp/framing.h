// Messages on a stream, each after a header that gives its length.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "support/arena.h"

// False at the end of the stream. `message` is NULL, with a `problem`, if the body is not JSON.
bool read_message(Arena *scratch, FILE *in, json_t **message, json_error_t *problem);
bool write_message(FILE *out, const json_t *message);
