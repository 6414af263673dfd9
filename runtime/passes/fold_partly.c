// Partial evaluation: nodes that can go, or be simpler, though not all of their operands are constant.
#include "passes/fold.h"

#include "graph/attr.h"
#include "shape/shape.h"

static Graph *branch_taken(const Node *node) {
    const Tensor *condition = node->op == OP_If ? node_input(node, 0)->constant : NULL;
    if (!condition || condition->elem != ELEM_BOOL || condition->count != 1)
        return NULL;
    Graph *branch = node_attr(node, tensor_int(condition, 0) ? "then_branch" : "else_branch")->graph;
    if (branch->inputs.count || branch->sink->input_count != node->output_count)
        return NULL;
    for (int i = 0; i < node->output_count; i++)
        if (!node_input(branch->sink, i))
            return NULL;
    return branch;
}

bool fold_branch(Node *node) {
    Graph *branch = branch_taken(node);
    if (!branch)
        return false;
    while (branch->first) {
        // A node's name had to be unique only within the branch.
        if (branch->first->name)
            branch->first->name = model_fresh_name(branch->model, branch->first->name);
        node_move(branch->first, node->graph, node);
    }
    for (int i = 0; i < node->output_count; i++)
        value_replace(node->outputs[i], node_input(branch->sink, i));
    node_remove(node);
    return true;
}

static bool keeps_type(const Node *node) {
    return type_equal(node->graph->model, type_of(node_input(node, 0)), type_of(node->outputs[0]));
}

// True as well for a list that is absent.
static bool all_equal(const Node *node, const char *name, int64_t wanted) {
    Ints list;
    if (node_ints(node, name, &list) == ARGUMENT_UNKNOWN)
        return false;
    for (int i = 0; i < list.count; i++)
        if (list.items[i] != wanted)
            return false;
    return true;
}

static bool changes_nothing(const Node *node) {
    switch (node->op) {
    case OP_Cast: {
        // A cast between equal 8-bit floats may still saturate.
        ElemType from = type_of(node_input(node, 0))->elem;
        return elem_is_plain(from) && node_int(node, "to", ELEM_UNKNOWN) == from;
    }
    case OP_Concat:
        return node->input_count == 1;
    case OP_Split:
        return node->output_count == 1;
    case OP_Expand:
    case OP_Flatten:
    case OP_Reshape:
    case OP_Squeeze:
    case OP_Tile:
        return keeps_type(node);
    case OP_Slice:
        return all_equal(node, "steps", 1) && keeps_type(node);
    case OP_Pad:
        return node->schema->since > 1 && all_equal(node, "pads", 0);
    default:
        return false;
    }
}

static bool name_target_type(Node *node) {
    ElemType to = type_of(node_input(node, 1))->elem;
    if (to == ELEM_UNKNOWN)
        return false;
    node->kind = model_operator_by_id(node->graph->model, OP_Cast);
    node_resize_inputs(node, 1);
    node_set_attr(node, attr_of_int("to", to));
    node_bind(node);
    return true;
}

// The node stays as long as its mask is read.
static bool bypass_dropout(Node *node) {
    if (!node->outputs[0]->uses)
        return false;
    value_replace(node->outputs[0], node_input(node, 0));
    if (!node_is_used(node))
        node_remove(node);
    return true;
}

static bool is_empty_along(Value *value, int64_t axis) {
    const Type *type = type_of(value);
    int64_t size;
    return type->rank > 0 && axis >= -type->rank && axis < type->rank &&
           dim_static(value->graph->model, type->dims[axis < 0 ? axis + type->rank : axis], &size) &&
           size == 0;
}

static bool drop_empty_operands(Node *node) {
    int64_t axis = node_int(node, "axis", 1);
    int kept = 0;
    for (int i = 0; i < node->input_count; i++) {
        if (is_empty_along(node_input(node, i), axis))
            continue;
        if (kept < i)
            node_set_input(node, kept, node_input(node, i));
        kept++;
    }
    if (kept == node->input_count)
        return false;
    node_resize_inputs(node, kept ? kept : 1);
    return true;
}

bool fold_partly(Node *node) {
    if (changes_nothing(node))
        return fold_into(node, node_input(node, 0));
    switch (node->op) {
    case OP_CastLike:
        return name_target_type(node);
    case OP_Concat:
        return drop_empty_operands(node);
    case OP_Dropout:
        return bypass_dropout(node);
    default:
        return false;
    }
}
