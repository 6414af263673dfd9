// Reductions, running totals and selections along axes.
#include <stdlib.h>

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
        if (order ? (order > 0) == largest : last) {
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

// Runtimes wrap, saturate or round a total that overflows, so none may.
static bool reduce_integers(OpId op, Groups *groups, int64_t *total) {
    ElemType elem = groups->input->elem;
    REQUIRE(op != OP_ReduceL2 && op != OP_ReduceLogSum && op != OP_ReduceLogSumExp);
    *total = op == OP_ReduceProd;
    for (int64_t i = 0; i < groups->size; i++) {
        int64_t x = get_int(groups->input, next_member(groups)), term;
        int64_t factor = op == OP_ReduceSumSquare ? x : op == OP_ReduceL1 && x < 0 ? -1 : 1;
        REQUIRE(integer_fits(elem, x) && !__builtin_mul_overflow(x, factor, &term));
        REQUIRE(op == OP_ReduceProd ? !__builtin_mul_overflow(*total, term, total)
                                    : !__builtin_add_overflow(*total, term, total));
        REQUIRE(integer_fits(elem, *total));
    }
    if (op == OP_ReduceMean)
        *total /= groups->size;
    return true;
}

static bool reduce_group(OpId op, Groups *groups, Tensor *y, int64_t at) {
    int64_t result;
    if (op == OP_ReduceMax || op == OP_ReduceMin) {
        find_extreme(groups, op == OP_ReduceMax, false, &result);
        copy_elements(y, at, groups->input, result, 1);
    } else if (elem_is_float(y->elem)) {
        put(y, at, reduce_floats(op, groups));
        return op != OP_ReduceLogSumExp || get(y, at) != INFINITY; // which some runtimes make NaN
    } else {
        REQUIRE(reduce_integers(op, groups, &result));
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
    return keeps == 0 || keeps == 1 ? call_output(call, 0, elem, &extent) : NULL;
}

static bool reduce(Call *call, OpId op, uint32_t mask) {
    const Tensor *x = call->inputs[0];
    Groups groups = groups_of(x, mask);
    bool compares = op == OP_ReduceMax || op == OP_ReduceMin;
    REQUIRE(groups.size || !(compares || op == OP_ReduceMean));
    Tensor *y = reduced_output(call, x->elem, mask);
    REQUIRE(y && !((compares || op == OP_ReduceLogSumExp) && has_nan(x)));
    for (int64_t i = 0; i < count_of(y); i++, cursor_next(&groups.result))
        REQUIRE(reduce_group(op, &groups, y, i));
    return true;
}

bool eval_reduce(Call *call) {
    List axes;
    uint32_t mask;
    REQUIRE(call_list(call, "axes", &axes) && axes_mask(&axes, call->inputs[0]->rank, &mask));
    bool reduces_all = !axes.count && !node_int(call->node, "noop_with_empty_axes", 0);
    // When the input is empty, some runtimes overlook negative axes and the request to reduce none.
    REQUIRE(call->inputs[0]->count || axes.count || reduces_all);
    for (size_t i = 0; i < axes.count; i++)
        REQUIRE(call->inputs[0]->count || axes.items[i] >= 0);
    return reduce(call, call->node->op, reduces_all ? UINT32_MAX : mask);
}

bool eval_global_pool(Call *call) {
    uint32_t spatial_axes = UINT32_MAX << 2;
    return call->inputs[0]->rank >= 3 &&
           reduce(call, call->node->op == OP_GlobalMaxPool ? OP_ReduceMax : OP_ReduceMean, spatial_axes);
}

bool eval_arg_extreme(Call *call) {
    const Tensor *x = call->inputs[0];
    int axis;
    REQUIRE(call_axis(call, 0, x->rank, &axis) && x->count && !has_nan(x));
    Groups groups = groups_of(x, 1u << axis);
    Tensor *y = reduced_output(call, ELEM_INT64, 1u << axis);
    REQUIRE(y);
    bool last = node_int(call->node, "select_last_index", 0);
    for (int64_t i = 0, best; i < count_of(y); i++, cursor_next(&groups.result))
        put_int(y, i, find_extreme(&groups, call->node->op == OP_ArgMax, last, &best));
    return true;
}

// CumSum and CumProd.
bool eval_cumulative(Call *call) {
    const Tensor *x = call->inputs[0];
    int axis;
    REQUIRE(call->inputs[1]->count == 1 && axis_within(get_int(call->inputs[1], 0), x->rank, &axis));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    OpId op = call->node->op == OP_CumSum ? OP_Add : OP_Mul;
    bool exclusive = node_int(call->node, "exclusive", 0), reverse = node_int(call->node, "reverse", 0);
    Lanes lanes = lanes_of(x, axis, axis + 1);
    int64_t step = reverse ? -lanes.inner : lanes.inner;
    for (int64_t lane = 0; x->count && lane < lanes.outer * lanes.inner; lane++) {
        int64_t at = lane_start(lanes, lane) + (reverse ? (lanes.length - 1) * lanes.inner : 0);
        if (exclusive)
            put_int(y, at, op == OP_Mul);
        else
            copy_elements(y, at, x, at, 1);
        for (int64_t i = 1; i < lanes.length; i++, at += step)
            REQUIRE(combine_elements(call->node, op, y, at + step, y, at, x, exclusive ? at : at + step));
    }
    return true;
}

typedef struct {
    const Tensor *tensor;
    int64_t at, index;
    bool largest;
} Candidate;

static int compare_candidates(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    int order = compare_elements(a->tensor, a->at, b->tensor, b->at);
    return order ? (a->largest ? -order : order) : (a->index > b->index) - (a->index < b->index);
}

bool eval_top_k(Call *call) {
    const Tensor *x = call->inputs[0], *k = call_input(call, 1);
    int axis;
    REQUIRE(call_axis(call, -1, x->rank, &axis) && (!k || k->count == 1) &&
            node_int(call->node, "sorted", 1) == 1);
    Extent extent = extent_of(x);
    extent.dims[axis] = k ? get_int(k, 0) : node_int(call->node, "k", 0);
    Tensor *values = call_output(call, 0, x->elem, &extent),
           *indices = call_output(call, 1, ELEM_INT64, &extent);
    enum { STEPS_TO_SORT_ONE = 64 };
    REQUIRE(values && indices && extent.dims[axis] <= x->dims[axis] &&
            work_is_bounded(count_of(x), STEPS_TO_SORT_ONE) && !has_nan(x));
    Lanes from = lanes_of(x, axis, axis + 1), to = lanes_of(values, axis, axis + 1);
    Candidate *sorted = NEW_ARRAY(call->scratch, Candidate, values->count ? (size_t)from.length : 0);
    bool largest = node_int(call->node, "largest", 1);
    for (int64_t lane = 0; values->count && lane < from.outer * from.inner; lane++) {
        for (int64_t i = 0; i < from.length; i++)
            sorted[i] = (Candidate){x, lane_start(from, lane) + i * from.inner, i, largest};
        qsort(sorted, (size_t)from.length, sizeof *sorted, compare_candidates);
        for (int64_t i = 0; i < to.length; i++) {
            copy_elements(values, lane_start(to, lane) + i * to.inner, x, sorted[i].at, 1);
            put_int(indices, lane_start(to, lane) + i * to.inner, sorted[i].index);
        }
    }
    return true;
}
