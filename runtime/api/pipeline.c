// The order in which passes and rule stages run.
#include "api/run.h"
#include "passes/passes.h"
#include "shape/shape.h"

// Clean-up and the first stage feed each other. Real models settle in a few rounds; stopping early only
// leaves some simplification undone.
enum { MAX_ROUNDS = 10 };
// Each round lowers illegal nodes by one step. What is still illegal after the last is refused.
enum { MAX_LOWERING_ROUNDS = 16 };

typedef Vec(Graph *) Graphs;

static const char *why_it_is_off(Arena *arena, const Step *step) {
    if (step->disable)
        return "it is switched off by --disable";
    return arena_printf(arena, "it is switched off by %s; add --enable %s",
                        step->by_default ? "--only" : "default", step->name);
}

static void choose_rules(Run *run) {
    const Settings *settings = run->settings;
    size_t count;
    RuleRecord *records = engine_rules(run->engine, &count);
    for (size_t i = 0; i < count; i++) {
        const Step *step = &settings->steps.items[PASS_COUNT + i];
        records[i].enabled = step_is_enabled(settings, step);
        records[i].traced = step->why_not || settings->details;
        records[i].asked = step->why_not;
        if (step->why_not && !records[i].enabled)
            vec_push(run->arena, &records[i].answers, why_it_is_off(run->arena, step));
    }
}

static bool is_enabled(const Run *run, Pass pass) {
    return step_is_enabled(run->settings, &run->settings->steps.items[pass]);
}

Run *pipeline_start(const Settings *settings, bool dry, Error *error) {
    Run *run = NEW(error->arena, Run);
    *run = (Run){.settings = settings, .arena = error->arena, .error = error, .dry = dry};
    measure_start(run);
    run->model = model_new(run->arena);
    run->engine_options = (EngineOptions){.record_sites = settings->details,
                                          .folds = is_enabled(run, PASS_FOLD),
                                          .fold_limit = settings->fold_limit};
    legalize_configure(run);
    run->engine = engine_new(run->model, settings->rules, &run->engine_options);
    run->model->strict = settings->strict;
    run->model->omits_value_info = settings->no_value_info;
    for (int i = 0; i < settings->rules->assumption_count; i++)
        run->model->premises.items[i].granted = assumption_is_granted(settings, i);
    choose_rules(run);
    engine_start_inquiries(run->engine);
    return run;
}

static size_t record(Run *run, Pass pass, size_t changes) {
    run->pass_changes[pass] += changes;
    engine_note_removals(run->engine, "pass", run->settings->steps.items[pass].name);
    measure_lap(run, run->settings->steps.items[pass].name);
    return changes;
}

static size_t apply(Run *run, Pass pass, size_t (*function)(Graph *), Graph *graph) {
    return is_enabled(run, pass) ? record(run, pass, function(graph)) : 0;
}

// Folding infers as it goes. Everything after it needs the types, even when it is switched off.
static size_t fold(Run *run, Graph *graph) {
    if (is_enabled(run, PASS_FOLD))
        return record(run, PASS_FOLD, fold_constants(graph, run->settings->fold_limit));
    infer_graph(graph);
    measure_lap(run, "infer");
    return 0;
}

static size_t sweep(Run *run, Graph *graph) {
    size_t changes = apply(run, PASS_MERGE_NODES, merge_common_subexpressions, graph);
    return changes + apply(run, PASS_DEAD_CODE, remove_dead_nodes, graph);
}

// Merged constants may let a rule fire, but leave nothing for another clean-up.
typedef enum { CHANGED_NOTHING, CHANGED_CONSTANTS, CHANGED_NODES } Change;

static Change clean(Run *run, Graph *graph) {
    size_t changes = fold(run, graph);
    engine_probe(run->engine, graph, true);
    size_t merged = apply(run, PASS_MERGE_CONSTANTS, merge_equal_constants, graph);
    if (is_enabled(run, PASS_SHAPE_ARITHMETIC))
        changes +=
            record(run, PASS_SHAPE_ARITHMETIC, simplify_shape_arithmetic(graph, engine_forbids, run->engine));
    return changes + sweep(run, graph) ? CHANGED_NODES : merged ? CHANGED_CONSTANTS : CHANGED_NOTHING;
}

static bool run_stage(Run *run, Graph *graph, size_t stage, bool once, size_t *fired) {
    size_t count;
    const char *const *names = engine_stages(run->engine, &count);
    *fired = 0;
    if (stage >= count)
        return true;
    bool succeeded =
        (once ? engine_sweep_stage : engine_run_stage)(run->engine, graph, stage, fired, run->error);
    engine_note_removals(run->engine, "stage", names[stage]);
    measure_lap(run, arena_printf(run->arena, "stage:%s", names[stage]));
    return succeeded;
}

// Alternates the first stage with clean-up. `stable` says that clean-up has nothing to do now.
static bool simplify(Run *run, Graph *graph, bool stable) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
        size_t fired;
        if (!run_stage(run, graph, 0, round == 0, &fired))
            return false;
        if (stable && !fired)
            break;
        Change change = clean(run, graph);
        bool is_unfinished = round == 0 && fired;
        if (change == CHANGED_NOTHING && !is_unfinished)
            break;
        stable = change != CHANGED_NODES;
    }
    return true;
}

static bool expand(Run *run, Graph *graph, size_t *changes) {
    size_t expanded = 0;
    bool succeeded = engine_expand_internal(run->engine, graph, &expanded, run->error);
    engine_note_removals(run->engine, "expansion of", "internal operators");
    measure_lap(run, "expand");
    *changes += expanded;
    return succeeded;
}

// No stage follows that could select an internal node made here, so those are expanded.
static bool simplify_last(Run *run, Graphs graphs) {
    vec_each(graph, &graphs)
        if (!simplify(run, *graph, clean(run, *graph) != CHANGED_NODES) || !expand(run, *graph, &(size_t){0}))
            return false;
    return true;
}

// This comes after the fusions, which want their weights as constants, and leaves what folding would put
// back. A quantizer wants constants too.
static size_t merge_transposed(Run *run, Graph *graph) {
    if (!is_enabled(run, PASS_MERGE_TRANSPOSED) || run->settings->quantizable || graph->function)
        return 0;
    return record(run, PASS_MERGE_TRANSPOSED,
                  merge_transposed_constants(graph, run->settings->fold_limit, engine_forbids, run->engine));
}

// Merging the equal nodes that a stage made leaves their operand one reader fewer, so the stage may fire
// again.
static bool run_merging(Run *run, Graph *graph, size_t stage, size_t *changes) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
        size_t fired, merged = run->pass_changes[PASS_MERGE_NODES];
        if (!run_stage(run, graph, stage, false, &fired))
            return false;
        if (fired)
            sweep(run, graph);
        *changes += fired;
        if (run->pass_changes[PASS_MERGE_NODES] == merged)
            break;
    }
    return true;
}

// Makes the text of --show, --draft or --suggest, if it is about this stage. Only the first time counts, as
// stages run again after lowering.
static bool take_view(Run *run, const Graph *graph, size_t stage) {
    const View *view = &run->settings->view;
    if (!view->kind || (size_t)view->stage != stage || graph != run->model->graph || run->has_viewed)
        return true;
    run->has_viewed = true;
    run->listing = view_text(view, run->model, run->engine, run->error);
    measure_lap(run, "show");
    return run->listing;
}

// What the target would refuse is no reason to withhold a view.
static bool only_views(const Run *run) {
    return run->dry && run->settings->view.kind;
}

// The stages after the first. Adds what they changed to `changes`.
static bool fuse(Run *run, Graph *graph, size_t *changes) {
    size_t stages;
    engine_stages(run->engine, &stages);
    for (size_t stage = 1; stage < stages; stage++)
        if (!take_view(run, graph, stage) || !run_merging(run, graph, stage, changes))
            return false;
    if (!take_view(run, graph, stages))
        return false;
    *changes += merge_transposed(run, graph);
    return expand(run, graph, changes);
}

static bool settle_opset(Run *run) {
    bool succeeded = opset_settle(run->model, run->error);
    measure_lap(run, "opset");
    return succeeded;
}

static bool state_shapes(Run *run) {
    vec_each(shape, &run->settings->input_shapes)
        if (!shapes_set_input(run->model, shape->input, shape->dims.items, (int)shape->dims.count,
                              run->error))
            return false;
    vec_each(dim, &run->settings->dims)
        if (!shapes_set_dim(run->model, dim->name, dim->value, run->error))
            return false;
    return true;
}

static bool cut_outputs(Run *run) {
    const Settings *settings = run->settings;
    if (settings->outputs.count &&
        !outputs_keep(run->model, settings->outputs.items, settings->outputs.count, run->error))
        return false;
    if (settings->slices.count) {
        // What a dead node implies about sizes need not hold.
        apply(run, PASS_DEAD_CODE, remove_dead_nodes, run->model->graph);
        infer_graph(run->model->graph);
    }
    vec_each(slice, &settings->slices)
        if (!output_slice(run->model, slice, run->error))
            return false;
    return true;
}

static bool inline_to_lower(Run *run, bool declared_too) {
    size_t inlined;
    if (!inline_functions(run->model, declared_too, &inlined, run->error))
        return false;
    record(run, PASS_INLINE, inlined);
    remove_unused_functions(run->model);
    if (inlined)
        model_note(run->model, "functions were inlined, since the model could not be lowered with them");
    return true;
}

static bool inline_calls(Run *run) {
    if (run->settings->keep_functions || !is_enabled(run, PASS_INLINE))
        return check_functions(run->model, run->error);
    size_t inlined = 0;
    bool succeeded = inline_functions(run->model, false, &inlined, run->error);
    record(run, PASS_INLINE, inlined);
    return succeeded;
}

static void drop_functions(Run *run) {
    if (is_enabled(run, PASS_DEAD_CODE))
        record(run, PASS_DEAD_CODE, remove_unused_functions(run->model));
}

// The body of a declared operator is left alone: fusing it would make it call itself.
static Graphs root_graphs(Run *run) {
    Graphs graphs = {0};
    vec_push(run->arena, &graphs, run->model->graph);
    if (run->settings->keep_functions)
        vec_each(function, &run->model->functions)
            if (!(*function)->kind->declaration)
                vec_push(run->arena, &graphs, (*function)->body);
    return graphs;
}

static bool wants_opset(Run *run) {
    size_t count, wanted = 0;
    const RuleRecord *records = engine_rules(run->engine, &count);
    for (size_t i = 0; i < count; i++)
        wanted += records[i].wants_opset;
    return wanted > 0;
}

static bool simplify_all(Run *run, Graphs graphs) {
    vec_each(graph, &graphs)
        if (!simplify(run, *graph, false))
            return false;
    return true;
}

static bool fuse_all(Run *run, Graphs graphs) {
    size_t changes = 0;
    vec_each(graph, &graphs)
        if (!fuse(run, *graph, &changes))
            return false;
    if (!changes)
        return true;
    // The opset rises before the last clean-up, since converting adds constants and allows shorter forms.
    // Where nodes may yet be lowered it waits, for they may be the ones that need it.
    if (!run->engine_options.lowers && !settle_opset(run))
        return false;
    return simplify_last(run, graphs);
}

static size_t lower(Run *run, Graphs graphs) {
    size_t lowered = 0;
    vec_each(graph, &graphs) {
        legalize_convert_down(run, *graph);
        lowered += engine_lower(run->engine, *graph, false);
    }
    engine_note_removals(run->engine, "stage", "lower");
    measure_lap(run, "lower");
    return lowered;
}

// The stages run again on what lowering made, so that it may end in another of the target's fused operators.
static bool run_stages_again(Run *run, Graphs graphs) {
    vec_each(graph, &graphs)
        clean(run, *graph);
    return simplify_all(run, graphs) && fuse_all(run, graphs);
}

static bool lower_to_fixed_point(Run *run, Graphs graphs) {
    for (int round = 0; round < MAX_LOWERING_ROUNDS && lower(run, graphs); round++)
        if (!run_stages_again(run, graphs))
            return false;
    return true;
}

// Lowering needs types and attributes, which a function's body learns only from its calls.
static bool inline_if_obstructed(Run *run) {
    drop_functions(run);
    if (!legalize_needs_inlining(run))
        return true;
    if (!inline_to_lower(run, false))
        return false;
    Graphs graphs = root_graphs(run);
    return run_stages_again(run, graphs) && lower_to_fixed_point(run, graphs);
}

// Raising the opset may add nodes, which may be illegal.
static bool legalize(Run *run) {
    int opset = imports_version(&run->model->imports, "");
    if (!lower_to_fixed_point(run, root_graphs(run)) || !inline_if_obstructed(run) || !legalize_check(run) ||
        !settle_opset(run))
        return false;
    if (imports_version(&run->model->imports, "") == opset)
        return true;
    Graphs graphs = root_graphs(run);
    return simplify_last(run, graphs) && lower_to_fixed_point(run, graphs) && legalize_check(run);
}

static bool prepare(Run *run) {
    drop_functions(run);
    // A declared operator's function serves the calls that came with it, and perhaps not those that rules
    // make.
    if (!legalize_start(run) || (legalize_rejects_declared_function(run) && !inline_to_lower(run, true)))
        return false;
    Graphs graphs = root_graphs(run);
    vec_each(graph, &graphs) {
        engine_probe(run->engine, *graph, false);
        apply(run, PASS_DEAD_CODE, remove_dead_nodes, *graph);
        clean(run, *graph);
        legalize_convert_down(run, *graph);
    }
    legalize_find_ceiling(run);
    measure_lap(run, "opset");
    return true;
}

static void find_near_misses(Run *run) {
    Graphs graphs = root_graphs(run);
    vec_each(graph, &graphs)
        engine_find_misses(run->engine, *graph);
    engine_answer_inquiries(run->engine);
    measure_lap(run, "near misses");
}

static bool rewrite(Run *run) {
    Graphs graphs = root_graphs(run);
    if (!take_view(run, run->model->graph, 0) || !simplify_all(run, graphs))
        return false;
    // Simplifying removes nodes that held the opset down, and brings others together that now do.
    const char *obstacle = legalize_find_ceiling(run);
    measure_lap(run, "opset");
    if (!fuse_all(run, graphs))
        return false;
    bool is_legal = !run->engine_options.lowers || only_views(run) || legalize(run);
    find_near_misses(run);
    if (obstacle && wants_opset(run))
        model_note(run->model, "the opset cannot rise above %d: %s", run->engine_options.max_opset, obstacle);
    return is_legal;
}

// Functions and copies of outputs come after the last stage, which would remove the copies as needless.
static bool legalize_additions(Run *run) {
    Graphs graphs = root_graphs(run);
    vec_each(graph, &graphs)
        legalize_copy_outputs(*graph);
    for (int round = 0; round < MAX_LOWERING_ROUNDS; round++)
        if (!lower(run, graphs))
            break;
    legalize_imports(run);
    return legalize_check(run) && settle_opset(run);
}

static bool finish(Run *run) {
    if (run->settings->add_functions && !engine_add_functions(run->engine, run->error))
        return false;
    drop_functions(run);
    if (!settle_opset(run))
        return false;
    shapes_declare(run->model);
    measure_lap(run, "declare types");
    return (!run->engine_options.lowers || legalize_additions(run)) && legalize_ir(run);
}

static bool meets_requirements(Run *run) {
    size_t count;
    const RuleRecord *records = engine_rules(run->engine, &count);
    for (size_t i = 0; i < count; i++) {
        size_t required = run->settings->steps.items[PASS_COUNT + i].required;
        if (records[i].fired < required)
            return fail(run->error, "--require %s=%zu is not met: the rule fired %zu time%s", records[i].name,
                        required, records[i].fired, records[i].fired == 1 ? "" : "s");
    }
    return true;
}

fusec_status pipeline_optimize(Run *run) {
    run->engine_options.input_opset = imports_version(&run->model->imports, "");
    measure_input(run);
    measure_lap(run, "read");
    if (!state_shapes(run))
        return FUSEC_BAD_OPTION;
    if (run->dry && run->engine_options.lowers)
        legalize_describe_input(run);
    if (!inline_calls(run))
        return FUSEC_FAILED;
    if (!cut_outputs(run))
        return FUSEC_BAD_OPTION;
    if (!prepare(run) || !rewrite(run))
        return run->has_viewed && !run->listing ? FUSEC_BAD_OPTION : FUSEC_FAILED;
    if (!only_views(run) && !finish(run))
        return FUSEC_FAILED;
    return meets_requirements(run) ? FUSEC_OK : FUSEC_UNMET;
}
