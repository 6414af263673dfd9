// Patterns for sums and products.
#include "compiler/resolve/resolver.h"
#include "ops/traits.h"

static void add_coefficient(Resolver *resolver, Term *chain, Term *scalar, bool divides) {
    Term *known = chain->coefficient;
    scalar->divides ^= divides;
    if (scalar->kind == TERM_NUMBER && scalar->divides) {
        Term *one = literal_term(resolver, scalar->span, (Literal){.kind = LITERAL_INTEGER, .integer = 1});
        scalar->args.items[0] = apply_builtin(resolver, "/", scalar->span, one, scalar->args.items[0]);
        scalar->divides = false;
    }
    if (!known) {
        chain->coefficient = scalar;
    } else if (known->kind == TERM_NUMBER && scalar->kind == TERM_NUMBER) {
        known->args.items[0] = apply_builtin(resolver, chain->product ? "*" : "+", chain->span,
                                             known->args.items[0], scalar->args.items[0]);
        known->tolerance = known->tolerance > scalar->tolerance ? known->tolerance : scalar->tolerance;
    } else {
        ERROR(resolver, scalar->span,
              "the scalars of a sum or product merge into one, so it takes numbers or one scalar variable");
    }
}

static void add_term(Resolver *resolver, Term *chain, Term *term, bool divides) {
    if (term->sort == SORT_NUMBER) {
        add_coefficient(resolver, chain, term, divides);
    } else if (term->kind == TERM_CHAIN && term->product == chain->product) {
        if (term->coefficient)
            add_coefficient(resolver, chain, term->coefficient, divides);
        vec_each(inner, &term->args)
            add_term(resolver, chain, *inner, divides);
    } else if (chain->args.count == MAX_OPERANDS) {
        ERROR(resolver, chain->span, "a sum or product has at most %d terms", MAX_OPERANDS);
    } else {
        term->divides ^= divides;
        term_add(resolver, chain, term);
    }
}

Term *resolve_chain(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *chain = term_new(resolver, TERM_CHAIN, expr->span, SORT_TENSOR);
    chain->product = *expr->text != '+' && !text_equal(expr->text, "sum");
    vec_each(arg, &expr->args)
        add_term(resolver, chain, resolve_item(resolver, scope, *arg),
                 *expr->text == '/' && arg != expr->args.items);
    check_one_repeat(resolver, chain);
    return chain;
}

static Term *product_of(Resolver *resolver, Span span, Term *only) {
    Term *product = term_around(resolver, TERM_CHAIN, span, only);
    product->sort = SORT_TENSOR;
    product->product = true;
    return product;
}

static bool has_parity(const Term *call, Trait parity) {
    vec_each(op, &call->ops)
        if (!op_has((*op)->versions->op, parity))
            return false;
    return true;
}

// The operand becomes a product of one factor, and so does an odd call, for the signs to be found in.
Term *resolve_parity(Resolver *resolver, Scope *scope, const Expr *expr) {
    bool odd = text_equal(expr->text, "odd");
    Term *call = expr->args.count == 1 ? resolve_pattern(resolver, scope, expr->args.items[0]) : NULL;
    if (call && call->kind == TERM_WILDCARD && call->sort == SORT_ANY)
        return call;
    if (!call || call->kind != TERM_OP || call->optional || call->args.count != 1 ||
        call->args.items[0]->sort != SORT_TENSOR || call->args.items[0]->kind == TERM_REPEAT)
        return ERROR(resolver, expr->span, "%s() takes the call of an operator on one tensor, such as %s(x)",
                     expr->text, odd ? "Erf" : "Cos");
    if (!has_parity(call, odd ? TRAIT_ODD : TRAIT_EVEN))
        return ERROR(resolver, call->span, "%s is not an %s function",
                     ops_text(resolver->program->arena, &call->ops), expr->text);
    Term *operand = call->args.items[0] =
        product_of(resolver, call->args.items[0]->span, call->args.items[0]);
    operand->parity = odd ? PARITY_ODD : PARITY_EVEN;
    call->takes_sign = odd;
    call->infix = false;
    return odd ? product_of(resolver, expr->span, call) : call;
}
