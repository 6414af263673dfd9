// Products, reductions, attention and recurrent layers.
#include <ctype.h>
#include <string.h>

#include "shape/infer.h"

static void matmul(Inference *in) {
    Shape a, b;
    if (!infer_input_shape(in, 0, &a) ||
        !infer_input_shape(in, in->node->op == OP_QLinearMatMul ? 3 : 1, &b) || !a.rank || !b.rank)
        return;
    int rows = a.rank > 1, columns = b.rank > 1;
    infer_same(in, a.dims[a.rank - 1], b.dims[b.rank - 1 - columns]);
    Shape shape = a;
    shape.rank -= 1 + rows;
    infer_broadcast(in, &shape, b.dims, b.rank - 1 - columns);
    infer_append(&shape, a.dims + a.rank - 1 - rows, rows);
    infer_append(&shape, b.dims + b.rank - 1, columns);
    infer_set_shape(in, 0, &shape);
}

// NULL unless the input has that rank.
static Dim dim_of(const Inference *in, int index, int rank, int axis) {
    const Type *type = infer_input(in, index);
    return type->rank == rank ? type->dims[axis] : NULL;
}

// From opset 29 on, A may have any rank.
static void gemm(Inference *in) {
    Shape shape = {2, {dim_of(in, 0, 2, 0), dim_of(in, 0, 2, 1)}};
    if (in->node->schema->since >= 29 && (!infer_input_shape(in, 0, &shape) || !shape.rank))
        return;
    int trans_b = node_int(in->node, "transB", 0) != 0;
    Dim *last = &shape.dims[shape.rank - 1], inner = *last;
    if (node_int(in->node, "transA", 0) && shape.rank > 1) {
        inner = last[-1];
        last[-1] = *last;
    }
    infer_same(in, inner, dim_of(in, 1, 2, trans_b));
    *last = dim_of(in, 1, 2, !trans_b);
    infer_set_shape(in, 0, &shape);
}

static void grouped_matmul(Inference *in) {
    Dim width = dim_of(in, 1, 3, node_int(in->node, "transB", 0) ? 1 : 2);
    infer_set_shape(in, 0, &(Shape){3, {dim_of(in, 0, 2, 0), dim_of(in, 2, 2, 1), width}});
}

typedef struct {
    Dim sizes[128]; // by letter
    int uses[128];
    Shape ellipsis;
} Subscripts;

// Reads one operand's term, up to a comma or the arrow, and returns what follows; NULL if it does not fit.
static const char *einsum_operand(const Inference *in, int index, const char *term, Subscripts *subscripts) {
    Shape shape;
    const char *end = term + strcspn(term, ",-");
    if (!infer_input_shape(in, index, &shape))
        return NULL;
    int letters = 0, axis = 0;
    for (const char *c = term; c < end; c++)
        letters += *c != '.' && *c != ' ';
    for (const char *c = term; c < end; c++) {
        if (!strncmp(c, "...", 3) && axis <= letters && letters <= shape.rank) {
            infer_broadcast(in, &subscripts->ellipsis, shape.dims + axis, shape.rank - letters);
            axis += shape.rank - letters;
            c += 2;
        } else if (isascii(*c) && isalpha(*c) && axis < shape.rank) {
            Dim *size = &subscripts->sizes[(int)*c], own = shape.dims[axis++];
            *size = subscripts->uses[(int)*c]++ ? dim_broadcast(in->model, *size, own) : own;
        } else if (*c != ' ') {
            return NULL;
        }
    }
    return axis == shape.rank ? end : NULL;
}

static bool einsum_result(const char *term, const Subscripts *subscripts, Shape *shape) {
    for (const char *c = term; *c; c++) {
        if (!strncmp(c, "...", 3) &&
            infer_append(shape, subscripts->ellipsis.dims, subscripts->ellipsis.rank))
            c += 2;
        else if (*c != ' ' &&
                 !(isascii(*c) && isalpha(*c) && infer_append(shape, &subscripts->sizes[(int)*c], 1)))
            return false;
    }
    return true;
}

static void einsum(Inference *in) {
    Subscripts subscripts = {0};
    const char *rest = node_string(in->node, "equation", "");
    for (int i = 0; rest && i < in->node->input_count; i++)
        rest = i && *rest != ',' ? NULL : einsum_operand(in, i, rest + (i > 0), &subscripts);
    Shape shape = {0};
    if (!rest || (*rest && (strncmp(rest, "->", 2) || !einsum_result(rest + 2, &subscripts, &shape))))
        return;
    if (!*rest) {
        shape = subscripts.ellipsis;
        for (size_t letter = 0; letter < COUNT_OF(subscripts.uses); letter++)
            if (subscripts.uses[letter] == 1 && !infer_append(&shape, &subscripts.sizes[letter], 1))
                return;
    }
    infer_set_shape(in, 0, &shape);
}

static void set_reduced(Inference *in, const Shape *input, uint32_t mask) {
    Shape shape = {0};
    bool keep = node_int(in->node, "keepdims", 1);
    for (int i = 0; i < input->rank; i++)
        if (keep || !(mask >> i & 1))
            shape.dims[shape.rank++] = mask >> i & 1 ? dim_constant(in->model, 1) : input->dims[i];
    infer_set_shape(in, 0, &shape);
}

static void reduce(Inference *in) {
    Shape input;
    Ints axes;
    uint32_t mask;
    if (!infer_input_shape(in, 0, &input))
        return;
    if (infer_ints(in, "axes", &axes) == ARGUMENT_UNKNOWN) {
        infer_set_rank(in, 0, node_int(in->node, "keepdims", 1) ? input.rank : RANK_UNKNOWN);
        return;
    }
    if (!infer_axes(&axes, input.rank, &mask))
        return;
    set_reduced(in, &input, mask || node_int(in->node, "noop_with_empty_axes", 0) ? mask : UINT32_MAX);
    const Type *type = infer_input(in, 0);
    if (in->node->op == OP_ReduceProd && type->elements && infer_element_count(in, 0) == 1) {
        Dim product = dim_product(in->model, type->elements, type_small_count(in->model, type));
        infer_set_elements(in, 0, &product);
    }
}

static void arg_reduce(Inference *in) {
    Shape input;
    int axis = infer_input_shape(in, 0, &input) ? infer_axis(node_int(in->node, "axis", 0), input.rank) : -1;
    if (axis >= 0)
        set_reduced(in, &input, 1u << axis);
}

static void determinant(Inference *in) {
    Shape shape;
    if (infer_input_shape(in, 0, &shape) && (shape.rank -= 2) >= 0)
        infer_set_shape(in, 0, &shape);
}

// An operand of Attention as [batch, heads, length, head size], whichever way it is laid out.
static Shape by_heads(const Inference *in, int index, const char *heads_attr) {
    Shape shape;
    if (infer_input_shape(in, index, &shape) && shape.rank == 4)
        return shape;
    int64_t count = node_int(in->node, heads_attr, 0);
    Dim heads = count > 0 && infer_input(in, index)->rank == 3 ? dim_constant(in->model, count) : NULL;
    Dim size = dim_exact_div(in->model, dim_of(in, index, 3, 2), heads);
    return (Shape){4, {dim_of(in, index, 3, 0), heads, dim_of(in, index, 3, 1), size}};
}

static void attention(Inference *in) {
    Shape q = by_heads(in, 0, "q_num_heads"), k = by_heads(in, 1, "kv_num_heads"),
          v = by_heads(in, 2, "kv_num_heads");
    if (infer_input(in, 0)->rank == 4)
        infer_set_shape(in, 0, &(Shape){4, {q.dims[0], q.dims[1], q.dims[2], v.dims[3]}});
    else if (infer_input(in, 0)->rank == 3)
        infer_set_shape(in, 0, &(Shape){3, {q.dims[0], q.dims[2], dim_mul(in->model, q.dims[1], v.dims[3])}});
    infer_same(in, k.dims[2], v.dims[2]);
    if (node_input(in->node, 4)) {
        k.dims[2] = dim_add(in->model, k.dims[2], dim_of(in, 4, 4, 2));
        v.dims[2] = dim_add(in->model, v.dims[2], dim_of(in, 5, 4, 2));
    }
    infer_set_shape(in, 1, &k);
    infer_set_shape(in, 2, &v);
    q.dims[3] = k.dims[2];
    infer_set_shape(in, 3, &q);
}

static void recurrent(Inference *in) {
    int batch_first = node_int(in->node, "layout", 0) != 0;
    Dim length = dim_of(in, 0, 3, batch_first), batch = dim_of(in, 0, 3, !batch_first);
    Dim directions = dim_of(in, 2, 3, 0), hidden = dim_of(in, 2, 3, 2);
    Shape all = batch_first ? (Shape){4, {batch, length, directions, hidden}}
                            : (Shape){4, {length, directions, batch, hidden}};
    Shape last =
        batch_first ? (Shape){3, {batch, directions, hidden}} : (Shape){3, {directions, batch, hidden}};
    for (int i = 0; i < in->node->output_count; i++)
        infer_set_shape(in, i, i ? &last : &all);
}

bool infer_algebra(Inference *in) {
    static const InferenceFunction FUNCTIONS[OP_STANDARD_COUNT] = {
        [OP_ArgMax] = arg_reduce,
        [OP_ArgMin] = arg_reduce,
        [OP_Attention] = attention,
        [OP_Det] = determinant,
        [OP_Einsum] = einsum,
        [OP_GRU] = recurrent,
        [OP_Gemm] = gemm,
        [OP_GroupedMatMul] = grouped_matmul,
        [OP_LSTM] = recurrent,
        [OP_MatMul] = matmul,
        [OP_MatMulInteger] = matmul,
        [OP_QLinearMatMul] = matmul,
        [OP_RNN] = recurrent,
        [OP_ReduceL1] = reduce,
        [OP_ReduceL2] = reduce,
        [OP_ReduceLogSum] = reduce,
        [OP_ReduceLogSumExp] = reduce,
        [OP_ReduceMax] = reduce,
        [OP_ReduceMean] = reduce,
        [OP_ReduceMin] = reduce,
        [OP_ReduceProd] = reduce,
        [OP_ReduceSum] = reduce,
        [OP_ReduceSumSquare] = reduce,
    };
    return infer_by_table(in, FUNCTIONS);
}
