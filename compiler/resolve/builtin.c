// Literals, built-in names, and the sorts of built-in calls.
#include <ctype.h>
#include <math.h>

#include "compiler/resolve/resolver.h"

Term *expect_sort(Resolver *resolver, Term *term, Sort sort) {
    return check_sort(resolver->program, term, sort)
               ? term
               : term_new(resolver, TERM_WILDCARD, term->span, SORT_ANY);
}

Term *literal_term(Resolver *resolver, Span span, Literal literal) {
    static const Sort SORTS[] = {
        [LITERAL_ABSENT] = SORT_ANY,  [LITERAL_TRUTH] = SORT_TRUTH, [LITERAL_INTEGER] = SORT_NUMBER,
        [LITERAL_REAL] = SORT_NUMBER, [LITERAL_ELEM] = SORT_ELEM,   [LITERAL_TEXT] = SORT_TEXT};
    Term *term = term_new(resolver, TERM_LITERAL, span, SORTS[literal.kind]);
    term->literal = literal;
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

Term *finish_builtin(Resolver *resolver, Term *call) {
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
        if (sorts[i] != '=' && !(sorts[i] == 'n' && call->builtin->id == BUILTIN_remainder))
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

// `assume.x` and `target.x` are calls, of what stands before the dot, with a string.
static Term *dotted_name(Resolver *resolver, const Expr *name, const char *rest) {
    const char *prefix = arena_strndup(resolver->program->arena, name->text, (size_t)(rest - name->text));
    bool assumes = text_equal(prefix, "assume.") || text_equal(prefix, "option.");
    if (!assumes && !text_equal(prefix, "target."))
        return NULL;
    resolver->assumes += assumes;
    const char *text = assumes ? use_assumption(resolver->program, rest)->name
                               : find_family(resolver->program, rest, name->span);
    Term *argument = literal_term(resolver, name->span, (Literal){.kind = LITERAL_TEXT, .text = text});
    return apply_builtin(resolver, assumes ? "assume." : "target.", name->span, argument, NULL);
}

Term *built_in_name(Resolver *resolver, const Expr *name) {
    const char *word = name->text;
    const Builtin *builtin = find_builtin(word);
    if (builtin && !*builtin->arguments)
        return apply_builtin(resolver, word, name->span, NULL, NULL);
    if (strchr(word, '.'))
        return dotted_name(resolver, name, strchr(word, '.') + 1);
    Literal literal = {.kind = LITERAL_ELEM, .integer = elem_named(word)};
    if (text_equal(word, "pi") || text_equal(word, "inf"))
        literal = (Literal){.kind = LITERAL_REAL, .real = *word == 'p' ? M_PI : INFINITY};
    else if (text_equal(word, "true") || text_equal(word, "false"))
        literal = (Literal){.kind = LITERAL_TRUTH, .integer = *word == 't'};
    else if (text_equal(word, "absent"))
        literal = (Literal){.kind = LITERAL_ABSENT};
    else if (!literal.integer)
        return NULL;
    return literal_term(resolver, name->span, literal);
}
