// A rule: its match, its conditions and its arms.
#include "compiler/lower/lowering.h"

static void lower_arm(Lowering *lowering, const Arm *arm, int number) {
    lowering->depth++;
    for (size_t i = 0; i < arm->outputs.count; i++) {
        const Variable *output = arm->outputs.items[i];
        if (output && !progress_of(lowering, output)->certain && !arm->optional.items[i])
            ADD_STEP(STEP_HAS_OUTPUT, .span = arm->span, .variable = output,
                     .slot = mention(lowering, output));
    }
    if (arm->condition)
        lower_guard(lowering, STEP_GUARD, arm->condition);
    lowering->depth--;
    vec_each(output, &arm->outputs)
        if (*output)
            mention(lowering, *output);
    vec_each(value, &arm->values)
        mention_all(lowering, *value);
    ADD_STEP(STEP_ARM, .span = arm->span, .arm = arm, .count = number);
}

void lower_rule(Program *program, RuleDecl *rule) {
    Lowering *lowering = lowering_start(program, &rule->routine, &rule->params);
    lower_roots(lowering, rule);
    lower_checks(lowering, &rule->params, rule->decl->span);
    if (lowering->itemwise.count)
        lower_gathering(lowering, rule);
    vec_each(guard, &rule->block.guards)
        lower_guard(lowering, STEP_GUARD, *guard);
    for (size_t i = 0; i < rule->arms.count; i++) {
        const Arm *arm = &rule->arms.items[i];
        int next = i + 1 < rule->arms.count ? ++lowering->labels : 0;
        if (next)
            ADD_STEP(STEP_TRY_ARM, .span = arm->span, .label = next, .arm = arm);
        lower_arm(lowering, arm, (int)i + 1);
        if (next)
            ADD_STEP(STEP_RESUME, .span = arm->span, .label = next);
    }
}
