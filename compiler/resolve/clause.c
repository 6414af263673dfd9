// The clauses of a target. In their patterns names need no declaration, and what is not mentioned is free.
#include <ctype.h>

#include "compiler/resolve/resolver.h"

Entry *declare_by_use(Resolver *resolver, Scope *scope, const Expr *name, Sort sort) {
    Variable *variable =
        variable_new(resolver, name->text, name->span, sort == SORT_LIST ? SORT_NUMBER : sort);
    variable->undeclared = true;
    variable->gathered = resolver->repeat && sort == SORT_TENSOR;
    variable->list = variable->gathered || sort == SORT_LIST;
    vec_push(resolver->program->arena, &resolver->clause->params, variable);
    Entry *entry = scope_add(resolver, scope, name->text, name->span);
    entry->variable = variable;
    return entry;
}

Term *as_clause_operand(Term *operand) {
    Term *name = operand->kind == TERM_TYPED ? operand->args.items[0] : operand;
    Variable *variable = name->kind == TERM_VARIABLE ? name->variable : NULL;
    if (!variable || !variable->undeclared || variable->list ||
        (variable->bindings > 1 && !variable->optional))
        return operand;
    variable->optional = true;
    operand->optional = operand->kind == TERM_TYPED;
    return operand;
}

// A clause is about one node, so at its top `a + b` is an Add and nothing more, and `Op` is `Op()`.
static const Expr *as_node(Resolver *resolver, const Expr *expr) {
    static const char *const NAMES[][2] = {{"+", "Add"}, {"*", "Mul"}, {"/", "Div"}};
    Expr *node = arena_copy(resolver->program->arena, expr, 1, sizeof *expr);
    if (expr->kind == EXPR_NAME && (isupper((unsigned char)*expr->text) || strchr(expr->text, '.')))
        node->kind = EXPR_CALL;
    for (size_t i = 0; expr->kind == EXPR_CALL && i < COUNT_OF(NAMES); i++)
        if (text_equal(expr->text, NAMES[i][0]))
            node->text = NAMES[i][1];
    if (expr->kind != EXPR_EITHER)
        return node;
    node->args = (Exprs){0};
    vec_each(branch, &expr->args)
        vec_push(resolver->program->arena, &node->args, (Expr *)as_node(resolver, *branch));
    return node;
}

static void mark_roots(Resolver *resolver, Term *term) {
    if (term->kind == TERM_OP && !term->optional)
        term->at_root = true;
    else if (past_limits(resolver, term->span))
        return;
    else if (term->kind == TERM_EITHER)
        vec_each(branch, &term->args)
            mark_roots(resolver, *branch);
    else if (term_inner(term))
        mark_roots(resolver, (Term *)term_inner(term));
    else
        ERROR(resolver, term->span, "a clause is about one operator, as in 'Softmax(x, axis=a)'");
}

static Variable *name_output(Resolver *resolver, Scope *scope, const Listed *item) {
    const Expr *name = item->head;
    if ((name->kind != EXPR_NAME && name->kind != EXPR_WILDCARD) || item->outputs || item->since ||
        item->before)
        ERROR(resolver, item->span, "before '=' come names for the node's outputs");
    if (name->kind != EXPR_NAME)
        return NULL;
    Variable *variable = declare_by_use(resolver, scope, name, SORT_TENSOR)->variable;
    variable->optional = true;
    variable->bindings++;
    variable->type = item->type ? resolve_type(resolver, scope, item->type, false) : NULL;
    return variable;
}

static void add_subjects(Resolver *resolver, ClauseDecl *clause) {
    Ops ops = root_heads(resolver->program, clause->pattern);
    vec_each(op, &ops) {
        const OpSchema *schema = (*op)->versions;
        vec_push(resolver->program->arena, &clause->subjects,
                 (Subject){.span = clause->syntax->span,
                           .standard = (*op)->declared ? OP_OTHER : schema->op,
                           .domain = schema->domain,
                           .name = schema->name});
    }
    if (clause->outputs.count)
        check_outputs(resolver->program, &(Term){.kind = TERM_OP, .ops = ops}, clause->outputs.count,
                      clause->syntax->span);
}

// A misspelt type would otherwise be a name for whatever type is there.
static void check_unread(Resolver *resolver, const ClauseDecl *clause) {
    vec_each(each, &clause->params) {
        const Variable *param = *each;
        Suggestion suggestion = {.wanted = param->name};
        if (param->sort == SORT_ANY && !param->reads && param->bindings == 1)
            suggest_elems(&suggestion);
        if (suggestion.best)
            report_unknown(&resolver->program->diagnostics, param->span, "name", &suggestion);
    }
}

static void resolve_condition(Program *program, File *file, ClauseDecl *clause) {
    const Clause *syntax = clause->syntax;
    const Listed *first = syntax->items.items;
    Resolver resolver = {.program = program, .file = file, .owner = syntax->span, .clause = clause};
    Scope *scope = scope_new(&resolver, file);
    int errors = program->diagnostics.count;
    if (!syntax->value &&
        (syntax->items.count > 1 || first->type || first->outputs || first->since || first->before)) {
        ERROR(&resolver, syntax->span, "this takes one pattern, as in '%s Softmax(x, axis=a) where a == -1;'",
              clause_word(syntax->kind));
        return;
    }
    scope->open = true;
    clause->pattern =
        resolve_pattern(&resolver, scope, as_node(&resolver, syntax->value ? syntax->value : first->head));
    for (size_t i = 0; syntax->value && i < syntax->items.count; i++)
        vec_push(program->arena, &clause->outputs, name_output(&resolver, scope, &syntax->items.items[i]));
    vec_each(condition, &syntax->conditions)
        vec_push(program->arena, &clause->conditions, resolve_guard(&resolver, scope, *condition));
    if (errors == program->diagnostics.count)
        mark_roots(&resolver, clause->pattern);
    if (errors != program->diagnostics.count)
        return;
    check_variables(&resolver);
    check_unread(&resolver, clause);
    add_subjects(&resolver, clause);
}

static bool has_pattern(const Clause *clause) {
    bool one_call = clause->items.count == 1 && clause->items.items[0].head->kind != EXPR_NAME;
    return clause->kind == CLAUSE_LIMIT ||
           (clause->kind == CLAUSE_AVOID && (clause->value || clause->conditions.count || one_call));
}

void resolve_target(Program *program, TargetDecl *target) {
    vec_each(syntax, &target->decl->clauses) {
        ClauseDecl clause = {.syntax = syntax};
        int attempt = begin_attempt(program, target->file);
        (has_pattern(syntax) ? resolve_condition : resolve_listing)(program, target->file, &clause);
        if (end_attempt(program, attempt))
            vec_push(program->arena, &target->clauses, clause);
        else
            target->file->adapted = true;
    }
}
