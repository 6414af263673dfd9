#include <criterion/criterion.h>
#include <math.h>

#include "graph/attr.h"
#include "ops/traits.h"

static Model *model;
static Graph *graph;
static Value *x;

static void start(void) {
    model = model_new(arena_new(NULL));
    graph = model->graph;
    x = graph_add_input(graph, "x");
}
static void finish(void) {
    arena_free(model->arena);
}

static Node *unary(OpId op, int opset, Value *input) {
    return node_add(graph->sink, op, opset, &input, 1, NULL, 0);
}

TestSuite(graph, .init = start, .fini = finish, .timeout = 30);

Test(graph, sorting_puts_producers_first_and_finds_cycles) {
    Node *late = unary(OP_Relu, 17, x), *early = unary(OP_Neg, 17, x);
    node_set_input(late, 0, early->outputs[0]);
    cr_assert_null(graph_sort(graph));
    cr_assert(graph->first == early && graph->last == late && early->order < late->order);
    node_set_input(early, 0, late->outputs[0]);
    cr_assert_not_null(graph_sort(graph));
}

Test(graph, defaults_follow_the_opset) {
    cr_assert_eq(node_int(unary(OP_Softmax, 12, x), "axis", 9), 1);
    cr_assert_eq(node_int(unary(OP_Softmax, 13, x), "axis", 9), -1);
}

Test(graph, a_malformed_or_too_new_node_is_not_vouched_for) {
    cr_assert_eq(unary(OP_Add, 17, x)->op, OP_OTHER);
    cr_assert_eq(unary(OP_Relu, NEWEST_OPSET + 1, x)->op, OP_OTHER);
}

Test(graph, fresh_names_avoid_reserved_ones) {
    model_reserve_name(model, "a");
    model_reserve_name(model, "a_1");
    cr_assert_str_eq(model_fresh_name(model, "a"), "a_2");
}

Test(graph, half_floats_round_to_even_and_overflow) {
    double given[] = {2049, 2051, 65519, 65520, 0x1p-24, 0x1p-25};
    double held[] = {2048, 2052, 65504, INFINITY, 0x1p-24, 0};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        cr_assert_eq(tensor_float(tensor_of_number(model->arena, ELEM_FLOAT16, given[i]), 0), held[i]);
}

Test(graph, the_traits_know_which_operators_hold_graphs) {
    for (OpId op = 0; op < OP_STANDARD_COUNT; op++) {
        int count;
        const OpSchema *versions = standard_op_versions(op, &count);
        bool holds = false;
        for (const OpSchema *version = versions; count--; version++)
            for (int i = 0; i < version->attr_count; i++)
                holds |= version->attrs[i].kind == ATTR_GRAPH || version->attrs[i].kind == ATTR_GRAPHS;
        cr_assert_eq(op_has(op, TRAIT_HOLDS_GRAPHS), holds, "%s", holds ? versions->name : "one too many");
    }
}
