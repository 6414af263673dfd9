// The operators, kernels and domains that a clause lists. These are data, and never become terms.
#include "compiler/resolve/resolver.h"

enum { MAX_SET_DEPTH = 400 };

#define ANY_ELEM (~(ElemSet)0)

static ElemSet elem_set(Program *program, File *file, const Expr *expr, int depth);

static ElemSet named_elem(Program *program, const Expr *name) {
    if (elem_named(name->text) || text_equal(name->text, "sequence"))
        return ELEM_BIT(elem_named(name->text));
    Suggestion suggestion = {.wanted = name->text};
    suggest_elems(&suggestion);
    report_unknown(&program->diagnostics, name->span, "element type", &suggestion);
    return ANY_ELEM;
}

// Each pattern is read once, however many sets are made of it.
static ElemSet pattern_set(Program *program, File *file, const Expr *call, int depth) {
    Suggestion suggestion = {.wanted = call->text};
    const Decl *pattern = find_pattern(program, &file, call->text, NULL);
    if (!pattern) {
        find_pattern(program, &file, call->text, &suggestion);
        report_unknown(&program->diagnostics, call->span, "pattern", &suggestion);
        return ANY_ELEM;
    }
    ElemSet *set = map_get(&program->elem_sets, &pattern->span, sizeof(Span));
    if (set && !*set)
        report(&program->diagnostics, call->span, "pattern '%s' uses itself", call->text);
    if (set)
        return *set ? *set : ANY_ELEM;
    set = *map_put(&program->elem_sets, &pattern->span, sizeof(Span)) = NEW(program->arena, ElemSet);
    const Statement *line = pattern->body.count == 1 ? pattern->body.items : NULL;
    if (line && line->kind == STATEMENT_RETURN && line->values.count == 1 && !pattern->params.count)
        return *set = elem_set(program, file, line->values.items[0], depth + 1);
    report(&program->diagnostics, call->span, "a set of types is written 'pattern %s() = float | double;'",
           call->text);
    return *set = ANY_ELEM;
}

static ElemSet elem_set(Program *program, File *file, const Expr *expr, int depth) {
    if (depth > MAX_SET_DEPTH) {
        report(&program->diagnostics, expr->span,
               "with its patterns written out, this is nested more than %d deep", MAX_SET_DEPTH);
        return ANY_ELEM;
    }
    if (expr->kind == EXPR_EITHER && !expr->label) {
        ElemSet left = elem_set(program, file, expr->args.items[0], depth + 1);
        return left | elem_set(program, file, expr->args.items[1], depth + 1);
    }
    if (expr->kind == EXPR_NAME && !expr->label)
        return named_elem(program, expr);
    if (expr->kind == EXPR_CALL && !expr->label && !expr->args.count && !expr->optional)
        return pattern_set(program, file, expr, depth);
    if (expr->kind != EXPR_WILDCARD || expr->label)
        report(
            &program->diagnostics, expr->span,
            "a kernel lists element types by position, such as float | double; anything else needs 'limit'");
    return ANY_ELEM;
}

static ElemSets elem_sets(Program *program, File *file, const Expr *list, const Op *op, bool outputs) {
    ElemSets sets = {0};
    vec_each(expr, &list->args)
        vec_push(program->arena, &sets, elem_set(program, file, *expr, 0));
    bool has_room = !op || !sets.count;
    for (int i = 0; !has_room && i < op->version_count; i++)
        has_room = (outputs ? schema_output : schema_input)(&op->versions[i], (int)sets.count - 1);
    if (!has_room)
        report(&program->diagnostics, list->span, "%s does not have %zu %s", op->name, sets.count,
               outputs ? "outputs" : "inputs");
    return sets;
}

static int opset_in(Program *program, const Expr *number) {
    if (number && number->kind == EXPR_INTEGER && number->integer >= 1 && number->integer <= INT32_MAX)
        return (int)number->integer;
    if (number)
        report(&program->diagnostics, number->span, "an opset is a whole number from 1");
    return 0;
}

static Subject named_subject(Program *program, const File *file, const Listed *item) {
    const char *name = item->head->text, *dot = strrchr(name, '.');
    Subject subject = {.span = item->span,
                       .domain = dot ? domain_of(program, file, name).name : "",
                       .name = dot ? dot + 1 : name};
    if (text_equal(subject.domain, "ai.onnx"))
        subject.domain = "";
    if (text_equal(subject.name, "*"))
        subject.name = NULL;
    else if (!*subject.domain)
        subject.standard = standard_op_named(subject.name);
    if (!dot && !subject.standard) {
        Suggestion suggestion = {.wanted = name};
        find_op(program, file, name, &suggestion);
        Span span = {item->span.source, item->head->span.start, item->head->span.start + strlen(name)};
        report_unknown(&program->diagnostics, span, "operator", &suggestion);
    }
    return subject;
}

static Subject resolve_subject(Program *program, File *file, const Listed *item) {
    Subject subject = named_subject(program, file, item);
    // A declaration may say less of an operator than a runtime's kernel takes.
    const Op *op = subject.standard ? &program->standard_ops[subject.standard] : NULL;
    subject.inputs = elem_sets(program, file, item->head, op, false);
    if (item->outputs)
        subject.outputs = elem_sets(program, file, item->outputs, op, true);
    subject.since = opset_in(program, item->since);
    subject.before = opset_in(program, item->before);
    if (subject.before && subject.before <= subject.since)
        report(&program->diagnostics, item->span, "no opset is at least %d and before %d", subject.since,
               subject.before);
    return subject;
}

static bool names_an_operator(const Listed *item) {
    const Expr *head = item->head;
    return !item->type &&
           (head->kind == EXPR_NAME || (head->kind == EXPR_CALL && !head->optional && !is_symbol_call(head)));
}

void resolve_listing(Program *program, File *file, ClauseDecl *clause) {
    const Clause *syntax = clause->syntax;
    const char *word = clause_word(syntax->kind);
    if (syntax->value || syntax->conditions.count) {
        report(&program->diagnostics, syntax->span,
               "'%s' takes a list of operators; a condition needs 'limit' or 'avoid'", word);
        return;
    }
    vec_each(item, &syntax->items) {
        bool is_kernel = item->head->kind == EXPR_CALL || item->outputs || item->since || item->before;
        if (!names_an_operator(item))
            report(&program->diagnostics, item->span,
                   "expected an operator, such as Conv or ms.Gelu, or a domain, such as ms.*");
        else if (is_kernel && syntax->kind != CLAUSE_ONLY && syntax->kind != CLAUSE_ALSO)
            report(&program->diagnostics, item->span,
                   "'%s' takes whole operators; types and opsets go in 'only' and 'also'", word);
        else
            vec_push(program->arena, &clause->subjects, resolve_subject(program, file, item));
    }
}
