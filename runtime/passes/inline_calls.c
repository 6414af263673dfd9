// The call graph of a model's functions.
#include "passes/inline_calls.h"

enum { MAX_CALL_DEPTH = 128 };

typedef Vec(Node *) Nodes;

Callees callees_index(Model *model) {
    Arena *arena = arena_new(model->arena);
    Callees callees = {arena, {.arena = arena}, NEW_ARRAY(arena, Callee, model->functions.count)};
    for (size_t i = 0; i < model->functions.count; i++) {
        Function *function = callees.items[i].function = model->functions.items[i];
        *map_put(&callees.by_operator, &function->kind, sizeof(Operator *)) = &callees.items[i];
    }
    return callees;
}

Callee *callee_of(const Callees *callees, const Node *node) {
    return map_get(&callees->by_operator, &node->kind, sizeof(Operator *));
}

size_t node_size(const Node *node) {
    return 1 + (size_t)node->input_count + (size_t)node->output_count + (size_t)node->attr_count;
}

bool function_has_graph_default(const Function *function) {
    vec_each(attr, &function->defaults)
        if (attr->kind == ATTR_GRAPH || attr->kind == ATTR_GRAPHS)
            return true;
    return false;
}

static void list_nodes(Arena *arena, const Graph *graph, Nodes *nodes) {
    for_each_node(node, graph) {
        vec_push(arena, nodes, node);
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            list_nodes(arena, inner, nodes);
    }
}

static size_t capped_sum(size_t a, size_t b) {
    return a + b > MAX_INLINED_SIZE ? MAX_INLINED_SIZE + 1 : a + b;
}

static bool measure(Callees *callees, Callee *callee, int depth, Error *error) {
    if (callee->state == OPEN)
        return fail(error, "function '%s' is recursive", callee->function->kind->name);
    if (depth + callee->height > MAX_CALL_DEPTH)
        return fail(error, "function calls are nested more than %d deep", MAX_CALL_DEPTH);
    if (callee->state == MEASURED)
        return true;
    callee->state = OPEN;
    Nodes nodes = {0};
    list_nodes(callees->arena, callee->function->body, &nodes);
    vec_each(node, &nodes) {
        Callee *inner = callee_of(callees, *node);
        if (inner && !measure(callees, inner, depth + 1, error))
            return false;
        callee->size = capped_sum(callee->size, node_size(*node) + (inner ? inner->size : 0));
        if (inner && inner->height >= callee->height)
            callee->height = inner->height + 1;
    }
    callee->state = MEASURED;
    return true;
}

bool callees_measure(Callees *callees, Model *model, size_t *size, Error *error) {
    for (size_t i = 0; i < model->functions.count; i++)
        if (!measure(callees, &callees->items[i], 1, error))
            return false;
    Nodes nodes = {0};
    list_nodes(callees->arena, model->graph, &nodes);
    *size = 0;
    vec_each(node, &nodes) {
        const Callee *callee = callee_of(callees, *node);
        *size = capped_sum(*size, callee ? callee->size : 0);
    }
    return true;
}

bool check_functions(Model *model, Error *error) {
    if (!model->functions.count)
        return true;
    Callees callees = callees_index(model);
    size_t size;
    bool sound = callees_measure(&callees, model, &size, error);
    arena_free(callees.arena);
    return sound;
}

// Marks what the main graph calls, and lists the domains in use. False if that cannot be known.
static bool mark_used(Model *model, Callees *callees, Map *domains) {
    Nodes nodes = {0};
    list_nodes(callees->arena, model->graph, &nodes);
    while (nodes.count) {
        const Node *node = vec_pop(&nodes);
        map_add_text(domains, node->kind->domain);
        Callee *callee = callee_of(callees, node);
        if (!callee || callee->used)
            continue;
        if (function_has_graph_default(callee->function))
            return false;
        callee->used = true;
        list_nodes(callees->arena, callee->function->body, &nodes);
    }
    return true;
}

size_t remove_unused_functions(Model *model) {
    size_t count = model->functions.count, kept = 0;
    if (!count)
        return 0;
    Callees callees = callees_index(model);
    Map used = {.arena = callees.arena}, emptied = used;
    bool known = mark_used(model, &callees, &used);
    for (const Callee *callee = callees.items; callee < callees.items + count; callee++) {
        const char *domain = callee->function->kind->domain;
        if (callee->used || !known)
            model->functions.items[kept++] = callee->function;
        else if (*domain && !map_get_text(&used, domain))
            *map_put_text(&emptied, domain) = &emptied;
    }
    model->functions.count = kept;

    size_t imported = 0;
    vec_each(import, &model->imports)
        if (!map_get_text(&emptied, import->domain))
            model->imports.items[imported++] = *import;
    // A model must import something.
    model->imports.count = imported ? imported : model->imports.count;
    arena_free(callees.arena);
    return count - kept;
}
