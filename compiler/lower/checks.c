// The checks that follow the structure: attributes, scalars, types and guards.
#include "compiler/lower/lowering.h"

Step *put_off(Lowering *lowering, StepKind kind, int subject, const Term *term) {
    // An omitted scalar is bound as absent, so that it is absent everywhere.
    Gate gate = {!lowering->depth      ? GATE_OPEN
                 : kind == STEP_SCALAR ? GATE_IF_BOUND
                                       : GATE_IF_PRESENT,
                 subject};
    vec_push(lowering->arena, &lowering->late,
             (Step){.kind = kind,
                    .span = term->span,
                    .gate = gate,
                    .subject = subject,
                    .from = place_of(subject),
                    .term = term});
    return &vec_last(&lowering->late);
}

Step *put_off_type(Lowering *lowering, int subject, const TensorType *type, const Variable *variable) {
    Gate gate = {variable && progress_of(lowering, variable)->certain ? GATE_OPEN : GATE_IF_PRESENT, subject};
    vec_push(lowering->arena, &lowering->late,
             (Step){.kind = STEP_TYPE_PARTS,
                    .span = type->span,
                    .gate = gate,
                    .subject = subject,
                    .from = place_of(subject),
                    .type = type,
                    .variable = variable});
    return &vec_last(&lowering->late);
}

static void add_check(Lowering *lowering, StepKind kind, Step check) {
    if (check.variable && !check.variable->list)
        mention(lowering, check.variable);
    check.kind = kind;
    add_step(lowering, check);
}

static bool binds_nothing(const Term *term) {
    vec_each(arg, &term->args)
        if (term->kind == TERM_LIST && !binds_nothing(*arg))
            return false;
    return term->kind != TERM_WILDCARD && term->kind != TERM_REPEAT && term->kind != TERM_EITHER &&
           (term->kind != TERM_VARIABLE || term->variable->is_let);
}

static void bind(Lowering *lowering, Step *check, const Term *term, Place from);

static void bind_list(Lowering *lowering, Step *check, const Term *list, Place from) {
    int slot = slot_new(lowering, NULL), count = (int)list->args.count, run = repeat_index(list, count);
    vec_push(lowering->arena, &check->bindings,
             (Binding){.slot = slot, .from = from, .length = count - (run < count), .open = run < count});
    for (int i = 0; i < count; i++)
        if (i == run)
            bind(lowering, check, list->args.items[i]->args.items[0],
                 (Place){PLACE_ITEMS, slot, .index = i, .but = count - 1 - i, .name = from.name});
        else
            bind(lowering, check, list->args.items[i],
                 (Place){PLACE_ITEM, slot, .index = i < run ? i : i - count, .name = from.name});
}

// Binds the names in `term` to the parts of `from`. Whatever must be computed is put off again, until all
// names are bound.
static void bind(Lowering *lowering, Step *check, const Term *term, Place from) {
    if (term->kind == TERM_VARIABLE && !term->variable->is_let)
        vec_push(
            lowering->arena, &check->bindings,
            (Binding){.slot = mention(lowering, term->variable), .from = from, .variable = term->variable});
    else if (term->kind == TERM_LIST)
        bind_list(lowering, check, term, from);
    else if (term->kind != TERM_WILDCARD)
        vec_push(lowering->arena, &lowering->late,
                 (Step){.kind = STEP_PART,
                        .span = term->span,
                        .gate = lowering->gate,
                        .subject = check->subject,
                        .from = from,
                        .term = term,
                        .type = check->type,
                        .variable = check->variable});
}

static void bind_argument(Lowering *lowering, Step check) {
    bind(lowering, &check, check.term, check.from);
    if (check.bindings.count)
        add_check(lowering, STEP_ARGUMENT_PARTS, check);
}

static void bind_type(Lowering *lowering, Step check) {
    if (check.type->elem)
        bind(lowering, &check, check.type->elem, part_of(check.from.slot, PLACE_ELEM, 0));
    if (check.type->dims)
        bind(lowering, &check, check.type->dims, part_of(check.from.slot, PLACE_SHAPE, 0));
    if (check.bindings.count)
        add_check(lowering, STEP_TYPE_PARTS, check);
}

static void reserve_dims(Lowering *lowering, const Term *term) {
    if (term && term->variable && !term->variable->is_let)
        mention(lowering, term->variable);
    for (size_t i = 0; term && i < term->args.count; i++)
        reserve_dims(lowering, term->args.items[i]);
}

// The items of a list are checked last, and at once, since a loop cannot put checks off beyond its end.
static void lower_list_type(Lowering *lowering, Step check) {
    reserve_dims(lowering, check.type->elem);
    reserve_dims(lowering, check.type->dims);
    Loop loop = begin_loop(lowering, check.span, check.from);
    size_t first = lowering->late.count;
    lowering->gate = (Gate){GATE_IF_PRESENT, loop.element};
    check.from = place_of(loop.element);
    if (check.type->constant)
        add_check(lowering, STEP_CONSTANT, check);
    bind_type(lowering, check);
    lower_late(lowering, first);
    end_loop(lowering, check.span, loop);
}

static bool has_other_arguments(const Term *call) {
    vec_each(op, &call->ops)
        for (const OpSchema *schema = (*op)->versions; schema <= newest_version(*op); schema++)
            if (schema->input_count > positional_count(call) ||
                (schema->attr_count && !call->variable && !schema_is_legacy(schema)))
                return true;
    return false;
}

// Each side of an `and` is a step of its own, so that a miss names the one that failed.
void lower_guard(Lowering *lowering, StepKind kind, const Term *guard) {
    if (term_calls(guard, BUILTIN_and)) {
        vec_each(side, &guard->args)
            lower_guard(lowering, kind, *side);
        return;
    }
    mention_all(lowering, guard);
    ADD_STEP(kind, .span = guard->span, .term = guard);
}

static bool is_of_list(Lowering *lowering, const Step *check) {
    return check->kind == STEP_TYPE_PARTS && check->variable && check->variable->list &&
           !progress_of(lowering, check->variable)->itemwise;
}

static void lower_node_check(Lowering *lowering, Step check) {
    if (check.kind == STEP_DEFAULTS && has_other_arguments(check.term))
        add_check(lowering, STEP_DEFAULTS, check);
    else if (check.kind == STEP_TYPE_PARTS && !is_of_list(lowering, &check) && check.type->constant)
        add_check(lowering, STEP_CONSTANT, check);
}

static void lower_binding(Lowering *lowering, Step check) {
    if (check.kind == STEP_ARGUMENT && !binds_nothing(check.term)) {
        bind_argument(lowering, check);
    } else if (check.kind == STEP_SCALAR) {
        check.slot = mention(lowering, check.term->variable);
        add_check(lowering, STEP_SCALAR, check);
    } else if (check.kind == STEP_TYPE_PARTS && !is_of_list(lowering, &check)) {
        bind_type(lowering, check);
    }
}

static void lower_list_binding(Lowering *lowering, Step check) {
    if (is_of_list(lowering, &check))
        lower_list_type(lowering, check);
}

static void lower_comparison(Lowering *lowering, Step check) {
    if (check.kind == STEP_GUARD) {
        lower_guard(lowering, STEP_GUARD, check.term);
    } else if (check.kind == STEP_NUMBER || check.kind == STEP_PART ||
               (check.kind == STEP_ARGUMENT && binds_nothing(check.term))) {
        mention_all(lowering, check.term);
        add_check(lowering, check.kind, check);
    }
}

void lower_late(Lowering *lowering, size_t first) {
    // Defaults come first: a wrong one, such as keepdims, is the cause of the wrong shapes that follow.
    void (*const rounds[])(Lowering *, Step) = {lower_node_check, lower_binding, lower_list_binding,
                                                lower_comparison};
    for (size_t round = 0; round < COUNT_OF(rounds); round++)
        for (size_t i = first; i < lowering->late.count; i++) {
            lowering->gate = lowering->late.items[i].gate;
            rounds[round](lowering, lowering->late.items[i]);
        }
    lowering->gate = (Gate){0};
    lowering->late.count = first;
}

// The parameters' types go ahead of the checks put off so far, so that they are what names the dimensions.
void lower_checks(Lowering *lowering, const Variables *params, Span span) {
    size_t earlier = lowering->late.count;
    Step *saved = arena_copy(lowering->arena, lowering->late.items, earlier, sizeof(Step));
    lowering->late.count = 0;
    vec_each(param, params)
        if ((*param)->type)
            put_off_type(lowering, progress_of(lowering, *param)->slot, (*param)->type, *param);
    for (size_t i = 0; i < earlier; i++)
        vec_push(lowering->arena, &lowering->late, saved[i]);
    ADD_STEP(STEP_STRUCTURE_DONE, .span = span);
    lower_late(lowering, 0);
}
