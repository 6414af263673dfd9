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
    Tokens *tokens; // or NULL
    // Where the next token stands, which says whether a word is a keyword.
    int braces;
    int words; // since the last semicolon or brace
    bool in_target, after_operand;
} Parser;

Expr *expr_new(Parser *parser, ExprKind kind, Span span, const char *text, Exprs args);
// `b` and then `a` may be NULL.
Exprs exprs_of(Parser *parser, Expr *a, Expr *b);
// `otherwise` may be NULL.
Expr *if_else(Parser *parser, Span span, Expr *condition, Expr *value, Expr *otherwise);
// A last `if` that has no `else` and no brackets is the arm's own condition. `span` is that of the values.
Statement arm_of(Binders names, Exprs values, Span span);
// The contents of a quoted string.
const char *unquote(Parser *parser, Span span);
// In `a, b: T`, gives `a` the type and default of `b`.
Binders share_types(Binders binders);
