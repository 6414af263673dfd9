// A folder of models and other files, and the new one that is made from it.
#pragma once

#include "io/io.h"

typedef struct Folder Folder;

bool path_is_folder(const char *path);

// Lists `input`, following links, and makes its subfolders in a draft beside `output`. That must not exist,
// or be empty; if it is NULL nothing is written. The draft goes with the arena, unless it is committed.
Folder *folder_open(Arena *arena, const char *input, const char *output, Error *error);
// The path of the `index`th .onnx file within the folder, in the order of their names; NULL past the last.
const char *folder_model(const Folder *folder, size_t index);
// Where that path is in the draft; NULL if nothing is written.
const char *folder_draft_path(const Folder *folder, const char *name);
// Copies all files but models and the side files that only they use. Call it first, so that new side files
// get names that are free.
bool folder_copy_rest(Folder *folder, Error *error);
// Fails if `path` is a file of the input, or lies in the output.
bool folder_spares(const Folder *folder, const char *path, Error *error);
// Renames the draft, and then commits `companion`. If that fails, the draft is taken back.
bool folder_commit(Folder *folder, Delivery *companion, Error *error);
