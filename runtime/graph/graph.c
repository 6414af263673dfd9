// Making and editing graphs, nodes and values, with use lists kept current.
#include "graph/graph.h"

#include "support/text.h"

static Value *value_new(Graph *graph) {
    Value *value = NEW(graph->model->arena, Value);
    value->graph = graph;
    value->type.rank = RANK_UNKNOWN;
    return value;
}

Graph *graph_new(Model *model, Node *owner) {
    Graph *graph = NEW(model->arena, Graph);
    graph->model = model;
    graph->owner = owner;
    graph->sink = NEW(model->arena, Node);
    *graph->sink = (Node){
        .op = OP_RETURN, .kind = model_operator_by_id(model, OP_RETURN), .graph = graph, .order = UINT32_MAX};
    return graph;
}

Graph *graph_root(Graph *graph) {
    while (graph->owner)
        graph = graph->owner->graph;
    return graph;
}

bool graph_is_sealed(const Graph *graph) {
    return graph->owner && !standard_op_name(graph->owner->kind->id);
}

Graph *graph_home(Graph *graph) {
    while (graph->owner && !graph_is_sealed(graph))
        graph = graph->owner->graph;
    return graph;
}

bool graph_encloses(const Graph *graph, const Graph *inner) {
    while (inner != graph && inner->owner)
        inner = inner->owner->graph;
    return inner == graph;
}

Value *graph_add_input(Graph *graph, const char *name) {
    Value *value = value_new(graph);
    value->name = name;
    vec_push(graph->model->arena, &graph->inputs, value);
    return value;
}

Value *graph_input_named(const Graph *graph, const char *name) {
    vec_each(input, &graph->inputs)
        if (text_equal((*input)->name, name))
            return *input;
    return NULL;
}

Value *graph_constant(Graph *graph, const Tensor *tensor) {
    Value *value = value_new(graph_home(graph));
    value->constant = tensor;
    return value;
}

void graph_set_output_count(Graph *graph, int count) {
    node_resize_inputs(graph->sink, count);
    graph->ports = NEW_ARRAY(graph->model->arena, Port, (size_t)count);
}

static void link_node(Node *node, Graph *graph, Node *before) {
    node->graph = graph;
    node->next = before == graph->sink ? NULL : before;
    node->prev = node->next ? before->prev : graph->last;
    *(node->prev ? &node->prev->next : &graph->first) = node;
    *(node->next ? &node->next->prev : &graph->last) = node;
    node->order = node->next ? node->next->order : node->prev ? node->prev->order + 1 : 1;
}

static void unlink_node(Node *node) {
    *(node->prev ? &node->prev->next : &node->graph->first) = node->next;
    *(node->next ? &node->next->prev : &node->graph->last) = node->prev;
}

Node *node_new(Graph *graph, Node *before, const Operator *kind, int opset, int inputs, int outputs) {
    Arena *arena = graph->model->arena;
    Node *node = NEW(arena, Node);
    node->kind = kind;
    node->opset = opset;
    link_node(node, graph, before);
    node_resize_inputs(node, inputs);
    node->outputs = NEW_ARRAY(arena, Value *, (size_t)outputs);
    for (; node->output_count < outputs; node->output_count++) {
        node->outputs[node->output_count] = value_new(graph);
        node->outputs[node->output_count]->producer = node;
    }
    return node;
}

Node *node_add(Node *before, OpId op, int opset, Value *const *inputs, int input_count, const Attr *attrs,
               int attr_count) {
    Model *model = before->graph->model;
    Node *node = node_new(before->graph, before, model_operator_by_id(model, op), opset, input_count, 1);
    for (int i = 0; i < input_count; i++)
        node_set_input(node, i, inputs[i]);
    node->attrs = arena_copy(model->arena, attrs, (size_t)attr_count, sizeof *attrs);
    node->attr_count = attr_count;
    node_bind(node);
    return node;
}

void node_set_input(Node *node, int index, Value *value) {
    Use *use = &node->inputs[index];
    if (use->value) {
        *use->link = use->next;
        if (use->next)
            use->next->link = use->link;
    }
    *use = (Use){.value = value, .node = node};
    if (!value)
        return;
    use->next = value->uses;
    use->link = &value->uses;
    if (use->next)
        use->next->link = &use->next;
    value->uses = use;
}

void node_resize_inputs(Node *node, int count) {
    while (node->input_count > count)
        node_set_input(node, --node->input_count, NULL);
    if (count == node->input_count)
        return;
    // Uses are linked by address, so each is dropped and made again.
    Node old = *node;
    node->inputs = NEW_ARRAY(node->graph->model->arena, Use, (size_t)count);
    node->input_count = count;
    for (int i = 0; i < old.input_count; i++) {
        node_set_input(node, i, old.inputs[i].value);
        node_set_input(&old, i, NULL);
    }
}

void node_move(Node *node, Graph *graph, Node *before) {
    unlink_node(node);
    link_node(node, graph, before);
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            node->outputs[i]->graph = graph;
}

void node_remove(Node *node) {
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(node, i)); i++) {
        node_resize_inputs(inner->sink, 0);
        for (Node *each = inner->last, *previous; each; each = previous) {
            previous = each->prev;
            node_remove(each);
        }
    }
    for (int i = 0; i < node->input_count; i++)
        node_set_input(node, i, NULL);
    unlink_node(node);
    node->graph = NULL;
}

bool node_is_used(const Node *node) {
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i] && node->outputs[i]->uses)
            return true;
    return false;
}

void value_replace(Value *old, Value *replacement) {
    while (old != replacement && old->uses) {
        Node *reader = old->uses->node;
        node_set_input(reader, (int)(old->uses - reader->inputs), replacement);
    }
}

Node *node_in_graph(Node *node, const Graph *graph) {
    while (node && node->graph != graph)
        node = node->graph->owner;
    return node;
}

Graph *attrs_subgraph(const Node *node, int index) {
    for (int i = 0; i < node->attr_count; i++) {
        const Attr *attr = &node->attrs[i];
        int count = attr->reference             ? 0
                    : attr->kind == ATTR_GRAPHS ? (int)attr->count
                                                : attr->kind == ATTR_GRAPH;
        if (index < count)
            return attr->kind == ATTR_GRAPH ? attr->graph : attr->graphs[index];
        index -= count;
    }
    return NULL;
}

Declared *declared_copy(Arena *arena, const Declared *declared) {
    Declared *copy = declared ? arena_copy(arena, declared, 1, sizeof *declared) : NULL;
    if (copy && copy->rank > 0)
        copy->dims = arena_copy(arena, copy->dims, (size_t)copy->rank, sizeof *copy->dims);
    return copy;
}

Declared *declared_without_names(Arena *arena, const Declared *declared) {
    Declared *copy = declared_copy(arena, declared);
    if (!copy)
        return NULL;
    copy->edited = copy->elem != ELEM_UNKNOWN;
    for (int i = 0; i < copy->rank; i++)
        copy->dims[i].name = NULL;
    return copy;
}
