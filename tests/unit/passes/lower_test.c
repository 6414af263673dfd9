#include <criterion/criterion.h>

#include "graph/attr.h"
#include "passes/passes.h"
#include "shape/shape.h"

static Model *model;

static void start(void) {
    model = model_new(arena_new(NULL));
    shapes_start(model, NULL, NULL);
    graph_set_output_count(model->graph, 0);
}
static void finish(void) {
    arena_free(model->arena);
}

// A matrix of some number of rows.
static Value *input(ElemType elem, int64_t columns) {
    Value *value = graph_add_input(model->graph, "x");
    DeclaredDim dims[] = {{-1, "rows"}, {columns, NULL}};
    value->declared = NEW(model->arena, Declared);
    *value->declared =
        (Declared){.elem = elem, .rank = 2, .dims = arena_copy(model->arena, dims, 1, sizeof dims)};
    return value;
}

static Value *list(int64_t first, int64_t second, size_t count) {
    return graph_constant(model->graph, tensor_of_ints(model->arena, (int64_t[]){first, second}, count));
}

static Node *add(OpId op, int opset, Value *a, Value *b, Attr attr) {
    Node *node =
        node_add(model->graph->sink, op, opset, (Value *[]){a, b}, b ? 2 : 1, &attr, attr.name != NULL);
    infer_node(node, true);
    return node;
}

static void assert_refused(Node *node, int opset, const char *words) {
    Node before = *node;
    cr_assert_not(opset_lower_node(node, opset));
    const char *cause = opset_lowering_obstacle(node, opset);
    cr_assert(strstr(cause, words), "%s", cause);
    cr_assert(node->opset == before.opset && node->schema == before.schema &&
              node->input_count == before.input_count && node->attr_count == before.attr_count);
}

TestSuite(lower, .init = start, .fini = finish, .timeout = 60);

Test(lower, constant_axes_become_an_attribute) {
    Value *axes = list(-1, 0, 1);
    Node *node = add(OP_ReduceMax, 20, input(ELEM_FLOAT, 4), axes, attr_of_int("noop_with_empty_axes", 1));
    cr_assert(opset_lower_node(node, 13));
    cr_assert(node->op == OP_ReduceMax && node->opset == 13 && node->input_count == 1 && !axes->uses);
    cr_assert(node->attr_count == 1 && node_attr(node, "axes")->ints[0] == -1);
}

Test(lower, a_late_refusal_undoes_the_earlier_steps) {
    assert_refused(add(OP_ReduceMax, 20, input(ELEM_BOOL, 4), list(1, 0, 1), (Attr){0}), 13,
                   "cannot be bool");
}

Test(lower, what_the_older_version_cannot_say_is_refused) {
    Value *x = input(ELEM_FLOAT, 4);
    assert_refused(add(OP_ReduceMean, 18, x, input(ELEM_INT64, 1), (Attr){0}), 17,
                   "'axes' must be a constant");
    assert_refused(add(OP_ReduceMean, 18, x, NULL, attr_of_int("noop_with_empty_axes", 1)), 17,
                   "noop_with_empty_axes");
    assert_refused(add(OP_Gelu, 22, x, NULL, (Attr){0}), 19, "needs opset 20");
    assert_refused(add(OP_Shape, 21, x, NULL, attr_of_int("start", 1)), 14, "'start' needs opset 15");
    assert_refused(add(OP_Mod, 28, x, x, (Attr){0}), 27, "fmod=0");
    assert_refused(add(OP_Softmax, 18, x, NULL, (Attr){0}), 12, "below opset 13");
    assert_refused(add(OP_Relu, 14, graph_add_input(model->graph, "untyped"), NULL, (Attr){0}), 13,
                   "not known");
}

Test(lower, allowzero_goes_only_where_it_is_idle) {
    Value *x = input(ELEM_FLOAT, 4);
    cr_assert(opset_lower_node(add(OP_Reshape, 21, x, list(-1, 2, 2), attr_of_int("allowzero", 1)), 13));
    assert_refused(add(OP_Reshape, 21, x, list(7, 0, 2), attr_of_int("allowzero", 1)), 13, "allowzero");
}

Test(lower, a_sequence_is_told_from_a_tensor) {
    Value *sequence = add(OP_SequenceConstruct, 21, input(ELEM_FLOAT, 4), NULL, (Attr){0})->outputs[0];
    Node *node = add(OP_Identity, 21, sequence, NULL, (Attr){0});
    assert_refused(node, 13, "sequence");
    cr_assert(opset_lower_node(node, 14));
}

Test(lower, a_lowered_import_rises_only_as_far_as_a_node_needs) {
    Error error = {model->arena, NULL};
    Value *x = input(ELEM_FLOAT, 4);
    Node *mean = add(OP_ReduceMean, 21, x, list(1, 0, 1), (Attr){0}), *sum = add(OP_Add, 21, x, x, (Attr){0});
    imports_set(model, &model->imports, "", 13);
    cr_assert(opset_lower_node(mean, 13) && opset_settle(model, &error));
    cr_assert(imports_version(&model->imports, "") == 14 && mean->opset == 14 && sum->opset == 14);
}
