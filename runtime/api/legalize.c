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
    options->lowers = settings->lower || settings->quantizable || settings->target->lowers;
    if (options->lowers)
        options->opset_limit = lesser_limit(target_opset(settings->rules, settings->target),
                                            settings->lower ? settings->opset : 0);
    options->max_opset = lesser_limit(options->opset_limit, NEWEST_OPSET); // until the ceiling is known
}

static int ir_limit(const Run *run) {
    return run->engine_options.lowers ? target_ir(run->settings->rules, run->settings->target) : 0;
}

void legalize_describe_input(Run *run) {
    Model *model = run->model;
    const char *name = run->settings->target->name;
    infer_graph(model->graph);
    int limit = run->engine_options.opset_limit;
    Names obstacles = engine_obstacles(run->engine, limit, opset_lowering_obstacle, false);
    bool too_new = limit && run->engine_options.input_opset > limit;
    bool ir_too_new = ir_limit(run) && model->ir_version > ir_limit(run);
    if (too_new)
        model_note(model, "the input has opset %d, and the limit is %d", run->engine_options.input_opset,
                   limit);
    if (ir_too_new)
        model_note(model, "the input has IR version %d, and the limit is %d", (int)model->ir_version,
                   ir_limit(run));
    vec_each(line, &obstacles)
        model_note(model, "the input has %s", *line);
    if (!too_new && !ir_too_new && !obstacles.count)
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

static bool holds_illegal_node(Run *run, const Graph *graph) {
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            if (holds_illegal_node(run, inner))
                return true;
        if (engine_forbids(run->engine, node))
            return true;
    }
    return false;
}

bool legalize_rejects_declared_function(Run *run) {
    vec_each(function, &run->model->functions)
        if (run->engine_options.lowers && (*function)->kind->declaration &&
            holds_illegal_node(run, (*function)->body))
            return true;
    return false;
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

// Whether an output cannot be its value under another name. What is not known to be a tensor is left to the
// writer, which knows what old versions of Identity refuse.
static bool needs_copy(const Graph *graph, int index, uint32_t given) {
    const Value *value = node_input(graph->sink, index);
    if (!value || !value->type.elem)
        return false;
    if (value->producer)
        return value->graph != graph || value->mark == given;
    if (graph != graph->model->graph)
        return true;
    return value->constant ? value->mark == given : !text_equal(value->name, graph->ports[index].name);
}

void legalize_copy_outputs(Graph *graph) {
    for_each_node(node, graph) {
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            legalize_copy_outputs(inner);
    }
    int opset = imports_version(&graph->model->imports, "");
    uint32_t given = model_new_mark(graph->model);
    for (int i = 0; opset && i < graph->sink->input_count; i++) {
        Value *value = node_input(graph->sink, i);
        if (needs_copy(graph, i, given)) {
            Node *copy = node_add(graph->sink, OP_Identity, opset, &value, 1, NULL, 0);
            infer_node(copy, false);
            node_set_input(graph->sink, i, copy->outputs[0]);
        } else if (value) {
            value->mark = given;
        }
    }
}

const char *legalize_find_ceiling(Run *run) {
    const char *obstacle = NULL;
    int wanted =
        run->settings->opset ? lesser_limit(run->settings->opset, run->engine_options.opset_limit) : 0;
    run->engine_options.max_opset =
        opset_ceiling(run->model, wanted, engine_raising_objection, run->engine, &obstacle);
    return obstacle;
}

static Names what_is_left(Run *run) {
    return engine_obstacles(run->engine, run->engine_options.max_opset, opset_lowering_obstacle, true);
}

bool legalize_needs_inlining(Run *run) {
    if (!run->model->functions.count)
        return false;
    return (ir_limit(run) && ir_limit(run) < IR_WITH_FUNCTIONS) || what_is_left(run).count;
}

bool legalize_check(Run *run) {
    run->obstacles = what_is_left(run);
    return !run->obstacles.count ||
           fail(run->error, "it cannot be made to run on target %s:", run->settings->target->name);
}

// A run that fails has no report, so what --why-not found goes with the error.
static void add_why_not(Text *text, const RuleRecord *record) {
    vec_each(answer, &record->answers)
        text_add(text, "\n  why not %s: %s", record->name, text_printable(text->arena, *answer));
    vec_each(miss, &record->misses)
        text_add(text, "\n  why not %s: at node '%s': %s:%d:%d: %s", record->name,
                 text_printable(text->arena, miss->node), text_printable(text->arena, miss->file), miss->line,
                 miss->column, miss->detail);
}

const char *legalize_explain(const Run *run) {
    Text text = {.arena = run->arena};
    text_add(&text, "%s", run->error->message);
    vec_each(line, &run->obstacles)
        text_add(&text, "\n  %s", *line);
    size_t count;
    const RuleRecord *records = engine_rules(run->engine, &count);
    for (size_t i = 0; i < count; i++)
        if (records[i].asked)
            add_why_not(&text, &records[i]);
    return text_string(&text);
}

static void list_domains(const Graph *graph, Map *domains) {
    for_each_node(node, graph) {
        map_add_text(domains, node->kind->domain);
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            list_domains(inner, domains);
    }
}

void legalize_imports(Run *run) {
    Map domains = {.arena = run->arena};
    list_domains(run->model->graph, &domains);
    vec_each(function, &run->model->functions)
        list_domains((*function)->body, &domains);
    OpsetImports *imports = &run->model->imports;
    size_t kept = 0;
    vec_each(import, imports)
        if (!*import->domain || map_get_text(&domains, import->domain))
            imports->items[kept++] = *import;
    imports->count = kept ? kept : imports->count; // a model must import something
}

bool legalize_ir(Run *run) {
    if (ir_limit(run))
        return ir_lower(run->model, ir_limit(run), run->error);
    // A runtime that stops at an opset was made when that opset's IR version was the newest.
    int opset = imports_version(&run->model->imports, ""), ir = opset_ir_version(opset);
    while (opset < run->engine_options.input_opset && ir < NEWEST_IR_VERSION &&
           !ir_lower(run->model, ir, &(Error){.arena = run->arena}))
        ir++;
    return true;
}
