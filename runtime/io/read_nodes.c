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
    static const Attrs NONE;
    Span list;
    wire_pass(&reader->scanner, bytes.data);
    arena_reset(reader->scratch);
    const Onnx__NodeProto *plain = wire_plain_node(reader->scratch, bytes, &list);
    bool small = plain && list.size <= MAX_KNOWN_BYTES;
    const Attrs *seen = !small ? NULL : list.size ? map_get(known, list.data, list.size) : &NONE;
    if (seen) {
        *attrs = *seen;
        reader->transient = true;
        return plain;
    }
    const Onnx__NodeProto *proto = read_message(reader, &onnx__node_proto__descriptor, bytes);
    if (!proto || !read_attrs(reader, proto, attrs))
        return NULL;
    if (small && reader->transient && known->count < MAX_KNOWN_LISTS)
        remember(known, list, *attrs);
    return proto;
}
