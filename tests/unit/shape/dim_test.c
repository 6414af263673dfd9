#include "shape/dim.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#include "shape/shape.h"

static Model *model;
static Dim a, b, c, d;

static void start(void) {
    model = model_new(arena_new(NULL));
    shapes_start(model, NULL, NULL);
    a = dim_symbol(model, "a");
    b = dim_symbol(model, "b");
    c = dim_symbol(model, "c");
    d = dim_symbol(model, "d");
}

static void finish(void) {
    arena_free(model->arena);
}

#define N(value) dim_constant(model, value)
#define ADD(x, y) dim_add(model, x, y)
#define SUB(x, y) dim_sub(model, x, y)
#define MUL(x, y) dim_mul(model, x, y)
#define assert_text(dim, text) cr_assert_str_eq(dim_text(model, model->arena, dim), text)

TestSuite(dim, .init = start, .fini = finish, .timeout = 60);

Test(dim, polynomials_have_one_form) {
    cr_assert(dim_equal(model, MUL(ADD(a, b), SUB(a, b)), SUB(MUL(a, a), MUL(b, b))));
    assert_text(SUB(ADD(MUL(N(4), MUL(b, a)), N(3)), c), "4*a*b - c + 3");
    cr_assert(dim_is(model, SUB(ADD(a, b), ADD(b, a)), 0));
}

Test(dim, unknown_equals_nothing) {
    cr_assert_null(ADD(a, NULL));
    cr_assert_not(dim_equal(model, NULL, NULL) || dim_differs(model, a, NULL) || dim_at_most(model, NULL, a));
    cr_assert_not(dim_equal(model, dim_fresh(model), dim_fresh(model)));
}

Test(dim, exact_division_undoes_a_product) {
    cr_assert(dim_equal(model, dim_exact_div(model, MUL(MUL(a, N(32)), ADD(b, c)), MUL(ADD(b, c), N(8))),
                        MUL(N(4), a)));
    Dim heads = dim_exact_div(model, MUL(a, b), MUL(a, N(8)));
    assert_text(heads, "exactdiv(b, 8)");
    cr_assert(dim_equal(model, MUL(heads, N(16)), MUL(b, N(2))));
}

Test(dim, strides_merge_into_one_division) {
    assert_text(dim_ceil_div(model, dim_ceil_div(model, a, 2), 2), "floordiv(a + 3, 4)");
    assert_text(dim_floor_div(model, ADD(MUL(N(6), a), N(7)), 3), "2*a + 2");
}

Test(dim, division_truncates) {
    cr_assert(dim_is(model, dim_div(model, N(-7), N(2)), -3));
    assert_text(dim_div(model, SUB(a, N(3)), N(2)), "div(a - 3, 2)");
    cr_assert_null(dim_div(model, a, N(0)));
}

Test(dim, a_remainder_is_below_its_divisor) {
    Dim rest = SUB(a, MUL(N(4), dim_floor_div(model, a, 4)));
    cr_assert(dim_at_least(model, rest, 0) && dim_at_most(model, rest, N(3)));
    cr_assert_not(dim_at_least(model, rest, 1) || dim_at_most(model, rest, N(2)));
}

Test(dim, overflow_gives_unknown) {
    cr_assert_null(ADD(N(INT64_MAX), N(1)));
    cr_assert_null(MUL(N(INT64_MIN), N(-1)));
    cr_assert_null(dim_div(model, N(INT64_MIN), N(-1)));
    cr_assert_null(ADD(a, N(INT64_MAX)));
    cr_assert(dim_equal(model, dim_min(model, a, N(INT64_MAX)), a));
}

Test(dim, expressions_stop_growing) {
    Dim power = a, nested = a;
    for (int i = 0; i < 100; i++) {
        power = MUL(power, ADD(a, b));
        nested = dim_min(model, nested, dim_fresh(model));
    }
    cr_assert(!power && !nested);
}

Test(dim, equalities_reach_earlier_dimensions) {
    Dim keys = ADD(a, c), values = ADD(b, c), least = dim_min(model, a, b);
    dim_learn_equal(model, keys, values);
    cr_assert(dim_equal(model, a, b) && dim_equal(model, keys, values));
    assert_text(least, "a");
}

Test(dim, a_common_factor_cancels_only_if_it_is_not_zero) {
    dim_learn_equal(model, MUL(a, b), MUL(a, c));
    cr_assert_not(dim_equal(model, b, c));
    dim_learn_at_least(model, a, 1);
    dim_learn_equal(model, MUL(a, b), MUL(a, c));
    cr_assert(dim_equal(model, b, c));
}

Test(dim, broadcasting_does_not_make_sizes_equal) {
    Dim both = dim_broadcast(model, a, b);
    dim_learn_compatible(model, a, b);
    cr_assert_not(dim_equal(model, both, a) || dim_equal(model, both, b));
    cr_assert(dim_equal(model, dim_broadcast(model, both, b), both));
    dim_learn_equal(model, both, a);
    assert_text(both, "a");
    cr_assert_not(dim_equal(model, a, b));
}

Test(dim, a_slice_that_broadcasts_with_its_limit_is_whole) {
    Dim total = ADD(a, b), sliced = dim_min(model, N(32), total), before = dim_min(model, N(32), a);
    cr_assert(dim_equal(model, dim_broadcast(model, total, sliced), total));
    cr_assert(dim_at_most(model, before, sliced));
    dim_learn_compatible(model, total, sliced);
    assert_text(SUB(sliced, before), "b");
}

Test(dim, contradictions_are_dropped) {
    dim_learn_equal(model, MUL(N(2), a), N(7));
    dim_learn_equal(model, b, ADD(b, N(1)));
    dim_learn_equal(model, c, N(-1));
    assert_text(ADD(ADD(a, b), c), "a + b + c");
}

Test(dim, a_long_chain_of_equalities_needs_no_deep_stack) {
    enum { LENGTH = 200000 };
    Dim *chain = NEW_ARRAY(model->arena, Dim, LENGTH);
    for (int i = 0; i < LENGTH; i++)
        chain[i] = dim_fresh(model);
    for (int i = LENGTH; --i;)
        dim_learn_equal(model, chain[i], chain[i - 1]);
    cr_assert(dim_equal(model, chain[10], chain[0]));
    cr_assert_not(dim_differs(model, chain[LENGTH - 1], chain[0]));
}

// The property: whatever is proved of random expressions, or follows from true statements about them, holds
// for the numbers that the symbols stand for.
typedef struct {
    Dim dim;
    int64_t value;
} Known;

static int pick(unsigned *seed, int count) {
    return rand_r(seed) % count;
}

static Known random_operation(unsigned *seed, Known x, Known y) {
    int64_t u = x.value, v = y.value, step = 1 + pick(seed, 4);
    switch (pick(seed, 9)) {
    case 0:
        return (Known){ADD(x.dim, y.dim), u + v};
    case 1:
        return (Known){SUB(x.dim, y.dim), u - v};
    case 2:
        return (Known){MUL(x.dim, y.dim), u * v};
    case 3:
        return v ? (Known){dim_div(model, x.dim, y.dim), u / v} : x;
    case 4:
        return v && u % v == 0 ? (Known){dim_exact_div(model, x.dim, y.dim), u / v} : x;
    case 5:
        return (Known){dim_floor_div(model, x.dim, step), (u - (u % step + step) % step) / step};
    case 6:
        return (Known){dim_min(model, x.dim, y.dim), u < v ? u : v};
    case 7:
        return (Known){dim_max(model, x.dim, y.dim), u > v ? u : v};
    default:
        if (u < 0 || v < 0 || (u != v && u != 1 && v != 1))
            return x;
        dim_learn_compatible(model, x.dim, y.dim);
        return (Known){dim_broadcast(model, x.dim, y.dim), u == 1 ? v : u};
    }
}

// Returns how many claims were made.
static int check_claims(Known x, Known y, unsigned round) {
    int64_t value;
    bool equal = dim_equal(model, x.dim, y.dim), differs = dim_differs(model, x.dim, y.dim);
    bool at_most = dim_at_most(model, x.dim, y.dim);
    if ((equal && x.value != y.value) || (differs && x.value == y.value) || (at_most && x.value > y.value) ||
        (dim_static(model, x.dim, &value) && value != x.value))
        cr_assert_fail("round %u: %s is %ld, %s is %ld", round, dim_text(model, model->arena, x.dim),
                       (long)x.value, dim_text(model, model->arena, y.dim), (long)y.value);
    return equal + differs + at_most;
}

static int run_round(unsigned round) {
    enum { STEPS = 40 };
    unsigned seed = round;
    Known pool[STEPS] = {{a, pick(&seed, 4)}, {b, pick(&seed, 4)}, {c, pick(&seed, 7)}, {d, pick(&seed, 13)},
                         {N(0), 0},           {N(1), 1},           {N(2), 2},           {N(6), 6}};
    int claims = 0;
    for (int count = 8; count < STEPS; count++) {
        Known x = pool[pick(&seed, count)], y = pool[pick(&seed, count)];
        Known result = random_operation(&seed, x, y);
        pool[count] = result.dim && llabs(result.value) < 1000 ? result : x;
        if (x.value == y.value && !pick(&seed, 2))
            dim_learn_equal(model, x.dim, y.dim);
        if (!pick(&seed, 8))
            dim_learn_at_least(model, x.dim, x.value - pick(&seed, 2));
        for (int i = 0; i < count; i++)
            claims += check_claims(pool[count], pool[i], round) + check_claims(pool[i], pool[count], round);
    }
    for (int i = 0; i < STEPS; i++)
        claims += check_claims(pool[i], (Known){N(pool[i].value), pool[i].value}, round);
    return claims;
}

Test(dim, what_is_proved_is_true) {
    enum { ROUNDS = 1500 };
    long claims = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        claims += run_round(round);
        finish();
        start();
    }
    cr_assert_gt(claims, ROUNDS * 100L);
}
