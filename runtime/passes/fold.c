// Constant folding: the walk, and the evaluation of nodes whose operands are all constant.
#include "passes/fold.h"

#include <sys/param.h>

#include "eval/constants.h"
#include "eval/eval.h"
#include "graph/attr.h"
#include "graph/constant.h"
#include "ops/traits.h"
#include "passes/passes.h"
#include "shape/shape.h"

// All folds of one walk together, unless the limit for a single one is higher still.
enum { TOTAL_GROWTH = 1 << 30 };

typedef struct {
    Model *model;
    Arena *scratch; // for one node
    size_t growth_limit, growth_left;
} Folder;

bool fold_into(Node *node, Value *replacement) {
    Value *output = node->outputs[0];
    if (!replacement->name)
        replacement->name = output->name;
    value_replace(output, replacement);
    node_remove(node);
    return true;
}

// Readers of `value` read the constant instead, under the same name.
static void fold_value(Value *value, Value *constant) {
    constant->name = value->name;
    value_replace(value, constant);
}

static bool operands_are_constant(const Node *node) {
    for (int i = 0; i < node->input_count; i++)
        if (node_input(node, i) && !node_input(node, i)->constant)
            return false;
    return true;
}

// True for just one of a value's uses, so that an operand given twice counts once.
static bool is_last_reader(const Use *operand) {
    if (!operand->value || operand->value->uses != operand)
        return false;
    for_each_use(use, operand->value)
        if (use->node != operand->node)
            return false;
    return true;
}

static size_t bytes_released(const Node *node) {
    size_t bytes = 0;
    for (int i = 0; i < node->input_count; i++)
        if (is_last_reader(&node->inputs[i]))
            bytes += node_input(node, i)->constant->bytes;
    return bytes;
}

static size_t growth_allowed(const Folder *folder) {
    return MIN(folder->growth_limit, folder->growth_left);
}

// Removes the node, and frees the results of earlier folds that only it read.
static void retire(Node *node) {
    for (int i = 0; i < node->input_count; i++) {
        Value *operand = node_input(node, i);
        if (!operand)
            continue;
        node_set_input(node, i, NULL);
        constant_release(operand);
    }
    node_remove(node);
}

static bool fold_wholly(Folder *folder, Node *node) {
    if (!operands_are_constant(node) || !eval_has_kernel(node) || op_has(node->op, TRAIT_QUANTIZED))
        return false;
    if (node->op == OP_Identity) // exporters share a weight this way, and it should stay shared
        return fold_into(node, node_input(node, 0));
    arena_reset(folder->scratch);
    Value **results = NEW_ARRAY(folder->scratch, Value *, (size_t)node->output_count);
    size_t released = bytes_released(node);
    if (!eval_is_affordable(node) || !eval_constants(node, results, released + growth_allowed(folder), 1))
        return false;
    folder->growth_left += released;
    for (int i = 0; i < node->output_count; i++) {
        if (!results[i])
            continue;
        folder->growth_left -= results[i]->constant->bytes;
        fold_value(node->outputs[i], results[i]);
        constant_release(results[i]);
    }
    retire(node);
    return true;
}

// Inference follows the contents of small integer tensors, such as the static part of a shape.
static bool fold_known_elements(Folder *folder, Value *value) {
    const Type *type = type_of(value);
    if (!type->elements || type->rank < 0 || !(elem_is_integer(type->elem) || type->elem == ELEM_BOOL))
        return false;
    arena_reset(folder->scratch);
    int64_t *dims = NEW_ARRAY(folder->scratch, int64_t, (size_t)type->rank);
    for (int i = 0; i < type->rank; i++)
        if (!dim_static(folder->model, type->dims[i], &dims[i]))
            return false;
    Tensor *tensor = tensor_new(folder->scratch, type->elem, type->rank, dims);
    if (!tensor || tensor->bytes > growth_allowed(folder))
        return false;
    for (size_t i = 0; i < tensor->count; i++) {
        int64_t element;
        if (!dim_static(folder->model, type->elements[i], &element))
            return false;
        tensor_set_int(tensor, i, element);
    }
    Tensor *kept = tensor_reshaped(folder->model->arena, tensor, tensor->rank, dims);
    kept->data = arena_copy(folder->model->arena, tensor->data, tensor->bytes, 1);
    fold_value(value, graph_constant(value->graph, kept));
    return true;
}

static bool fold_known_outputs(Folder *folder, Node *node) {
    bool changed = false;
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i] && node->outputs[i]->uses)
            changed |= fold_known_elements(folder, node->outputs[i]);
    if (changed && !node_is_used(node))
        node_remove(node);
    return changed;
}

// CastLike reads only the type of its second operand, which a constant has as well.
static void settle_operand_type(Folder *folder, Node *node) {
    if (node->op != OP_CastLike || !node_input(node, 0)->constant || node_input(node, 1)->constant)
        return;
    ElemType elem = type_of(node_input(node, 1))->elem;
    if (elem_is_plain(elem) && elem_is_plain(node_input(node, 0)->constant->elem))
        node_set_input(node, 1, graph_constant(node->graph, tensor_of_number(folder->model->arena, elem, 0)));
}

static bool fold_node(Folder *folder, Node *node) {
    if (!node_is_used(node)) {
        infer_node(node, false);
        return false;
    }
    settle_operand_type(folder, node);
    if (fold_branch(node) || fold_wholly(folder, node))
        return true;
    infer_node(node, !node->graph->owner);
    return node_is_pure(node) && (fold_known_outputs(folder, node) || fold_sequence(node));
}

static size_t fold_graph(Folder *folder, Graph *graph);

static size_t fold_subgraphs(Folder *folder, Node *node) {
    size_t changes = 0;
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(node, i)); i++)
        changes += fold_graph(folder, inner);
    if (changes)
        infer_node(node, false);
    return changes;
}

static size_t fold_graph(Folder *folder, Graph *graph) {
    size_t changes = 0;
    for (Node *node = graph->first; node;) {
        Node *previous = node->prev;
        if (fold_node(folder, node)) {
            changes++;
            node = previous ? previous->next : graph->first;
        } else {
            changes += fold_subgraphs(folder, node);
            node = node->next;
        }
    }
    return changes;
}

size_t fold_constants(Graph *graph, size_t growth_limit) {
    Model *model = graph->model;
    Folder folder = {.model = model, .scratch = arena_new(model->arena)};
    folder.growth_limit = MIN(growth_limit, SIZE_MAX / 4);
    folder.growth_left = folder.growth_limit > TOTAL_GROWTH ? folder.growth_limit : TOTAL_GROWTH;
    size_t changes = fold_graph(&folder, graph);
    arena_free(folder.scratch);
    return changes;
}
