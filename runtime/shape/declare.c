// Turning inferred types into the declared ones that are written.
#include "shape/expr.h"

typedef struct {
    Model *model;
    Map names;  // from a resolved Dim to its name, or to `nameless`
    Map owners; // from a name to the Dim that has it
    Map shared; // from an element type and an array of Dims to a Declared
    char nameless;
} Declarer;

static void clear_shapes(const Node *node) {
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(node, i)); i++)
        for_each_node(member, inner)
            clear_shapes(member);
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            node->outputs[i]->type = (Type){node->outputs[i]->type.elem, RANK_UNKNOWN, NULL, NULL};
}

typedef Vec(Type) Types;

// A fused operator's signature may need an equality that only the nodes it replaced taught. It then keeps its
// shape, which a later run takes from the file.
static void infer_afresh(Node *node, Arena *scratch, Types *old) {
    old->count = 0;
    for (int i = 0; node->op >= OP_STANDARD_COUNT && i < node->output_count; i++)
        vec_push(scratch, old, node->outputs[i] ? node->outputs[i]->type : (Type){0});
    clear_shapes(node);
    infer_node(node, true);
    for (size_t i = 0; i < old->count; i++)
        if (node->outputs[i] && node->outputs[i]->type.rank == RANK_UNKNOWN)
            node->outputs[i]->type = old->items[i];
}

static bool has_name(const Atom *atom) {
    return atom->name != NULL;
}

// ONNX Runtime takes sizes of one name to be equal and shares their buffers, so a name has one owner.
static bool claim(Declarer *declarer, const char *name, Dim dim) {
    const Atom *symbol = map_get_text(&declarer->model->shapes->symbols, name);
    void **owner = map_put_text(&declarer->owners, name);
    if (!*owner)
        *owner = (void *)(symbol ? symbol->self : dim);
    return dim_equal(declarer->model, *owner, dim);
}

static const char *name_of(Declarer *declarer, Dim dim) {
    Model *model = declarer->model;
    const char *name = map_get(&declarer->names, &dim, sizeof(Dim));
    if (!name) {
        name = expr_all_symbols(model->shapes, dim, has_name) ? dim_text(model, model->arena, dim) : NULL;
        name = name && claim(declarer, name, dim) ? name : &declarer->nameless;
        *map_put(&declarer->names, arena_copy(declarer->names.arena, &dim, 1, sizeof(Dim)), sizeof(Dim)) =
            (void *)name;
    }
    return name == &declarer->nameless ? NULL : name;
}

static Declared *new_declared(Declarer *declarer, const Type *type, const void *origin) {
    Model *model = declarer->model;
    Declared *declared = NEW(model->arena, Declared);
    *declared = (Declared){.elem = type->elem, .rank = type->rank, .edited = true, .origin = origin};
    declared->dims = NEW_ARRAY(model->arena, DeclaredDim, type->rank > 0 ? (size_t)type->rank : 0);
    for (int i = 0; i < type->rank; i++) {
        DeclaredDim *dim = &declared->dims[i];
        if (!dim_static(model, type->dims[i], &dim->size) || dim->size < 0)
            *dim = (DeclaredDim){-1, name_of(declarer, expr_resolve(model->shapes, type->dims[i]))};
    }
    return declared;
}

static void declare_value(Declarer *declarer, Value *value) {
    const Type *type = &value->type;
    if (!type->elem)
        return;
    if (value->declared && value->declared->origin) {
        value->declared = new_declared(declarer, type, value->declared->origin);
        return;
    }
    // Most values share their dimensions with a neighbour.
    uintptr_t key[] = {type->elem, (uintptr_t)type->rank, (uintptr_t)type->dims};
    value->declared = map_get(&declarer->shared, key, sizeof key);
    if (!value->declared) {
        value->declared = new_declared(declarer, type, NULL);
        *map_put(&declarer->shared, arena_copy(declarer->shared.arena, key, 1, sizeof key), sizeof key) =
            value->declared;
    }
}

static void declare_graph(Declarer *declarer, Graph *graph) {
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            declare_graph(declarer, inner);
        for (int i = 0; i < node->output_count; i++)
            if (node->outputs[i])
                declare_value(declarer, node->outputs[i]);
    }
}

// An output keeps its names, which then mean its sizes. It gains the sizes that the user's statements fix.
static void visit_port(Declarer *declarer, Declared *port, const Type *type) {
    Model *model = declarer->model;
    for (int i = 0; i < port->rank; i++) {
        DeclaredDim *dim = &port->dims[i];
        Dim actual = type->rank == port->rank ? type->dims[i] : dim_fresh(model);
        int64_t size;
        if (dim->size < 0 && model->shapes->sizes_stated && dim_static(model, actual, &size)) {
            *dim = (DeclaredDim){size, NULL};
            port->edited = true;
        } else if (dim->size < 0 && dim->name) {
            claim(declarer, dim->name, actual);
        }
    }
}

void shapes_declare(Model *model) {
    Graph *graph = model->graph;
    shapes_forget(model->shapes);
    Arena *scratch = arena_new(model->arena);
    Types old = {0};
    for_each_node(node, graph)
        infer_afresh(node, scratch, &old);
    Declarer declarer = {.model = model};
    declarer.names.arena = declarer.owners.arena = declarer.shared.arena = scratch;
    for (int i = 0; i < graph->sink->input_count; i++)
        if (graph->ports[i].declared && node_input(graph->sink, i))
            visit_port(&declarer, graph->ports[i].declared, type_of(node_input(graph->sink, i)));
    declare_graph(&declarer, graph);
    arena_free(scratch);
}
