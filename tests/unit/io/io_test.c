#include <criterion/criterion.h>

#include "graph/attr.h"
#include "io/io.h"
#include "support/text.h"

static Arena *arena;
static Error error;

static void set_up(void) {
    error = (Error){arena = arena_new(NULL), NULL};
}

static void tear_down(void) {
    arena_free(arena);
}

TestSuite(io, .init = set_up, .fini = tear_down, .timeout = 30);

typedef struct {
    const void *data;
    size_t size;
} Bytes;

// x * [2, 3], given out as both "y" and "z", and x itself as "w". No value but the input has a name.
static Model *built_model(void) {
    Model *model = model_new(arena);
    model->ir_version = 8;
    Graph *graph = model->graph;
    Value *inputs[] = {graph_add_input(graph, "x"),
                       graph_constant(graph, tensor_of_ints(arena, (int64_t[]){2, 3}, 2))};
    Value *product = node_add(graph->sink, OP_Mul, 17, inputs, 2, NULL, 0)->outputs[0];
    graph_set_output_count(graph, 3);
    for (int i = 0; i < 3; i++) {
        node_set_input(graph->sink, i, i < 2 ? product : inputs[0]);
        graph->ports[i].name = (const char *[]){"y", "z", "w"}[i];
    }
    return model;
}

static Bytes written(Model *model) {
    Bytes bytes;
    cr_assert(model_write_memory(model, &bytes.data, &bytes.size, &error), "%s", error.message);
    return bytes;
}

static Model *read_back(Bytes bytes) {
    Model *model = model_new(arena);
    cr_assert(model_read_memory(model, bytes.data, bytes.size, NULL, &error), "%s", error.message);
    return model;
}

Test(io, outputs_get_their_names_by_renaming_or_by_identity) {
    Model *model = read_back(written(built_model()));
    const Node *sink = model->graph->sink, *product = model->graph->first;
    cr_assert_eq(imports_version(&model->imports, ""), 17);
    cr_assert_eq(product->op, OP_Mul);
    cr_assert_eq(tensor_int(node_input(product, 1)->constant, 1), 3);
    cr_assert_eq(node_input(sink, 0), product->outputs[0]);
    for (int i = 0; i < 3; i++)
        cr_assert_str_eq(node_input(sink, i)->name, ((const char *[]){"y", "z", "w"})[i]);
    cr_assert_eq(node_input(node_input(sink, 1)->producer, 0), product->outputs[0]);
    cr_assert_eq(node_input(node_input(sink, 2)->producer, 0), model->graph->inputs.items[0]);
}

Test(io, a_value_gives_way_to_the_output_that_has_its_name) {
    Model *model = built_model();
    Node *dead = node_add(model->graph->first, OP_Neg, 17, model->graph->inputs.items, 1, NULL, 0);
    dead->outputs[0]->name = "y";
    model = read_back(written(model));
    cr_assert_eq(node_input(model->graph->sink, 0)->producer->op, OP_Mul);
    cr_assert_str_neq(model->graph->first->outputs[0]->name, "y");
}

Test(io, writing_what_was_read_gives_the_same_bytes) {
    Bytes first = written(built_model()), second = written(read_back(first));
    cr_assert_eq(first.size, second.size);
    cr_assert_arr_eq(first.data, second.data, first.size);
}

Test(io, every_truncation_is_refused) {
    Bytes whole = written(built_model());
    for (size_t size = 0; size < whole.size; size++) {
        error.message = NULL;
        cr_assert_not(
            model_read_memory(model_new(arena), arena_copy(arena, whole.data, size, 1), size, NULL, &error));
        cr_assert_not_null(error.message);
    }
}

Test(io, any_changed_bit_is_refused_or_written_back_readable) {
    Bytes whole = written(built_model());
    size_t accepted = 0;
    for (size_t bit = 0; bit < whole.size * 8; bit++) {
        uint8_t *changed = arena_copy(arena, whole.data, whole.size, 1);
        changed[bit / 8] ^= 1 << bit % 8;
        Model *model = model_new(arena);
        if (model_read_memory(model, changed, whole.size, NULL, &(Error){arena, NULL}))
            accepted += read_back(written(model)) != NULL;
    }
    cr_assert(accepted > 0 && accepted < whole.size * 8);
}

Test(io, an_older_ir_version_is_refused_for_a_type_that_it_lacks) {
    Model *model = built_model();
    model->ir_version = 13;
    node_set_input(model->graph->first, 1,
                   graph_constant(model->graph, tensor_new(arena, ELEM_INT4, 0, NULL)));
    cr_assert(ir_lower(model, 10, &error));
    cr_assert_not(ir_lower(model, 9, &error));
    cr_assert(strstr(error.message, "int4 needs version 10"));
    cr_assert_eq(model->ir_version, 10);
}
