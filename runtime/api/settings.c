// The defaults, and what the options amount to once all are set.
#include "api/settings.h"

enum { DEFAULT_OPSET = 23, DEFAULT_FOLD_LIMIT = 256 << 10 };

static const struct {
    const char *name, *summary;
} passes[PASS_COUNT] = {
    [PASS_INLINE] = {"inline", "Replaces calls of local functions by their bodies."},
    [PASS_FOLD] = {"fold", "Evaluates what is known before the model runs."},
    [PASS_MERGE_CONSTANTS] = {"merge_constants", "Keeps one copy of equal constants."},
    [PASS_SHAPE_ARITHMETIC] = {"shape_arithmetic", "Computes each shape once, from the model's inputs."},
    [PASS_MERGE_NODES] = {"merge_nodes", "Keeps one of the nodes that compute the same thing."},
    [PASS_DEAD_CODE] = {"dead_code", "Removes the nodes and functions that nothing uses."},
    [PASS_MERGE_TRANSPOSED] = {"merge_transposed", "Stores a large table and its transposed copy once."},
};

// The names come from an engine over an empty model, so that options are checked before any file is read.
void settings_start(Settings *settings, Arena *arena, const RuleSet *rules) {
    *settings = (Settings){.arena = arena,
                           .rules = rules,
                           .target = target_named(rules, "onnx"),
                           .opset = DEFAULT_OPSET,
                           .fold_limit = DEFAULT_FOLD_LIMIT};
    settings->trust = NEW_ARRAY(arena, Trust, (size_t)rules->assumption_count);
    for (Pass pass = 0; pass < PASS_COUNT; pass++)
        vec_push(arena, &settings->steps,
                 (Step){.name = passes[pass].name, .summary = passes[pass].summary, .by_default = true});
    Engine *engine = engine_new(model_new(arena), rules, NEW(arena, EngineOptions));
    size_t count;
    const RuleRecord *records = engine_rules(engine, &count);
    for (size_t i = 0; i < count; i++)
        vec_push(arena, &settings->steps,
                 (Step){.name = records[i].name,
                        .stage = records[i].stage,
                        .summary = records[i].summary ? records[i].summary : "",
                        .by_default = records[i].enabled,
                        .always = records[i].always});
}

bool step_is_enabled(const Settings *settings, const Step *step) {
    return !step->disable &&
           (step->enable || step->only || step->always || (step->by_default && !settings->has_only));
}

bool assumption_is_granted(const Settings *settings, int index) {
    Trust trust = settings->trust[index];
    return !trust.withdrawn &&
           (trust.granted || (settings->rules->assumptions[index].granted && !settings->strict));
}

bool settings_fit_together(const Settings *settings, Error *error) {
    const View *view = &settings->view;
    if (view->around.count && view->kind != VIEW_SHOW)
        return fail(error, "--around goes with --show");
    if (view->radius && !view->around.count)
        return fail(error, "--radius goes with --around");
    if (view->kind == VIEW_DRAFT && (!view->from.count || !view->to.count))
        return fail(error, "--draft needs --from and --to: the values at which the subgraph starts and ends");
    return view->kind == VIEW_DRAFT || (!view->from.count && !view->to.count) ||
           fail(error, "--from and --to go with --draft");
}
