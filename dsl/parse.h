// What the lexer and the grammar share.
#pragma once

#include "dsl/ast.h"

typedef struct {
    Arena *arena;
    const Source *source;
    Diagnostics *diagnostics;
    size_t offset;       // of the next token
    size_t previous_end; // of the token before the latest
    Decls decls;
    // Where the next token stands, which says whether a word is a keyword.
    int braces;
    int words; // since the last semicolon or brace
    bool in_target;
} Parser;

Expr *expr_new(Parser *parser, ExprKind kind, Span span, const char *text, Exprs args);
// `b` and then `a` may be NULL.
Exprs exprs_of(Parser *parser, Expr *a, Expr *b);
// The contents of a quoted string.
const char *unquote(Parser *parser, Span span);
// In `a, b: T`, gives `a` the type and default of `b`.
Binders share_types(Binders binders);
