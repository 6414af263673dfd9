// Einsum, as one loop over all of its labels.
#include "eval/kernel.h"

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
    REQUIRE(!ellipsis_rank || !equation->ellipsis_rank || ellipsis_rank == equation->ellipsis_rank);
    equation->ellipsis_rank =
        ellipsis_rank > equation->ellipsis_rank ? ellipsis_rank : equation->ellipsis_rank;
    for (int i = 0; i < term->rank; i++) {
        int label = term->labels[i];
        int64_t size = tensor->dims[i], *shared = &equation->sizes[label];
        // A size of 1 stretches to that in another factor, but not along a diagonal.
        for (int k = 0; k < i; k++)
            REQUIRE(term->labels[k] != label || tensor->dims[k] == size);
        if (!equation->mentions[label]++ || *shared == 1)
            *shared = size;
        REQUIRE(size == *shared || size == 1);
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

static double float_sum(const Call *call, Cursor *cursors, int factors, int64_t terms) {
    double sum = 0;
    for (int64_t i = 0; i < terms; i++) {
        double product = 1;
        for (int k = 0; k < factors; cursor_next(&cursors[k++]))
            product *= get(call->inputs[k], cursors[k].at);
        sum += product;
    }
    return sum;
}

static int64_t wrapping_sum(const Call *call, Cursor *cursors, int factors, int64_t terms) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < terms; i++) {
        uint64_t product = 1;
        for (int k = 0; k < factors; cursor_next(&cursors[k++]))
            product *= (uint64_t)get_int(call->inputs[k], cursors[k].at);
        sum += product;
    }
    return (int64_t)sum;
}

bool eval_einsum(Call *call) {
    int factors = call->node->input_count;
    Equation equation = {0};
    Term loops;
    Extent extent;
    size_t steps;
    BOUNDED(call, factors <= MAX_FACTORS);
    REQUIRE(parse_equation(call, &equation) && loop_order(&equation, &loops, &extent));
    BOUNDED(call, dims_count(extent.dims, extent.rank, &steps));
    REQUIRE(call_affords(call, (double)steps, 2 * factors));
    Cursor cursors[MAX_FACTORS];
    for (int k = 0; k < factors; k++)
        cursors[k] = factor_cursor(call->inputs[k], &equation.factors[k], &loops, &extent);
    int64_t terms = dims_product(extent.dims, equation.result.rank, extent.rank);
    extent.rank = equation.result.rank;
    Tensor *y = call_output(call, 0, call->inputs[0]->elem, &extent);
    REQUIRE(y);
    for (int64_t at = 0; at < count_of(y); at++) {
        if (elem_is_float(y->elem))
            put(y, at, float_sum(call, cursors, factors, terms));
        else
            put_int(y, at, wrapping_sum(call, cursors, factors, terms));
    }
    return true;
}
