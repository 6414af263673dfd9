#include <criterion/criterion.h>
#include <math.h>

#include "eval/eval.h"
#include "graph/attr.h"

static Model *model;
static size_t max_bytes;

static void start(void) {
    model = model_new(arena_new(NULL));
    max_bytes = 1 << 20;
}
static void finish(void) {
    arena_free(model->arena);
}

static const Tensor *integer(ElemType elem, int64_t value) {
    Tensor *tensor = tensor_new(model->arena, elem, 0, NULL);
    tensor_set_int(tensor, 0, value);
    return tensor;
}

static const Tensor *real(double value) {
    return tensor_of_number(model->arena, ELEM_FLOAT, value);
}

// NULL when the kernel declines.
static const Tensor *apply(OpId op, const Tensor *a, const Tensor *b, const Attr *attr) {
    Value *inputs[] = {graph_constant(model->graph, a), graph_constant(model->graph, b)};
    Node *node = node_add(model->graph->sink, op, 21, inputs, b ? 2 : 1, attr, attr != NULL);
    cr_assert(eval_has_kernel(node));
    const Tensor *output;
    EvalResult result = eval_node(model->arena, node, (const Tensor *[]){a, b}, &output,
                                  (EvalOptions){.max_bytes = max_bytes});
    return result.status == EVAL_DONE ? output : NULL;
}

static const Tensor *on_integers(OpId op, ElemType elem, int64_t a, int64_t b) {
    return apply(op, integer(elem, a), integer(elem, b), NULL);
}

static const Tensor *cast(const Tensor *x, ElemType to) {
    Attr attr = attr_of_int("to", to);
    return apply(OP_Cast, x, NULL, &attr);
}

TestSuite(eval, .init = start, .fini = finish, .timeout = 60);

Test(eval, integers_are_exact_in_64_bits) {
    cr_assert_eq(tensor_int(on_integers(OP_Add, ELEM_INT64, INT64_MAX - 2, 1), 0), INT64_MAX - 1);
    cr_assert_eq(tensor_int(on_integers(OP_Equal, ELEM_INT64, INT64_MAX, INT64_MAX - 1), 0), 0);
    cr_assert_eq(tensor_int(on_integers(OP_Div, ELEM_UINT64, -1, 2), 0), INT64_MAX);
    cr_assert_eq(tensor_int(on_integers(OP_Max, ELEM_UINT64, -1, 2), 0), -1);
}

Test(eval, division_truncates_and_mod_follows_the_divisor) {
    Attr fmod = attr_of_int("fmod", 1);
    cr_assert_eq(tensor_int(on_integers(OP_Div, ELEM_INT32, -7, 2), 0), -3);
    cr_assert_eq(tensor_int(on_integers(OP_Mod, ELEM_INT32, -7, 2), 0), 1);
    cr_assert_eq(tensor_int(apply(OP_Mod, integer(ELEM_INT32, -7), integer(ELEM_INT32, 2), &fmod), 0), -1);
}

Test(eval, undefined_division_is_declined) {
    cr_assert_null(on_integers(OP_Div, ELEM_INT64, 1, 0));
    cr_assert_null(on_integers(OP_Mod, ELEM_UINT8, 1, 0));
    cr_assert_null(on_integers(OP_Div, ELEM_INT64, INT64_MIN, -1));
    cr_assert_null(on_integers(OP_Mod, ELEM_INT32, INT32_MIN, -1));
}

Test(eval, a_float_must_fit_the_integer_it_is_cast_to) {
    cr_assert_eq(tensor_int(cast(real(-128.9), ELEM_INT8), 0), -128);
    cr_assert_eq(tensor_int(cast(real(-0.5), ELEM_UINT8), 0), 0);
    cr_assert_eq(tensor_int(cast(real(0.5), ELEM_BOOL), 0), 1);
    cr_assert_null(cast(real(128), ELEM_INT8));
    cr_assert_null(cast(real(-1), ELEM_UINT32));
    cr_assert_null(cast(real(0x1p63), ELEM_INT64));
    cr_assert_null(cast(real(NAN), ELEM_INT32));
}

Test(eval, bfloat16_rounds_to_even) {
    const Tensor *sum = apply(OP_Add, cast(real(256), ELEM_BFLOAT16), cast(real(3), ELEM_BFLOAT16), NULL);
    cr_assert_eq(tensor_float(sum, 0), 260);
}

Test(eval, operands_must_have_the_types_of_the_schema) {
    cr_assert_null(apply(OP_Add, real(1), integer(ELEM_INT64, 1), NULL));
    cr_assert_null(apply(OP_Sqrt, integer(ELEM_INT64, 4), NULL, NULL));
}

Test(eval, a_reshape_shares_its_data_but_counts_against_the_limit) {
    const Tensor *x = tensor_new(model->arena, ELEM_INT4, 2, (int64_t[]){4, 6});
    const Tensor *flat = tensor_of_ints(model->arena, &(int64_t){-1}, 1);
    max_bytes = 12;
    cr_assert_eq(apply(OP_Reshape, x, flat, NULL)->data, x->data);
    max_bytes = 11;
    cr_assert_null(apply(OP_Reshape, x, flat, NULL));
}

Test(eval, a_product_that_would_take_long_is_declined) {
    const Tensor *x = tensor_new(model->arena, ELEM_FLOAT, 2, (int64_t[]){1024, 1024});
    max_bytes = SIZE_MAX;
    cr_assert_null(apply(OP_MatMul, x, x, NULL));
    cr_assert_null(apply(OP_Gemm, x, x, NULL));
    cr_assert_not_null(apply(OP_MatMul, x, tensor_new(model->arena, ELEM_FLOAT, 1, x->dims), NULL));
}

static uint64_t state = 1;

static size_t below(size_t bound) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(state >> 33) % bound;
}

static int64_t any_number(void) {
    static const int64_t EXTREMES[] = {INT64_MIN, INT64_MAX, INT32_MIN, INT32_MAX, 1 << 24, (int64_t)1 << 40};
    return below(12) == 0 ? EXTREMES[below(COUNT_OF(EXTREMES))]
           : below(3)     ? (int64_t)below(3)
                          : (int64_t)below(9) - 4;
}

// The operands of one node lean towards one type, rank and size, or hardly any would be valid.
typedef struct {
    ElemType elem;
    int rank;
    int64_t size;
} Leaning;

// Shapes that chance hardly finds: a word for each operand, with a digit for each size.
static const char *const FITTING_SHAPES[OP_STANDARD_COUNT] = {
    [OP_AffineGrid] = "223 4",
    [OP_CausalConvWithState] = "123 212 2 121",
    [OP_GRU] = "212 132 131 16 1 111",
    [OP_GroupedMatMul] = "23 332 22 32",
    [OP_LSTM] = "212 142 141 18 1 111 111 13",
    [OP_NonMaxSuppression] = "134 123 1 1 1",
    [OP_QLinearConv] = "123 1 1 222 2 2 1 1 2",
    [OP_QLinearMatMul] = "23 1 1 32 2 2 1 1",
    [OP_RoiAlign] = "3133 24 2",
    [OP_RotaryEmbedding] = "1124 32 32 12",
};

// NULL if there is none.
static const char *fitting_shape(OpId op, int operand) {
    const char *word = FITTING_SHAPES[op];
    for (; word && operand--; word = word ? word + 1 : NULL)
        word = strchr(word, ' ');
    return word;
}

static const Tensor *any_tensor(ElemSet types, Leaning leaning, const char *shape) {
    ElemType elem = leaning.elem;
    for (int tries = 0; tries < 99 && !(types & ELEM_BIT(elem) && elem_bits(elem)); tries++)
        elem = (ElemType)below(ELEM_COUNT);
    int64_t dims[6];
    int rank = below(3) ? leaning.rank + (int)(below(3) == 0) : below(2) ? 1 : (int)below(COUNT_OF(dims));
    for (int i = 0; i < rank; i++)
        dims[i] = below(4) ? leaning.size : (int64_t)(below(2) ? 2 : below(5));
    if (rank > 1 && below(50) == 0) {
        dims[0] = (int64_t)1 << below(40);
        dims[1] = 0;
    }
    if (shape && below(20))
        for (rank = 0; shape[rank] > ' '; rank++)
            dims[rank] = shape[rank] - '0';
    Tensor *tensor = tensor_new(model->arena, elem_bits(elem) ? elem : ELEM_FLOAT, rank, dims);
    for (size_t i = 0; i < tensor->count; i++)
        tensor_set_int(tensor, i, any_number());
    return tensor;
}

static void set_any_attr(Node *node, const AttrSchema *schema, Leaning leaning) {
    static const char *const WORDS[] = {"LEFT",     "edge",      "reflect",    "wrap",  "add",
                                        "max",      "CRD",       "SAME_UPPER", "VALID", "ii",
                                        "i,i->...", "...a,a...", "a,,-"};
    int64_t list[8];
    for (size_t i = 0; i < COUNT_OF(list); i++)
        list[i] = any_number();
    Attr attr = {.name = schema->name, .kind = ATTR_TENSOR, .tensor = any_tensor(~0u, leaning, NULL)};
    if (schema->kind == ATTR_INT)
        attr = attr_of_int(schema->name, any_number());
    else if (schema->kind == ATTR_FLOAT)
        attr = attr_of_float(schema->name, (float)any_number());
    else if (schema->kind == ATTR_STRING)
        attr = attr_of_string(schema->name, WORDS[below(COUNT_OF(WORDS))]);
    else if (schema->kind == ATTR_INTS)
        attr = attr_of_ints(model->arena, schema->name, list, below(5));
    node_set_attr(node, attr);
}

enum { MAX_OPERANDS = 12 };

static Node *any_node(const OpSchema *schema, const Tensor **inputs) {
    Leaning leaning = {below(2) ? ELEM_FLOAT : (ElemType)below(ELEM_COUNT), (int)below(5),
                       (int64_t)below(2) + 1};
    int input_count = schema->min_inputs + (int)(below(2) * below(4));
    int output_count = schema->min_outputs + (int)(below(2) * below(3));
    Node *node = node_new(model->graph, NULL, model_operator_by_id(model, schema->op), schema->since,
                          input_count, output_count);
    for (int i = 0; i < input_count && schema_input(schema, i); i++) {
        inputs[i] = i >= schema->min_inputs && !below(3)
                        ? NULL
                        : any_tensor(schema_input(schema, i)->types, leaning, fitting_shape(schema->op, i));
        node_set_input(node, i, inputs[i] ? graph_constant(model->graph, inputs[i]) : NULL);
    }
    for (int i = 0; i < schema->attr_count; i++)
        if (schema->attrs[i].presence == ATTR_REQUIRED || !below(4))
            set_any_attr(node, &schema->attrs[i], leaning);
    node_bind(node);
    return node;
}

// Most of all this is for the sanitizers. That every kernel accepts something shows that it gets far enough.
Test(eval, random_nodes_are_declined_or_keep_to_the_limit) {
    for (OpId op = OP_RETURN + 1; op < OP_STANDARD_COUNT; op++) {
        int count, offered = 0, accepted = 0;
        const OpSchema *versions = standard_op_versions(op, &count);
        for (int round = 0; round < 1000 || (offered && accepted < 20 && round < 50000); round++) {
            const Tensor *inputs[MAX_OPERANDS], *outputs[MAX_OPERANDS];
            finish();
            start();
            Node *node = any_node(&versions[below((size_t)count)], inputs);
            offered += eval_has_kernel(node);
            size_t limit = 4096, bytes = 0;
            EvalOptions options = {.max_bytes = limit, .by_standard = below(2)};
            if (eval_node(model->arena, node, inputs, outputs, options).status != EVAL_DONE)
                continue;
            accepted++;
            for (int i = 0; i < node->output_count; i++)
                bytes += outputs[i] ? outputs[i]->bytes : 0;
            if (bytes > limit)
                cr_assert_fail("%s made %zu bytes", standard_op_name(op), bytes);
        }
        cr_expect(!offered || accepted, "%s accepted nothing", standard_op_name(op));
    }
}
