// Types, and the patterns for attributes and shapes, in which a name binds and anything else is compared.
#include <ctype.h>
#include <strings.h>

#include "compiler/resolve/resolver.h"

static Term *bind_name(Resolver *resolver, Scope *scope, const Expr *name, Sort sort) {
    Entry *entry = scope_find(scope, name->text);
    if (entry && !entry->variable)
        return resolve_binding_of(resolver, entry->caller, entry->argument, sort);
    for (ElemType elem = ELEM_FLOAT; !entry && sort == SORT_ELEM && elem < ELEM_COUNT; elem++)
        if (!strcasecmp(name->text, elem_name(elem)) && !text_equal(name->text, elem_name(elem)))
            return ERROR(resolver, name->span, "a capitalized name stands for any type; did you mean '%s'?",
                         elem_name(elem));
    if (!entry && isupper((unsigned char)*name->text)) {
        entry = scope_add(resolver, scope, name->text, name->span);
        entry->variable =
            variable_new(resolver, name->text, name->span, sort == SORT_LIST ? SORT_NUMBER : sort);
        entry->variable->implicit = true;
        entry->variable->list = sort == SORT_LIST;
    }
    Term *known = entry ? NULL : built_in_name(resolver, name);
    if (known)
        return expect_sort(resolver, known,
                           sort == SORT_NUMBER && known->sort == SORT_ELEM ? SORT_ANY : sort);
    if (!entry && (!scope->open || sort == SORT_ELEM))
        return unknown_name(resolver, scope, name,
                            "capitalize a dimension or a type, and list any other name among the parameters");
    entry = entry ? entry : declare_by_use(resolver, scope, name, sort);
    if (entry->variable->is_let)
        return resolve_value(resolver, scope, name);
    Variable *variable = entry->variable;
    if (variable->sort == SORT_TENSOR || variable->sort == SORT_OPERATOR || variable->sort == SORT_ATTRIBUTES)
        return ERROR(resolver, name->span,
                     "'%s' is %s; here it would have to be a scalar, int, ints or string", name->text,
                     sort_name(variable->sort));
    variable->bindings++;
    Term *term = term_new(resolver, TERM_VARIABLE, name->span, variable->list ? SORT_LIST : variable->sort);
    term->variable = variable;
    return sort == SORT_ANY ? term : expect_sort(resolver, term, sort);
}

static Term *bind_list(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *list = term_new(resolver, TERM_LIST, expr->span, SORT_LIST);
    int runs = 0;
    vec_each(each, &expr->args) {
        const Expr *item = *each;
        if (item->kind != EXPR_REPEAT) {
            term_add(resolver, list, resolve_binding_of(resolver, scope, item, SORT_NUMBER));
            continue;
        }
        Term *run = item->args.count ? resolve_binding_of(resolver, scope, item->args.items[0], SORT_LIST)
                                     : term_new(resolver, TERM_WILDCARD, item->span, SORT_ANY);
        term_add(resolver, list, term_around(resolver, TERM_REPEAT, item->span, run));
        if (++runs > 1)
            ERROR(resolver, item->span, "a list that is matched has at most one '...'");
    }
    return list;
}

static Term *bind_any(Resolver *resolver, Scope *scope, const Expr *expr, Sort sort) {
    if (expr->kind == EXPR_NAME)
        return bind_name(resolver, scope, expr, sort);
    if (expr->kind == EXPR_WILDCARD)
        return term_new(resolver, TERM_WILDCARD, expr->span, SORT_ANY);
    if (expr->kind == EXPR_LIST)
        return expect_sort(resolver, bind_list(resolver, scope, expr), sort);
    if (expr->kind != EXPR_EITHER)
        return expect_sort(resolver, resolve_value(resolver, scope, expr), sort);
    // Alternatives bind nothing: they become a list to be found in.
    Term *either = term_new(resolver, TERM_EITHER, expr->span, sort);
    for (; expr->kind == EXPR_EITHER; expr = expr->args.items[0])
        term_add(resolver, either, resolve_value(resolver, scope, expr->args.items[1]));
    term_add(resolver, either, resolve_value(resolver, scope, expr));
    return either;
}

Term *resolve_binding_of(Resolver *resolver, Scope *scope, const Expr *expr, Sort sort) {
    Term *refused = past_limits(resolver, expr->span);
    if (refused)
        return refused;
    resolver->depth++;
    Term *term = bind_any(resolver, scope, expr, sort);
    resolver->depth--;
    return term;
}

Term *resolve_argument(Resolver *resolver, Scope *scope, const Expr *expr, Sort sort) {
    const Entry *entry = expr->kind == EXPR_NAME ? scope_find(scope, expr->text) : NULL;
    if (entry && !entry->variable)
        return resolve_argument(resolver, entry->caller, entry->argument, sort);
    bool is_new = !entry && expr->kind == EXPR_NAME && !isupper((unsigned char)*expr->text);
    return resolve_binding_of(resolver, scope, expr,
                              is_new && scope->open && !built_in_name(resolver, expr) ? SORT_ANY : sort);
}

static bool is_word(const Expr *expr, const char *word) {
    return expr->kind == EXPR_NAME && text_equal(expr->text, word);
}

// The type of an operator's output is computed: there `_` is any size, and `...` any shape.
static Term *computed_dims(Resolver *resolver, Scope *scope, const Expr *dims) {
    vec_each(dim, &dims->args)
        if ((*dim)->kind == EXPR_REPEAT && !(*dim)->args.count)
            return NULL;
    return resolve_value(resolver, scope, dims);
}

TensorType *resolve_type(Resolver *resolver, Scope *scope, const Expr *expr, bool computed) {
    TensorType *type = NEW(resolver->program->arena, TensorType);
    *type = (TensorType){.span = expr->span, .constant = expr->kind == EXPR_CONST};
    if (type->constant && !expr->args.count)
        return type;
    expr = type->constant ? expr->args.items[0] : expr;
    const Expr *elem = expr->kind == EXPR_INDEX ? expr->args.items[0] : expr;
    if (elem->kind != EXPR_WILDCARD && !is_word(elem, "any"))
        type->elem = computed ? expect_sort(resolver, resolve_value(resolver, scope, elem), SORT_ELEM)
                              : resolve_binding_of(resolver, scope, elem, SORT_ELEM);
    if (expr->kind != EXPR_INDEX)
        return type;
    const Expr *dims = expr->args.items[1];
    bool any_shape =
        dims->args.count == 1 && dims->args.items[0]->kind == EXPR_REPEAT && !dims->args.items[0]->args.count;
    if (!any_shape)
        type->dims = computed ? computed_dims(resolver, scope, dims) : bind_list(resolver, scope, dims);
    return type;
}

static void set_type(Resolver *resolver, Scope *scope, Variable *variable, const Expr *type) {
    if (is_word(type, "scalar") || is_word(type, "int") || is_word(type, "ints") || is_word(type, "floats")) {
        variable->sort = SORT_NUMBER;
        variable->list |= is_word(type, "ints") || is_word(type, "floats");
    } else if (is_word(type, "string")) {
        variable->sort = SORT_TEXT;
    } else if (is_word(type, "attributes")) {
        variable->sort = SORT_ATTRIBUTES;
    } else if (type->kind == EXPR_CALL && text_equal(type->text, "op")) {
        set_operators(resolver, scope, variable, type);
    } else {
        variable->type = resolve_type(resolver, scope, type, false);
    }
}

Variable *declare_param(Resolver *resolver, Scope *scope, const Binder *binder) {
    Variable *variable = variable_new(resolver, binder->name, binder->span, SORT_TENSOR);
    variable->optional = binder->optional;
    variable->list = variable->gathered = binder->list;
    if (binder->type)
        set_type(resolver, scope, variable, binder->type);
    if (binder->list && variable->sort == SORT_OPERATOR)
        ERROR(resolver, binder->span, "an operator variable cannot be a list");
    if ((binder->list || binder->optional) && variable->sort == SORT_ATTRIBUTES)
        ERROR(resolver, binder->span, "a set of attributes is neither a list nor optional");
    scope_add(resolver, scope, binder->name, binder->span)->variable = variable;
    return variable;
}

void resolve_params(Resolver *resolver, Scope *scope, const Binders *binders, Variables *params) {
    vec_each(binder, binders)
        vec_push(resolver->program->arena, params, declare_param(resolver, scope, binder));
    for (size_t i = 0; i < binders->count; i++) {
        const Binder *binder = &binders->items[i];
        if (binder->fallback && !binder->optional)
            ERROR(resolver, binder->fallback->span, "only an optional variable has a default; write '%s?'",
                  binder->name);
        else if (binder->fallback)
            params->items[i]->fallback =
                resolve_value(resolver, scope_new(resolver, scope->file), binder->fallback);
    }
}
