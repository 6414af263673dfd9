// The files of one run, on their way to their places.
#pragma once

#include "io/destination.h"
#include "io/io.h"

struct Delivery {
    Model *model;
    Arena *arena;
    Destination main, companion; // with no path if there is none
    Draft *main_draft, *side_draft, *companion_draft;
    const char *kept_side, *stale_side; // the earlier model's side file, if the new one refers to it, or not
};

// Names the file, and the cause in errno.
bool cannot_write(const Destination *destination, Error *error);
