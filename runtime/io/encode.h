// From the graph to protobuf-c's messages. Messages lie in the encoder's arena; the strings and tensor bytes
// that they point to are the model's.
#pragma once

#include "io/image.h"
#include "io/layout.h"

typedef struct {
    Model *model;
    Arena *arena;
    Error *error;
    Image *side;          // takes the large initializers, or NULL to keep all inline
    const char *location; // of the side file
} Encoder;

// A message that starts as a copy of `origin`, or empty if that is NULL.
void *encode_from(Encoder *encoder, const ProtobufCMessageDescriptor *type, const void *origin);
Onnx__StringStringEntryProto *encode_entry(Encoder *encoder, const char *key, const char *value);

bool tensor_is_sparse(const Tensor *tensor);
Onnx__TensorProto *encode_initializer(Encoder *encoder, const Tensor *tensor, const char *name);
Onnx__SparseTensorProto *encode_sparse_tensor(Encoder *encoder, const Tensor *tensor, const char *name);
Onnx__AttributeProto *encode_attr(Encoder *encoder, const Attr *attr);
Onnx__ValueInfoProto *encode_value_info(Encoder *encoder, const char *name, const Declared *declared);
Onnx__GraphProto *encode_subgraph(Encoder *encoder, Graph *graph);

// Adds the whole model to `image`.
bool encode_model(Encoder *encoder, const Layout *layout, Image *image);
