// Tensors, from wherever a file keeps their elements to the one layout of raw_data.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "graph/attr.h"
#include "io/reader.h"
#include "support/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "raw_data is used in place");

static bool refuse(Reader *reader, const Onnx__TensorProto *proto, const char *cause) {
    return fail(reader->error, "tensor '%s' %s", or_empty(proto->name), cause);
}

// The size is 0 for strings, and for types newer than ours.
static bool measure(Reader *reader, const Onnx__TensorProto *proto, Tensor *tensor) {
    if (proto->data_type <= 0)
        return refuse(reader, proto, "has no element type");
    if (proto->segment)
        return refuse(reader, proto, "is stored in segments, which are not supported");
    *tensor = (Tensor){.elem = proto->data_type < ELEM_COUNT ? (ElemType)proto->data_type : ELEM_UNKNOWN,
                       .rank = (int)proto->n_dims};
    if (!dims_count(proto->dims, tensor->rank, &tensor->count))
        return refuse(reader, proto, "has negative or overflowing dimensions");
    tensor->bytes = (tensor->count * (size_t)elem_bits(tensor->elem) + 7) / 8;
    return true;
}

static const char *external_entry(const Onnx__TensorProto *proto, const char *key) {
    for (size_t i = proto->n_external_data; i--;)
        if (text_equal(or_empty(proto->external_data[i]->key), key))
            return or_empty(proto->external_data[i]->value);
    return NULL;
}

static bool external_number(const Onnx__TensorProto *proto, const char *key, uint64_t *number) {
    const char *text = external_entry(proto, key);
    if (!text)
        return true;
    char *end;
    errno = 0;
    intmax_t value = strtoimax(text, &end, 10);
    *number = (uint64_t)value;
    return !errno && end != text && !*end && value >= 0;
}

static bool attach_external(Reader *reader, Onnx__TensorProto *proto) {
    Tensor shape;
    uint64_t offset = 0, length = 0;
    const char *location = external_entry(proto, "location");
    if (!measure(reader, proto, &shape))
        return false;
    if (!location || !*location)
        return refuse(reader, proto, "has external data without a location");
    if (!external_number(proto, "offset", &offset) || !external_number(proto, "length", &length))
        return refuse(reader, proto, "has external data with an invalid offset or length");
    const MappedFile *file = source_side_file(reader->source, location, reader->error);
    if (!file)
        return false;
    size_t size = file->bytes.size;
    if (!length)
        length = shape.elem || offset > size ? shape.bytes : size - offset;
    if (offset > size || length > size - offset)
        return fail(reader->error,
                    "tensor '%s' is out of range: %" PRIu64 " bytes at offset %" PRIu64
                    " of external data '%s', which has %zu",
                    or_empty(proto->name), length, offset, location, size);
    proto->has_raw_data = true;
    proto->raw_data = (ProtobufCBinaryData){length, (uint8_t *)file->bytes.data + offset};
    proto->has_data_location = false;
    proto->data_location = ONNX__TENSOR_PROTO__DATA_LOCATION__DEFAULT;
    proto->n_external_data = 0;
    return true;
}

static uint32_t float_field_of(int32_t elem) {
    return elem == ELEM_FLOAT || elem == ELEM_COMPLEX64     ? FIELD_FLOAT_DATA
           : elem == ELEM_DOUBLE || elem == ELEM_COMPLEX128 ? FIELD_DOUBLE_DATA
                                                            : 0;
}

static bool attach(Reader *reader, Onnx__TensorProto *proto) {
    if (proto->data_location == ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL)
        return attach_external(reader, proto);
    if (!proto->has_raw_data)
        return true;
    Ticket ticket;
    memcpy(&ticket, proto->raw_data.data, sizeof ticket);
    proto->raw_data = (ProtobufCBinaryData){ticket.bytes.size, (uint8_t *)ticket.bytes.data};
    return ticket.field == FIELD_RAW_DATA || ticket.field == float_field_of(proto->data_type) ||
           refuse(reader, proto, "keeps its elements in the field of another type");
}

// Every tensor is visited, so that those which are only carried over stand on their own too.
bool attach_tensor_data(Reader *reader, ProtobufCMessage *message) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &onnx__tensor_proto__descriptor)
        return attach(reader, (Onnx__TensorProto *)message);
    for (const ProtobufCFieldDescriptor *field = type->fields; field < type->fields + type->n_fields;
         field++) {
        if (field->type != PROTOBUF_C_TYPE_MESSAGE || field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
            continue;
        ProtobufCMessage **items = (ProtobufCMessage **)((char *)message + field->offset);
        size_t count = *items != NULL;
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            count = *(size_t *)((char *)message + field->quantifier_offset);
            items = *(ProtobufCMessage ***)items;
        }
        for (size_t i = 0; i < count; i++)
            if (!attach_tensor_data(reader, items[i]))
                return false;
    }
    return true;
}

// A typed field: each entry gives its low `width` bytes.
typedef struct {
    const void *entries;
    size_t count, stride, width;
} TypedField;

static TypedField typed_field(const Onnx__TensorProto *proto, ElemType elem) {
    size_t width = ((size_t)elem_bits(elem) + 7) / 8;
    if (float_field_of((int32_t)elem) == FIELD_FLOAT_DATA)
        return (TypedField){proto->float_data, proto->n_float_data, 4, 4};
    if (float_field_of((int32_t)elem) == FIELD_DOUBLE_DATA)
        return (TypedField){proto->double_data, proto->n_double_data, 8, 8};
    if (elem == ELEM_INT64)
        return (TypedField){proto->int64_data, proto->n_int64_data, 8, 8};
    if (elem == ELEM_UINT32 || elem == ELEM_UINT64)
        return (TypedField){proto->uint64_data, proto->n_uint64_data, 8, width};
    return (TypedField){proto->int32_data, proto->n_int32_data, 4, width};
}

// Six-bit elements have an entry each, but share bytes in raw_data.
static Span pack_sextets(Reader *reader, const Onnx__TensorProto *proto) {
    size_t size = (proto->n_int32_data * 6 + 7) / 8;
    uint8_t *raw = arena_alloc(reader->model->arena, size, 1);
    for (size_t bit = 0; bit < proto->n_int32_data * 6; bit++)
        raw[bit / 8] |= (uint8_t)(((uint32_t)proto->int32_data[bit / 6] >> bit % 6 & 1) << bit % 8);
    return (Span){raw, size};
}

static Span elements_of(Reader *reader, const Onnx__TensorProto *proto, ElemType elem) {
    if (proto->has_raw_data)
        return (Span){proto->raw_data.data, proto->raw_data.len};
    if (elem_bits(elem) == 6)
        return pack_sextets(reader, proto);
    TypedField field = typed_field(proto, elem);
    if (field.count && field.width == field.stride)
        return (Span){read_array(reader, field.entries, field.count, field.width), field.count * field.width};
    uint8_t *raw = arena_alloc(reader->model->arena, field.count, field.width);
    for (size_t i = 0; i < field.count; i++)
        if (elem == ELEM_BOOL)
            raw[i] = proto->int32_data[i] != 0;
        else
            memcpy(raw + i * field.width, (const char *)field.entries + i * field.stride, field.width);
    return (Span){raw, field.count * field.width};
}

static bool fill(Reader *reader, const Onnx__TensorProto *proto, Tensor *tensor) {
    if (tensor->elem == ELEM_STRING && proto->n_string_data != tensor->count)
        return fail(reader->error, "tensor '%s' holds %zu strings, but its shape needs %zu",
                    or_empty(proto->name), proto->n_string_data, tensor->count);
    if (!elem_bits(tensor->elem))
        return true;
    Span elements = elements_of(reader, proto, tensor->elem);
    if (elements.size != tensor->bytes)
        return fail(reader->error, "tensor '%s' holds %zu bytes, but its shape needs %zu",
                    or_empty(proto->name), elements.size, tensor->bytes);
    tensor->data = elements.data;
    tensor->file = source_file_at(reader->source, elements.data);
    return true;
}

const Tensor *read_tensor(Reader *reader, const Onnx__TensorProto *proto) {
    Tensor *tensor = NEW(reader->model->arena, Tensor);
    if (!measure(reader, proto, tensor) || !fill(reader, proto, tensor))
        return NULL;
    tensor->dims = read_array(reader, proto->dims, proto->n_dims, sizeof *proto->dims);
    tensor->origin = read_origin(reader, proto);
    return tensor;
}

const Tensor *read_sparse_tensor(Reader *reader, const Onnx__SparseTensorProto *proto) {
    if (!proto->values) {
        fail(reader->error, "a sparse tensor has no values");
        return NULL;
    }
    if (!read_tensor(reader, proto->values) || (proto->indices && !read_tensor(reader, proto->indices)))
        return NULL;
    Tensor *tensor = NEW(reader->model->arena, Tensor);
    *tensor = (Tensor){.rank = (int)proto->n_dims, .origin = proto};
    tensor->dims = read_array(reader, proto->dims, proto->n_dims, sizeof *proto->dims);
    if (dims_count(tensor->dims, tensor->rank, &tensor->count))
        return tensor;
    refuse(reader, proto->values, "has negative or overflowing dimensions");
    return NULL;
}

const Tensor *read_constant(Reader *reader, const Attr *attr) {
    Arena *arena = reader->model->arena;
    if (attr->kind != ATTR_STRING && attr->kind != ATTR_STRINGS)
        return attr_as_tensor(arena, attr);
    Onnx__TensorProto *proto = NEW(arena, Onnx__TensorProto);
    onnx__tensor_proto__init(proto);
    proto->has_data_type = true;
    proto->data_type = ELEM_STRING;
    const Onnx__AttributeProto *list = attr->origin;
    if (attr->kind == ATTR_STRING) {
        ProtobufCBinaryData text = {attr->count, (uint8_t *)attr->s};
        proto->n_string_data = 1;
        proto->string_data = arena_copy(arena, &text, 1, sizeof text);
    } else {
        proto->n_string_data = list ? list->n_strings : 0;
        proto->string_data = list ? list->strings : NULL;
        proto->n_dims = 1;
        proto->dims = arena_copy(arena, &(int64_t){(int64_t)proto->n_string_data}, 1, sizeof(int64_t));
    }
    Tensor strings = {ELEM_STRING, (int)proto->n_dims, proto->dims, proto->n_string_data, .origin = proto};
    return arena_copy(arena, &strings, 1, sizeof strings);
}

static Span packed_without_name(Arena *arena, const Tensor *tensor) {
    const ProtobufCMessage *origin = tensor->origin;
    ProtobufCMessage *copy = arena_copy(arena, origin, 1, origin->descriptor->sizeof_message);
    if (origin->descriptor == &onnx__tensor_proto__descriptor)
        ((Onnx__TensorProto *)copy)->name = NULL;
    uint8_t *bytes = arena_alloc(arena, protobuf_c_message_get_packed_size(copy), 1);
    return (Span){bytes, protobuf_c_message_pack(copy, bytes)};
}

bool tensors_are_alike(Reader *reader, const Tensor *a, const Tensor *b) {
    if (a->data || b->data || !a->origin || !b->origin)
        return tensor_equal(a, b);
    Span first = packed_without_name(reader->scratch, a), second = packed_without_name(reader->scratch, b);
    return first.size == second.size && !memcmp(first.data, second.data, first.size);
}
