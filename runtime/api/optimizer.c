// The public functions: they own the arenas, and turn running out of memory into an error.
#include <stdlib.h>

#include "api/run.h"
#include "api/share.h"
#include "io/folder.h"

struct fusec_optimizer {
    const RuleSet *rules;
    Arena *arena;     // the settings
    Arena *run_arena; // the latest run's model and report
    Settings settings;
    const fusec_report *catalogue, *report;
    const char *message;
    const char *companion_path;
    const char *(*finish)(void *context, const fusec_report *report, int descriptor);
    void *finish_context;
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
    if (!optimizer)
        return;
    optimizer->companion_path = finish ? path : NULL;
    optimizer->finish = finish;
    optimizer->finish_context = context;
}

// Where a run's model comes from and goes to: files if `input_path` is set, else memory.
typedef struct {
    const char *input_path, *output_path;
    const void *input, **output;
    size_t input_size, *output_size;
} Job;

static bool read_model(Run *run, const Job *job) {
    if (job->input_path)
        return model_read_file(run->model, job->input_path, run->error);
    return model_read_memory(run->model, job->input, job->input_size, NULL, run->error);
}

static bool write_model(Run *run, const Job *job, Delivery *delivery, uint64_t *size) {
    if (job->output_path)
        return delivery_write_model(delivery, &run->settings->write, size, run->error);
    if (!job->output)
        return true;
    bool written = model_write_memory(run->model, job->output, job->output_size, run->error);
    *size = *job->output_size;
    return written;
}

// The run's own error may hold an unmet requirement, which a failure here outranks. `folder` may be NULL.
static bool deliver(fusec_optimizer *optimizer, Delivery *delivery, Folder *folder,
                    const fusec_report *report, Error *error) {
    Error cause = {error->arena, NULL};
    int descriptor;
    if (delivery_open_companion(delivery, &descriptor, &cause)) {
        const char *objection =
            optimizer->finish ? optimizer->finish(optimizer->finish_context, report, descriptor) : NULL;
        if (objection ? fail(&cause, "%s", objection)
            : folder  ? folder_commit(folder, delivery, &cause)
                      : delivery_commit(delivery, &cause)) {
            optimizer->report = report;
            return true;
        }
    }
    error->message = cause.message;
    return false;
}

// There is a report if the status is FUSEC_OK or FUSEC_UNMET.
static fusec_status transform(Run *run, const Job *job, Delivery *delivery, fusec_report **report) {
    Error *error = run->error;
    fusec_status status = pipeline_optimize(run);
    if (status != FUSEC_OK && job->input_path) {
        const char *cause = error->message;
        error->message = NULL;
        fail(error, "%s: %s", job->input_path, cause);
    }
    if (run->obstacles.count)
        error->message = legalize_explain(run);
    if (status != FUSEC_OK && status != FUSEC_UNMET)
        return status;
    uint64_t size = 0;
    if (status == FUSEC_OK && !write_model(run, job, delivery, &size))
        return FUSEC_FAILED;
    measure_lap(run, "write");
    *report = report_run(run, size);
    return status;
}

// NULL if the model cannot be read.
static Run *start_run(fusec_optimizer *optimizer, const Job *job, Error *error) {
    Run *run = NEW(error->arena, Run);
    *run = (Run){.settings = &optimizer->settings,
                 .arena = error->arena,
                 .error = error,
                 .dry = !job->output_path && !job->output};
    pipeline_start(run, optimizer->rules);
    return read_model(run, job) ? run : NULL;
}

static fusec_status optimize_model(fusec_optimizer *optimizer, const Job *job, Error *error) {
    Run *run = start_run(optimizer, job, error);
    Delivery *delivery =
        run ? delivery_new(run->model, job->output_path, optimizer->companion_path, error) : NULL;
    fusec_report *report = NULL;
    fusec_status status = delivery ? transform(run, job, delivery, &report) : FUSEC_FAILED;
    if (report && !deliver(optimizer, delivery, NULL, report, error))
        status = FUSEC_FAILED;
    delivery_free(delivery);
    return status;
}

static fusec_status optimize_member(fusec_optimizer *optimizer, const Job *job, Sharing *sharing,
                                    fusec_report **report, Error *error) {
    Run *run = start_run(optimizer, job, error);
    if (!run)
        return FUSEC_FAILED;
    run->settings = share_of(sharing, run->settings, run->model);
    Delivery *delivery = delivery_new(run->model, job->output_path, NULL, error);
    fusec_status status = delivery ? transform(run, job, delivery, report) : FUSEC_FAILED;
    if (status == FUSEC_OK && !delivery_commit(delivery, error))
        status = FUSEC_FAILED;
    delivery_free(delivery);
    return status;
}

typedef Vec(const fusec_report *) Reports;

// It stops at the first model that fails.
static fusec_status optimize_members(fusec_optimizer *optimizer, const char *input, Folder *folder,
                                     Reports *reports, Error *error) {
    if (!folder_copy_rest(folder, error))
        return FUSEC_FAILED;
    Sharing sharing = {.found.arena = error->arena};
    const char *name, *separator = input[strlen(input) - 1] == '/' ? "" : "/";
    for (size_t i = 0; (name = folder_model(folder, i)); i++) {
        Job job = {.input_path = arena_printf(error->arena, "%s%s%s", input, separator, name),
                   .output_path = folder_draft_path(folder, name)};
        fusec_report *report = NULL;
        fusec_status status = optimize_member(optimizer, &job, &sharing, &report, error);
        if (report) {
            report->name = arena_strdup(error->arena, name);
            vec_push(error->arena, reports, report);
        }
        if (status != FUSEC_OK)
            return status;
    }
    if (!share_unclaimed(&sharing))
        return FUSEC_OK;
    fail(error, "%s: no model has %s", input, share_unclaimed(&sharing));
    return FUSEC_BAD_OPTION;
}

static fusec_status optimize_folder(fusec_optimizer *optimizer, const Job *job, Error *error) {
    const char *companion = optimizer->companion_path;
    Arena *files = arena_new(error->arena);
    Folder *folder = folder_open(files, job->input_path, job->output_path, error);
    Delivery *delivery = folder && (!companion || folder_spares(folder, companion, error))
                             ? delivery_new(model_new(files), NULL, companion, error)
                             : NULL;
    Reports reports = {0};
    fusec_status status =
        delivery ? optimize_members(optimizer, job->input_path, folder, &reports, error) : FUSEC_FAILED;
    if ((status == FUSEC_OK || status == FUSEC_UNMET) &&
        !deliver(optimizer, delivery, status == FUSEC_OK ? folder : NULL,
                 report_folder(error->arena, &optimizer->settings, reports.items, reports.count), error))
        status = FUSEC_FAILED;
    arena_free(files);
    return status;
}

static fusec_status optimize(fusec_optimizer *optimizer, const void *arguments, Error *error) {
    const Job *job = arguments;
    bool is_folder = job->input_path && path_is_folder(job->input_path);
    if (is_folder && optimizer->settings.view.kind)
        fail(error, "%s: --show, --draft and --suggest take one model, not a folder", job->input_path);
    if (error->message || !settings_fit_together(&optimizer->settings, error))
        return FUSEC_BAD_OPTION;
    return (is_folder ? optimize_folder : optimize_model)(optimizer, job, error);
}

static void forget_run(fusec_optimizer *optimizer) {
    arena_free(optimizer->run_arena);
    optimizer->run_arena = NULL;
    optimizer->report = NULL;
}

static fusec_status run_job(fusec_optimizer *optimizer, const Job *job) {
    forget_run(optimizer);
    optimizer->run_arena = arena_new(NULL);
    fusec_status status = guarded(optimizer, optimizer->run_arena, optimize, job);
    if (status == FUSEC_NO_MEMORY)
        forget_run(optimizer);
    return status;
}

fusec_status fusec_optimize_file(fusec_optimizer *optimizer, const char *input, const char *output) {
    return optimizer ? run_job(optimizer, &(Job){.input_path = input, .output_path = output})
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
            &(Job){.input = input, .input_size = input_size, .output = output, .output_size = output_size});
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
