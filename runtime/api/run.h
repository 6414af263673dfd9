// One model on its way through the optimizer, with the measurements that its report needs.
#pragma once

#include "api/settings.h"
#include "fusec.h"

typedef struct {
    const Settings *settings;
    Arena *arena;
    Error *error;
    Model *model;
    Engine *engine;
    EngineOptions engine_options;

    double started, lap_started;
    Vec(fusec_timing) timings;
    size_t pass_changes[PASS_COUNT];
    Vec(struct Tally *) tallies;
    Map tally_by_operator;
    int opset_before;
} Run;

// Gives `run`, whose first three fields are set, an empty model to read into.
void pipeline_start(Run *run, const RuleSet *rules);
// Everything between reading and writing.
fusec_status pipeline_optimize(Run *run);

void measure_start(Run *run);
// Adds the time since the previous lap to the phase called `name`.
void measure_lap(Run *run, const char *name);
void measure_input(Run *run);

// The report of a run that has ended.
const fusec_report *report_run(Run *run, uint64_t bytes_written);
// Passes, rules and assumptions alone.
const fusec_report *report_catalogue(Arena *arena, const Settings *settings);
