// Running totals and sorting along an axis.
#include <stdlib.h>

#include "eval/kernel.h"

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
            REQUIRE(combine_elements(call, op, y, at + step, y, at, x, exclusive ? at : at + step));
    }
    return true;
}

bool eval_log_cum_sum_exp(Call *call) {
    const Tensor *x = call->inputs[0];
    int axis;
    REQUIRE(call_axis(call, 0, x->rank, &axis));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    Lanes lanes = lanes_of(x, axis, axis + 1);
    for (int64_t lane = 0; x->count && lane < lanes.outer * lanes.inner; lane++) {
        double total = -INFINITY;
        for (int64_t i = 0, at = lane_start(lanes, lane); i < lanes.length; i++, at += lanes.inner) {
            double next = get(x, at);
            total = next == total ? total + M_LN2 : fmax(total, next) + log1p(exp(-fabs(total - next)));
            put(y, at, total);
        }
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
    REQUIRE(call_axis(call, -1, x->rank, &axis) && (!k || extent_matches(&(Extent){1, {1}}, k)));
    Extent extent = extent_of(x);
    extent.dims[axis] = k ? get_int(k, 0) : node_int(call->node, "k", 0);
    REQUIRE(extent.dims[axis] <= x->dims[axis]);
    Tensor *values = call_output(call, 0, x->elem, &extent),
           *indices = call_output(call, 1, ELEM_INT64, &extent);
    enum { STEPS_TO_SORT_ONE = 64 };
    REQUIRE(values && indices && call_affords(call, (double)x->count, STEPS_TO_SORT_ONE));
    DEFINED(call, !has_nan(x) && (node_int(call->node, "sorted", 1) == 1 || extent.dims[axis] <= 1));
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
