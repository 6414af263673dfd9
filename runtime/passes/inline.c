// Replaces each call in the main graph by a copy of the function's body, and goes on from the start of the
// copy.
#include "graph/attr.h"
#include "passes/inline_calls.h"
#include "support/text.h"

typedef struct {
    Model *model;
    Error *error;
    Callees callees;
    uint32_t copied; // the mark of a value whose `scratch` is its copy
    size_t size, inlined;
    // The call being replaced:
    Node *call;
    const Function *function;
} Inliner;

static void set_copy(Inliner *inliner, Value *original, Value *copy) {
    original->mark = inliner->copied;
    original->scratch = copy;
}

// A graph passed as an attribute reads the caller's values, which stand for themselves.
static Value *copy_of(Inliner *inliner, Value *value, Graph *into) {
    Value *copy = value && value->mark == inliner->copied ? value->scratch : value;
    if (!value || !value->constant || graph_encloses(copy->graph, into))
        return copy;
    copy = graph_constant(into, value->constant);
    copy->name = graph_is_sealed(value->graph) ? value->name : NULL;
    set_copy(inliner, value, copy);
    return copy;
}

static bool too_large(Error *error) {
    return fail(error,
                "inlining functions would make more than %d nodes, operands and attributes; "
                "try --keep-functions",
                MAX_INLINED_SIZE);
}

static bool spend(Inliner *inliner, size_t size) {
    inliner->size += size;
    return inliner->size <= MAX_INLINED_SIZE || too_large(inliner->error);
}

static bool copy_nodes(Inliner *inliner, const Graph *from, Graph *into, Node *before, int depth);

// Its dimensions lose their names, which would tie together the sizes of different calls.
static Graph *copy_subgraph(Inliner *inliner, const Graph *original, Node *owner, int depth) {
    Arena *arena = inliner->model->arena;
    if (depth > MAX_GRAPH_DEPTH)
        fail(inliner->error, "inlining functions nests subgraphs more than %d deep", MAX_GRAPH_DEPTH);
    if (inliner->error->message || !spend(inliner, original->inputs.count + node_size(original->sink)))
        return NULL;
    Graph *graph = graph_new(inliner->model, owner);
    graph->origin = original->origin;
    vec_each(input, &original->inputs) {
        Value *copy = graph_add_input(graph, graph_is_sealed(graph) ? (*input)->name : NULL);
        copy->declared = declared_without_names(arena, (*input)->declared);
        copy->initial = (*input)->initial;
        set_copy(inliner, *input, copy);
    }
    if (!copy_nodes(inliner, original, graph, NULL, depth))
        return NULL;
    graph_set_output_count(graph, original->sink->input_count);
    for (int i = 0; i < original->sink->input_count; i++) {
        node_set_input(graph->sink, i, copy_of(inliner, node_input(original->sink, i), graph));
        graph->ports[i] =
            (Port){original->ports[i].name, declared_without_names(arena, original->ports[i].declared)};
    }
    return graph;
}

// The caller's attribute, else the function's default, else NULL.
static const Attr *resolve(const Inliner *inliner, const char *name) {
    const Attr *given = node_attr(inliner->call, name);
    vec_each(fallback, &inliner->function->defaults)
        if (!given && text_equal(fallback->name, name))
            given = fallback;
    return given;
}

static bool copy_attrs(Inliner *inliner, const Node *original, Node *node, int depth) {
    Arena *arena = inliner->model->arena;
    node->attrs = NEW_ARRAY(arena, Attr, (size_t)original->attr_count);
    for (const Attr *written = original->attrs; written < original->attrs + original->attr_count; written++) {
        const Attr *given = written->reference ? resolve(inliner, written->reference) : written;
        if (!given || given->reference)
            continue;
        Attr attr = *given;
        attr.name = written->name;
        if (attr.kind == ATTR_GRAPH)
            attr.graph = copy_subgraph(inliner, given->graph, node, depth + 1);
        if (attr.kind == ATTR_GRAPHS)
            attr.graphs = NEW_ARRAY(arena, Graph *, attr.count);
        for (size_t i = 0; attr.kind == ATTR_GRAPHS && i < attr.count; i++)
            attr.graphs[i] = copy_subgraph(inliner, given->graphs[i], node, depth + 1);
        node->attrs[node->attr_count++] = attr;
    }
    return !inliner->error->message;
}

// A standard node keeps its own opset, from which opset_settle converts it, only where the model's would
// give it another meaning.
static int opset_in_model(const Model *model, const Node *node) {
    int version = imports_version(&model->imports, node->kind->domain);
    bool standard = standard_op_name(node->kind->id) != NULL;
    if (standard && standard_op_at(node->kind->id, version) != standard_op_at(node->kind->id, node->opset))
        return node->opset;
    return version && !node->kind->declaration ? version : node->opset;
}

static bool copy_node(Inliner *inliner, const Node *original, Graph *into, Node *before, int depth) {
    Model *model = inliner->model;
    int inputs = original->input_count;
    while (inputs && node_input(original, inputs - 1) &&
           !copy_of(inliner, node_input(original, inputs - 1), into))
        inputs--;
    Node *node = node_new(into, before, original->kind, opset_in_model(model, original), inputs,
                          original->output_count);
    node->origin = original->origin;
    node->name = original->name && inliner->call->name
                     ? arena_printf(model->arena, "%.200s/%.200s", inliner->call->name, original->name)
                     : inliner->call->name;
    for (int i = 0; i < inputs; i++)
        node_set_input(node, i, copy_of(inliner, node_input(original, i), into));
    for (int i = 0; i < node->output_count; i++)
        if (original->outputs[i])
            set_copy(inliner, original->outputs[i], node->outputs[i]);
        else
            node->outputs[i] = NULL;
    if (!copy_attrs(inliner, original, node, depth))
        return false;
    node_bind(node);
    bool is_constant = node->op == OP_Constant && node->attr_count == 1 && original->outputs[0];
    const Tensor *constant = is_constant ? attr_as_tensor(model->arena, node->attrs) : NULL;
    if (constant) {
        set_copy(inliner, original->outputs[0], graph_constant(into, constant));
        node_remove(node);
    }
    return spend(inliner, constant ? constant->bytes * (node->attrs->kind != ATTR_TENSOR) / 64 : 0);
}

static bool copy_nodes(Inliner *inliner, const Graph *from, Graph *into, Node *before, int depth) {
    for_each_node(node, from)
        if (!spend(inliner, node_size(node)) || !copy_node(inliner, node, into, before, depth))
            return false;
    return true;
}

static bool is_returned(const Value *value) {
    for_each_use(use, value)
        if (use->node->op == OP_RETURN)
            return true;
    return false;
}

// An operator with a meaning of its own keeps its calls, and so does a body that the model's opset cannot
// hold.
static bool may_be_inlined(const Model *model, const Function *function, bool declared_too) {
    int opset = imports_version(&function->imports, ""), model_opset = imports_version(&model->imports, "");
    bool has_meaning = function->kind->declaration ? !declared_too : function->kind->id != OP_OTHER;
    if (has_meaning || function_has_graph_default(function))
        return false;
    return !opset || opset == model_opset ||
           (opset <= NEWEST_OPSET && model_opset <= NEWEST_OPSET &&
            opset_within_reach(function->body, model_opset));
}

static bool call_fits(const Node *call, const Graph *body) {
    if ((size_t)call->input_count > body->inputs.count || call->output_count > body->sink->input_count)
        return false;
    for (size_t i = 0; i < body->inputs.count; i++)
        if (!node_input(call, (int)i) && is_returned(body->inputs.items[i]))
            return false;
    return true;
}

static bool replace_call(Inliner *inliner, Node *call, const Function *function, int depth) {
    const Graph *body = function->body;
    inliner->call = call;
    inliner->function = function;
    for (size_t i = 0; i < body->inputs.count; i++)
        set_copy(inliner, body->inputs.items[i], node_input(call, (int)i));
    if (!spend(inliner, body->inputs.count) || !copy_nodes(inliner, body, call->graph, call, depth))
        return false;
    for (int i = 0; i < call->output_count; i++) {
        Value *output = call->outputs[i], *result = copy_of(inliner, node_input(body->sink, i), call->graph);
        if (!output)
            continue;
        if (result->producer && !result->name) {
            result->name = output->name;
            result->declared = output->declared;
        }
        value_replace(output, result);
    }
    node_remove(call);
    inliner->inlined++;
    return true;
}

static bool inline_graph(Inliner *inliner, Graph *graph, int depth) {
    for (Node *node = graph->first; node;) {
        const Callee *callee = callee_of(&inliner->callees, node);
        if (callee && callee->inlinable && call_fits(node, callee->function->body)) {
            Node *previous = node->prev;
            if (!replace_call(inliner, node, callee->function, depth))
                return false;
            node = previous ? previous->next : graph->first;
            continue;
        }
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            if (!inline_graph(inliner, inner, depth + 1))
                return false;
        node = node->next;
    }
    return true;
}

bool inline_functions(Model *model, bool declared_too, size_t *inlined, Error *error) {
    *inlined = 0;
    if (!model->functions.count)
        return true;
    Inliner inliner = {model, error, callees_index(model), .copied = model_new_mark(model)};
    for (size_t i = 0; i < model->functions.count; i++)
        inliner.callees.items[i].inlinable = may_be_inlined(model, model->functions.items[i], declared_too);
    size_t size;
    bool done = callees_measure(&inliner.callees, model, &size, error) &&
                (size <= MAX_INLINED_SIZE || too_large(error)) && inline_graph(&inliner, model->graph, 0);
    arena_free(inliner.callees.arena);
    *inlined = inliner.inlined;
    // Copies share their call's place in the order; sorting gives each its own.
    if (done && *inlined)
        graph_sort(model->graph);
    return done;
}
