// What kernels share. eval_node has already checked the operands' element types against the operator table
// and their ranks against MAX_RANK; shapes and attribute values are for each kernel to check.
#pragma once

#include <math.h>

#include "eval/eval.h"
#include "graph/attr.h"
#include "support/text.h"

// Up to here a double holds every integer. Runtimes compute some integer operators in double.
#define EXACT_IN_DOUBLE ((int64_t)1 << 53)

// A kernel declines by returning false. That means "invalid", unless one of the macros below says otherwise.
#define REQUIRE(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return false;                                                                                    \
    } while (0)

// Else the node has no one right result.
#define DEFINED(call, condition) REQUIRE((condition) || call_decline(call, EVAL_UNDEFINED))
// Else the kernel does not implement the case.
#define SUPPORTED(call, condition) REQUIRE((condition) || call_decline(call, EVAL_NO_KERNEL))
// Else it is too large.
#define BOUNDED(call, condition) REQUIRE((condition) || call_decline(call, EVAL_TOO_LARGE))
// Else runtimes depart from the standard, and the kernel goes on only if the standard's result is wanted.
#define AGREED(call, condition) REQUIRE((condition) || call_dispute(call))

typedef struct {
    Arena *arena, *scratch; // for the outputs, and for all else
    const Node *node;
    const Tensor *const *inputs;
    const Tensor **outputs;
    size_t bytes_left;
    bool wide, by_standard;
    EvalResult result;
} Call;

// Keeps the first reason.
static inline bool call_decline(Call *call, EvalStatus reason) {
    if (call->result.status == EVAL_DONE)
        call->result.status = reason;
    return false;
}

static inline bool call_dispute(Call *call) {
    call->result.disputed = true;
    return call->by_standard || call_decline(call, EVAL_UNDEFINED);
}

typedef bool Kernel(Call *call);

typedef struct {
    int rank;
    int64_t dims[MAX_RANK];
} Extent;

typedef struct {
    bool given;
    size_t count;
    const int64_t *items;
} List;

// Visits the places of an extent in row-major order, while `at` follows them through some tensor.
typedef struct {
    Extent extent;
    int64_t strides[MAX_RANK], index[MAX_RANK], at;
} Cursor;

// The places along one axis.
typedef struct {
    int64_t length, stride;
} Run;

// A tensor seen as [outer, length, inner].
typedef struct {
    int64_t outer, length, inner;
} Lanes;

// NULL when omitted.
const Tensor *call_input(const Call *call, int index);
const Tensor *call_named_input(const Call *call, const char *name);
// A list from the attribute or the input of that name, as the node's version has it.
bool call_list(Call *call, const char *name, List *list);
bool call_axis(const Call *call, int64_t fallback, int rank, int *axis);
// The same for a list of sizes.
bool call_extent(Call *call, const char *name, Extent *extent);
// The type in which a result of type `elem` is held.
ElemType call_held_type(const Call *call, ElemType elem);
// A zeroed output, of the held type; NULL when the dimensions are invalid or it would be too large.
Tensor *call_output(Call *call, int index, ElemType elem, const Extent *extent);
Tensor *call_output_like(Call *call, ElemType elem, const Tensor *model);
// The first output shares the first input's data.
bool call_view(Call *call, const Extent *extent);
// Declines unless `repeats` times `steps` multiply-adds are few enough for one node.
bool call_affords(Call *call, double repeats, double steps);
// The place of a string attribute in a list that ends with NULL; false if it is not there.
bool call_choice(const Call *call, const char *name, const char *const *choices, int *choice);
// A number as a step in a float type leaves it.
double call_rounded(Call *call, ElemType elem, double number);
// Zeroed doubles to work in; NULL when there would be too many.
Tensor *call_workspace(Call *call, const Extent *extent);
// The first result of another kernel, on this node's attributes and three other operands; NULL if it
// declines.
const Tensor *call_kernel(Call *call, Kernel *kernel, const Tensor *a, const Tensor *b, const Tensor *c);

Extent extent_of(const Tensor *tensor);
bool extent_add(Extent *extent, const int64_t *dims, int count);
// An empty tensor costs no bytes, but loops over its other dimensions must still end soon.
bool extent_is_modest(const Extent *extent);
// How many elements it has, as a double, which cannot overflow.
double extent_places(const Extent *extent);
bool extent_matches(const Extent *extent, const Tensor *tensor);
// Grows `extent` to what it and `other` broadcast to.
bool extent_broadcast(Extent *extent, Extent other);
// Whether a tensor broadcasts to `extent` without growing it.
bool extent_covers(const Extent *extent, const Tensor *tensor);
// The product of dims[from] to dims[to - 1], which must be part of a tensor's.
int64_t dims_product(const int64_t *dims, int from, int to);
Lanes lanes_of(const Tensor *tensor, int from, int to);

// Counts a negative index from the end; false when it is out of range.
bool index_within(int64_t given, int64_t size, int64_t *index);
bool axis_within(int64_t given, int rank, int *axis);
// One bit per axis; false when one is out of range or given twice.
bool axes_mask(const List *axes, int rank, uint32_t *mask);

// Through a tensor of extent `source` that broadcasts to `extent`.
Cursor cursor_broadcast(const Extent *extent, Extent source);
Cursor cursor_over(const Tensor *tensor);
// Takes the last axis away from a cursor, for the caller to loop over.
Run cursor_take_run(Cursor *cursor);
// Fills `target` with the elements of `source` at the cursor's places.
void copy_strided(Tensor *target, const Tensor *source, Cursor cursor);

// Whether an integer type holds a number exactly.
bool integer_fits(ElemType elem, int64_t number);
// Stores a float in an integer tensor, truncated; false when it is out of range.
bool put_truncated(Tensor *tensor, int64_t at, double number);
bool has_nan(const Tensor *tensor);
// Of one element, and at most one axis.
bool is_single(const Tensor *tensor);
// Negative, zero or positive, for two elements of one type that are not NaN.
int compare_elements(const Tensor *a, int64_t at_a, const Tensor *b, int64_t at_b);
// target[at] = a[at_a] `op` b[at_b], for an elementwise operator of two operands.
bool combine_elements(Call *call, OpId op, Tensor *target, int64_t at, const Tensor *a, int64_t at_a,
                      const Tensor *b, int64_t at_b);

static inline void cursor_next(Cursor *cursor) {
    for (int i = cursor->extent.rank; i--;) {
        cursor->at += cursor->strides[i];
        if (++cursor->index[i] < cursor->extent.dims[i])
            return;
        cursor->at -= cursor->strides[i] * cursor->index[i];
        cursor->index[i] = 0;
    }
}

static inline double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

// Keys' filter for cubic interpolation.
static inline double cubic_weight(double a, double distance) {
    double d = fabs(distance);
    return d <= 1  ? ((a + 2) * d - (a + 3)) * d * d + 1
           : d < 2 ? ((a * d - 5 * a) * d + 8 * a) * d - 4 * a
                   : 0;
}

static inline int64_t count_of(const Tensor *tensor) {
    return (int64_t)tensor->count;
}

// Where a lane starts, counting the outer and inner places together.
static inline int64_t lane_start(Lanes lanes, int64_t lane) {
    return lane / lanes.inner * lanes.length * lanes.inner + lane % lanes.inner;
}

// Element access, with float, the type of nearly all weights, inlined.
static inline double get(const Tensor *tensor, int64_t at) {
    if (tensor->elem != ELEM_FLOAT)
        return tensor_float(tensor, (size_t)at);
    float number;
    memcpy(&number, (const char *)tensor->data + (size_t)at * sizeof number, sizeof number);
    return number;
}

static inline void put(Tensor *tensor, int64_t at, double number) {
    if (tensor->elem == ELEM_FLOAT)
        ((float *)tensor->data)[at] = (float)number;
    else
        tensor_set_float(tensor, (size_t)at, number);
}

static inline int64_t get_int(const Tensor *tensor, int64_t at) {
    return tensor_int(tensor, (size_t)at);
}

static inline void put_int(Tensor *tensor, int64_t at, int64_t number) {
    tensor_set_int(tensor, (size_t)at, number);
}

static inline void copy_elements(Tensor *target, int64_t to, const Tensor *source, int64_t from,
                                 int64_t count) {
    int64_t size = elem_bits(source->elem) / 8;
    if (count > 0)
        memcpy((char *)target->data + to * size, (const char *)source->data + from * size,
               (size_t)(count * size));
}

#define KERNEL(op, function, ...) Kernel function;
#include "eval/kernels.inc"
#undef KERNEL
