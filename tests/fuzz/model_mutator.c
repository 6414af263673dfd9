// Most changes to a protobuf's bytes break a length, and get no further than the reader. This changes one
// field of the decoded model instead, three times out of four.
#include <math.h>
#include <stdlib.h>

#include "io/wire.h"
#include "support/text.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

// One value of a field. `count` is that of its list, or NULL for a single field.
typedef struct {
    const ProtobufCFieldDescriptor *field;
    void *value;
    size_t *count;
    char **items;
} Slot;

typedef struct {
    Arena *arena;
    unsigned seed;
    Vec(Slot) slots;
} Mutator;

static size_t pick(Mutator *mutator, size_t count) {
    return (size_t)rand_r(&mutator->seed) % count;
}

static size_t size_of(const ProtobufCFieldDescriptor *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_ENUM:
    case PROTOBUF_C_TYPE_FLOAT:
        return 4;
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(ProtobufCBinaryData);
    default:
        return 8;
    }
}

static void list_slots(Mutator *mutator, ProtobufCMessage *message) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    for (const ProtobufCFieldDescriptor *field = type->fields; field < type->fields + type->n_fields;
         field++) {
        char **member = (char **)((char *)message + field->offset);
        void *quantifier = (char *)message + field->quantifier_offset;
        bool list = field->label == PROTOBUF_C_LABEL_REPEATED;
        size_t count = list                                         ? *(size_t *)quantifier
                       : field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF ? *(uint32_t *)quantifier == field->id
                       : field->quantifier_offset                   ? *(protobuf_c_boolean *)quantifier != 0
                                                                    : *member != NULL;
        for (size_t i = 0; i < count; i++) {
            void *value = list ? *member + i * size_of(field) : (char *)member;
            vec_push(mutator->arena, &mutator->slots, (Slot){field, value, list ? quantifier : NULL, member});
            if (field->type == PROTOBUF_C_TYPE_MESSAGE)
                list_slots(mutator, *(ProtobufCMessage **)value);
        }
    }
}

static int64_t some_integer(Mutator *mutator) {
    static const int64_t EDGES[] = {INT64_MIN, INT64_MAX, INT32_MIN, INT32_MAX,
                                    1LL << 32, 1LL << 62, 65,        100000};
    return pick(mutator, 4) ? (int64_t)pick(mutator, pick(mutator, 2) ? 8 : 32) - 3
                            : EDGES[pick(mutator, COUNT_OF(EDGES))];
}

// Another input's name, another node's attribute and so on. A message is copied, so that none holds itself.
static void borrow(Mutator *mutator, const Slot *slot) {
    const Slot *other = slot;
    for (int tries = 0; tries < 200 && (other == slot || other->field != slot->field); tries++)
        other = &mutator->slots.items[pick(mutator, mutator->slots.count)];
    if (other->field != slot->field || other == slot)
        return;
    if (slot->field->type != PROTOBUF_C_TYPE_MESSAGE) {
        memcpy(slot->value, other->value, size_of(slot->field));
        return;
    }
    const ProtobufCMessage *message = *(ProtobufCMessage **)other->value;
    uint8_t *packed = arena_alloc(mutator->arena, protobuf_c_message_get_packed_size(message), 1);
    *(void **)slot->value = unpack_into(mutator->arena, message->descriptor,
                                        (Span){packed, protobuf_c_message_pack(message, packed)});
}

static void drop_or_repeat(Mutator *mutator, const Slot *slot) {
    size_t size = size_of(slot->field), offset = (size_t)((char *)slot->value - *slot->items);
    size_t rest = *slot->count * size - offset;
    if (pick(mutator, 2)) {
        memmove(slot->value, (char *)slot->value + size, rest - size);
        --*slot->count;
        return;
    }
    char *longer = arena_alloc(mutator->arena, ++*slot->count, size);
    memcpy(mempcpy(longer, *slot->items, offset + size), slot->value, rest);
    *slot->items = longer;
}

static void change_bytes(Mutator *mutator, ProtobufCBinaryData *bytes) {
    if (bytes->len >= 8 && pick(mutator, 4))
        memcpy(bytes->data + pick(mutator, bytes->len / 8) * 8, &(int64_t){some_integer(mutator)}, 8);
    else if (bytes->len)
        LLVMFuzzerMutate(bytes->data, bytes->len, bytes->len);
}

static void change(Mutator *mutator, const Slot *slot) {
    static const float FLOATS[] = {0, -0.0f, 1, -1, 0.5f, 1e30f, 1e-40f, INFINITY, NAN};
    ProtobufCType type = slot->field->type;
    if (slot->count && !pick(mutator, 3))
        drop_or_repeat(mutator, slot);
    else if (text_equal(slot->field->name, "op_type") && pick(mutator, 4))
        *(const char **)slot->value = standard_op_name((OpId)pick(mutator, OP_STANDARD_COUNT));
    else if (type == PROTOBUF_C_TYPE_STRING && !pick(mutator, 5))
        *(const char **)slot->value = "";
    else if (type == PROTOBUF_C_TYPE_MESSAGE && !slot->count && pick(mutator, 2))
        *(void **)slot->value = NULL;
    else if (type == PROTOBUF_C_TYPE_STRING || type == PROTOBUF_C_TYPE_MESSAGE)
        borrow(mutator, slot);
    else if (type == PROTOBUF_C_TYPE_BYTES)
        change_bytes(mutator, slot->value);
    else if (type == PROTOBUF_C_TYPE_FLOAT)
        *(float *)slot->value = FLOATS[pick(mutator, COUNT_OF(FLOATS))];
    else
        memcpy(slot->value, &(int64_t){some_integer(mutator)}, size_of(slot->field));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    Mutator mutator = {arena_new(NULL), .seed = seed};
    ProtobufCMessage *model =
        pick(&mutator, 4) ? unpack_into(mutator.arena, &onnx__model_proto__descriptor, (Span){data, size})
                          : NULL;
    if (model)
        list_slots(&mutator, model);
    if (mutator.slots.count)
        change(&mutator, &mutator.slots.items[pick(&mutator, mutator.slots.count)]);
    bool fits = mutator.slots.count && protobuf_c_message_get_packed_size(model) <= max_size;
    size = fits ? protobuf_c_message_pack(model, data) : LLVMFuzzerMutate(data, size, max_size);
    arena_free(mutator.arena);
    return size;
}
