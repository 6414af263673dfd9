// One call of fusec_optimize_file or fusec_optimize_memory.
#pragma once

#include "api/run.h"
#include "io/folder.h"

// What fusec_on_finish was given.
typedef struct {
    const char *(*call)(void *context, const fusec_report *report, int descriptor);
    void *context;
    const char *companion_path;
} FinishHook;

// The model comes from a file and goes to one if `input_path` is set, and else from and to memory.
typedef struct {
    const Settings *settings;
    FinishHook finish;
    const char *input_path, *output_path;
    const void *input, **output;
    size_t input_size, *output_size;
} Job;

// These allocate in the error's arena, and set `*report` if they return FUSEC_OK or FUSEC_UNMET.
fusec_status job_optimize_model(const Job *job, const fusec_report **report, Error *error);
fusec_status job_optimize_folder(const Job *job, const fusec_report **report, Error *error);

// The steps that those two share.
// NULL if the model cannot be read.
Run *job_read(const Job *job, Error *error);
// Optimizes the model and writes it to the delivery. There is a report if the status is FUSEC_OK or
// FUSEC_UNMET.
fusec_status job_transform(const Job *job, Run *run, Delivery *delivery, fusec_report **report);
// Calls the finish hook and, unless it objects, commits the files. `folder` may be NULL.
bool job_deliver(const Job *job, Delivery *delivery, Folder *folder, const fusec_report *report,
                 Error *error);
