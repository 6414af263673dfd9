// Finds the runs of nodes that repeat, one right after the other, as the layers of a network do.
#include "graph/attr.h"
#include "show/region.h"

enum {
    LEAST_SAVED = 12,  // nodes; a shorter repetition is easier to read in full
    MOST_TRIES = 96,   // lengths for a layer that starts at one node
    SMALL_WEIGHT = 16, // elements
};

static const uint64_t BASE = 0x9e3779b97f4a7c15;

typedef struct {
    Node **nodes;
    size_t count;
    uint64_t *sums;   // a polynomial hash of the nodes before each place
    uint64_t *powers; // of its base
    size_t *next;     // the place of the next node like each, or `count`
} Sequence;

static bool is_weight(const Value *value) {
    return value->constant && value->constant->count > SMALL_WEIGHT && value->constant->elem != ELEM_INT64 &&
           value->constant->elem != ELEM_BOOL;
}

// Exporters make masks and tables within the first layer that reads them, which then looks unlike the others.
// So what depends on no weight goes first.
static void hoist_weightless(Viewer *viewer, NodeList *nodes) {
    uint32_t weighted = model_new_mark(viewer->model);
    NodeList first = {0}, rest = {0};
    vec_each(each, nodes) {
        Node *node = *each;
        node->mark = node_subgraph(node, 0) ? weighted : 0;
        for (int i = 0; i < node->input_count; i++) {
            const Value *value = node_input(node, i);
            if (value && (value->producer ? value->producer->mark == weighted : is_weight(value)))
                node->mark = weighted;
        }
        vec_push(viewer->arena, node->mark ? &rest : &first, node);
    }
    vec_each(node, &rest)
        vec_push(viewer->arena, &first, *node);
    *nodes = first;
}

static uint64_t hash_type(Viewer *viewer, Arena *arena, Value *value, uint64_t seed) {
    const char *type = value ? type_text(viewer->model, arena, type_of(value)) : "";
    return hash_bytes(type, strlen(type), seed + 1);
}

// Of all that a line shows, but for names.
static uint64_t hash_line(Viewer *viewer, Arena *arena, const Node *node) {
    uint64_t hash = node->schema ? node_operation_hash(node) : hash_number((uintptr_t)node->kind, 0);
    for (int i = 0; i < node->input_count; i++) {
        Value *value = node_input(node, i);
        hash = hash_type(viewer, arena, value, hash);
        if (value && fits_as_literal(node, i))
            hash = hash_bytes(value->constant->data, value->constant->bytes, hash);
    }
    return hash_type(viewer, arena, node_output(node, 0), hash);
}

static Sequence sequence_of(Viewer *viewer, const NodeList *nodes) {
    Arena *arena = viewer->arena, *scratch = arena_new(arena);
    size_t count = nodes->count;
    Sequence all = {nodes->items, count, NEW_ARRAY(arena, uint64_t, count + 1),
                    NEW_ARRAY(arena, uint64_t, count + 1), NEW_ARRAY(arena, size_t, count)};
    uint64_t *hashes = NEW_ARRAY(arena, uint64_t, count);
    Map latest = {.arena = arena};
    all.powers[0] = 1;
    for (size_t i = 0; i < count; i++) {
        arena_reset(scratch);
        hashes[i] = hash_line(viewer, scratch, all.nodes[i]);
        all.sums[i + 1] = all.sums[i] * BASE + hashes[i];
        all.powers[i + 1] = all.powers[i] * BASE;
        all.next[i] = count;
        void **earlier = map_put(&latest, &hashes[i], sizeof *hashes);
        if (*earlier)
            *(size_t *)*earlier = i;
        *earlier = &all.next[i];
        for (int k = 0; k < all.nodes[i]->output_count; k++)
            if (all.nodes[i]->outputs[k])
                all.nodes[i]->outputs[k]->scratch = &all.nodes[i];
    }
    return all;
}

static uint64_t hash_run(const Sequence *all, size_t first, size_t length) {
    return all->sums[first + length] - all->sums[first] * all->powers[length];
}

// Where within the run the operand is made, counted from 1; else 0.
static size_t maker_within(const Sequence *all, size_t first, size_t place, int index) {
    const Value *value = node_input(all->nodes[first + place], index);
    if (!value || !value->producer)
        return 0;
    size_t maker = ((uintptr_t)value->scratch - (uintptr_t)all->nodes) / sizeof(Node *);
    bool is_inside = maker >= first && maker < first + place && all->nodes[maker] == value->producer;
    return is_inside ? maker - first + 1 : 0;
}

static bool is_copy(const Sequence *all, size_t first, size_t copy, size_t length) {
    if (copy + length > all->count || hash_run(all, first, length) != hash_run(all, copy, length))
        return false;
    for (size_t place = 0; place < length; place++)
        for (int i = 0; i < all->nodes[first + place]->input_count; i++)
            if (maker_within(all, first, place, i) != maker_within(all, copy, place, i))
                return false;
    return true;
}

static size_t nodes_saved(Layer layer) {
    return layer.length * (layer.count - 1);
}

// A longer layer that lies within the repeats of a shorter one is only several of those.
static Layer best_layer_at(const Sequence *all, size_t first) {
    Layer best = {first, 1, 1};
    for (size_t next = all->next[first], tries = 0; next < all->count && tries < MOST_TRIES;
         next = all->next[next], tries++) {
        Layer layer = {first, next - first, 1};
        while (layer.length > nodes_saved(best) &&
               is_copy(all, first, first + layer.count * layer.length, layer.length))
            layer.count++;
        best = nodes_saved(layer) > nodes_saved(best) ? layer : best;
    }
    return best;
}

Layers find_layers(Viewer *viewer, NodeList *nodes) {
    hoist_weightless(viewer, nodes);
    Sequence all = sequence_of(viewer, nodes);
    Layers layers = {0};
    for (size_t place = 0; place < all.count;) {
        Layer layer = best_layer_at(&all, place);
        bool is_worth = nodes_saved(layer) >= LEAST_SAVED;
        if (is_worth)
            vec_push(viewer->arena, &layers, layer);
        place += is_worth ? layer.length * layer.count : 1;
    }
    return layers;
}
