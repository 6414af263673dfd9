// Decodes nodes. Exporters write the same few attributes and small constants thousands of times, so the
// bytes of each list of attributes are decoded once.
#include "io/reader.h"

enum { MAX_KNOWN_BYTES = 256, MAX_KNOWN_LISTS = 4096 };

bool read_attrs(Reader *reader, const Onnx__NodeProto *proto, Attrs *attrs) {
    if (proto->n_attribute > MAX_ATTRIBUTES)
        return fail(reader->error, "a %s node has more than %d attributes", or_empty(proto->op_type),
                    MAX_ATTRIBUTES);
    Attr *items = NEW_ARRAY(reader->scratch, Attr, proto->n_attribute);
    *attrs = (Attrs){items, proto->n_attribute};
    for (size_t i = 0; i < proto->n_attribute; i++)
        if (!read_attr(reader, proto->attribute[i], &items[i]))
            return false;
    return true;
}

static void remember(Map *known, Span bytes, Attrs attrs) {
    attrs.items = arena_copy(known->arena, attrs.items, attrs.count, sizeof *attrs.items);
    *map_put(known, arena_copy(known->arena, bytes.data, bytes.size, 1), bytes.size) =
        arena_copy(known->arena, &attrs, 1, sizeof attrs);
}

const Onnx__NodeProto *read_node_message(Reader *reader, Map *known, Span bytes, Attrs *attrs) {
    const ProtobufCMessageDescriptor *type = &onnx__node_proto__descriptor;
    static const Attrs NONE;
    Span names, list;
    bool small = wire_split_node(bytes, &names, &list) && list.size <= MAX_KNOWN_BYTES;
    const Attrs *seen = !small ? NULL : list.size ? map_get(known, list.data, list.size) : &NONE;
    if (seen) {
        *attrs = *seen;
        return read_plain_message(reader, type, names);
    }
    const Onnx__NodeProto *proto = read_message(reader, type, bytes);
    if (!proto || !read_attrs(reader, proto, attrs))
        return NULL;
    if (small && reader->transient && known->count < MAX_KNOWN_LISTS)
        remember(known, list, *attrs);
    return proto;
}
