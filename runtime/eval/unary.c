// Elementwise operators of one operand. Floats are computed in double and rounded once.
#include "eval/kernel.h"

typedef struct {
    OpId op;
    double alpha, beta;
    bool approximate;
} Formula;

static double softplus(double x) {
    return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x));
}

static double unit_clamp(double x) {
    return x < 0 ? 0 : x > 1 ? 1 : x;
}

static double reciprocal(double x) {
    return 1 / x;
}

static double (*const PLAIN_FUNCTIONS[OP_STANDARD_COUNT])(double) = {
    [OP_Abs] = fabs,        [OP_Acos] = acos,         [OP_Acosh] = acosh,
    [OP_Asin] = asin,       [OP_Asinh] = asinh,       [OP_Atan] = atan,
    [OP_Atanh] = atanh,     [OP_Ceil] = ceil,         [OP_Cos] = cos,
    [OP_Cosh] = cosh,       [OP_Erf] = erf,           [OP_Exp] = exp,
    [OP_Floor] = floor,     [OP_Log] = log,           [OP_Reciprocal] = reciprocal,
    [OP_Round] = nearbyint, [OP_Sigmoid] = sigmoid,   [OP_Sin] = sin,
    [OP_Sinh] = sinh,       [OP_Softplus] = softplus, [OP_Sqrt] = sqrt,
    [OP_Tan] = tan,         [OP_Tanh] = tanh,         [OP_Expm1] = expm1,
    [OP_Log1p] = log1p,
};

static double gelu(double x, bool approximate) {
    return 0.5 * x *
           (1 + (approximate ? tanh(sqrt(M_2_PI) * (x + 0.044715 * x * x * x)) : erf(x * M_SQRT1_2)));
}

static double activation(const Formula *formula, double x) {
    double alpha = formula->alpha, beta = formula->beta;
    switch (formula->op) {
    case OP_Celu:
        return x > 0 ? x : alpha * expm1(x / alpha);
    case OP_Elu:
        return x < 0 ? alpha * expm1(x) : x;
    case OP_GeGLU:
    case OP_Gelu:
        return gelu(x, formula->approximate);
    case OP_HardSigmoid:
        return unit_clamp(alpha * x + beta);
    case OP_HardSwish:
        return x * unit_clamp(x / 6 + 0.5);
    case OP_LeakyRelu:
        return x < 0 ? alpha * x : x;
    case OP_Mish:
        return x * tanh(softplus(x));
    case OP_Relu:
        return x < 0 ? 0 : x;
    case OP_Selu:
        return beta * (x > 0 ? x : alpha * expm1(x));
    case OP_Shrink:
        return x < -alpha ? x + beta : x > alpha ? x - beta : 0;
    case OP_Sign:
        return isnan(x) ? x : (x > 0) - (x < 0);
    case OP_Softsign:
        return x / (1 + fabs(x));
    case OP_SwiGLU:
    case OP_Swish:
        return x * sigmoid(alpha * x);
    case OP_ThresholdedRelu:
        return x > alpha ? x : 0;
    default:
        return -x;
    }
}

static bool map_floats(Call *call, Tensor *y, const Tensor *x) {
    const Node *node = call->node;
    double (*function)(double) = PLAIN_FUNCTIONS[node->op];
    // Runtimes disagree on what the piecewise functions, and their approximations of Erf, make of NaN.
    AGREED(call, (function && node->op != OP_Erf) || node->op == OP_Neg || !has_nan(x));
    const char *approximation = node_string(node, "approximate", "none");
    Formula formula = {
        .op = node->op,
        .alpha = node_float(node, node->op == OP_Shrink ? "lambd" : "alpha", 0),
        .beta = node_float(node,
                           node->op == OP_Shrink ? "bias"
                           : node->op == OP_Selu ? "gamma"
                                                 : "beta",
                           0),
        .approximate = text_equal(approximation, "tanh"),
    };
    REQUIRE(formula.approximate || text_equal(approximation, "none"));
    for (int64_t i = 0; i < count_of(x); i++)
        put(y, i, function ? function(get(x, i)) : activation(&formula, get(x, i)));
    return true;
}

// The standard does not say how these round.
static bool map_through_floats(Call *call, Tensor *y, const Tensor *x) {
    Extent extent = extent_of(x);
    AGREED(call, !x->count);
    Tensor *exact = call_workspace(call, &extent);
    REQUIRE(exact && map_floats(call, exact, x));
    for (int64_t i = 0; i < count_of(x); i++)
        DEFINED(call, fabs(get(x, i)) < EXACT_IN_DOUBLE && put_truncated(y, i, get(exact, i)));
    return true;
}

static bool map_integer(OpId op, bool is_signed, int64_t x, int64_t *y) {
    bool negative = is_signed && x < 0;
    int64_t negated = (int64_t)(0 - (uint64_t)x);
    switch (op) {
    case OP_Abs:
        *y = negative ? negated : x;
        return true;
    case OP_BitwiseNot:
        *y = ~x;
        return true;
    case OP_Neg:
        *y = negated;
        return true;
    case OP_Not:
        *y = !x;
        return true;
    case OP_Relu:
        *y = negative ? 0 : x;
        return true;
    case OP_Sign:
        *y = negative ? -1 : x != 0;
        return true;
    default:
        return false;
    }
}

bool eval_unary(Call *call) {
    const Tensor *x = call->inputs[0];
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y);
    if (elem_is_float(x->elem))
        return map_floats(call, y, x);
    if (call->node->op == OP_Erf || call->node->op == OP_Shrink)
        return map_through_floats(call, y, x);
    for (int64_t i = 0, result; i < count_of(x); i++) {
        REQUIRE(map_integer(call->node->op, elem_is_signed(x->elem), get_int(x, i), &result));
        put_int(y, i, result);
    }
    return true;
}

// SwiGLU and GeGLU.
bool eval_gated(Call *call) {
    const Tensor *gate = call->inputs[0], *x = call->inputs[1];
    Extent extent = extent_of(gate);
    REQUIRE(extent_matches(&extent, x));
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y && map_floats(call, y, gate));
    for (int64_t i = 0; i < count_of(y); i++)
        put(y, i, get(y, i) * get(x, i));
    return true;
}

// IsNaN and IsInf.
bool eval_classify(Call *call) {
    const Tensor *x = call->inputs[0];
    Tensor *y = call_output_like(call, ELEM_BOOL, x);
    REQUIRE(y);
    bool positive = node_int(call->node, "detect_positive", 1),
         negative = node_int(call->node, "detect_negative", 1);
    for (int64_t i = 0; i < count_of(x); i++) {
        double number = get(x, i);
        put_int(y, i,
                call->node->op == OP_IsNaN ? isnan(number)
                                           : isinf(number) && (number > 0 ? positive : negative));
    }
    return true;
}

bool eval_cast(Call *call) {
    const Tensor *x = call->inputs[0], *like = call_input(call, 1);
    int64_t to = like ? like->elem : node_int(call->node, "to", ELEM_UNKNOWN);
    REQUIRE(to > 0 && to < ELEM_COUNT);
    SUPPORTED(call, elem_is_plain((ElemType)to));
    if (call_held_type(call, (ElemType)to) == x->elem)
        return eval_identity(call);
    Tensor *y = call_output_like(call, (ElemType)to, x);
    REQUIRE(y);
    bool truncates = elem_is_float(x->elem) && elem_is_integer(y->elem);
    bool rounds = elem_is_float(x->elem) || (x->elem == ELEM_UINT64 && elem_is_float(y->elem));
    for (int64_t i = 0; i < count_of(x); i++) {
        if (truncates)
            DEFINED(call, put_truncated(y, i, get(x, i)));
        else if (rounds)
            put(y, i, get(x, i));
        else
            put_int(y, i, get_int(x, i));
    }
    return true;
}

bool eval_bit_cast(Call *call) {
    const Tensor *x = call->inputs[0];
    int64_t to = node_int(call->node, "to", ELEM_UNKNOWN);
    REQUIRE(to > 0 && to < ELEM_COUNT);
    // A wide float has lost its bits, and not every byte is a bool.
    SUPPORTED(call,
              to != ELEM_BOOL && !(call->wide && (elem_is_float(x->elem) || elem_is_float((ElemType)to))));
    REQUIRE(elem_bits((ElemType)to) == elem_bits(x->elem));
    Tensor *y = call_output_like(call, (ElemType)to, x);
    REQUIRE(y);
    copy_elements(y, 0, x, 0, count_of(x));
    return true;
}

// NULL when omitted.
static bool clip_bound(Call *call, const char *name, const Tensor **bound) {
    *bound = schema_attr(call->node->schema, name)
                 ? tensor_of_number(call->scratch, call->inputs[0]->elem, node_float(call->node, name, 0))
                 : call_named_input(call, name);
    REQUIRE(!*bound || is_single(*bound));
    DEFINED(call, !*bound || !has_nan(*bound));
    return true;
}

bool eval_clip(Call *call) {
    const Tensor *x = call->inputs[0], *low, *high;
    Tensor *y = call_output_like(call, x->elem, x);
    REQUIRE(y && clip_bound(call, "min", &low) && clip_bound(call, "max", &high));
    AGREED(call, !has_nan(x));
    copy_elements(y, 0, x, 0, count_of(x));
    for (int64_t i = 0; i < count_of(x); i++) {
        if (low && compare_elements(y, i, low, 0) < 0)
            copy_elements(y, i, low, 0, 1);
        if (high && compare_elements(y, i, high, 0) > 0)
            copy_elements(y, i, high, 0, 1);
        // An omitted bound is the type's lowest or highest number, which some runtimes clip an infinity to.
        AGREED(call, !isinf(get(y, i)) || (get(y, i) < 0 ? low : high));
    }
    return true;
}
