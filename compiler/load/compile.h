// From files to a finished Program. Each of these is false after reporting errors.
#pragma once

#include "compiler/ir/program.h"

// Unless it is wanted `whole`, the library's files are only there to be imported.
bool load_library(Program *program, const char *folder, bool whole);
// A file, or the .fuse files below a folder.
Sources read_sources(Program *program, const char *path);
bool load_path(Program *program, const char *path);
bool load_source(Program *program, Source *source);
// Runs every pass from declare to lower.
bool compile(Program *program);
