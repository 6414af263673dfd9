// Writes the bodies of declared operators as local functions. A body is built for each node, since it may
// depend on attributes and sizes; equal ones are kept once, and unequal ones are numbered: SoftCap_2.
// Overloads would keep the name, but ONNX Runtime runs one body for all of them.
#include "graph/attr.h"
#include "match/state.h"

enum { IR_WITH_FUNCTIONS = 8 };

typedef struct {
    const DeclaredOp *op;
    Function *function;
} Written;

typedef struct {
    Engine *engine;
    Nodes nodes;
    size_t own_functions; // those that came with the model
    Vec(Written) written;
} Writer;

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

static bool is_taken(const Writer *writer, const Operator *kind, bool numbered) {
    vec_each(function, &writer->engine->model->functions)
        if (text_equal((*function)->kind->name, kind->name) &&
            text_equal((*function)->kind->domain, kind->domain))
            return true;
    for (size_t i = 0; numbered && i < writer->nodes.count; i++)
        if (writer->nodes.items[i]->kind == kind)
            return true;
    return false;
}

static const Operator *free_name(const Writer *writer, const Node *call, size_t earlier) {
    Model *model = writer->engine->model;
    if (!is_taken(writer, call->kind, false))
        return call->kind;
    model_note(model,
               "%s has bodies that differ by node, so its further functions and their nodes are numbered",
               call->kind->name);
    for (size_t number = earlier + 1;; number++) {
        const Operator *kind = model_operator(
            model, call->kind->domain, arena_printf(model->arena, "%s_%zu", call->kind->name, number), "");
        if (!is_taken(writer, kind, true))
            return kind;
    }
}

static Function *new_function(Model *model, const Node *call, Graph *body, const Operator *kind) {
    Function *function = NEW(model->arena, Function);
    *function = (Function){.kind = kind, .body = body};
    imports_set(model, &function->imports, "", model_opset(model));
    for (int i = 0; i < call->schema->attr_count; i++)
        vec_push(model->arena, &function->attr_names, call->schema->attrs[i].name);
    vec_push(model->arena, &model->functions, function);
    model->ir_version = model->ir_version > IR_WITH_FUNCTIONS ? model->ir_version : IR_WITH_FUNCTIONS;
    return function;
}

static bool give_function(Writer *writer, Node *call, const DeclaredOp *op, Error *error) {
    Engine *engine = writer->engine;
    Model *model = engine->model;
    // One that came with the model is the model's word on what the operator means.
    for (size_t i = 0; i < writer->own_functions; i++)
        if (model->functions.items[i]->kind == call->kind)
            return true;
    Graph *body = graph_around(model, call);
    if (!expand_declared(engine, body, declared_has_body, engine->options->max_opset, &(size_t){0}, error))
        return false;
    size_t earlier = 0;
    vec_each(known, &writer->written) {
        if (known->op == op && graphs_equal(body, known->function->body)) {
            call->kind = known->function->kind;
            return true;
        }
        earlier += known->op == op;
    }
    Function *function = new_function(model, call, body, free_name(writer, call, earlier));
    vec_push(model->arena, &writer->written, (Written){op, function});
    call->kind = function->kind;
    return true;
}

bool engine_add_functions(Engine *engine, Error *error) {
    Model *model = engine->model;
    Writer writer = {.engine = engine, .own_functions = model->functions.count};
    collect_nodes(model->arena, model->graph, &writer.nodes);
    vec_each(function, &model->functions)
        collect_nodes(model->arena, (*function)->body, &writer.nodes);
    vec_each(node, &writer.nodes) {
        const DeclaredOp *op = declared_op(engine, (*node)->op);
        if (op && !op->body)
            model_note(model, "%s has no body, so no function is written for it", (*node)->kind->name);
        else if (op && !give_function(&writer, *node, op, error))
            return false;
    }
    return true;
}
