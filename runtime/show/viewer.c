#include "show/viewer.h"

static void add_value(Viewer *viewer, Value *value, uint32_t seen) {
    if (!value || value->mark == seen)
        return;
    value->mark = seen;
    vec_push(viewer->arena, &viewer->values, value);
}

static void survey(Viewer *viewer, Graph *graph, uint32_t seen) {
    vec_push(viewer->arena, &viewer->graphs, graph);
    vec_each(input, &graph->inputs)
        add_value(viewer, *input, seen);
    for_each_node(node, graph) {
        for (int i = 0; i < node->input_count; i++)
            add_value(viewer, node_input(node, i), seen);
        for (int i = 0; i < node->output_count; i++)
            add_value(viewer, node->outputs[i], seen);
        Graph *inner;
        for (int i = 0; (inner = node_subgraph(node, i)); i++)
            survey(viewer, inner, seen);
    }
}

const char *view_moment(const Viewer *viewer) {
    int stage = viewer->view->stage;
    return stage < viewer->rules->stage_count
               ? arena_printf(viewer->arena, "at the stage %s", viewer->rules->stages[stage].name)
               : "after the last stage";
}

const char *view_text(const View *view, Model *model, Engine *engine, Error *error) {
    Arena *arena = arena_new(model->arena);
    Viewer viewer = {.view = view,
                     .model = model,
                     .engine = engine,
                     .rules = engine_rule_set(engine),
                     .arena = arena,
                     .error = error};
    viewer.names.arena = viewer.taken.arena = viewer.size_names.arena = arena;
    survey(&viewer, model->graph, model_new_mark(model));
    name_values(&viewer);
    const char *text = view->kind == VIEW_SHOW    ? list_graph(&viewer)
                       : view->kind == VIEW_DRAFT ? draft_between(&viewer)
                                                  : suggest_rules(&viewer);
    text = text ? arena_strdup(model->arena, text) : NULL;
    arena_free(arena);
    return text;
}
