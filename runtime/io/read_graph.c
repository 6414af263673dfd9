// Graphs and function bodies: names become values, and each reader is joined to the value it names.
#include "io/reader.h"
#include "support/text.h"

// An input that names a later node's output, or an outer value.
typedef struct {
    Node *node;
    int index;
    const char *name;
} Reference;

typedef struct Scope {
    Reader *reader;
    const struct Scope *outer;
    Graph *graph;
    int depth;
    Arena *arena;
    Map *values; // by their names in the file
    Vec(Reference) pending;
    Vec(Node *) owners; // of subgraphs
} Scope;

static Scope scope_open(Reader *reader, const Scope *outer, Graph *graph) {
    Arena *arena = arena_new(reader->model->arena);
    Map *values = graph == reader->model->graph ? &reader->model->main_names
                                                : arena_copy(arena, &(Map){.arena = arena}, 1, sizeof(Map));
    return (Scope){reader, outer, graph, outer ? outer->depth + 1 : 0, arena, .values = values};
}

static Value *look_up(const Scope *scope, const char *name) {
    Value *value = NULL;
    for (; scope && !value; scope = scope->outer)
        value = map_get_text(scope->values, name);
    return value;
}

// A subgraph may reuse a name. Outer graphs are read first, so theirs never change.
static const char *unique_name(Reader *reader, const char *name) {
    bool unused = model_reserve_name(reader->model, name);
    if (reader->function_names)
        unused = !map_get_text(reader->function_names, name);
    if (!unused)
        name = model_fresh_name(reader->model, name);
    if (reader->function_names)
        *map_put_text(reader->function_names, name) = reader;
    return name;
}

static bool define(Scope *scope, const char *name, Value *value) {
    Reader *reader = scope->reader;
    if (!name || !*name)
        return fail(reader->error, "an input or initializer has no name");
    name = read_text(reader, name);
    void **place = map_put_text(scope->values, name);
    if (*place)
        return fail(reader->error, "value '%s' is defined twice", name);
    *place = value;
    const char *unique = scope->graph == reader->model->graph ? name : unique_name(reader, name);
    value->name = graph_is_sealed(scope->graph) && !value->producer ? name : unique;
    return true;
}

// Graph editors leave a constant defined twice. Runtimes take that; what it means is clear if both are alike.
static bool define_constant(Scope *scope, const char *name, const Tensor *tensor) {
    Reader *reader = scope->reader;
    Value *known = map_get_text(scope->values, name);
    const Tensor *earlier = !known ? NULL : known->constant ? known->constant : known->initial;
    if (earlier)
        return tensors_are_alike(reader, earlier, tensor) ||
               fail(reader->error, "value '%s' is defined twice, with different contents", name);
    if (known && !known->producer && scope->graph->origin) { // an input, but not a function's
        known->initial = tensor;
        return true;
    }
    const Value *hidden = look_up(scope->outer, name);
    // An output of the subgraph's own node is not there yet to be read.
    if (hidden && hidden->producer != scope->graph->owner && !graph_is_sealed(scope->graph) &&
        !(hidden->constant && tensors_are_alike(reader, hidden->constant, tensor)))
        model_note(reader->model, "a subgraph's constant hides an outer value of its name; the subgraph "
                                  "now reads its own, where a runtime may have read the outer one");
    Value *constant = graph_constant(scope->graph, tensor);
    if (graph_is_sealed(scope->graph))
        vec_push(reader->model->arena, &scope->graph->initializers, constant);
    return define(scope, name, constant);
}

// 0 when the standard domain is needed but not imported. ONNX Runtime does without the others.
static int opset_of(const Reader *reader, const Operator *kind) {
    int version = imports_version(reader->imports, kind->domain);
    if (!version)
        version = imports_version(&reader->model->imports, kind->domain);
    return version || !*kind->domain ? version : kind->declaration ? kind->declaration->since : 1;
}

static const Tensor *constant_of(Reader *reader, const Onnx__NodeProto *proto, Attrs attrs, int opset) {
    const OpSchema *schema = standard_op_at(OP_Constant, opset);
    if (!schema || proto->n_input || proto->n_output != 1 || !*proto->output[0] || attrs.count != 1)
        return NULL;
    const Attr *value = attrs.items;
    const AttrSchema *known = schema_attr(schema, value->name);
    return known && known->kind == value->kind && !value->reference ? read_constant(reader, value) : NULL;
}

static bool join_node(Scope *scope, Node *node, const Onnx__NodeProto *proto) {
    for (int i = 0; i < node->input_count; i++) {
        const char *name = proto->input[i];
        Value *value = *name ? map_get_text(scope->values, name) : NULL;
        node_set_input(node, i, value);
        if (*name && !value)
            vec_push(scope->arena, &scope->pending, (Reference){node, i, arena_strdup(scope->arena, name)});
    }
    for (int i = 0; i < node->output_count; i++)
        if (!*proto->output[i])
            node->outputs[i] = NULL;
        else if (!define(scope, proto->output[i], node->outputs[i]))
            return false;
    return true;
}

static bool holds_graphs(const Attr *attr) {
    return attr->origin && !attr->reference && (attr->kind == ATTR_GRAPH || attr->kind == ATTR_GRAPHS);
}

static bool read_node(Scope *scope, const Onnx__NodeProto *proto, Attrs attrs) {
    Reader *reader = scope->reader;
    if (!*or_empty(proto->op_type))
        return fail(reader->error, "node '%s' has no operator", or_empty(proto->name));
    const Operator *kind =
        model_operator(reader->model, read_domain(proto->domain), proto->op_type, or_empty(proto->overload));
    int opset = opset_of(reader, kind);
    if (!opset)
        return fail(reader->error, "%s is used, but no standard opset is imported", kind->name);
    const Tensor *constant = kind->id == OP_Constant ? constant_of(reader, proto, attrs, opset) : NULL;
    if (constant)
        return define_constant(scope, proto->output[0], constant);

    Node *node = node_new(scope->graph, NULL, kind, opset, (int)proto->n_input, (int)proto->n_output);
    node->name = *or_empty(proto->name) ? read_text(reader, proto->name) : NULL;
    node->attrs = arena_copy(reader->model->arena, attrs.items, attrs.count, sizeof *attrs.items);
    node->attr_count = (int)attrs.count;
    node->origin = read_origin(reader, proto);
    bool is_owner = false;
    for (size_t i = 0; i < attrs.count; i++)
        is_owner |= holds_graphs(&attrs.items[i]);
    if (is_owner)
        vec_push(scope->arena, &scope->owners, node);
    if (!join_node(scope, node, proto))
        return false;
    node_bind(node);
    return true;
}

static void read_value_info(Scope *scope, const Onnx__ValueInfoProto *proto) {
    Value *value = map_get_text(scope->values, or_empty(proto->name));
    if (value && !value->declared && !value->constant)
        value->declared = read_declared(scope->reader, proto);
}

static bool read_lists(Scope *scope, Onnx__NodeProto **nodes, size_t node_count, Onnx__ValueInfoProto **infos,
                       size_t info_count) {
    Attrs attrs;
    for (size_t i = 0; i < node_count; i++)
        if (!read_attrs(scope->reader, nodes[i], &attrs) || !read_node(scope, nodes[i], attrs))
            return false;
    for (size_t i = 0; i < info_count; i++)
        read_value_info(scope, infos[i]);
    return true;
}

static bool read_lists_set_aside(Scope *scope) {
    Reader *reader = scope->reader;
    Map known = {.arena = scope->arena};
    vec_each(bytes, &reader->scanner.nodes) {
        Attrs attrs;
        const Onnx__NodeProto *node = read_node_message(reader, &known, *bytes, &attrs);
        if (!node || !read_node(scope, node, attrs))
            return false;
    }
    vec_each(bytes, &reader->scanner.value_infos) {
        const Onnx__ValueInfoProto *info = read_message(reader, &onnx__value_info_proto__descriptor, *bytes);
        if (!info)
            return false;
        read_value_info(scope, info);
    }
    reader->transient = false;
    return true;
}

// IR version 3 lists every initializer as an input, though none can be overridden.
static void settle_old_initializers(Graph *graph) {
    size_t kept = 0;
    vec_each(place, &graph->inputs) {
        Value *input = *place;
        if (!input->initial) {
            graph->inputs.items[kept++] = input;
            continue;
        }
        input->constant = input->initial;
        input->initial = NULL;
        input->declared = NULL;
        input->graph = graph_home(graph);
    }
    graph->inputs.count = kept;
}

static bool read_inputs(Scope *scope, const Onnx__GraphProto *proto) {
    Reader *reader = scope->reader;
    for (size_t i = 0; i < proto->n_input; i++) {
        Value *input = graph_add_input(scope->graph, NULL);
        input->declared = read_declared(reader, proto->input[i]);
        if (!define(scope, proto->input[i]->name, input))
            return false;
    }
    for (size_t i = 0; i < proto->n_initializer; i++) {
        if (!*or_empty(proto->initializer[i]->name)) // nothing can read it
            continue;
        const Tensor *tensor = read_tensor(reader, proto->initializer[i]);
        if (!tensor || !define_constant(scope, proto->initializer[i]->name, tensor))
            return false;
    }
    for (size_t i = 0; i < proto->n_sparse_initializer; i++) {
        const Tensor *tensor = read_sparse_tensor(reader, proto->sparse_initializer[i]);
        if (!tensor || !define_constant(scope, or_empty(proto->sparse_initializer[i]->values->name), tensor))
            return false;
    }
    if (reader->model->ir_version < 4)
        settle_old_initializers(scope->graph);
    return true;
}

static bool read_output(Scope *scope, int index, const char *name, Declared *declared) {
    Value *value = look_up(scope, name);
    if (!value)
        return fail(scope->reader->error, "output '%s' is never defined", name);
    node_set_input(scope->graph->sink, index, value);
    scope->reader->may_be_unsorted |= value->graph != scope->graph;
    scope->graph->ports[index] = (Port){graph_is_sealed(scope->graph) ? name : value->name, declared};
    if (declared && declared->elem && !value->declared && value->producer && value->graph == scope->graph)
        value->declared = arena_copy(scope->reader->model->arena, declared, 1, sizeof *declared);
    return true;
}

static bool read_graph(Reader *reader, const Scope *outer, Graph *graph, const Onnx__GraphProto *proto);

static bool read_subgraphs(Scope *scope, Node *owner, Attr *attr) {
    Reader *reader = scope->reader;
    const Onnx__AttributeProto *proto = attr->origin;
    if (scope->depth >= MAX_GRAPH_DEPTH)
        return fail(reader->error, "subgraphs are nested more than %d deep", MAX_GRAPH_DEPTH);
    if (attr->kind == ATTR_GRAPH)
        return read_graph(reader, scope, attr->graph = graph_new(reader->model, owner), proto->g);
    attr->count = proto->n_graphs;
    attr->graphs = NEW_ARRAY(reader->model->arena, Graph *, attr->count);
    for (size_t i = 0; i < attr->count; i++)
        if (!read_graph(reader, scope, attr->graphs[i] = graph_new(reader->model, owner), proto->graphs[i]))
            return false;
    return true;
}

// What no node of a sealed graph reads may be there for its operator. The others are written if they stay in
// use.
static void keep_unread_initializers(Graph *graph) {
    size_t kept = 0;
    vec_each(constant, &graph->initializers)
        if (!(*constant)->uses)
            graph->initializers.items[kept++] = *constant;
    graph->initializers.count = kept;
}

// Files need not be sorted, so this waits until all of a graph's values are defined.
static bool scope_finish(Scope *scope) {
    vec_each(reference, &scope->pending) {
        Value *value = look_up(scope, reference->name);
        if (!value)
            return fail(scope->reader->error, "value '%s' is read by a %s node but never defined",
                        reference->name, reference->node->kind->name);
        node_set_input(reference->node, reference->index, value);
    }
    Node *bound = NULL;
    vec_each(reference, &scope->pending)
        if (reference->node != bound)
            node_bind(bound = reference->node);
    scope->reader->may_be_unsorted |= scope->pending.count > 0;
    vec_each(owner, &scope->owners)
        for (Attr *attr = (*owner)->attrs; attr < (*owner)->attrs + (*owner)->attr_count; attr++)
            if (holds_graphs(attr) && !read_subgraphs(scope, *owner, attr))
                return false;
    keep_unread_initializers(scope->graph);
    arena_free(scope->arena);
    return true;
}

static void read_annotation(Scope *scope, const Onnx__TensorAnnotation *proto) {
    Model *model = scope->reader->model;
    if (scope->outer) {
        model_note(model, "quantization annotations inside subgraphs were dropped");
        return;
    }
    Value **parameters = NEW_ARRAY(model->arena, Value *, proto->n_quant_parameter_tensor_names);
    for (size_t i = 0; i < proto->n_quant_parameter_tensor_names; i++)
        parameters[i] = look_up(scope, or_empty(proto->quant_parameter_tensor_names[i]->value));
    vec_push(model->arena, &model->source->annotations,
             (Annotation){proto, look_up(scope, or_empty(proto->tensor_name)), parameters});
}

static bool read_graph(Reader *reader, const Scope *outer, Graph *graph, const Onnx__GraphProto *proto) {
    Scope scope = scope_open(reader, outer, graph);
    graph->origin = proto;
    size_t node_count = outer ? proto->n_node : reader->scanner.nodes.count;
    map_reserve(scope.values, node_count + proto->n_initializer + proto->n_input);
    if (!read_inputs(&scope, proto))
        return false;
    if (outer ? !read_lists(&scope, proto->node, node_count, proto->value_info, proto->n_value_info)
              : !read_lists_set_aside(&scope))
        return false;
    graph_set_output_count(graph, (int)proto->n_output);
    for (size_t i = 0; i < proto->n_output; i++)
        if (!read_output(&scope, (int)i, or_empty(proto->output[i]->name),
                         read_declared(reader, proto->output[i])))
            return false;
    for (size_t i = 0; i < proto->n_quantization_annotation; i++)
        read_annotation(&scope, proto->quantization_annotation[i]);
    return scope_finish(&scope);
}

bool read_main_graph(Reader *reader, const Onnx__GraphProto *proto) {
    reader->imports = &reader->model->imports;
    reader->function_names = NULL;
    return read_graph(reader, NULL, reader->model->graph, proto);
}

bool read_function_body(Reader *reader, Function *function, const Onnx__FunctionProto *proto) {
    Scope scope = scope_open(reader, NULL, function->body = graph_new(reader->model, NULL));
    function->body->function = function;
    reader->imports = &function->imports;
    reader->function_names = NEW(scope.arena, Map);
    reader->function_names->arena = scope.arena;
    for (size_t i = 0; i < proto->n_input; i++)
        if (!define(&scope, proto->input[i], graph_add_input(function->body, NULL)))
            return false;
    if (!read_lists(&scope, proto->node, proto->n_node, proto->value_info, proto->n_value_info))
        return false;
    graph_set_output_count(function->body, (int)proto->n_output);
    for (size_t i = 0; i < proto->n_output; i++)
        if (!read_output(&scope, (int)i, proto->output[i], NULL))
            return false;
    return scope_finish(&scope);
}
