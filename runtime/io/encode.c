// Nodes, graphs, functions and the model. The main graph's long lists are packed an item at a time, so that
// their messages never exist all at once.
#include "io/encode.h"

#include "io/wire.h"

typedef Vec(void *) Messages;

#define SET_LIST(proto, field, list)                                                                         \
    ((proto)->n_##field = (list).count, (proto)->field = (void *)(list).items)

static char *or_absent(const char *text) {
    return text && *text ? (char *)text : NULL;
}

static char *name_of(const Value *value) {
    return value ? (char *)value->name : "";
}

static void encode_tags(Encoder *encoder, const Tag *tags, Onnx__NodeProto *proto) {
    Messages entries = {0};
    for (size_t i = 0; i < proto->n_metadata_props; i++)
        if (!proto->metadata_props[i]->key || !tag_value(tags, proto->metadata_props[i]->key))
            vec_push(encoder->arena, &entries, proto->metadata_props[i]);
    for (; tags; tags = tags->next)
        vec_push(encoder->arena, &entries, encode_entry(encoder, tags->key, tags->value));
    SET_LIST(proto, metadata_props, entries);
}

static Onnx__NodeProto *encode_node(Encoder *encoder, const Node *node) {
    Onnx__NodeProto *proto = encode_from(encoder, &onnx__node_proto__descriptor, node->origin);
    proto->name = or_absent(node->name);
    proto->op_type = (char *)node->kind->name;
    proto->domain = or_absent(node->kind->domain);
    proto->overload = or_absent(node->kind->overload);
    proto->input = NEW_ARRAY(encoder->arena, char *, proto->n_input = (size_t)node->input_count);
    for (int i = 0; i < node->input_count; i++)
        proto->input[i] = name_of(node->inputs[i].value);
    proto->output = NEW_ARRAY(encoder->arena, char *, proto->n_output = (size_t)node->output_count);
    for (int i = 0; i < node->output_count; i++)
        proto->output[i] = name_of(node->outputs[i]);
    proto->attribute =
        NEW_ARRAY(encoder->arena, Onnx__AttributeProto *, proto->n_attribute = (size_t)node->attr_count);
    for (int i = 0; i < node->attr_count; i++)
        proto->attribute[i] = encode_attr(encoder, &node->attrs[i]);
    if (node->tags)
        encode_tags(encoder, node->tags, proto);
    return proto;
}

static Onnx__NodeProto *encode_constant_node(Encoder *encoder, Value *value) {
    Attr attr = {.name = "value", .kind = ATTR_TENSOR, .tensor = value->constant};
    if (tensor_is_sparse(value->constant))
        attr = (Attr){.name = "sparse_value", .kind = ATTR_SPARSE_TENSOR};
    Node node = {.kind = model_operator_by_id(encoder->model, OP_Constant),
                 .outputs = &value,
                 .output_count = 1,
                 .attrs = &attr,
                 .attr_count = 1};
    Onnx__NodeProto *proto = encode_node(encoder, &node);
    if (attr.kind == ATTR_SPARSE_TENSOR)
        proto->attribute[0]->sparse_tensor = encode_sparse_tensor(encoder, value->constant, value->name);
    return proto;
}

// A graph's outputs have their types in its list of outputs, so they get the mark `output`.
static bool needs_value_info(const Value *value, uint32_t output) {
    return value && value->mark != output && value->declared && !value->graph->model->omits_value_info &&
           (value->declared->elem || value->declared->origin);
}

static uint32_t mark_outputs(Graph *graph) {
    uint32_t mark = model_new_mark(graph->model);
    for (int i = 0; i < graph->sink->input_count; i++)
        node_input(graph->sink, i)->mark = mark;
    return mark;
}

static void list_value_info(Encoder *encoder, const Value *value, uint32_t output, Messages *infos) {
    if (needs_value_info(value, output))
        vec_push(encoder->arena, infos, encode_value_info(encoder, value->name, value->declared));
}

static void list_nodes(Encoder *encoder, const Graph *graph, uint32_t output, Messages *nodes,
                       Messages *infos) {
    for_each_node(node, graph) {
        vec_push(encoder->arena, nodes, encode_node(encoder, node));
        for (int i = 0; i < node->output_count; i++)
            list_value_info(encoder, node->outputs[i], output, infos);
    }
}

static void list_initializer(Encoder *encoder, const Tensor *tensor, const char *name, Messages *dense,
                             Messages *sparse) {
    if (tensor_is_sparse(tensor))
        vec_push(encoder->arena, sparse, encode_sparse_tensor(encoder, tensor, name));
    else
        vec_push(encoder->arena, dense, encode_initializer(encoder, tensor, name));
}

// Everything but nodes, value_info and the main graph's constants.
static Onnx__GraphProto *encode_interface(Encoder *encoder, const Graph *graph, Messages *sparse) {
    Arena *arena = encoder->arena;
    Onnx__GraphProto *proto = encode_from(encoder, &onnx__graph_proto__descriptor, graph->origin);
    if (!or_absent(proto->name))
        proto->name = "graph";
    Messages inputs = {0}, outputs = {0}, defaults = {0};
    vec_each(place, &graph->inputs) {
        const Value *input = *place;
        vec_push(arena, &inputs, encode_value_info(encoder, input->name, input->declared));
        if (input->initial)
            list_initializer(encoder, input->initial, input->name, &defaults, sparse);
    }
    vec_each(constant, &graph->initializers)
        list_initializer(encoder, (*constant)->constant, (*constant)->name, &defaults, sparse);
    for (int i = 0; i < graph->sink->input_count; i++) {
        const Value *value = node_input(graph->sink, i);
        const Declared *declared = graph->ports[i].declared ? graph->ports[i].declared : value->declared;
        vec_push(arena, &outputs, encode_value_info(encoder, value->name, declared));
    }
    SET_LIST(proto, input, inputs);
    SET_LIST(proto, output, outputs);
    SET_LIST(proto, initializer, defaults);
    SET_LIST(proto, sparse_initializer, *sparse);
    proto->n_node = proto->n_value_info = proto->n_quantization_annotation = 0;
    return proto;
}

Onnx__GraphProto *encode_subgraph(Encoder *encoder, Graph *graph) {
    Messages nodes = {0}, infos = {0}, sparse = {0};
    Onnx__GraphProto *proto = encode_interface(encoder, graph, &sparse);
    list_nodes(encoder, graph, mark_outputs(graph), &nodes, &infos);
    SET_LIST(proto, node, nodes);
    SET_LIST(proto, value_info, infos);
    return proto;
}

static Messages encode_imports(Encoder *encoder, const OpsetImports *imports) {
    Messages list = {0};
    vec_each(import, imports) {
        Onnx__OperatorSetIdProto *proto =
            encode_from(encoder, &onnx__operator_set_id_proto__descriptor, NULL);
        proto->domain = (char *)import->domain;
        proto->has_version = true;
        proto->version = import->version;
        vec_push(encoder->arena, &list, proto);
    }
    return list;
}

static void list_function_attrs(Encoder *encoder, const Function *function, Onnx__FunctionProto *proto) {
    Messages defaults = {0};
    vec_each(attr, &function->defaults)
        vec_push(encoder->arena, &defaults, encode_attr(encoder, attr));
    SET_LIST(proto, attribute, function->attr_names);
    SET_LIST(proto, attribute_proto, defaults);
}

static Onnx__FunctionProto *encode_function(Encoder *encoder, const Function *function,
                                            const Values *constants) {
    Arena *arena = encoder->arena;
    Onnx__FunctionProto *proto = encode_from(encoder, &onnx__function_proto__descriptor, function->origin);
    proto->name = (char *)function->kind->name;
    proto->domain = (char *)function->kind->domain;
    proto->overload = or_absent(function->kind->overload);
    if (!function->origin)
        list_function_attrs(encoder, function, proto);
    const Graph *body = function->body;
    uint32_t no_value = model_new_mark(encoder->model);
    Messages inputs = {0}, outputs = {0}, nodes = {0}, infos = {0};
    vec_each(input, &body->inputs) {
        vec_push(arena, &inputs, name_of(*input));
        list_value_info(encoder, *input, no_value, &infos);
    }
    for (int i = 0; i < body->sink->input_count; i++)
        vec_push(arena, &outputs, name_of(node_input(body->sink, i)));
    vec_each(constant, constants)
        vec_push(arena, &nodes, encode_constant_node(encoder, *constant));
    list_nodes(encoder, body, no_value, &nodes, &infos);
    Messages imports = encode_imports(encoder, &function->imports);
    SET_LIST(proto, input, inputs);
    SET_LIST(proto, output, outputs);
    SET_LIST(proto, node, nodes);
    SET_LIST(proto, value_info, infos);
    SET_LIST(proto, opset_import, imports);
    return proto;
}

static Onnx__TensorAnnotation *encode_annotation(Encoder *encoder, const Annotation *annotation) {
    Onnx__TensorAnnotation *proto =
        encode_from(encoder, &onnx__tensor_annotation__descriptor, annotation->origin);
    Messages entries = {0};
    for (size_t i = 0; i < proto->n_quant_parameter_tensor_names; i++)
        vec_push(encoder->arena, &entries,
                 encode_entry(encoder, proto->quant_parameter_tensor_names[i]->key,
                              annotation->parameters[i]->name));
    proto->tensor_name = name_of(annotation->tensor);
    SET_LIST(proto, quant_parameter_tensor_names, entries);
    return proto;
}

static void add_item(Encoder *encoder, Image *image, uint32_t field, const void *message) {
    image_add_field(image, field, message);
    arena_reset(encoder->arena);
}

static void add_main_graph(Encoder *encoder, const Layout *layout, Image *image) {
    Graph *graph = encoder->model->graph;
    for_each_node(node, graph)
        add_item(encoder, image, FIELD_GRAPH_NODE, encode_node(encoder, node));
    vec_each(value, &layout->constants)
        if (!tensor_is_sparse((*value)->constant))
            add_item(encoder, image, FIELD_GRAPH_INITIALIZER,
                     encode_initializer(encoder, (*value)->constant, (*value)->name));
    uint32_t output = mark_outputs(graph);
    for_each_node(node, graph)
        for (Value **value = node->outputs; value < node->outputs + node->output_count; value++)
            if (needs_value_info(*value, output))
                add_item(encoder, image, FIELD_GRAPH_VALUE_INFO,
                         encode_value_info(encoder, (*value)->name, (*value)->declared));

    Messages sparse = {0}, annotations = {0};
    vec_each(value, &layout->constants)
        if (tensor_is_sparse((*value)->constant))
            vec_push(encoder->arena, &sparse,
                     encode_sparse_tensor(encoder, (*value)->constant, (*value)->name));
    vec_each(annotation, &layout->annotations)
        vec_push(encoder->arena, &annotations, encode_annotation(encoder, *annotation));
    Onnx__GraphProto *rest = encode_interface(encoder, graph, &sparse);
    SET_LIST(rest, quantization_annotation, annotations);
    protobuf_c_message_pack_to_buffer(&rest->base, &image->buffer);
}

// Each run that cuts outputs adds an entry of its own.
static void encode_cuts(Encoder *encoder, Onnx__ModelProto *proto) {
    Messages entries = {0};
    Map taken = {.arena = encoder->arena};
    for (size_t i = 0; i < proto->n_metadata_props; i++) {
        vec_push(encoder->arena, &entries, proto->metadata_props[i]);
        if (proto->metadata_props[i]->key)
            *map_put_text(&taken, proto->metadata_props[i]->key) = proto;
    }
    const char *key = NULL;
    for (size_t number = 1; !key || map_get_text(&taken, key); number++)
        key = arena_printf(encoder->arena, "fusec.cut.%zu", number);
    vec_push(encoder->arena, &entries, encode_entry(encoder, key, encoder->model->cuts));
    SET_LIST(proto, metadata_props, entries);
}

bool encode_model(Encoder *encoder, const Layout *layout, Image *image) {
    Model *model = encoder->model;
    Image graph = image_new(image->arena);
    add_main_graph(encoder, layout, &graph);

    Onnx__ModelProto *proto =
        encode_from(encoder, &onnx__model_proto__descriptor, model->source ? model->source->origin : NULL);
    proto->has_ir_version = true;
    proto->ir_version = model->ir_version;
    proto->graph = NULL;
    // Some readers know a model by three different fields at its start. With this one, the third is at the
    // latest the first import.
    if (!proto->producer_name)
        proto->producer_name = "";
    encoder->side = NULL; // what functions hold stays inline
    Messages imports = encode_imports(encoder, &model->imports), functions = {0};
    for (size_t i = 0; i < model->functions.count; i++)
        vec_push(encoder->arena, &functions,
                 encode_function(encoder, model->functions.items[i], &layout->function_constants[i]));
    SET_LIST(proto, opset_import, imports);
    SET_LIST(proto, functions, functions);
    if (model->cuts)
        encode_cuts(encoder, proto);
    protobuf_c_message_pack_to_buffer(&proto->base, &image->buffer);

    // The graph comes last, so that no truncated file is a valid model.
    image_add_header(image, FIELD_MODEL_GRAPH, graph.size);
    vec_each(piece, &graph.pieces)
        image_add(image, piece->data, piece->size);
    return !encoder->error->message;
}
