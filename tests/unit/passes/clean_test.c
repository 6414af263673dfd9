#include <criterion/criterion.h>
#include <sys/mman.h>
#include <unistd.h>

#include "graph/attr.h"
#include "passes/passes.h"
#include "shape/shape.h"

static Model *model;
static Graph *graph;
static Value *x, *y;

static void start(void) {
    model = model_new(arena_new(NULL));
    shapes_start(model, NULL, NULL);
    graph = model->graph;
    x = graph_add_input(graph, "x");
    y = graph_add_input(graph, "y");
}
static void finish(void) {
    arena_free(model->arena);
}

static Value *add(Graph *scope, OpId op, Value *a, Value *b) {
    return node_add(scope->sink, op, 17, (Value *[]){a, b}, b ? 2 : 1, NULL, 0)->outputs[0];
}

static void finish_with(Graph *scope, Value *a, Value *b) {
    graph_set_output_count(scope, b ? 2 : 1);
    for (int i = 0; i < scope->sink->input_count; i++)
        node_set_input(scope->sink, i, i ? b : a);
}

static Node *add_if(void) {
    Node *node = add(graph, OP_If, y, NULL)->producer;
    node_set_attr(node, (Attr){.name = "then_branch", .kind = ATTR_GRAPH, .graph = graph_new(model, node)});
    node_set_attr(node, (Attr){.name = "else_branch", .kind = ATTR_GRAPH, .graph = graph_new(model, node)});
    cr_assert(node_bind(node));
    return node;
}

// Zeros but for the last element.
static Value *weights(ElemType elem, int64_t count, int64_t last) {
    Tensor *tensor = tensor_new(model->arena, elem, 1, &count);
    tensor_set_int(tensor, (size_t)count - 1, last);
    return graph_constant(graph, tensor);
}

static const Tensor *output(int index) {
    return node_input(graph->sink, index)->constant;
}

TestSuite(clean, .init = start, .fini = finish, .timeout = 60);

Test(clean, a_value_captured_only_by_dead_code_is_dead) {
    Value *captured = add(graph, OP_Neg, x, NULL);
    Node *branch = add_if();
    add(node_subgraph(branch, 0), OP_Relu, captured, NULL);
    finish_with(graph, branch->outputs[0], NULL);
    cr_assert_eq(remove_dead_nodes(graph), 2);
    cr_assert(graph->first == branch && !node_subgraph(branch, 0)->first);
}

Test(clean, operand_order_matters_unless_the_operator_commutes) {
    add(graph, OP_Add, x, y);
    add(graph, OP_Add, y, x);
    cr_assert_eq(merge_common_subexpressions(graph), 1);
    add(graph, OP_Sub, x, y);
    add(graph, OP_Sub, y, x);
    cr_assert_eq(merge_common_subexpressions(graph), 0);
}

Test(clean, a_stated_default_merges_with_an_absent_one) {
    add(graph, OP_Softmax, x, NULL);
    node_set_attr(add(graph, OP_Softmax, x, NULL)->producer, attr_of_int("axis", 0));
    node_set_attr(add(graph, OP_Softmax, x, NULL)->producer, attr_of_int("axis", -1));
    cr_assert_eq(merge_common_subexpressions(graph), 1);
    cr_assert_eq(node_int(graph->last, "axis", 9), 0);
}

Test(clean, a_branch_sees_earlier_outer_nodes_and_nothing_else) {
    Value *earlier = add(graph, OP_Neg, x, NULL);
    Node *branch = add_if();
    for (int i = 0; i < 2; i++) {
        Graph *inner = node_subgraph(branch, i);
        Value *negated = add(inner, OP_Neg, x, NULL);
        finish_with(inner, add(inner, OP_Relu, negated, NULL), NULL);
    }
    add(graph, OP_Relu, earlier, NULL);
    cr_assert_eq(merge_common_subexpressions(graph), 2);
    for (int i = 0; i < 2; i++)
        cr_assert_eq(node_input(node_subgraph(branch, i)->first, 0), earlier);
}

Test(clean, constants_merge_only_when_type_and_every_byte_agree) {
    Value *first = weights(ELEM_INT32, 999, 1);
    Value *others[] = {weights(ELEM_INT32, 999, 2), weights(ELEM_UINT32, 999, 1),
                       weights(ELEM_INT32, 999, 1)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        add(graph, OP_Pow, first, others[i]);
    cr_assert_eq(merge_equal_constants(graph), 1);
    cr_assert_eq(node_input(graph->last, 1), first);
}

Test(clean, weights_that_differ_early_are_not_read_further) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_eq(mprotect(pages + page, page, PROT_NONE), 0);
    pages[0] = 1;
    Value *guarded = weights(ELEM_UINT8, 2 * (int64_t)page, 0);
    ((Tensor *)guarded->constant)->data = pages;
    add(graph, OP_Add, guarded, weights(ELEM_UINT8, 2 * (int64_t)page, 0));
    cr_assert_eq(merge_equal_constants(graph), 0);
    munmap(pages, 2 * page);
}

Test(clean, only_operands_that_die_pay_for_a_fold) {
    Value *w = weights(ELEM_FLOAT, 100, 3);
    finish_with(graph, add(graph, OP_Neg, w, NULL), w);
    cr_assert_eq(fold_constants(graph, 399), 0);
    cr_assert_eq(fold_constants(graph, 400), 1);
    finish_with(graph, add(graph, OP_Add, w, w), NULL);
    cr_assert_eq(fold_constants(graph, 0), 1);
    cr_assert_eq(tensor_float(output(0), 99), 6);
}

Test(clean, a_large_result_outlives_its_value_while_a_view_of_it_is_read) {
    Value *negated = add(graph, OP_Neg, weights(ELEM_FLOAT, 1 << 16, 3), NULL);
    Value *view = add(graph, OP_Flatten, negated, NULL), *twice = add(graph, OP_Add, negated, negated);
    finish_with(graph, view, add(graph, OP_Abs, twice, NULL));
    cr_assert_eq(fold_constants(graph, SIZE_MAX), 4);
    cr_assert_eq(tensor_float(output(0), 65535), -3);
    cr_assert_eq(tensor_float(output(1), 65535), 6);
}

Test(clean, a_long_chain_folds_in_one_walk) {
    Value *one = weights(ELEM_INT64, 1, 1), *total = one;
    for (int i = 0; i < 100000; i++)
        total = add(graph, OP_Add, total, one);
    total->name = "total";
    finish_with(graph, total, NULL);
    cr_assert_eq(fold_constants(graph, 8), 100000);
    cr_assert_eq(tensor_int(output(0), 0), 100001);
    cr_assert_str_eq(node_input(graph->sink, 0)->name, "total");
}
