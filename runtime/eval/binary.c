// Elementwise operators of several operands, with broadcasting. Integers wrap around.
#include "eval/kernel.h"

static inline double arithmetic(OpId op, double a, double b) {
    return op == OP_Add ? a + b : op == OP_Mul ? a * b : op == OP_Sub ? a - b : a / b;
}

static bool combine_floats(Call *call, OpId op, double a, double b, double *result) {
    switch (op) {
    case OP_Max:
        *result = isnan(a) || a > b ? a : b;
        return true;
    case OP_Min:
        *result = isnan(a) || a < b ? a : b;
        return true;
    case OP_Mod:
        *result = fmod(a, b);
        if (!node_int(call->node, "fmod", 0))
            *result = *result == 0 ? copysign(0, b) : (*result < 0) != (b < 0) ? *result + b : *result;
        return true;
    case OP_Pow:
        *result = pow(a, b);
        // Runtimes take an exponent of one half for a square root, which differs at this one point.
        AGREED(call, a != -INFINITY || b != 0.5);
        return true;
    case OP_PRelu:
        *result = a < 0 ? a * b : a;
        AGREED(call, isfinite(a) && isfinite(b));
        return true;
    default:
        *result = arithmetic(op, a, b);
        return true;
    }
}

static bool is_exact_in_double(ElemType elem, int64_t number) {
    return number <= EXACT_IN_DOUBLE && number >= (elem_is_signed(elem) ? -EXACT_IN_DOUBLE : 0);
}

static bool divide_integers(const Node *node, OpId op, ElemType elem, int64_t a, int64_t b, int64_t *result) {
    int64_t like_c = op == OP_Mod ? node_int(node, "fmod", 0) : 0;
    REQUIRE(b != 0 && (!like_c || (is_exact_in_double(elem, a) && is_exact_in_double(elem, b))));
    if (!elem_is_signed(elem)) {
        *result = (int64_t)(op == OP_Div ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b);
        return true;
    }
    REQUIRE(b != -1 || (a != INT64_MIN && integer_fits(elem, -a)));
    *result = op == OP_Div ? a / b : a % b;
    if (op == OP_Mod && !like_c && *result && (*result < 0) != (b < 0))
        *result += b;
    return true;
}

static bool shift_integer(const Node *node, ElemType elem, uint64_t a, uint64_t b, int64_t *result) {
    bool left = text_equal(node_string(node, "direction", ""), "LEFT");
    REQUIRE(b < (uint64_t)elem_bits(elem));
    bool negative = elem_is_signed(elem) && (int64_t)a < 0;
    *result = (int64_t)(left ? a << b : negative ? ~(~a >> b) : a >> b);
    return true;
}

static uint64_t wrapping(OpId op, uint64_t a, uint64_t b) {
    switch (op) {
    case OP_Add:
        return a + b;
    case OP_Sub:
        return a - b;
    case OP_Mul:
        return a * b;
    case OP_And:
    case OP_BitwiseAnd:
        return a & b;
    case OP_Or:
    case OP_BitwiseOr:
        return a | b;
    default:
        return a ^ b;
    }
}

static bool combine_integers(const Node *node, OpId op, ElemType elem, int64_t a, int64_t b,
                             int64_t *result) {
    bool less = elem == ELEM_UINT64 ? (uint64_t)a < (uint64_t)b : a < b;
    switch (op) {
    case OP_Div:
    case OP_Mod:
        return divide_integers(node, op, elem, a, b, result);
    case OP_BitShift:
        return shift_integer(node, elem, (uint64_t)a, (uint64_t)b, result);
    case OP_Max:
    case OP_Min:
        *result = less == (op == OP_Min) ? a : b;
        return true;
    case OP_PRelu:
        *result = elem_is_signed(elem) && a < 0 ? (int64_t)wrapping(OP_Mul, (uint64_t)a, (uint64_t)b) : a;
        return true;
    default:
        *result = (int64_t)wrapping(op, (uint64_t)a, (uint64_t)b);
        return true;
    }
}

bool combine_elements(Call *call, OpId op, Tensor *target, int64_t at, const Tensor *a, int64_t at_a,
                      const Tensor *b, int64_t at_b) {
    if (elem_is_float(a->elem)) {
        double result;
        REQUIRE(combine_floats(call, op, get(a, at_a), get(b, at_b), &result));
        put(target, at, result);
        return true;
    }
    if (op == OP_Pow) {
        double power = pow(get(a, at_a), get(b, at_b));
        DEFINED(call, get(b, at_b) >= 0 && get(b, at_b) < EXACT_IN_DOUBLE && fabs(power) < EXACT_IN_DOUBLE &&
                          put_truncated(target, at, power));
        return true;
    }
    int64_t result;
    DEFINED(call, combine_integers(call->node, op, a->elem, get_int(a, at_a), get_int(b, at_b), &result));
    put_int(target, at, result);
    return true;
}

static bool combine(Call *call, OpId op, Tensor *y, const Tensor *a, const Tensor *b) {
    Extent extent = extent_of(y);
    Cursor left = cursor_broadcast(&extent, extent_of(a)), right = cursor_broadcast(&extent, extent_of(b));
    Run run_a = cursor_take_run(&left), run_b = cursor_take_run(&right);
    bool is_quick = elem_is_float(y->elem) && (op == OP_Add || op == OP_Mul || op == OP_Sub || op == OP_Div);
    for (int64_t at = 0; at < count_of(y); cursor_next(&left), cursor_next(&right))
        for (int64_t i = 0; i < run_a.length; i++, at++) {
            int64_t at_a = left.at + i * run_a.stride, at_b = right.at + i * run_b.stride;
            if (is_quick)
                put(y, at, arithmetic(op, get(a, at_a), get(b, at_b)));
            else
                REQUIRE(combine_elements(call, op, y, at, a, at_a, b, at_b));
        }
    return true;
}

static Tensor *broadcast_output(Call *call, ElemType elem) {
    Extent extent = {0};
    for (int i = 0; i < call->node->input_count; i++)
        if (!extent_broadcast(&extent, extent_of(call->inputs[i])))
            return NULL;
    return call_output(call, 0, elem, &extent);
}

static Cursor operand_cursor(const Call *call, int index) {
    Extent extent = extent_of(call->outputs[0]);
    return cursor_broadcast(&extent, extent_of(call->inputs[index]));
}

bool eval_binary(Call *call) {
    const Tensor *a = call->inputs[0], *b = call->inputs[1];
    Extent first = extent_of(a);
    REQUIRE(call->node->op != OP_PRelu || extent_covers(&first, b));
    REQUIRE(call_choice(call, "direction", (const char *[]){"LEFT", "RIGHT", NULL}, &(int){0}));
    int64_t like_c = node_int(call->node, "fmod", 1);
    REQUIRE(like_c == 1 || (like_c == 0 && (!elem_is_float(a->elem) || call->node->schema->since >= 28)));
    Tensor *y = broadcast_output(call, a->elem);
    return y && combine(call, call->node->op, y, a, b);
}

bool eval_variadic(Call *call) {
    const Node *node = call->node;
    Tensor *y = broadcast_output(call, call->inputs[0]->elem);
    REQUIRE(y && call_affords(call, node->input_count - 2, (double)y->count));
    copy_strided(y, call->inputs[0], operand_cursor(call, 0));
    OpId step = node->op == OP_Sum || node->op == OP_Mean ? OP_Add : node->op;
    for (int i = 1; i < node->input_count; i++)
        REQUIRE(combine(call, step, y, y, call->inputs[i]));
    for (int64_t i = 0; node->op == OP_Mean && i < count_of(y); i++)
        put(y, i, get(y, i) / node->input_count);
    return true;
}

static bool order_satisfies(OpId op, int order) {
    if (order == 0)
        return op != OP_Less && op != OP_Greater;
    return order < 0 ? op == OP_Less || op == OP_LessOrEqual : op == OP_Greater || op == OP_GreaterOrEqual;
}

bool eval_comparison(Call *call) {
    const Tensor *a = call->inputs[0], *b = call->inputs[1];
    Tensor *y = broadcast_output(call, ELEM_BOOL);
    REQUIRE(y);
    Cursor left = operand_cursor(call, 0), right = operand_cursor(call, 1);
    for (int64_t i = 0; i < count_of(y); i++, cursor_next(&left), cursor_next(&right))
        put_int(y, i,
                !isunordered(get(a, left.at), get(b, right.at)) &&
                    order_satisfies(call->node->op, compare_elements(a, left.at, b, right.at)));
    return true;
}

bool eval_where(Call *call) {
    Tensor *y = broadcast_output(call, call->inputs[1]->elem);
    REQUIRE(y);
    Cursor cursors[] = {operand_cursor(call, 0), operand_cursor(call, 1), operand_cursor(call, 2)};
    for (int64_t i = 0; i < count_of(y); i++) {
        int chosen = get_int(call->inputs[0], cursors[0].at) ? 1 : 2;
        copy_elements(y, i, call->inputs[chosen], cursors[chosen].at, 1);
        for (size_t k = 0; k < COUNT_OF(cursors); k++)
            cursor_next(&cursors[k]);
    }
    return true;
}
