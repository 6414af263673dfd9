// The routines of operator declarations, clauses and tests.
#include "compiler/lower/lower.h"

#include "compiler/lower/lowering.h"

static void lower_return(Lowering *lowering, const Terms *values, Span span) {
    vec_each(value, values)
        mention_all(lowering, *value);
    ADD_STEP(STEP_RETURN, .span = span, .values = values);
}

static void lower_signature(Lowering *lowering, const OpDecl *op) {
    Span span = op->decl->span;
    for (size_t i = 0; i < op->inputs.count; i++) {
        const Variable *input = op->inputs.items[i];
        ADD_STEP(STEP_COPY, .span = span, .slot = mention(lowering, input),
                 .from = part_of(ROOT_SLOT, input->list ? PLACE_OPERANDS : PLACE_OPERAND, (int)i));
        progress_of(lowering, input)->certain = !input->optional;
    }
    vec_each(attr, &op->attrs)
        ADD_STEP(STEP_COPY, .span = span, .slot = mention(lowering, *attr),
                 .from = {.kind = PLACE_ARGUMENT, .name = (*attr)->name});
    lower_checks(lowering, &op->inputs, span);
    for (size_t i = 0; i < op->results.count; i++) {
        const TensorType *type = op->results.items[i];
        if (type && type->elem)
            mention_all(lowering, type->elem);
        if (type && type->dims)
            mention_all(lowering, type->dims);
        ADD_STEP(STEP_OUTPUT_TYPE, .span = span, .type = type, .count = (int)i);
    }
    ADD_STEP(STEP_SUCCEED, .span = span);
}

static void lower_op(Program *program, OpDecl *op) {
    Lowering *lowering = lowering_start(program, &op->routine, &op->inputs);
    lower_signature(lowering, op);
    if (op->limits) {
        begin_section(lowering, SECTION_LIMITS);
        lower_guard(lowering, STEP_GUARD, op->limits);
        ADD_STEP(STEP_SUCCEED, .span = op->decl->span);
    }
    if (op->body.count) {
        begin_section(lowering, SECTION_BODY);
        lower_return(lowering, &op->body, op->decl->span);
    }
}

static void lower_clause(Program *program, ClauseDecl *clause) {
    Lowering *lowering = lowering_start(program, &clause->routine, &clause->params);
    Span span = clause->syntax->span;
    int result = slot_new(lowering, "result");
    ADD_STEP(STEP_COPY, .span = span, .slot = result, .from = part_of(ROOT_SLOT, PLACE_RESULT, 0));
    lower_pattern(lowering, clause->pattern, result);
    for (size_t i = 0; i < clause->outputs.count; i++)
        if (clause->outputs.items[i])
            ADD_STEP(STEP_COPY, .span = span, .slot = mention(lowering, clause->outputs.items[i]),
                     .from = part_of(ROOT_SLOT, PLACE_RESULT, (int)i));
    lower_checks(lowering, &clause->params, span);
    vec_each(condition, &clause->conditions)
        lower_guard(lowering, clause->syntax->kind == CLAUSE_LIMIT ? STEP_GUARD : STEP_NOT_REFUTED,
                    *condition);
    ADD_STEP(STEP_SUCCEED, .span = span);
}

static void lower_expectation(Program *program, TestDecl *test) {
    Lowering *lowering = lowering_start(program, &test->expect, &test->expected_params);
    for (size_t i = 0; i < test->expected.count; i++) {
        const Term *expected = test->expected.items[i];
        int output = slot_new(lowering, NULL);
        ADD_STEP(STEP_COPY, .span = expected->span, .slot = output,
                 .from = part_of(ROOT_SLOT, PLACE_OPERAND, (int)i));
        lower_pattern(lowering, expected, output);
    }
    lower_checks(lowering, &test->expected_params, test->decl->span);
    ADD_STEP(STEP_SUCCEED, .span = test->decl->span);
}

static void lower_test(Program *program, TestDecl *test) {
    Lowering *lowering = lowering_start(program, &test->build, &test->params);
    lower_checks(lowering, &test->params, test->decl->span);
    lower_return(lowering, &test->outputs, test->decl->span);
    if (test->expected.count)
        lower_expectation(program, test);
}

void lower_all(Program *program) {
    vec_each(op, &program->ops)
        lower_op(program, *op);
    vec_each(rule, &program->rules) {
        open_signs(program, *rule);
        lower_rule(program, *rule);
        put_costly_checks_last(&(*rule)->routine);
    }
    vec_each(target, &program->targets)
        vec_each(clause, &(*target)->clauses)
            if (clause->pattern)
                lower_clause(program, clause);
    vec_each(test, &program->tests)
        lower_test(program, *test);
}
