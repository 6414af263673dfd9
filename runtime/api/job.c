// Takes one model from its source, through the pipeline, to its destination.
#include "api/job.h"

Run *job_read(const Job *job, Error *error) {
    Run *run = pipeline_start(job->settings, !job->output_path && !job->output, error);
    bool is_read = job->input_path ? model_read_file(run->model, job->input_path, error)
                                   : model_read_memory(run->model, job->input, job->input_size, NULL, error);
    return is_read ? run : NULL;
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

fusec_status job_transform(const Job *job, Run *run, Delivery *delivery, fusec_report **report) {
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

static bool finish_and_commit(FinishHook finish, Delivery *delivery, Folder *folder,
                              const fusec_report *report, Error *error) {
    int descriptor;
    if (!delivery_open_companion(delivery, &descriptor, error))
        return false;
    const char *objection = finish.call ? finish.call(finish.context, report, descriptor) : NULL;
    if (objection)
        return fail(error, "%s", objection);
    return folder ? folder_commit(folder, delivery, error) : delivery_commit(delivery, error);
}

// `error` may already hold an unmet requirement, which a failure here replaces.
bool job_deliver(const Job *job, Delivery *delivery, Folder *folder, const fusec_report *report,
                 Error *error) {
    Error cause = {.arena = error->arena};
    if (finish_and_commit(job->finish, delivery, folder, report, &cause))
        return true;
    error->message = cause.message;
    return false;
}

fusec_status job_optimize_model(const Job *job, const fusec_report **report, Error *error) {
    Run *run = job_read(job, error);
    Delivery *delivery =
        run ? delivery_new(run->model, job->output_path, job->finish.companion_path, error) : NULL;
    if (!delivery)
        return FUSEC_FAILED;
    fusec_report *made = NULL;
    fusec_status status = job_transform(job, run, delivery, &made);
    if (made && !job_deliver(job, delivery, NULL, made, error))
        status = FUSEC_FAILED;
    else
        *report = made;
    delivery_free(delivery);
    return status;
}
