// Turns a rule's types and conditions into demands. Whatever is not understood here is left open.
#include "refute/sketch/sketch.h"

static Truth truth(bool holds) {
    return holds ? YES : NO;
}

static Truth negated(Truth a) {
    return a == PERHAPS ? a : truth(a == NO);
}

static Truth both(Truth a, Truth b) {
    return a == NO || b == NO ? NO : a == YES ? b : PERHAPS;
}

static Truth vars_equal(Sketch *s, Var a, Var b) {
    Unknown x = *var_state(&s->solver, a), y = *var_state(&s->solver, b);
    if (!(x.elems & y.elems) || x.high < y.low || y.high < x.low)
        return NO;
    bool same = var_class(&s->solver, a) == var_class(&s->solver, b) ||
                (x.low == x.high && y.low == y.high) || (known_elem(s, a) && known_elem(s, b));
    return same ? YES : PERHAPS;
}

static Truth forms_equal(Sketch *s, Form a, Form b) {
    if (a.var && b.var)
        return vars_equal(s, a.var, b.var);
    if (!a.list || !b.list)
        return PERHAPS;
    Truth all = vars_equal(s, a.list->length, b.list->length);
    if (all != YES || !var_is_fixed(&s->solver, a.list->length))
        return all == NO ? NO : PERHAPS;
    for (int i = 0; i < length_of(s, a.list); i++)
        all = both(all, vars_equal(s, item_of(s, a.list, i), item_of(s, b.list, i)));
    return all;
}

static bool is_ordering(BuiltinId id) {
    return id == BUILTIN_less || id == BUILTIN_at_most || id == BUILTIN_greater || id == BUILTIN_at_least;
}

typedef struct {
    Form smaller, larger;
    bool strictly;
} Order;

static Order order_of(BuiltinId id, Form a, Form b, bool wanted) {
    bool ascending = (id == BUILTIN_less || id == BUILTIN_at_most) == wanted;
    return (Order){ascending ? a : b, ascending ? b : a,
                   (id == BUILTIN_less || id == BUILTIN_greater) == wanted};
}

static Truth is_ordered(Sketch *s, Order order) {
    if (!order.smaller.var || !order.larger.var)
        return PERHAPS;
    Unknown a = *var_state(&s->solver, order.smaller.var), b = *var_state(&s->solver, order.larger.var);
    if (order.strictly ? a.high < b.low : a.high <= b.low)
        return YES;
    return (order.strictly ? a.low >= b.high : a.low > b.high) ? NO : PERHAPS;
}

static int items_in(Sketch *s, Form form) {
    return form.list && var_is_fixed(&s->solver, form.list->length) ? length_of(s, form.list) : -1;
}

static Truth is_among(Sketch *s, Form item, Form list) {
    Truth none = item.var && items_in(s, list) >= 0 ? YES : PERHAPS;
    for (int i = 0; item.var && i < items_in(s, list); i++)
        none = both(none, negated(vars_equal(s, item.var, item_of(s, list.list, i))));
    return negated(none);
}

// The types for which `floating` or `fits` holds, of the argument that is not known yet.
static ElemSet fitting(Sketch *s, BuiltinId id, Form a, Form b, Var *var) {
    bool of_second = id == BUILTIN_fits && a.kind == FORM_ELEM && known_elem(s, a.var);
    ElemType other = of_second             ? known_elem(s, a.var)
                     : b.kind == FORM_ELEM ? known_elem(s, b.var)
                                           : ELEM_UNKNOWN;
    *var = a.kind != FORM_ELEM || (id == BUILTIN_fits && !other) ? 0 : of_second ? b.var : a.var;
    ElemSet set = 0;
    for (ElemType elem = ELEM_FLOAT; *var && elem <= ELEM_BFLOAT16; elem++)
        if (id == BUILTIN_floating ? elem_is_float(elem)
            : of_second            ? elem_fits(other, elem)
                                   : elem_fits(elem, other))
            set |= ELEM_BIT(elem);
    return set;
}

static Truth is_there(Sketch *s, Scope scope, const Term *term) {
    const Variable *variable = term->kind == TERM_VARIABLE ? term->variable : NULL;
    if (variable && variable->fallback)
        return truth(binding_of(scope, variable, term->element)->var);
    Form form = form_of(s, scope, term, READ_ONLY);
    return form.kind == FORM_UNKNOWN ? PERHAPS : truth(form.kind != FORM_ABSENT);
}

static Truth truth_of_test(Sketch *s, BuiltinId id, Form a, Form b) {
    if (id == BUILTIN_equal || id == BUILTIN_not_equal)
        return id == BUILTIN_equal ? forms_equal(s, a, b) : negated(forms_equal(s, a, b));
    if (id == BUILTIN_in)
        return is_among(s, a, b);
    if (is_ordering(id))
        return is_ordered(s, order_of(id, a, b, true));
    if (id == BUILTIN_finite && a.kind == FORM_NUMBER && var_is_fixed(&s->solver, a.var))
        return truth(isfinite(var_value(&s->solver, a.var)));
    Var var = 0;
    ElemSet set = id == BUILTIN_floating || id == BUILTIN_fits ? fitting(s, id, a, b, &var) : 0;
    ElemSet left = var ? var_state(&s->solver, var)->elems : 0;
    return !var ? PERHAPS : !(left & set) ? NO : left & ~set ? PERHAPS : YES;
}

bool is_quantifier(const Term *term) {
    return term->kind == TERM_BUILTIN && (term->builtin == BUILTIN_all_of || term->builtin == BUILTIN_any_of);
}

const Term *unfolded(const Term *term) {
    while (term->kind == TERM_VARIABLE && term->variable->is_let)
        term = term->variable->value;
    return term;
}

Truth truth_of(Sketch *s, Scope scope, const Term *term) {
    term = unfolded(term);
    if (term->kind != TERM_BUILTIN || !term->count || is_quantifier(term))
        return PERHAPS;
    const Term *first = term->args[0], *last = term->args[term->count - 1];
    Truth left;
    switch (term->builtin) {
    case BUILTIN_not:
        return negated(truth_of(s, scope, first));
    case BUILTIN_proved: // what is true of these sizes may not be provable
        return truth_of(s, scope, first) == NO ? NO : PERHAPS;
    case BUILTIN_and:
        left = truth_of(s, scope, first);
        return left == NO ? NO : both(left, truth_of(s, scope, last));
    case BUILTIN_or:
        left = truth_of(s, scope, first);
        return left == YES ? YES : negated(both(negated(left), negated(truth_of(s, scope, last))));
    case BUILTIN_has:
        return is_there(s, scope, first);
    default:
        return truth_of_test(s, term->builtin, form_of(s, scope, first, READ_ONLY),
                             term->count > 1 ? form_of(s, scope, last, READ_ONLY) : (Form){0});
    }
}

static void demand_equality(Sketch *s, Form a, Form b, bool wanted) {
    if (wanted && a.list && b.list)
        demand_same_lists(s, a.list, b.list);
    if (!a.var || !b.var)
        return;
    if (wanted)
        demand_same(&s->solver, a.var, b.var);
    else if (a.kind != FORM_ELEM)
        demand_different(&s->solver, a.var, b.var);
    else if (known_elem(s, b.var))
        demand_elems(&s->solver, a.var, ~ELEM_BIT(known_elem(s, b.var)));
}

static void demand_membership(Sketch *s, Form item, Form list, bool wanted) {
    int count = items_in(s, list), first = wanted && count > 0 ? choose(s->chooser, count) : 0;
    for (int i = 0; i < count; i++) {
        Mark mark = solver_mark(&s->solver);
        demand_equality(s, item, (Form){item.kind, .var = item_of(s, list.list, (first + i) % count)},
                        wanted);
        if (wanted && solver_keep(&s->solver, mark))
            return;
    }
}

// What is proved of a tensor's contents is proved of a constant.
static void demand_contents(Piece *piece, BuiltinId id) {
    if (id != BUILTIN_static && id != BUILTIN_finite && id != BUILTIN_nonnegative &&
        id != BUILTIN_halves_equal)
        return;
    piece->constant = true;
    if (id == BUILTIN_nonnegative || id == BUILTIN_halves_equal)
        piece->contents = id == BUILTIN_nonnegative ? CONTENTS_POSITIVE : CONTENTS_TWICE;
}

static void demand_test(Sketch *s, Scope scope, const Term *test, bool wanted) {
    Solver *solver = &s->solver;
    BuiltinId id = test->builtin;
    Form a = form_of(s, scope, test->args[0], READ_RELATED),
         b = test->count > 1 ? form_of(s, scope, test->args[1], READ_RELATED) : (Form){0};
    choose_at(s->chooser, key_of(scope, test), AT_TERM);
    Order order = order_of(id, a, b, wanted);
    if (id == BUILTIN_near && wanted) {
        demand_equality(s, a, b, true);
    } else if (id == BUILTIN_equal || id == BUILTIN_not_equal) {
        demand_equality(s, a, b, wanted == (id == BUILTIN_equal));
    } else if (id == BUILTIN_in) {
        demand_membership(s, a, b, wanted);
    } else if (is_ordering(id) && a.var && b.var) {
        if (var_state(solver, a.var)->whole && var_state(solver, b.var)->whole)
            demand_gap(solver, order.smaller.var, order.strictly, order.larger.var);
    } else if (id == BUILTIN_floating || id == BUILTIN_fits) {
        Var var;
        ElemSet set = fitting(s, id, a, b, &var);
        if (var)
            demand_elems(solver, var, wanted ? set : ~set);
    } else if (wanted && a.piece) {
        demand_contents(a.piece, id);
    }
}

static void demand_either(Sketch *s, Scope scope, const Term *term, bool wanted) {
    choose_at(s->chooser, key_of(scope, term), AT_TERM);
    int first = choose(s->chooser, 2);
    Mark mark = solver_mark(&s->solver);
    demand_truth(s, scope, term->args[first], wanted);
    if (!solver_keep(&s->solver, mark))
        demand_truth(s, scope, term->args[!first], wanted);
}

void demand_truth(Sketch *s, Scope scope, const Term *term, bool wanted) {
    term = unfolded(term);
    Truth already = s->solver.failed ? PERHAPS : truth_of(s, scope, term);
    if (already == truth(!wanted))
        give_up(s);
    if (already != PERHAPS || s->solver.failed || term->kind != TERM_BUILTIN || !term->count)
        return;
    if (term->builtin == BUILTIN_not) {
        demand_truth(s, scope, term->args[0], !wanted);
    } else if (is_quantifier(term)) {
        s->reads_elements = true;
        demand_constants(s, scope, term->args[0], 0);
    } else if (term->builtin == BUILTIN_proved) {
        if (wanted)
            demand_truth(s, scope, term->args[0], true);
    } else if (term->builtin == (wanted ? BUILTIN_and : BUILTIN_or)) {
        demand_truth(s, scope, term->args[0], wanted);
        demand_truth(s, scope, term->args[1], wanted);
    } else if (term->builtin == BUILTIN_and || term->builtin == BUILTIN_or) {
        demand_either(s, scope, term, wanted);
    } else {
        demand_test(s, scope, term, wanted);
    }
}

void demand_type(Sketch *s, Scope scope, Piece *piece, const TypeTerm *type) {
    piece->constant |= type->constant;
    Form elem = type->elem && s->pass == PASS_RANKS ? form_of(s, scope, type->elem, READ_WHOLE) : (Form){0};
    if (elem.var)
        demand_same(&s->solver, piece->elem, elem.var);
    Form dims = type->dims ? form_of(s, scope, type->dims, READ_WHOLE) : (Form){0};
    if (dims.list)
        demand_same_lists(s, piece->shape, dims.list);
}

void demand_claim(Sketch *s, const Claim *claim) {
    if (claim->type) {
        if (s->pass != PASS_NUMBERS)
            demand_type(s, claim->scope, claim->piece, claim->type);
    } else if (claim->piece) {
        Form number = form_of(s, claim->scope, claim->term, READ_RELATED);
        if (number.var)
            demand_same(&s->solver, claim->piece->number, number.var);
    } else {
        demand_truth(s, claim->scope, claim->term, true);
    }
}
