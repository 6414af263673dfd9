// Constructors for the grammar's actions.
#include "dsl/parse.h"

Expr *expr_new(Parser *parser, ExprKind kind, Span span, const char *text, Exprs args) {
    Expr *expr = NEW(parser->arena, Expr);
    *expr = (Expr){.kind = kind, .span = span, .text = text, .args = args};
    vec_each(arg, &args)
        if ((*arg)->depth >= expr->depth)
            expr->depth = (*arg)->depth + 1;
    // Every later pass recurses over expressions.
    if (expr->depth > MAX_EXPR_DEPTH) {
        report(parser->diagnostics, span, "this expression is nested more than %d deep", MAX_EXPR_DEPTH);
        *expr = (Expr){.kind = EXPR_WILDCARD, .span = span};
    }
    return expr;
}

Exprs exprs_of(Parser *parser, Expr *a, Expr *b) {
    Exprs exprs = {0};
    if (a)
        vec_push(parser->arena, &exprs, a);
    if (b)
        vec_push(parser->arena, &exprs, b);
    return exprs;
}

Expr *if_else(Parser *parser, Span span, Expr *condition, Expr *value, Expr *otherwise) {
    Exprs args = exprs_of(parser, condition, value);
    if (otherwise)
        vec_push(parser->arena, &args, otherwise);
    return expr_new(parser, EXPR_CALL, span, "if", args);
}

Statement arm_of(Binders names, Exprs values, Span span) {
    Statement arm = {.kind = STATEMENT_ARM, .names = names, .values = values};
    const Expr *last = vec_last(&values);
    if (last->kind == EXPR_CALL && text_equal(last->text, "if") && last->args.count == 2 &&
        last->span.end == span.end) {
        arm.condition = last->args.items[0];
        vec_last(&values) = last->args.items[1];
    }
    return arm;
}

const char *unquote(Parser *parser, Span span) {
    char *contents = arena_alloc(parser->arena, span.end - span.start, 1), *next = contents;
    for (size_t i = span.start + 1; i + 1 < span.end; i++) {
        i += span.source->text[i] == '\\';
        *next++ = span.source->text[i];
    }
    return contents;
}

Binders share_types(Binders binders) {
    for (size_t i = binders.count; i-- > 1;) {
        Binder *earlier = &binders.items[i - 1];
        if (earlier->type)
            continue;
        earlier->type = binders.items[i].type;
        earlier->fallback = earlier->optional ? binders.items[i].fallback : NULL;
    }
    return binders;
}
