// Attention and RotaryEmbedding, on [batch, head, token, size] or [batch, token, head * size].
#include "eval/kernel.h"

typedef struct {
    const Tensor *tensor;
    int64_t batch, heads, tokens, size;
} Heads;

static bool heads_of(const Tensor *tensor, int64_t stated, Heads *heads) {
    const int64_t *dims = tensor->dims;
    if (tensor->rank == 4) {
        *heads = (Heads){tensor, dims[0], dims[1], dims[2], dims[3]};
        return !stated || stated == dims[1];
    }
    REQUIRE(tensor->rank == 3 && stated > 0 && dims[2] % stated == 0);
    *heads = (Heads){tensor, dims[0], stated, dims[1], dims[2] / stated};
    return true;
}

// Where one token's vector of one head starts.
static int64_t vector_at(const Heads *x, int64_t batch, int64_t head, int64_t token) {
    return x->size * (x->tensor->rank == 4 ? (batch * x->heads + head) * x->tokens + token
                                           : (batch * x->tokens + token) * x->heads + head);
}

// Puts the past, if any, ahead of new keys or values, in the output `index` if the node has it.
static bool join_past(Call *call, const Tensor *past, int index, Heads *x) {
    int64_t known = past && past->rank == 4 ? past->dims[2] : 0;
    Extent extent = {4, {x->batch, x->heads, known, x->size}};
    REQUIRE(!past || extent_matches(&extent, past));
    extent.dims[2] += x->tokens;
    Tensor *joined = node_output(call->node, index)
                         ? call_output(call, index, x->tensor->elem, &extent)
                         : tensor_new(call->scratch, x->tensor->elem, 4, extent.dims);
    REQUIRE(joined);
    for (int64_t row = 0, at = 0; row < x->batch * x->heads; row++) {
        if (past)
            copy_elements(joined, at, past, row * known * x->size, known * x->size);
        at += known * x->size;
        for (int64_t token = 0; token < x->tokens; token++, at += x->size)
            copy_elements(joined, at, x->tensor, vector_at(x, row / x->heads, row % x->heads, token),
                          x->size);
    }
    return heads_of(joined, 0, x);
}

// What the fourth output shows.
typedef enum { SHOW_PRODUCT, SHOW_CAPPED, SHOW_MASKED, SHOW_WEIGHTS } Shown;

typedef struct {
    Heads q, k, v, y;
    const Tensor *mask, *lengths;
    Cursor mask_row;
    double scale, softcap;
    bool causal;
    int64_t past, left, right; // the window reaches this far, or is open if negative
    Shown shown;
    Tensor *output, *shown_scores;
    double *scores; // of one query
} Attention;

typedef struct {
    int64_t batch, head, token, number;
} Query;

static bool sees(const Attention *attention, Query query, int64_t key) {
    int64_t length = attention->lengths ? get_int(attention->lengths, query.batch) : attention->k.tokens;
    int64_t ahead = key - query.token - (attention->lengths ? length - attention->q.tokens : attention->past);
    return key < length && !(attention->causal && ahead > 0) &&
           (attention->left < 0 || -ahead <= attention->left) &&
           (attention->right < 0 || ahead <= attention->right);
}

static double masked(Call *call, const Attention *attention, int64_t key, double score) {
    const Tensor *mask = attention->mask;
    if (!mask)
        return score;
    int64_t width = mask->dims[mask->rank - 1];
    if (key >= width)
        return -INFINITY;
    double entry = get(mask, attention->mask_row.at * width + key);
    if (mask->elem == ELEM_BOOL)
        return entry != 0 ? score : -INFINITY;
    // A large entry must swallow the score, as it does at run time.
    return call_rounded(call, mask->elem == ELEM_DOUBLE ? ELEM_DOUBLE : ELEM_FLOAT, score + entry);
}

static double show(const Attention *attention, Shown stage, Query query, int64_t key, double number) {
    if (attention->shown_scores && attention->shown == stage)
        put(attention->shown_scores, query.number * attention->k.tokens + key, number);
    return number;
}

// Returns the highest score.
static double score_keys(Call *call, Attention *attention, Query query) {
    const Heads *q = &attention->q, *k = &attention->k;
    int64_t start = vector_at(q, query.batch, query.head, query.token);
    double peak = -INFINITY, cap = attention->softcap;
    for (int64_t j = 0; j < k->tokens; j++) {
        int64_t key = vector_at(k, query.batch, query.head / (q->heads / k->heads), j);
        double score = 0;
        for (int64_t i = 0; i < q->size; i++)
            score += get(q->tensor, start + i) * get(k->tensor, key + i);
        score = show(attention, SHOW_PRODUCT, query, j, score * attention->scale);
        score = show(attention, SHOW_CAPPED, query, j, cap > 0 ? cap * tanh(score / cap) : score);
        score = sees(attention, query, j) ? masked(call, attention, j, score) : -INFINITY;
        attention->scores[j] = show(attention, SHOW_MASKED, query, j, score);
        peak = isnan(score) || score > peak ? score : peak;
    }
    cursor_next(&attention->mask_row);
    return peak;
}

static bool attend(Call *call, Attention *attention, Query query) {
    const Heads *v = &attention->v;
    double peak = score_keys(call, attention, query), total = 0;
    // Runtimes differ on a query that is left without any key, which the standard answers with zeros.
    bool excludes = attention->causal || (attention->mask && attention->mask->elem == ELEM_BOOL);
    AGREED(call, peak > (excludes ? -1e30 : -INFINITY));
    if (peak == -INFINITY)
        return true;
    for (int64_t j = 0; j < v->tokens; j++)
        total += attention->scores[j] = exp(attention->scores[j] - peak);
    for (int64_t j = 0; j < v->tokens; j++)
        show(attention, SHOW_WEIGHTS, query, j, attention->scores[j] / total);
    int64_t values = vector_at(v, query.batch, query.head / (attention->q.heads / v->heads), 0);
    for (int64_t i = 0; i < v->size; i++) {
        double sum = 0;
        for (int64_t j = 0; j < v->tokens; j++)
            sum += attention->scores[j] * get(v->tensor, values + j * v->size + i);
        put(attention->output, vector_at(&attention->y, query.batch, query.head, query.token) + i,
            sum / total);
    }
    return true;
}

static bool read_operands(Call *call, Attention *attention) {
    const Tensor *const *in = call->inputs, *past_k = call_input(call, 4), *past_v = call_input(call, 5);
    Heads *q = &attention->q, *k = &attention->k, *v = &attention->v;
    int64_t shared_heads = node_int(call->node, "kv_num_heads", 0);
    REQUIRE(in[1]->rank == in[0]->rank && in[2]->rank == in[0]->rank);
    REQUIRE(heads_of(in[0], node_int(call->node, "q_num_heads", 0), q) && heads_of(in[1], shared_heads, k) &&
            heads_of(in[2], shared_heads, v));
    REQUIRE(k->batch == q->batch && v->batch == q->batch && k->size == q->size && v->heads == k->heads &&
            k->heads > 0 && q->heads % k->heads == 0 && v->tokens == k->tokens && !past_k == !past_v);
    REQUIRE(q->size > 0 && v->size > 0);
    AGREED(call, in[0]->count && in[1]->count);
    attention->past = past_k && past_k->rank == 4 ? past_k->dims[2] : 0;
    REQUIRE(call_affords(call, (double)(q->batch * q->heads * q->tokens),
                         (double)(attention->past + k->tokens) * (double)(q->size + v->size)));
    return join_past(call, past_k, 1, k) && join_past(call, past_v, 2, v) && v->tokens == k->tokens;
}

static bool read_masks(Call *call, Attention *attention) {
    const Heads *q = &attention->q, *k = &attention->k;
    const Tensor *mask = attention->mask = call_input(call, 3),
                 *lengths = attention->lengths = call_input(call, 6);
    Extent queries = {3, {q->batch, q->heads, q->tokens}}, rows = {0};
    if (mask) {
        REQUIRE(mask->rank > 0 && extent_add(&rows, mask->dims, mask->rank - 1));
        REQUIRE(extent_covers(&queries, &(Tensor){.rank = rows.rank, .dims = rows.dims}));
        int64_t width = mask->dims[rows.rank];
        REQUIRE(width == k->tokens || (width < k->tokens && call->node->schema->since > 23));
        DEFINED(call, width == k->tokens || width != 1); // it may be padded or broadcast
        AGREED(call, width == k->tokens);
    }
    attention->mask_row = cursor_broadcast(&queries, rows);
    REQUIRE(!lengths || (!call_input(call, 4) && extent_matches(&(Extent){1, {q->batch}}, lengths)));
    for (int64_t i = 0; lengths && i < q->batch; i++)
        REQUIRE(get_int(lengths, i) >= 0 && get_int(lengths, i) <= k->tokens);
    return true;
}

static bool read_settings(Call *call, Attention *attention) {
    const Node *node = call->node;
    const Heads *q = &attention->q, *k = &attention->k;
    attention->scale = node_float(node, "scale", 1 / sqrt((double)q->size));
    attention->softcap = node_float(node, "softcap", 0);
    attention->causal = node_int(node, "is_causal", 0);
    attention->left = node_int(node, "left_window_size", -1);
    attention->right = node_int(node, "right_window_size", -1);
    int64_t shown = node_int(node, "qk_matmul_output_mode", 0);
    REQUIRE(shown >= 0 && shown <= SHOW_WEIGHTS && attention->left >= -1 && attention->right >= -1);
    attention->shown = (Shown)shown;
    attention->scores = NEW_ARRAY(call->scratch, double, (size_t)k->tokens);
    DEFINED(call, attention->scale > 0 && attention->softcap >= 0);
    // Runtimes differ on whether the cap comes before the mask, on a lone causal query's view of new keys,
    // and on much that later releases of the standard added or reworded.
    AGREED(call, attention->softcap == 0 || (!attention->mask && !attention->causal));
    AGREED(call, !attention->causal || q->tokens > 1 || k->tokens == attention->past + 1);
    AGREED(call, !attention->lengths && !node_output(node, 3) && attention->left < 0 && attention->right < 0);
    return true;
}

bool eval_attention(Call *call) {
    Attention attention = {0};
    REQUIRE(read_operands(call, &attention) && read_masks(call, &attention) &&
            read_settings(call, &attention));
    const Heads *q = &attention.q;
    Extent extent = extent_of(q->tensor), scores = {4, {q->batch, q->heads, q->tokens, attention.k.tokens}};
    extent.dims[extent.rank - 1] = attention.v.size * (extent.rank == 3 ? q->heads : 1);
    attention.output = call_output(call, 0, q->tensor->elem, &extent);
    REQUIRE(attention.output && heads_of(attention.output, q->heads, &attention.y));
    REQUIRE(!node_output(call->node, 3) ||
            (attention.shown_scores = call_output(call, 3, q->tensor->elem, &scores)));
    for (int64_t row = 0, number = 0; row < q->batch * q->heads; row++)
        for (int64_t token = 0; token < q->tokens; token++)
            REQUIRE(attend(call, &attention, (Query){row / q->heads, row % q->heads, token, number++}));
    return true;
}

static bool angles_fit(const Call *call, const Heads *x, int64_t pairs) {
    const Tensor *cosines = call->inputs[1], *positions = call_input(call, 3);
    Extent extent = {3, {x->batch, x->tokens, pairs}};
    if (positions) {
        REQUIRE(cosines->rank == 2 && extent_matches(&(Extent){2, {x->batch, x->tokens}}, positions));
        extent = (Extent){2, {cosines->dims[0], pairs}};
        for (int64_t i = 0; i < count_of(positions); i++)
            REQUIRE(get_int(positions, i) >= 0 && get_int(positions, i) < cosines->dims[0]);
    }
    return extent_matches(&extent, cosines) && extent_matches(&extent, call->inputs[2]);
}

bool eval_rotary_embedding(Call *call) {
    const Tensor *input = call->inputs[0], *positions = call_input(call, 3);
    Heads x;
    // The attribute is only for an input whose heads are not apart.
    REQUIRE(heads_of(input, input->rank == 4 ? 0 : node_int(call->node, "num_heads", 0), &x));
    AGREED(call, input->count);
    int64_t stated = node_int(call->node, "rotary_embedding_dim", 0), width = stated ? stated : x.size,
            pairs = width / 2;
    REQUIRE(width > 0 && width <= x.size && width % 2 == 0 && angles_fit(call, &x, pairs));
    Tensor *y = call_output_like(call, input->elem, input);
    REQUIRE(y);
    copy_elements(y, 0, input, 0, count_of(input));
    bool interleaved = node_int(call->node, "interleaved", 0);
    for (int64_t vector = 0; vector < count_of(input) / x.size; vector++) {
        int64_t row = vector / x.heads, angles = (positions ? get_int(positions, row) : row) * pairs;
        int64_t start = vector_at(&x, row / x.tokens, vector % x.heads, row % x.tokens);
        for (int64_t i = 0; i < pairs; i++) {
            int64_t first = start + (interleaved ? 2 * i : i), second = first + (interleaved ? 1 : pairs);
            double cosine = get(call->inputs[1], angles + i), sine = get(call->inputs[2], angles + i);
            put(y, first, cosine * get(input, first) - sine * get(input, second));
            put(y, second, sine * get(input, first) + cosine * get(input, second));
        }
    }
    return true;
}
