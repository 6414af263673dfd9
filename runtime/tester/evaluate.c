// Runs a graph with the reference kernels, and compares results.
#include <string.h>

#include "eval/eval.h"
#include "tester/tester.h"

static const size_t MAX_BYTES = (size_t)1 << 28;

static const Tensor *tensor_of(const Value *value) {
    return !value ? NULL : value->constant ? value->constant : value->scratch;
}

static const Tensor **operands_of(Arena *arena, const Node *node) {
    const Tensor **operands = NEW_ARRAY(arena, const Tensor *, (size_t)node->input_count);
    for (int i = 0; i < node->input_count; i++)
        operands[i] = tensor_of(node_input(node, i));
    return operands;
}

static bool evaluate_node(Arena *arena, const Node *node, Error *error) {
    if (node->op >= OP_STANDARD_COUNT)
        return fail(error, "%s has no body, so its numbers cannot be checked", node->kind->name);
    if (!eval_has_kernel(node))
        return fail(error, "there is no reference kernel for %s", node->kind->name);
    const Tensor **outputs = NEW_ARRAY(arena, const Tensor *, (size_t)node->output_count);
    if (!eval_node(arena, node, operands_of(arena, node), outputs, MAX_BYTES))
        return fail(error, "%s cannot be evaluated on its operands", node->kind->name);
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            node->outputs[i]->scratch = (void *)outputs[i];
    return true;
}

const Tensor **subject_evaluate(Subject *subject, const RuleTest *test, int feed, Error *error) {
    Arena *arena = subject->model->arena;
    for (int i = 0; i < test->input_count; i++)
        subject->inputs[i]->scratch = (void *)input_tensor(arena, test, i, feed);
    for_each_node(node, subject->model->graph)
        if (!evaluate_node(arena, node, error))
            return NULL;
    return operands_of(arena, subject->model->graph->sink);
}

// Relative to the value, or absolute below 1.
static double tolerance_of(ElemType elem) {
    return elem == ELEM_DOUBLE ? 1e-9 : elem == ELEM_FLOAT ? 1e-4 : 16 * elem_epsilon(elem);
}

static bool tensors_agree(const Tensor *before, const Tensor *after, int output, Error *error) {
    if (before->elem != after->elem || before->rank != after->rank ||
        (before->rank && memcmp(before->dims, after->dims, (size_t)before->rank * sizeof(int64_t)) != 0))
        return fail(error, "output %d changes its type or shape", output + 1);
    double worst = 0, tolerance = tolerance_of(before->elem);
    bool differs = !elem_is_float(before->elem) && !tensor_equal(before, after), has_number = !before->count;
    for (size_t i = 0; i < before->count; i++) {
        double wanted = tensor_float(before, i), found = tensor_float(after, i);
        has_number |= !isnan(wanted);
        if (wanted == found || (isnan(wanted) && isnan(found)))
            continue;
        double gap = isfinite(wanted - found) ? fabs(wanted - found) : INFINITY;
        worst = fmax(worst, gap);
        differs |= isinf(gap) || gap > tolerance * fmax(1, fabs(wanted));
    }
    if (differs)
        return fail(error, "the numbers change: output %d is off by up to %.3g, and %.3g is allowed",
                    output + 1, worst, tolerance);
    return has_number ||
           fail(error, "output %d is all NaN, which shows nothing; narrow an input with random(low, high)",
                output + 1);
}

bool outputs_agree(const Tensor *const *before, const Tensor *const *after, int count, Error *error) {
    for (int i = 0; i < count; i++)
        if (!tensors_agree(before[i], after[i], i, error))
            return false;
    return true;
}
