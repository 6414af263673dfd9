// Builds one body from several variants: a chain of If nodes on the features that tell their calls apart.
#include "graph/attr.h"
#include "match/functions/formulas.h"
#include "match/functions/variants.h"

static Value *add_text(Cursor at, const char *text) {
    Attr value = attr_of_string("value_string", text);
    return node_add(at.before, OP_Constant, at.opset, NULL, 0, &value, 1)->outputs[0];
}

static Value *add_test(Cursor at, const Graph *root, Feature feature, Item wanted) {
    Value *found = feature.attr
                       ? add_attribute(at, feature.attr)
                       : add_operation(at, OP_Shape, ELEM_INT64, root->inputs.items[feature.input], NULL);
    if (!feature.attr)
        found = feature.is_rank
                    ? add_operation(at, OP_Size, ELEM_INT64, found, NULL)
                    : add_operation(at, OP_Gather, ELEM_INT64, found, add_number(at, INTEGER(feature.axis)));
    Value *expected =
        wanted.kind == ITEM_TEXT ? add_text(at, wanted.text)
        : wanted.kind == ITEM_REAL
            ? graph_constant(at.before->graph, tensor_of_number(root->model->arena, ELEM_FLOAT, wanted.real))
            : add_number(at, wanted);
    return add_operation(at, OP_Equal, ELEM_BOOL, found, expected);
}

static Value *joined(Cursor at, OpId op, Value *so_far, Value *next) {
    return so_far ? add_operation(at, op, ELEM_BOOL, so_far, next) : next;
}

static Value *add_condition(Cursor at, const Graph *root, const Selection *selection,
                            const Variant *variant) {
    Value *any = NULL;
    vec_each(each, &selection->cases) {
        if (each->variant != variant)
            continue;
        Value *all = NULL;
        vec_each(feature, &selection->features) {
            Item wanted = feature_value(root->model, each->call, *feature);
            all = joined(at, OP_And, all, add_test(at, root, *feature, wanted));
        }
        any = joined(at, OP_Or, any, all);
    }
    return any;
}

static bool shape_varies(Model *model, const Selection *selection, int input) {
    Value *first = node_input(selection->variants.items[0]->calls.items[0], input);
    vec_each(variant, &selection->variants)
        vec_each(call, &(*variant)->calls)
            if (first && !type_equal(model, type_of(first), type_of(node_input(*call, input))))
                return true;
    return false;
}

// Runtimes check shapes in a branch that is not taken, too, and those of another call need not suit it. This
// reshapes a value to the shape that it has, in a way that shape inference does not see through.
static Value *with_hidden_shape(Cursor at, Value *value) {
    Value *shape = add_operation(at, OP_Shape, ELEM_INT64, value, NULL);
    Value *rank = add_operation(at, OP_Shape, ELEM_INT64, shape, NULL);
    Value *bounds[] = {shape, add_int_list(at, 0), add_operation(at, OP_Abs, ELEM_INT64, rank, NULL)};
    Value *same = node_add(at.before, OP_Slice, at.opset, bounds, 3, NULL, 0)->outputs[0];
    return add_operation(at, OP_Reshape, ELEM_UNKNOWN, value, same);
}

static void move_body(Graph *from, Value *const *inputs, Graph *into) {
    for (size_t i = 0; i < from->inputs.count; i++)
        value_replace(from->inputs.items[i], inputs[i]);
    while (from->first)
        node_move(from->first, into, NULL);
    for (int i = 0; i < from->sink->input_count; i++)
        node_set_input(into->sink, i, node_input(from->sink, i));
}

static Graph *add_branch(Node *owner, const char *name) {
    Graph *branch = graph_new(owner->graph->model, owner);
    graph_set_output_count(branch, owner->output_count);
    node_set_attr(owner, (Attr){.name = name, .kind = ATTR_GRAPH, .graph = branch});
    return branch;
}

// Fills `graph` with an If that runs the variant, and returns its other branch.
static Graph *add_if(Graph *graph, Value *condition, Value *const *inputs, const Variant *variant) {
    Model *model = graph->model;
    Node *node = node_new(graph, NULL, model_operator_by_id(model, OP_If), model_opset(model), 1,
                          graph->sink->input_count);
    node_set_input(node, 0, condition);
    for (int i = 0; i < node->output_count; i++)
        node_set_input(graph->sink, i, node->outputs[i]);
    move_body(variant->body, inputs, add_branch(node, "then_branch"));
    Graph *otherwise = add_branch(node, "else_branch");
    node_bind(node);
    return otherwise;
}

Graph *selection_body(Model *model, const Selection *selection) {
    Graph *first = selection->variants.items[0]->body;
    if (selection->variants.count == 1)
        return first;
    Graph *root = graph_new(model, NULL), *graph = root;
    graph_set_output_count(root, first->sink->input_count);
    root->ports = first->ports;
    int opset = model_opset(model);
    Value **inputs = NEW_ARRAY(model->arena, Value *, first->inputs.count);
    for (size_t i = 0; i < first->inputs.count; i++) {
        inputs[i] = graph_add_input(root, first->inputs.items[i]->name);
        if (shape_varies(model, selection, (int)i))
            inputs[i] = with_hidden_shape((Cursor){root->sink, opset}, inputs[i]);
    }
    for (size_t i = 0; i + 1 < selection->variants.count; i++) {
        const Variant *variant = selection->variants.items[i];
        graph = add_if(graph, add_condition((Cursor){graph->sink, opset}, root, selection, variant), inputs,
                       variant);
    }
    move_body(vec_last(&selection->variants)->body, inputs, graph);
    return root;
}
