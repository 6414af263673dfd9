#include "io/layout.h"

#include "graph/attr.h"
#include "support/text.h"

// From this opset on, Identity takes every kind of value.
enum { GENERAL_IDENTITY_OPSET = 16 };

// A sealed graph being named. Its inputs, outputs and constants keep their names, even those of outer values.
typedef struct Seal {
    Graph *graph;
    Map names; // of all that it holds
    struct Seal *outer;
} Seal;

// The state for one root graph.
typedef struct {
    Model *model;
    OpsetImports *imports;
    Arena *arena;
    Map values, nodes; // the names given so far
    uint32_t named;    // the mark of a value that has its final name
    uint32_t listed;   // the mark of a constant that is named and in `constants`
    Values *constants;
    Arena *list_arena;
    Seal *seal; // the innermost, or NULL
} Namer;

static const char *claim(Namer *namer, Map *taken, const char *wish, const char *base, void *holder) {
    void **place = wish ? map_put_text(taken, wish) : NULL;
    const char *name = wish;
    while (!place || *place) {
        name = model_fresh_name(namer->model, wish ? wish : base);
        place = map_put_text(taken, name);
    }
    *place = holder;
    return name;
}

static bool is_named(const Namer *namer, const Value *value) {
    return value->mark == namer->named || value->mark == namer->listed;
}

static Seal *seal_of(const Namer *namer, const Graph *graph) {
    Seal *seal = namer->seal;
    while (seal && seal->graph != graph)
        seal = seal->outer;
    return seal;
}

static void give_name(Namer *namer, Value *value, const char *name) {
    value->name = name;
    value->mark = namer->named;
    for (Seal *seal = namer->seal; seal; seal = seal->outer)
        if (graph_encloses(seal->graph, value->graph))
            *map_put_text(&seal->names, name) = value;
}

static void name_value(Namer *namer, Value *value, const char *wish) {
    if (is_named(namer, value))
        return;
    const char *base = value->producer ? value->producer->kind->name : value->constant ? "constant" : "input";
    give_name(namer, value, claim(namer, &namer->values, wish && *wish ? wish : NULL, base, value));
}

// For an input, an output or a constant.
static void name_visible_value(Namer *namer, Value *value, const char *wish) {
    const Seal *seal = seal_of(namer, value->graph);
    if (seal && wish && !is_named(namer, value) && !map_get_text(&seal->names, wish)) {
        *map_put_text(&namer->values, wish) = value;
        give_name(namer, value, wish);
    }
    name_value(namer, value, wish);
}

static void list_constant(Namer *namer, Value *value) {
    if (!value || !value->constant || value->mark == namer->listed)
        return;
    name_visible_value(namer, value, value->name);
    value->mark = namer->listed;
    if (seal_of(namer, value->graph))
        vec_push(namer->model->arena, &value->graph->initializers, value);
    else
        vec_push(namer->list_arena, namer->constants, value);
}

static void import(Namer *namer, const char *domain, int version) {
    if (!imports_version(namer->imports, domain))
        imports_set(namer->model, namer->imports, domain, version);
    if (!imports_version(&namer->model->imports, domain))
        imports_set(namer->model, &namer->model->imports, domain, version);
}

static int standard_opset(const Namer *namer) {
    int version = imports_version(namer->imports, "");
    if (!version)
        version = imports_version(&namer->model->imports, "");
    return version ? version : GENERAL_IDENTITY_OPSET;
}

// ONNX Runtime wants each output of a subgraph or function to be made by one of its own nodes.
static bool can_be_output(const Graph *graph, const Value *value) {
    return value->graph == graph && (value->producer || (value->constant && graph == graph->model->graph));
}

static bool bears_port_name(const Value *value, const Port *port) {
    return value->name && port->name && text_equal(value->name, port->name);
}

// An older Identity refuses sequences and optionals, so the node that makes one is repeated instead.
static Value *copy_for_output(Namer *namer, Graph *graph, Value *value) {
    const Node *maker = value->producer;
    int opset = standard_opset(namer);
    if (opset >= GENERAL_IDENTITY_OPSET || !maker || !node_is_pure(maker) || maker->output_count != 1 ||
        schema_output(maker->schema, 0)->types != ELEM_BIT(0))
        return node_add(graph->sink, OP_Identity, opset, &value, 1, NULL, 0)->outputs[0];
    Node *copy = node_add(graph->sink, maker->op, maker->opset, NULL, 0, maker->attrs, maker->attr_count);
    node_resize_inputs(copy, maker->input_count);
    for (int i = 0; i < maker->input_count; i++)
        node_set_input(copy, i, node_input(maker, i));
    node_bind(copy);
    return copy->outputs[0];
}

static void name_output(Namer *namer, Graph *graph, int index) {
    Value *value = node_input(graph->sink, index);
    const Port *port = &graph->ports[index];
    if (graph == namer->model->graph && map_get_text(&namer->values, port->name)) {
        node_set_input(graph->sink, index,
                       map_get_text(&namer->values, port->name)); // an input, or listed twice
        return;
    }
    if (value->graph == graph && !value->constant && is_named(namer, value) && bears_port_name(value, port))
        return;
    if (is_named(namer, value) || !can_be_output(graph, value)) {
        value = copy_for_output(namer, graph, value);
        node_set_input(graph->sink, index, value);
    }
    name_visible_value(namer, value, port->name ? port->name : value->name);
}

static void name_interface(Namer *namer, Graph *graph) {
    vec_each(input, &graph->inputs)
        name_visible_value(namer, *input, (*input)->name);
    for (int i = 0; i < graph->sink->input_count; i++) {
        Value *value = node_input(graph->sink, i);
        if (can_be_output(graph, value) && bears_port_name(value, &graph->ports[i]) &&
            !map_get_text(&namer->values, value->name))
            name_value(namer, value, value->name);
    }
    for (int i = 0; i < graph->sink->input_count; i++)
        name_output(namer, graph, i);
}

static void name_sealed_graph(Namer *namer, Graph *graph);

static void name_graph(Namer *namer, Graph *graph) {
    name_interface(namer, graph);
    // The model's own nodes keep their names, and new ones give way.
    for_each_node(node, graph)
        if (node->name && !node->fused)
            node->name = claim(namer, &namer->nodes, node->name, NULL, node);
    const Operator *imported = NULL;
    for_each_node(node, graph) {
        if (node->fused)
            node->name = claim(namer, &namer->nodes, node->name, NULL, node);
        if (!imported || !text_equal(imported->domain, node->kind->domain))
            import(namer, (imported = node->kind)->domain, node->opset);
        for (int i = 0; i < node->input_count; i++)
            list_constant(namer, node_input(node, i));
        for (int i = 0; i < node->output_count; i++)
            if (node->outputs[i])
                name_value(namer, node->outputs[i], node->outputs[i]->name);
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            (graph_is_sealed(inner) ? name_sealed_graph : name_graph)(namer, inner);
    }
    for (int i = 0; i < graph->sink->input_count; i++)
        list_constant(namer, node_input(graph->sink, i));
}

// Optimizing may have led a node to an outer value whose name the sealed graph uses too. It then reads a
// copy.
static void reach_hidden_values(Namer *namer, const Seal *seal, const Graph *graph) {
    for_each_node(node, graph) {
        for (int i = 0; i < node->input_count; i++) {
            Value *value = node_input(node, i);
            if (!value || graph_encloses(seal->graph, value->graph) ||
                !map_get_text(&seal->names, value->name))
                continue;
            Node *copy = node_add(seal->graph->owner, OP_Identity, standard_opset(namer), &value, 1, NULL, 0);
            import(namer, "", copy->opset);
            name_value(namer, copy->outputs[0], NULL);
            node_set_input(node, i, copy->outputs[0]);
        }
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            reach_hidden_values(namer, seal, inner);
    }
}

static void name_sealed_graph(Namer *namer, Graph *graph) {
    Seal seal = {graph, {.arena = namer->arena}, namer->seal};
    Values unread = {graph->initializers.items, graph->initializers.count, 0};
    memset(&graph->initializers, 0, sizeof graph->initializers);
    namer->seal = &seal;
    name_graph(namer, graph);
    vec_each(constant, &unread)
        list_constant(namer, *constant);
    namer->seal = seal.outer;
    reach_hidden_values(namer, &seal, graph);
}

static bool annotation_holds(const Namer *namer, const Annotation *annotation) {
    bool holds = annotation->tensor && is_named(namer, annotation->tensor);
    for (size_t i = 0; holds && i < annotation->origin->n_quant_parameter_tensor_names; i++) {
        const Value *parameter = annotation->parameters[i];
        holds = parameter && (parameter->constant || is_named(namer, parameter));
    }
    return holds;
}

static void keep_annotations(Namer *namer, Layout *layout) {
    const Source *source = namer->model->source;
    vec_each(annotation, &source->annotations) {
        if (!annotation_holds(namer, annotation))
            continue;
        for (size_t i = 0; i < annotation->origin->n_quant_parameter_tensor_names; i++)
            list_constant(namer, annotation->parameters[i]);
        vec_push(namer->list_arena, &layout->annotations, annotation);
    }
    if (layout->annotations.count < source->annotations.count)
        model_note(namer->model,
                   "%zu of %zu quantization annotations were dropped with the tensors they describe",
                   source->annotations.count - layout->annotations.count, source->annotations.count);
}

static Namer name_root(Graph *root, OpsetImports *imports, Values *constants, Arena *arena) {
    Model *model = root->model;
    Arena *scratch = arena_new(arena);
    Namer namer = {model,
                   imports,
                   scratch,
                   {.arena = scratch},
                   {.arena = scratch},
                   .constants = constants,
                   .list_arena = arena};
    namer.named = model_new_mark(model);
    namer.listed = model_new_mark(model);
    size_t count = 0;
    for_each_node(node, root)
        count++;
    map_reserve(&namer.values, count + count / 4);
    map_reserve(&namer.nodes, count);
    name_graph(&namer, root);
    return namer;
}

Layout model_lay_out(Model *model, Arena *arena) {
    Layout layout = {.function_constants = NEW_ARRAY(arena, Values, model->functions.count)};
    Namer namer = name_root(model->graph, &model->imports, &layout.constants, arena);
    if (model->source)
        keep_annotations(&namer, &layout);
    arena_free(namer.arena);
    for (size_t i = 0; i < model->functions.count; i++) {
        Function *function = model->functions.items[i];
        namer = name_root(function->body, &function->imports, &layout.function_constants[i], arena);
        if (layout.function_constants[i].count)
            import(&namer, "", standard_opset(&namer));
        arena_free(namer.arena);
    }
    return layout;
}
