// From the node at which a rule starts to its other roots: those that it names, or the items of a list.
#include "compiler/ir/arm.h"
#include "compiler/lower/lowering.h"

typedef struct {
    const Variable *variable;
    int depth, budget;
} Anchor;

enum { MAX_ANCHOR_DEPTH = 16, ANCHOR_BUDGET = 10000 };

static bool can_anchor(Lowering *lowering, const Variable *variable) {
    const Progress *progress = progress_of(lowering, variable);
    return progress->certain && !progress->itemwise && !variable->in_repeat;
}

// The nearest tensor under `term` that is certainly bound already, and the most nodes that lie between.
static void find_anchor(Lowering *lowering, const Term *term, int depth, Anchor *best) {
    if (depth >= best->depth || --best->budget < 0 || term->kind == TERM_EITHER || term->label)
        return;
    if (term->kind == TERM_VARIABLE && term->sort == SORT_TENSOR && depth &&
        can_anchor(lowering, term->variable)) {
        best->variable = term->variable;
        best->depth = depth;
    } else if (term->written || term_inner(term)) {
        find_anchor(lowering, term->written ? term->written : term_inner(term), depth, best);
    } else if (term->kind == TERM_OP || term->kind == TERM_CHAIN) {
        int between = term->kind == TERM_CHAIN ? (int)term->args.count + 1 : 1;
        for (size_t i = 0; i < (term->optional ? 1 : term->args.count); i++)
            find_anchor(lowering, term->args.items[i], depth + between, best);
    }
}

static const Variable *root_name(const Definition *root) {
    return root->names.items[0];
}

static Anchor anchor_of(Lowering *lowering, const Definition *root) {
    Anchor anchor = {NULL, MAX_ANCHOR_DEPTH, ANCHOR_BUDGET};
    find_anchor(lowering, root->value, 0, &anchor);
    return anchor;
}

// A further root is looked for downstream of something that the match holds already.
static bool find_further_root(Lowering *lowering, const RuleDecl *rule, const Definition *root) {
    Anchor anchor = anchor_of(lowering, root);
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

// Until the other roots are gathered, a list that goes along with them is matched as one item.
static void take_itemwise(Lowering *lowering, const Variable *list) {
    if (!list->gathered || progress_of(lowering, list)->itemwise)
        return;
    progress_of(lowering, list)->itemwise = true;
    vec_push(lowering->arena, &lowering->itemwise, list);
    const Term *value = list->definition ? list->definition->value : NULL;
    if (value && value->kind != TERM_REPEAT)
        report(&lowering->program->diagnostics, list->span,
               "the outputs of one node cannot go along with a list of roots; match the node that reads them "
               "all");
    for (size_t i = 0; value && i < value->lists.count; i++)
        take_itemwise(lowering, value->lists.items[i]);
}

void lower_roots(Lowering *lowering, const RuleDecl *rule) {
    const Definition *first = rule->roots.items[0];
    if (first->value->kind == TERM_REPEAT)
        take_itemwise(lowering, root_name(first));
    bool all_outputs = root_name(first)->list && !lowering->itemwise.count;
    ADD_STEP(STEP_ROOT, .span = first->span, .slot = mention(lowering, root_name(first)),
             .from = part_of(ROOT_SLOT, all_outputs ? PLACE_RESULTS : PLACE_RESULT, 0));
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

static void mention_shared(Lowering *lowering) {
    vec_each(step, &lowering->routine->steps)
        vec_each(known, &step->mentions)
            if (!known->variable->in_repeat && !progress_of(lowering, known->variable)->itemwise)
                mention(lowering, known->variable);
}

void lower_gathering(Lowering *lowering, const RuleDecl *rule) {
    const Definition *root = rule->roots.items[0];
    Anchor anchor = anchor_of(lowering, root);
    if (!anchor.variable || anchor.variable->list) {
        report(&lowering->program->diagnostics, root->span,
               "these cannot be found: they must always share a tensor that is not a list");
        return;
    }
    Step step = {.kind = STEP_GATHER,
                 .span = root->span,
                 .slot = progress_of(lowering, root_name(root))->slot,
                 .from = place_of(progress_of(lowering, anchor.variable)->slot),
                 .ops = root_heads(lowering->program, root->value),
                 .count = anchor.depth};
    vec_each(list, &lowering->itemwise) {
        vec_push(lowering->arena, &step.bindings,
                 (Binding){.slot = progress_of(lowering, *list)->slot, .variable = *list});
        vec_each(arm, &rule->arms)
            step.shared |= (*list)->definition && arm_uses(lowering->arena, arm, *list);
    }
    mention_shared(lowering);
    add_step(lowering, step);
}
