// Inference runs on whatever a file holds, so it is given every operator with random operands and attributes.
#include <criterion/criterion.h>
#include <stdlib.h>

#include "graph/attr.h"
#include "shape/shape.h"

typedef struct {
    Model *model;
    unsigned seed;
    Vec(Value *) values;
} Maker;

static int pick(Maker *maker, size_t count) {
    return rand_r(&maker->seed) % (int)count;
}

static int64_t random_number(Maker *maker) {
    static const int64_t ODD[] = {INT64_MIN, INT64_MIN + 1, INT32_MIN, -65, 64, INT32_MAX, INT64_MAX};
    return pick(maker, 8) ? pick(maker, 6) - 2 : ODD[pick(maker, COUNT_OF(ODD))];
}

static Tensor *random_tensor(Maker *maker) {
    static const ElemType ELEMS[] = {ELEM_INT64, ELEM_INT64, ELEM_INT64, ELEM_INT32, ELEM_FLOAT, ELEM_BOOL};
    int64_t dims[] = {pick(maker, 5), pick(maker, 3), pick(maker, 3)};
    int rank = pick(maker, 2) ? 1 : pick(maker, 4);
    Tensor *tensor = tensor_new(maker->model->arena, ELEMS[pick(maker, COUNT_OF(ELEMS))], rank, dims);
    for (size_t i = 0; i < tensor->count; i++)
        tensor_set_int(tensor, i, random_number(maker));
    return tensor;
}

static Value *random_input(Maker *maker) {
    static const char *const NAMES[] = {"a", "b", "c", NULL};
    Model *model = maker->model;
    Value *input = graph_add_input(model->graph, model_fresh_name(model, "x"));
    int rank = pick(maker, 12) ? pick(maker, 6) - 1 : 14 + pick(maker, 5);
    input->declared = NEW(model->arena, Declared);
    *input->declared = (Declared){.elem = pick(maker, 2) ? ELEM_FLOAT : ELEM_INT64,
                                  .rank = rank,
                                  .dims = NEW_ARRAY(model->arena, DeclaredDim, 20)};
    for (int i = 0; i < rank; i++) {
        int64_t size = random_number(maker);
        input->declared->dims[i] =
            size < 0 ? (DeclaredDim){-1, NAMES[pick(maker, 4)]} : (DeclaredDim){size, NULL};
    }
    return input;
}

static void add_random_attr(Maker *maker, Node *node, const AttrSchema *schema) {
    static const char *const TEXTS[] = {"SAME_UPPER", "VALID",         "ij,jk->ik",
                                        "...i,...i",  "i...i...->...", "\xff,->"};
    int64_t numbers[8];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = random_number(maker);
    if (schema->kind == ATTR_INT)
        node_set_attr(node, attr_of_int(schema->name, numbers[0]));
    else if (schema->kind == ATTR_INTS)
        node_set_attr(node, attr_of_ints(maker->model->arena, schema->name, numbers, (size_t)pick(maker, 5)));
    else if (schema->kind == ATTR_STRING)
        node_set_attr(node, attr_of_string(schema->name, TEXTS[pick(maker, COUNT_OF(TEXTS))]));
    else if (schema->kind == ATTR_TENSOR)
        node_set_attr(node,
                      (Attr){.name = schema->name, .kind = ATTR_TENSOR, .tensor = random_tensor(maker)});
}

static Node *random_node(Maker *maker) {
    static const OpId COMMON[] = {OP_Shape,   OP_Slice,  OP_Concat, OP_Gather,
                                  OP_Reshape, OP_Expand, OP_Split,  OP_Div};
    Model *model = maker->model;
    OpId op = pick(maker, 2) ? COMMON[pick(maker, COUNT_OF(COMMON))]
                             : OP_Abs + pick(maker, OP_STANDARD_COUNT - OP_Abs);
    int count;
    const OpSchema *versions = standard_op_versions(op, &count),
                   *schema = &versions[pick(maker, (size_t)count)];
    int inputs =
        schema->min_inputs + pick(maker, (size_t)schema->input_count - (size_t)schema->min_inputs + 2);
    Node *node = node_new(model->graph, NULL, model_operator_by_id(model, op), schema->since,
                          schema_input(schema, inputs ? inputs - 1 : 0) ? inputs : schema->input_count,
                          schema->output_count + (op == OP_Split));
    for (int i = 0; i < node->input_count; i++)
        node_set_input(node, i,
                       pick(maker, i ? 2 : 8) ? maker->values.items[pick(maker, maker->values.count)]
                                              : graph_constant(model->graph, random_tensor(maker)));
    for (int i = 0; i < schema->attr_count; i++)
        if (schema->attrs[i].presence == ATTR_REQUIRED || !pick(maker, 3))
            add_random_attr(maker, node, &schema->attrs[i]);
    node_bind(node);
    return node;
}

static bool is_well_formed(Model *model, const Type *type) {
    for (int i = 0; i < type->rank; i++)
        if (!type->dims[i] || dim_is(model, type->dims[i], -1))
            return false;
    return type->rank >= RANK_UNKNOWN && (!type->elements || type_small_count(model, type) >= 0);
}

// Returns how many values got a shape.
static int run_round(unsigned round) {
    Maker maker = {.model = model_new(arena_new(NULL)), .seed = round};
    Model *model = maker.model;
    imports_set(model, &model->imports, "", 11 + pick(&maker, 8));
    shapes_start(model, NULL, NULL);
    for (int i = 0; i < 4; i++)
        vec_push(model->arena, &maker.values, random_input(&maker));
    int shaped = 0;
    for (int step = 0; step < 60; step++) {
        Node *node = random_node(&maker);
        infer_node(node, true);
        Value *output = node->outputs[0];
        if (!is_well_formed(model, &output->type))
            cr_assert_fail("round %u: %s", round, node->kind->name);
        if (output->type.rank == RANK_UNKNOWN)
            continue;
        shaped++;
        vec_push(model->arena, &maker.values, output);
        (void)value_is_finite(output);
        shape_compute(model->graph->sink, output->type.dims, output->type.rank, &output, 1);
    }
    shapes_declare(model);
    arena_free(model->arena);
    return shaped;
}

Test(invalid, any_operands_give_a_well_formed_type, .timeout = 120) {
    enum { ROUNDS = 4000 };
    long shaped = 0;
    for (unsigned round = 0; round < ROUNDS; round++)
        shaped += run_round(round);
    cr_assert_gt(shaped, ROUNDS * 10L);
}
