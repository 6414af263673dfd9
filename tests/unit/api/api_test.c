#include <criterion/criterion.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "fusec.h"

#define BERT TEST_MODELS "/bert-script14.onnx"

static fusec_optimizer *optimizer;
static char bert[1 << 18];
static size_t bert_size;

static void start(void) {
    optimizer = fusec_new(fusec_linked_rules());
    FILE *file = fopen(BERT, "rb");
    cr_assert_not_null(file);
    bert_size = fread(bert, 1, sizeof bert, file);
    fclose(file);
}
static void finish(void) {
    fusec_free(optimizer);
}

static const fusec_step *rule(const char *name) {
    const fusec_step *const *step = fusec_get_report(optimizer)->rules;
    while (*step && strcmp((*step)->name, name) != 0)
        step++;
    cr_assert_not_null(*step);
    return *step;
}

TestSuite(api, .init = start, .fini = finish, .timeout = 120);

Test(api, the_report_lists_the_rules_before_any_run) {
    cr_assert(rule("layer_norm")->enabled && rule("layer_norm")->fired == 0);
    cr_assert_eq(fusec_set(optimizer, "disable", "layer_norm"), FUSEC_OK);
    cr_assert_not(rule("layer_norm")->enabled);
}

Test(api, a_refused_option_changes_nothing) {
    cr_assert_eq(fusec_set(optimizer, "disable", "layer_norm,nonsense"), FUSEC_BAD_OPTION);
    cr_assert_not_null(strstr(fusec_error(optimizer), "nonsense"));
    cr_assert_eq(fusec_set(optimizer, "target", NULL), FUSEC_BAD_OPTION);
    cr_assert_eq(fusec_set(optimizer, "functions", "no"), FUSEC_BAD_OPTION);
    cr_assert_eq(fusec_optimize_file(optimizer, BERT, NULL), FUSEC_OK);
    cr_assert_str_empty(fusec_error(optimizer));
    cr_assert_eq(rule("layer_norm")->fired, 5);
}

Test(api, sites_are_listed_on_request) {
    cr_assert_eq(fusec_optimize_file(optimizer, BERT, NULL), FUSEC_OK);
    cr_assert_null(rule("layer_norm")->sites[0]);
    cr_assert_eq(fusec_set(optimizer, "details", NULL), FUSEC_OK);
    cr_assert_eq(fusec_optimize_file(optimizer, BERT, NULL), FUSEC_OK);
    cr_assert(rule("layer_norm")->sites[4] && !rule("layer_norm")->sites[5]);
}

Test(api, an_output_can_be_the_next_input) {
    const void *bytes;
    size_t size;
    cr_assert_eq(fusec_optimize_memory(optimizer, bert, bert_size, &bytes, &size), FUSEC_OK);
    size_t nodes = fusec_get_report(optimizer)->nodes_after;
    cr_assert_eq(fusec_get_report(optimizer)->bytes_after, size);
    cr_assert_eq(fusec_optimize_memory(optimizer, bytes, size, &bytes, &size), FUSEC_OK);
    cr_assert_eq(fusec_get_report(optimizer)->nodes_before, nodes);
}

Test(api, failures_are_values_and_leave_the_optimizer_usable) {
    const void *bytes = bert;
    size_t size = 1;
    cr_assert_eq(fusec_optimize_memory(optimizer, bert, bert_size / 2, &bytes, &size), FUSEC_FAILED);
    cr_assert(!bytes && !size && *fusec_error(optimizer) && !fusec_get_report(optimizer)->nodes_before);
    cr_assert_eq(fusec_set(optimizer, "require", "layer_norm=6"), FUSEC_OK);
    cr_assert_eq(fusec_optimize_memory(optimizer, bert, bert_size, &bytes, &size), FUSEC_UNMET);
    cr_assert(!bytes && rule("layer_norm")->fired == 5);
}

Test(api, a_missing_optimizer_is_out_of_memory) {
    cr_assert_eq(fusec_set(NULL, "target", "ort"), FUSEC_NO_MEMORY);
    cr_assert_eq(fusec_optimize_file(NULL, BERT, NULL), FUSEC_NO_MEMORY);
    cr_assert_str_eq(fusec_error(NULL), "out of memory");
    fusec_free(NULL);
}

typedef struct {
    const void *bytes;
    size_t size;
} Output;

// Returns its argument if every run gives those bytes.
static void *optimize_repeatedly(void *argument) {
    const Output *expected = argument;
    fusec_optimizer *own = fusec_new(fusec_linked_rules());
    bool same = true;
    for (int i = 0; i < 10 && same; i++) {
        Output output;
        same = fusec_optimize_memory(own, bert, bert_size, &output.bytes, &output.size) == FUSEC_OK &&
               output.size == expected->size && memcmp(output.bytes, expected->bytes, output.size) == 0;
    }
    fusec_free(own);
    return same ? argument : NULL;
}

Test(api, threads_get_the_bytes_that_one_alone_gets) {
    Output expected;
    cr_assert_eq(fusec_optimize_memory(optimizer, bert, bert_size, &expected.bytes, &expected.size),
                 FUSEC_OK);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, optimize_repeatedly, &expected), 0);
    for (int i = 0; i < 4; i++) {
        void *result;
        cr_assert_eq(pthread_join(threads[i], &result), 0);
        cr_assert_eq(result, &expected);
    }
}

static const char *object(void *context, const fusec_report *report, int descriptor) {
    *(size_t *)context = report->nodes_after;
    return descriptor == -1 ? "not today" : NULL;
}

Test(api, a_step_of_the_callers_can_fail_the_run) {
    size_t nodes = 0;
    fusec_on_finish(optimizer, NULL, object, &nodes);
    cr_assert_eq(fusec_optimize_file(optimizer, BERT, NULL), FUSEC_FAILED);
    cr_assert_str_eq(fusec_error(optimizer), "not today");
    cr_assert(nodes > 0 && rule("layer_norm")->fired == 0);
}
