#include "graph/attr.h"

#include "ops/traits.h"
#include "support/text.h"

const Attr *node_attr(const Node *node, const char *name) {
    for (int i = 0; i < node->attr_count; i++)
        if (text_equal(node->attrs[i].name, name))
            return &node->attrs[i];
    return NULL;
}

static const Attr *attr_of_kind(const Node *node, const char *name, AttrKind kind) {
    const Attr *attr = node_attr(node, name);
    return attr && attr->kind == kind && !attr->reference ? attr : NULL;
}

static const AttrSchema *default_of(const Node *node, const char *name, AttrKind kind) {
    const AttrSchema *schema = node->schema ? schema_attr(node->schema, name) : NULL;
    return schema && schema->kind == kind && schema->presence == ATTR_DEFAULTED ? schema : NULL;
}

int64_t node_int(const Node *node, const char *name, int64_t fallback) {
    const Attr *attr = attr_of_kind(node, name, ATTR_INT);
    if (attr)
        return attr->i;
    const AttrSchema *schema = default_of(node, name, ATTR_INT);
    return schema ? (int64_t)schema->number : fallback;
}

double node_float(const Node *node, const char *name, double fallback) {
    const Attr *attr = attr_of_kind(node, name, ATTR_FLOAT);
    if (attr)
        return attr->f;
    const AttrSchema *schema = default_of(node, name, ATTR_FLOAT);
    return schema ? (float)schema->number : fallback;
}

const char *node_string(const Node *node, const char *name, const char *fallback) {
    const Attr *attr = attr_of_kind(node, name, ATTR_STRING);
    if (attr)
        return attr->s;
    const AttrSchema *schema = default_of(node, name, ATTR_STRING);
    return schema ? schema->text : fallback;
}

Value *node_named_input(const Node *node, const char *name) {
    int index = node->schema ? schema_input_index(node->schema, name) : -1;
    return index < 0 ? NULL : node_input(node, index);
}

ArgumentState node_ints(const Node *node, const char *name, Ints *ints) {
    ints->count = 0;
    const Attr *attr = node_attr(node, name);
    if (attr) {
        if (attr->kind != ATTR_INTS || attr->reference || attr->count > MAX_INTS)
            return ARGUMENT_UNKNOWN;
        for (; (size_t)ints->count < attr->count; ints->count++)
            ints->items[ints->count] = attr->ints[ints->count];
        return ARGUMENT_KNOWN;
    }
    const Value *input = node_named_input(node, name);
    if (!input)
        return ARGUMENT_ABSENT;
    const Tensor *tensor = input->constant;
    if (!tensor || !elem_is_integer(tensor->elem) || tensor->rank > 1 || tensor->count > MAX_INTS)
        return ARGUMENT_UNKNOWN;
    for (; (size_t)ints->count < tensor->count; ints->count++)
        ints->items[ints->count] = tensor_int(tensor, (size_t)ints->count);
    return ARGUMENT_KNOWN;
}

Attr attr_of_int(const char *name, int64_t value) {
    return (Attr){.name = name, .kind = ATTR_INT, .i = value};
}

Attr attr_of_float(const char *name, float value) {
    return (Attr){.name = name, .kind = ATTR_FLOAT, .f = value};
}

Attr attr_of_string(const char *name, const char *value) {
    return (Attr){.name = name, .kind = ATTR_STRING, .count = strlen(value), .s = value};
}

Attr attr_of_ints(Arena *arena, const char *name, const int64_t *values, size_t count) {
    const int64_t *copy = arena_copy(arena, values, count, sizeof *values);
    return (Attr){.name = name, .kind = ATTR_INTS, .count = count, .ints = copy};
}

const Tensor *attr_as_tensor(Arena *arena, const Attr *attr) {
    bool list = attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS;
    bool integer = attr->kind == ATTR_INTS || attr->kind == ATTR_INT;
    if (!list && !integer && attr->kind != ATTR_FLOAT)
        return attr->kind == ATTR_TENSOR ? attr->tensor : NULL;
    Tensor *tensor =
        tensor_new(arena, integer ? ELEM_INT64 : ELEM_FLOAT, list, &(int64_t){(int64_t)attr->count});
    const void *items = !list ? (const void *)&attr->i : integer ? (const void *)attr->ints : attr->floats;
    if (tensor->bytes)
        memcpy((void *)tensor->data, items, tensor->bytes);
    return tensor;
}

static bool dropout_is_off(const Node *node) {
    const Value *training = node_named_input(node, "training_mode");
    if (!training)
        return node_int(node, "is_test", 1) != 0;
    const Tensor *flag = training->constant;
    return flag && flag->elem == ELEM_BOOL && flag->count == 1 && !tensor_int(flag, 0);
}

bool node_is_pure(const Node *node) {
    if (node->op == OP_OTHER || node->op == OP_RETURN || op_has(node->op, TRAIT_RANDOM))
        return false;
    return node->op == OP_Dropout ? dropout_is_off(node) : !node_subgraph(node, 0);
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return !size || !memcmp(a, b, size);
}

static bool attr_equal(const Attr *a, const Attr *b) {
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case ATTR_INT:
        return a->i == b->i;
    case ATTR_FLOAT:
        return same_bytes(&a->f, &b->f, sizeof a->f);
    case ATTR_STRING:
        return a->count == b->count && same_bytes(a->s, b->s, a->count);
    case ATTR_INTS:
        return a->count == b->count && same_bytes(a->ints, b->ints, a->count * sizeof *a->ints);
    case ATTR_FLOATS:
        return a->count == b->count && same_bytes(a->floats, b->floats, a->count * sizeof *a->floats);
    case ATTR_TENSOR:
        return tensor_equal(a->tensor, b->tensor);
    default:
        return false;
    }
}

bool attr_is_default(const Node *node, const Attr *attr) {
    const AttrSchema *schema = default_of(node, attr->name, attr->kind);
    if (!schema)
        return false;
    return attr->kind == ATTR_INT     ? attr->i == (int64_t)schema->number
           : attr->kind == ATTR_FLOAT ? attr->f == (float)schema->number
                                      : text_equal(attr->s, schema->text);
}

static bool attrs_hold_in(const Node *node, const Node *other, const char *const *except) {
    for (int i = 0; i < node->attr_count; i++) {
        const Attr *attr = &node->attrs[i], *twin = node_attr(other, attr->name);
        if (!name_is_among(attr->name, except) &&
            (twin ? !attr_equal(attr, twin) : !attr_is_default(other, attr)))
            return false;
    }
    return true;
}

bool nodes_agree(const Node *a, const Node *b, const char *const *except) {
    return a == b || (a->schema == b->schema && attrs_hold_in(a, b, except) && attrs_hold_in(b, a, except));
}

bool node_same_operation(const Node *a, const Node *b) {
    if (a->schema != b->schema || a->output_count != b->output_count || !node_is_pure(a) || !node_is_pure(b))
        return false;
    for (int i = 0; i < a->output_count; i++)
        if (!a->outputs[i] != !b->outputs[i])
            return false;
    return nodes_agree(a, b, NULL) && tags_equal(a->tags, b->tags);
}

// An attribute that states its default hashes like an absent one.
static uint64_t hash_attr(const Node *node, const AttrSchema *schema, uint64_t seed) {
    const Attr *attr = node_attr(node, schema->name);
    switch (schema->kind) {
    case ATTR_INT:
        return hash_number((uint64_t)node_int(node, schema->name, 0), seed);
    case ATTR_FLOAT:
        return hash_bytes(&(double){node_float(node, schema->name, 0)}, sizeof(double), seed);
    case ATTR_STRING: {
        const char *text = node_string(node, schema->name, "");
        return hash_bytes(text, strlen(text), seed);
    }
    case ATTR_INTS:
        return attr ? hash_bytes(attr->ints, attr->count * sizeof *attr->ints, seed) : seed;
    case ATTR_FLOATS:
        return attr ? hash_bytes(attr->floats, attr->count * sizeof *attr->floats, seed) : seed;
    case ATTR_TENSOR:
        if (!attr || !attr->tensor->data)
            return seed;
        return hash_bytes(attr->tensor->data, attr->tensor->bytes, hash_number(attr->tensor->elem, seed));
    default:
        return seed;
    }
}

uint64_t node_operation_hash(const Node *node) {
    uint64_t hash = hash_number((uintptr_t)node->schema, (uint64_t)node->output_count);
    for (int i = 0; i < node->schema->attr_count; i++)
        hash = hash_attr(node, &node->schema->attrs[i], hash + 1);
    return hash;
}

void node_remove_attr(Node *node, const char *name) {
    int kept = 0;
    for (int i = 0; i < node->attr_count; i++)
        if (!text_equal(node->attrs[i].name, name))
            node->attrs[kept++] = node->attrs[i];
    node->attr_count = kept;
}

void node_set_attr(Node *node, Attr attr) {
    Attr *place = (Attr *)node_attr(node, attr.name);
    if (!place) {
        Attr *attrs = NEW_ARRAY(node->graph->model->arena, Attr, (size_t)node->attr_count + 1);
        for (int i = 0; i < node->attr_count; i++)
            attrs[i] = node->attrs[i];
        node->attrs = attrs;
        place = &attrs[node->attr_count++];
    }
    *place = attr;
}
