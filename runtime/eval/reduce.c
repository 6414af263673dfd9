// Reductions over axes.
#include "eval/kernel.h"

// `result` visits the start of each group of elements that reduce to one, and `member` a group's elements.
typedef struct {
    const Tensor *input;
    Cursor result, member;
    int64_t size;
} Groups;

static Groups groups_of(const Tensor *x, uint32_t mask) {
    Groups groups = {x, cursor_over(x), cursor_over(x), 1};
    for (int i = 0; i < x->rank; i++) {
        (mask >> i & 1 ? &groups.result : &groups.member)->extent.dims[i] = 1;
        groups.size *= groups.member.extent.dims[i];
    }
    return groups;
}

// After a whole group the cursor is back at its start.
static int64_t next_member(Groups *groups) {
    int64_t at = groups->result.at + groups->member.at;
    cursor_next(&groups->member);
    return at;
}

// The first of the largest or smallest, or with `last` the last; returns its rank in the group.
static int64_t find_extreme(Groups *groups, bool largest, bool last, int64_t *best) {
    int64_t position = 0;
    *best = next_member(groups);
    for (int64_t i = 1; i < groups->size; i++) {
        int64_t at = next_member(groups);
        int order = compare_elements(groups->input, at, groups->input, *best);
        if (isnan(get(groups->input, at)) || (order ? (order > 0) == largest : last)) {
            *best = at;
            position = i;
        }
    }
    return position;
}

static double log_sum_exp(Groups *groups) {
    int64_t best;
    find_extreme(groups, true, false, &best);
    double peak = isfinite(get(groups->input, best)) ? get(groups->input, best) : 0, sum = 0;
    for (int64_t i = 0; i < groups->size; i++)
        sum += exp(get(groups->input, next_member(groups)) - peak);
    return log(sum) + peak;
}

static double lp_norm(Groups *groups, double p) {
    double sum = 0;
    for (int64_t i = 0; i < groups->size; i++)
        sum += pow(fabs(get(groups->input, next_member(groups))), p);
    return pow(sum, 1 / p);
}

static double reduce_floats(OpId op, Groups *groups) {
    if (op == OP_ReduceLogSumExp)
        return groups->size ? log_sum_exp(groups) : -INFINITY;
    double total = op == OP_ReduceProd;
    for (int64_t i = 0; i < groups->size; i++) {
        double x = get(groups->input, next_member(groups));
        double term = op == OP_ReduceL1 ? fabs(x) : op == OP_ReduceL2 || op == OP_ReduceSumSquare ? x * x : x;
        total = op == OP_ReduceProd ? total * x : total + term;
    }
    return op == OP_ReduceMean     ? total / (double)groups->size
           : op == OP_ReduceL2     ? sqrt(total)
           : op == OP_ReduceLogSum ? log(total)
                                   : total;
}

// Runtimes wrap, saturate or round a total that overflows, so none may. Some sum in double.
static bool reduce_integers(Call *call, OpId op, Groups *groups, int64_t *total) {
    ElemType elem = groups->input->elem;
    *total = op == OP_ReduceProd;
    for (int64_t i = 0; i < groups->size; i++) {
        int64_t x = get_int(groups->input, next_member(groups)), term;
        int64_t factor = op == OP_ReduceSumSquare ? x : op == OP_ReduceL1 && x < 0 ? -1 : 1;
        REQUIRE(integer_fits(elem, x) && !__builtin_mul_overflow(x, factor, &term));
        REQUIRE(op == OP_ReduceProd ? !__builtin_mul_overflow(*total, term, total)
                                    : !__builtin_add_overflow(*total, term, total));
        REQUIRE(integer_fits(elem, *total));
        AGREED(call, fabs((double)*total) + fabs((double)term) < EXACT_IN_DOUBLE);
    }
    if (op == OP_ReduceMean && groups->size)
        *total /= groups->size;
    return true;
}

// The largest or smallest of nothing.
static void put_limit(Tensor *y, int64_t at, bool lowest) {
    uint64_t half = (uint64_t)1 << (elem_bits(y->elem) - 1);
    if (elem_is_float(y->elem))
        put(y, at, lowest ? -INFINITY : INFINITY);
    else
        put_int(y, at, (int64_t)((elem_is_signed(y->elem) ? half : 0) - !lowest));
}

static bool reduce_group(Call *call, OpId op, Groups *groups, Tensor *y, int64_t at) {
    bool compares = op == OP_ReduceMax || op == OP_ReduceMin;
    int64_t result;
    if (compares && !groups->size) {
        put_limit(y, at, op == OP_ReduceMax);
    } else if (compares) {
        find_extreme(groups, op == OP_ReduceMax, false, &result);
        copy_elements(y, at, groups->input, result, 1);
    } else if (op == OP_GlobalLpPool) {
        put(y, at, lp_norm(groups, (double)node_int(call->node, "p", 2)));
    } else if (elem_is_float(y->elem)) {
        put(y, at, reduce_floats(op, groups));
        AGREED(call, op != OP_ReduceLogSumExp || get(y, at) != INFINITY); // which some runtimes make NaN
    } else if (op == OP_ReduceL2 || op == OP_ReduceLogSum || op == OP_ReduceLogSumExp) {
        REQUIRE(call_dispute(call)); // on when to truncate
        DEFINED(call, put_truncated(y, at, reduce_floats(op, groups)));
    } else {
        DEFINED(call, reduce_integers(call, op, groups, &result));
        put_int(y, at, result);
    }
    return true;
}

static Tensor *reduced_output(Call *call, ElemType elem, uint32_t mask) {
    const Tensor *x = call->inputs[0];
    int64_t keeps = node_int(call->node, "keepdims", 1);
    Extent extent = {0};
    for (int i = 0; i < x->rank; i++)
        if (keeps || !(mask >> i & 1))
            extent.dims[extent.rank++] = mask >> i & 1 ? 1 : x->dims[i];
    return keeps == 0 || keeps == 1 || call_dispute(call) ? call_output(call, 0, elem, &extent) : NULL;
}

static bool reduce(Call *call, OpId op, uint32_t mask) {
    const Tensor *x = call->inputs[0];
    Groups groups = groups_of(x, mask);
    bool compares = op == OP_ReduceMax || op == OP_ReduceMin;
    AGREED(call, groups.size || !(compares || op == OP_ReduceMean));
    Tensor *y = reduced_output(call, x->elem, mask);
    REQUIRE(y);
    DEFINED(call, groups.size || !y->count || op != OP_ReduceMean);
    AGREED(call, !((compares || op == OP_ReduceLogSumExp) && has_nan(x)));
    for (int64_t i = 0; i < count_of(y); i++, cursor_next(&groups.result))
        REQUIRE(reduce_group(call, op, &groups, y, i));
    return true;
}

bool eval_reduce(Call *call) {
    List axes;
    uint32_t mask;
    REQUIRE(call_list(call, "axes", &axes) && axes_mask(&axes, call->inputs[0]->rank, &mask));
    bool reduces_all = !axes.count && !node_int(call->node, "noop_with_empty_axes", 0);
    // When the input is empty, some runtimes overlook negative axes and the request to reduce none.
    AGREED(call, call->inputs[0]->count || axes.count || reduces_all);
    for (size_t i = 0; i < axes.count; i++)
        AGREED(call, call->inputs[0]->count || axes.items[i] >= 0);
    return reduce(call, call->node->op, reduces_all ? UINT32_MAX : mask);
}

bool eval_global_pool(Call *call) {
    uint32_t spatial_axes = UINT32_MAX << 2;
    const Tensor *x = call->inputs[0];
    OpId op = call->node->op;
    REQUIRE(x->rank >= 3 && dims_product(x->dims, 1, x->rank) && node_int(call->node, "p", 1) > 0);
    return reduce(call,
                  op == OP_GlobalMaxPool       ? OP_ReduceMax
                  : op == OP_GlobalAveragePool ? OP_ReduceMean
                                               : op,
                  spatial_axes);
}

bool eval_arg_extreme(Call *call) {
    const Tensor *x = call->inputs[0];
    int axis;
    REQUIRE(call_axis(call, 0, x->rank, &axis) && x->dims[axis]);
    DEFINED(call, !has_nan(x));
    AGREED(call, x->count);
    Groups groups = groups_of(x, 1u << axis);
    Tensor *y = reduced_output(call, ELEM_INT64, 1u << axis);
    REQUIRE(y);
    bool last = node_int(call->node, "select_last_index", 0);
    for (int64_t i = 0, best; i < count_of(y); i++, cursor_next(&groups.result))
        put_int(y, i, find_extreme(&groups, call->node->op == OP_ArgMax, last, &best));
    return true;
}

bool eval_mean_variance_normalization(Call *call) {
    const Tensor *x = call->inputs[0];
    List axes;
    uint32_t mask;
    REQUIRE(call_list(call, "axes", &axes));
    axes = axes.given ? axes : (List){true, 3, (const int64_t[]){0, 2, 3}};
    REQUIRE(axes_mask(&axes, x->rank, &mask));
    AGREED(call, axes.count);
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    Groups groups = groups_of(x, axes.count ? mask : UINT32_MAX);
    double epsilon = node_float(call->node, "epsilon", 1e-9f);
    for (int64_t done = 0; done < count_of(x); done += groups.size, cursor_next(&groups.result)) {
        double mean = reduce_floats(OP_ReduceMean, &groups), squares = 0;
        for (int64_t i = 0; i < groups.size; i++)
            squares += pow(get(x, next_member(&groups)) - mean, 2);
        double deviation = sqrt(squares / (double)groups.size);
        AGREED(call, deviation > 1e-2); // runtimes put the epsilon under the root, or leave it out
        for (int64_t i = 0; i < groups.size; i++) {
            int64_t at = next_member(&groups);
            put(y, at, (get(x, at) - mean) / (deviation + epsilon));
        }
    }
    return true;
}
