// Expressions that are computed: guards, replacements, operator bodies and test graphs.
#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "compiler/resolve/resolve.h"

static const Builtin BUILTINS[] = {
#define BUILTIN(name, function, result, arguments) {name, #function, result, arguments},
#include "ops/builtins.inc"
#undef BUILTIN
};

const Builtin *find_builtin(const char *name) {
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
        if (*BUILTINS[i].name == *name && text_equal(BUILTINS[i].name, name))
            return &BUILTINS[i];
    return NULL;
}

void suggest_builtins(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT_OF(BUILTINS); i++)
        if (isalpha((unsigned char)*BUILTINS[i].name))
            suggestion_offer(suggestion, BUILTINS[i].name);
}

// Attributes hold element types and truths as numbers.
Term *expect_sort(Resolver *resolver, Term *term, Sort sort) {
    bool as_number =
        sort == SORT_NUMBER ? term->sort == SORT_TRUTH : sort == SORT_ELEM && term->sort == SORT_NUMBER;
    if (sort == SORT_ANY || term->sort == SORT_ANY || term->sort == sort || as_number)
        return term;
    bool may_be_scalar = sort == SORT_NUMBER && term->sort == SORT_TENSOR && term->kind == TERM_VARIABLE &&
                         !term->variable->definition;
    return ERROR(resolver, term->span, "expected %s, but this is %s%s", sort_name(sort),
                 sort_name(term->sort), may_be_scalar ? "; declare a one-element constant as 'scalar'" : "");
}

static Term *literal(Resolver *resolver, Span span, Sort sort, const char *code) {
    Term *term = term_new(resolver, TERM_LITERAL, span, sort);
    term->code = code;
    return term;
}

Term *number_term(Resolver *resolver, Span span, double value, bool whole) {
    Arena *arena = resolver->program->arena;
    Term *term = literal(resolver, span, SORT_NUMBER,
                         arena_printf(arena, "%s(%s)", whole ? "INTEGER" : "REAL", c_double(arena, value)));
    term->number = value;
    return term;
}

static Term *text_term(Resolver *resolver, Span span, const char *text) {
    Arena *arena = resolver->program->arena;
    return literal(resolver, span, SORT_TEXT, arena_printf(arena, "TEXT(%s)", c_string(arena, text)));
}

static Term *elem_term(Resolver *resolver, Span span, ElemType elem) {
    char *code = arena_printf(resolver->program->arena, "ELEM(ELEM_%s)", elem_name(elem));
    for (char *c = code; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    Term *term = literal(resolver, span, SORT_ELEM, code);
    term->number = elem;
    return term;
}

static Sort arithmetic_sort(Resolver *resolver, const Term *call) {
    Sort sort = SORT_NUMBER;
    vec_each(each, &call->args) {
        Sort own = (*each)->sort;
        if (own != SORT_TENSOR && own != SORT_LIST && own != SORT_ANY)
            expect_sort(resolver, *each, SORT_NUMBER);
        else if (sort != SORT_TENSOR && (own == SORT_TENSOR || sort != SORT_ANY))
            sort = own;
    }
    return sort;
}

static Term *finish_builtin(Resolver *resolver, Term *call) {
    const char *sorts = call->builtin->arguments;
    size_t least = 0, most = strlen(sorts);
    while (least < most && !isupper((unsigned char)sorts[least]))
        least++;
    if (call->args.count < least || call->args.count > most)
        return ERROR(resolver, call->span, "%s() takes %s%zu argument%s", call->builtin->name,
                     least < most ? "1 or " : "", most, most == 1 ? "" : "s");
    const char *name = call->builtin->name;
    const char *namesake =
        arena_printf(resolver->program->arena, "%c%s", toupper((unsigned char)*name), name + 1);
    if (call->builtin->result == SORT_NUMBER && *sorts != SORT_TENSOR && call->args.count &&
        call->args.items[0]->sort == SORT_TENSOR && standard_op_named(namesake))
        return ERROR(resolver, call->span, "%s() is for numbers; the operator is %s", name, namesake);
    call->sort = call->builtin->result == '=' ? arithmetic_sort(resolver, call) : (Sort)call->builtin->result;
    for (size_t i = 0; i < call->args.count; i++)
        if (sorts[i] != '=' && !(sorts[i] == 'n' && *call->builtin->name == '%'))
            expect_sort(resolver, call->args.items[i], (Sort)tolower((unsigned char)sorts[i]));
    return call;
}

Term *apply_builtin(Resolver *resolver, const char *name, Span span, Term *a, Term *b) {
    Term *call = term_new(resolver, TERM_BUILTIN, span, SORT_ANY);
    call->builtin = find_builtin(name);
    if (a)
        term_add(resolver, call, a);
    if (b)
        term_add(resolver, call, b);
    return finish_builtin(resolver, call);
}

static Term *assumption(Resolver *resolver, const Expr *name) {
    const char *spelling = use_assumption(resolver->program, strchr(name->text, '.') + 1)->name;
    resolver->assumes++;
    return apply_builtin(resolver, "assume.", name->span, text_term(resolver, name->span, spelling), NULL);
}

Term *built_in_name(Resolver *resolver, const Expr *name) {
    const char *word = name->text;
    const Builtin *builtin = find_builtin(word);
    if (builtin && !*builtin->arguments)
        return apply_builtin(resolver, word, name->span, NULL, NULL);
    if (!strncmp(word, "assume.", strlen("assume.")) || !strncmp(word, "option.", strlen("option.")))
        return assumption(resolver, name);
    if (!strncmp(word, "target.", strlen("target."))) {
        const char *family = find_family(resolver->program, word + strlen("target."), name->span);
        return apply_builtin(resolver, "target.", name->span, text_term(resolver, name->span, family), NULL);
    }
    if (text_equal(word, "pi") || text_equal(word, "inf"))
        return number_term(resolver, name->span, *word == 'p' ? M_PI : INFINITY, false);
    if (text_equal(word, "true") || text_equal(word, "false"))
        return literal(resolver, name->span, SORT_TRUTH, *word == 't' ? "TRUTH(true)" : "TRUTH(false)");
    return elem_named(word) ? elem_term(resolver, name->span, elem_named(word)) : NULL;
}

static bool adds_nodes(const Term *term) {
    if (term->kind == TERM_VARIABLE)
        return term->variable->adds_nodes;
    bool adds = term->kind == TERM_OP || (term->kind == TERM_BUILTIN && term->sort == SORT_TENSOR);
    vec_each(arg, &term->args)
        adds |= adds_nodes(*arg);
    return adds;
}

static Definition *let_of(Resolver *resolver, Span span, Term *value) {
    Definition *let = NEW(resolver->program->arena, Definition);
    *let = (Definition){.span = span, .value = value};
    return let;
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
        variable->definition = let;
    }
    return variable;
}

// An argument that adds nodes, and is used twice, is built once, as if by `let`.
static Term *value_of_argument(Resolver *resolver, Entry *entry, Span span) {
    if (!entry->computed) {
        Term *value = resolve_value(resolver, entry->caller, entry->argument);
        if (!entry->repeated || resolver->repeat || value->kind == TERM_VARIABLE || !adds_nodes(value))
            return value;
        entry->computed = name_let(resolver, let_of(resolver, value->span, value), entry->name, span);
        entry->computed->reads++;
    }
    return variable_term(resolver, entry->computed, span);
}

static Term *value_of_name(Resolver *resolver, Scope *scope, const Expr *name) {
    Entry *entry = scope_find(scope, name->text);
    if (entry && !entry->variable)
        return value_of_argument(resolver, entry, name->span);
    // A dimension may be read above the type that binds it.
    if (!entry && isupper((unsigned char)*name->text) && !strchr(name->text, '.')) {
        entry = scope_add(resolver, scope, name->text, name->span);
        entry->variable = variable_new(resolver, name->text, name->span, SORT_ANY);
        entry->variable->implicit = true;
    }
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

static Term *value_of_call(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *call = resolve_callee(resolver, scope, expr);
    if (call && call->kind == TERM_OP) {
        add_items(resolver, scope, call, expr);
        check_call(resolver, call, expr);
        if (call->variable)
            call->variable->reads++;
    }
    if (call)
        return call;
    File *file = scope->file;
    const Decl *pattern = find_pattern(resolver->program, &file, expr->text, NULL);
    if (pattern)
        return value_of_pattern(resolver, scope, expr, pattern, file);
    if (text_equal(expr->text, "when"))
        return value_of_when(resolver, scope, expr);
    if (text_equal(expr->text, "near") || text_equal(expr->text, "shared"))
        return ERROR(resolver, expr->span, "this can be matched, but not computed");
    const Builtin *builtin = find_builtin(expr->text);
    return builtin ? value_of_builtin(resolver, scope, expr, builtin) : unknown_call(resolver, file, expr);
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
    Term *term;
    switch (expr->kind) {
    case EXPR_INTEGER:
        term = number_term(resolver, expr->span, (double)expr->integer, true);
        term->code = arena_printf(resolver->program->arena, "INTEGER(%" PRId64 ")", expr->integer);
        return term;
    case EXPR_REAL:
        return number_term(resolver, expr->span, expr->real, false);
    case EXPR_STRING:
        return text_term(resolver, expr->span, expr->text);
    case EXPR_WILDCARD:
        return literal(resolver, expr->span, SORT_ANY, "ABSENT");
    case EXPR_NAME:
        return value_of_name(resolver, scope, expr);
    case EXPR_CALL:
        return value_of_call(resolver, scope, expr);
    case EXPR_INDEX:
        return value_of_index(resolver, scope, expr);
    case EXPR_LIST:
        return value_of_list(resolver, scope, expr);
    case EXPR_EITHER:
        return ERROR(resolver, expr->span,
                     "'|' chooses between patterns; use 'or' in a condition, and when() in a replacement");
    default:
        return ERROR(resolver, expr->span, "this can be matched, but not computed");
    }
}

Term *resolve_value(Resolver *resolver, Scope *scope, const Expr *expr) {
    return within_limits(resolver, scope, expr, value_of_any);
}

Term *resolve_guard(Resolver *resolver, Scope *scope, const Expr *expr) {
    Term *guard = expect_sort(resolver, resolve_value(resolver, scope, expr), SORT_TRUTH);
    return adds_nodes(guard)
               ? ERROR(resolver, expr->span,
                       "a condition cannot compute with tensors; declare a one-element constant as 'scalar'")
               : guard;
}

enum { MAX_INLINED_TERMS = 100 };

void resolve_let(Resolver *resolver, Scope *scope, const Statement *statement) {
    int terms = resolver->terms, assumes = resolver->assumes;
    Definition *let =
        let_of(resolver, statement->span, resolve_value(resolver, scope, statement->values.items[0]));
    // An assumption counts as used once it is consulted, so that must wait until the condition is needed.
    terms = resolver->terms - terms;
    if (resolver->assumes > assumes && let->value->sort == SORT_TRUTH && terms <= MAX_INLINED_TERMS)
        let->inlined = terms;
    check_outputs(resolver, let->value, statement->names.count, statement->span);
    vec_each(name, &statement->names) {
        Variable *variable = name_let(resolver, let, name->name, name->span);
        if (name->type || name->optional)
            ERROR(resolver, name->span, "a name made by 'let' has no type and no '?'");
        if (variable)
            scope_add(resolver, scope, name->name, name->span)->variable = variable;
    }
}
