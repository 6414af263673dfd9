// An If whose condition is constant gives way to the branch taken.
#include "passes/fold.h"

#include "graph/attr.h"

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
