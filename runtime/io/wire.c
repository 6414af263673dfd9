#include "io/wire.h"

#include "support/text.h"

enum {
    MAX_MESSAGE_DEPTH = 256, // each subgraph takes three levels
    SMALL_TENSOR = 512,      // bytes; rules read these, and a mapped page costs more than a copy
    RELEASE_STEP = 1 << 20,
    MAX_PLAIN_OPERANDS = 8,
    PADDED_LENGTH = 5, // bytes of a length that is filled in once its message is copied
};

typedef struct {
    uint32_t id;
    int wire_type;
    uint64_t number;
    Span whole, payload;
} Field;

static void skip(Span *rest, size_t count) {
    rest->data += count;
    rest->size -= count;
}

static inline bool take_varint(Span *rest, uint64_t *value) {
    if (rest->size && *rest->data < 0x80) {
        *value = *rest->data;
        skip(rest, 1);
        return true;
    }
    *value = 0;
    for (int shift = 0; shift < 70 && rest->size; shift += 7) {
        uint8_t byte = *rest->data;
        skip(rest, 1);
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

// NULL, or what is wrong.
static inline const char *take_field(Span *rest, Field *field) {
    const uint8_t *start = rest->data;
    uint64_t tag, size = 0;
    if (!take_varint(rest, &tag))
        return "a field is cut short";
    *field = (Field){.id = (uint32_t)(tag >> 3), .wire_type = tag & 7};
    if (tag > UINT32_MAX || !field->id)
        return "a field has an invalid number";
    if (field->wire_type == WIRE_FIXED64 || field->wire_type == WIRE_FIXED32)
        size = field->wire_type == WIRE_FIXED64 ? 8 : 4;
    else if (field->wire_type != WIRE_VARINT && field->wire_type != WIRE_BYTES)
        return "a field has an invalid wire type";
    else if (!take_varint(rest, field->wire_type == WIRE_BYTES ? &size : &field->number))
        return "a number is cut short";
    if (size > rest->size)
        return "a field runs past the end";
    field->payload = (Span){rest->data, size};
    skip(rest, size);
    field->whole = (Span){start, (size_t)(rest->data - start)};
    return NULL;
}

static bool add_name(Arena *arena, Onnx__NodeProto *node, const Field *field) {
    char *name = arena_strndup(arena, (const char *)field->payload.data, field->payload.size);
    if (field->id == FIELD_NODE_INPUT && node->n_input < MAX_PLAIN_OPERANDS)
        node->input[node->n_input++] = name;
    else if (field->id == FIELD_NODE_OUTPUT && node->n_output < MAX_PLAIN_OPERANDS)
        node->output[node->n_output++] = name;
    else if (field->id == FIELD_NODE_NAME || field->id == FIELD_NODE_OP_TYPE)
        *(field->id == FIELD_NODE_NAME ? &node->name : &node->op_type) = name;
    else
        return false;
    return !memchr(name, 0, field->payload.size);
}

Onnx__NodeProto *wire_plain_node(Arena *arena, Span bytes, Span *attributes) {
    Onnx__NodeProto *node = arena_copy(arena, &(Onnx__NodeProto)ONNX__NODE_PROTO__INIT, 1, sizeof *node);
    node->input = arena_take(arena, MAX_PLAIN_OPERANDS, sizeof(char *));
    node->output = arena_take(arena, MAX_PLAIN_OPERANDS, sizeof(char *));
    *attributes = bytes;
    for (Field field; bytes.size;) {
        bool all_names = bytes.size == attributes->size;
        if (take_field(&bytes, &field) || field.wire_type != WIRE_BYTES)
            return NULL;
        if (field.id == FIELD_NODE_ATTRIBUTE)
            continue;
        if (!all_names || !add_name(arena, node, &field))
            return NULL;
        *attributes = bytes;
    }
    return node;
}

static bool damaged(Scanner *scanner, const uint8_t *place, const char *cause) {
    return fail(scanner->error, "truncated, damaged or not an ONNX model: %s (byte %td)", cause,
                place - scanner->start);
}

static void grow_skeleton(Scanner *scanner, size_t size) {
    scanner->capacity = 2 * scanner->capacity + size;
    uint8_t *larger = arena_take(scanner->arena, scanner->capacity, 1);
    scanner->skeleton = scanner->size ? memcpy(larger, scanner->skeleton, scanner->size) : larger;
}

static inline void emit(Scanner *scanner, const void *data, size_t size) {
    if (!scanner->keep)
        return;
    if (scanner->capacity - scanner->size < size)
        grow_skeleton(scanner, size);
    memcpy(scanner->skeleton + scanner->size, data, size);
    scanner->size += size;
}

static void emit_ticket(Scanner *scanner, const Field *field) {
    Ticket ticket = {field->payload, field->id};
    if (scanner->keep && ticket.bytes.size <= SMALL_TENSOR)
        ticket.bytes.data = arena_copy(scanner->keep, ticket.bytes.data, ticket.bytes.size, 1);
    emit(scanner, (uint8_t[]){FIELD_RAW_DATA << 3 | WIRE_BYTES, sizeof ticket}, 2);
    emit(scanner, &ticket, sizeof ticket);
}

static bool wire_type_fits(const ProtobufCFieldDescriptor *known, int wire_type) {
    bool packed = wire_type == WIRE_BYTES && known->label == PROTOBUF_C_LABEL_REPEATED;
    switch (known->type) {
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE:
        return wire_type == WIRE_BYTES;
    case PROTOBUF_C_TYPE_FLOAT:
        return packed || wire_type == WIRE_FIXED32;
    case PROTOBUF_C_TYPE_DOUBLE:
        return packed || wire_type == WIRE_FIXED64;
    default:
        return packed || wire_type == WIRE_VARINT;
    }
}

// The fields that the graph holds in full, one bit for each number.
static uint32_t modelled_fields(const ProtobufCMessageDescriptor *type) {
    if (type == &onnx__node_proto__descriptor) // input, output, name, op_type, attribute, domain, overload
        return 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8;
    if (type == &onnx__attribute_proto__descriptor) // name, f, i, s, t, floats, ints, type
        return 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8 | 1 << 20;
    if (type == &onnx__tensor_proto__descriptor) // dims, data_type, name and the numbers
        return 1 << 1 | 1 << 2 | 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8 | 1 << 9 | 1 << 10 | 1 << 11;
    if (type == &onnx__type_proto__descriptor || type == &onnx__tensor_shape_proto__descriptor)
        return 1 << 1; // tensor_type; dim
    bool pair = type == &onnx__value_info_proto__descriptor ||
                type == &onnx__type_proto__tensor__descriptor ||
                type == &onnx__tensor_shape_proto__dimension__descriptor;
    return pair ? 1 << 1 | 1 << 2 : 0; // name, type; elem_type, shape; dim_value, dim_param
}

static bool names_opaque_type(const ProtobufCMessageDescriptor *type, const Field *field) {
    bool elem = (type == &onnx__tensor_proto__descriptor && field->id == 2) ||
                (type == &onnx__type_proto__tensor__descriptor && field->id == 1);
    return elem && (field->number >= ELEM_COUNT || !elem_bits((ElemType)field->number));
}

static bool holds_raw_layout(uint32_t id) {
    return id == FIELD_RAW_DATA || id == FIELD_FLOAT_DATA || id == FIELD_DOUBLE_DATA;
}

static bool has_one_run_of_data(Span tensor) {
    int runs = 0;
    for (Field field; tensor.size && !take_field(&tensor, &field);)
        runs += holds_raw_layout(field.id);
    return runs == 1;
}

static void collect_location(Scanner *scanner, Span entry) {
    Span key = {0}, value = {0};
    for (Field field; entry.size && !take_field(&entry, &field);)
        if (field.id <= 2)
            *(field.id == 1 ? &key : &value) = field.payload;
    if (key.size == strlen("location") && !memcmp(key.data, "location", key.size))
        vec_push(scanner->arena, &scanner->locations,
                 arena_strndup(scanner->arena, (const char *)value.data, value.size));
}

void wire_pass(Scanner *scanner, const uint8_t *place) {
    if (place < scanner->released)
        scanner->released = place;
    if (scanner->file && place - scanner->released >= RELEASE_STEP) {
        mapping_release(scanner->file, (Span){scanner->released, (size_t)(place - scanner->released)});
        scanner->released = place;
    }
}

static bool scan_message(Scanner *scanner, const ProtobufCMessageDescriptor *type, Span rest, int depth);

static bool scan_nested(Scanner *scanner, const ProtobufCMessageDescriptor *type, const Field *field,
                        int depth) {
    if (depth >= MAX_MESSAGE_DEPTH)
        return fail(scanner->error, "messages are nested more than %d deep", MAX_MESSAGE_DEPTH);
    Span after_tag = field->whole;
    take_varint(&after_tag, &(uint64_t){0});
    emit(scanner, field->whole.data, field->whole.size - after_tag.size);
    emit(scanner, (uint8_t[PADDED_LENGTH]){0}, PADDED_LENGTH);
    size_t begin = scanner->size;
    if (!scan_message(scanner, type, field->payload, depth + 1))
        return false;
    size_t length = scanner->size - begin;
    if (length > INT32_MAX)
        return fail(scanner->error, "a message is larger than protobuf's limit of 2 GiB");
    for (int i = 0; i < PADDED_LENGTH && scanner->keep; i++, length >>= 7)
        scanner->skeleton[begin - PADDED_LENGTH + i] = (length & 0x7f) | (i < PADDED_LENGTH - 1 ? 0x80 : 0);
    return true;
}

static Spans *list_set_aside(Scanner *scanner, const ProtobufCMessageDescriptor *type, uint32_t id,
                             int depth) {
    if (!scanner->keep || depth != 1 || type != &onnx__graph_proto__descriptor)
        return NULL;
    return id == FIELD_GRAPH_NODE         ? &scanner->nodes
           : id == FIELD_GRAPH_VALUE_INFO ? &scanner->value_infos
                                          : NULL;
}

// `seen` has a bit for each single message so far: protobuf-c merges repeats at quadratic cost.
static const char *field_fault(const ProtobufCFieldDescriptor *known, const Field *field, uint64_t *seen) {
    if (!wire_type_fits(known, field->wire_type))
        return "has the wrong wire type";
    if (known->type == PROTOBUF_C_TYPE_STRING && memchr(field->payload.data, 0, field->payload.size))
        return "holds a NUL character";
    if (known->type != PROTOBUF_C_TYPE_MESSAGE || known->label == PROTOBUF_C_LABEL_REPEATED)
        return NULL;
    uint64_t bit = (uint64_t)1 << (field->id % 64), before = *seen;
    *seen |= bit;
    return before & bit ? "is given twice" : NULL;
}

// Most fields stand at the place of their number.
static const ProtobufCFieldDescriptor *field_numbered(const ProtobufCMessageDescriptor *type, uint32_t id) {
    bool in_place = id <= type->n_fields && type->fields[id - 1].id == id;
    return in_place ? &type->fields[id - 1] : protobuf_c_message_descriptor_get_field(type, id);
}

static bool scan_message(Scanner *scanner, const ProtobufCMessageDescriptor *type, Span rest, int depth) {
    bool tensor = type == &onnx__tensor_proto__descriptor, one_run = tensor && has_one_run_of_data(rest);
    uint32_t modelled = modelled_fields(type);
    uint64_t seen = 0;
    scanner->has_tensors |= tensor;
    while (rest.size) {
        const uint8_t *place = rest.data;
        wire_pass(scanner, place);
        Field field;
        const char *fault = take_field(&rest, &field);
        if (fault)
            return damaged(scanner, place, fault);
        const ProtobufCFieldDescriptor *known = field_numbered(type, field.id);
        if (known && (fault = field_fault(known, &field, &seen)))
            return damaged(scanner, place,
                           arena_printf(scanner->arena, "%s.%s %s", type->short_name, known->name, fault));
        scanner->has_extras |=
            field.id >= 32 || !(modelled >> field.id & 1) || names_opaque_type(type, &field);

        Spans *list = list_set_aside(scanner, type, field.id, depth);
        if (list)
            vec_push(scanner->arena, list, field.payload);
        else if (tensor && field.wire_type == WIRE_BYTES &&
                 (field.id == FIELD_RAW_DATA ||
                  (one_run && field.payload.size && holds_raw_layout(field.id))))
            emit_ticket(scanner, &field);
        else if (!known || known->type != PROTOBUF_C_TYPE_MESSAGE)
            emit(scanner, field.whole.data, field.whole.size);
        else if (tensor && !scanner->keep && text_equal(known->name, "external_data"))
            collect_location(scanner, field.payload);
        else if (!scan_nested(scanner, known->descriptor, &field, depth))
            return false;
    }
    return true;
}

bool wire_scan(Scanner *scanner, const ProtobufCMessageDescriptor *type, Span bytes) {
    scanner->size = 0;
    scanner->has_tensors = scanner->has_extras = false;
    if (!scanner->released)
        scanner->released = bytes.data;
    return scan_message(scanner, type, bytes, type == &onnx__model_proto__descriptor ? 0 : 2);
}

static void *allocate(void *arena, size_t size) {
    return arena_take(arena, size, 1);
}

static void leave_to_arena(void *arena, void *memory) {
    (void)arena;
    (void)memory;
}

void *unpack_into(Arena *arena, const ProtobufCMessageDescriptor *type, Span bytes) {
    ProtobufCAllocator allocator = {allocate, leave_to_arena, arena};
    return protobuf_c_message_unpack(type, &allocator, bytes.size, bytes.data);
}

void *wire_unpack(Scanner *scanner, const ProtobufCMessageDescriptor *type, Arena *arena) {
    void *message = unpack_into(arena, type, (Span){scanner->skeleton, scanner->size});
    if (!message)
        fail(scanner->error, "damaged or not an ONNX model: a %s cannot be decoded", type->short_name);
    return message;
}
