// Describes computations as bytes, so that equal ones can be looked up: folds, and the bodies of functions.
#include "eval/constants.h"
#include "match/state.h"

// A longer description of a fold is of an expression that uses its parts many times over.
enum { LONGEST_FOLD_KEY = 1 << 15 };

typedef struct {
    Arena *arena;
    Vec(char) bytes;
    size_t spelled; // a tensor of fewer bytes goes by its contents, a larger one by its address
    bool reads_much;
} Key;

static void add_bytes(Key *key, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        vec_push(key->arena, &key->bytes, ((const char *)data)[i]);
}

static void add_word(Key *key, uintptr_t word) {
    add_bytes(key, &word, sizeof word);
}

static void add_list(Key *key, const void *items, size_t size) {
    add_word(key, size);
    add_bytes(key, items, size);
}

static void add_tensor(Key *key, const Tensor *tensor) {
    bool spelled = tensor->data && tensor->bytes < key->spelled;
    key->reads_much |= !spelled;
    add_word(key, spelled ? (uintptr_t)tensor->elem : (uintptr_t)tensor);
    add_list(key, tensor->dims, (size_t)tensor->rank * sizeof *tensor->dims);
    add_list(key, tensor->data, spelled ? tensor->bytes : 0);
}

static void add_attr(Key *key, const Attr *attr) {
    add_list(key, attr->name, strlen(attr->name));
    add_word(key, attr->reference ? ATTR_UNDEFINED : attr->kind);
    if (attr->reference)
        add_list(key, attr->reference, strlen(attr->reference));
    else if (attr->kind == ATTR_INT)
        add_bytes(key, &attr->i, sizeof attr->i);
    else if (attr->kind == ATTR_FLOAT)
        add_bytes(key, &attr->f, sizeof attr->f);
    else if (attr->kind == ATTR_STRING)
        add_list(key, attr->s, attr->count);
    else if (attr->kind == ATTR_INTS)
        add_list(key, attr->ints, attr->count * sizeof *attr->ints);
    else if (attr->kind == ATTR_FLOATS)
        add_list(key, attr->floats, attr->count * sizeof *attr->floats);
    else if (attr->kind == ATTR_TENSOR)
        add_tensor(key, attr->tensor);
    else
        add_word(key, (uintptr_t)attr); // it equals no other
}

// Everything of a node but its operands.
static void add_operation(Key *key, const Node *node) {
    uintptr_t words[] = {(uintptr_t)node->kind, (uintptr_t)node->opset, (uintptr_t)node->input_count,
                         (uintptr_t)node->output_count, (uintptr_t)node->attr_count};
    add_bytes(key, words, sizeof words);
    for (int i = 0; i < node->attr_count; i++)
        add_attr(key, &node->attrs[i]);
}

enum { OMITTED, CONSTANT, COMPUTED };

static void add_expression(Key *key, const Value *value) {
    add_word(key, !value ? OMITTED : value->constant ? CONSTANT : COMPUTED);
    if (!value || key->bytes.count > LONGEST_FOLD_KEY)
        return;
    if (value->constant) {
        add_tensor(key, value->constant);
        return;
    }
    const Node *node = value->producer;
    add_operation(key, node);
    for (int i = 0; i < node->output_count; i++)
        add_word(key, node->outputs[i] == value);
    for (int i = 0; i < node->input_count; i++)
        add_expression(key, node_input(node, i));
}

// The place of what `map` holds for the key, which stays where it is.
static void *place_in(Map *map, const Key *key) {
    void *place = map_get(map, key->bytes.items, key->bytes.count);
    if (place)
        return place;
    const void *kept = arena_copy(map->arena, key->bytes.items, key->bytes.count, 1);
    return *map_put(map, kept, key->bytes.count) = NEW(map->arena, void *);
}

Value **fold_memory(State *state, const Value *value) {
    Key key = {.arena = state->scratch, .spelled = COUNTED_BYTES};
    add_word(&key, state->plan.in_range ? 1 + is_a_factor(value) : 0); // which checks it has passed
    add_expression(&key, value);
    state->engine->folds.arena = state->model->arena;
    bool worthwhile =
        key.reads_much && key.bytes.count <= LONGEST_FOLD_KEY && value->producer->output_count == 1;
    return worthwhile ? place_in(&state->engine->folds, &key) : NULL;
}

// Values are numbered through `scratch`, in the order in which they are defined.
static void add_operands(Key *key, const Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        const Value *value = node_input(node, i);
        add_word(key, !value ? OMITTED : value->constant ? CONSTANT : COMPUTED + (uintptr_t)value->scratch);
        if (value && value->constant)
            add_tensor(key, value->constant);
    }
}

void **body_memory(Map *bodies, const Graph *body) {
    Key key = {.arena = arena_new(bodies->arena), .spelled = SIZE_MAX};
    uintptr_t count = 0;
    vec_each(input, &body->inputs)
        (*input)->scratch = (void *)count++;
    add_word(&key, count);
    for_each_node(node, body) {
        add_operation(&key, node);
        add_operands(&key, node);
        for (int i = 0; i < node->output_count; i++, count++)
            if (node->outputs[i])
                node->outputs[i]->scratch = (void *)count;
    }
    add_operands(&key, body->sink);
    void **place = place_in(bodies, &key);
    arena_free(key.arena);
    return place;
}
