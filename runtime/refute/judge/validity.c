// Finds originals that the kernels take, but to which the standard or a declaration gives no meaning.
#include "graph/attr.h"
#include "refute/judge/judge.h"
#include "shape/shape.h"
#include "support/text.h"

static bool has_zero(const Tensor *tensor) {
    for (size_t i = 0; i < tensor->count; i++)
        if (tensor_float(tensor, i) == 0)
            return true;
    return false;
}

static bool has_odd_operand(const Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        const char *name = schema_input(node->schema, i)->name;
        const Tensor *tensor = node_input(node, i) ? interpreted(node_input(node, i)) : NULL;
        bool is_list = is_one_of(name, "shape axes starts ends steps pads repeats split sizes") ||
                       node->op == OP_ConstantOfShape;
        if (tensor && ((is_list && tensor->rank != 1) || (strstr(name, "_scale") && has_zero(tensor))))
            return true;
    }
    return node->op == OP_Celu && node_float(node, "alpha", 1) == 0;
}

static bool has_odd_flag(const Node *node) {
    static const char flags[] = "keepdims noop_with_empty_axes transA transB count_include_pad ceil_mode "
                                "allowzero upper fmod exclusive reverse largest sorted select_last_index "
                                "interleaved is_causal periodic align_corners saturate detect_negative "
                                "detect_positive exclude_outside antialias storage_order";
    for (const Attr *attr = node->attrs; attr && attr < node->attrs + node->attr_count; attr++)
        if (attr->kind == ATTR_INT && attr->i != 0 && attr->i != 1 && is_one_of(attr->name, flags))
            return true;
    return false;
}

// The kernels ignore the axis of a scale with one element. The default, 1, is common even on a vector.
static bool has_odd_axis(const Node *node) {
    return (node->op == OP_QuantizeLinear || node->op == OP_DequantizeLinear) &&
           node_int(node, "axis", 1) < -interpreted(node_input(node, 0))->rank;
}

bool has_odd_node(Graph *graph) {
    for_each_node(node, graph)
        if (has_odd_operand(node) || has_odd_flag(node) || has_odd_axis(node))
            return true;
    return false;
}

// The example with fixed sizes, and the results of its declared operators as outputs.
static Subject *declared_results(const Trial *trial) {
    Example example = *trial->example;
    example.outputs = (Wires){0};
    example.all_fixed = true;
    vec_each(operation, &example.operations)
        vec_each(wire, &(*operation)->outputs)
            if (*wire && (*operation)->op >= OP_STANDARD_COUNT)
                vec_push(example.arena, &example.outputs, *wire);
    return example.outputs.count ? build_subject(&(Trial){&example, trial->brief, .trust = trial->trust})
                                 : NULL;
}

static bool has_type(Model *model, const Tensor *tensor, const Type *type) {
    int64_t size;
    for (int i = 0; i < type->rank && i < tensor->rank; i++)
        if (dim_static(model, type->dims[i], &size) && size != tensor->dims[i])
            return false;
    return type->rank == RANK_UNKNOWN || type->rank == tensor->rank;
}

bool belies_signature(const Trial *trial, const Tensor *const *feed) {
    Arena *arena = trial->example->arena;
    Subject *subject = declared_results(trial);
    if (!subject)
        return false;
    Graph *graph = subject->model->graph;
    int count = graph->sink->input_count;
    Type *types = NEW_ARRAY(arena, Type, (size_t)count);
    for (int i = 0; i < count; i++)
        types[i] = *type_of(node_input(graph->sink, i));
    if (!engine_expand_all(subject->engine, graph, &(Error){.arena = arena}))
        return true;
    const Tensor **results = interpret(arena, graph, feed, PRECISION_REAL).outputs;
    for (int i = 0; i < count; i++)
        if (!results || !has_type(subject->model, results[i], &types[i]))
            return true;
    return false;
}
