// Writes the bodies of declared operators as local functions: one for each operator, which refers to its
// attributes. Nodes that no one function can serve are numbered, as Dense_2. Overloads would keep the name,
// but some runtimes run one body for all of them.
#include "graph/attr.h"
#include "match/functions/variants.h"

enum { SELECTIONS_TRIED = 8 };

typedef Vec(Selection) Selections; // one for each function

typedef struct {
    Engine *engine;
    Model *model;
    Nodes *calls; // for each declared operator
    Map taken;    // the operators that the model has a node or a function of
} Writer;

// The functions that the model would get at one opset.
typedef struct {
    int opset;
    Selections *functions; // for each declared operator
    size_t numbered;
} Proposal;

static int newest_opset(const Graph *graph, int opset) {
    for_each_node(node, graph)
        if (standard_op_name(node->kind->id) && node->opset > opset)
            opset = node->opset;
    return opset;
}

static void place_variant(Model *model, Selections *selections, Variant *variant) {
    for (size_t i = 0; i < selections->count && i < SELECTIONS_TRIED; i++)
        if (selection_add(model, &selections->items[i], variant))
            return;
    vec_push(model->arena, selections, (Selection){0});
    selection_add(model, &vec_last(selections), variant);
}

// A node that refers to an attribute cannot be converted, so bodies are built at the opset that they end at.
static bool propose(const Writer *writer, int opset, Proposal *proposal, Error *error) {
    Model *model = writer->model;
    int count = writer->engine->rules->op_count;
    imports_set(model, &model->imports, "", opset);
    *proposal = (Proposal){opset, NEW_ARRAY(model->arena, Selections, (size_t)count), 0};
    for (int i = 0; i < count; i++) {
        Variants variants = {0};
        if (writer->calls[i].count && !find_variants(writer->engine, writer->calls[i], &variants, error))
            return false;
        vec_each(variant, &variants) {
            opset = newest_opset((*variant)->body, opset);
            place_variant(model, &proposal->functions[i], *variant);
        }
        proposal->numbered += variants.count ? proposal->functions[i].count - 1 : 0;
    }
    return opset == proposal->opset || propose(writer, opset, proposal, error);
}

// Newer opsets let a function ask more about its attributes. One is taken only if it saves a number.
static bool propose_best(const Writer *writer, int opset, Proposal *best, Error *error) {
    static const int RICHER_OPSETS[] = {13, 19};
    if (!propose(writer, opset, best, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(RICHER_OPSETS) && best->numbered; i++) {
        Proposal other;
        if (RICHER_OPSETS[i] > best->opset && RICHER_OPSETS[i] <= writer->engine->options->max_opset &&
            propose(writer, RICHER_OPSETS[i], &other, &(Error){.arena = error->arena}) &&
            other.numbered < best->numbered)
            *best = other;
    }
    return true;
}

static void note_taken(Map *map, Model *model, const Operator *kind) {
    const Operator *plain = model_operator(model, kind->domain, kind->name, "");
    map_add(map, plain, sizeof *plain);
}

static bool is_taken(const Map *map, const Operator *kind) {
    return map_get(map, kind, sizeof *kind);
}

static const Operator *numbered_name(const Writer *writer, const Operator *kind, size_t *number) {
    const Operator *name;
    do
        name = model_operator(writer->model, kind->domain,
                              arena_printf(writer->model->arena, "%s_%zu", kind->name, ++*number), "");
    while (is_taken(&writer->taken, name) || name->declaration);
    return name;
}

static Attr default_attr(const AttrSchema *schema) {
    return schema->kind == ATTR_INT     ? attr_of_int(schema->name, (int64_t)schema->number)
           : schema->kind == ATTR_FLOAT ? attr_of_float(schema->name, (float)schema->number)
                                        : attr_of_string(schema->name, schema->text);
}

// What the body refers to must have a value, but for a list that is only passed on: the node that is given it
// then goes without too. Calls state their defaults, since a function's need IR version 9.
static void declare_attr(Model *model, Function *function, const Selection *selection,
                         const AttrSchema *attr) {
    unsigned uses = uses_of_attr(function->body, attr->name);
    bool referred = is_list_attr(attr) ? uses & ATTR_IS_READ : uses, lacking = false;
    vec_each(variant, &selection->variants)
        vec_each(call, &(*variant)->calls) {
            if (referred && attr->presence == ATTR_DEFAULTED && !node_attr(*call, attr->name))
                node_set_attr(*call, default_attr(attr));
            lacking |= referred && !node_attr(*call, attr->name);
        }
    if (lacking)
        vec_push(model->arena, &function->defaults, absent_attr(attr));
    else
        vec_push(model->arena, &function->attr_names, attr->name);
}

// A call has as many operands and outputs as its function, though it may leave some of them out.
static void fit_call(Node *call, const Function *function) {
    int count = function->body->sink->input_count;
    Value **outputs = NEW_ARRAY(call->graph->model->arena, Value *, (size_t)count);
    for (int i = 0; i < count; i++)
        outputs[i] = node_output(call, i);
    call->outputs = outputs;
    call->output_count = count;
    node_resize_inputs(call, (int)function->body->inputs.count);
    call->kind = function->kind;
}

static void add_function(Model *model, const Selection *selection, const OpSchema *schema,
                         const Operator *kind) {
    Function *function = NEW(model->arena, Function);
    *function = (Function){.kind = kind, .body = selection_body(model, selection)};
    function->body->function = function;
    imports_set(model, &function->imports, "", model_opset(model));
    for (int i = 0; i < schema->attr_count; i++)
        declare_attr(model, function, selection, &schema->attrs[i]);
    vec_each(variant, &selection->variants)
        vec_each(call, &(*variant)->calls)
            fit_call(*call, function);
    vec_push(model->arena, &model->functions, function);
    model_require_ir(model, IR_WITH_FUNCTIONS);
}

// The function with the most calls keeps the operator's name, unless an overload has it.
static void add_functions(const Writer *writer, const OpSchema *schema, Selections selections,
                          bool overloaded) {
    const Operator *kind = model_operator_by_id(writer->model, schema->op);
    const Selection *chief = NULL;
    vec_each(selection, &selections)
        if (!overloaded && (!chief || selection->call_count > chief->call_count))
            chief = selection;
    size_t number = 1, renamed = 0;
    vec_each(selection, &selections) {
        add_function(writer->model, selection, schema,
                     selection == chief ? kind : numbered_name(writer, kind, &number));
        renamed += selection == chief ? 0 : selection->call_count;
    }
    if (renamed)
        model_note(
            writer->model,
            "no one function serves all %s nodes, so %zu %s numbered, as %s_2; a runtime's kernel for %s.%s "
            "will not run %s",
            kind->name, renamed, renamed == 1 ? "is" : "are", kind->name, kind->domain, kind->name,
            renamed == 1 ? "it" : "them");
}

// Returns the opset that the model's nodes will be raised to, or 0 if none of them needs a function.
static int collect_calls(Writer *writer) {
    Model *model = writer->model;
    Nodes nodes = {0};
    Map defined = {.arena = model->arena};
    collect_nodes(model->arena, model->graph, &nodes);
    vec_each(function, &model->functions) {
        collect_nodes(model->arena, (*function)->body, &nodes);
        if (!*(*function)->kind->overload)
            note_taken(&defined, model, (*function)->kind);
    }
    int opset = model_opset(model);
    bool needed = false;
    vec_each(place, &nodes) {
        Node *node = *place;
        const DeclaredOp *op = declared_op(writer->engine, node->op);
        if (standard_op_name(node->kind->id))
            opset = node->opset > opset ? node->opset : opset;
        else if (!node->kind->declaration)
            note_taken(&writer->taken, model, node->kind);
        if (op && !op->body)
            model_note(model, "%s has no body, so no function is written for it", node->kind->name);
        // A function that came with the model is the model's word on what the operator means.
        if (op && op->body && !is_taken(&defined, node->kind)) {
            vec_push(model->arena, &writer->calls[node->op - OP_STANDARD_COUNT], node);
            needed = true;
        }
    }
    vec_each(function, &model->functions)
        note_taken(&writer->taken, model, (*function)->kind);
    return needed ? opset : 0;
}

bool engine_add_functions(Engine *engine, Error *error) {
    Model *model = engine->model;
    const RuleSet *rules = engine->rules;
    Writer writer = {
        engine, model, NEW_ARRAY(model->arena, Nodes, (size_t)rules->op_count), {.arena = model->arena}};
    int own = model_opset(model), opset = collect_calls(&writer);
    if (!opset)
        return true;
    Proposal proposal;
    bool proposed = propose_best(&writer, opset, &proposal, error);
    imports_set(model, &model->imports, "", proposal.opset);
    for (int i = 0; proposed && i < rules->op_count; i++) {
        const OpSchema *schema = &rules->ops[i]->schema;
        add_functions(&writer, schema, proposal.functions[i],
                      is_taken(&writer.taken, model_operator_by_id(model, schema->op)));
    }
    imports_set(model, &model->imports, "", own); // opset_settle converts the model's own nodes from there
    return proposed;
}
