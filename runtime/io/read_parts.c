// Single messages, and the small ones that nodes and graphs are made of: attributes and types.
#include "io/reader.h"
#include "support/text.h"

const char *read_domain(const char *domain) {
    return !domain || text_equal(domain, "ai.onnx") ? "" : domain;
}

void *read_message(Reader *reader, const ProtobufCMessageDescriptor *type, Span bytes) {
    Scanner *scanner = &reader->scanner;
    if (!wire_scan(scanner, type, bytes))
        return NULL;
    arena_reset(reader->scratch);
    reader->transient = !scanner->has_extras;
    void *message = wire_unpack(scanner, type, reader->transient ? reader->scratch : reader->model->arena);
    return message && (!scanner->has_tensors || attach_tensor_data(reader, message)) ? message : NULL;
}

const void *read_array(Reader *reader, const void *items, size_t count, size_t size) {
    return reader->transient || !count ? arena_copy(reader->model->arena, items, count, size) : items;
}

const char *read_text(Reader *reader, const char *text) {
    return text && reader->transient ? arena_strdup(reader->texts, text) : text;
}

const void *read_origin(const Reader *reader, const void *message) {
    return reader->transient ? NULL : message;
}

static bool read_attr_value(Reader *reader, const Onnx__AttributeProto *proto, Attr *attr) {
    switch (attr->kind) {
    case ATTR_FLOAT:
        attr->f = proto->f;
        return true;
    case ATTR_INT:
        attr->i = proto->i;
        return true;
    case ATTR_STRING:
        attr->count = proto->s.len;
        attr->s = arena_strndup(reader->model->arena, (const char *)proto->s.data, proto->s.len);
        return true;
    case ATTR_FLOATS:
        attr->count = proto->n_floats;
        attr->floats = read_array(reader, proto->floats, attr->count, sizeof *attr->floats);
        return true;
    case ATTR_INTS:
        attr->count = proto->n_ints;
        attr->ints = read_array(reader, proto->ints, attr->count, sizeof *attr->ints);
        return true;
    case ATTR_STRINGS:
        attr->count = proto->n_strings;
        return true;
    case ATTR_TENSOR:
        attr->tensor = proto->t ? read_tensor(reader, proto->t) : NULL;
        return attr->tensor != NULL;
    case ATTR_SPARSE_TENSOR:
        return proto->sparse_tensor && read_sparse_tensor(reader, proto->sparse_tensor);
    case ATTR_GRAPH:
        return proto->g != NULL;
    default:
        return attr->kind != ATTR_UNDEFINED;
    }
}

bool read_attr(Reader *reader, const Onnx__AttributeProto *proto, Attr *attr) {
    *attr = (Attr){.name = read_text(reader, or_empty(proto->name)),
                   .kind = (AttrKind)proto->type,
                   .origin = read_origin(reader, proto)};
    if (*or_empty(proto->ref_attr_name))
        attr->reference = proto->ref_attr_name;
    return attr->reference || read_attr_value(reader, proto, attr) ||
           fail(reader->error, "attribute '%s' has no %s", attr->name, attr->kind ? "value" : "type");
}

static DeclaredDim read_dim(Reader *reader, const Onnx__TensorShapeProto__Dimension *dim) {
    // Some exporters write -1 for a size that they do not know.
    if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE && dim->dim_value >= 0)
        return (DeclaredDim){dim->dim_value, NULL};
    if (dim->value_case == ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM && *dim->dim_param)
        return (DeclaredDim){-1, read_text(reader, dim->dim_param)};
    return (DeclaredDim){-1, NULL};
}

// ELEM_UNKNOWN for no tensor, and for a number that names no type that we know.
static ElemType read_elem(const Onnx__TypeProto__Tensor *tensor) {
    return tensor && tensor->elem_type > 0 && tensor->elem_type < ELEM_COUNT ? (ElemType)tensor->elem_type
                                                                             : ELEM_UNKNOWN;
}

static Container read_container(const Onnx__TypeProto *type) {
    bool optional = type && type->value_case == ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE;
    type = optional ? type->optional_type->elem_type : type;
    bool sequence = type && type->value_case == ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE;
    type = sequence ? type->sequence_type->elem_type : type;
    bool holds_tensors =
        (optional || sequence) && type && type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    return holds_tensors ? (Container){sequence, optional, read_elem(type->tensor_type)} : (Container){0};
}

Declared *read_declared(Reader *reader, const Onnx__ValueInfoProto *proto) {
    bool is_tensor = proto->type && proto->type->value_case == ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    const Onnx__TypeProto__Tensor *tensor = is_tensor ? proto->type->tensor_type : NULL;
    Declared declared = {.rank = RANK_UNKNOWN, .origin = read_origin(reader, proto)};
    declared.container = read_container(proto->type);
    declared.elem = read_elem(tensor);
    if (declared.elem && tensor->shape) {
        declared.rank = (int)tensor->shape->n_dim;
        declared.dims = NEW_ARRAY(reader->model->arena, DeclaredDim, tensor->shape->n_dim);
        for (int i = 0; i < declared.rank; i++)
            declared.dims[i] = read_dim(reader, tensor->shape->dim[i]);
    }
    return declared.elem || declared.origin ? arena_copy(reader->model->arena, &declared, 1, sizeof declared)
                                            : NULL;
}
