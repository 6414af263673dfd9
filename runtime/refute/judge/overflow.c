// Finds where an evaluation left the range of its types.
#include "refute/judge/judge.h"

static bool holds_any(const Value *value, bool nan_too) {
    const Tensor *tensor = value ? interpreted(value) : NULL;
    for (size_t i = 0; tensor && elem_is_float(tensor->elem) && i < tensor->count; i++)
        if (isinf(tensor_float(tensor, i)) || (nan_too && isnan(tensor_float(tensor, i))))
            return true;
    return false;
}

static bool makes_any(Graph *graph, bool nan_too) {
    for_each_node(node, graph) {
        bool from_finite = true;
        for (int i = 0; i < node->input_count; i++)
            from_finite &= !holds_any(node_input(node, i), true);
        if (from_finite && holds_any(node_output(node, 0), nan_too))
            return true;
    }
    return false;
}

bool leaves_range(Graph *graph) {
    return makes_any(graph, true);
}

bool overflows(Graph *graph) {
    return makes_any(graph, false);
}

static bool may_wrap(const Node *node) {
    static const OpId ARITHMETIC[] = {OP_Add,      OP_Sub,       OP_Mul,        OP_Neg,
                                      OP_Abs,      OP_Pow,       OP_MatMul,     OP_Gemm,
                                      OP_CumSum,   OP_ReduceSum, OP_ReduceProd, OP_ReduceSumSquare,
                                      OP_ReduceL1, OP_PRelu};
    for (size_t i = 0; i < COUNT_OF(ARITHMETIC); i++)
        if (node->op == ARITHMETIC[i])
            return elem_is_integer(interpreted(node->outputs[0])->elem);
    return false;
}

static const Tensor *as_doubles(Arena *arena, const Tensor *tensor) {
    Tensor *doubles = tensor_new(arena, ELEM_DOUBLE, tensor->rank, tensor->dims);
    for (size_t i = 0; i < tensor->count; i++)
        tensor_set_float(doubles, i, tensor_float(tensor, i));
    return doubles;
}

// The node is evaluated again on doubles.
static bool wraps(Arena *arena, const Node *node) {
    const Tensor **inputs = NEW_ARRAY(arena, const Tensor *, (size_t)node->input_count), *exact;
    const Tensor *held = interpreted(node->outputs[0]);
    for (int i = 0; i < node->input_count; i++) {
        inputs[i] = node_input(node, i) ? interpreted(node_input(node, i)) : NULL;
        if (inputs[i] && schema_input(node->schema, i)->types & ELEM_BIT(ELEM_DOUBLE))
            inputs[i] = as_doubles(arena, inputs[i]);
    }
    if (eval_node(arena, node, inputs, &exact, (EvalOptions){.max_bytes = SIZE_MAX, .by_standard = true})
            .status != EVAL_DONE)
        return false;
    for (size_t i = 0; i < held->count; i++)
        if (fabs(tensor_float(exact, i) - tensor_float(held, i)) >= ldexp(1, elem_bits(held->elem) - 2))
            return true;
    return false;
}

bool wraps_round(Arena *arena, Graph *graph) {
    for_each_node(node, graph)
        if (may_wrap(node) && wraps(arena, node))
            return true;
    return false;
}
