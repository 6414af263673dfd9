// --suggest: from each node, a subgraph is grown upwards through values that nothing else reads, and each
// size of it is counted by a hash of its form. The form that saves most is drafted, and the rest are counted
// again.
#include <stdlib.h>

#include "show/region.h"

enum {
    MOST_NODES = 16,
    MOST_PRODUCTS = 3, // as in a gated MLP; a kernel with more is unlikely to be written
    MOST_DRAFTS = 5,
    MOST_FORMS = 50,       // that are tried for one draft
    OPEN_SIZE = 32,        // what each symbolic size counts as
    NODE_BYTES = 16 << 10, // memory traffic that takes about as long as starting a node
};

// ---- Growing a subgraph

// A node that may be fused.
typedef struct {
    Node *node;
    uint64_t hash;
    uint64_t forms[MOST_NODES]; // of the subgraphs that end in it, by their size less one; 0 past the last
} Place;

typedef struct {
    Viewer *viewer;
    Vec(Place) places;
    Map by_node;
    uint32_t taken;    // the mark of the nodes that a draft will fuse
    bool has_untested; // some repeats were passed over, because no test of them runs
} Finder;

typedef struct {
    Place *places[MOST_NODES]; // the root, and then each after all its readers
    double bytes[MOST_NODES];  // saved with so many
    int count, products;
} Growth;

static int index_in(const Growth *growth, const Node *node) {
    for (int i = 0; i < growth->count; i++)
        if (growth->places[i]->node == node)
            return i;
    return -1;
}

static int64_t open_size(void *context, Dim symbol) {
    (void)context, (void)symbol;
    return OPEN_SIZE;
}

// A view moves nothing.
static double bytes_of(Model *model, Value *value) {
    OpId op = value->producer->op;
    const Type *type = type_of(value);
    double bytes = op == OP_Reshape || op == OP_Squeeze || op == OP_Unsqueeze || op == OP_Flatten
                       ? 0
                       : elem_bits(type->elem) / 8.0;
    for (int i = 0; i < type->rank; i++)
        bytes *= (double)dim_evaluate(model, type->dims[i], open_size, NULL);
    return bytes;
}

static uint64_t hash_use(const Growth *growth, const Use *use, int role) {
    uint64_t operand = node_swaps(use->node) ? 0 : (uint64_t)(use - use->node->inputs);
    return hash_number((uint64_t)index_in(growth, use->node) << 16 | operand, (uint64_t)role);
}

// How the node's operands are shared with the nodes before it, and with each other.
static uint64_t hash_sharing(const Growth *growth, const Node *node) {
    uint64_t hash = 0;
    for (int i = 0; i < node->input_count; i++)
        for (int k = 0; k < growth->count && node_input(node, i) && !node_input(node, i)->constant; k++) {
            const Node *other = growth->places[k]->node;
            for (const Use *use = other->inputs; use < other->inputs + other->input_count; use++)
                if (use->value == node_input(node, i) && use != &node->inputs[i])
                    hash += hash_use(growth, use, -1);
        }
    return hash;
}

static bool is_read_only_within(const Growth *growth, const Node *node) {
    for (int i = 0; i < node->output_count; i++)
        for (const Use *use = node_output_uses(node, i); use; use = use->next)
            if (index_in(growth, use->node) < 0)
                return false;
    return true;
}

// Each inner value is written once, and read once by each reader.
static void add_place(const Finder *finder, Growth *growth, Place *place) {
    const Node *node = place->node;
    int index = growth->count++;
    growth->places[index] = place;
    growth->products += is_product(node->op);
    growth->bytes[index] = index ? growth->bytes[index - 1] : 0;
    uint64_t links = hash_sharing(growth, node);
    for (int i = 0; index && i < node->output_count; i++)
        for (const Use *use = node_output_uses(node, i); use; use = use->next) {
            links += hash_use(growth, use, i);
            growth->bytes[index] += (use->next ? 1 : 2) * bytes_of(finder->viewer->model, use->value);
        }
    uint64_t *forms = growth->places[0]->forms;
    forms[index] = hash_number(place->hash + links, index ? forms[index - 1] : 0) | 1;
}

static Place *maker_of(const Finder *finder, const Node *reader, int index) {
    const Value *value = node_input(reader, index);
    Node *maker = value ? value->producer : NULL;
    bool is_free = maker && maker->graph == reader->graph && maker->mark != finder->taken;
    return is_free ? map_get(&finder->by_node, &maker, sizeof(Node *)) : NULL;
}

// Breadth first. Operands that commute are taken in the order of their makers' operators.
static Growth grow(const Finder *finder, Place *root) {
    Growth growth = {.count = 0};
    memset(root->forms, 0, sizeof root->forms);
    add_place(finder, &growth, root);
    for (int next = 0; next < growth.count && root->node->output_count == 1; next++) {
        const Node *reader = growth.places[next]->node;
        const Place *left = maker_of(finder, reader, 0), *right = maker_of(finder, reader, 1);
        bool swapped = node_swaps(reader) && left && right && right->node->op < left->node->op;
        for (int i = 0; i < reader->input_count && growth.count < MOST_NODES; i++) {
            Place *maker = maker_of(finder, reader, swapped ? 1 - i : i);
            if (maker && index_in(&growth, maker->node) < 0 && is_read_only_within(&growth, maker->node) &&
                growth.products + is_product(maker->node->op) <= MOST_PRODUCTS)
                add_place(finder, &growth, maker);
        }
    }
    return growth;
}

// ---- Choosing

typedef struct {
    uint64_t hash;
    Place *root; // of its last site
    int size;
    size_t sites, place;
    double saving;
    bool overlaps; // two of its sites do, so it is a shorter form several times over
} Form;
typedef Vec(Form *) Forms;

// Nodes come in the graph's order, so the forms of those inside a subgraph are known.
static void count_forms(const Finder *finder, Arena *arena, Place *root, Map *by_hash, Forms *forms) {
    Growth growth = grow(finder, root);
    for (int last = 1; last < growth.count; last++) {
        void **known = map_put(by_hash, &root->forms[last], sizeof(uint64_t));
        if (!*known) {
            *known =
                arena_copy(arena, &(Form){.hash = root->forms[last], .size = last + 1, .place = forms->count},
                           1, sizeof(Form));
            vec_push(arena, forms, *known);
        }
        Form *form = *known;
        form->root = root;
        form->sites++;
        form->saving += growth.bytes[last] + (double)last * NODE_BYTES;
        for (int i = 1; i <= last && last > 1; i++)
            form->overlaps |= growth.places[i]->forms[last] == form->hash;
    }
}

static int compare_forms(const void *left, const void *right) {
    const Form *a = *(Form *const *)left, *b = *(Form *const *)right;
    return a->saving != b->saving ? (a->saving < b->saving) - (a->saving > b->saving)
                                  : (a->place > b->place) - (a->place < b->place);
}

static Forms ranked_forms(Finder *finder, Arena *arena) {
    Map by_hash = {.arena = arena};
    Forms all = {0}, repeated = {0};
    vec_each(place, &finder->places)
        if (place->node->mark != finder->taken)
            count_forms(finder, arena, place, &by_hash, &all);
    vec_each(form, &all)
        if ((*form)->sites > 1 && !(*form)->overlaps)
            vec_push(arena, &repeated, *form);
    if (repeated.count)
        qsort(repeated.items, repeated.count, sizeof(Form *), compare_forms);
    return repeated;
}

static int compare_orders(const void *left, const void *right) {
    const Place *a = *(Place *const *)left, *b = *(Place *const *)right;
    return (a > b) - (a < b);
}

static NodeList nodes_of(const Finder *finder, const Form *form) {
    Growth growth = grow(finder, form->root);
    qsort(growth.places, (size_t)form->size, sizeof(Place *), compare_orders);
    NodeList nodes = {0};
    for (int i = 0; i < form->size; i++)
        vec_push(finder->viewer->arena, &nodes, growth.places[i]->node);
    return nodes;
}

static const char *bytes_text(Arena *arena, double bytes) {
    static const char *const UNITS[] = {"bytes", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < COUNT_OF(UNITS); unit++)
        bytes /= 1000;
    return arena_printf(arena, "%.3g %s", bytes, UNITS[unit]);
}

static const char *describe(Viewer *viewer, const Region *region) {
    double bytes = 0;
    vec_each(wire, &region->wires)
        vec_each(site, &region->sites)
            if ((*wire)->maker && !(*wire)->is_output)
                bytes += (1 + (*wire)->readers) * bytes_of(viewer->model, wire_at(region, *wire, site));
    size_t sites = region->sites.count, nodes = region->lines.count;
    return arena_printf(
        viewer->arena,
        "%zu repeats of %zu nodes. Fusing them saves %zu nodes and about %s of memory traffic.\n"
        "// The last of them gives %s.",
        sites, nodes, sites * (nodes - 1), bytes_text(viewer->arena, bytes),
        value_name(viewer, region->outputs.items[0]->value));
}

// NULL, with no node taken, if it does not repeat after all or has no test that is small and runs.
static Draft *try_form(Finder *finder, const Form *form) {
    Viewer *viewer = finder->viewer;
    NodeList nodes = nodes_of(finder, form);
    Sites sites = find_repeats(viewer, &nodes, finder->taken);
    Draft *draft = sites.count > 1 ? draft_new(viewer, nodes.count, sites) : NULL;
    if (draft && draft->is_tried) {
        draft->comment = describe(viewer, draft->region);
        return draft;
    }
    finder->has_untested |= draft != NULL;
    vec_each(site, &sites)
        for (size_t i = 0; i < nodes.count; i++)
            site->nodes[i]->mark = 0;
    return NULL;
}

static Draft *best_draft(Finder *finder) {
    Arena *arena = arena_new(finder->viewer->arena);
    Forms forms = ranked_forms(finder, arena);
    Draft *draft = NULL;
    for (size_t i = 0; !draft && i < forms.count && i < MOST_FORMS; i++)
        draft = try_form(finder, forms.items[i]);
    arena_free(arena);
    return draft;
}

const char *suggest_rules(Viewer *viewer) {
    Finder finder = {.viewer = viewer, .by_node.arena = viewer->arena};
    vec_each(graph, &viewer->graphs)
        for_each_node(node, *graph)
            if (is_fusable(viewer, node))
                vec_push(viewer->arena, &finder.places, (Place){.node = node, .hash = draft_hash(node)});
    vec_each(place, &finder.places)
        *map_put(&finder.by_node, &place->node, sizeof(Node *)) = place;
    finder.taken = model_new_mark(viewer->model);
    Draft *drafts[MOST_DRAFTS];
    size_t count = 0;
    while (count < MOST_DRAFTS && (drafts[count] = best_draft(&finder)))
        count++;
    if (!count)
        return finder.has_untested ? "// Some subgraphs repeat, but no test of them was found that runs. "
                                     "--draft prints one all the same.\n"
                                   : "// No subgraph that could be fused repeats in this model.\n";
    Text text = {.arena = viewer->arena};
    text_add(
        &text,
        "// The subgraphs that repeat and that no rule fuses, the best first. Each open size counts as %d.\n",
        OPEN_SIZE);
    add_drafts(viewer, &text, drafts, count);
    return text.chars;
}
