// Finds a node's kernel, and makes the checks that all kernels need.
#include "eval/eval.h"

#include "eval/kernel.h"

// What a kernel does with elements decides which types it takes.
typedef enum {
    COMPUTES,  // the plain types
    QUANTIZES, // also packed integers
    COPIES,    // all types of whole bytes
    SHARES,    // all types
} Handling;

typedef struct {
    Kernel *run;
    int first, last; // the operator's versions that it implements
    Handling handling;
} Registration;

static const Registration KERNELS[OP_STANDARD_COUNT] = {
#define KERNEL(op, ...) [OP_##op] = {__VA_ARGS__},
#include "eval/kernels.inc"
#undef KERNEL
};

bool eval_has_kernel(const Node *node) {
    if (node->op >= OP_STANDARD_COUNT || !KERNELS[node->op].run)
        return false;
    int version = node->schema->since;
    return version >= KERNELS[node->op].first && version <= KERNELS[node->op].last &&
           (node_is_pure(node) || node->op == OP_Dropout);
}

static bool can_handle(Call *call, Handling handling, const Tensor *tensor) {
    SUPPORTED(call, tensor->data && elem_bits(tensor->elem));
    BOUNDED(call, tensor->rank <= MAX_RANK);
    Extent extent = extent_of(tensor);
    BOUNDED(call, tensor->count || extent_is_modest(&extent));
    SUPPORTED(call, elem_is_plain(tensor->elem) || handling == SHARES ||
                        (handling == QUANTIZES && elem_is_packed_integer(tensor->elem)) ||
                        (handling == COPIES && elem_bits(tensor->elem) >= 8));
    return true;
}

// The type that a tensor stands for. That of a wide one is unknown if inference has not found it.
static ElemType real_type(const Call *call, const Value *value, const Tensor *tensor) {
    if (!call->wide || !elem_is_float(tensor->elem))
        return tensor->elem;
    ElemType elem = value->constant ? value->constant->elem : value->type.elem;
    return elem_is_float(elem) ? elem : ELEM_UNKNOWN;
}

enum { MAX_TYPE_GROUPS = 16 };

// `groups` holds the type that each group of operands has been seen to have.
static bool fits(const OperandSchema *operand, ElemType elem, ElemType *groups) {
    REQUIRE(operand->types & ELEM_BIT(elem) && operand->type_group < MAX_TYPE_GROUPS);
    ElemType *shared = &groups[operand->type_group];
    REQUIRE(!operand->type_group || !*shared || *shared == elem);
    *shared = elem;
    return true;
}

// Both as it is held, which the kernels rely on, and as what it stands for.
typedef struct {
    ElemType held[MAX_TYPE_GROUPS], real[MAX_TYPE_GROUPS];
} TypeGroups;

static bool operand_fits(Call *call, const OperandSchema *operand, const Value *value, const Tensor *tensor,
                         TypeGroups *groups) {
    SUPPORTED(call, tensor->elem < ELEM_COUNT);
    ElemType real = real_type(call, value, tensor);
    OperandSchema widened = *operand;
    for (ElemType elem = ELEM_FLOAT; call->wide && elem < ELEM_COUNT; elem++)
        widened.types |= operand->types & ELEM_BIT(elem) ? ELEM_BIT(call_held_type(call, elem)) : 0;
    return fits(&widened, tensor->elem, groups->held) && (!real || fits(operand, real, groups->real));
}

static bool run_checked(Call *call) {
    const Node *node = call->node;
    SUPPORTED(call, eval_has_kernel(node));
    const Registration *kernel = &KERNELS[node->op];
    TypeGroups groups = {0};
    for (int i = 0; i < node->input_count; i++) {
        const OperandSchema *operand = schema_input(node->schema, i);
        const Tensor *input = call->inputs[i];
        REQUIRE(input ? operand_fits(call, operand, node_input(node, i), input, &groups) &&
                            can_handle(call, kernel->handling, input)
                      : operand->arity == OPERAND_OPTIONAL);
    }
    SUPPORTED(call, node_output(node, 0) || schema_output(node->schema, 0)->arity == OPERAND_OPTIONAL);
    REQUIRE(kernel->run(call));
    for (int i = 0; i < node->output_count; i++) {
        if (!node->outputs[i])
            continue;
        SUPPORTED(call, call->outputs[i]);
        REQUIRE(
            operand_fits(call, schema_output(node->schema, i), node->outputs[i], call->outputs[i], &groups));
    }
    return true;
}

EvalResult eval_node(Arena *arena, const Node *node, const Tensor *const *inputs, const Tensor **outputs,
                     EvalOptions options) {
    for (int i = 0; i < node->output_count; i++)
        outputs[i] = NULL;
    Call call = {arena,
                 arena_new(arena),
                 node,
                 inputs,
                 outputs,
                 options.max_bytes,
                 options.wide,
                 options.by_standard,
                 {EVAL_DONE, false}};
    if (!run_checked(&call))
        call_decline(&call, EVAL_INVALID);
    arena_free(call.scratch);
    return call.result;
}

const Tensor *eval_widened(Arena *arena, const Tensor *tensor) {
    if (!elem_is_float(tensor->elem) || tensor->elem == ELEM_DOUBLE || !tensor->data)
        return tensor;
    Tensor *wide = tensor_new(arena, ELEM_DOUBLE, tensor->rank, tensor->dims);
    for (int64_t i = 0; i < count_of(tensor); i++)
        put(wide, i, get(tensor, i));
    return wide;
}
