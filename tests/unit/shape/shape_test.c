#include "shape/shape.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/attr.h"

static Model *model;
static Graph *graph;
static bool learn;

static void start(void) {
    model = model_new(arena_new(NULL));
    graph = model->graph;
    learn = true;
    imports_set(model, &model->imports, "", 17);
    shapes_start(model, NULL, NULL);
}

static void finish(void) {
    arena_free(model->arena);
}

// An input with a shape such as "batch,seq,32".
static Value *input(ElemType elem, const char *shape) {
    Value *value = graph_add_input(graph, model_fresh_name(model, "x"));
    Declared *declared = value->declared = NEW(model->arena, Declared);
    *declared = (Declared){.elem = elem, .dims = NEW_ARRAY(model->arena, DeclaredDim, 8)};
    char *rest = arena_strdup(model->arena, shape);
    for (const char *part; (part = strsep(&rest, ","));)
        declared->dims[declared->rank++] =
            isdigit(*part) ? (DeclaredDim){strtol(part, NULL, 10), NULL} : (DeclaredDim){-1, part};
    return value;
}

static Value *add(OpId op, const Attr *attr, Value *const *inputs, size_t count) {
    Node *node = node_add(graph->sink, op, 17, inputs, (int)count, attr, attr != NULL);
    cr_assert_eq(node->op, op);
    infer_node(node, learn);
    return node->outputs[0];
}

#define LIST(T, ...) (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}) / sizeof(T)
#define OP(name, ...) add(OP_##name, NULL, LIST(Value *, __VA_ARGS__))
#define WITH(attr, value, name, ...)                                                                         \
    add(OP_##name, (Attr[]){attr_of_int(attr, value)}, LIST(Value *, __VA_ARGS__))
#define INTS(...) graph_constant(graph, tensor_of_ints(model->arena, LIST(int64_t, __VA_ARGS__)))
#define NUMBER(elem, value) graph_constant(graph, tensor_of_number(model->arena, elem, value))
#define FLOAT(value) NUMBER(ELEM_FLOAT, value)
#define INT(value) NUMBER(ELEM_INT64, value)
#define assert_type(value, text) cr_assert_str_eq(type_text(model, model->arena, type_of(value)), text)

static int node_count(void) {
    int count = 0;
    for_each_node(node, graph)
        count++;
    return count;
}

TestSuite(shape, .init = start, .fini = finish, .timeout = 30);

Test(shape, a_tentative_node_teaches_nothing) {
    Value *left = input(ELEM_FLOAT, "m,k"), *right = input(ELEM_FLOAT, "j,n");
    learn = false;
    assert_type(OP(MatMul, left, right), "float[m,n]");
    OP(Reshape, left, INTS(0, -1));
    assert_type(right, "float[j,n]");
    cr_assert_not(dim_at_least(model, type_of(left)->dims[0], 1));
    learn = true;
    OP(MatMul, left, right);
    assert_type(right, "float[k,n]");
}

Test(shape, inferring_again_keeps_fresh_symbols) {
    Value *found = OP(NonZero, input(ELEM_FLOAT, "n"));
    Type before = *type_of(found);
    infer_graph(graph);
    cr_assert(type_equal(model, &before, type_of(found)));
}

Test(shape, a_reshape_target_copies_and_infers) {
    Value *x = input(ELEM_FLOAT, "batch,seq,32"), *heads = input(ELEM_FLOAT, "batch,seq,4,8");
    Value *rows = OP(Reshape, x, INTS(-1, 32));
    int64_t target[4];
    cr_assert(shape_reshape_target(model, type_of(x), type_of(heads), target));
    cr_assert_arr_eq(target, ((int64_t[]){0, 0, 4, 8}), sizeof target);
    cr_assert(shape_reshape_target(model, type_of(heads), type_of(rows), target));
    cr_assert(target[0] == -1 && target[1] == 32);
    cr_assert_not(shape_reshape_target(model, type_of(rows), type_of(x), target));
}

Test(shape, minus_one_needs_the_other_sizes_positive) {
    Value *grouped = input(ELEM_FLOAT, "batch,2,2,past"), *merged = input(ELEM_FLOAT, "batch,4,past");
    int64_t target[3];
    cr_assert_not(shape_reshape_target(model, type_of(grouped), type_of(merged), target));
    OP(Reshape, grouped, INTS(0, -1));
    cr_assert(shape_reshape_target(model, type_of(grouped), type_of(merged), target));
    cr_assert_arr_eq(target, ((int64_t[]){0, 4, -1}), sizeof target);
}

Test(shape, computed_sizes_are_shared_but_never_read_too_early) {
    Value *x = input(ELEM_FLOAT, "batch,seq"), *early = OP(Relu, x), *late = OP(Relu, early);
    Dim dims[] = {type_of(x)->dims[1], dim_constant(model, 3)};
    Value *first = shape_compute(late->producer, dims, 2, NULL, 0);
    cr_assert(dim_equal(model, first->type.elements[0], dims[0]) &&
              dim_is(model, first->type.elements[1], 3));
    cr_assert_eq(shape_compute(late->producer, dims, 2, NULL, 0), first);
    cr_assert_eq(shape_compute(graph->sink, dims, 2, NULL, 0), first);
    cr_assert_eq(node_count(), 4);

    Value *second = shape_compute(early->producer, dims, 2, NULL, 0);
    cr_assert(second != first && second->producer->next == early->producer);
    node_remove(second->producer);
    cr_assert_not_null(shape_compute(early->producer, dims, 2, NULL, 0)->producer->graph);
}

Test(shape, a_size_that_inputs_lack_needs_a_source) {
    Value *x = input(ELEM_FLOAT, "n"), *found = OP(NonZero, x);
    Dim dims[] = {type_of(x)->dims[0], type_of(found)->dims[1]};
    cr_assert_null(shape_compute(graph->sink, dims, 2, NULL, 0));
    cr_assert_null(shape_compute(found->producer, dims, 2, &found, 1));
    cr_assert_eq(node_count(), 1);
    cr_assert(dim_equal(model, shape_compute(graph->sink, dims, 2, &found, 1)->type.elements[1], dims[1]));
}

Test(shape, masks_are_finite_unless_they_can_overflow) {
    Value *mask = input(ELEM_INT64, "n"), *data = input(ELEM_FLOAT, "n");
    Value *inverted = OP(Sub, FLOAT(1), WITH("to", ELEM_FLOAT, Cast, mask));
    Value *hidden = WITH("to", ELEM_BOOL, Cast, inverted),
          *filled = OP(Where, hidden, FLOAT(-FLT_MAX), inverted);
    cr_assert(value_is_finite(filled));
    cr_assert(value_is_finite(OP(Mul, inverted, FLOAT(-10000))));
    cr_assert(value_is_finite(OP(Mul, WITH("to", ELEM_FLOAT, Cast, hidden), FLOAT(-FLT_MAX))));
    cr_assert_not(value_is_finite(OP(Mul, inverted, FLOAT(-FLT_MAX))));
    cr_assert_not(value_is_finite(OP(Add, filled, filled)));
    cr_assert_not(value_is_finite(WITH("to", ELEM_FLOAT16, Cast, filled)));
    cr_assert_not(value_is_finite(OP(Where, hidden, FLOAT(-INFINITY), FLOAT(0))));
    cr_assert_not(value_is_finite(OP(Where, hidden, FLOAT(NAN), FLOAT(0))));
    cr_assert_not(value_is_finite(OP(Clip, data, FLOAT(0), FLOAT(1))));
}

Test(shape, positions_are_nonnegative_and_ids_are_not) {
    Value *ids = input(ELEM_INT64, "batch,seq"), *length = OP(Gather, OP(Shape, ids), INT(1));
    cr_assert(value_is_nonnegative(OP(Add, OP(Range, length, OP(Add, length, length), INT(1)), INT(2))));
    cr_assert(value_is_nonnegative(OP(Expand, INTS(0), OP(Shape, ids))));
    cr_assert(value_is_nonnegative(OP(Max, ids, INT(0))));
    cr_assert_not(value_is_nonnegative(OP(Add, OP(Max, ids, INT(0)), INT(1))));
    cr_assert_not(value_is_nonnegative(ids));
    cr_assert_not(value_is_nonnegative(OP(Abs, ids)));
    cr_assert_not(value_is_nonnegative(OP(Range, OP(Sub, length, INT(1)), length, INT(1))));
    cr_assert_not(value_is_nonnegative(WITH("to", ELEM_INT8, Cast, length)));
}

Test(shape, a_question_about_a_deep_graph_ends) {
    Value *sum = FLOAT(1);
    for (int i = 0; i < 100000; i++)
        sum = OP(Add, sum, sum);
    cr_assert_not(value_is_finite(sum));
}
