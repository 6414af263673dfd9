// Equal constants become one. Weights lie in a mapped file, where reading costs time and memory, so a
// constant is examined only as closely as it takes to tell it from those seen before.
#include "graph/constant.h"
#include "passes/passes.h"

typedef enum { BY_SHAPE, BY_SAMPLE, BY_CONTENTS } Scrutiny;

enum { SAMPLE_BYTES = 64 };

// The constants that share a fingerprint.
typedef struct {
    uint64_t fingerprint;
    Value *only; // NULL once there are several, which are then filed under closer scrutiny
} Group;

typedef struct {
    Map groups;
    uint32_t seen;
    size_t merged;
    const Tensor *first_read, *last_read; // of those whose pages are still held
} Merger;

static void release_read(Merger *merger) {
    if (merger->first_read) {
        tensor_release_pages(merger->first_read);
        tensor_release_pages(merger->last_read);
    }
    merger->first_read = merger->last_read = NULL;
}

// Small weights lie many to a page, which would be mapped again for each of them if it were released at once.
static void note_read(Merger *merger, const Tensor *tensor) {
    enum { NEAR = 1 << 20 };
    if (!tensor->file)
        return;
    if (merger->first_read && (uintptr_t)tensor->data - (uintptr_t)merger->first_read->data > NEAR)
        release_read(merger);
    merger->first_read = merger->first_read ? merger->first_read : tensor;
    merger->last_read = tensor;
}

static uint64_t fingerprint(Merger *merger, Value *value, Scrutiny scrutiny) {
    const Tensor *tensor = value->constant;
    uint64_t seed = hash_bytes(&value->graph, sizeof(Graph *), (uint64_t)tensor->elem << 2 | scrutiny);
    uint64_t hash = hash_bytes(tensor->dims, (size_t)tensor->rank * sizeof *tensor->dims, seed);
    if (scrutiny == BY_CONTENTS && tensor->bytes > SAMPLE_BYTES)
        return hash ^ constant_hash(value);
    size_t length = scrutiny == BY_SHAPE ? 0 : scrutiny == BY_SAMPLE ? SAMPLE_BYTES : tensor->bytes;
    hash = hash_bytes(tensor->data, length, hash);
    if (length)
        note_read(merger, tensor);
    return hash;
}

static void file_constant(Merger *merger, Value *value, Scrutiny scrutiny) {
    Group key = {fingerprint(merger, value, scrutiny), value};
    Group *group = map_get(&merger->groups, &key.fingerprint, sizeof key.fingerprint);
    if (!group) {
        group = arena_copy(merger->groups.arena, &key, 1, sizeof key);
        *map_put(&merger->groups, &group->fingerprint, sizeof group->fingerprint) = group;
    } else if (scrutiny != BY_CONTENTS) {
        Value *earlier = group->only;
        group->only = NULL;
        if (earlier)
            file_constant(merger, earlier, scrutiny + 1);
        file_constant(merger, value, scrutiny + 1);
    } else if (group->only && group->only->graph == value->graph &&
               tensor_equal(group->only->constant, value->constant)) {
        tensor_release_pages(group->only->constant);
        tensor_release_pages(value->constant);
        value_replace(value, group->only);
        merger->merged++;
    }
}

static void file_operands(Merger *merger, const Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        Value *value = node_input(node, i);
        if (!value || !value->constant || !value->constant->data || value->mark == merger->seen)
            continue;
        value->mark = merger->seen;
        file_constant(merger, value, value->constant->bytes <= SAMPLE_BYTES ? BY_CONTENTS : BY_SHAPE);
    }
}

static void file_graph(Merger *merger, const Graph *graph) {
    for_each_node(node, graph) {
        file_operands(merger, node);
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            file_graph(merger, inner);
    }
    file_operands(merger, graph->sink);
}

size_t merge_equal_constants(Graph *graph) {
    Merger merger = {.groups.arena = arena_new(graph->model->arena), .seen = model_new_mark(graph->model)};
    file_graph(&merger, graph);
    release_read(&merger);
    arena_free(merger.groups.arena);
    return merger.merged;
}
