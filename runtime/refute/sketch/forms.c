// Reads the names, literals and lists of a rule in terms of a sketch's unknowns.
#include "refute/sketch/sketch.h"

static Form form_of_literal(Sketch *s, Item literal) {
    Solver *solver = &s->solver;
    Var var;
    switch (literal.kind) {
    case ITEM_INTEGER:
    case ITEM_TRUTH:
        return (Form){FORM_NUMBER, .var = var_fixed(solver, (double)literal.integer)};
    case ITEM_REAL:
        return (Form){FORM_NUMBER, .var = var_fixed(solver, literal.real)};
    case ITEM_TEXT:
        return (Form){FORM_TEXT, .var = var_of_text(s, literal.text)};
    case ITEM_ELEM:
        var = var_any(solver);
        solver->unknowns.items[var].elems = ELEM_BIT(literal.integer);
        return (Form){FORM_ELEM, .var = var};
    default:
        return (Form){.kind = FORM_ABSENT};
    }
}

// A list of scalars gives its numbers, and one of tensors only its length.
static Form form_of_gathered(Sketch *s, Scope scope, const Variable *variable, int count) {
    List *list = new_list(s, OF_REALS);
    list->length = var_fixed(&s->solver, count);
    for (int i = 0; i < count; i++)
        list->items[i] = binding_of((Scope){scope.frame, i + 1}, variable, true)->var;
    return count ? (Form){FORM_LIST, .list = list} : (Form){.kind = FORM_ABSENT};
}

static Form form_of_variable(Sketch *s, Scope scope, const Term *term, Reading reading) {
    const Variable *variable = term->variable;
    if (variable->is_let)
        return variable->name_count == 1 ? form_of(s, scope, variable->value, reading) : (Form){0};
    Binding *binding = binding_of(scope, variable, term->element);
    if (variable->gathered && !(term->element && scope.item))
        return form_of_gathered(s, scope, variable, binding->repeats);
    if (variable->implicit && !binding->var && !binding->list) {
        binding->list = variable->list ? new_list(s, OF_SIZES) : NULL;
        binding->var = variable->list ? 0 : var_any(&s->solver);
    }
    if (binding->piece)
        return (Form){FORM_TENSOR, .piece = binding->piece};
    if (binding->list)
        return (Form){FORM_LIST, .list = binding->list};
    if (binding->var)
        return (Form){variable->sort == SORT_ELEM   ? FORM_ELEM
                      : variable->sort == SORT_TEXT ? FORM_TEXT
                                                    : FORM_NUMBER,
                      .var = binding->var};
    if (binding->op)
        return (Form){FORM_TEXT,
                      .var = var_of_text(s, schema_at(s->brief->rules, binding->op, s->opset)->name)};
    return variable->fallback ? form_of(s, scope, variable->fallback, reading) : (Form){.kind = FORM_ABSENT};
}

// A run without a name is kept by its term, so that a later pass finds the length that was chosen.
static List *nameless_run(Sketch *s, Scope scope, const Term *term) {
    uint64_t key = key_of(scope, term);
    vec_each(run, &s->runs)
        if (run->key == key)
            return run->list;
    vec_push(s->arena, &s->runs, (Run){key, new_list(s, OF_REALS)});
    return vec_last(&s->runs).list;
}

// NULL if it is not known.
static List *run_of(Sketch *s, Scope scope, const Term *term, Reading reading) {
    if (term->kind == TERM_REPEAT && term->args[0]->kind == TERM_WILDCARD)
        return nameless_run(s, scope, term);
    if (term->kind == TERM_REPEAT)
        return term->variable && term->args[0]->kind != TERM_VARIABLE
                   ? NULL
                   : form_of(s, scope, term->args[0], reading).list;
    List *one = new_list(s, OF_REALS);
    one->length = var_fixed(&s->solver, 1);
    one->items[0] = form_of(s, scope, term, reading).var;
    return one;
}

// Its items are known only once the lengths of all its runs are.
static Form form_of_list(Sketch *s, Scope scope, const Term *term, Reading reading) {
    Solver *solver = &s->solver;
    List *list = new_list(s, OF_REALS);
    Var open = 0;
    int count = 0;
    for (int i = 0; i < term->count; i++) {
        List *run = run_of(s, scope, term->args[i], reading);
        if (!run || (reading == READ_ONLY && !var_is_fixed(solver, run->length)))
            return (Form){0};
        if (!var_is_fixed(solver, run->length)) {
            open = open ? var_sum(solver, open, run->length) : run->length;
            continue;
        }
        if (count + length_of(s, run) > MAX_ITEMS)
            return (Form){0};
        for (int j = 0; j < length_of(s, run); j++)
            list->items[count++] = item_of(s, run, j);
    }
    list = open ? new_list(s, OF_REALS) : list;
    list->length = open ? var_offset(solver, open, count) : var_fixed(solver, count);
    return (Form){FORM_LIST, .list = list};
}

static Form form_of_when(Sketch *s, Scope scope, const Term *when, Reading reading) {
    Truth truth = truth_of(s, scope, when->args[0]);
    if (truth == PERHAPS)
        return (Form){0};
    int branch = truth == YES ? 1 : 2;
    return branch < when->count ? form_of(s, scope, when->args[branch], reading)
                                : (Form){.kind = FORM_ABSENT};
}

Form form_of(Sketch *s, Scope scope, const Term *term, Reading reading) {
    switch (term->kind) {
    case TERM_LITERAL:
        return form_of_literal(s, term->literal);
    case TERM_VARIABLE:
        return form_of_variable(s, scope, term, reading);
    case TERM_LIST:
        return form_of_list(s, scope, term, reading);
    case TERM_BUILTIN:
        return form_of_call(s, scope, term, reading);
    case TERM_WHEN:
        return form_of_when(s, scope, term, reading);
    case TERM_EITHER:
        choose_at(s->chooser, key_of(scope, term), AT_TERM);
        return form_of(s, scope, term->args[choose(s->chooser, term->count)], reading);
    default:
        return (Form){0};
    }
}
