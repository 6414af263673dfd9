// The inside of all() and any(), where comparisons and logic go element by element.
#include "compiler/resolve/resolver.h"

static bool is_logic(const char *name) {
    return text_equal(name, "and") || text_equal(name, "or") || text_equal(name, "not");
}

bool goes_by_element(const char *name) {
    const Builtin *builtin = find_builtin(name);
    return builtin && builtin->id >= BUILTIN_equal && builtin->id <= BUILTIN_near;
}

Term *resolve_in_mode(Resolver *resolver, Scope *scope, const Expr *expr, bool by_element) {
    bool outer = resolver->by_element;
    resolver->by_element = by_element;
    Term *term = resolve_value(resolver, scope, expr);
    resolver->by_element = outer;
    return term;
}

// A tensor stands for whether its elements are other than 0.
static Term *resolve_test_of(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *test = resolve_in_mode(resolver, scope, expr, true);
    return test->sort == SORT_TENSOR ? test : expect_sort(resolver, test, SORT_TRUTH);
}

Term *resolve_quantifier(Resolver *resolver, Scope *scope, const Expr *call) {
    if (call->args.count != 1 || call->args.items[0]->label)
        return ERROR(resolver, call->span, "%s() takes one condition on the elements of constants",
                     call->text);
    return apply_builtin(resolver, call->text, call->span,
                         resolve_test_of(resolver, scope, call->args.items[0]), NULL);
}

static bool may_have_elements(const Term *term) {
    return term->sort == SORT_TENSOR || term->sort == SORT_ANY || term_is_element_test(term);
}

// Where no operand can be a tensor, the call means what it does anywhere.
Term *resolve_element_test(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *call = term_new(resolver, TERM_BUILTIN, expr->span, SORT_ANY);
    call->builtin = find_builtin(expr->text);
    bool has_elements = false;
    vec_each(arg, &expr->args) {
        if ((*arg)->label)
            ERROR(resolver, (*arg)->label->span, "only an operator takes arguments by name");
        term_add(resolver, call,
                 is_logic(expr->text) ? resolve_test_of(resolver, scope, *arg)
                                      : resolve_in_mode(resolver, scope, *arg, false));
        has_elements |= may_have_elements(vec_last(&call->args));
    }
    if (!has_elements || call->args.count != strlen(call->builtin->arguments))
        return finish_builtin(resolver, call);
    Term *name = literal_term(resolver, expr->span, (Literal){.kind = LITERAL_TEXT, .text = expr->text});
    Term *test = term_around(resolver, TERM_LIST, expr->span, name);
    test->sort = SORT_TRUTH;
    for (size_t i = 0; i < call->args.count; i++) {
        Term *arg = call->args.items[i];
        Sort fixed = i == 2 ? SORT_NUMBER : i == 1 && term_calls(call, BUILTIN_in) ? SORT_LIST : SORT_ANY;
        bool is_word = arg->sort == SORT_TEXT || arg->sort == SORT_ELEM || arg->sort == SORT_OPERATOR;
        bool meets_tensor = i < 2 && call->args.items[call->args.count > 1 && !i]->sort == SORT_TENSOR;
        term_add(resolver, test, expect_sort(resolver, arg, is_word && meets_tensor ? SORT_NUMBER : fixed));
    }
    return test;
}
