// Optimizes every model of a folder into a draft, which becomes the output only if all succeed.
#include "api/job.h"
#include "api/share.h"

typedef Vec(const fusec_report *) Reports;

static fusec_status optimize_member(const Job *job, Sharing *sharing, fusec_report **report, Error *error) {
    Run *run = job_read(job, error);
    if (!run)
        return FUSEC_FAILED;
    run->settings = share_of(sharing, run->settings, run->model);
    Delivery *delivery = delivery_new(run->model, job->output_path, NULL, error);
    fusec_status status = delivery ? job_transform(job, run, delivery, report) : FUSEC_FAILED;
    if (status == FUSEC_OK && !delivery_commit(delivery, error))
        status = FUSEC_FAILED;
    delivery_free(delivery);
    return status;
}

// It stops at the first model that fails.
static fusec_status optimize_members(const Job *job, Folder *folder, Reports *reports, Error *error) {
    Sharing sharing = {.found.arena = error->arena};
    const char *input = job->input_path, *separator = input[strlen(input) - 1] == '/' ? "" : "/", *name;
    for (size_t i = 0; (name = folder_model(folder, i)); i++) {
        Job member = {.settings = job->settings,
                      .input_path = arena_printf(error->arena, "%s%s%s", input, separator, name),
                      .output_path = folder_draft_path(folder, name)};
        fusec_report *report = NULL;
        fusec_status status = optimize_member(&member, &sharing, &report, error);
        if (report) {
            report->name = arena_strdup(error->arena, name);
            vec_push(error->arena, reports, report);
        }
        if (status != FUSEC_OK)
            return status;
    }
    const char *unclaimed = share_unclaimed(&sharing);
    if (!unclaimed)
        return FUSEC_OK;
    fail(error, "%s: no model has %s", input, unclaimed);
    return FUSEC_BAD_OPTION;
}

// Whatever is not committed goes with the arena `files`.
static fusec_status optimize_all(const Job *job, Arena *files, const fusec_report **report, Error *error) {
    const char *companion = job->finish.companion_path;
    Folder *folder = folder_open(files, job->input_path, job->output_path, error);
    if (!folder || (companion && !folder_spares(folder, companion, error)))
        return FUSEC_FAILED;
    Delivery *delivery = delivery_new(model_new(files), NULL, companion, error);
    if (!delivery || !folder_copy_rest(folder, error))
        return FUSEC_FAILED;
    Reports reports = {0};
    fusec_status status = optimize_members(job, folder, &reports, error);
    if (status != FUSEC_OK && status != FUSEC_UNMET)
        return status;
    const fusec_report *totals = report_folder(error->arena, job->settings, reports.items, reports.count);
    if (!job_deliver(job, delivery, status == FUSEC_OK ? folder : NULL, totals, error))
        return FUSEC_FAILED;
    *report = totals;
    return status;
}

fusec_status job_optimize_folder(const Job *job, const fusec_report **report, Error *error) {
    Arena *files = arena_new(error->arena);
    fusec_status status = optimize_all(job, files, report, error);
    arena_free(files);
    return status;
}
