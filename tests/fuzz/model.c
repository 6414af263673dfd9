// Any bytes through read, optimize and write. What is written must be accepted in its turn.
#include <stdio.h>
#include <stdlib.h>

#include "fusec.h"

// Most of the seeds go from x to y.
static void look_between(const uint8_t *data, size_t size, const char *view) {
    fusec_optimizer *optimizer = fusec_new(fusec_linked_rules());
    fusec_set(optimizer, view, "custom");
    fusec_set(optimizer, *view == 's' ? "around" : "from", "x");
    fusec_set(optimizer, *view == 's' ? "around" : "to", "y");
    fusec_optimize_memory(optimizer, data, size, &(const void *){NULL}, &(size_t){0});
    fusec_free(optimizer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fusec_optimizer *optimizer = fusec_new(fusec_linked_rules());
    // The size picks the options, so that an input stays an ordinary model that fuseopt can be run on.
    fusec_set(optimizer, "target", size % 2 ? "ort" : "onnx");
    if (size % 3 == 0)
        fusec_set(optimizer, "keep-functions", NULL);
    if (size % 5 == 0)
        fusec_set(optimizer, "details", NULL);
    if (size % 7 == 0)
        fusec_set(optimizer, "functions", NULL);
    if (size % 11 < 2)
        fusec_set(optimizer, "suggest", NULL);
    else if (size % 11 < 4)
        fusec_set(optimizer, "show", size % 11 == 2 ? "simplify" : "lower");

    const void *output;
    size_t output_size;
    if (fusec_optimize_memory(optimizer, data, size, &output, &output_size) == FUSEC_OK &&
        fusec_optimize_memory(optimizer, output, output_size, &output, &output_size) != FUSEC_OK) {
        fprintf(stderr, "the output is refused: %s\n", fusec_error(optimizer));
        abort();
    }
    fusec_free(optimizer);
    if (size % 4 == 0)
        look_between(data, size, size % 8 ? "show" : "draft");
    return 0;
}
