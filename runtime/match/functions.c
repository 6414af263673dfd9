// Writes the bodies of declared operators as local functions. A body is built for each node, since it may
// depend on attributes and sizes; equal ones are kept once, and unequal ones become overloads.
#include "graph/attr.h"
#include "match/state.h"

enum { IR_WITH_FUNCTIONS = 8, IR_WITH_OVERLOADS = 10 };

// A graph that holds only a copy of the node.
static Graph *graph_around(Model *model, const Node *call) {
    Graph *body = graph_new(model, NULL);
    Node *copy = node_new(body, NULL, call->kind, call->opset, call->input_count, call->output_count);
    for (int i = 0; i < call->input_count; i++) {
        Value *input = graph_add_input(body, model_fresh_name(model, schema_input(call->schema, i)->name));
        if (!node_input(call, i))
            continue;
        input->type = *type_of(node_input(call, i));
        input->type.elements = NULL;
        node_set_input(copy, i, input);
    }
    for (int i = 0; i < call->attr_count; i++)
        node_set_attr(copy, call->attrs[i]);
    graph_set_output_count(body, call->output_count);
    for (int i = 0; i < call->output_count; i++) {
        body->ports[i].name = model_fresh_name(model, schema_output(call->schema, i)->name);
        node_set_input(body->sink, i, copy->outputs[i]);
    }
    node_bind(copy);
    infer_node(copy, false);
    return body;
}

// Each value of one graph points, through `scratch`, at its counterpart in the other.
static bool reads_the_same(const Node *a, const Node *b) {
    for (int i = 0; i < a->input_count && a->input_count == b->input_count; i++) {
        const Value *x = node_input(a, i), *y = node_input(b, i);
        if (!x || !y      ? x != y
            : x->constant ? !y->constant || !tensor_equal(x->constant, y->constant)
                          : x->scratch != y)
            return false;
    }
    return a->input_count == b->input_count;
}

static bool graphs_equal(Graph *a, Graph *b) {
    if (a->inputs.count != b->inputs.count)
        return false;
    for (size_t i = 0; i < a->inputs.count; i++)
        a->inputs.items[i]->scratch = b->inputs.items[i];
    Node *x = a->first, *y = b->first;
    for (; x && y && node_same_operation(x, y) && reads_the_same(x, y); x = x->next, y = y->next)
        for (int i = 0; i < x->output_count; i++)
            if (x->outputs[i])
                x->outputs[i]->scratch = y->outputs[i];
    return !x && !y && reads_the_same(a->sink, b->sink);
}

static Function *new_function(Model *model, const Node *call, Graph *body, size_t namesakes) {
    Function *function = NEW(model->arena, Function);
    const char *overload = namesakes ? arena_printf(model->arena, "%zu", namesakes + 1) : "";
    *function = (Function){.kind = model_operator(model, call->kind->domain, call->kind->name, overload),
                           .body = body};
    imports_set(model, &function->imports, "", model_opset(model));
    for (int i = 0; i < call->schema->attr_count; i++)
        vec_push(model->arena, &function->attr_names, call->schema->attrs[i].name);
    vec_push(model->arena, &model->functions, function);
    int64_t needed = namesakes ? IR_WITH_OVERLOADS : IR_WITH_FUNCTIONS;
    model->ir_version = model->ir_version > needed ? model->ir_version : needed;
    return function;
}

static bool give_function(Engine *engine, Node *call, size_t first_new, Error *error) {
    Model *model = engine->model;
    Graph *body = graph_around(model, call);
    if (!expand_declared(engine, body, declared_has_body, engine->options->max_opset, &(size_t){0}, error))
        return false;
    size_t namesakes = 0;
    for (size_t i = 0; i < model->functions.count; i++) {
        Function *known = model->functions.items[i];
        if (!text_equal(known->kind->name, call->kind->name) ||
            !text_equal(known->kind->domain, call->kind->domain))
            continue;
        // One that came with the model is the model's word on what the operator means.
        if (i < first_new ? known->kind == call->kind : graphs_equal(body, known->body)) {
            call->kind = known->kind;
            return true;
        }
        namesakes++;
    }
    call->kind = new_function(model, call, body, namesakes)->kind;
    return true;
}

bool engine_add_functions(Engine *engine, Error *error) {
    Model *model = engine->model;
    size_t first_new = model->functions.count;
    Nodes nodes = {0};
    collect_nodes(model->arena, model->graph, &nodes);
    vec_each(function, &model->functions)
        collect_nodes(model->arena, (*function)->body, &nodes);
    vec_each(node, &nodes) {
        const DeclaredOp *op = declared_op(engine, (*node)->op);
        if (op && !op->body)
            model_note(model, "%s has no body, so no function is written for it", (*node)->kind->name);
        else if (op && !give_function(engine, *node, first_new, error))
            return false;
    }
    return true;
}
