// The terms of two sums or products, which pair off in any order.
#include "compiler/check/unify.h"

// What is left to pair: the first chain's terms from `next` on, and those of the second that are not `taken`.
typedef struct Pairing {
    Terms terms[2];
    size_t next;
    uint64_t taken;
    // The terms of this chain that find no partner are part of what a name in the other stands for; or -1.
    int absorbed;
} Pairing;

// NULL unless it is an Add, Sub, Mul or Div of two operands, as the chain needs.
static const Term *call_as_chain(Unifier *unifier, const Term *call, bool product) {
    bool fits = false, inverts = false;
    vec_each(op, &call->ops) {
        fits |= (*op)->versions->op == (product ? OP_Mul : OP_Add);
        inverts |= (*op)->versions->op == (product ? OP_Div : OP_Sub);
    }
    if ((!fits && !inverts) || call->args.count != 2 || positional_count(call) != 2)
        return NULL;
    Term *chain = NEW(unifier->arena, Term);
    *chain = (Term){.kind = TERM_CHAIN, .product = product};
    for (size_t i = 0; i < 2; i++) {
        Term *term = arena_copy(unifier->arena, call->args.items[i], 1, sizeof(Term));
        term->divides = i && !fits && product;
        term->subtracted = i && !fits && !product;
        if (term->sort == SORT_NUMBER && !chain->coefficient)
            chain->coefficient = term;
        else
            vec_push(unifier->arena, &chain->args, term);
    }
    return chain;
}

static const Term *one_of(const Term *term) {
    return term->kind == TERM_REPEAT ? term->args.items[0] : term;
}

// Whether one of the terms may stand for a whole part of the sum or product.
static bool can_absorb(const Terms *terms) {
    vec_each(each, terms) {
        const Term *term = one_of(*each);
        const Variable *name = is_free(term) ? term->variable : NULL;
        bool is_loose =
            name && name->sort == SORT_TENSOR && name->bindings == 1 && !(name->type && name->type->constant);
        if (!(*each)->divides && (is_loose || term->kind == TERM_WILDCARD))
            return true;
    }
    return false;
}

static const Goal *with_pairing(Unifier *unifier, const Goal *goal, Pairing pairing) {
    Goal *rest = arena_copy(unifier->arena, goal, 1, sizeof *goal);
    rest->pairing = arena_copy(unifier->arena, &pairing, 1, sizeof pairing);
    return rest;
}

static bool may_be_left_out(const Term *term) {
    return term->kind == TERM_NUMBER ? term->optional : term_is_optional(term);
}

static const Goal *without(Unifier *unifier, const Goal *goal, const Term *term, const Goal *next) {
    return term->kind == TERM_NUMBER ? next : goal_for_parts(unifier, goal, term, &ABSENT_TERM, next);
}

static bool settle_the_rest(Unifier *unifier, const Goal *goal) {
    const Pairing *pairing = goal->pairing;
    Goal swapped = swapped_goal(goal);
    const Goal *next = goal->next;
    for (size_t i = 0; i < pairing->terms[1].count; i++) {
        const Term *term = pairing->terms[1].items[i];
        if ((pairing->taken >> i & 1) || pairing->absorbed == 1)
            continue;
        if (!may_be_left_out(term))
            return false;
        next = without(unifier, &swapped, term, next);
    }
    return solve_goals(unifier, next);
}

bool pair_off(Unifier *unifier, const Goal *goal) {
    Pairing rest = *goal->pairing;
    if (rest.next == rest.terms[0].count)
        return settle_the_rest(unifier, goal);
    const Term *term = rest.terms[0].items[rest.next++];
    for (size_t i = 0; i < rest.terms[1].count; i++) {
        const Term *other = rest.terms[1].items[i];
        Pairing fewer = rest;
        fewer.taken |= (uint64_t)1 << i;
        if (fewer.taken != rest.taken && other->divides == term->divides &&
            other->subtracted == term->subtracted &&
            solve_goals(unifier, goal_for_parts(unifier, goal, one_of(term), one_of(other),
                                                with_pairing(unifier, goal, fewer))))
            return true;
    }
    const Goal *others = with_pairing(unifier, goal, rest);
    return rest.absorbed == 0
               ? solve_goals(unifier, others)
               : may_be_left_out(term) && solve_goals(unifier, without(unifier, goal, term, others));
}

// Scalars merge, so a coefficient is one more term only to a chain that has none.
static Terms terms_of(Unifier *unifier, const Term *chain, const Term *other) {
    Terms terms = {0};
    vec_each(term, &chain->args)
        vec_push(unifier->arena, &terms, *term);
    if (chain->coefficient && !other->coefficient) {
        vec_push(unifier->arena, &terms, arena_copy(unifier->arena, chain->coefficient, 1, sizeof(Term)));
        vec_last(&terms)->optional = !chain_needs_coefficient(chain);
    }
    return terms;
}

// Numbers are compared as they are written, so they must have one sign. A name takes either.
static bool coefficients_compare(const Term *a, const Term *b) {
    return !a || !b || a->kind != TERM_NUMBER || b->kind != TERM_NUMBER || a->subtracted == b->subtracted;
}

bool unify_chains(Unifier *unifier, const Goal *goal) {
    const Term *a = goal->a.term, *b = goal->b.term;
    a = a->kind == TERM_OP ? call_as_chain(unifier, a, b->product) : a;
    b = a && b->kind == TERM_OP ? call_as_chain(unifier, b, a->product) : b;
    if (!a || !b || a->product != b->product || !coefficients_compare(a->coefficient, b->coefficient))
        return false;
    Goal whole = *goal;
    if (a->coefficient && b->coefficient)
        whole.next = goal_for_parts(unifier, goal, a->coefficient, b->coefficient, goal->next);
    Pairing pairing = {.terms = {terms_of(unifier, a, b), terms_of(unifier, b, a)}, .absorbed = -1};
    for (; pairing.absorbed < 2; pairing.absorbed++)
        if ((pairing.absorbed < 0 || can_absorb(&pairing.terms[!pairing.absorbed])) &&
            solve_goals(unifier, with_pairing(unifier, &whole, pairing)))
            return true;
    return false;
}
