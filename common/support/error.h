// Errors are values: a function that can fail takes an Error and returns false or NULL.
#pragma once

#include <stdbool.h>

#include "support/arena.h"

typedef struct {
    Arena *arena;
    const char *message; // one line, NULL while all is well
} Error;

// Keeps the first message, since later ones follow from it. Always returns false.
bool fail(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
