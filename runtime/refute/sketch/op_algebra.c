// What products, reductions, normalizations, quantizers and attention demand of shapes and attributes.
#include <ctype.h>

#include "refute/sketch/sketch.h"
#include "support/text.h"

// An operand of rank 1 is a vector, whose axis the result lacks.
static void matmul(Sketch *s, Piece *a, Piece *b, Piece *y) {
    Solver *solver = &s->solver;
    Piece *sides[] = {a, b};
    int own[2];
    for (int i = 0; i < 2; i++) {
        Var rank = sides[i]->shape->length;
        demand_whole(solver, rank, 1, NAN);
        bool is_vector =
            choose_rarely(s->chooser, 7) ? var_value(solver, rank) == 1 : var_state(solver, rank)->high == 1;
        own[i] = is_vector ? 1 : 2;
        demand_whole(solver, rank, own[i], is_vector ? 1 : NAN);
    }
    demand_broadcast(s, part_of(s, a->shape, 0, own[0]), part_of(s, b->shape, 0, own[1]),
                     part_of(s, y->shape, 0, own[0] + own[1] - 2));
    if (!is_sized(s))
        return;
    demand_same(solver, dim(s, a, -1), dim(s, b, -own[1]));
    if (own[0] == 2)
        demand_same(solver, dim(s, a, -2), dim(s, y, -own[1]));
    if (own[1] == 2)
        demand_same(solver, dim(s, b, -1), dim(s, y, -1));
}

// Scales and zero points are single numbers, or for `weights` perhaps one for each of `channels`.
void demand_quantizers(Sketch *s, const char *weights, Var channels) {
    const OpSchema *schema = s->step->schema;
    bool each = choose_rarely(s->chooser, 3);
    for (int i = 0; i < schema->input_count; i++) {
        const char *name = schema->inputs[i].name;
        Piece *piece = strstr(name, "_scale") || strstr(name, "_zero_point") ? input(s, i) : NULL;
        if (!piece)
            continue;
        demand_rank(s, piece, 0, *name == *weights);
        if (s->pass == PASS_RANKS)
            var_decide(&s->solver, piece->shape->length, each);
        else if (rank_of(s, piece) && !piece->number)
            demand_vector(s, piece, channels);
    }
}

static void gemm(Sketch *s, Piece *a, Piece *b, Piece *y) {
    demand_rank(s, a, 2, 2);
    demand_rank(s, b, 2, 2);
    demand_rank(s, y, 2, 2);
    if (input(s, 2))
        demand_covered(s, input(s, 2)->shape, y->shape);
    if (!is_sized(s))
        return;
    int flip_a = integer_argument(s, "transA", 0) != 0, flip_b = integer_argument(s, "transB", 0) != 0;
    demand_same(&s->solver, dim(s, a, flip_a), dim(s, y, 0));
    demand_same(&s->solver, dim(s, a, !flip_a), dim(s, b, flip_b));
    demand_same(&s->solver, dim(s, b, !flip_b), dim(s, y, 1));
}

// One operand's part of an equation, up to `end`. Each letter has one size, and so has each axis of `...`.
static void subscript(Sketch *s, const char *text, const char *end, Piece *piece, Var *sizes, List *rest) {
    int letters = 0, before = -1;
    for (const char *c = text; c < end; c++) {
        before = *c == '.' ? letters : before;
        letters += isalpha((unsigned char)*c) != 0;
    }
    if (before < 0)
        demand_rank(s, piece, letters, letters);
    else
        demand_same_lists(s, part_of(s, piece->shape, before, letters - before), rest);
    for (int seen = 0; is_sized(s) && text < end; text++) {
        if (!isalpha((unsigned char)*text))
            continue;
        Var size = dim(s, piece, before < 0 || seen < before ? seen : seen - letters),
            *letter = &sizes[*text & 127];
        *letter = *letter ? *letter : size;
        demand_same(&s->solver, *letter, size);
        seen++;
    }
}

static void einsum(Sketch *s) {
    const char *equation = word_argument(s, "equation", ""), *arrow = strstr(equation, "->");
    const char *stop = arrow ? arrow : equation + strlen(equation), *text = equation;
    Var sizes[128] = {0};
    List *rest = new_list(s, OF_SIZES);
    for (size_t i = 0; i < s->step->inputs.count; i++) {
        const char *end = text <= stop ? text + strcspn(text, ",-") : NULL;
        if (!end || (end == stop) != (i + 1 == s->step->inputs.count)) {
            give_up(s);
            return;
        }
        subscript(s, text, end, s->step->inputs.items[i], sizes, rest);
        text = end + 1;
    }
    if (arrow)
        subscript(s, arrow + 2, arrow + strlen(arrow), output(s, 0), sizes, rest);
}

static void reduce(Sketch *s, Piece *x, Piece *y, bool by_axis) {
    Solver *solver = &s->solver;
    List *axes = by_axis ? NULL : list_argument(s, "axes", OF_INTEGERS);
    bool keeps = integer_argument(s, "keepdims", 1), idle = integer_argument(s, "noop_with_empty_axes", 0);
    // An empty list is the same as none.
    if (axes && s->pass == PASS_RANKS && var_state(solver, axes->length)->high > 0 &&
        !choose_rarely(s->chooser, 10))
        demand_length(s, axes, 1, HIGHEST_RANK);
    else if (axes && s->pass == PASS_RANKS)
        var_decide(solver, axes->length, 0);
    axes = axes && var_state(solver, axes->length)->high > 0 ? axes : NULL;
    Var count = axes ? axes->length : by_axis || idle ? var_fixed(solver, by_axis) : x->shape->length;
    demand_gap(solver, count, 0, x->shape->length);
    demand_sum(solver, y->shape->length, keeps ? var_fixed(solver, 0) : count, x->shape->length);
    if (!is_sized(s))
        return;
    int rank = rank_of(s, x);
    unsigned chosen = axes      ? decide_axes(s, axes, rank)
                      : by_axis ? 1U << axis_argument(s, rank, 0)
                      : idle    ? 0
                                : ~0U;
    for (int i = 0, kept = 0; i < rank; i++)
        if (keeps || !(chosen >> i & 1))
            demand_same(solver, dim(s, y, kept++), chosen >> i & 1 ? var_fixed(solver, 1) : dim(s, x, i));
}

static void layer_norm(Sketch *s, Piece *x) {
    demand_rank(s, x, 1, HIGHEST_RANK);
    int rank = is_sized(s) ? rank_of(s, x) : 0, axis = rank ? axis_argument(s, rank, -1) : 0;
    for (int i = 1; i < 3; i++) {
        Piece *weights = input(s, i), *statistic = output(s, i);
        if (weights) {
            demand_covered(s, weights->shape, x->shape);
            if (!choose_rarely(s->chooser, 6) && is_sized(s) && rank_of(s, weights) > rank - axis)
                give_up(s);
        }
        if (statistic)
            demand_same(&s->solver, statistic->shape->length, x->shape->length);
        for (int j = 0; statistic && j < rank; j++)
            demand_same(&s->solver, dim(s, statistic, j), j < axis ? dim(s, x, j) : var_fixed(&s->solver, 1));
    }
}

static void channel_norm(Sketch *s, Piece *x) {
    Solver *solver = &s->solver;
    demand_rank(s, x, s->step->op == OP_InstanceNormalization ? 3 : 2, HIGHEST_RANK);
    Var length = is_sized(s) ? dim(s, x, 1) : 0;
    if (length && s->step->op == OP_GroupNormalization) {
        Var groups = var_fixed(solver, integer_argument(s, "num_groups", 1));
        demand_same(solver, length, var_product(solver, groups, new_size(s)));
        length = s->step->schema->since < 21 ? groups : length;
    }
    for (int i = 1; i < 5; i++)
        demand_vector(s, input(s, i), length);
    if (input(s, 4))
        input(s, 4)->contents = CONTENTS_POSITIVE;
}

// One scale for all, for each place along an axis, or for each block of places.
static void quantize(Sketch *s, Piece *x, Piece *scale) {
    Solver *solver = &s->solver;
    int block = integer_argument(s, "block_size", 0);
    if (input(s, 2))
        demand_same_lists(s, scale->shape, input(s, 2)->shape);
    demand_gap(solver, scale->shape->length, 0, x->shape->length);
    if (block)
        demand_same(solver, scale->shape->length, x->shape->length);
    else
        demand_rank(s, scale, 0, s->opset >= 13);
    if (!is_sized(s) || !rank_of(s, scale) || scale->number)
        return;
    int axis = axis_argument(s, rank_of(s, x), 1);
    if (!block)
        demand_vector(s, scale, dim(s, x, axis));
    for (int i = 0; block && i < rank_of(s, x); i++)
        demand_same(solver, dim(s, x, i),
                    var_product(solver, dim(s, scale, i), var_fixed(solver, i == axis ? block : 1)));
}

// As [batch, heads, length, size], whether the heads are an axis or an attribute.
static void split_heads(Sketch *s, Piece *piece, const char *heads, const Var *sizes) {
    Solver *solver = &s->solver;
    if (!piece)
        return;
    bool flat = rank_of(s, piece) == 3;
    if (heads && (flat || !var_is_fixed(solver, number_argument(s, heads, 0))))
        demand_same(solver, number_argument(s, heads, 0), sizes[1]);
    Var merged[] = {sizes[0], sizes[2], flat ? var_product(solver, sizes[1], sizes[3]) : 0};
    for (int i = 0; i < rank_of(s, piece); i++)
        demand_same(solver, dim(s, piece, i), flat ? merged[i] : sizes[i]);
}

static void attention(Sketch *s, Piece *q, Piece *y) {
    Solver *solver = &s->solver;
    List *scores = new_list(s, OF_SIZES);
    demand_length(s, scores, 4, 4);
    bool lacks_heads = var_is_fixed(solver, number_argument(s, "q_num_heads", 0)) &&
                       !known(s, number_argument(s, "q_num_heads", 0));
    demand_rank(s, q, lacks_heads ? 4 : 3, 4);
    for (int i = 1; i < 3; i++) {
        demand_same(solver, input(s, i)->shape->length, q->shape->length);
        demand_rank(s, input(s, 3 + i), 4, 4);
        demand_rank(s, output(s, i), 4, 4);
    }
    demand_same(solver, y->shape->length, q->shape->length);
    if (output(s, 3))
        demand_same_lists(s, output(s, 3)->shape, scores);
    if (input(s, 3)) {
        demand_rank(s, input(s, 3), 2, 4);
        demand_covered(s, input(s, 3)->shape, scores);
        demand_same(solver, input(s, 3)->elem, choose(s->chooser, 2) ? input(s, 3)->elem : q->elem);
    }
    demand_vector(s, input(s, 6), item_of(s, scores, 0));
    if (!is_sized(s))
        return;
    Var batch = item_of(s, scores, 0), heads = item_of(s, scores, 1), total = item_of(s, scores, 3);
    Var shared = new_size(s), fresh = new_size(s), past = input(s, 4) ? new_size(s) : var_fixed(solver, 0);
    Var widths[] = {0, new_size(s), new_size(s)};
    demand_same(solver, heads, var_product(solver, shared, var_fixed(solver, 1 + choose(s->chooser, 2))));
    demand_sum(solver, past, fresh, total);
    split_heads(s, q, "q_num_heads", (Var[]){batch, heads, item_of(s, scores, 2), widths[1]});
    split_heads(s, y, NULL, (Var[]){batch, heads, item_of(s, scores, 2), widths[2]});
    for (int i = 1; i < 3; i++) {
        split_heads(s, input(s, i), "kv_num_heads", (Var[]){batch, shared, fresh, widths[i]});
        split_heads(s, input(s, 3 + i), NULL, (Var[]){batch, shared, past, widths[i]});
        split_heads(s, output(s, i), NULL, (Var[]){batch, shared, total, widths[i]});
    }
    if (input(s, 6)) {
        input(s, 6)->limit = var_offset(solver, total, 1);
        input(s, 6)->contents = CONTENTS_POSITIVE;
    }
}

static void rotary(Sketch *s, Piece *x, Piece *cos, Piece *positions) {
    Solver *solver = &s->solver;
    demand_rank(s, x, 3, 4);
    demand_rank(s, cos, positions ? 2 : 3, positions ? 2 : 3);
    demand_rank(s, positions, 2, 2);
    demand_same_lists(s, cos->shape, input(s, 2)->shape);
    if (!is_sized(s))
        return;
    Var sizes[] = {dim(s, positions ? positions : cos, 0), new_size(s),
                   dim(s, positions ? positions : cos, 1),
                   var_product(solver, new_size(s), var_fixed(solver, 2))};
    split_heads(s, x, "num_heads", sizes);
    int turned = integer_argument(s, "rotary_embedding_dim", 0);
    demand_sum(solver, dim(s, cos, -1), dim(s, cos, -1), turned ? var_fixed(solver, turned) : sizes[3]);
    demand_whole(solver, sizes[3], turned, NAN);
    if (positions) {
        positions->limit = dim(s, cos, 0);
        positions->contents = CONTENTS_POSITIVE;
    }
}

// These keep the shape of their first operand.
static bool demand_same_shaped(Sketch *s, Piece *x) {
    OpId op = s->step->op;
    if (op == OP_LayerNormalization || op == OP_RMSNormalization) {
        layer_norm(s, x);
    } else if (op == OP_BatchNormalization || op == OP_InstanceNormalization || op == OP_GroupNormalization) {
        channel_norm(s, x);
    } else if ((op == OP_QuantizeLinear || op == OP_DequantizeLinear) && input(s, 1)) {
        quantize(s, x, input(s, 1));
    } else if (op == OP_RotaryEmbedding && input(s, 1) && input(s, 2)) {
        rotary(s, x, input(s, 1), input(s, 3));
    } else if (op == OP_DynamicQuantizeLinear) {
        demand_rank(s, output(s, 1), 0, 0);
        demand_rank(s, output(s, 2), 0, 0);
    } else {
        return false;
    }
    demand_same_lists(s, x->shape, output(s, 0)->shape);
    return true;
}

bool demand_algebra(Sketch *s) {
    Piece *x = input(s, 0), *y = output(s, 0);
    OpId op = s->step->op;
    Piece *w = input(s, op == OP_QLinearMatMul ? 3 : 1);
    if (w && (op == OP_MatMul || op == OP_MatMulInteger || op == OP_QLinearMatMul)) {
        matmul(s, x, w, y);
        demand_quantizers(s, "b", is_sized(s) ? dim(s, w, -1) : 0);
    } else if (w && op == OP_Gemm) {
        gemm(s, x, w, y);
    } else if (op == OP_Einsum) {
        einsum(s);
    } else if (op == OP_ArgMax || op == OP_ArgMin || !strncmp(s->step->schema->name, "Reduce", 6)) {
        reduce(s, x, y, op == OP_ArgMax || op == OP_ArgMin);
    } else if (w && input(s, 2) && op == OP_Attention) {
        attention(s, x, y);
    } else {
        return demand_same_shaped(s, x);
    }
    return true;
}
