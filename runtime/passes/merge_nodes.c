// Common subexpressions: one forward walk that looks each pure node up by a hash of what it computes.
#include "graph/attr.h"
#include "ops/traits.h"
#include "passes/passes.h"

// The nodes of one graph that run before the present one. A subgraph sees those of the graphs around it.
typedef struct Scope {
    Map nodes;
    const struct Scope *outer;
} Scope;

static bool commutes(const Node *node) {
    return node->input_count == 2 && op_has(node->op, TRAIT_COMMUTES);
}

// Omitted inputs at the end are the same as none.
static int operand_count(const Node *node) {
    int count = node->input_count;
    while (count && !node_input(node, count - 1))
        count--;
    return count;
}

static const Value *operand(const Node *node, int index) {
    bool swapped = commutes(node) && (uintptr_t)node_input(node, 0) > (uintptr_t)node_input(node, 1);
    return node_input(node, swapped ? 1 - index : index);
}

// Rules make a new constant for each axis or bound, which merge_constants has not seen yet.
static bool is_slice_bound(const Node *node, const Value *value) {
    return node->op == OP_Slice && value && value->constant && value->constant->elem == ELEM_INT64 &&
           value->constant->count == 1;
}

static uint64_t hash_operand(const Node *node, int index, uint64_t seed) {
    const Value *value = operand(node, index);
    return hash_number(
        is_slice_bound(node, value) ? (uint64_t)tensor_int(value->constant, 0) : (uintptr_t)value, seed);
}

static bool same_operand(const Node *a, const Node *b, int index) {
    const Value *first = operand(a, index), *second = operand(b, index);
    return first == second || (is_slice_bound(a, first) && is_slice_bound(b, second) &&
                               tensor_equal(first->constant, second->constant));
}

static uint64_t hash_node(const Node *node) {
    uint64_t hash = node_operation_hash(node);
    for (int i = 0, count = operand_count(node); i < count; i++)
        hash = hash_operand(node, i, hash);
    return hash;
}

static bool same_computation(const Node *a, const Node *b) {
    int count = operand_count(a);
    for (int i = 0; i < count; i++)
        if (!same_operand(a, b, i))
            return false;
    return count == operand_count(b) && node_same_operation(a, b);
}

static const Node *find_twin(const Scope *scope, const Node *node, uint64_t hash) {
    for (; scope; scope = scope->outer) {
        const Node *twin = map_get(&scope->nodes, &hash, sizeof hash);
        if (twin && same_computation(twin, node))
            return twin;
    }
    return NULL;
}

static bool merge_node(Scope *scope, Node *node) {
    uint64_t hash = hash_node(node);
    const Node *twin = find_twin(scope, node, hash);
    if (!twin) {
        *map_put(&scope->nodes, arena_copy(scope->nodes.arena, &hash, 1, sizeof hash), sizeof hash) = node;
        return false;
    }
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            value_replace(node->outputs[i], twin->outputs[i]);
    node_remove(node);
    return true;
}

static size_t merge_in(Graph *graph, const Scope *outer) {
    Scope scope = {.nodes.arena = arena_new(graph->model->arena), .outer = outer};
    size_t count = 0, merged = 0;
    for_each_node(node, graph)
        count++;
    map_reserve(&scope.nodes, count);
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            merged += merge_in(inner, graph_is_sealed(inner) ? NULL : &scope);
        if (node_is_pure(node))
            merged += merge_node(&scope, node);
    }
    arena_free(scope.nodes.arena);
    return merged;
}

size_t merge_common_subexpressions(Graph *graph) {
    return merge_in(graph, NULL);
}
