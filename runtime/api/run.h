// One model on its way through the optimizer, with the measurements that its report needs.
#pragma once

#include "api/settings.h"
#include "fusec.h"

typedef struct {
    const Settings *settings;
    Arena *arena;
    Error *error;
    bool dry; // no model is written
    Model *model;
    Engine *engine;
    EngineOptions engine_options;

    double started, lap_started;
    Vec(fusec_timing) timings;
    size_t pass_changes[PASS_COUNT];
    Vec(struct Tally *) tallies;
    Map tally_by_operator;
    bool has_viewed;
    const char *listing; // what the view gave; NULL if it failed
    Names obstacles;     // lines that follow the error
} Run;

// A run, in the error's arena, with an empty model to read into.
Run *pipeline_start(const Settings *settings, bool dry, Error *error);
// Everything between reading and writing.
fusec_status pipeline_optimize(Run *run);

// legalize.c, in the order of a run
void legalize_configure(Run *run);
// Notes what keeps the model, as it came, from running on the target.
void legalize_describe_input(Run *run);
// Puts the model at the highest opset that the target takes, if it is above that. legalize_convert_down then
// converts the nodes.
bool legalize_start(Run *run);
// Whether the function of a declared operator, which no stage works on, holds a node that must be lowered.
bool legalize_rejects_declared_function(Run *run);
void legalize_convert_down(Run *run, Graph *graph);
// Adds the Identity nodes that the writer would, so that they can be lowered too.
void legalize_copy_outputs(Graph *graph);
// Sets how far fusions may raise the opset, and returns what holds it back, or NULL.
const char *legalize_find_ceiling(Run *run);
// Whether the model has functions, and is not within the limits with them.
bool legalize_needs_inlining(Run *run);
// Fails, and fills `obstacles`, if anything is still illegal.
bool legalize_check(Run *run);
// The error, with a line for each obstacle.
const char *legalize_explain(const Run *run);
// Drops the imports of domains that no node is of: a runtime may refuse one that it does not know.
void legalize_imports(Run *run);
bool legalize_ir(Run *run);

// runs_on.c
const char *runs_on_text(Arena *arena, const RuleSet *rules, Fitness fitness);

// report.c
void measure_start(Run *run);
// Adds the time since the previous lap to the phase called `name`.
void measure_lap(Run *run, const char *name);
void measure_input(Run *run);

// The report of a run that has ended.
fusec_report *report_run(Run *run, uint64_t bytes_written);
// It has the reports of a folder's models, and their totals.
const fusec_report *report_folder(Arena *arena, const Settings *settings, const fusec_report *const *models,
                                  size_t count);
// Passes, rules and assumptions alone.
const fusec_report *report_catalogue(Arena *arena, const Settings *settings);
