// The structural steps of variables, alternatives, sums, products and definitions.
#include "compiler/lower/lowering.h"

void bind_variable(Lowering *lowering, const Variable *variable, Span span, Place from) {
    Progress *progress = progress_of(lowering, variable);
    // Its definition has been matched already, so this use must not be what binds it.
    if (variable->definition && is_lowered(lowering, variable->definition) && !progress->certain)
        ADD_STEP(STEP_MATCHED, .span = span, .variable = variable, .slot = mention(lowering, variable));
    ADD_STEP(progress->certain ? STEP_SAME : STEP_BIND, .span = span, .variable = variable,
             .slot = mention(lowering, variable), .from = from);
    progress->certain |= !lowering->depth && !variable->optional;
    progress->reached = true;
}

void lower_operand(Lowering *lowering, const Term *term, Place from, bool may_be_omitted) {
    if (term->kind == TERM_WILDCARD)
        return;
    if (may_be_omitted && !term_is_optional(term))
        ADD_STEP(STEP_GIVEN, .span = term->span, .from = from);
    if (term->kind == TERM_VARIABLE && term->sort != SORT_NUMBER) {
        bind_variable(lowering, term->variable, term->span, from);
        return;
    }
    int slot = slot_new(lowering, NULL);
    ADD_STEP(STEP_OPERAND, .span = term->span, .slot = slot, .from = from);
    lower_pattern(lowering, term, slot);
}

static void lower_either(Lowering *lowering, const Term *either, int subject) {
    int join = ++lowering->labels;
    for (size_t i = 0; i < either->args.count; i++) {
        const Term *branch = either->args.items[i];
        int next = i + 1 < either->args.count ? ++lowering->labels : 0;
        ADD_STEP(STEP_BRANCH, .span = branch->span, .label = next, .subject = subject, .term = branch,
                 .count = (int)i);
        lowering->depth++;
        // A copy of the subject tells later checks whether this branch was taken.
        lower_operand(lowering, branch, place_of(subject), term_is_optional(either));
        lowering->depth--;
        ADD_STEP(next ? STEP_JUMP : STEP_LABEL, .span = either->span, .label = join);
        if (next)
            ADD_STEP(STEP_RESUME, .span = either->span, .label = next);
    }
}

// A solution is the coefficient, and then the terms.
static void lower_chain(Lowering *lowering, const Term *chain, int subject) {
    int solutions = slot_new(lowering, NULL);
    ADD_STEP(STEP_CHAIN, .span = chain->span, .slot = solutions, .from = place_of(subject), .term = chain,
             .shared = lowering->shared);
    int slot = add_solutions(lowering, (Step){.kind = STEP_NEXT_READING,
                                              .span = chain->span,
                                              .from = place_of(solutions),
                                              .term = chain,
                                              .count = (int)chain->args.count + 1});
    if (chain->coefficient) {
        bool is_number = chain->coefficient->kind == TERM_NUMBER;
        Step *check = put_off(lowering, is_number ? STEP_NUMBER : STEP_SCALAR, solutions, chain->coefficient);
        check->subject = slot;
        check->from = is_number ? part_of(slot, PLACE_COEFFICIENT, chain->product) : place_of(slot);
    }
    vec_each(term, &chain->args)
        if ((*term)->kind == TERM_REPEAT)
            lower_repeat(lowering, *term, place_of(++slot));
        else
            lower_pattern(lowering, *term, ++slot);
}

static void lower_block(Lowering *lowering, const Term *term, int subject) {
    lower_pattern(lowering, term->args.items[0], subject);
    lower_definitions(lowering, &term->block->definitions);
    vec_each(guard, &term->block->guards)
        put_off(lowering, STEP_GUARD, subject, *guard);
}

static void lower_typed(Lowering *lowering, const Term *typed, int subject) {
    const Term *inner = typed->args.items[0];
    Step *check = put_off_type(lowering, subject, typed->type, typed->optional ? inner->variable : NULL);
    if (typed->optional)
        check->subject = progress_of(lowering, inner->variable)->slot;
    lower_pattern(lowering, inner, subject);
}

static void lower_shared(Lowering *lowering, const Term *term, int subject) {
    bool was_shared = lowering->shared;
    lowering->shared = true;
    lower_pattern(lowering, term->args.items[0], subject);
    lowering->shared = was_shared;
}

static void lower_leaf(Lowering *lowering, const Term *term, int subject) {
    if (term->kind == TERM_VARIABLE && term->sort != SORT_NUMBER)
        bind_variable(lowering, term->variable, term->span, place_of(subject));
    else
        put_off(lowering, term->kind == TERM_NUMBER ? STEP_NUMBER : STEP_SCALAR, subject, term);
}

static void lower_absent(Lowering *lowering, const Term *term, int subject) {
    ADD_STEP(STEP_ABSENT, .span = term->span, .from = place_of(subject));
}

void lower_pattern(Lowering *lowering, const Term *term, int subject) {
    static void (*const BY_KIND[])(Lowering *, const Term *, int) = {
        [TERM_VARIABLE] = lower_leaf, [TERM_NUMBER] = lower_leaf, [TERM_OP] = lower_call,
        [TERM_EITHER] = lower_either, [TERM_CHAIN] = lower_chain, [TERM_TYPED] = lower_typed,
        [TERM_SHARED] = lower_shared, [TERM_BLOCK] = lower_block, [TERM_LITERAL] = lower_absent};
    if (BY_KIND[term->kind])
        BY_KIND[term->kind](lowering, term, subject);
}

// The slot of a definition's value; of several outputs, the first that was met.
static int subject_of(Lowering *lowering, const Definition *definition) {
    if (definition->names.count == 1)
        return mention(lowering, definition->names.items[0]);
    int subject = slot_new(lowering, NULL);
    for (size_t i = definition->names.count; i--;) {
        if (!definition->names.items[i])
            continue;
        int output = mention(lowering, definition->names.items[i]);
        ADD_STEP(STEP_COPY, .span = definition->span, .slot = subject, .from = place_of(output));
        vec_last(&lowering->routine->steps).gate = (Gate){GATE_IF_PRESENT, output};
    }
    return subject;
}

static Progress progress_of_any(Lowering *lowering, const Definition *definition) {
    Progress any = {0};
    vec_each(name, &definition->names) {
        any.reached |= *name && progress_of(lowering, *name)->reached;
        any.certain |= *name && progress_of(lowering, *name)->certain;
    }
    return any;
}

void lower_definition(Lowering *lowering, const Definition *definition) {
    bool certain = progress_of_any(lowering, definition).certain;
    int subject = subject_of(lowering, definition), end = certain ? 0 : ++lowering->labels;
    if (!certain)
        ADD_STEP(STEP_IF_MET, .span = definition->span, .label = end, .from = place_of(subject));
    lowering->depth += !certain;
    if (definition->names.count == 1 && definition->names.items[0]->list)
        lower_list(lowering, definition, subject);
    else if (definition->names.count == 1)
        lower_pattern(lowering, definition->value, subject);
    else
        lower_outputs(lowering, definition, subject);
    vec_each(name, &definition->names)
        if (*name && (*name)->type)
            put_off_type(lowering, progress_of(lowering, *name)->slot, (*name)->type, *name);
    lowering->depth -= !certain;
    map_add(&lowering->lowered, &definition->id, sizeof definition->id);
    if (!certain)
        ADD_STEP(STEP_LABEL, .span = definition->span, .label = end);
}

void lower_definitions(Lowering *lowering, const Definitions *definitions) {
    for (size_t i = definitions->count; i--;)
        if (progress_of_any(lowering, definitions->items[i]).reached &&
            !is_lowered(lowering, definitions->items[i]))
            lower_definition(lowering, definitions->items[i]);
}
