// Lowering the IR version. One walk looks for what the older version cannot hold, and a second drops the
// annotations that it lacks. Those are only in the messages that items were read from, which the model owns.
#include <inttypes.h>

#include "io/io.h"
#include "io/source.h"
#include "support/text.h"

// The IR versions that brought each feature.
enum {
    IR_PLAIN_INITIALIZERS = 4,
    IR_ANNOTATIONS = 5,
    IR_SPARSE = 6,
    IR_OPTIONALS = 8,
    IR_OVERLOADS = 10,
    IR_DEVICES = 11
};

typedef struct {
    Model *model;
    int ir;
    bool strips;
    Error *error;
} Walk;

#define STRIP(walk, Message, origin, field, since)                                                           \
    do {                                                                                                     \
        if ((walk)->strips && (walk)->ir < (since) && (origin))                                              \
            ((Message *)(origin))->n_##field = 0;                                                            \
    } while (0)

static bool allow(const Walk *walk, int since, const char *holder, const char *name, const char *feature) {
    return since <= walk->ir ||
           fail(walk->error, "IR version %d cannot hold %s '%s': %s needs version %d", walk->ir, holder,
                text_printable(walk->error->arena, name ? name : ""), feature, since);
}

static bool allow_elem(const Walk *walk, int32_t elem, const char *name) {
    return allow(walk, elem_ir_version((ElemType)elem), "the value", name,
                 elem < ELEM_COUNT ? elem_name((ElemType)elem) : "its type");
}

static bool visit_type(const Walk *walk, const Onnx__TypeProto *type, const char *name) {
    switch (type ? type->value_case : ONNX__TYPE_PROTO__VALUE__NOT_SET) {
    case ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE:
        return allow_elem(walk, type->tensor_type->elem_type, name);
    case ONNX__TYPE_PROTO__VALUE_SEQUENCE_TYPE:
        return visit_type(walk, type->sequence_type->elem_type, name);
    case ONNX__TYPE_PROTO__VALUE_MAP_TYPE:
        return visit_type(walk, type->map_type->value_type, name);
    case ONNX__TYPE_PROTO__VALUE_OPTIONAL_TYPE:
        return allow(walk, IR_OPTIONALS, "the value", name, "an optional") &&
               visit_type(walk, type->optional_type->elem_type, name);
    case ONNX__TYPE_PROTO__VALUE_SPARSE_TENSOR_TYPE:
        return allow(walk, IR_OPTIONALS, "the value", name, "a sparse type") &&
               allow_elem(walk, type->sparse_tensor_type->elem_type, name);
    default:
        return true;
    }
}

static bool visit_declared(const Walk *walk, const Declared *declared, const char *name) {
    if (!declared)
        return true;
    const Onnx__ValueInfoProto *info = declared->origin;
    STRIP(walk, Onnx__ValueInfoProto, info, metadata_props, IR_WITH_METADATA);
    return allow_elem(walk, (int32_t)declared->elem, name) && (!info || visit_type(walk, info->type, name));
}

static bool visit_tensor(const Walk *walk, const Tensor *tensor, const char *name) {
    if (!tensor)
        return true;
    const Onnx__TensorProto *proto = tensor->origin;
    if (proto && proto->base.descriptor == &onnx__sparse_tensor_proto__descriptor) {
        proto = ((const Onnx__SparseTensorProto *)tensor->origin)->values;
        if (!allow(walk, IR_SPARSE, "the value", name, "a sparse tensor"))
            return false;
    }
    STRIP(walk, Onnx__TensorProto, proto, metadata_props, IR_WITH_METADATA);
    return allow_elem(walk, proto && !tensor->elem ? proto->data_type : (int32_t)tensor->elem, name);
}

static bool visit_value(const Walk *walk, const Value *value) {
    return !value || (visit_tensor(walk, value->constant ? value->constant : value->initial, value->name) &&
                      visit_declared(walk, value->declared, value->name) &&
                      allow_elem(walk, (int32_t)value->type.elem, value->name));
}

static bool visit_graph(const Walk *walk, const Graph *graph);

static bool visit_attr(const Walk *walk, const Attr *attr) {
    const Onnx__AttributeProto *proto = attr->origin;
    if (attr->reference)
        return true;
    if (attr->kind == ATTR_TENSOR)
        return visit_tensor(walk, attr->tensor, attr->name);
    for (size_t i = 0; proto && i < proto->n_tensors; i++)
        if (!visit_tensor(walk, &(Tensor){.origin = proto->tensors[i]}, attr->name))
            return false;
    for (size_t i = 0; proto && i < proto->n_type_protos; i++)
        if (!visit_type(walk, proto->type_protos[i], attr->name))
            return false;
    int since = attr->kind >= ATTR_TYPE_PROTO      ? IR_OPTIONALS
                : attr->kind >= ATTR_SPARSE_TENSOR ? IR_SPARSE
                                                   : 0;
    return allow(walk, since, "the attribute", attr->name, "its kind") &&
           (!proto || visit_type(walk, proto->tp, attr->name));
}

static bool visit_node(const Walk *walk, const Node *node) {
    STRIP(walk, Onnx__NodeProto, node->origin, metadata_props, IR_WITH_METADATA);
    STRIP(walk, Onnx__NodeProto, node->origin, device_configurations, IR_DEVICES);
    bool fits =
        allow(walk, *node->kind->overload ? IR_OVERLOADS : 0, "the call of", node->kind->name,
              "an overload") &&
        allow(walk, node->tags ? IR_WITH_METADATA : 0, "the node", node->name, "a tag") &&
        allow(walk, node->op == OP_Optional ? IR_OPTIONALS : 0, "the node", node->name, "an optional");
    for (int i = 0; fits && i < node->input_count; i++)
        fits =
            !node_input(node, i) || !node_input(node, i)->constant || visit_value(walk, node_input(node, i));
    for (int i = 0; fits && i < node->output_count; i++)
        fits = visit_value(walk, node->outputs[i]);
    for (int i = 0; fits && i < node->attr_count; i++)
        fits = visit_attr(walk, &node->attrs[i]);
    const Graph *inner;
    for (int i = 0; fits && (inner = node_subgraph(node, i)); i++)
        fits = visit_graph(walk, inner);
    return fits;
}

static bool visit_graph(const Walk *walk, const Graph *graph) {
    STRIP(walk, Onnx__GraphProto, graph->origin, metadata_props, IR_WITH_METADATA);
    vec_each(input, &graph->inputs)
        if (!visit_value(walk, *input))
            return false;
    vec_each(unread, &graph->initializers)
        if (!visit_value(walk, *unread))
            return false;
    for_each_node(node, graph)
        if (!visit_node(walk, node))
            return false;
    for (int i = 0; graph->sink && i < graph->sink->input_count; i++)
        if (!visit_value(walk, node_input(graph->sink, i)) ||
            !visit_declared(walk, graph->ports[i].declared, graph->ports[i].name))
            return false;
    return true;
}

// A function's value_info came with the metadata.
static void strip_value_info(Graph *body) {
    vec_each(input, &body->inputs)
        (*input)->declared = NULL;
    for_each_node(node, body)
        for (int i = 0; i < node->output_count; i++)
            if (node->outputs[i])
                node->outputs[i]->declared = NULL;
}

static bool visit_function(const Walk *walk, const Function *function) {
    const Operator *kind = function->kind;
    STRIP(walk, Onnx__FunctionProto, function->origin, metadata_props, IR_WITH_METADATA);
    if (walk->strips && walk->ir < IR_WITH_METADATA)
        strip_value_info(function->body);
    vec_each(attr, &function->defaults)
        if (!allow(walk, IR_WITH_DEFAULTS, "the function", kind->name, "an attribute's default") ||
            !visit_attr(walk, attr))
            return false;
    return allow(walk, IR_WITH_FUNCTIONS, "the function", kind->name, "a local function") &&
           allow(walk, *kind->overload ? IR_OVERLOADS : 0, "the function", kind->name, "an overload") &&
           visit_graph(walk, function->body);
}

static bool visit_model(const Walk *walk) {
    Source *source = walk->model->source;
    STRIP(walk, Onnx__ModelProto, source ? source->origin : NULL, configuration, IR_DEVICES);
    if (walk->strips && walk->ir < IR_ANNOTATIONS && source)
        source->annotations.count = 0;
    vec_each(function, &walk->model->functions)
        if (!visit_function(walk, *function))
            return false;
    return visit_graph(walk, walk->model->graph);
}

bool ir_lower(Model *model, int ir, Error *error) {
    if (model->ir_version <= ir)
        return true;
    if (ir < IR_PLAIN_INITIALIZERS)
        return fail(error, "IR version %d cannot be written: the oldest is %d", ir, IR_PLAIN_INITIALIZERS);
    if (model->ir_version > NEWEST_IR_VERSION)
        return fail(error, "IR version %" PRId64 " cannot be lowered: the last one known is %d",
                    model->ir_version, NEWEST_IR_VERSION);
    if (!visit_model(&(Walk){model, ir, false, error}))
        return false;
    model->ir_version = ir;
    return visit_model(&(Walk){model, ir, true, error});
}
