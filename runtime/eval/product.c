// Sums of products: MatMul, Gemm and Einsum.
#include "eval/kernel.h"

// A row or column of a matrix.
typedef struct {
    const Tensor *tensor;
    int64_t start, stride;
} Line;

static double dot(Line a, Line b, int64_t length) {
    double sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += get(a.tensor, a.start + i * a.stride) * get(b.tensor, b.start + i * b.stride);
    return sum;
}

static int64_t wrapping_dot(Line a, Line b, int64_t length) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += (uint64_t)get_int(a.tensor, a.start + i * a.stride) *
               (uint64_t)get_int(b.tensor, b.start + i * b.stride);
    return (int64_t)sum;
}

static Extent batch_of(const Tensor *matrices) {
    Extent batch = extent_of(matrices);
    batch.rank = batch.rank > 2 ? batch.rank - 2 : 0;
    return batch;
}

bool eval_matmul(Call *call) {
    const Tensor *a = call->inputs[0], *b = call->inputs[1];
    REQUIRE(a->rank > 0 && b->rank > 0);
    int64_t rows = a->rank > 1 ? a->dims[a->rank - 2] : 1, depth = a->dims[a->rank - 1];
    int64_t columns = b->rank > 1 ? b->dims[b->rank - 1] : 1;
    Extent batch = batch_of(a);
    REQUIRE(depth == b->dims[b->rank > 1 ? b->rank - 2 : 0] && extent_broadcast(&batch, batch_of(b)));
    Extent extent = batch;
    size_t count;
    REQUIRE(extent_add(&extent, &rows, a->rank > 1) && extent_add(&extent, &columns, b->rank > 1));
    REQUIRE(dims_count(extent.dims, extent.rank, &count) && work_is_bounded((int64_t)count, depth));
    Tensor *y = call_output(call, 0, a->elem, &extent);
    REQUIRE(y);
    Cursor left = cursor_broadcast(&batch, batch_of(a)), right = cursor_broadcast(&batch, batch_of(b));
    for (int64_t at = 0; at < count_of(y); cursor_next(&left), cursor_next(&right))
        for (int64_t i = 0; i < rows * columns; i++, at++) {
            Line row = {a, (left.at * rows + i / columns) * depth, 1};
            Line column = {b, right.at * depth * columns + i % columns, columns};
            if (elem_is_float(y->elem))
                put(y, at, dot(row, column, depth));
            else
                put_int(y, at, wrapping_dot(row, column, depth));
        }
    return true;
}

bool eval_gemm(Call *call) {
    const Tensor *a = call->inputs[0], *b = call->inputs[1], *c = call_input(call, 2);
    bool flip_a = node_int(call->node, "transA", 0), flip_b = node_int(call->node, "transB", 0);
    double alpha = node_float(call->node, "alpha", 1), beta = node_float(call->node, "beta", 1);
    REQUIRE(a->rank == 2 && b->rank == 2 && a->dims[!flip_a] == b->dims[flip_b]);
    REQUIRE(elem_is_float(a->elem) || (alpha == 1 && beta == 1));
    int64_t rows = a->dims[flip_a], columns = b->dims[!flip_b], depth = b->dims[flip_b];
    Extent extent = {2, {rows, columns}};
    REQUIRE((!c || extent_covers(&extent, c)) && work_is_bounded(count_of(a), columns));
    Tensor *y = call_output(call, 0, a->elem, &extent);
    REQUIRE(y);
    Cursor addend = cursor_broadcast(&extent, c ? extent_of(c) : (Extent){0});
    for (int64_t at = 0; at < count_of(y); at++, cursor_next(&addend)) {
        Line row = flip_a ? (Line){a, at / columns, rows} : (Line){a, at / columns * depth, 1};
        Line column = flip_b ? (Line){b, at % columns * depth, 1} : (Line){b, at % columns, columns};
        if (elem_is_float(y->elem)) {
            put(y, at, alpha * dot(row, column, depth) + (c && beta != 0 ? beta * get(c, addend.at) : 0));
        } else {
            put_int(y, at, wrapping_dot(row, column, depth));
            REQUIRE(!c || combine_elements(call->node, OP_Add, y, at, y, at, c, addend.at));
        }
    }
    return true;
}

// An axis of an Einsum is labelled by its letter. Those under an ellipsis count back from its end, from 0.
enum { LABEL_COUNT = 128, MAX_FACTORS = 8 };

typedef struct {
    int rank;
    int labels[MAX_RANK];
} Term;

typedef struct {
    int64_t sizes[LABEL_COUNT];
    int mentions[LABEL_COUNT];
    int ellipsis_rank;
    Term factors[MAX_FACTORS], result;
} Equation;

static bool is_letter(int c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool term_add(Term *term, int label) {
    REQUIRE(term->rank < MAX_RANK);
    term->labels[term->rank++] = label;
    return true;
}

// Reads up to a comma, an arrow or the end.
static bool parse_term(const char **text, int ellipsis_rank, Term *term) {
    for (bool expanded = false; **text && **text != ',' && **text != '-'; (*text)++) {
        if (!expanded && !strncmp(*text, "...", 3)) {
            for (int label = ellipsis_rank; label-- > 0;)
                REQUIRE(term_add(term, label));
            expanded = true;
            *text += 2;
        } else {
            REQUIRE(**text == ' ' || (is_letter(**text) && term_add(term, **text)));
        }
    }
    return true;
}

static bool parse_factor(const char **text, const Tensor *tensor, Equation *equation, Term *term) {
    Term letters = {0};
    const char *ahead = *text;
    REQUIRE(parse_term(&ahead, 0, &letters));
    int ellipsis_rank = tensor->rank - letters.rank;
    REQUIRE(parse_term(text, ellipsis_rank, term) && term->rank == tensor->rank);
    equation->ellipsis_rank =
        ellipsis_rank > equation->ellipsis_rank ? ellipsis_rank : equation->ellipsis_rank;
    for (int i = 0; i < term->rank; i++) {
        int label = term->labels[i];
        REQUIRE(!equation->mentions[label]++ || equation->sizes[label] == tensor->dims[i]);
        equation->sizes[label] = tensor->dims[i];
    }
    return true;
}

static bool parse_equation(const Call *call, Equation *equation) {
    const char *text = node_string(call->node, "equation", "");
    for (int i = 0; i < call->node->input_count; i++)
        REQUIRE((!i || *text++ == ',') &&
                parse_factor(&text, call->inputs[i], equation, &equation->factors[i]));
    if (!strncmp(text, "->", 2)) {
        text += 2;
        return parse_term(&text, equation->ellipsis_rank, &equation->result) && !*text;
    }
    for (int label = equation->ellipsis_rank; label-- > 0;)
        REQUIRE(term_add(&equation->result, label));
    for (int label = 'A'; label <= 'z'; label++)
        REQUIRE(equation->mentions[label] != 1 || term_add(&equation->result, label));
    return !*text;
}

// All labels, with the result's first, so that the terms of each sum are visited one after another.
static bool loop_order(const Equation *equation, Term *loops, Extent *extent) {
    bool kept[LABEL_COUNT] = {false};
    *loops = equation->result;
    for (int i = 0; i < loops->rank; i++) {
        REQUIRE(equation->mentions[loops->labels[i]] && !kept[loops->labels[i]]);
        kept[loops->labels[i]] = true;
    }
    for (int label = 0; label < LABEL_COUNT; label++)
        REQUIRE(kept[label] || !equation->mentions[label] || (is_letter(label) && term_add(loops, label)));
    *extent = (Extent){.rank = loops->rank};
    for (int i = 0; i < loops->rank; i++)
        extent->dims[i] = equation->sizes[loops->labels[i]];
    return true;
}

static Cursor factor_cursor(const Tensor *tensor, const Term *term, const Term *loops, const Extent *extent) {
    Cursor plain = cursor_over(tensor), cursor = {.extent = *extent};
    for (int i = 0; i < loops->rank; i++)
        for (int k = 0; k < term->rank; k++)
            cursor.strides[i] += term->labels[k] == loops->labels[i] ? plain.strides[k] : 0;
    return cursor;
}

bool eval_einsum(Call *call) {
    int factors = call->node->input_count;
    Equation equation = {0};
    Term loops;
    Extent extent;
    size_t steps;
    REQUIRE(factors <= MAX_FACTORS && elem_is_float(call->inputs[0]->elem) &&
            parse_equation(call, &equation));
    REQUIRE(loop_order(&equation, &loops, &extent) && dims_count(extent.dims, extent.rank, &steps) &&
            work_is_bounded((int64_t)steps, 2 * factors));
    Cursor cursors[MAX_FACTORS];
    for (int k = 0; k < factors; k++)
        cursors[k] = factor_cursor(call->inputs[k], &equation.factors[k], &loops, &extent);
    int64_t terms = dims_product(extent.dims, equation.result.rank, extent.rank);
    extent.rank = equation.result.rank;
    Tensor *y = call_output(call, 0, call->inputs[0]->elem, &extent);
    REQUIRE(y);
    for (int64_t at = 0; at < count_of(y); at++) {
        double sum = 0;
        for (int64_t i = 0; i < terms; i++) {
            double product = 1;
            for (int k = 0; k < factors; cursor_next(&cursors[k++]))
                product *= get(call->inputs[k], cursors[k].at);
            sum += product;
        }
        put(y, at, sum);
    }
    return true;
}
