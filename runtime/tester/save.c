// Writes a test's graphs as ONNX files, for another runtime to check.
#include <string.h>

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
    if (!engine_expand_internal(subject->engine, model->graph, &(size_t){0}, error) ||
        !opset_settle(model, error))
        return false;
    // As the optimizer does: some kernels load only if the file states their operands' sizes.
    shapes_declare(model);
    return write_model(model, path, error);
}

bool save_tensors(const char *const *names, const Tensor *const *tensors, int count, const char *path,
                  Error *error) {
    Model *model = model_new(error->arena);
    imports_set(model, &model->imports, "", FEED_OPSET);
    graph_set_output_count(model->graph, count);
    for (int i = 0; i < count; i++) {
        model->graph->ports[i].name = model_fresh_name(model, names[i]);
        node_set_input(model->graph->sink, i, graph_constant(model->graph, tensors[i]));
    }
    return write_model(model, path, error);
}

bool save_feed(Arena *arena, const RuleTest *test, const char *path, Error *error) {
    const char **names = NEW_ARRAY(arena, const char *, (size_t)test->input_count);
    const Tensor **tensors = NEW_ARRAY(arena, const Tensor *, (size_t)test->input_count);
    int count = 0;
    for (int i = 0; i < test->input_count; i++)
        if (!test->inputs[i].constant) {
            names[count] = test->inputs[i].name;
            tensors[count++] = input_tensor(arena, test, i, 0);
        }
    return save_tensors(names, tensors, count, path, error);
}

const char *saved_stem(Arena *arena, const char *folder, const char *rule, int number, const Target *target,
                       int opset) {
    char *name = arena_strdup(arena, target->name);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    return arena_printf(arena, "%s/%s-%d-%s%d", folder, rule, number, name, opset);
}
