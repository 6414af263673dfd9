#include "compiler/explain/quote.h"

#include <stdlib.h>

enum { LONGEST_QUOTE = 400 };

const Expr *argument_for(const Frame *frame, const char *name) {
    for (size_t i = 0; frame->call && i < frame->decl->params.count && i < frame->call->args.count; i++)
        if (text_equal(frame->decl->params.items[i].name, name))
            return frame->call->args.items[i];
    return NULL;
}

// Follows a parameter to what it stands for, and moves `frame` to where that is written.
static const Expr *resolved(const Expr *expr, const Frame **frame) {
    for (const Expr *argument; expr->kind == EXPR_NAME && (argument = argument_for(*frame, expr->text));) {
        expr = argument;
        *frame = (*frame)->caller;
    }
    return expr;
}

static bool has_operator(const Expr *expr) {
    return expr->kind == EXPR_EITHER || (expr->kind == EXPR_CALL && is_symbol_call(expr));
}

static void add_source(Text *text, Span span, size_t start, size_t end) {
    if (start >= end)
        return;
    bool after_space = (unsigned char)span.source->text[start] <= ' ' && text->length;
    text_add(text, "%s%s", after_space ? " " : "",
             span_one_line(text->arena, (Span){span.source, start, end}));
}

static int compare_starts(const void *a, const void *b) {
    size_t first = (*(Expr *const *)a)->span.start, second = (*(Expr *const *)b)->span.start;
    return (first > second) - (first < second);
}

// The arguments are quoted in the order written, which in `a if c else b` is not the order of the tree.
static void add_quote(Text *text, const Expr *written, const Frame *frame, bool is_operand) {
    const Expr *expr = resolved(written, &frame);
    bool needs_brackets = expr != written && is_operand && has_operator(expr);
    Expr **args = arena_copy(text->arena, expr->args.items, expr->args.count, sizeof(Expr *));
    qsort(args, expr->args.count, sizeof(Expr *), compare_starts);
    size_t at = expr->span.start;
    const Expr *callee = expr->kind == EXPR_CALL ? argument_for(frame, expr->text) : NULL;
    text_add(text, "%s", needs_brackets ? "(" : "");
    if (callee) {
        add_quote(text, callee, frame->caller, false);
        at += strlen(expr->text);
    }
    for (size_t i = 0; i < expr->args.count && text->length < LONGEST_QUOTE; at = args[i++]->span.end) {
        add_source(text, expr->span, at, args[i]->span.start);
        add_quote(text, args[i], frame, has_operator(expr) || expr->kind == EXPR_INDEX);
    }
    if (text->length < LONGEST_QUOTE)
        add_source(text, expr->span, at, expr->span.end);
    text_add(text, "%s", needs_brackets ? ")" : "");
}

const char *quote(Arena *arena, const Expr *expr, const Frame *frame) {
    Text text = {.arena = arena};
    add_quote(&text, expr, frame, false);
    return text.length < LONGEST_QUOTE ? text_string(&text) : arena_printf(arena, "%s ...", text.chars);
}
