// ONNX files to models and back. Nothing outside this folder knows protobuf.
#pragma once

#include "graph/graph.h"
#include "support/error.h"

// Fill a model fresh from model_new, whose operators are already declared. On success its graphs are sorted
// and its nodes bound. Weights stay in the files, which are mapped until the model's arena is freed.
bool model_read_file(Model *model, const char *path, Error *error);
// `bytes` must outlive the model. External data is looked for in `folder`, and refused if that is NULL.
bool model_read_memory(Model *model, const void *bytes, size_t size, const char *folder, Error *error);
// The bytes of the input, with the external data that it refers to.
uint64_t model_input_size(const Model *model);

// Lowers the IR version to `ir` if it is higher, dropping the annotations that the older one lacks. Fails,
// with the cause and nothing changed, if it cannot hold the rest. Call it last: opset_settle may raise the
// version.
bool ir_lower(Model *model, int ir, Error *error);

typedef enum { DATA_AUTO, DATA_INLINE, DATA_EXTERNAL } DataPlacement;

typedef struct {
    DataPlacement placement;
    void (*progress)(void *context, uint64_t written, uint64_t total); // or NULL
    void *context;
} WriteOptions;

// The files of one run: a model, and a companion such as a report. No earlier file changes until they are
// committed, and then all do or none.
typedef struct Delivery Delivery;

// Either path may be NULL. Refuses paths that collide, or that name a file which the model was read from;
// only the new model may replace the old.
Delivery *delivery_new(Model *model, const char *path, const char *companion_path, Error *error);
// Graphs must be sorted, and all standard nodes at the model's opset. Unnamed values get names, and the
// domains in use get imports. `size` receives the bytes written, external data included.
bool delivery_write_model(Delivery *delivery, const WriteOptions *options, uint64_t *size, Error *error);
// Gives the descriptor to write the companion to, or -1 if there is none.
bool delivery_open_companion(Delivery *delivery, int *descriptor, Error *error);
bool delivery_commit(Delivery *delivery, Error *error);
// Discards what was not committed. Takes NULL.
void delivery_free(Delivery *delivery);

// Delivers a model alone.
bool model_write_file(Model *model, const char *path, const WriteOptions *options, uint64_t *size,
                      Error *error);
// All data inline, in the model's arena.
bool model_write_memory(Model *model, const void **bytes, size_t *size, Error *error);
