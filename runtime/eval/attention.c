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

typedef struct {
    Heads q, k, v, y;
    const Tensor *mask;
    Cursor mask_place;
    double scale, softcap;
    bool causal;
    int64_t past;
    double *scores; // of one query
} Attention;

static double masked(const Attention *attention, double score) {
    const Tensor *mask = attention->mask;
    if (!mask)
        return score;
    double entry = get(mask, attention->mask_place.at);
    if (mask->elem == ELEM_BOOL)
        return entry != 0 ? score : -INFINITY;
    // A large entry must swallow the score, as it does at run time.
    return mask->elem == ELEM_DOUBLE ? score + entry : (float)(score + entry);
}

// Returns the highest score.
static double score_keys(Attention *attention, int64_t batch, int64_t head, int64_t token) {
    const Heads *q = &attention->q, *k = &attention->k;
    int64_t query = vector_at(q, batch, head, token);
    double peak = -INFINITY;
    for (int64_t j = 0; j < k->tokens; j++, cursor_next(&attention->mask_place)) {
        int64_t key = vector_at(k, batch, head / (q->heads / k->heads), j);
        double score = 0;
        for (int64_t i = 0; i < q->size; i++)
            score += get(q->tensor, query + i) * get(k->tensor, key + i);
        score *= attention->scale;
        score = attention->softcap > 0 ? attention->softcap * tanh(score / attention->softcap) : score;
        attention->scores[j] =
            attention->causal && j > token + attention->past ? -INFINITY : masked(attention, score);
        peak = fmax(peak, attention->scores[j]);
    }
    return peak;
}

static bool attend(Attention *attention, Tensor *y, int64_t batch, int64_t head, int64_t token) {
    const Heads *v = &attention->v;
    double peak = score_keys(attention, batch, head, token), total = 0;
    // Runtimes differ on a query that the causal or a boolean mask leaves without any key.
    bool excludes = attention->causal || (attention->mask && attention->mask->elem == ELEM_BOOL);
    REQUIRE(!excludes || peak > -1e30);
    for (int64_t j = 0; j < v->tokens; j++)
        total += attention->scores[j] = exp(attention->scores[j] - peak);
    int64_t values = vector_at(v, batch, head / (attention->q.heads / v->heads), 0);
    for (int64_t i = 0; i < v->size; i++) {
        double sum = 0;
        for (int64_t j = 0; j < v->tokens; j++)
            sum += attention->scores[j] * get(v->tensor, values + j * v->size + i);
        put(y, vector_at(&attention->y, batch, head, token) + i, sum / total);
    }
    return true;
}

static bool read_operands(Call *call, Attention *attention) {
    const Tensor *const *in = call->inputs, *past_k = call_input(call, 4), *past_v = call_input(call, 5);
    Heads *q = &attention->q, *k = &attention->k, *v = &attention->v;
    int64_t shared_heads = node_int(call->node, "kv_num_heads", 0);
    for (int i = 0; i < 3; i++)
        REQUIRE(in[i]->count && in[i]->rank == in[0]->rank);
    REQUIRE(heads_of(in[0], node_int(call->node, "q_num_heads", 0), q) && heads_of(in[1], shared_heads, k) &&
            heads_of(in[2], shared_heads, v));
    REQUIRE(k->batch == q->batch && v->batch == q->batch && k->size == q->size && v->heads == k->heads &&
            q->heads % k->heads == 0 && v->tokens == k->tokens && !past_k == !past_v);
    attention->past = past_k && past_k->rank == 4 ? past_k->dims[2] : 0;
    REQUIRE(work_is_bounded(q->batch * q->heads * q->tokens,
                            (attention->past + k->tokens) * (q->size + v->size)));
    return join_past(call, past_k, 1, k) && join_past(call, past_v, 2, v) && v->tokens == k->tokens;
}

static bool read_settings(Call *call, Attention *attention) {
    const Node *node = call->node;
    const Heads *q = &attention->q, *k = &attention->k;
    const Tensor *mask = attention->mask = call_input(call, 3);
    Extent scores = {4, {q->batch, q->heads, q->tokens, k->tokens}};
    REQUIRE(!mask ||
            (mask->rank > 0 && mask->dims[mask->rank - 1] == k->tokens && extent_covers(&scores, mask)));
    attention->mask_place = cursor_broadcast(&scores, mask ? extent_of(mask) : (Extent){0});
    attention->scale = node_float(node, "scale", 1 / sqrt((double)q->size));
    attention->softcap = node_float(node, "softcap", 0);
    attention->causal = node_int(node, "is_causal", 0);
    attention->scores = NEW_ARRAY(call->scratch, double, (size_t)k->tokens);
    // Runtimes differ on whether the cap comes before the mask, and on a lone causal query's view of new
    // keys.
    REQUIRE(attention->softcap == 0 || (attention->softcap > 0 && !mask && !attention->causal));
    REQUIRE(!attention->causal || q->tokens > 1 || k->tokens == attention->past + 1);
    return attention->scale > 0;
}

bool eval_attention(Call *call) {
    Attention attention;
    REQUIRE(!call_named_input(call, "nonpad_kv_seqlen") && !node_output(call->node, 3));
    REQUIRE(node_int(call->node, "left_window_size", -1) == -1 &&
            node_int(call->node, "right_window_size", -1) == -1);
    REQUIRE(read_operands(call, &attention) && read_settings(call, &attention));
    const Heads *q = &attention.q;
    Extent extent = extent_of(q->tensor);
    extent.dims[extent.rank - 1] = attention.v.size * (extent.rank == 3 ? q->heads : 1);
    Tensor *y = call_output(call, 0, q->tensor->elem, &extent);
    REQUIRE(y && heads_of(y, q->heads, &attention.y));
    for (int64_t row = 0; row < q->batch * q->heads; row++)
        for (int64_t token = 0; token < q->tokens; token++)
            REQUIRE(attend(&attention, y, row / q->heads, row % q->heads, token));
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
    REQUIRE(input->count && heads_of(input, node_int(call->node, "num_heads", 0), &x));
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
