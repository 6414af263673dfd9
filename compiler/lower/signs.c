// Opens a rule's sums through their minus signs, and marks the terms into which a sign can be passed.
//
// `a + (b - c)` becomes one sum of three terms. It keeps the form in which it was written, since that also
// matches where a sum does not open: on integers, and through values with several readers.
#include "compiler/lower/lowering.h"

// What the sum at one term would hold.
typedef struct {
    Arena *arena;
    Terms terms, scalars, subtracted;
    int required;
    bool has_minus, stays;
} Sum;

static bool is_link(const Term *term) {
    return term->infix || (term->kind == TERM_CHAIN && !term->product);
}

// A Sub has both of its operands, whereas a sum may lack an optional term or a scalar that can be 0.
static bool may_vanish(const Term *term) {
    Term alone = {.kind = TERM_CHAIN, .coefficient = (Term *)term};
    return term->sort == SORT_NUMBER ? !chain_needs_coefficient(&alone)
                                     : term_is_optional(term) || term->kind == TERM_REPEAT;
}

static void gather(Sum *sum, Term *term, bool negative, bool under_minus) {
    if (!is_link(term)) {
        sum->stays |= under_minus && (may_vanish(term) || term->label);
        sum->required += !may_vanish(term);
        vec_push(sum->arena, term->sort == SORT_NUMBER ? &sum->scalars : &sum->terms, term);
        if (negative)
            vec_push(sum->arena, &sum->subtracted, term);
        return;
    }
    sum->has_minus |= term->infix;
    if (term->coefficient)
        gather(sum, term->coefficient, negative, under_minus);
    vec_each(arg, &term->args)
        gather(sum, *arg, negative != (term->infix && arg == &vec_last(&term->args)),
               under_minus || term->infix);
}

// A lone -a stays a Neg, and what cannot be one sum stays as it is written.
static void open_sum(Arena *arena, Term *top) {
    Sum sum = {.arena = arena};
    gather(&sum, top, false, false);
    if (!sum.has_minus || sum.stays || sum.required < 2 || !sum.terms.count || sum.scalars.count > 1 ||
        sum.terms.count > MAX_OPERANDS)
        return;
    vec_each(term, &sum.subtracted)
        (*term)->subtracted = true;
    *top = (Term){.kind = TERM_CHAIN,
                  .span = top->span,
                  .sort = SORT_TENSOR,
                  .args = sum.terms,
                  .coefficient = sum.scalars.count ? sum.scalars.items[0] : NULL,
                  .written = arena_copy(arena, top, 1, sizeof *top)};
}

static void visit_definitions(Arena *arena, const Definitions *definitions);

// `signed_above`: the term is in the operand of an odd or even call, with only sums, products and `|`
// between.
static void visit(Arena *arena, Term *term, bool signed_above) {
    if (is_link(term) && !term->written)
        open_sum(arena, term);
    bool is_chain = term->kind == TERM_CHAIN;
    bool is_either = term->kind == TERM_EITHER, some = false, every = true;
    bool is_signed = (is_chain || is_either) && (signed_above || term->parity);
    vec_each(arg, &term->args) {
        if (!(*arg)->label)
            visit(arena, *arg, is_signed);
        some |= (*arg)->takes_sign;
        every &= (*arg)->takes_sign;
    }
    term->takes_sign |= is_chain ? is_signed || some : is_either && every;
    term->through_signs = is_chain && (term->takes_sign || !term->product);
    if (term->block)
        visit_definitions(arena, &term->block->definitions);
}

static void visit_definitions(Arena *arena, const Definitions *definitions) {
    vec_each(each, definitions) {
        visit(arena, (*each)->value, false);
        (*each)->heads_found = false;
        (*each)->heads.count = 0;
    }
}

// A lowering rule is about one node, so it matches as written.
void open_signs(Program *program, RuleDecl *rule) {
    if (rule->stage != IN_LOWERING)
        visit_definitions(program->arena, &rule->block.definitions);
}
