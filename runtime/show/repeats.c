// Finds the places at which a drafted rule will fire, by matching as its pattern does.
#include "graph/attr.h"
#include "show/region.h"

enum { MOST_STEPS = 512 }; // for one root

bool is_draft_literal(const Node *node, int index) {
    if (!fits_as_literal(node, index))
        return false;
    const char *name = schema_input(node->schema, index)->name;
    if (text_equal(name, "axes") || text_equal(name, "steps"))
        return true;
    const Tensor *tensor = node_input(node, index)->constant;
    return op_has(node->op, TRAIT_ELEMENTWISE)
               ? is_scalar_at(node, index)
               : !tensor->rank && (node->op == OP_Clip || tensor->elem == ELEM_INT64);
}

// Numbers may differ from one site to the next, and are then an operand. Lists of axes may not.
static bool is_fixed(const Node *node, int index) {
    return !op_has(node->op, TRAIT_ELEMENTWISE) && is_draft_literal(node, index) &&
           node_input(node, index)->constant->rank;
}

static uint64_t hash_operand(const Node *node, int index) {
    Value *value = node_input(node, index);
    if (!value)
        return 0;
    const Type *type = type_of(value);
    const Tensor *constant = value->constant;
    enum { COMPUTED, ONE_NUMBER, WEIGHTS } kind = COMPUTED;
    if (constant)
        kind = constant->count == 1 ? ONE_NUMBER : WEIGHTS;
    uint64_t hash = hash_number((uint64_t)type->rank << 8 | type->elem, kind);
    return constant && is_fixed(node, index) ? hash_bytes(constant->data, constant->bytes, hash) : hash;
}

bool node_swaps(const Node *node) {
    return node->input_count == 2 && op_has(node->op, TRAIT_COMMUTES_BY_VALUE);
}

uint64_t draft_hash(const Node *node) {
    uint64_t hash = node_operation_hash(node);
    for (int i = 0; i < node->input_count; i++)
        hash += hash_number(hash_operand(node, i), node_swaps(node) ? 0 : (uint64_t)i);
    return hash;
}

typedef struct {
    const Region *shape; // the nodes as a region of one site, in which no operand is literal
    uint32_t taken;
    Site site;
    int *binder; // for each operand, the place of the last one that is the same wire
    int steps;
} Search;

static bool never(const Node *node, int index) {
    (void)node, (void)index;
    return false;
}

// An operand that is no constant in the draft takes a constant too. Constants are never asked to be the same.
static bool bind_operand(Search *search, const Line *line, int index, Value *value) {
    const Wire *wire = line->operands[index];
    int place = line->first_operand + index;
    search->site.operands[place] = value;
    if (!wire || !value)
        return !wire && !value;
    const Type *wanted = type_of(wire->value), *found = type_of(value);
    const Tensor *constant = wire->value->constant;
    if (wanted->elem != found->elem || wanted->rank != found->rank)
        return false;
    if (constant)
        return value->constant && (constant->count == 1) == (value->constant->count == 1) &&
               (!is_fixed(line->node, index) || tensor_equal(constant, value->constant));
    if (search->binder[place] != place)
        return search->site.operands[search->binder[place]] == value;
    if (value->constant && value->constant->count == 1)
        return false;
    return !wire->maker || (value->producer && node_output(value->producer, wire->place) == value);
}

// All readers of a line are matched before it, so each has found its node.
static Node *node_for(const Search *search, const Line *line) {
    Node *node = NULL;
    for (const Line *reader = line + 1; reader < search->shape->lines.items + search->shape->lines.count;
         reader++)
        for (int i = 0; i < reader->node->input_count; i++) {
            if (!reader->operands[i] || reader->operands[i]->maker != line)
                continue;
            Node *maker = search->site.operands[reader->first_operand + i]->producer;
            if (node && node != maker)
                return NULL;
            node = maker;
        }
    return node;
}

static bool has_no_more_readers(const Line *line, const Node *node) {
    for (int i = 0; i < node->output_count; i++) {
        const Wire *wire = line->results[i];
        int allowed = wire ? wire->readers : 0;
        for (const Use *use = node_output_uses(node, i); use && !(wire && wire->is_output); use = use->next)
            if (--allowed < 0)
                return false;
    }
    return true;
}

static bool is_new_to_site(const Search *search, size_t place, const Node *node) {
    for (size_t later = place + 1; later < search->shape->lines.count; later++)
        if (search->site.nodes[later] == node || search->site.nodes[later]->graph != node->graph)
            return false;
    return node->mark != search->taken;
}

static bool match_line(Search *search, size_t place, Node *node) {
    const Line *line = &search->shape->lines.items[place];
    if (!node || ++search->steps > MOST_STEPS || node->input_count != line->node->input_count ||
        !node_same_operation(node, line->node) || !is_new_to_site(search, place, node) ||
        !has_no_more_readers(line, node))
        return false;
    search->site.nodes[place] = node;
    for (int swapped = 0; swapped <= node_swaps(node); swapped++) {
        bool fits = true;
        for (int i = node->input_count; fits && i--;)
            fits = bind_operand(search, line, i, node_input(node, swapped ? 1 - i : i));
        if (fits && (!place || match_line(search, place - 1, node_for(search, line - 1))))
            return true;
    }
    return false;
}

static int *find_binders(const Region *shape, int count) {
    int *binders = NEW_ARRAY(shape->viewer->arena, int, (size_t)count + 1);
    Map last = {.arena = shape->viewer->arena};
    for (size_t place = shape->lines.count; place--;) {
        const Line *line = &shape->lines.items[place];
        for (int i = line->node->input_count; i--;) {
            int *own = &binders[line->first_operand + i];
            void **binder = map_put(&last, &line->operands[i], sizeof(Wire *));
            *own = *binder ? *(int *)*binder : line->first_operand + i;
            *binder = own;
        }
    }
    return binders;
}

static void keep_site(Search *search, Sites *sites, size_t operands) {
    Arena *arena = search->shape->viewer->arena;
    size_t count = search->shape->lines.count;
    for (size_t i = 0; i < count; i++)
        search->site.nodes[i]->mark = search->taken;
    vec_push(arena, sites,
             (Site){arena_copy(arena, search->site.nodes, count, sizeof(Node *)),
                    arena_copy(arena, search->site.operands, operands, sizeof(Value *))});
}

// Like the engine, it goes from the end of each graph to its start.
Sites find_repeats(Viewer *viewer, const NodeList *nodes, uint32_t taken) {
    Arena *arena = viewer->arena;
    Sites found = {0};
    const Region *shape = region_of(viewer, nodes, never);
    int operands = vec_last(&shape->lines).first_operand + vec_last(nodes)->input_count;
    Search search = {
        .shape = shape,
        .taken = taken,
        .site = {NEW_ARRAY(arena, Node *, nodes->count), NEW_ARRAY(arena, Value *, (size_t)operands)},
        .binder = find_binders(shape, operands)};
    vec_each(graph, &viewer->graphs)
        for (Node *root = (*graph)->last; root; root = root->prev) {
            search.steps = 0;
            if (match_line(&search, nodes->count - 1, root))
                keep_site(&search, &found, (size_t)operands);
        }
    return found;
}
