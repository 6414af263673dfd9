// What a call names: an operator, a variable that stands for one, or nothing known.
#include <ctype.h>

#include "compiler/resolve/resolver.h"

void use_op(Resolver *resolver, const Op *op, Span span) {
    const OpDecl *declared = op->declared;
    if (!declared)
        return;
    // The user's file may come later; drop_unfit_bodies looks for circles through it.
    bool adapts = resolver->file->in_library && declared->original;
    resolver->file->adapted |= adapts;
    if (declared->broken)
        ERROR(resolver, span, "the body of %s does not fit the operators that are replaced", op->name);
    else if (resolver->op && !declared->resolved && !adapts)
        ERROR(resolver, span, "the body of an operator can only use operators declared above it");
    if (resolver->op && !ops_include(&resolver->op->uses, op))
        vec_push(resolver->program->arena, &resolver->op->uses, op);
}

Term *resolve_callee(Resolver *resolver, Scope *scope, const Expr *expr) {
    Entry *entry = scope_find(scope, expr->text);
    if (entry && !entry->variable && entry->argument->kind == EXPR_NAME) {
        Expr passed = *expr;
        passed.text = entry->argument->text;
        return resolve_callee(resolver, entry->caller, &passed);
    }
    Variable *variable =
        entry && entry->variable && entry->variable->sort == SORT_OPERATOR ? entry->variable : NULL;
    const Op *op = variable ? NULL : find_op(resolver->program, scope->file, expr->text, NULL);
    if (!variable && !op)
        return NULL;
    if (variable && !variable->ops.count)
        return term_new(resolver, TERM_WILDCARD, expr->span, SORT_ANY);
    Term *call = term_new(resolver, TERM_OP, expr->span, SORT_TENSOR);
    call->variable = variable;
    call->optional = expr->optional || (variable && variable->optional);
    if (variable)
        call->ops = variable->ops;
    else
        vec_push(resolver->program->arena, &call->ops, op);
    if (call->optional &&
        (!expr->args.count || expr->args.items[0]->label || expr->args.items[0]->kind == EXPR_REPEAT ||
         expr->args.items[0]->kind == EXPR_LIST))
        return ERROR(resolver, expr->span, "an optional operator needs a first operand to stand for it");
    if (op)
        use_op(resolver, op, expr->span);
    return call;
}

// A pattern that is out of sight; a public one if there is one.
static const Decl *distant_pattern(const Program *program, const char *name) {
    const Decl *found = NULL;
    vec_each(file, &program->files) {
        const Decl *pattern = map_get_text(&(*file)->pattern_names, name);
        found = pattern && (!found || found->is_private) ? pattern : found;
    }
    return found;
}

Term *unknown_call(Resolver *resolver, File *file, const Expr *call) {
    // Looking for a suggestion goes through every name, which is wasted on an error that is not shown.
    if (hides_errors(&resolver->program->diagnostics))
        return ERROR(resolver, call->span, "unknown name '%s'", call->text);
    Span name = {call->span.source, call->span.start, call->span.start + strlen(call->text)};
    name = name.end < call->span.end ? name : call->span;
    const Decl *distant = distant_pattern(resolver->program, call->text);
    if (distant)
        return ERROR(resolver, name,
                     distant->is_private ? "pattern '%s' is private to %s"
                                         : "pattern '%s' needs 'import \"%s\";'",
                     call->text, distant->span.source->name);
    Suggestion *suggestion = &(Suggestion){.wanted = call->text};
    if (file)
        find_pattern(resolver->program, &file, call->text, suggestion);
    find_op(resolver->program, resolver->file, call->text, suggestion);
    suggest_builtins(suggestion);
    const char *likely = suggestion->best ? suggestion->best : call->text;
    bool is_op = isupper((unsigned char)*likely) || strchr(likely, '.');
    if (!suggestion->best && strchr(call->text, '.'))
        return ERROR(resolver, name, "unknown operator '%s'; declare it with 'op'", call->text);
    report_unknown(&resolver->program->diagnostics, name, is_op ? "operator" : "pattern or function",
                   suggestion);
    return term_new(resolver, TERM_WILDCARD, call->span, SORT_ANY);
}

static void check_names_in(Resolver *resolver, const Decl *pattern, const Expr *expr) {
    bool is_op = expr->kind == EXPR_CALL && (isupper((unsigned char)*expr->text) || strchr(expr->text, '.'));
    vec_each(param, &pattern->params)
        is_op = is_op && !text_equal(param->name, expr->text);
    if (is_op && !find_op(resolver->program, resolver->file, expr->text, NULL))
        unknown_call(resolver, NULL, expr);
    vec_each(arg, &expr->args)
        check_names_in(resolver, pattern, *arg);
}

void check_operator_names(Program *program, File *file, const Decl *pattern) {
    Resolver resolver = {.program = program, .file = file};
    vec_each(statement, &pattern->body)
        vec_each(value, &statement->values)
            check_names_in(&resolver, pattern, *value);
}
