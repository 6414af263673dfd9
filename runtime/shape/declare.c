// Turning inferred types into the declared ones that are written.
#include "shape/expr.h"
#include "shape/infer.h"
#include "support/text.h"

typedef struct {
    Model *model;
    Map names;  // from a resolved Dim to its name, or to `nameless`
    Map owners; // from a name to the Dim that has it
    Map shared; // from an element type and an array of Dims to a Declared
    char nameless;
} Declarer;

static bool has_name(const Atom *atom) {
    return atom->name != NULL;
}

// Runtimes take sizes of one name to be equal and share their buffers, so a name has one owner.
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

// Keeps the rank and the fixed sizes that a runtime needs of a stacked result. Its names would only mislead.
static void drop_names(Model *model, Port *port) {
    if (port->declared->rank > 0)
        port->declared = declared_without_names(model->arena, port->declared);
}

// Runtimes build on what a body declares, so it must say what holds on every turn. Other operators than these
// three may give their own meaning to a declaration, and a Loop's counter and condition are shaped by theirs.
static void declare_interface(Declarer *declarer, Graph *body) {
    const Node *owner = body->owner;
    if (owner->op != OP_If && owner->op != OP_Loop && owner->op != OP_Scan)
        return;
    bool is_loop = owner->op == OP_Loop;
    for (size_t i = is_loop ? 2 : 0; i < body->inputs.count; i++)
        declare_value(declarer, body->inputs.items[i]);
    for (int i = is_loop; i < body->sink->input_count; i++) {
        Port *port = &body->ports[i];
        const Type *type = node_input(body->sink, i) ? type_of(node_input(body->sink, i)) : NULL;
        if (!type || !port->declared || !port->declared->elem)
            continue;
        if (is_loop ? i >= owner->input_count - 1 : owner->op == OP_Scan && type->rank == RANK_UNKNOWN)
            drop_names(declarer->model, port);
        else
            port->declared =
                new_declared(declarer, &(Type){port->declared->elem, type->rank, type->dims, NULL},
                             port->declared->origin);
    }
}

static void declare_graph(Declarer *declarer, Graph *graph) {
    if (graph->owner)
        declare_interface(declarer, graph);
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            declare_graph(declarer, inner);
        for (int i = 0; i < node->output_count; i++)
            if (node->outputs[i])
                declare_value(declarer, node->outputs[i]);
    }
}

static void drop_shape(Model *model, Value *value) {
    if (!value || !value->declared || value->declared->rank == RANK_UNKNOWN)
        return;
    value->declared = arena_copy(model->arena, value->declared, 1, sizeof(Declared));
    value->declared->rank = RANK_UNKNOWN;
    value->declared->edited = true;
}

// A function's shapes are those of one call.
static void drop_function_shapes(Graph *body) {
    vec_each(input, &body->inputs)
        drop_shape(body->model, *input);
    for_each_node(node, body)
        for (int i = 0; i < node->output_count; i++)
            drop_shape(body->model, node->outputs[i]);
}

// An output keeps its names, which then mean its sizes. It gains the sizes that the user's statements fix,
// and is corrected where it can never be right. Returns whether the rest of what it says is proved.
static bool visit_port(Declarer *declarer, Port *port, const Type *type) {
    Model *model = declarer->model;
    Declared *declared = port->declared;
    if (declared->rank == RANK_UNKNOWN)
        return true;
    if (type->rank != RANK_UNKNOWN && type->rank != declared->rank) {
        port->declared =
            new_declared(declarer, &(Type){declared->elem, type->rank, type->dims, NULL}, declared->origin);
        return true;
    }
    bool proved = type->rank != RANK_UNKNOWN;
    for (int i = 0; i < declared->rank; i++) {
        DeclaredDim *dim = &declared->dims[i];
        Dim actual = type->rank == RANK_UNKNOWN ? dim_fresh(model) : type->dims[i];
        int64_t size;
        if (dim_static(model, actual, &size) && size != dim->size &&
            (dim->size >= 0 || model->shapes->sizes_stated)) {
            *dim = (DeclaredDim){size, NULL};
            declared->edited = true;
        }
        proved &= dim->size >= 0 ? dim_is(model, actual, dim->size)
                                 : !dim->name || claim(declarer, dim->name, actual);
    }
    return proved;
}

static bool is_read_by_a_node(const Value *value) {
    for_each_use(use, value)
        if (use->node != value->graph->sink)
            return true;
    return false;
}

// Runtimes believe an output's declaration, so one that may be stale must not describe what other nodes read.
static void set_apart(Graph *graph, int index) {
    Value *value = node_input(graph->sink, index);
    int opset = imports_version(&graph->model->imports, "");
    if (!value->producer || !opset || opset > NEWEST_OPSET || !is_read_by_a_node(value))
        return;
    Node *copy = node_add(graph->sink, OP_Identity, opset, &value, 1, NULL, 0);
    if (value->name && text_equal(value->name, graph->ports[index].name)) {
        copy->outputs[0]->name = value->name;
        value->name = NULL;
        value->declared = NULL;
    }
    node_set_input(graph->sink, index, copy->outputs[0]);
}

void shapes_declare(Model *model) {
    Graph *graph = model->graph;
    shapes_forget(model->shapes);
    for_each_node(node, graph) {
        infer_forget_shapes(node);
        infer_node(node, true);
    }
    Arena *scratch = arena_new(model->arena);
    Declarer declarer = {.model = model};
    declarer.names.arena = declarer.owners.arena = declarer.shared.arena = scratch;
    for (int i = 0; i < graph->sink->input_count; i++) {
        Value *output = node_input(graph->sink, i);
        if (graph->ports[i].declared && output && !visit_port(&declarer, &graph->ports[i], type_of(output)))
            set_apart(graph, i);
    }
    declare_graph(&declarer, graph);
    vec_each(function, &model->functions)
        drop_function_shapes((*function)->body);
    arena_free(scratch);
}
