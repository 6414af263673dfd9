// The built-in functions that can be followed while sizes are still unknown. The others give unknown, and
// are left to the real matcher.
#include "refute/sketch/sketch.h"

static Form number(Var var) {
    return var ? (Form){FORM_NUMBER, .var = var} : (Form){0};
}

static Form fixed(Sketch *s, double value) {
    return number(isnan(value) ? 0 : var_fixed(&s->solver, value));
}

static bool is_fixed(Sketch *s, Form form) {
    return form.kind == FORM_NUMBER && var_is_fixed(&s->solver, form.var);
}

static bool has_length(Sketch *s, Form form) {
    return form.kind == FORM_LIST && var_is_fixed(&s->solver, form.list->length);
}

ElemType known_elem(Sketch *s, Var var) {
    ElemSet elems = var_state(&s->solver, var)->elems;
    return elems && !(elems & (elems - 1)) ? (ElemType)__builtin_ctz(elems) : ELEM_UNKNOWN;
}

static double computed(BuiltinId function, double a, double b) {
    switch (function) {
    case BUILTIN_add:
        return a + b;
    case BUILTIN_subtract:
        return a - b;
    case BUILTIN_multiply:
        return a * b;
    case BUILTIN_divide:
        return a / b;
    case BUILTIN_remainder:
        return a - b * floor(a / b);
    case BUILTIN_min:
        return fmin(a, b);
    default:
        return fmax(a, b);
    }
}

static Var remainder_of(Sketch *s, Var a, Var b) {
    Solver *solver = &s->solver;
    Var rest = var_whole(solver, 0, INFINITY), quotient = var_whole(solver, 0, INFINITY);
    Var multiple = var_product(solver, quotient, b);
    vec_push(s->arena, &s->quotients, quotient);
    demand_gap(solver, rest, 1, b);
    demand_sum(solver, multiple, rest, a);
    return rest;
}

static Var related(Sketch *s, BuiltinId function, Var a, Var b, Reading reading) {
    Solver *solver = &s->solver;
    if (reading == READ_WHOLE) {
        demand_whole(solver, a, function == BUILTIN_multiply && !var_is_fixed(solver, a) ? 0 : NAN, NAN);
        demand_whole(solver, b, function == BUILTIN_multiply && !var_is_fixed(solver, b) ? 0 : NAN, NAN);
    }
    if (!var_state(solver, a)->whole || !var_state(solver, b)->whole)
        return 0;
    if (function == BUILTIN_add || function == BUILTIN_subtract)
        return (function == BUILTIN_add ? var_sum : var_difference)(solver, a, b);
    if (var_value(solver, a) < 0 || var_value(solver, b) < 0)
        return 0;
    if (function == BUILTIN_multiply || function == BUILTIN_remainder)
        return function == BUILTIN_multiply ? var_product(solver, a, b) : remainder_of(s, a, b);
    if (function != BUILTIN_divide || reading != READ_WHOLE)
        return 0;
    Var quotient = var_whole(solver, 0, INFINITY);
    demand_products(solver, (Var[]){quotient, b}, 2, &a, 1);
    return quotient;
}

static Form arithmetic(Sketch *s, BuiltinId function, Form a, Form b, Reading reading);

static Form item_by_item(Sketch *s, BuiltinId function, Form a, Form b, Reading reading) {
    List *list = new_list(s, OF_REALS);
    list->length = (a.list ? a.list : b.list)->length;
    for (int i = 0; var_is_fixed(&s->solver, list->length) && i < length_of(s, list); i++) {
        if (b.list && (!has_length(s, b) || i >= length_of(s, b.list)))
            return (Form){0};
        list->items[i] = arithmetic(s, function, a.list ? number(item_of(s, a.list, i)) : a,
                                    b.list ? number(item_of(s, b.list, i)) : b, reading)
                             .var;
    }
    return (Form){FORM_LIST, .list = list};
}

static Form arithmetic(Sketch *s, BuiltinId function, Form a, Form b, Reading reading) {
    if (a.kind == FORM_ABSENT || b.kind == FORM_ABSENT)
        return b.kind == FORM_ABSENT                                     ? a
               : function == BUILTIN_add || function == BUILTIN_multiply ? b
                                                                         : (Form){0};
    if (a.kind == FORM_LIST || b.kind == FORM_LIST)
        return item_by_item(s, function, a, b, reading);
    if (a.kind != FORM_NUMBER || b.kind != FORM_NUMBER)
        return (Form){0};
    if (is_fixed(s, a) && is_fixed(s, b))
        return fixed(s, computed(function, var_value(&s->solver, a.var), var_value(&s->solver, b.var)));
    return number(
        reading == READ_ONLY || s->pass == PASS_NUMBERS ? 0 : related(s, function, a.var, b.var, reading));
}

static Form gathered(Sketch *s, BuiltinId function, Form list, Form start, Reading reading) {
    if (!has_length(s, list))
        return (Form){0};
    for (int i = 0; i < length_of(s, list.list); i++)
        start = arithmetic(s, function, number(item_of(s, list.list, i)), start, reading);
    return start;
}

static Form range_of(Sketch *s, Form first, Form end, Reading reading) {
    Form length = arithmetic(s, BUILTIN_subtract, end, first, reading);
    if (length.kind != FORM_NUMBER ||
        (is_fixed(s, length) && fabs(var_value(&s->solver, length.var) - MAX_AXES) > MAX_AXES))
        return (Form){0};
    List *list = new_list(s, OF_INTEGERS);
    list->length = length.var;
    for (int i = 0; is_fixed(s, length) && i < length_of(s, list); i++)
        list->items[i] = arithmetic(s, BUILTIN_add, first, fixed(s, i), reading).var;
    return (Form){FORM_LIST, .list = list};
}

static Form indexed(Sketch *s, Form list, Form index) {
    if (!has_length(s, list))
        return (Form){0};
    if (is_fixed(s, index)) {
        double place = var_value(&s->solver, index.var), length = length_of(s, list.list);
        return place < -length || place >= length ? (Form){.kind = FORM_ABSENT}
                                                  : number(item_of(s, list.list, (int)place));
    }
    if (!has_length(s, index))
        return (Form){0};
    List *items = new_list(s, OF_REALS);
    items->length = index.list->length;
    for (int i = 0; i < length_of(s, items); i++)
        items->items[i] = indexed(s, list, number(item_of(s, index.list, i))).var;
    return (Form){FORM_LIST, .list = items};
}

static Form about_tensor(Sketch *s, BuiltinId function, Piece *piece, Reading reading) {
    switch (function) {
    case BUILTIN_shape:
        return (Form){FORM_LIST, .list = piece->shape};
    case BUILTIN_rank:
        return number(piece->shape->length);
    case BUILTIN_type:
        return (Form){FORM_ELEM, .var = piece->elem};
    case BUILTIN_outputs:
        return piece->maker ? fixed(s, (double)piece->maker->outputs.count) : (Form){0};
    case BUILTIN_version:
        return piece->maker ? fixed(s, piece->maker->schema->since) : (Form){0};
    case BUILTIN_uniform:
        if (reading != READ_ONLY && !piece->maker && !piece->number) {
            piece->number = var_any(&s->solver);
            piece->constant = true;
            piece->contents = CONTENTS_UNIFORM;
        }
        return number(piece->number);
    default:
        return (Form){0};
    }
}

Form form_of_call(Sketch *s, Scope scope, const Term *call, Reading reading) {
    Form absent = {.kind = FORM_ABSENT}, a = call->count ? form_of(s, scope, call->args[0], reading) : absent,
         b = call->count > 1 ? form_of(s, scope, call->args[1], reading) : absent;
    if (a.kind == FORM_TENSOR)
        return about_tensor(s, call->builtin, a.piece, reading);
    double value = is_fixed(s, a) ? var_value(&s->solver, a.var) : NAN;
    switch (call->builtin) {
    case BUILTIN_min:
    case BUILTIN_max:
        return call->count == 1 ? gathered(s, call->builtin, a, absent, reading)
                                : arithmetic(s, call->builtin, a, b, reading);
    case BUILTIN_add:
    case BUILTIN_subtract:
    case BUILTIN_multiply:
    case BUILTIN_divide:
    case BUILTIN_remainder:
        return arithmetic(s, call->builtin, a, b, reading);
    case BUILTIN_negate:
        return arithmetic(s, BUILTIN_subtract, fixed(s, 0), a, reading);
    case BUILTIN_sum:
        return gathered(s, BUILTIN_add, a, fixed(s, 0), reading);
    case BUILTIN_product:
        return gathered(s, BUILTIN_multiply, a, fixed(s, 1), reading);
    case BUILTIN_sqrt:
        return fixed(s, sqrt(value));
    case BUILTIN_abs:
        return fixed(s, fabs(value));
    case BUILTIN_len:
        return a.kind == FORM_ABSENT ? fixed(s, 0) : number(a.list ? a.list->length : 0);
    case BUILTIN_range:
        return call->count > 1 ? range_of(s, a, b, reading) : range_of(s, fixed(s, 0), a, reading);
    case BUILTIN_index:
        return indexed(s, a, b);
    case BUILTIN_name:
    case BUILTIN_relettered:
        return a;
    default:
        return (Form){0};
    }
}
