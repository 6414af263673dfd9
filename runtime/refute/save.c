// Saves an example for another runtime.
#include <sys/stat.h>

#include "refute/search.h"

static bool save_inputs(const Example *example, const char *path, Error *error) {
    Vec(const char *) names = {0};
    Vec(const Tensor *) tensors = {0};
    vec_each(wire, &example->sources)
        if (!(*wire)->constant) {
            vec_push(error->arena, &names, (*wire)->name);
            vec_push(error->arena, &tensors, (*wire)->data);
        }
    return save_tensors(names.items, tensors.items, (int)names.count, path, error);
}

bool save_example(Trial *trial, const char *folder, int number, Error *error) {
    Arena *arena = error->arena;
    const Example *example = trial->example;
    const char *rule = searched_rule(trial->brief)->rule->name;
    const char *stem = saved_stem(arena, folder, rule, number, example->target, example->opset);
    mkdir(folder, 0777); // a failure shows when a file is written
    apply_rule(trial, NULL);
    Subject *before = build_subject(trial), *after = trial->after;
    return subject_save(before, arena_printf(arena, "%s.before.onnx", stem), error) &&
           subject_save(after, arena_printf(arena, "%s.after.onnx", stem), error) &&
           save_inputs(example, arena_printf(arena, "%s.feed.onnx", stem), error) &&
           engine_expand_all(after->engine, after->model->graph, error) &&
           subject_save(after, arena_printf(arena, "%s.expanded.onnx", stem), error);
}
