// Decides whether the two graphs of a trial differ on one feed. A difference counts if `fusec test` would
// fail on it, and neither rounding, an overflow of the original nor an assumption explains it.
#include <inttypes.h>

#include "refute/judge/judge.h"
#include "support/text.h"

enum { NOISY_TURNS = 24, SHOWN_ELEMENTS = 3 };

static const double LARGEST_ORDINARY = 1e3, SMALLEST_ORDINARY = 1e-13, LARGEST_RESULT = 1e12;
// A difference must be this many times the noise.
static const double MARGIN = 4;

typedef struct {
    Trial *trial;
    Arena *arena;
    const Tensor *const *feed;
    Results before, after;
    Evaluation exact[2]; // in double, but for the casts
    Noise *noise;
    bool left_range; // the original did, in its real types
} Comparison;

static bool is_ordinary_number(double number, double largest) {
    return fabs(number) <= largest && (number == 0 || fabs(number) >= SMALLEST_ORDINARY);
}

static bool is_ordinary_operand(const Operation *operation, const Operand *operand,
                                const OperandSchema *place) {
    const Wire *wire = operand->wire;
    bool is_angle = place && !operand->label && is_one_of(place->name, "cos sin cos_cache sin_cache");
    for (size_t i = 0; wire && !wire->maker && !wire->is_mask && i < wire->data->count; i++)
        if (!is_ordinary_number(tensor_float(wire->data, i), is_angle ? 2 : LARGEST_ORDINARY))
            return false;
    return operand->literal.kind != ITEM_REAL || operation->op == OP_Clip ||
           is_ordinary_number(operand->literal.real, LARGEST_ORDINARY);
}

bool is_ordinary(const Trial *trial) {
    vec_each(operation, &trial->example->operations) {
        const OpSchema *schema = schema_at(trial->brief->rules, (*operation)->op, trial->example->opset);
        for (size_t i = 0; i < (*operation)->operands.count; i++)
            if (!is_ordinary_operand(*operation, &(*operation)->operands.items[i],
                                     schema_input(schema, (int)i)))
                return false;
    }
    return true;
}

static const char *shape_text(Arena *arena, const Tensor *tensor) {
    Text text = {.arena = arena};
    for (int i = 0; i < tensor->rank; i++)
        text_add(&text, "%s%" PRId64, i ? "," : "", tensor->dims[i]);
    return arena_printf(arena, "%s[%s]", elem_name(tensor->elem), text_string(&text));
}

static const char *place_text(Arena *arena, const Tensor *tensor, size_t index) {
    const char *text = "";
    for (int i = tensor->rank; i--; index /= (size_t)tensor->dims[i])
        text = arena_printf(arena, "%s%zu%s", i ? "," : "", index % (size_t)tensor->dims[i], text);
    return tensor->rank ? arena_printf(arena, " at [%s]", text) : "";
}

// Names the first few of the elements for which `gaps` is not 0; NULL if there is none.
static const char *elements_text(const Comparison *c, int output, const double *gaps) {
    const Tensor *before = c->before.real.outputs[output], *after = c->after.real.outputs[output];
    Text text = {.arena = c->arena};
    size_t count = 0;
    for (size_t i = 0; i < before->count; i++)
        if (gaps[i] != 0 && ++count <= SHOWN_ELEMENTS)
            text_add(&text, "%soutput %d%s was %s, and becomes %s", count > 1 ? "\n  " : "", output + 1,
                     place_text(c->arena, before, i),
                     number_text(c->arena, tensor_float(before, i), before->elem),
                     number_text(c->arena, tensor_float(after, i), after->elem));
    if (count > SHOWN_ELEMENTS)
        text_add(&text, "\n  and %zu more of its %zu elements differ", count - SHOWN_ELEMENTS, before->count);
    return text.chars;
}

static bool has_infinite_constant(Arena *arena, const Subject *subject) {
    Numbers numbers = {0};
    collect_numbers(arena, subject->model->graph, MAX_ELEMENTS, &numbers);
    vec_each(number, &numbers)
        if (!isfinite(*number))
            return true;
    return false;
}

static double largest_finite(const Tensor *tensor) {
    double largest = 0;
    for (size_t i = 0; i < tensor->count; i++)
        largest = isfinite(tensor_float(tensor, i)) ? fmax(largest, fabs(tensor_float(tensor, i))) : largest;
    return largest;
}

// Where the order of operations is free, so is the size of what lies between them.
static bool is_new_overflow(const Comparison *c, int output, size_t index, double largest) {
    const Tensor *before = c->before.real.outputs[output];
    double exact = tensor_float(c->exact[0].outputs[output], index);
    if (!(fabs(exact) < largest_of(before->elem) / 2) || largest > LARGEST_RESULT || !is_ordinary(c->trial))
        return false;
    return !isfinite(tensor_float(c->exact[1].outputs[output], index)) ||
           !relied_on(c->trial, "regrouping") ||
           (has_infinite_constant(c->arena, c->trial->after) &&
            !has_infinite_constant(c->arena, c->trial->before));
}

// How much of the difference at one element is left to explain. A result that was no number binds the rule
// only under --strict.
static double excess_at(const Comparison *c, int output, size_t i, double largest) {
    const Tensor *real = c->before.real.outputs[output];
    double was = tensor_float(real, i), is = tensor_float(c->after.real.outputs[output], i);
    double wanted = tensor_float(c->exact[0].outputs[output], i),
           found = tensor_float(c->exact[1].outputs[output], i);
    if (was == is || (isnan(was) && isnan(is)))
        return 0;
    if (!isfinite(was) || !isfinite(wanted)) {
        bool binds = !c->left_range && (c->trial->trust->strict || (isinf(was) && !isnan(is)));
        return binds && wanted != found && !(isnan(wanted) && isnan(found)) ? INFINITY : 0;
    }
    if (!isfinite(is)) {
        bool binds = c->trial->trust->strict && !isfinite(found) && !c->left_range;
        return binds || is_new_overflow(c, output, i, largest) ? INFINITY : 0;
    }
    double allowed = noise_tolerance(c->noise, real->elem) * fmax(fmin(1, largest), fabs(wanted));
    allowed += elem_is_float(real->elem) ? 1e-14 * c->before.real.largest : 0;
    return fabs(was - is) > allowed && fabs(wanted - found) > allowed ? fabs(wanted - found) - allowed : 0;
}

// Clears the gaps that the noise of one turn covers, and says whether any is left. Noise that changes a
// shape, or stops a graph, explains everything.
static bool outlasts_noise(const Comparison *c, int output, double *gaps, int turn) {
    size_t count = c->before.real.outputs[output]->count;
    for (int side = 0; side < 2; side++) {
        Evaluation noisy = evaluate_with_noise(c->noise, side, c->feed, turn);
        const Tensor *exact = c->exact[side].outputs[output],
                     *moved = noisy.outputs ? noisy.outputs[output] : NULL;
        bool any = false;
        c->trial->work += count;
        for (size_t i = 0; i < count; i++) {
            double a = tensor_float(exact, i),
                   b = moved && same_shape(moved, exact) ? tensor_float(moved, i) : NAN;
            bool explained = isfinite(a) != isfinite(b) || (isfinite(a) && MARGIN * fabs(a - b) >= gaps[i]);
            gaps[i] = explained ? 0 : gaps[i];
            any |= gaps[i] != 0;
        }
        if (!any)
            return false;
    }
    return true;
}

static const char *unexplained(const Comparison *c, int output) {
    const Tensor *before = c->before.real.outputs[output], *after = c->after.real.outputs[output];
    if (!same_shape(c->exact[0].outputs[output], before) || !same_shape(c->exact[1].outputs[output], after))
        return NULL;
    if (before->elem != after->elem || !same_shape(before, after))
        return arena_printf(c->arena, "output %d was %s, and becomes %s", output + 1,
                            shape_text(c->arena, before), shape_text(c->arena, after));
    double *gaps = NEW_ARRAY(c->arena, double, before->count),
           largest = largest_finite(c->exact[0].outputs[output]);
    bool any = false;
    for (size_t i = 0; i < before->count; i++)
        any |= (gaps[i] = excess_at(c, output, i, largest)) != 0;
    for (int turn = 1; any && turn <= NOISY_TURNS; turn++)
        any = outlasts_noise(c, output, gaps, turn);
    return any ? elements_text(c, output, gaps) : NULL;
}

static const char *difference(Comparison *c) {
    Graph *before = c->trial->before->model->graph, *after = c->trial->after->model->graph;
    int outputs = before->sink->input_count;
    if (wraps_round(c->arena, before) || (!is_ordinary(c->trial) && wraps_round(c->arena, after)))
        return NULL;
    c->left_range = leaves_range(before);
    c->before.wide = interpret(c->arena, before, c->feed, PRECISION_WIDE);
    // Then not even its finite results can be trusted.
    if (c->before.wide.stopped || overflows(before))
        return NULL;
    c->after.wide = interpret(c->arena, after, c->feed, PRECISION_WIDE);
    if (outputs_agree(&c->before, &c->after, outputs, &(Error){.arena = c->arena}))
        return NULL;
    c->noise = noise_new(c->arena, c->trial);
    for (int side = 0; side < 2; side++)
        c->exact[side] = evaluate_with_noise(c->noise, side, c->feed, 0);
    const char *text = NULL;
    for (int i = 0; c->exact[0].outputs && c->exact[1].outputs && !text && i < outputs; i++)
        text = unexplained(c, i);
    return text;
}

// Whether there is a number to compare, or at least a shape.
static bool shows_something(const Evaluation *evaluation, int outputs) {
    for (int i = 0; i < outputs; i++) {
        const Tensor *output = evaluation->outputs[i];
        if (!output->count)
            return true;
        for (size_t j = 0; j < output->count; j++)
            if (!isnan(tensor_float(output, j)))
                return true;
    }
    return false;
}

static Finding wrong(const Comparison *c, const char *text) {
    const char *assumption = foreign_assumption(c->trial);
    if (belies_signature(c->trial, c->feed))
        return (Finding){0};
    return (Finding){.kind = assumption ? FINDING_UNSURE : FINDING_WRONG,
                     .text = assumption ? assumption : text};
}

// An undefined result, as of a Cast out of range, is no fault of the rule if the original was on the brink.
static bool is_newly_undefined(const Comparison *c) {
    Graph *before = c->trial->before->model->graph;
    if (!is_ordinary(c->trial) || leaves_range(before) || wraps_round(c->arena, before))
        return false;
    Noise *noise = noise_new(c->arena, c->trial);
    for (int turn = 0; turn <= NOISY_TURNS; turn++)
        if (evaluate_with_noise(noise, false, c->feed, turn).stopped ||
            !evaluate_with_noise(noise, true, c->feed, turn).stopped)
            return false;
    return true;
}

static Finding stopped(const Comparison *c, const Evaluation *evaluation) {
    const char *problem = evaluation_problem(c->arena, evaluation);
    if (evaluation->status == EVAL_NO_KERNEL)
        return (Finding){.kind = FINDING_UNEVALUATED, .text = problem};
    bool counts = evaluation == &c->after.real && !c->before.real.disputed &&
                  !may_refuse(c->trial, evaluation->stopped) &&
                  (evaluation->status == EVAL_INVALID ||
                   (evaluation->status == EVAL_UNDEFINED && is_newly_undefined(c)));
    return counts ? wrong(c, arena_printf(c->arena, "the graph no longer runs: %s", problem)) : (Finding){0};
}

Finding compare_on_feed(Trial *trial, const Tensor *const *feed) {
    Comparison c = {.trial = trial, .arena = trial->example->arena, .feed = feed};
    Graph *before = trial->before->model->graph;
    int outputs = before->sink->input_count;
    c.before.real = interpret(c.arena, before, feed, PRECISION_REAL);
    trial->invalid = c.before.real.status == EVAL_INVALID;
    if (c.before.real.stopped)
        return stopped(&c, &c.before.real);
    for_each_node(node, before)
        trial->work += 16 + (node->outputs[0] ? interpreted(node->outputs[0])->count : 0);
    if (!shows_something(&c.before.real, outputs) && !trial->trust->strict)
        return (Finding){0};
    if (has_odd_node(before) || breaks_assumptions(trial))
        return (Finding){0};
    c.after.real = interpret(c.arena, trial->after->model->graph, feed, PRECISION_REAL);
    if (c.after.real.stopped)
        return stopped(&c, &c.after.real);
    if (outputs_agree(&c.before, &c.after, outputs, &(Error){.arena = c.arena}))
        return (Finding){.kind = FINDING_SAME, .disputed = c.before.real.disputed || c.after.real.disputed};
    const char *text = difference(&c);
    return text ? wrong(&c, text) : (Finding){.kind = FINDING_SAME, .disputed = true};
}
