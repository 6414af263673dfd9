// Expressions that are computed: guards, replacements, operator bodies and test graphs.
#include <ctype.h>

#include "compiler/resolve/resolver.h"

static bool adds_nodes(const Term *term) {
    if (term->kind == TERM_VARIABLE)
        return term->variable->adds_nodes;
    if (term_calls(term, BUILTIN_all_of) || term_calls(term, BUILTIN_any_of))
        return false;
    bool adds = term->kind == TERM_OP || (term->kind == TERM_BUILTIN && term->sort == SORT_TENSOR);
    vec_each(arg, &term->args)
        adds |= adds_nodes(*arg);
    return adds;
}

static Variable *name_let(Resolver *resolver, Definition *let, const char *name, Span span) {
    Sort sort = let->value->sort;
    Variable *variable =
        name ? variable_new(resolver, name, span, sort == SORT_LIST ? SORT_ANY : sort) : NULL;
    vec_push(resolver->program->arena, &let->names, variable);
    if (variable) {
        variable->list = sort == SORT_LIST;
        variable->is_let = true;
        variable->adds_nodes = adds_nodes(let->value);
        variable->reads_elements = term_reads_elements(let->value);
        variable->definition = let;
    }
    return variable;
}

// An argument that adds nodes, and is used twice, is built once, as if by `let`.
static Term *value_of_argument(Resolver *resolver, Entry *entry, Span span) {
    if (!entry->computed) {
        Term *value = resolve_value(resolver, entry->caller, entry->argument);
        if (!entry->repeated || resolver->repeat || value->kind == TERM_VARIABLE ||
            term_is_element_test(value) || !adds_nodes(value))
            return value;
        entry->computed = name_let(resolver, definition_new(resolver, value->span, value), entry->name, span);
        entry->computed->reads++;
    }
    return variable_term(resolver, entry->computed, span);
}

static Term *value_of_name(Resolver *resolver, Scope *scope, const Expr *name) {
    Entry *entry = scope_find(scope, name->text);
    if (entry && !entry->variable)
        return value_of_argument(resolver, entry, name->span);
    Scope *home = scope;
    const Expr *member = entry ? NULL : member_of_argument(resolver, &home, name);
    if (member)
        return value_of_name(resolver, home, member);
    // A dimension may be read above the type that binds it.
    if (!entry && isupper((unsigned char)*name->text) && !strchr(name->text, '.')) {
        entry = scope_add(resolver, scope, name->text, name->span);
        entry->variable = variable_new(resolver, name->text, name->span, SORT_ANY);
        entry->variable->implicit = true;
    }
    if (entry && entry->variable->sort == SORT_ATTRIBUTES)
        return ERROR(resolver, name->span,
                     "'%s' is a set of attributes: give it to an operator, or read one as %s.NAME",
                     name->text, name->text);
    if (entry) {
        entry->variable->reads++;
        const Definition *let = entry->variable->definition;
        if (let && let->inlined) {
            resolver->terms += resolver->terms + let->inlined < MAX_TERMS ? let->inlined : 0;
            resolver->assumes++;
            return arena_copy(resolver->program->arena, let->value, 1, sizeof(Term));
        }
        return variable_term(resolver, entry->variable, name->span);
    }
    Term *term = built_in_name(resolver, name);
    return term ? term
                : unknown_name(resolver, scope, name, scope->open ? "name it in the pattern" : DECLARE_IT);
}

static Term *value_of_repeat(Resolver *resolver, Scope *scope, const Expr *expr) {
    if (!expr->args.count)
        return ERROR(resolver, expr->span, "here '...' follows a list, or an expression with a list in it");
    Term *outer = resolver->repeat, *repeat = term_new(resolver, TERM_REPEAT, expr->span, SORT_LIST);
    resolver->repeat = repeat;
    Term *each = resolve_value(resolver, scope, expr->args.items[0]);
    resolver->repeat = outer;
    term_add(resolver, repeat, repeat->lists.count ? each : expect_sort(resolver, each, SORT_LIST));
    return repeat;
}

static void add_items(Resolver *resolver, Scope *scope, Term *term, const Expr *expr) {
    vec_each(each, &expr->args) {
        if (term->kind == TERM_OP && names_attributes(scope, *each))
            continue;
        Term *item = (*each)->kind == EXPR_REPEAT ? value_of_repeat(resolver, scope, *each)
                                                  : resolve_value(resolver, scope, *each);
        if ((*each)->label && term->kind != TERM_OP)
            ERROR(resolver, (*each)->label->span, "only an operator takes arguments by name");
        item->label = (*each)->label ? (*each)->label->text : NULL;
        term_add(resolver, term, item);
    }
}

static Term *value_of_list(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *list = term_new(resolver, TERM_LIST, expr->span, SORT_LIST);
    add_items(resolver, scope, list, expr);
    return list;
}

// Where a whole list is wanted, an enclosing `...` does not go through it.
static Term *whole(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *repeat = resolver->repeat;
    resolver->repeat = expr->kind == EXPR_NAME ? NULL : repeat;
    Term *term = resolve_value(resolver, scope, expr);
    resolver->repeat = repeat;
    return term;
}

static Term *value_of_builtin(Resolver *resolver, Scope *scope, const Expr *expr, const Builtin *builtin) {
    bool gathers = text_equal(expr->text, "sum") || text_equal(expr->text, "product");
    if (gathers && (expr->args.count != 1 || expr->args.items[0]->kind == EXPR_REPEAT))
        return apply_builtin(resolver, expr->text, expr->span, value_of_list(resolver, scope, expr), NULL);
    Term *call = term_new(resolver, TERM_BUILTIN, expr->span, SORT_ANY);
    call->builtin = builtin;
    resolver->reads_version |= builtin->id == BUILTIN_version;
    for (size_t i = 0; i < expr->args.count; i++) {
        if (expr->args.items[i]->label)
            ERROR(resolver, expr->args.items[i]->label->span, "only an operator takes arguments by name");
        bool wants_list = i < strlen(builtin->arguments) && builtin->arguments[i] == SORT_LIST;
        term_add(resolver, call, (wants_list ? whole : resolve_value)(resolver, scope, expr->args.items[i]));
    }
    return finish_builtin(resolver, call);
}

static Term *value_of_when(Resolver *resolver, Scope *scope, const Expr *expr) {
    if (expr->args.count < 2 || expr->args.count > 3)
        return ERROR(resolver, expr->span,
                     "when() takes a condition, a value, and perhaps another for when it is false");
    Term *when =
        term_around(resolver, TERM_WHEN, expr->span,
                    expect_sort(resolver, resolve_value(resolver, scope, expr->args.items[0]), SORT_TRUTH));
    for (size_t i = 1; i < expr->args.count; i++)
        term_add(resolver, when, resolve_value(resolver, scope, expr->args.items[i]));
    when->sort =
        when->args.items[1]->sort == vec_last(&when->args)->sort ? when->args.items[1]->sort : SORT_ANY;
    return when;
}

// A pattern serves as a formula too, with its names standing for their expressions.
static Term *value_of_pattern(Resolver *resolver, Scope *caller, const Expr *call, const Decl *pattern,
                              File *file) {
    Scope *scope = enter_pattern(resolver, caller, call, pattern, file);
    if (!scope)
        return term_new(resolver, TERM_WILDCARD, call->span, SORT_ANY);
    for (const Statement *statement = pattern->body.items; statement != &vec_last(&pattern->body);
         statement++) {
        const Binder *name = statement->names.items;
        if (statement->kind != STATEMENT_LET || statement->names.count != 1 || !name->name) {
            ERROR(resolver, call->span, "'%s' can only be matched, since it has more than simple 'let' lines",
                  call->text);
            continue;
        }
        Scope *so_far = arena_copy(resolver->program->arena, scope, 1, sizeof *scope);
        so_far->entries.capacity = so_far->entries.count;
        *scope_add(resolver, scope, name->name, name->span) = (Entry){
            .name = name->name, .argument = statement->values.items[0], .caller = so_far, .repeated = true};
    }
    return resolve_value(resolver, scope, vec_last(&pattern->body).values.items[0]);
}

static Term *value_of_plain_call(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *call = resolve_callee(resolver, scope, expr);
    if (call && call->kind == TERM_OP) {
        add_items(resolver, scope, call, expr);
        add_attributes(resolver, scope, call, expr, false);
        check_call(resolver->program, call, expr);
        if (call->variable)
            call->variable->reads++;
    }
    if (call)
        return call;
    File *file = scope->file;
    const Decl *pattern = find_pattern(resolver->program, &file, expr->text, NULL);
    if (pattern)
        return value_of_pattern(resolver, scope, expr, pattern, file);
    if (text_equal(expr->text, "when") || text_equal(expr->text, "if"))
        return value_of_when(resolver, scope, expr);
    if ((text_equal(expr->text, "near") && expr->args.count == 2) || text_equal(expr->text, "shared") ||
        text_equal(expr->text, "odd") || text_equal(expr->text, "even"))
        return ERROR(resolver, expr->span, "this can be matched, but not computed");
    const Builtin *builtin = find_builtin(expr->text);
    if (builtin && (builtin->id == BUILTIN_all_of || builtin->id == BUILTIN_any_of))
        return resolve_quantifier(resolver, scope, expr);
    return builtin ? value_of_builtin(resolver, scope, expr, builtin) : unknown_call(resolver, file, expr);
}

// In all() and any(), only logic, comparisons and the patterns that stand for them go by element.
static Term *value_of_call(Resolver *resolver, Scope *scope, const Expr *expr) {
    if (!resolver->by_element || find_pattern(resolver->program, &(File *){scope->file}, expr->text, NULL))
        return value_of_plain_call(resolver, scope, expr);
    return goes_by_element(expr->text) ? resolve_element_test(resolver, scope, expr)
                                       : resolve_in_mode(resolver, scope, expr, false);
}

static Term *value_of_index(Resolver *resolver, Scope *scope, const Expr *expr) {
    const Expr *indices = expr->args.items[1];
    if (indices->args.count != 1)
        return ERROR(resolver, indices->span,
                     "a list takes one index, or a list of them in brackets of its own");
    Term *list = whole(resolver, scope, expr->args.items[0]);
    return apply_builtin(resolver, "[]", expr->span, list,
                         resolve_value(resolver, scope, indices->args.items[0]));
}

static Term *value_of_any(Resolver *resolver, Scope *scope, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_INTEGER:
        return literal_term(resolver, expr->span,
                            (Literal){.kind = LITERAL_INTEGER, .integer = expr->integer});
    case EXPR_REAL:
        return literal_term(resolver, expr->span, (Literal){.kind = LITERAL_REAL, .real = expr->real});
    case EXPR_STRING:
        return literal_term(resolver, expr->span, (Literal){.kind = LITERAL_TEXT, .text = expr->text});
    case EXPR_WILDCARD:
        return literal_term(resolver, expr->span, (Literal){.kind = LITERAL_ABSENT});
    case EXPR_NAME:
        return value_of_name(resolver, scope, expr);
    case EXPR_CALL:
        return value_of_call(resolver, scope, expr);
    case EXPR_INDEX:
        return value_of_index(resolver, scope, expr);
    case EXPR_LIST:
        return value_of_list(resolver, scope, expr);
    case EXPR_EITHER:
        return ERROR(
            resolver, expr->span,
            "'|' chooses between patterns; use 'or' in a condition, and 'a if c else b' in a replacement");
    default:
        return ERROR(resolver, expr->span, "this can be matched, but not computed");
    }
}

Term *resolve_value(Resolver *resolver, Scope *scope, const Expr *expr) {
    return within_limits(resolver, scope, expr, value_of_any);
}

Term *resolve_guard(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *guard = expect_sort(resolver, resolve_value(resolver, scope, expr), SORT_TRUTH);
    return adds_nodes(guard) ? ERROR(resolver, expr->span,
                                     "a condition cannot compute with tensors; declare a one-element "
                                     "constant as 'scalar', or use all() or any()")
                             : guard;
}

enum { MAX_INLINED_TERMS = 100 };

void resolve_let(Resolver *resolver, Scope *scope, const Statement *statement) {
    int terms = resolver->terms, assumes = resolver->assumes;
    Definition *let =
        definition_new(resolver, statement->span, resolve_value(resolver, scope, statement->values.items[0]));
    // An assumption counts as used once it is consulted, so that must wait until the condition is needed.
    terms = resolver->terms - terms;
    if (resolver->assumes > assumes && let->value->sort == SORT_TRUTH && terms <= MAX_INLINED_TERMS)
        let->inlined = terms;
    check_outputs(resolver->program, let->value, statement->names.count, statement->span);
    vec_each(name, &statement->names) {
        Variable *variable = name_let(resolver, let, name->name, name->span);
        if (name->type || name->optional || name->list)
            ERROR(resolver, name->span, "a name made by 'let' has no type, no '?' and no '...'");
        if (variable)
            scope_add(resolver, scope, name->name, name->span)->variable = variable;
    }
}
