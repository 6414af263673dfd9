// What the parts of the reader share. Each function that can fail leaves its cause in `error`.
#pragma once

#include "io/wire.h"

enum { MAX_ATTRIBUTES = 4096 }; // of one node or function

typedef struct {
    Model *model;
    Source *source;
    Error *error;
    Scanner scanner;
    Arena *scratch;
    // Lasts as long as the model. It is apart from the nodes, so that walks over them touch less memory.
    Arena *texts;
    // The message in hand lies in `scratch`: its contents must be copied, and it cannot be an origin.
    bool transient;
    bool may_be_unsorted;        // a node has read a later value, or an outer one
    const OpsetImports *imports; // of the root graph being read
    Map *function_names;         // the value names under that root, if it is a function
} Reader;

static inline const char *or_empty(const char *text) {
    return text ? text : "";
}

// "" for both spellings of the standard domain.
const char *read_domain(const char *domain);
// Scans and unpacks one message, leaving each tensor's bytes, inline or external, in its raw_data.
void *read_message(Reader *reader, const ProtobufCMessageDescriptor *type, Span bytes);
// These make part of the message in hand last as long as the model.
const void *read_array(Reader *reader, const void *items, size_t count, size_t size);
const char *read_text(Reader *reader, const char *text);
const void *read_origin(const Reader *reader, const void *message);

bool attach_tensor_data(Reader *reader, ProtobufCMessage *message);
const Tensor *read_tensor(Reader *reader, const Onnx__TensorProto *proto);
// A sparse tensor is opaque: it has no element type and no data.
const Tensor *read_sparse_tensor(Reader *reader, const Onnx__SparseTensorProto *proto);
// Like tensor_equal, but it also compares strings and sparse tensors.
bool tensors_are_alike(Reader *reader, const Tensor *a, const Tensor *b);
// What a Constant node's attribute holds; NULL for a sparse value.
const Tensor *read_constant(Reader *reader, const Attr *attr);

typedef struct {
    const Attr *items;
    size_t count;
} Attrs;

// The list lasts until the next message is read.
bool read_attrs(Reader *reader, const Onnx__NodeProto *proto, Attrs *attrs);
// A node and, apart from it, its attributes. `known` keeps those that later nodes may repeat.
const Onnx__NodeProto *read_node_message(Reader *reader, Map *known, Span bytes, Attrs *attrs);
// Subgraphs are left for the caller to read.
bool read_attr(Reader *reader, const Onnx__AttributeProto *proto, Attr *attr);
// NULL for a value_info that says nothing.
Declared *read_declared(Reader *reader, const Onnx__ValueInfoProto *proto);

bool read_main_graph(Reader *reader, const Onnx__GraphProto *proto);
bool read_function_body(Reader *reader, Function *function, const Onnx__FunctionProto *proto);
