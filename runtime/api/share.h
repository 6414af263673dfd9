// Which of the options concern which model of a folder.
#pragma once

#include "api/settings.h"

// Start one as `{.found.arena = arena}`.
typedef struct {
    Map found;
    Names missed;
} Sharing;

// The settings without those that name an input, a dimension or an output which the model lacks.
Settings *share_of(Sharing *sharing, const Settings *all, const Model *model);
// Something that no model had, as in "an input named 'x'"; or NULL.
const char *share_unclaimed(const Sharing *sharing);
