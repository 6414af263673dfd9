// Writes generated C, and formatted sources, to disk.
#pragma once

#include "compiler/emit/emit.h"
#include "support/error.h"

// Writes each file whole or not at all, and leaves it untouched if it would not change. Parts that an earlier
// run wrote, and this one does not, are removed.
bool write_sources(Program *program, EmitOptions options, const char *folder, Error *error);
// Removes the folder of parts that write_sources made.
void remove_parts(Arena *arena, const char *folder);
// Writes a make rule that says which .fuse files the C depends on.
bool write_dependencies(Program *program, const char *folder, const char *path, Error *error);
// Replaces the file, or the one that it links to, whole or not at all.
bool replace_source(const char *path, const char *text, Error *error);
