// Expressions that match tensors.
#include <ctype.h>

#include "compiler/resolve/resolver.h"

static bool is_arithmetic(const Expr *expr) {
    return expr->kind == EXPR_CALL && (strchr("+-*/", *expr->text) || text_equal(expr->text, "unary -"));
}

// Whether an expression is a number to compute, such as sqrt(2) or 1/D, rather than a pattern.
static bool is_numeric(Resolver *resolver, const Scope *scope, const Expr *expr) {
    if (expr->kind == EXPR_NAME) {
        const Entry *entry = scope_find(scope, expr->text);
        if (entry && entry->argument)
            return entry->numeric;
        return entry ? entry->variable->implicit
                     : isupper((unsigned char)*expr->text) || text_equal(expr->text, "pi") ||
                           text_equal(expr->text, "inf");
    }
    if (is_arithmetic(expr)) {
        vec_each(arg, &expr->args)
            if (!is_numeric(resolver, scope, *arg))
                return false;
        return true;
    }
    const Builtin *builtin = expr->kind == EXPR_CALL ? find_builtin(expr->text) : NULL;
    if (builtin && builtin->result == SORT_NUMBER)
        return !scope_find(scope, expr->text) &&
               !find_pattern(resolver->program, &(File *){scope->file}, expr->text, NULL);
    return expr->kind == EXPR_INTEGER || expr->kind == EXPR_REAL;
}

static Term *near(Resolver *resolver, Span span, Term *value, double tolerance) {
    Term *term = term_around(resolver, TERM_NUMBER, span, expect_sort(resolver, value, SORT_NUMBER));
    term->tolerance = tolerance;
    return term;
}

static Term *explicit_near(Resolver *resolver, Scope *scope, const Expr *call) {
    double tolerance;
    if (call->args.count != 2 ||
        !term_number(resolve_value(resolver, scope, call->args.items[1]), &tolerance) || tolerance < 0)
        return ERROR(resolver, call->span, "near() takes a number and a fixed relative tolerance");
    return near(resolver, call->span, resolve_value(resolver, scope, call->args.items[0]), tolerance);
}

// An argument that is used twice is matched once, as if it were named.
static Term *match_argument(Resolver *resolver, Scope *scope, Entry *entry, Span span) {
    Term *term = resolve_pattern(resolver, entry->caller, entry->argument);
    if (!entry->repeated || term->kind == TERM_VARIABLE || term->kind == TERM_NUMBER ||
        term->kind == TERM_LITERAL)
        return term;
    entry->variable = variable_new(resolver, entry->name, span, SORT_TENSOR);
    entry->variable->definition = definition_new(resolver, term->span, term);
    entry->variable->bindings++;
    entry->variable->optional = term_offers_absent(term);
    vec_push(resolver->program->arena, &entry->variable->definition->names, entry->variable);
    vec_push(resolver->program->arena, &scope->arguments, entry->variable->definition);
    return variable_term(resolver, entry->variable, span);
}

static Term *match_name(Resolver *resolver, Scope *scope, const Expr *name) {
    Entry *entry = scope_find(scope, name->text);
    if (!entry && text_equal(name->text, "absent"))
        return built_in_name(resolver, name);
    if (!entry && scope->open && elem_named(name->text))
        return ERROR(resolver, name->span, "here an operand is named; its type is given as (x: %s)",
                     name->text);
    if (!entry && scope->open)
        entry = declare_by_use(resolver, scope, name, SORT_TENSOR);
    if (!entry)
        return unknown_name(resolver, scope, name, DECLARE_IT);
    if (!entry->variable)
        return match_argument(resolver, scope, entry, name->span);
    Variable *variable = entry->variable;
    variable->bindings++;
    variable->optional |= variable->definition && term_offers_absent(variable->definition->value);
    if (variable->is_let)
        return ERROR(resolver, name->span, "'%s' is a new value, made by 'let', so it cannot be matched",
                     name->text);
    if (variable->sort != SORT_TENSOR && variable->sort != SORT_NUMBER)
        return ERROR(resolver, name->span, "'%s' is %s, not a tensor", name->text, sort_name(variable->sort));
    if (variable->list && !resolver->repeat)
        return ERROR(resolver, name->span, "'%s' is a list; match it inside an expression followed by '...'",
                     name->text);
    return variable_term(resolver, variable, name->span);
}

static Term *match_repeat(Resolver *resolver, Scope *scope, const Expr *expr) {
    if (resolver->repeat || !expr->args.count)
        return ERROR(resolver, expr->span, "'...' follows an expression, and does not nest");
    Term *repeat = resolver->repeat = term_new(resolver, TERM_REPEAT, expr->span, SORT_TENSOR);
    term_add(resolver, repeat, resolve_pattern(resolver, scope, expr->args.items[0]));
    resolver->repeat = NULL;
    return repeat;
}

Term *resolve_item(Resolver *resolver, Scope *scope, const Expr *expr) {
    return expr->kind == EXPR_REPEAT ? match_repeat(resolver, scope, expr)
                                     : resolve_pattern(resolver, scope, expr);
}

void check_one_repeat(Resolver *resolver, const Term *term) {
    int repeats = 0;
    vec_each(arg, &term->args)
        if ((*arg)->kind == TERM_REPEAT && ++repeats > 1)
            ERROR(resolver, (*arg)->span, "only one '...' can be matched here");
}

static bool is_list_argument(const Scope *scope, const Expr *arg) {
    const Entry *entry = arg->kind == EXPR_NAME ? scope_find(scope, arg->text) : NULL;
    if (entry && !entry->variable)
        return is_list_argument(entry->caller, entry->argument);
    return entry ? entry->variable->list && !entry->variable->gathered : arg->kind == EXPR_LIST;
}

static Sort sort_of_label(const Op *op, const char *label) {
    if (text_equal(label, "to"))
        return SORT_ELEM;
    for (int i = 0; i < op->version_count; i++)
        if (schema_attr(&op->versions[i], label) && schema_input_index(newest_version(op), label) < 0)
            return attr_sort(schema_attr(&op->versions[i], label)->kind);
    return SORT_ANY;
}

// A list in an operand's place is that operand's contents, as if it were given by name.
static void match_arguments(Resolver *resolver, Scope *scope, Term *call, const Expr *expr) {
    call->open = resolver->clause;
    for (size_t i = 0; i < expr->args.count; i++) {
        const Expr *arg = expr->args.items[i];
        if (names_attributes(scope, arg))
            continue;
        const char *label = arg->label                     ? arg->label->text
                            : is_list_argument(scope, arg) ? operand_name(call->ops.items[0], i)
                                                           : NULL;
        Term *term = label ? resolve_argument(resolver, scope, arg, sort_of_label(call->ops.items[0], label))
                           : resolve_item(resolver, scope, arg);
        term = call->open && !label ? as_clause_operand(term) : term;
        if (!i && term->kind == TERM_VARIABLE && term->variable->sort == SORT_NUMBER && term->variable->list)
            ERROR(resolver, arg->span,
                  "'%s' is a list of numbers, since a name without a type takes the next one's; declare it "
                  "as '%s: any'",
                  term->variable->name, term->variable->name);
        term->label = label;
        term_add(resolver, call, term);
    }
    add_attributes(resolver, scope, call, expr, true);
    check_one_repeat(resolver, call);
    check_call(resolver->program, call, expr);
    if (call->variable)
        call->variable->bindings++;
}

static Term *inline_pattern(Resolver *resolver, Scope *scope, const Decl *pattern, Span span) {
    Block *block = NEW(resolver->program->arena, Block);
    Term *result = resolve_match_block(resolver, scope, pattern, block);
    vec_each(entry, &scope->entries)
        if ((*entry)->variable)
            (*entry)->variable->in_repeat = scope->in_repeat;
    // The arguments are matched last, after everything that uses them.
    vec_each(definition, &block->definitions)
        vec_push(resolver->program->arena, &scope->arguments, *definition);
    block->definitions = scope->arguments;
    if (!block->definitions.count && !block->guards.count)
        return result;
    Term *term = term_around(resolver, TERM_BLOCK, span, result);
    term->block = block;
    term->sort = SORT_TENSOR;
    return term;
}

static Term *match_pattern_call(Resolver *resolver, Scope *caller, const Expr *call, const Decl *pattern,
                                File *file) {
    Scope *scope = enter_pattern(resolver, caller, call, pattern, file);
    if (!scope)
        return term_new(resolver, TERM_WILDCARD, call->span, SORT_ANY);
    vec_each(entry, &scope->entries)
        (*entry)->numeric = is_numeric(resolver, caller, (*entry)->argument);
    return inline_pattern(resolver, scope, pattern, call->span);
}

static Term *match_call(Resolver *resolver, Scope *scope, const Expr *expr) {
    const char *name = expr->text;
    if (is_arithmetic(expr) && strchr(name, '-')) {
        Expr call = *expr;
        call.text = expr->args.count == 1 ? "Neg" : "Sub";
        Term *term = match_call(resolver, scope, &call);
        term->infix = term->kind == TERM_OP && !term->variable && !term->ops.items[0]->declared;
        return term;
    }
    Term *call = resolve_callee(resolver, scope, expr);
    if (call && call->kind == TERM_OP)
        match_arguments(resolver, scope, call, expr);
    if (call)
        return call;
    File *file = scope->file;
    const Decl *pattern = find_pattern(resolver->program, &file, name, NULL);
    if (pattern)
        return match_pattern_call(resolver, scope, expr, pattern, file);
    if (is_arithmetic(expr) || text_equal(name, "sum") || text_equal(name, "product"))
        return resolve_chain(resolver, scope, expr);
    if (text_equal(name, "odd") || text_equal(name, "even"))
        return resolve_parity(resolver, scope, expr);
    if (text_equal(name, "near"))
        return explicit_near(resolver, scope, expr);
    if (text_equal(name, "shared") && expr->args.count == 1)
        return term_around(
            resolver, TERM_SHARED, expr->span,
            expect_sort(resolver, resolve_pattern(resolver, scope, expr->args.items[0]), SORT_TENSOR));
    if (find_builtin(name) || text_equal(name, "if") || text_equal(name, "when"))
        return ERROR(resolver, expr->span,
                     "'%s' computes a value, so it cannot be matched; a condition goes after 'where'", name);
    return unknown_call(resolver, file, expr);
}

static Term *match_either(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *left = resolve_pattern(resolver, scope, expr->args.items[0]);
    Term *either = left->kind == TERM_EITHER ? left : term_around(resolver, TERM_EITHER, expr->span, left);
    term_add(resolver, either, resolve_pattern(resolver, scope, expr->args.items[1]));
    either->span = expr->span;
    either->sort = SORT_TENSOR;
    return either;
}

static Term *match_typed(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *typed =
        term_around(resolver, TERM_TYPED, expr->span, resolve_pattern(resolver, scope, expr->args.items[0]));
    typed->sort = SORT_TENSOR;
    typed->type = resolve_type(resolver, scope, expr->args.items[1], false);
    check_result_type(resolver->program, typed->args.items[0], typed->type);
    return typed;
}

static Term *match_any(Resolver *resolver, Scope *scope, const Expr *expr) {
    if (is_numeric(resolver, scope, expr))
        return near(resolver, expr->span, resolve_value(resolver, scope, expr), -1);
    switch (expr->kind) {
    case EXPR_WILDCARD:
        return term_new(resolver, TERM_WILDCARD, expr->span, SORT_TENSOR);
    case EXPR_NAME:
        return match_name(resolver, scope, expr);
    case EXPR_CALL:
        return match_call(resolver, scope, expr);
    case EXPR_EITHER:
        return match_either(resolver, scope, expr);
    case EXPR_TYPED:
        return match_typed(resolver, scope, expr);
    default:
        return ERROR(resolver, expr->span,
                     expr->kind == EXPR_INDEX
                         ? "expected a pattern for a tensor; a type is given as (x: T[...])"
                         : "expected a pattern for a tensor");
    }
}

Term *resolve_pattern(Resolver *resolver, Scope *scope, const Expr *expr) {
    return within_limits(resolver, scope, expr, match_any);
}
