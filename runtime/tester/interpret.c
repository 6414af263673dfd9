#include "tester/interpret.h"

#include <math.h>

#include "shape/shape.h"

static const size_t MAX_BYTES = (size_t)1 << 28;

const Tensor *interpreted(const Value *value) {
    return value->constant ? value->constant : value->scratch;
}

static const Tensor **operands_of(Arena *arena, const Node *node, Precision precision, const Filter *filter) {
    const Tensor **operands = NEW_ARRAY(arena, const Tensor *, (size_t)node->input_count);
    for (int i = 0; i < node->input_count; i++) {
        Value *value = node_input(node, i);
        if (!value)
            continue;
        type_of(value); // which a wide operand is checked by
        operands[i] =
            precision == PRECISION_WIDE ? eval_widened(arena, interpreted(value)) : interpreted(value);
        if (filter && value->constant)
            operands[i] = filter->apply(filter->context, value, operands[i]);
    }
    return operands;
}

static void note_magnitudes(Evaluation *evaluation, const Tensor *const *tensors, int count) {
    for (int k = 0; k < count; k++) {
        const Tensor *tensor = tensors[k];
        for (size_t i = 0; tensor && elem_is_float(tensor->elem) && i < tensor->count; i++) {
            double size = fabs(tensor_float(tensor, i));
            if (size > evaluation->largest && isfinite(size))
                evaluation->largest = size;
        }
    }
}

static bool run_node(Arena *arena, const Node *node, Precision precision, const Filter *filter,
                     Evaluation *evaluation) {
    const Tensor **inputs = operands_of(arena, node, precision, filter);
    const Tensor **outputs = NEW_ARRAY(arena, const Tensor *, (size_t)node->output_count);
    EvalOptions options = {.max_bytes = MAX_BYTES, .wide = precision == PRECISION_WIDE, .by_standard = true};
    EvalResult result = {EVAL_DONE, .disputed = true};
    if (draws_by_chance(node))
        outputs[0] = drawn_by_chance(arena, node, inputs[0], precision);
    else
        result = eval_node(arena, node, inputs, outputs, options);
    if (result.disputed && !evaluation->disputed)
        evaluation->disputed = node;
    if (result.status != EVAL_DONE) {
        evaluation->status = result.status;
        evaluation->stopped = node;
        return false;
    }
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            node->outputs[i]->scratch =
                (void *)(filter ? filter->apply(filter->context, node->outputs[i], outputs[i]) : outputs[i]);
    note_magnitudes(evaluation, inputs, node->input_count);
    note_magnitudes(evaluation, outputs, node->output_count);
    return true;
}

Evaluation interpret_through(Arena *arena, Graph *graph, const Tensor *const *feeds, Precision precision,
                             const Filter *filter) {
    Evaluation evaluation = {.status = EVAL_DONE};
    for (size_t i = 0; i < graph->inputs.count; i++)
        graph->inputs.items[i]->scratch =
            (void *)(precision == PRECISION_WIDE ? eval_widened(arena, feeds[i]) : feeds[i]);
    for_each_node(node, graph)
        if (!run_node(arena, node, precision, filter, &evaluation))
            return evaluation;
    evaluation.outputs = operands_of(arena, graph->sink, precision, filter);
    return evaluation;
}

Evaluation interpret(Arena *arena, Graph *graph, const Tensor *const *feeds, Precision precision) {
    return interpret_through(arena, graph, feeds, precision, NULL);
}

const char *evaluation_problem(Arena *arena, const Evaluation *evaluation) {
    const Node *node = evaluation->stopped;
    if (!node)
        return NULL;
    const char *name = node->kind->name;
    if (node->op >= OP_STANDARD_COUNT)
        return arena_printf(arena, "%s has no body, so its numbers cannot be checked", name);
    if (evaluation->status == EVAL_NO_KERNEL)
        return arena_printf(arena, "there is no reference kernel for %s%s", name,
                            eval_has_kernel(node) ? " with these types and attributes" : "");
    return arena_printf(arena, "%s cannot be evaluated on its operands: %s", name,
                        evaluation->status == EVAL_INVALID     ? "they are invalid"
                        : evaluation->status == EVAL_UNDEFINED ? "the result is undefined"
                                                               : "they are too large");
}
