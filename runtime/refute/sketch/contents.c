// Changes the constants of a finished example until the conditions on their elements hold. Where a side of a
// comparison is a constant or its Abs, the elements that fail are set from the other side. The rest is left
// to chance.
#include "refute/sketch/sketch.h"
#include "support/text.h"

enum { MAX_DEPTH = 12 };

typedef struct {
    Sketch *sketch;
    Example *example;
    Scope scope;
    Wires settled; // by an equality
} Fitting;

// The order of one side's elements to the other's: which of below, equal and above are allowed.
enum { BELOW = 1, EQUAL = 2, ABOVE = 4, ANY_ORDER = 7 };

static int orders_of(const char *name) {
    if (is_one_of(name, "== near in"))
        return EQUAL;
    return text_equal(name, "!=") ? BELOW | ABOVE : (*name == '<' ? BELOW : ABOVE) | (name[1] ? EQUAL : 0);
}

static int mirrored(int orders) {
    return (orders & EQUAL) | (orders & BELOW ? ABOVE : 0) | (orders & ABOVE ? BELOW : 0);
}

void demand_constants(Sketch *s, Scope scope, const Term *term, int depth) {
    term = unfolded(term);
    Piece *piece = term->kind == TERM_VARIABLE ? form_of(s, scope, term, READ_ONLY).piece : NULL;
    if (piece)
        piece->constant = true;
    // What a function such as shape() is asked about may be anything.
    bool reads_elements = term->kind != TERM_BUILTIN || term->builtin <= BUILTIN_negate;
    for (int i = 0; reads_elements && depth < MAX_DEPTH && i < term->count; i++)
        demand_constants(s, scope, term->args[i], depth + 1);
}

// The element that broadcasting pairs with one of `whole`.
static double paired_element(const Tensor *part, const Tensor *whole, size_t index) {
    size_t at = 0, stride = 1;
    for (int i = 1; i <= part->rank; i++) {
        size_t outer = i <= whole->rank ? (size_t)whole->dims[whole->rank - i] : 1,
               size = (size_t)part->dims[part->rank - i];
        at += index % outer % size * stride;
        index /= outer;
        stride *= size;
    }
    return tensor_float(part, at);
}

// At the bound if that is allowed, and else a step beyond it.
static double moved(double number, double bound, int orders, ElemType elem) {
    if (orders & (number < bound ? BELOW : number > bound ? ABOVE : EQUAL))
        return number;
    double step = elem_is_float(elem) ? fmax(fabs(bound), 1) / 16 : 1;
    double whole = elem_is_float(elem) ? bound : orders & ABOVE ? ceil(bound) : floor(bound);
    return orders & EQUAL || whole != bound ? whole : bound + (orders & ABOVE ? step : -step);
}

typedef struct {
    Wire *wire;
    bool by_size; // the side is its Abs
} Side;

static Side side_of(Fitting *fitting, const Term *term) {
    term = unfolded(term);
    bool by_size = term->kind == TERM_OP && term->ops[0] == OP_Abs;
    Piece *piece = form_of(fitting->sketch, fitting->scope, by_size ? term->args[0] : term, READ_ONLY).piece;
    Wire *wire = piece && !piece->maker && !piece->items && !piece->number ? piece->wire : NULL;
    vec_each(settled, &fitting->settled)
        wire = *settled == wire ? NULL : wire;
    return (Side){wire && wire->constant && wire->data ? wire : NULL, by_size};
}

// With a `share` of 1 the elements go all the way. A list that they must be in gives each a bound in turn.
static void move_elements(Fitting *fitting, Side side, const Tensor *bounds, int orders, double share,
                          bool in_list) {
    const Tensor *old = side.wire->data;
    Tensor *tensor = tensor_new(fitting->example->arena, old->elem, old->rank, old->dims);
    for (size_t i = 0; i < old->count; i++) {
        double was = tensor_float(old, i), number = side.by_size ? fabs(was) : was;
        double bound = in_list ? tensor_float(bounds, mix(side.wire->key, i) % bounds->count)
                               : paired_element(bounds, old, i);
        double goal = moved(number, bound, orders, old->elem);
        goal = share < 1 ? number + share * (goal - number) : goal;
        tensor_set_float(tensor, i, held_as(side.by_size ? copysign(goal, was) : goal, old->elem));
    }
    side.wire->data = tensor;
    side.wire->contents = CONTENTS_GIVEN;
}

// An equality goes half the way first, which solves w == Transpose(w) and w == -Transpose(w).
static void fit_comparison(Fitting *fitting, const Term *test, bool wanted) {
    const char *name = test->args[0]->literal.text;
    int orders = wanted ? orders_of(name) : ANY_ORDER & ~orders_of(name);
    int which = side_of(fitting, test->args[1]).wire ? 1 : 2;
    Side side = side_of(fitting, test->args[which]);
    for (int turn = orders == EQUAL ? 1 : 2; side.wire && turn <= 2; turn++) {
        const Tensor *bounds = formula_value(fitting->sketch, fitting->scope, test->args[3 - which]);
        if (!bounds || !bounds->count)
            return;
        move_elements(fitting, side, bounds, which == 1 ? orders : mirrored(orders), turn / 2.0,
                      text_equal(name, "in"));
    }
    if (side.wire && orders == EQUAL)
        vec_push(fitting->example->arena, &fitting->settled, side.wire);
}

static void fit_truths(Fitting *fitting, Side side, bool wanted) {
    const Tensor *zero = tensor_of_number(fitting->example->arena, ELEM_DOUBLE, 0);
    if (side.wire)
        move_elements(fitting, side, zero, wanted ? BELOW | ABOVE : EQUAL, 1, false);
}

static void fit(Fitting *fitting, const Term *term, bool wanted);

static void fit_logic(Fitting *fitting, const Term *const *sides, bool needs_both, bool wanted) {
    Sketch *s = fitting->sketch;
    Truth truths[] = {truth_of(s, fitting->scope, sides[0]), truth_of(s, fitting->scope, sides[1])};
    Truth goal = wanted ? YES : NO;
    choose_at(s->chooser, key_of(fitting->scope, sides[0]), AT_ELEMENTS);
    int chosen = truths[0] != PERHAPS || (truths[1] == PERHAPS && choose(s->chooser, 2));
    for (int i = 0; i < 2; i++)
        if (needs_both || (i == chosen && truths[!i] != goal))
            fit(fitting, sides[i], wanted);
}

// To make a test hold for all elements serves for any(), too.
static void fit(Fitting *fitting, const Term *term, bool wanted) {
    term = unfolded(term);
    bool is_test = term->kind == TERM_LIST && term->count > 1 && term->args[0]->literal.kind == ITEM_TEXT;
    const char *name = is_test ? term->args[0]->literal.text : "";
    bool is_call = term->kind == TERM_BUILTIN;
    const Term *const *args = is_test ? term->args + 1 : term->args;
    bool is_and = text_equal(name, "and") || (is_call && term->builtin == BUILTIN_and);
    if (is_and || text_equal(name, "or") || (is_call && term->builtin == BUILTIN_or)) {
        fit_logic(fitting, args, is_and == wanted, wanted);
    } else if (text_equal(name, "not") || (is_call && term->builtin == BUILTIN_not)) {
        fit(fitting, args[0], !wanted);
    } else if (is_call && (is_quantifier(term) || term->builtin == BUILTIN_proved)) {
        fill_constants(fitting->example, fitting->sketch->brief, fitting->sketch->chooser);
        fit(fitting, args[0], wanted);
    } else if (is_test) {
        fit_comparison(fitting, term, wanted);
    } else if (term->kind == TERM_VARIABLE) {
        fit_truths(fitting, side_of(fitting, term), wanted);
    }
}

// Ranges and equalities may undo each other, so a second round starts from what the first left.
void fit_constants(Sketch *s, Example *example) {
    for (int round = 0; s->reads_elements && round < 2; round++) {
        Fitting fitting = {.sketch = s, .example = example};
        vec_each(claim, &s->claims) {
            fitting.scope = claim->scope;
            if (!claim->piece)
                fit(&fitting, claim->term, true);
        }
    }
}
