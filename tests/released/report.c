// Calls every function of the released header, and prints every field of the report as "path=value".
//
//     report IN.onnx OUT.onnx [OPTION VALUE]...
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fusec.h"

static void print_texts(const char *owner, const char *field, const char *const *texts) {
    for (; *texts; texts++)
        printf("%s.%s=%s\n", owner, field, *texts);
}

static void print_miss(const char *owner, const fusec_near_miss *miss) {
    printf("%s.miss=%s|%d|%d|%s|%d|%d|%s|%s|%s|%s\n", owner, miss->node, miss->matched, miss->total,
           miss->file, miss->line, miss->column, miss->source, miss->reason, miss->detail,
           miss->remedy ? miss->remedy : "None");
}

static void print_step(const fusec_step *step) {
    const char *name = step->name;
    printf("%s.summary=%s\n%s.stage=%s\n", name, step->summary, name, step->stage ? step->stage : "None");
    printf("%s.state=%d %d %zu\n", name, step->enabled, step->explained, step->fired);
    printf("%s.misses=%zu %zu %zu\n", name, step->near_miss_count, step->needs_ort, step->needs_opset);
    for (const fusec_site *const *site = step->sites; *site; site++) {
        print_texts(name, "replaced", (*site)->replaced);
        print_texts(name, "created", (*site)->created);
    }
    for (const fusec_near_miss *const *miss = step->near_misses; *miss; miss++)
        print_miss(name, *miss);
}

static void print_report(const fusec_report *report) {
    printf("nodes=%zu %zu\n", report->nodes_before, report->nodes_after);
    printf("opset=%d %d\n", report->opset_before, report->opset_after);
    printf("bytes=%" PRIu64 " %" PRIu64 "\n", report->bytes_before, report->bytes_after);
    printf("seconds=%g\n", report->seconds);
    for (const fusec_step *const *pass = report->passes; *pass; pass++)
        print_step(*pass);
    for (const fusec_step *const *rule = report->rules; *rule; rule++)
        print_step(*rule);
    for (const fusec_operator_count *const *op = report->operators; *op; op++)
        printf("operators.%s=%zu %zu\n", (*op)->name, (*op)->before, (*op)->after);
    for (const fusec_timing *const *timing = report->timings; *timing; timing++)
        printf("timings.%s=%g\n", (*timing)->name, (*timing)->seconds);
    print_texts("report", "assumptions", report->assumptions);
    print_texts("report", "notes", report->notes);
}

static void note_progress(void *context, uint64_t written, uint64_t total) {
    *(bool *)context = written == total;
}

static void print_statuses(fusec_optimizer *optimizer, const char *input) {
    const void *output;
    size_t size;
    printf("status=%d\n", fusec_optimize_memory(optimizer, "no model", 8, &output, &size) == FUSEC_FAILED);
    printf("status=%d\n", fusec_set(optimizer, "no-such-option", NULL) == FUSEC_BAD_OPTION);
    printf("status=%d\n", fusec_set(optimizer, "require", "gelu=1000") == FUSEC_OK);
    printf("status=%d\n", fusec_optimize_file(optimizer, input, NULL) == FUSEC_UNMET);
    printf("status=%d\n", fusec_set(NULL, "details", NULL) == FUSEC_NO_MEMORY);
}

int main(int argc, char **argv) {
    fusec_optimizer *optimizer = fusec_new(fusec_linked_rules());
    bool finished = false;
    fusec_on_progress(optimizer, note_progress, &finished);
    fusec_status status = fusec_set(optimizer, "details", NULL);
    for (int i = 3; i + 1 < argc && !status; i += 2)
        status = fusec_set(optimizer, argv[i], argv[i + 1]);
    if (status || fusec_optimize_file(optimizer, argv[1], argv[2])) {
        fprintf(stderr, "%s\n", fusec_error(optimizer));
        fusec_free(optimizer);
        return EXIT_FAILURE;
    }
    printf("version=%s\nfinished=%d\n", fusec_version(), finished);
    print_report(fusec_get_report(optimizer));
    print_statuses(optimizer, argv[1]);
    fusec_free(optimizer);
    return EXIT_SUCCESS;
}
