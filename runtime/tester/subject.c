// A test's graph and its seeded inputs.
#include "passes/passes.h"
#include "shape/shape.h"
#include "support/text.h"
#include "tester/tester.h"

// Each name has a size of its own, and the last feed has ones, which show wrong broadcasting.
static int64_t named_size(const RuleTest *test, const char *name, int feed) {
    static const int64_t SIZES[] = {2, 3, 5, 4, 7, 6};
    size_t rank = 0;
    for (const TestInput *input = test->inputs;; input++)
        for (int i = 0; i < input->rank; i++) {
            if (input->dims[i].kind != ITEM_TEXT)
                continue;
            if (text_equal(input->dims[i].text, name))
                return feed == FEED_COUNT - 1 ? 1 : SIZES[(rank + (size_t)feed) % COUNT_OF(SIZES)];
            rank++;
        }
}

const Tensor *input_tensor(Arena *arena, const RuleTest *test, int index, int feed) {
    const TestInput *input = &test->inputs[index];
    feed = input->constant ? 0 : feed;
    int64_t *dims = NEW_ARRAY(arena, int64_t, (size_t)input->rank);
    for (int i = 0; i < input->rank; i++)
        dims[i] = input->sizes[i] < 0 ? named_size(test, input->dims[i].text, feed) : input->sizes[i];
    Tensor *tensor = tensor_new(arena, input->elem, input->rank, dims);
    bool real = elem_is_float(input->elem), given = input->low < input->high;
    double low = given ? input->low : real ? -2 : 0, high = given ? input->high : 2;
    for (size_t i = 0; tensor && i < tensor->count; i++) {
        uint64_t bits = hash_bytes(&i, sizeof i, (uint64_t)index * FEED_COUNT + (uint64_t)feed);
        double value = low + (high - low) * ldexp((double)(bits >> 11), -53);
        tensor_set_float(tensor, i,
                         input->data ? input->data[i % (size_t)input->data_count]
                         : real      ? value
                                     : floor(value));
    }
    return tensor;
}

static Value *add_input(Model *model, const TestInput *input, const Tensor *contents) {
    const char *name = model_fresh_name(model, input->name);
    if (input->constant) {
        Value *constant = graph_constant(model->graph, contents);
        constant->name = name;
        return constant;
    }
    Value *value = graph_add_input(model->graph, name);
    value->declared = NEW(model->arena, Declared);
    *value->declared = (Declared){.elem = input->elem,
                                  .rank = input->rank,
                                  .dims = NEW_ARRAY(model->arena, DeclaredDim, (size_t)input->rank),
                                  .edited = true};
    for (int i = 0; i < input->rank; i++) {
        Item dim = input->dims[i];
        value->declared->dims[i] =
            dim.kind == ITEM_TEXT ? (DeclaredDim){-1, dim.text} : (DeclaredDim){dim.integer, NULL};
    }
    return value;
}

int hard_opset_limit(const RuleSet *rules, const Target *target) {
    return target->lowers ? target_opset(rules, target) : 0;
}

Subject *subject_new(Arena *arena, const RuleSet *rules, const Target *target, int opset, int max_opset) {
    int limit = hard_opset_limit(rules, target);
    Subject *subject = NEW(arena, Subject);
    subject->model = model_new(arena);
    subject->options = (EngineOptions){.target = target,
                                       .lowers = target->lowers,
                                       .input_opset = opset,
                                       .opset_limit = limit,
                                       .max_opset = limit && limit < max_opset ? limit : max_opset};
    subject->engine = engine_new(subject->model, rules, &subject->options);
    imports_set(subject->model, &subject->model->imports, "", opset);
    return subject;
}

Subject *subject_build(Arena *arena, Setting setting, Error *error) {
    const RuleTest *test = setting.test;
    Subject *subject = subject_new(arena, setting.rules, setting.target, setting.opset,
                                   test->opset ? test->opset : HIGHEST_TEST_OPSET);
    Model *model = subject->model;
    for (const char *const *assumption = test->assumptions; *assumption; assumption++)
        model_premise(model, *assumption)->granted = true;
    for (const char *const *assumption = test->withdrawn; *assumption; assumption++)
        model_premise(model, *assumption)->granted = false;
    subject->inputs = NEW_ARRAY(arena, Value *, (size_t)test->input_count);
    for (int i = 0; i < test->input_count; i++) {
        const Tensor *contents = input_tensor(arena, test, i, 0);
        if (!contents) {
            fail(error, "%s has too many elements", test->inputs[i].name);
            return NULL;
        }
        subject->inputs[i] = add_input(model, &test->inputs[i], contents);
    }
    if (!routine_build_graph(subject->engine, &test->build, subject->inputs, error))
        return NULL;
    remove_dead_nodes(model->graph);
    infer_graph(model->graph);
    return subject;
}

bool subject_outgrows_opset(const Subject *subject, Setting setting) {
    for_each_node(node, subject->model->graph)
        if (node->op < OP_STANDARD_COUNT && node->opset > setting.opset)
            return true;
    return false;
}
