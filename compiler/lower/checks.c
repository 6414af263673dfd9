// The checks that follow the structure: attributes, scalars, types and guards.
#include "compiler/lower/lower.h"

void put_off(Lowering *lowering, LateKind kind, int subject, const Term *term) {
    const char *item = slot_item(lowering, subject);
    // An omitted scalar is bound as absent, so that it is absent everywhere.
    const char *only_if = !lowering->depth      ? NULL
                          : kind == LATE_SCALAR ? FORMAT("%s.kind != ITEM_UNBOUND", item)
                                                : FORMAT("is_present(%s)", item);
    vec_push(lowering->arena, &lowering->late,
             (Late){.kind = kind,
                    .subject = item,
                    .only_if = only_if,
                    .term = term,
                    .name = slot_text(lowering, subject),
                    .span = term->span});
}

void put_off_type(Lowering *lowering, int subject, const TensorType *type, Variable *variable) {
    put_off(lowering, LATE_TYPE, subject, &(Term){.span = type->span});
    Late *late = &vec_last(&lowering->late);
    late->term = NULL;
    late->type = type;
    late->variable = variable;
    late->only_if = variable && variable->certain ? NULL : FORMAT("is_present(%s)", late->subject);
}

static void check(Lowering *lowering, const Late *late, const char *verb, const char *text,
                  const char *code) {
    if (late->variable && !late->variable->list)
        variable_slot(lowering, late->variable);
    add_step(lowering, STEP_CHECK, late->span, verb, text, code);
}

static bool binds_nothing(const Term *term) {
    vec_each(arg, &term->args)
        if (term->kind == TERM_LIST && !binds_nothing(*arg))
            return false;
    return term->kind != TERM_WILDCARD && term->kind != TERM_REPEAT && term->kind != TERM_EITHER &&
           (term->kind != TERM_VARIABLE || term->variable->is_let);
}

// Adds to `code` the tests that bind the names in `term` to the parts of `item`. Whatever must be computed
// is put off again, until all names are bound.
static void bind(Lowering *lowering, const Late *late, const Term *term, const char *item, Text *code) {
    const char *joint = code->length ? " &&\n        " : "";
    if (term->kind == TERM_VARIABLE && term->variable->undeclared && term->variable->sort == SORT_ANY) {
        text_add(code, "%smatch_hold(m, %s, %s)", joint, variable_symbol(lowering, term->variable), item);
    } else if (term->kind == TERM_VARIABLE && !term->variable->is_let) {
        Variable *variable = term->variable;
        const char *symbol = variable_symbol(lowering, variable);
        text_add(code, "%smatch_bind(m, %s, %s, %s)", joint, symbol, item, variable->list ? "true" : "false");
        if (!variable->optional && !variable->implicit)
            text_add(code, " && match_present(m, s[%s])", symbol);
    } else if (term->kind == TERM_LIST) {
        int list = slot_new(lowering, NULL), count = (int)term->args.count, run = count;
        for (int i = 0; i < count; i++)
            run = term->args.items[i]->kind == TERM_REPEAT ? i : run;
        const char *held = slot_item(lowering, list);
        text_add(code, "%smatch_list(m, %s, %s, %d, %s)", joint, slot_symbol(lowering, list), item,
                 count - (run < count), run < count ? "true" : "false");
        for (int i = 0; i < count; i++) {
            const char *part = i < run   ? FORMAT("%s.items[%d]", held, i)
                               : i > run ? FORMAT("%s.items[%s.count - %d]", held, held, count - i)
                                         : FORMAT("list_part(%s, %d, %d)", held, i, count - 1 - i);
            bind(lowering, late, i == run ? term->args.items[i]->args.items[0] : term->args.items[i], part,
                 code);
        }
    } else if (term->kind != TERM_WILDCARD) {
        vec_push(lowering->arena, &lowering->late,
                 (Late){LATE_COMPARE, item, lowering->only_if, term, late->type, late->name, late->variable,
                        term->span});
    }
}

static void lower_compare(Lowering *lowering, const Late *late) {
    const Term *term = late->term;
    add_lets(lowering, term);
    const char *wanted =
        term->kind == TERM_EITHER ? list_code(lowering, &term->args) : value_code(lowering, term);
    const char *text =
        late->type ? FORMAT("%s: %s", late->name, span_summary(lowering->arena, late->type->span))
                   : FORMAT("an argument of %s is %s", late->name, span_summary(lowering->arena, term->span));
    check(lowering, late, late->type ? "type" : "argument", text,
          FORMAT("match_guard(m, CALL(%s, %s, %s))", term->kind == TERM_EITHER ? "in" : "equal",
                 late->subject, wanted));
}

static void bind_argument(Lowering *lowering, const Late *late) {
    const Term *term = late->term;
    Text code = {.arena = lowering->arena};
    if (!binds_nothing(term))
        bind(lowering, late, term, FORMAT("node_argument(m, %s, \"%s\")", late->subject, term->label), &code);
    if (code.length)
        check(lowering, late, "argument",
              FORMAT("%s has %s=%s", late->name, term->label, span_summary(lowering->arena, term->span)),
              code.chars);
}

static void compare_argument(Lowering *lowering, const Late *late) {
    const Term *term = late->term;
    if (!binds_nothing(term))
        return;
    add_lets(lowering, term);
    check(
        lowering, late, "argument",
        FORMAT("%s has %s=%s", late->name, term->label, span_summary(lowering->arena, term->span)),
        FORMAT("match_argument(m, %s, \"%s\", %s)", late->subject, term->label, value_code(lowering, term)));
}

static void lower_scalar(Lowering *lowering, const Late *late) {
    const Term *term = late->term;
    const char *item = term->divides ? FORMAT("is_present(%s) ? CALL(divide, REAL(1), %s) : ABSENT",
                                              late->subject, late->subject)
                                     : late->subject;
    check(lowering, late, "scalar", FORMAT("%s is the scalar %s", term->variable->name, late->name),
          FORMAT("match_scalar(m, %s, %s)", variable_symbol(lowering, term->variable), item));
}

static void lower_constness(Lowering *lowering, const Late *late, const char *subject) {
    if (late->type->constant)
        check(lowering, late, "type", FORMAT("%s: const", late->name),
              FORMAT("match_constant(m, %s)", subject));
}

static void lower_tensor_type(Lowering *lowering, const Late *late, const char *subject) {
    const TensorType *type = late->type;
    Text code = {.arena = lowering->arena};

    if (type->elem)
        bind(lowering, late, type->elem, FORMAT("CALL(type, %s)", subject), &code);
    if (type->dims)
        bind(lowering, late, type->dims, FORMAT("CALL(shape, %s)", subject), &code);
    if (code.length)
        check(lowering, late, "type", FORMAT("%s: %s", late->name, span_summary(lowering->arena, type->span)),
              code.chars);
}

static void reserve_dims(Lowering *lowering, const Term *term) {
    if (term && term->variable && !term->variable->is_let)
        variable_slot(lowering, term->variable);
    for (size_t i = 0; term && i < term->args.count; i++)
        reserve_dims(lowering, term->args.items[i]);
}

// The items of a list are checked last, and at once, since a loop cannot put checks off beyond its end.
static void lower_list_type(Lowering *lowering, const Late *late) {
    reserve_dims(lowering, late->type->elem);
    reserve_dims(lowering, late->type->dims);
    lowering->only_if = NULL;
    Loop loop = begin_loop(lowering, late->span, late->subject);
    size_t first = lowering->late.count;
    lowering->only_if = FORMAT("is_present(%s)", slot_item(lowering, loop.element));
    lower_constness(lowering, late, slot_item(lowering, loop.element));
    lower_tensor_type(lowering, late, slot_item(lowering, loop.element));
    lower_late(lowering, first);
    end_loop(lowering, late->span, loop);
}

static void lower_defaults(Lowering *lowering, const Late *late) {
    const Term *call = late->term;
    Text names = {.arena = lowering->arena};
    vec_each(arg, &call->args)
        if ((*arg)->label)
            text_add(&names, "%s\"%s\"", names.length ? ", " : "", (*arg)->label);
    bool has_others = false;
    vec_each(op, &call->ops)
        for (const OpSchema *schema = (*op)->versions; schema < (*op)->versions + (*op)->version_count;
             schema++)
            has_others |= schema->input_count > positional_count(call) ||
                          (schema->attr_count && !call->variable && !schema_is_legacy(schema));
    if (has_others)
        check(lowering, late, "defaults", FORMAT("the other arguments of %s hold their defaults", late->name),
              FORMAT("match_defaults(m, %s, %d, %s, %s)", late->subject, positional_count(call),
                     names.length ? FORMAT("NAMES(%s)", names.chars) : "NULL",
                     call->variable ? "false" : "true"));
}

static void lower_number(Lowering *lowering, const Late *late) {
    const Term *value = late->term->args.items[0];
    double number;
    add_lets(lowering, value);
    const char *text =
        term_number(value, &number) ? FORMAT("%g", number) : span_summary(lowering->arena, value->span);
    check(lowering, late, "constant", FORMAT("%s is %s", late->name, text),
          FORMAT("match_number(m, %s, %s, %s)", late->subject, value_code(lowering, value),
                 c_double(lowering->arena, late->term->number)));
}

// Each side of an `and` is a step of its own, so that a miss names the one that failed.
void lower_guard(Lowering *lowering, const Term *guard) {
    if (guard->kind == TERM_BUILTIN && text_equal(guard->builtin->name, "and")) {
        lower_guard(lowering, guard->args.items[0]);
        lower_guard(lowering, guard->args.items[1]);
        return;
    }
    add_lets(lowering, guard);
    add_step(lowering, STEP_CHECK, guard->span, "guard", span_summary(lowering->arena, guard->span),
             FORMAT("match_guard(m, %s)", value_code(lowering, guard)));
}

static bool is_of_list(const Late *late) {
    return late->kind == LATE_TYPE && late->variable && late->variable->list;
}

static void lower_binding(Lowering *lowering, const Late *late) {
    if (late->kind == LATE_ARGUMENT)
        bind_argument(lowering, late);
    else if (late->kind == LATE_SCALAR)
        lower_scalar(lowering, late);
    else if (late->kind == LATE_TYPE && !is_of_list(late))
        lower_tensor_type(lowering, late, late->subject);
}

static void lower_list_binding(Lowering *lowering, const Late *late) {
    if (is_of_list(late))
        lower_list_type(lowering, late);
}

static void lower_node_check(Lowering *lowering, const Late *late) {
    if (late->kind == LATE_DEFAULTS)
        lower_defaults(lowering, late);
    else if (late->kind == LATE_TYPE && !is_of_list(late))
        lower_constness(lowering, late, late->subject);
}

static void lower_comparison(Lowering *lowering, const Late *late) {
    if (late->kind == LATE_ARGUMENT)
        compare_argument(lowering, late);
    else if (late->kind == LATE_NUMBER)
        lower_number(lowering, late);
    else if (late->kind == LATE_COMPARE)
        lower_compare(lowering, late);
    else if (late->kind == LATE_GUARD)
        lower_guard(lowering, late->term);
}

void lower_late(Lowering *lowering, size_t first) {
    // Defaults come first: a wrong one, such as keepdims, is the cause of the wrong shapes that follow.
    void (*const rounds[])(Lowering *, const Late *) = {lower_node_check, lower_binding, lower_list_binding,
                                                        lower_comparison};
    for (size_t round = 0; round < COUNT_OF(rounds); round++)
        for (size_t i = first; i < lowering->late.count; i++) {
            Late late = lowering->late.items[i];
            lowering->only_if = late.only_if;
            rounds[round](lowering, &late);
        }
    lowering->only_if = NULL;
    lowering->late.count = first;
}
