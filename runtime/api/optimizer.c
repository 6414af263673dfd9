// The public functions: they own the arenas, and turn running out of memory into an error.
#include <stdlib.h>

#include "api/job.h"

struct fusec_optimizer {
    const RuleSet *rules;
    Arena *arena;     // the settings
    Arena *run_arena; // the latest run's model and report
    Settings settings;
    const fusec_report *catalogue, *report;
    const char *message;
    FinishHook finish;
};

static const char no_memory[] = "out of memory";

typedef fusec_status (*Action)(fusec_optimizer *optimizer, const void *arguments, Error *error);

// Runs `action`, whose allocations all come from `arena`.
static fusec_status guarded(fusec_optimizer *optimizer, Arena *arena, Action action, const void *arguments) {
    optimizer->message = no_memory;
    if (!arena)
        return FUSEC_NO_MEMORY;
    jmp_buf handler;
    if (setjmp(handler))
        return FUSEC_NO_MEMORY;
    arena_on_exhaustion(arena, &handler);
    Error error = {.arena = arena};
    fusec_status status = action(optimizer, arguments, &error);
    optimizer->message = error.message ? error.message : "";
    return status;
}

const char *fusec_version(void) {
    return FUSEC_VERSION;
}

static fusec_status start(fusec_optimizer *optimizer, const void *arguments, Error *error) {
    (void)arguments;
    settings_start(&optimizer->settings, error->arena, optimizer->rules);
    optimizer->catalogue = report_catalogue(error->arena, &optimizer->settings);
    return FUSEC_OK;
}

fusec_optimizer *fusec_new(const struct fusec_rules *rules) {
    fusec_optimizer *optimizer = calloc(1, sizeof *optimizer);
    if (!optimizer)
        return NULL;
    optimizer->rules = rules;
    optimizer->arena = arena_new(NULL);
    if (guarded(optimizer, optimizer->arena, start, NULL) == FUSEC_OK)
        return optimizer;
    fusec_free(optimizer);
    return NULL;
}

void fusec_free(fusec_optimizer *optimizer) {
    if (!optimizer)
        return;
    arena_free(optimizer->run_arena);
    arena_free(optimizer->arena);
    free(optimizer);
}

static fusec_status set(fusec_optimizer *optimizer, const void *arguments, Error *error) {
    const char *const *pair = arguments;
    if (!settings_set(&optimizer->settings, pair[0], pair[1], error))
        return FUSEC_BAD_OPTION;
    optimizer->catalogue = report_catalogue(error->arena, &optimizer->settings);
    return FUSEC_OK;
}

fusec_status fusec_set(fusec_optimizer *optimizer, const char *option, const char *value) {
    const char *pair[] = {option, value};
    return optimizer ? guarded(optimizer, optimizer->arena, set, pair) : FUSEC_NO_MEMORY;
}

void fusec_on_progress(fusec_optimizer *optimizer, void (*progress)(void *, uint64_t, uint64_t),
                       void *context) {
    if (!optimizer)
        return;
    optimizer->settings.write.progress = progress;
    optimizer->settings.write.context = context;
}

void fusec_on_finish(fusec_optimizer *optimizer, const char *path,
                     const char *(*finish)(void *, const fusec_report *, int), void *context) {
    if (optimizer)
        optimizer->finish = (FinishHook){finish, context, finish ? path : NULL};
}

static fusec_status optimize(fusec_optimizer *optimizer, const void *arguments, Error *error) {
    const Job *job = arguments;
    bool is_folder = job->input_path && path_is_folder(job->input_path);
    if (is_folder && job->settings->view.kind)
        fail(error, "%s: --show, --draft and --suggest take one model, not a folder", job->input_path);
    if (error->message || !settings_fit_together(job->settings, error))
        return FUSEC_BAD_OPTION;
    return (is_folder ? job_optimize_folder : job_optimize_model)(job, &optimizer->report, error);
}

static void forget_run(fusec_optimizer *optimizer) {
    arena_free(optimizer->run_arena);
    optimizer->run_arena = NULL;
    optimizer->report = NULL;
}

static fusec_status run_job(fusec_optimizer *optimizer, Job job) {
    job.settings = &optimizer->settings;
    job.finish = optimizer->finish;
    forget_run(optimizer);
    optimizer->run_arena = arena_new(NULL);
    fusec_status status = guarded(optimizer, optimizer->run_arena, optimize, &job);
    if (status == FUSEC_NO_MEMORY)
        forget_run(optimizer);
    return status;
}

fusec_status fusec_optimize_file(fusec_optimizer *optimizer, const char *input, const char *output) {
    return optimizer ? run_job(optimizer, (Job){.input_path = input, .output_path = output})
                     : FUSEC_NO_MEMORY;
}

fusec_status fusec_optimize_memory(fusec_optimizer *optimizer, const void *input, size_t input_size,
                                   const void **output, size_t *output_size) {
    fusec_status status = FUSEC_NO_MEMORY;
    if (optimizer) {
        Arena *previous = optimizer->run_arena; // may hold `input`
        optimizer->run_arena = NULL;
        status = run_job(
            optimizer,
            (Job){.input = input, .input_size = input_size, .output = output, .output_size = output_size});
        arena_free(previous);
    }
    if (status != FUSEC_OK) {
        *output = NULL;
        *output_size = 0;
    }
    return status;
}

const char *fusec_error(const fusec_optimizer *optimizer) {
    return optimizer ? optimizer->message : no_memory;
}

const fusec_report *fusec_get_report(const fusec_optimizer *optimizer) {
    return optimizer->report ? optimizer->report : optimizer->catalogue;
}
