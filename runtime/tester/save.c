// Writes a test's graphs as ONNX files, for another runtime to check.
#include "io/io.h"
#include "passes/passes.h"
#include "shape/shape.h"
#include "tester/tester.h"

enum { IR_VERSION = 11, FEED_OPSET = 23 };

static bool write_model(Model *model, const char *path, Error *error) {
    Graph *graph = model->graph;
    for (int i = 0; i < graph->sink->input_count; i++) {
        Value *output = node_input(graph->sink, i);
        graph->ports[i].declared = NEW(model->arena, Declared);
        *graph->ports[i].declared =
            (Declared){.elem = output->constant ? output->constant->elem : output->type.elem,
                       .rank = RANK_UNKNOWN,
                       .edited = true};
    }
    model->ir_version = model->ir_version > IR_VERSION ? model->ir_version : IR_VERSION;
    return model_write_file(model, path, &(WriteOptions){.placement = DATA_INLINE}, &(uint64_t){0}, error);
}

bool subject_save(Subject *subject, const char *path, Error *error) {
    Model *model = subject->model;
    return engine_expand_internal(subject->engine, model->graph, &(size_t){0}, error) &&
           opset_settle(model, error) && write_model(model, path, error);
}

bool save_feed(Arena *arena, const RuleTest *test, const char *path, Error *error) {
    Model *model = model_new(arena);
    imports_set(model, &model->imports, "", FEED_OPSET);
    int count = 0;
    for (int i = 0; i < test->input_count; i++)
        count += !test->inputs[i].constant;
    graph_set_output_count(model->graph, count);
    for (int i = 0, port = 0; i < test->input_count; i++) {
        if (test->inputs[i].constant)
            continue;
        model->graph->ports[port].name = model_fresh_name(model, test->inputs[i].name);
        node_set_input(model->graph->sink, port++,
                       graph_constant(model->graph, input_tensor(arena, test, i, 0)));
    }
    return write_model(model, path, error);
}
