// A walk over protobuf's wire format, ahead of protobuf-c. It says what is wrong with a damaged file, refuses
// what protobuf-c would crash or stall on, and makes a skeleton: a copy with a Ticket for each tensor's
// bytes.
#pragma once

#include "io/source.h"

typedef struct {
    Span bytes;
    uint32_t field; // of TensorProto: raw_data, or packed floats or doubles, which have the same layout
} Ticket;

enum { FIELD_FLOAT_DATA = 4, FIELD_RAW_DATA = 9, FIELD_DOUBLE_DATA = 10 };
enum { FIELD_NODE_INPUT = 1, FIELD_NODE_OUTPUT, FIELD_NODE_NAME, FIELD_NODE_OP_TYPE, FIELD_NODE_ATTRIBUTE };
enum {
    FIELD_MODEL_GRAPH = 7,
    FIELD_GRAPH_NODE = 1,
    FIELD_GRAPH_INITIALIZER = 5,
    FIELD_GRAPH_VALUE_INFO = 13
};
enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

typedef Vec(Span) Spans;
typedef Vec(const char *) Locations;

typedef struct {
    Arena *arena;           // for the skeleton and the lists
    Arena *keep;            // for copies of small tensors; NULL to make no skeleton
    const MappedFile *file; // or NULL; its pages are released behind the walk
    const uint8_t *start, *released;
    Error *error;

    // The main graph's nodes and value_info are left out of a model's skeleton, to be unpacked one by one.
    Spans nodes, value_infos;
    Locations locations; // of external data, collected when no skeleton is made

    // Of the last message scanned:
    uint8_t *skeleton;
    size_t size, capacity;
    bool has_tensors;
    bool has_extras; // anything that the graph does not model, so that the message must be kept
} Scanner;

// Most nodes are a few names and then any attributes. This gives such a node without its attributes, several
// times as fast as a scan and protobuf-c would; and NULL for any other.
Onnx__NodeProto *wire_plain_node(Arena *arena, Span bytes, Span *attributes);
// Notes that reading has got this far, and gives back the mapped pages behind it.
void wire_pass(Scanner *scanner, const uint8_t *place);
bool wire_scan(Scanner *scanner, const ProtobufCMessageDescriptor *type, Span bytes);
// The last message scanned, with a Ticket in each raw_data.
void *wire_unpack(Scanner *scanner, const ProtobufCMessageDescriptor *type, Arena *arena);
// protobuf-c alone, on bytes that need no scan. NULL if they are damaged.
void *unpack_into(Arena *arena, const ProtobufCMessageDescriptor *type, Span bytes);
