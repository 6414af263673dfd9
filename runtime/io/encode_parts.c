// Tensors, attributes and types.
#include <inttypes.h>

#include "io/encode.h"

enum {
    EXTERNAL_FROM = 1024,            // bytes
    INDICES_EXTERNAL_FROM = 1 << 20, // shape inference must read lists of sizes, and only reads them inline
    PAGE_ALIGNMENT = 4096,
    WINDOWS_ALIGNMENT = 64 << 10, // what mapping needs there; worth its padding for large tensors
    LARGE_TENSOR = 1 << 20,
};

void *encode_from(Encoder *encoder, const ProtobufCMessageDescriptor *type, const void *origin) {
    if (origin)
        return arena_copy(encoder->arena, origin, 1, type->sizeof_message);
    void *message = arena_alloc(encoder->arena, 1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

Onnx__StringStringEntryProto *encode_entry(Encoder *encoder, const char *key, const char *value) {
    Onnx__StringStringEntryProto *entry =
        encode_from(encoder, &onnx__string_string_entry_proto__descriptor, NULL);
    entry->key = (char *)key;
    entry->value = (char *)value;
    return entry;
}

bool tensor_is_sparse(const Tensor *tensor) {
    const ProtobufCMessage *origin = tensor->origin;
    return origin && origin->descriptor == &onnx__sparse_tensor_proto__descriptor;
}

static Onnx__TensorProto *encode_tensor(Encoder *encoder, const Tensor *tensor, const char *name) {
    const void *origin = tensor_is_sparse(tensor) ? NULL : tensor->origin;
    Onnx__TensorProto *proto = encode_from(encoder, &onnx__tensor_proto__descriptor, origin);
    proto->name = (char *)name;
    proto->has_data_location = false;
    proto->n_external_data = 0;
    if (!tensor->data) {
        if (!origin)
            fail(encoder->error, "internal error: a %s tensor has lost its contents",
                 elem_name(tensor->elem));
        return proto;
    }
    proto->n_dims = (size_t)tensor->rank;
    proto->dims = (int64_t *)tensor->dims;
    proto->has_data_type = proto->has_raw_data = true;
    proto->data_type = (int32_t)tensor->elem;
    proto->raw_data = (ProtobufCBinaryData){tensor->bytes, (uint8_t *)tensor->data};
    proto->n_float_data = proto->n_double_data = proto->n_string_data = 0;
    proto->n_int32_data = proto->n_int64_data = proto->n_uint64_data = 0;
    return proto;
}

static bool stays_inline(const Onnx__TensorProto *proto) {
    bool indices = proto->n_dims <= 1 && (proto->data_type == ELEM_INT64 || proto->data_type == ELEM_INT32);
    return !proto->has_raw_data || proto->raw_data.len < (indices ? INDICES_EXTERNAL_FROM : EXTERNAL_FROM);
}

Onnx__TensorProto *encode_initializer(Encoder *encoder, const Tensor *tensor, const char *name) {
    Onnx__TensorProto *proto = encode_tensor(encoder, tensor, name);
    Image *side = encoder->side;
    if (!side || stays_inline(proto))
        return proto;
    Arena *arena = encoder->arena;
    size_t length = proto->raw_data.len;
    image_pad(side, length >= LARGE_TENSOR ? WINDOWS_ALIGNMENT : PAGE_ALIGNMENT);
    Onnx__StringStringEntryProto *entries[] = {
        encode_entry(encoder, "location", encoder->location),
        encode_entry(encoder, "offset", arena_printf(arena, "%" PRIu64, side->size)),
        encode_entry(encoder, "length", arena_printf(arena, "%zu", length)),
    };
    image_add(side, proto->raw_data.data, length);
    proto->n_external_data = COUNT_OF(entries);
    proto->external_data = arena_copy(arena, entries, 1, sizeof entries);
    proto->has_raw_data = false;
    proto->has_data_location = true;
    proto->data_location = ONNX__TENSOR_PROTO__DATA_LOCATION__EXTERNAL;
    return proto;
}

Onnx__SparseTensorProto *encode_sparse_tensor(Encoder *encoder, const Tensor *tensor, const char *name) {
    Onnx__SparseTensorProto *proto =
        encode_from(encoder, &onnx__sparse_tensor_proto__descriptor, tensor->origin);
    proto->values = encode_from(encoder, &onnx__tensor_proto__descriptor, proto->values);
    proto->values->name = (char *)name;
    return proto;
}

static void encode_attr_value(Encoder *encoder, const Attr *attr, Onnx__AttributeProto *proto) {
    switch (attr->kind) {
    case ATTR_FLOAT:
        proto->has_f = true;
        proto->f = attr->f;
        break;
    case ATTR_INT:
        proto->has_i = true;
        proto->i = attr->i;
        break;
    case ATTR_STRING:
        proto->has_s = true;
        proto->s = (ProtobufCBinaryData){attr->count, (uint8_t *)attr->s};
        break;
    case ATTR_FLOATS:
        proto->n_floats = attr->count;
        proto->floats = (float *)attr->floats;
        break;
    case ATTR_INTS:
        proto->n_ints = attr->count;
        proto->ints = (int64_t *)attr->ints;
        break;
    case ATTR_TENSOR:
        proto->t = encode_tensor(encoder, attr->tensor, NULL);
        break;
    case ATTR_GRAPH:
        proto->g = encode_subgraph(encoder, attr->graph);
        break;
    case ATTR_GRAPHS:
        proto->n_graphs = attr->count;
        proto->graphs = NEW_ARRAY(encoder->arena, Onnx__GraphProto *, attr->count);
        for (size_t i = 0; i < attr->count; i++)
            proto->graphs[i] = encode_subgraph(encoder, attr->graphs[i]);
        break;
    default:
        break;
    }
}

Onnx__AttributeProto *encode_attr(Encoder *encoder, const Attr *attr) {
    Onnx__AttributeProto *proto = encode_from(encoder, &onnx__attribute_proto__descriptor, attr->origin);
    proto->name = (char *)attr->name;
    proto->ref_attr_name = (char *)attr->reference;
    proto->has_type = attr->kind != ATTR_UNDEFINED;
    proto->type = (Onnx__AttributeProto__AttributeType)attr->kind;
    if (!attr->reference)
        encode_attr_value(encoder, attr, proto);
    return proto;
}

static Onnx__TensorShapeProto *encode_shape(Encoder *encoder, const Declared *declared,
                                            const Onnx__TensorShapeProto *origin) {
    size_t rank = (size_t)declared->rank;
    Onnx__TensorShapeProto *shape = encode_from(encoder, &onnx__tensor_shape_proto__descriptor, origin);
    shape->n_dim = rank;
    shape->dim = NEW_ARRAY(encoder->arena, Onnx__TensorShapeProto__Dimension *, rank);
    for (size_t i = 0; i < rank; i++) {
        Onnx__TensorShapeProto__Dimension *dim = shape->dim[i] =
            encode_from(encoder, &onnx__tensor_shape_proto__dimension__descriptor,
                        origin && origin->n_dim == rank ? origin->dim[i] : NULL);
        dim->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE__NOT_SET;
        if (declared->dims[i].size >= 0) {
            dim->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
            dim->dim_value = declared->dims[i].size;
        } else if (declared->dims[i].name) {
            dim->value_case = ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
            dim->dim_param = (char *)declared->dims[i].name;
        }
    }
    return shape;
}

Onnx__ValueInfoProto *encode_value_info(Encoder *encoder, const char *name, const Declared *declared) {
    Onnx__ValueInfoProto *info =
        encode_from(encoder, &onnx__value_info_proto__descriptor, declared ? declared->origin : NULL);
    info->name = (char *)name;
    if (!declared || !declared->elem || (declared->origin && !declared->edited))
        return info;
    Onnx__TypeProto *type = info->type = encode_from(encoder, &onnx__type_proto__descriptor, info->type);
    Onnx__TypeProto__Tensor *tensor =
        encode_from(encoder, &onnx__type_proto__tensor__descriptor,
                    type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE ? type->tensor_type : NULL);
    type->value_case = ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    type->tensor_type = tensor;
    tensor->has_elem_type = true;
    tensor->elem_type = (int32_t)declared->elem;
    tensor->shape = declared->rank == RANK_UNKNOWN ? NULL : encode_shape(encoder, declared, tensor->shape);
    return info;
}
