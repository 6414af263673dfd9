// interpret IN.onnx OUT.onnx real|wide
// Runs a model without inputs as rule tests do, and prints how that went. If it ran, the results are written
// as a model of constants.
#include "tester/interpret.h"

#include <stdio.h>

#include "io/io.h"
#include "passes/passes.h"
#include "shape/shape.h"
#include "support/text.h"

static bool run(Model *model, char **arguments, Error *error) {
    static const char *const STATUSES[] = {"done", "invalid", "undefined", "no kernel", "too large"};
    if (!model_read_file(model, arguments[1], error))
        return false;
    Graph *graph = model->graph;
    if (graph->inputs.count)
        return fail(error, "%s has inputs", arguments[1]);
    shapes_start(model, NULL, NULL);
    infer_graph(graph);
    Precision precision = text_equal(arguments[3], "wide") ? PRECISION_WIDE : PRECISION_REAL;
    Evaluation evaluation = interpret(model->arena, graph, NULL, precision);
    puts(evaluation.outputs && evaluation.disputed ? "disputed" : STATUSES[evaluation.status]);
    if (!evaluation.outputs)
        return true;
    for (int i = 0; i < graph->sink->input_count; i++)
        node_set_input(graph->sink, i, graph_constant(graph, evaluation.outputs[i]));
    remove_dead_nodes(graph);
    return model_write_file(model, arguments[2], &(WriteOptions){.placement = DATA_INLINE}, &(uint64_t){0},
                            error);
}

int main(int argc, char **argv) {
    Error error = {.arena = arena_new(NULL)};
    bool done =
        argc == 4 ? run(model_new(error.arena), argv, &error) : fail(&error, "three arguments are needed");
    if (!done)
        fprintf(stderr, "interpret: %s\n", error.message);
    arena_free(error.arena);
    return !done;
}
