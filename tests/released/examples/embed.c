// Optimizes a model for ONNX Runtime, and prints the rules that fired.
//
//     cc embed.c $(pkg-config --cflags --libs fusec) -o embed && ./embed in.onnx out.onnx
#include <fusec.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s IN.onnx OUT.onnx\n", argv[0]);
        return 2;
    }
    fusec_optimizer *optimizer = fusec_new(fusec_linked_rules());
    if (fusec_set(optimizer, "target", "ort") || fusec_optimize_file(optimizer, argv[1], argv[2])) {
        fprintf(stderr, "%s\n", fusec_error(optimizer));
        fusec_free(optimizer);
        return 1;
    }
    const fusec_report *report = fusec_get_report(optimizer);
    printf("%zu nodes became %zu\n", report->nodes_before, report->nodes_after);
    for (const fusec_step *const *rule = report->rules; *rule; rule++)
        if ((*rule)->fired)
            printf("%6zu %s\n", (*rule)->fired, (*rule)->name);
    fusec_free(optimizer);
    return 0;
}
