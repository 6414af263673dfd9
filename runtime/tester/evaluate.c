// Runs a test's graph before and after the rewrite, and compares the results.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tester/tester.h"

bool subject_evaluate(Subject *subject, const RuleTest *test, int feed, Results *results, Error *error) {
    Arena *arena = subject->model->arena;
    const Tensor **feeds = NEW_ARRAY(arena, const Tensor *, (size_t)test->input_count);
    for (int i = 0, count = 0; i < test->input_count; i++)
        if (!test->inputs[i].constant)
            feeds[count++] = input_tensor(arena, test, i, feed);
    results->real = interpret(arena, subject->model->graph, feeds, PRECISION_REAL);
    if (results->real.stopped)
        return fail(error, "%s", evaluation_problem(arena, &results->real));
    results->wide = interpret(arena, subject->model->graph, feeds, PRECISION_WIDE);
    return true;
}

bool same_shape(const Tensor *a, const Tensor *b) {
    return a->rank == b->rank && (!a->rank || !memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims));
}

// Infinite where just one of the two is infinite or NaN.
static double gap_at(const Tensor *a, const Tensor *b, size_t i) {
    double x = tensor_float(a, i), y = tensor_float(b, i);
    return x == y || (isnan(x) && isnan(y)) ? 0 : isfinite(x - y) ? fabs(x - y) : INFINITY;
}

static int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// The median magnitude, of the elements that have one.
static double typical_size(Arena *arena, const Tensor *tensor) {
    double *sizes = NEW_ARRAY(arena, double, tensor->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < tensor->count; i++)
        if (isnormal(tensor_float(tensor, i)))
            sizes[count++] = fabs(tensor_float(tensor, i));
    qsort(sizes, count, sizeof *sizes, compare_numbers);
    return sizes[count / 2];
}

// One output of one of the two graphs.
typedef struct {
    const Tensor *real, *wide; // `wide` is `real` if there is none that compares with it
} Output;

static Output output_of(const Results *results, int index) {
    const Tensor *real = results->real.outputs[index];
    const Tensor *wide = results->wide.outputs ? results->wide.outputs[index] : real;
    return (Output){real, same_shape(real, wide) ? wide : real};
}

static double rounding_error(Output output) {
    double worst = 0;
    for (size_t i = 0; i < output.real->count; i++)
        if (isfinite(gap_at(output.real, output.wide, i)))
            worst = fmax(worst, gap_at(output.real, output.wide, i));
    return worst;
}

// Where large terms cancel, their rounding is large beside what is left. Such a gap is excused if the terms
// can explain it and it goes away in double, but for the rounding of the constants that the rule folded.
typedef struct {
    double relative, floor;
    double explicable, residue;
} Tolerance;

static Tolerance tolerance_for(Arena *arena, Output before, Output after, double largest) {
    ElemType elem = before.real->elem;
    double roundings = 16 * elem_epsilon(elem);
    double relative = elem == ELEM_DOUBLE ? 1e-9 : elem == ELEM_FLOAT ? 1e-4 : roundings;
    double noise = elem == ELEM_DOUBLE ? INFINITY : 4 * fmax(rounding_error(before), rounding_error(after));
    return (Tolerance){relative, fmin(1, typical_size(arena, before.real)), roundings * largest,
                       fmin(relative, noise)};
}

static bool output_agrees(Output before, Output after, double largest, int number, Error *error) {
    if (before.real->elem != after.real->elem || !same_shape(before.real, after.real))
        return fail(error, "output %d changes its type or shape", number);
    Tolerance tolerance = tolerance_for(error->arena, before, after, largest);
    double worst = 0, allowed_there = 0; // as shares of the size, where there is one
    bool has_number = !before.real->count;
    for (size_t i = 0; i < before.real->count; i++) {
        double wanted = tensor_float(before.real, i), gap = gap_at(before.real, after.real, i);
        double size = fmax(tolerance.floor, isfinite(wanted) ? fabs(wanted) : 0);
        double allowed = tolerance.relative * size, unit = allowed > 0 ? size : 1;
        bool cancels =
            gap <= tolerance.explicable && gap_at(before.wide, after.wide, i) <= allowed + tolerance.residue;
        has_number |= !isnan(wanted);
        if (gap > allowed && gap / unit > worst && !cancels) {
            worst = gap / unit;
            allowed_there = allowed / unit;
        }
    }
    if (worst > 0 || (!elem_is_float(before.real->elem) && !tensor_equal(before.real, after.real)))
        return fail(error, "the numbers change: output %d is off by up to %.3g, and %.3g is allowed", number,
                    worst, allowed_there);
    return has_number ||
           fail(error, "output %d is all NaN, which shows nothing; narrow an input with random(low, high)",
                number);
}

bool outputs_agree(const Results *before, const Results *after, int count, Error *error) {
    for (int i = 0; i < count; i++)
        if (!output_agrees(output_of(before, i), output_of(after, i), before->real.largest, i + 1, error))
            return false;
    return true;
}
