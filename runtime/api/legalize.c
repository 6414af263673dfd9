// The steps of a run that bring a model within its target's limits, or say why they cannot.
#include "api/run.h"
#include "passes/passes.h"
#include "shape/shape.h"
#include "support/text.h"

static int lesser_limit(int a, int b) {
    return a && (!b || a < b) ? a : b;
}

void legalize_configure(Run *run) {
    const Settings *settings = run->settings;
    EngineOptions *options = &run->engine_options;
    options->target = settings->target;
    options->lowers = settings->lower || settings->target->lowers;
    if (options->lowers)
        options->opset_limit = lesser_limit(target_opset(settings->rules, settings->target),
                                            settings->lower ? settings->opset : 0);
}

static int ir_limit(const Run *run) {
    return run->engine_options.lowers ? target_ir(run->settings->rules, run->settings->target) : 0;
}

void legalize_describe_input(Run *run) {
    Model *model = run->model;
    const char *name = run->settings->target->name;
    infer_graph(model->graph);
    Names obstacles = engine_obstacles(run->engine, run->engine_options.opset_limit, false);
    vec_each(line, &obstacles)
        model_note(model, "the input has %s", *line);
    if (ir_limit(run) && model->ir_version > ir_limit(run))
        model_note(model, "the input has IR version %d, and the limit is %d", (int)model->ir_version,
                   ir_limit(run));
    else if (!obstacles.count)
        model_note(model, "the input is within the limits of target %s as it stands", name);
}

bool legalize_start(Run *run) {
    int limit = run->engine_options.opset_limit, own = imports_version(&run->model->imports, "");
    if (!limit || own <= limit)
        return true;
    if (limit < OLDEST_LOWERED_OPSET)
        return fail(run->error, "its opset is %d, and cannot be converted below %d", own,
                    OLDEST_LOWERED_OPSET);
    imports_set(run->model, &run->model->imports, "", limit);
    return true;
}

void legalize_convert_down(Run *run, Graph *graph) {
    int limit = run->engine_options.opset_limit;
    for (Node *node = limit ? graph->first : NULL; node; node = node->next) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            legalize_convert_down(run, inner);
        opset_lower_node(node, limit);
    }
}

// Whether an output cannot be its value under another name. Constants can have any name.
static bool needs_copy(const Graph *graph, int index, uint32_t given) {
    const Value *value = node_input(graph->sink, index);
    if (!value || value->constant || !value->type.elem)
        return false;
    if (value->producer)
        return value->graph != graph || value->mark == given;
    return graph->owner || !text_equal(value->name, graph->ports[index].name);
}

size_t legalize_copy_outputs(Graph *graph) {
    size_t copies = 0;
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            copies += legalize_copy_outputs(inner);
    }
    int opset = imports_version(&graph->model->imports, "");
    uint32_t given = model_new_mark(graph->model);
    for (int i = 0; opset && i < graph->sink->input_count; i++) {
        Value *value = node_input(graph->sink, i);
        if (needs_copy(graph, i, given)) {
            Node *copy = node_add(graph->sink, OP_Identity, opset, &value, 1, NULL, 0);
            infer_node(copy, false);
            node_set_input(graph->sink, i, copy->outputs[0]);
            copies++;
        } else if (value) {
            value->mark = given;
        }
    }
    return copies;
}

const char *legalize_find_ceiling(Run *run) {
    const char *obstacle = NULL;
    int wanted =
        run->settings->opset ? lesser_limit(run->settings->opset, run->engine_options.opset_limit) : 0;
    run->engine_options.max_opset =
        opset_ceiling(run->model, wanted, engine_raising_objection, run->engine, &obstacle);
    return obstacle;
}

bool legalize_check(Run *run) {
    if (!run->engine_options.lowers)
        return true;
    run->obstacles = engine_obstacles(run->engine, run->engine_options.max_opset, true);
    return !run->obstacles.count ||
           fail(run->error, "it cannot be made to run on target %s:", run->settings->target->name);
}

const char *legalize_explain(const Run *run) {
    Text text = {.arena = run->arena};
    text_add(&text, "%s", run->error->message);
    vec_each(line, &run->obstacles)
        text_add(&text, "\n  %s", *line);
    return text_string(&text);
}

bool legalize_ir(Run *run) {
    int opset = imports_version(&run->model->imports, "");
    // A runtime that stops at an opset was made when that opset's IR version was the newest.
    if (opset < run->opset_before && !ir_limit(run))
        ir_lower(run->model, opset_ir_version(opset), &(Error){.arena = run->arena});
    return !ir_limit(run) || ir_lower(run->model, ir_limit(run), run->error);
}
