// Scopes and variables, and the limits on how large a declaration may grow.
#include "compiler/resolve/resolver.h"

Term *term_new(Resolver *resolver, TermKind kind, Span span, Sort sort) {
    Term *term = NEW(resolver->program->arena, Term);
    *term = (Term){.kind = kind, .span = span, .sort = sort};
    return term;
}

void term_add(Resolver *resolver, Term *term, Term *arg) {
    vec_push(resolver->program->arena, &term->args, arg);
}

Term *term_around(Resolver *resolver, TermKind kind, Span span, Term *inner) {
    Term *term = term_new(resolver, kind, span, inner->sort);
    term_add(resolver, term, inner);
    return term;
}

Term *past_limits(Resolver *resolver, Span span) {
    Program *program = resolver->program;
    if (resolver->terms > MAX_TERMS || program->terms > MAX_PROGRAM_TERMS)
        return term_new(resolver, TERM_WILDCARD, span, SORT_ANY);
    if (++program->terms > MAX_PROGRAM_TERMS)
        return ERROR(resolver, resolver->owner,
                     "with their patterns written out, the files have more than %d terms", MAX_PROGRAM_TERMS);
    if (++resolver->terms > MAX_TERMS)
        return ERROR(resolver, resolver->owner, "with its patterns written out, this has more than %d terms",
                     MAX_TERMS);
    if (resolver->depth == MAX_TERM_DEPTH)
        return ERROR(resolver, resolver->owner,
                     "with its patterns written out, this is nested more than %d deep", MAX_TERM_DEPTH);
    return NULL;
}

Term *within_limits(Resolver *resolver, Scope *scope, const Expr *expr, Resolve resolve) {
    Term *refused = past_limits(resolver, expr->span);
    if (refused)
        return refused;
    resolver->depth++;
    Term *term = resolve(resolver, scope, expr);
    resolver->depth--;
    return term;
}

Scope *scope_new(Resolver *resolver, File *file) {
    Scope *scope = NEW(resolver->program->arena, Scope);
    scope->file = file;
    scope->in_repeat = resolver->repeat;
    return scope;
}

Entry *scope_find(const Scope *scope, const char *name) {
    vec_each(entry, &scope->entries)
        if (text_equal((*entry)->name, name))
            return *entry;
    return NULL;
}

Entry *scope_add(Resolver *resolver, Scope *scope, const char *name, Span span) {
    Entry *entry = NEW(resolver->program->arena, Entry);
    entry->name = name;
    if (scope->entries.count == MAX_NAMES)
        ERROR(resolver, resolver->owner, "this has more than %d names", MAX_NAMES);
    else if (scope_find(scope, name))
        ERROR(resolver, span, "'%s' is already defined", name);
    else if (strchr(name, '.'))
        ERROR(resolver, span, "a variable's name has no dot");
    else
        vec_push(resolver->program->arena, &scope->entries, entry);
    return entry;
}

Variable *variable_new(Resolver *resolver, const char *name, Span span, Sort sort) {
    Variable *variable = NEW(resolver->program->arena, Variable);
    *variable = (Variable){.id = ++resolver->program->ids, .name = name, .span = span, .sort = sort};
    vec_push(resolver->program->arena, &resolver->variables, variable);
    return variable;
}

Definition *definition_new(Resolver *resolver, Span span, Term *value) {
    Definition *definition = NEW(resolver->program->arena, Definition);
    *definition = (Definition){.id = ++resolver->program->ids, .span = span, .value = value};
    return definition;
}

// Inside `...`, a list stands for each of its items in turn.
Term *variable_term(Resolver *resolver, Variable *variable, Span span) {
    Term *term = term_new(resolver, TERM_VARIABLE, span,
                          variable->list && !resolver->repeat ? SORT_LIST : variable->sort);
    term->variable = variable;
    term->element = variable->list && resolver->repeat;
    if (!term->element)
        return term;
    vec_each(known, &resolver->repeat->lists)
        if (*known == variable)
            return term;
    vec_push(resolver->program->arena, &resolver->repeat->lists, variable);
    return term;
}

Term *unknown_name(Resolver *resolver, const Scope *scope, const Expr *name, const char *advice) {
    Term *stand_in = term_new(resolver, TERM_WILDCARD, name->span, SORT_ANY);
    vec_each(reported, &resolver->unknown_names)
        if (text_equal(*reported, name->text))
            return stand_in;
    if (resolver->unknown_names.count < MAX_ERRORS)
        vec_push(resolver->program->arena, &resolver->unknown_names, name->text);
    Suggestion suggestion = {.wanted = name->text};
    suggest_elems(&suggestion);
    vec_each(entry, &scope->entries)
        suggestion_offer(&suggestion, (*entry)->name);
    static const char *const WORDS[] = {"opset",  "target.ort", "scalar", "ints",      "attributes",
                                        "absent", "floats",     "any",    "unchanged", "rewritten"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (!text_equal(WORDS[i], name->text))
            suggestion_offer(&suggestion, WORDS[i]);
    if (!suggestion.best)
        return ERROR(resolver, name->span, "unknown name '%s'; %s", name->text, advice);
    report_unknown(&resolver->program->diagnostics, name->span, "name", &suggestion);
    return stand_in;
}

static int uses_in(const Expr *expr, const char *name) {
    int uses = expr->kind == EXPR_NAME && text_equal(expr->text, name);
    vec_each(arg, &expr->args)
        uses += uses_in(*arg, name);
    return uses;
}

static bool is_repeated(const Decl *pattern, const char *name) {
    int uses = 0;
    vec_each(statement, &pattern->body)
        vec_each(value, &statement->values)
            uses += uses_in(*value, name);
    return uses > 1;
}

static bool can_enter(Resolver *resolver, const Scope *caller, const Expr *call, const Decl *pattern) {
    int errors = resolver->program->diagnostics.count;
    for (; caller; caller = caller->caller)
        if (caller->pattern == pattern)
            ERROR(resolver, call->span, "pattern '%s' uses itself", call->text);
    if (call->args.count != pattern->params.count)
        ERROR(resolver, call->span, "pattern '%s' takes %zu argument%s, not %zu", call->text,
              pattern->params.count, pattern->params.count == 1 ? "" : "s", call->args.count);
    if (call->optional)
        ERROR(resolver, call->span, "only an operator can be optional; write '%s(x) | x'", call->text);
    vec_each(arg, &call->args)
        if ((*arg)->label || (*arg)->kind == EXPR_REPEAT)
            ERROR(resolver, (*arg)->span, "a pattern's arguments are given one by one, by position");
    vec_each(param, &pattern->params)
        if (param->type || param->optional || param->list)
            ERROR(resolver, param->span,
                  "a pattern's parameter is a bare name; write (%s: TYPE) where it is used", param->name);
    if (!pattern->body.count || vec_last(&pattern->body).kind != STATEMENT_RETURN ||
        vec_last(&pattern->body).values.count != 1)
        ERROR(resolver, pattern->name->span, "a pattern ends by returning one expression");
    return errors == resolver->program->diagnostics.count;
}

Scope *enter_pattern(Resolver *resolver, Scope *caller, const Expr *call, const Decl *pattern, File *file) {
    if (!can_enter(resolver, caller, call, pattern))
        return NULL;
    Scope *scope = scope_new(resolver, file);
    scope->pattern = pattern;
    scope->caller = caller;
    for (size_t i = 0; i < call->args.count; i++) {
        const Binder *param = &pattern->params.items[i];
        *scope_add(resolver, scope, param->name, param->span) =
            (Entry){.name = param->name,
                    .argument = call->args.items[i],
                    .caller = caller,
                    .repeated = is_repeated(pattern, param->name)};
    }
    return scope;
}

void check_variables(Resolver *resolver) {
    vec_each(each, &resolver->variables) {
        const Variable *variable = *each;
        if (variable->definition && !variable->bindings && !variable->reads)
            ERROR(resolver, variable->span, "'%s' is never used", variable->name);
        else if (!variable->definition && !variable->bindings)
            ERROR(resolver, variable->span,
                  variable->reads ? "'%s' is unbound: nothing in the match gives it a value"
                                  : "'%s' is never used",
                  variable->name);
    }
}
