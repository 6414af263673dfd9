// A matrix that is stored beside its transpose, as tied embeddings are, becomes a Transpose of the other.
#include <string.h>
#include <sys/param.h>

#include "graph/attr.h"
#include "passes/passes.h"
#include "shape/shape.h"

// The most that is held of either matrix while they are compared.
enum { STRIP_BYTES = 2 << 20, TILE = 16 };

static size_t item_size(const Tensor *tensor) {
    return tensor->bytes / tensor->count;
}

static const uint8_t *item_at(const Tensor *matrix, size_t row, size_t column) {
    return (const uint8_t *)matrix->data + (row * (size_t)matrix->dims[1] + column) * item_size(matrix);
}

// Reading such scattered pieces is far cheaper than touching their pages.
static bool copy_columns(const Tensor *wide, size_t first, size_t count, uint8_t *strip) {
    size_t length = count * item_size(wide);
    for (size_t row = 0; row < (size_t)wide->dims[0]; row++)
        if (!mapping_read(wide->file, (struct ByteSpan){item_at(wide, row, first), length},
                          strip + row * length))
            return false;
    return true;
}

// Goes by tiles, which stay in the cache. `size` is a constant where this is inlined.
static inline bool mirror(const uint8_t *rows, const uint8_t *strip, size_t count, size_t width,
                          size_t size) {
    bool differs = false;
    for (size_t left = 0; left < width && !differs; left += TILE)
        for (size_t row = 0; row < count; row++)
            for (size_t column = left; column < MIN(left + TILE, width); column++)
                differs |= memcmp(rows + (row * width + column) * size, strip + (column * count + row) * size,
                                  size) != 0;
    return !differs;
}

static bool are_transposes(Arena *arena, const Tensor *a, const Tensor *b) {
    const Tensor *tall = a->dims[0] >= a->dims[1] ? a : b, *wide = tall == a ? b : a;
    size_t height = (size_t)tall->dims[0], width = (size_t)tall->dims[1], size = item_size(tall);
    size_t step = STRIP_BYTES / (width * size) | 1;
    Arena *scratch = arena_new(arena);
    uint8_t *strip = NEW_ARRAY(scratch, uint8_t, step * width * size);
    bool alike = true;
    for (size_t first = 0; first < height && alike; first += step) {
        size_t count = MIN(step, height - first);
        const uint8_t *rows = item_at(tall, first, 0);
        alike = copy_columns(wide, first, count, strip) &&
                (size == 4 ? mirror(rows, strip, count, width, 4) : mirror(rows, strip, count, width, 2));
        mapping_release(tall->file, (struct ByteSpan){rows, count * width * size});
    }
    arena_free(scratch);
    return alike;
}

// Of its type and sizes, and with `closely` the start of its diagonal, which its transpose shares.
static uint64_t fingerprint(const Tensor *matrix, bool flipped, bool closely) {
    int64_t key[] = {matrix->elem, matrix->dims[flipped], matrix->dims[!flipped]};
    uint64_t hash = hash_bytes(key, sizeof key, closely);
    for (size_t i = 0; closely && i < MIN(4, MIN((size_t)key[1], (size_t)key[2])); i++)
        hash = hash_bytes(item_at(matrix, i, i), item_size(matrix), hash);
    if (closely)
        tensor_release_pages(matrix);
    return hash;
}

// Runtimes fold a Transpose of a float when they load it, but not one that leads to a DequantizeLinear.
static bool is_large_matrix(const Value *value, size_t least) {
    const Tensor *tensor = value ? value->constant : NULL;
    return tensor && tensor->data && tensor->rank == 2 && tensor->bytes > least &&
           (tensor->elem == ELEM_FLOAT || tensor->elem == ELEM_FLOAT16 || tensor->elem == ELEM_BFLOAT16);
}

typedef Vec(Value *) Matrices;

static void list_matrices(Arena *arena, Graph *graph, size_t least, uint32_t seen, Matrices *matrices) {
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            if (!graph_is_sealed(inner))
                list_matrices(arena, inner, least, seen, matrices);
        for (int i = 0; i < node->input_count; i++) {
            Value *value = node_input(node, i);
            if (is_large_matrix(value, least) && value->mark != seen) {
                value->mark = seen;
                vec_push(arena, matrices, value);
            }
        }
    }
}

// OP_OTHER counts them all.
static size_t readers(const Value *value, OpId op) {
    size_t count = 0;
    for_each_use(use, value)
        count += op == OP_OTHER || use->node->op == op;
    return count;
}

// Whether rows are looked up in it, perhaps by an operator that a fusion made.
static bool is_table(const Value *value) {
    return readers(value, OP_MatMul) + readers(value, OP_Gemm) < readers(value, OP_OTHER);
}

// A table that only Gathers read is the one to go, since they can as well read columns.
static bool merge_pair(Value *table, Value *other, NodeTest forbids, void *context) {
    Graph *graph = table->graph;
    Model *model = graph->model;
    if (other->graph != graph || !are_transposes(model->arena, table->constant, other->constant))
        return false;
    bool table_goes = readers(table, OP_Gather) == readers(table, OP_OTHER);
    Value *kept = table_goes ? other : table;
    Node *node = node_add(graph->first, OP_Transpose, imports_version(&model->imports, ""), &kept, 1,
                          (Attr[]){attr_of_ints(model->arena, "perm", (int64_t[]){1, 0}, 2)}, 1);
    infer_node(node, false);
    if (forbids(context, node)) {
        node_remove(node);
        return false;
    }
    value_replace(table_goes ? table : other, node->outputs[0]);
    return true;
}

static bool has_transposed_type(const Tensor *a, const Tensor *b) {
    return a->elem == b->elem && a->dims[0] == b->dims[1] && a->dims[1] == b->dims[0];
}

static void **entry(Map *map, uint64_t key) {
    return map_put(map, arena_copy(map->arena, &key, 1, sizeof key), sizeof key);
}

size_t merge_transposed_constants(Graph *graph, size_t least_bytes, NodeTest forbids, void *context) {
    Arena *arena = arena_new(graph->model->arena);
    Matrices matrices = {0};
    Map tables = {.arena = arena};
    list_matrices(arena, graph, least_bytes, model_new_mark(graph->model), &matrices);
    vec_each(table, &matrices)
        for (int closely = 0; closely < 2 && is_table(*table); closely++)
            *entry(&tables, fingerprint((*table)->constant, true, closely)) = *table;
    size_t merged = 0;
    vec_each(other, &matrices) {
        if (!(*other)->uses || !*entry(&tables, fingerprint((*other)->constant, false, false)))
            continue;
        Value **table = (Value **)entry(&tables, fingerprint((*other)->constant, false, true));
        if (*table && *table != *other && (*table)->uses &&
            has_transposed_type((*table)->constant, (*other)->constant)) {
            merged += merge_pair(*table, *other, forbids, context);
            *table = NULL;
        }
    }
    arena_free(arena);
    return merged;
}
