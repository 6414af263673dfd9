// Finds a node's kernel, and makes the checks that all kernels need.
#include "eval/eval.h"

#include "eval/kernel.h"

// What a kernel does with elements decides which types it takes.
typedef enum {
    COMPUTES, // the plain types
    COPIES,   // also the other types of whole bytes
    SHARES,   // also packed types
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
    return version >= KERNELS[node->op].first && version <= KERNELS[node->op].last && node_is_pure(node);
}

static bool can_handle(Handling handling, const Tensor *tensor) {
    REQUIRE(tensor->data && tensor->rank <= MAX_RANK && elem_bits(tensor->elem));
    if (!tensor->count) {
        Extent extent = extent_of(tensor);
        REQUIRE(extent_is_modest(&extent));
    }
    return handling == COMPUTES ? elem_is_plain(tensor->elem)
                                : handling == SHARES || elem_bits(tensor->elem) >= 8;
}

enum { MAX_TYPE_GROUPS = 16 };

// `groups` holds the type that each group of operands has been seen to have.
static bool fits(const OperandSchema *operand, const Tensor *tensor, ElemType *groups) {
    REQUIRE(operand->types & ELEM_BIT(tensor->elem) && operand->type_group < MAX_TYPE_GROUPS);
    ElemType *shared = &groups[operand->type_group];
    REQUIRE(!operand->type_group || !*shared || *shared == tensor->elem);
    *shared = tensor->elem;
    return true;
}

static bool run_checked(Call *call) {
    const Node *node = call->node;
    const Registration *kernel = &KERNELS[node->op];
    ElemType groups[MAX_TYPE_GROUPS] = {ELEM_UNKNOWN};
    for (int i = 0; i < node->input_count; i++) {
        const OperandSchema *operand = schema_input(node->schema, i);
        const Tensor *input = call->inputs[i];
        REQUIRE(input ? can_handle(kernel->handling, input) && fits(operand, input, groups)
                      : operand->arity == OPERAND_OPTIONAL);
    }
    REQUIRE(node_output(node, 0) && kernel->run(call));
    for (int i = 0; i < node->output_count; i++) {
        const Tensor *output = call->outputs[i];
        REQUIRE(!node->outputs[i] || (output && fits(schema_output(node->schema, i), output, groups)));
    }
    return true;
}

bool eval_node(Arena *arena, const Node *node, const Tensor *const *inputs, const Tensor **outputs,
               size_t max_bytes) {
    REQUIRE(eval_has_kernel(node));
    for (int i = 0; i < node->output_count; i++)
        outputs[i] = NULL;
    Call call = {arena, arena_new(arena), node, inputs, outputs, max_bytes};
    bool done = run_checked(&call);
    arena_free(call.scratch);
    return done;
}
