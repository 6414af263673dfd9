// The files that a model is read from, mapped for as long as the model lives.
#pragma once

#include "graph/graph.h"
#include "onnx-ml.pb-c.h"
#include "support/error.h"

typedef struct ByteSpan Span;

// A quantization annotation of the main graph, with its names resolved. A value is NULL if there is none.
typedef struct {
    const Onnx__TensorAnnotation *origin;
    Value *tensor, **parameters;
} Annotation;

typedef struct Source {
    Arena *arena;
    const Onnx__ModelProto *origin;
    const MappedFile *model_file; // NULL for a model in memory
    const char *folder;           // of external data, or NULL
    const char *blob_folder;      // where the model lies once symbolic links are followed, or NULL
    Map side_files;               // by location
    Vec(MappedFile *) files;      // by address
    Vec(Annotation) annotations;
    uint64_t size;
} Source;

// Maps a regular file until `arena` is freed. The error is the cause alone, without the path.
MappedFile *file_map(Arena *arena, const char *path, Error *error);
bool same_file(const struct stat *a, const struct stat *b);
// Why these bytes stand in for a file that was never fetched, or NULL.
const char *placeholder_fault(Span bytes);
bool span_holds(Span bytes, size_t offset, const char *text);

const char *path_folder(Arena *arena, const char *path);
// With all symbolic links followed; NULL, with errno set, if there is no such file.
const char *path_resolved(Arena *arena, const char *path);

Source *source_new(Arena *arena);
bool source_open_model(Source *source, const char *path, Error *error);
// The file at a tensor's `location`, which must lie within the model's folder.
const MappedFile *source_side_file(Source *source, const char *location, Error *error);
// The file that `address` points into, or NULL.
const MappedFile *source_file_at(const Source *source, const void *address);
