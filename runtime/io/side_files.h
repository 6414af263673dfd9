// The side files of an output. None is ever overwritten: new data goes to a name that is free, one rename of
// the model switches to it, and only then is the earlier side file removed.
#pragma once

#include "io/image.h"
#include "io/wire.h"

// MODEL.data, or MODEL.1.data and so on if that exists.
const char *side_file_free_path(Arena *arena, const char *model_path);
// Whether a file's name is one of those.
bool is_side_name_of(const char *name, const char *model_name);
// The side file that belongs to the model now at `model_path` and to no other, or NULL. It has one of the
// names above, and neither the input nor another model in the folder refers to it.
const char *side_file_owned(Arena *arena, const char *model_path, const Source *input);
// The `location`s of the external data in a model file. False if it cannot be read. Of a damaged one, or a
// file of another kind, those before the damage are given.
bool side_file_locations(Arena *arena, const char *path, Locations *locations);
bool side_file_holds(const char *path, const Image *image, const Source *input);
