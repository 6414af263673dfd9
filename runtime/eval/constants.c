#include "eval/constants.h"

#include "eval/eval.h"
#include "graph/constant.h"
#include "ops/traits.h"

enum {
    MAX_READS = 256,
    // A result this large gets an arena of its own, so that a chain of folds holds only its last step.
    LARGE_BYTES = 1 << 16,
};

// The operand that the work is counted against: of the largest, the one read least. NULL if it is slight.
static Value *payer_of(const Node *node) {
    Value *payer = NULL;
    for (int i = 0; i < node->input_count && node->op != OP_Shape && node->op != OP_Size; i++) {
        Value *operand = node_input(node, i);
        if (!operand || operand->constant->bytes < (payer ? payer->constant->bytes : COUNTED_BYTES))
            continue;
        if (!payer || operand->constant->bytes > payer->constant->bytes ||
            constant_storage(operand)->reads < constant_storage(payer)->reads)
            payer = operand;
    }
    return payer;
}

bool eval_is_affordable(const Node *node) {
    Value *payer = payer_of(node);
    return !payer || constant_storage(payer)->reads < MAX_READS;
}

static Value *operand_under(const Node *node, const Tensor *result) {
    for (int i = 0; i < node->input_count; i++)
        if (node_input(node, i) && node_input(node, i)->constant->data == result->data)
            return node_input(node, i);
    return NULL;
}

// A result outlives the arena that it was computed in, unless it is the only one and takes that arena over.
static Value *settled(const Node *node, const Tensor *result, Arena **arena) {
    Arena *lasting = node->graph->model->arena;
    Tensor *tensor = tensor_reshaped(lasting, result, result->rank, result->dims);
    Value *constant = graph_constant(node->graph, tensor), *operand = operand_under(node, result);
    if (operand && operand->constant->elem == result->elem && operand->constant->bytes == result->bytes) {
        constant_share(constant, operand);
        return constant;
    }
    tensor->file = NULL;
    if (result->bytes < LARGE_BYTES) {
        tensor->data = arena_copy(lasting, result->data, result->bytes, 1);
    } else if (!operand && node->output_count == 1) {
        constant_storage(constant)->arena = *arena;
        *arena = NULL;
    } else {
        Arena *own = constant_storage(constant)->arena = arena_new(lasting);
        tensor->data = arena_copy(own, result->data, result->bytes, 1);
    }
    return constant;
}

static void count_reading(const Node *node, Value *const *results, double weight) {
    Value *payer = payer_of(node);
    if (!payer)
        return;
    Storage *storage = constant_storage(payer);
    double copied = 0;
    for (int i = 0; i < node->output_count; i++)
        if (results[i] && results[i]->storage != storage)
            copied += (double)results[i]->constant->bytes / (double)payer->constant->bytes;
    storage->reads += weight * (op_has(node->op, TRAIT_SELECTS) && copied < 1 ? copied : 1);
    // What is far smaller or larger than its source starts afresh.
    for (int i = 0; i < node->output_count && copied > 0.25 && copied < 4; i++)
        if (results[i])
            constant_storage(results[i])->reads = storage->reads;
}

bool eval_constants(const Node *node, Value **results, size_t max_bytes, double weight) {
    Arena *arena = arena_new(node->graph->model->arena);
    const Tensor **inputs = NEW_ARRAY(arena, const Tensor *, (size_t)node->input_count);
    const Tensor **outputs = NEW_ARRAY(arena, const Tensor *, (size_t)node->output_count);
    for (int i = 0; i < node->input_count; i++)
        inputs[i] = node_input(node, i) ? node_input(node, i)->constant : NULL;
    bool evaluated =
        eval_node(arena, node, inputs, outputs, (EvalOptions){.max_bytes = max_bytes}).status == EVAL_DONE;
    for (int i = 0; i < node->output_count; i++)
        results[i] = evaluated && node->outputs[i] ? settled(node, outputs[i], &arena) : NULL;
    for (int i = 0; i < node->input_count; i++)
        if (inputs[i])
            tensor_release_pages(inputs[i]);
    if (evaluated)
        count_reading(node, results, weight);
    arena_free(arena);
    return evaluated;
}
