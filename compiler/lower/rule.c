// A rule's roots and arms.
#include "compiler/lower/lowering.h"

typedef struct {
    const Variable *variable;
    int depth, budget;
} Anchor;

enum { MAX_ANCHOR_DEPTH = 16, ANCHOR_BUDGET = 10000 };

// The nearest tensor under `term` that is certainly bound already, and the most nodes that lie between.
static void find_anchor(Lowering *lowering, const Term *term, int depth, Anchor *best) {
    if (depth >= best->depth || --best->budget < 0 || term->kind == TERM_EITHER || term->label)
        return;
    if (term->kind == TERM_VARIABLE && term->sort == SORT_TENSOR && depth &&
        progress_of(lowering, term->variable)->certain) {
        best->variable = term->variable;
        best->depth = depth;
    } else if (term_inner(term)) {
        find_anchor(lowering, term_inner(term), depth, best);
    } else if (term->kind == TERM_OP || term->kind == TERM_CHAIN) {
        int between = term->kind == TERM_CHAIN ? (int)term->args.count + 1 : 1;
        for (size_t i = 0; i < (term->optional ? 1 : term->args.count); i++)
            find_anchor(lowering, term->args.items[i], depth + between, best);
    }
}

static const Variable *root_name(const Definition *root) {
    return root->names.items[0];
}

// A further root is looked for downstream of something that the match holds already.
static bool find_further_root(Lowering *lowering, const RuleDecl *rule, const Definition *root) {
    Anchor anchor = {NULL, MAX_ANCHOR_DEPTH, ANCHOR_BUDGET};
    find_anchor(lowering, root->value, 0, &anchor);
    if (!anchor.variable)
        return false;
    int own = mention(lowering, root_name(root)), solutions = slot_new(lowering, NULL);
    lowering->mentions.count = 0;
    ADD_STEP(STEP_SEARCH, .span = root->span, .slot = solutions, .subject = own, .variable = anchor.variable,
             .from = place_of(progress_of(lowering, anchor.variable)->slot),
             .ops = root_heads(lowering->program, root->value), .count = anchor.depth);
    int found = add_solutions(
        lowering,
        (Step){.kind = STEP_NEXT_READER, .span = root->span, .from = place_of(solutions), .count = 1});
    vec_each(other, &rule->roots)
        if (is_lowered(lowering, *other))
            ADD_STEP(STEP_DISTINCT, .span = root->span, .from = place_of(found),
                     .subject = progress_of(lowering, root_name(*other))->slot);
    ADD_STEP(STEP_COPY, .span = root->span, .slot = own, .from = place_of(found));
    return true;
}

static void lower_from(Lowering *lowering, const RuleDecl *rule, const Definition *root) {
    progress_of(lowering, root_name(root))->certain = true;
    lower_definition(lowering, root);
    lower_definitions(lowering, &rule->block.definitions);
}

static void lower_roots(Lowering *lowering, const RuleDecl *rule) {
    const Definition *first = rule->roots.items[0];
    ADD_STEP(STEP_ROOT, .span = first->span, .slot = mention(lowering, root_name(first)),
             .from = part_of(ROOT_SLOT, PLACE_RESULT, 0));
    lower_from(lowering, rule, first);
    for (bool progress = true; progress;) {
        progress = false;
        vec_each(root, &rule->roots)
            if (!is_lowered(lowering, *root) && find_further_root(lowering, rule, *root)) {
                lower_from(lowering, rule, *root);
                progress = true;
            }
    }
    vec_each(root, &rule->roots)
        if (!is_lowered(lowering, *root))
            report(&lowering->program->diagnostics, (*root)->span,
                   "this cannot be found: it must always share a value with the rest of the match");
}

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
