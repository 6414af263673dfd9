// The nodes that --suggest may put into a subgraph.
#include "eval/eval.h"
#include "show/region.h"

enum { MOST_INPUTS = 5 }; // of one node; Slice has so many

bool is_product(OpId op) {
    return op == OP_MatMul || op == OP_Gemm || op == OP_Conv || op == OP_ConvTranspose || op == OP_Einsum ||
           op == OP_MatMulInteger || op == OP_ConvInteger;
}

// Normalizations, attention and the like are fused kernels already.
static bool is_primitive(OpId op) {
    static const OpId OTHERS[] = {OP_Softmax,
                                  OP_LogSoftmax,
                                  OP_Concat,
                                  OP_Pad,
                                  OP_MaxPool,
                                  OP_AveragePool,
                                  OP_GlobalAveragePool,
                                  OP_GlobalMaxPool,
                                  OP_BatchNormalization,
                                  OP_CumSum,
                                  OP_Resize};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++)
        if (OTHERS[i] == op)
            return true;
    return is_product(op) ||
           op_has(op, TRAIT_ELEMENTWISE | TRAIT_MAPS | TRAIT_SELECTS | TRAIT_SET_OF_AXES | TRAIT_QUANTIZED);
}

// Such as a Gelu that the target has an operator for.
static bool is_declared_activation(const Viewer *viewer, const Node *node) {
    const DeclaredOp *op = viewer->rules->ops[node->op - OP_STANDARD_COUNT];
    return op->in_library && op->body && !op->internal && node->input_count && node->input_count <= 2 &&
           node->output_count == 1 &&
           type_equal(viewer->model, type_of(node_input(node, 0)), type_of(node->outputs[0]));
}

static bool is_typed(Value *value) {
    return !value || (type_of(value)->elem && type_of(value)->rank != RANK_UNKNOWN);
}

typedef struct {
    Dim known[4 * MAX_RANK];
    size_t count;
    bool has_new;
} Symbols;

static int64_t note_symbol(void *context, Dim symbol) {
    Symbols *symbols = context;
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->known[i] == symbol)
            return 1;
    if (symbols->count < COUNT_OF(symbols->known))
        symbols->known[symbols->count++] = symbol;
    symbols->has_new = true;
    return 1;
}

static void note_symbols(Model *model, Value *value, Symbols *symbols) {
    const Type *type = value ? type_of(value) : &(Type){0};
    for (int i = 0; i < type->rank; i++)
        dim_evaluate(model, type->dims[i], note_symbol, symbols);
    for (int i = 0; type->elements && i < type_small_count(model, type); i++)
        if (type->elements[i])
            dim_evaluate(model, type->elements[i], note_symbol, symbols);
}

static bool invents_sizes(Model *model, const Node *node) {
    Symbols symbols = {.count = 0};
    for (int i = 0; i < node->input_count; i++)
        note_symbols(model, node_input(node, i), &symbols);
    symbols.has_new = false;
    for (int i = 0; i < node->output_count; i++)
        note_symbols(model, node->outputs[i], &symbols);
    return symbols.has_new;
}

// Sizes that depend on data cannot be proved the same after a rewrite. Shape arithmetic costs next to
// nothing.
bool is_fusable(Viewer *viewer, Node *node) {
    bool fusable = node->schema && node->input_count <= MOST_INPUTS && !node->tags &&
                   (node->op < OP_STANDARD_COUNT ? is_primitive(node->op) && eval_has_kernel(node)
                                                 : is_declared_activation(viewer, node));
    for (int i = 0; fusable && i < node->input_count; i++)
        fusable = is_typed(node_input(node, i));
    for (int i = 0; fusable && i < node->output_count; i++)
        fusable = is_typed(node->outputs[i]) && !(node->outputs[i] && type_of(node->outputs[i])->elements);
    // In a function its scales would be unknown, and then it cannot be converted if the opset is raised.
    bool is_first_resize = fusable && node->op == OP_Resize && node->schema->since < 11;
    return fusable && !is_first_resize && !invents_sizes(viewer->model, node) && !why_unsayable(viewer, node);
}
