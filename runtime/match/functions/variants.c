// Builds a declared operator's body for each of its nodes, and keeps the equal ones once.
#include "match/functions/variants.h"

#include "match/functions/formulas.h"

// A graph that holds only a copy of the node.
static Graph *graph_around(Model *model, const Node *call, int outputs) {
    int inputs = call->input_count;
    while (inputs && !node_input(call, inputs - 1))
        inputs--;
    Graph *body = graph_new(model, NULL);
    Node *copy = node_new(body, NULL, call->kind, call->opset, inputs, outputs);
    for (int i = 0; i < inputs; i++) {
        Value *input = graph_add_input(body, schema_input(call->schema, i)->name);
        if (!node_input(call, i))
            continue;
        input->type = *type_of(node_input(call, i));
        input->type.elements = NULL;
        node_set_input(copy, i, input);
    }
    for (int i = 0; i < call->attr_count; i++)
        node_set_attr(copy, call->attrs[i]);
    graph_set_output_count(body, outputs);
    for (int i = 0; i < outputs; i++) {
        body->ports[i].name = schema_output(call->schema, i)->name;
        node_set_input(body->sink, i, copy->outputs[i]);
    }
    node_bind(copy);
    infer_node(copy, false);
    return body;
}

// A runtime without the kernel runs the body. These rewrites are not the model's, and so go unreported.
static void lower_body(Engine *engine, Graph *body) {
    RuleRecord *records = engine->records;
    engine->records = arena_copy(engine->formulas->arena, records, engine->record_count, sizeof *records);
    for (int round = 0; round <= MAX_LOWERING_DEPTH && engine_lower(engine, body, false);)
        round++;
    engine->records = records;
}

static bool is_within_opset(Engine *engine, const Graph *body, const Node *call, Error *error) {
    for_each_node(node, body)
        if (!*node->kind->domain && node->opset > engine->options->max_opset)
            return fail(error,
                        "the body of %s cannot be built for \"%s\": %s is from opset %d, and the highest "
                        "allowed is %d",
                        call->kind->name, node_label(call), node->kind->name, node->opset,
                        engine->options->max_opset);
    return true;
}

static Graph *body_for(Engine *engine, const Node *call, int outputs, bool with_fixed_sizes, Error *error) {
    Model *model = engine->model;
    Graph *body = graph_around(model, call, outputs);
    Arena *arena = arena_new(model->arena);
    Formulas formulas = {arena, body->first, with_fixed_sizes, .literals.arena = arena, .attrs.arena = arena};
    engine->formulas = &formulas;
    bool built = engine_expand_all(engine, body, error);
    if (built && engine->options->lowers)
        lower_body(engine, body);
    built = built && is_within_opset(engine, body, call, error);
    engine->formulas = NULL;
    if (built)
        apply_formulas(&formulas, body, model_opset(model));
    arena_free(arena);
    return built ? body : NULL;
}

static bool sort_calls(Engine *engine, Nodes calls, bool with_fixed_sizes, Variants *variants, Error *error) {
    Arena *arena = engine->model->arena;
    Map bodies = {.arena = arena_new(arena)};
    int outputs = 0;
    vec_each(call, &calls)
        outputs = (*call)->output_count > outputs ? (*call)->output_count : outputs;
    vec_each(call, &calls) {
        // A call may leave out outputs, so one that wants fewer needs no body of its own.
        Graph *body = body_for(engine, *call, outputs, with_fixed_sizes, &(Error){.arena = arena});
        if (!body && !(body = body_for(engine, *call, (*call)->output_count, with_fixed_sizes, error)))
            return false;
        Variant **known = (Variant **)body_memory(&bodies, body);
        if (!*known) {
            *known = arena_copy(arena, &(Variant){.body = body}, 1, sizeof(Variant));
            vec_push(arena, variants, *known);
        }
        vec_push(arena, &(*known)->calls, *call);
    }
    arena_free(bodies.arena);
    return true;
}

// A fixed size is read from the tensors only if that saves a body.
bool find_variants(Engine *engine, Nodes calls, Variants *variants, Error *error) {
    Variants fewer = {0};
    if (!sort_calls(engine, calls, false, variants, error) ||
        (variants->count > 1 && !sort_calls(engine, calls, true, &fewer, error)))
        return false;
    if (fewer.count && fewer.count < variants->count)
        *variants = fewer;
    return true;
}
