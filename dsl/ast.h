// The syntax tree of a .fuse file, as written: no name in it has been looked up.
#pragma once

#include <stdint.h>

#include "dsl/source.h"

typedef struct Expr Expr;
typedef Vec(Expr *) Exprs;

typedef enum {
    EXPR_INTEGER,
    EXPR_REAL,
    EXPR_STRING,
    EXPR_NAME,
    EXPR_WILDCARD,
    EXPR_CALL,  // also `a + b` and the like, named by the symbol
    EXPR_INDEX, // args[0][args[1], ...]; a type such as T[B,S] too
    EXPR_LIST,
    EXPR_REPEAT, // `e...`, or `...` with no argument
    EXPR_EITHER,
    EXPR_TYPED, // (args[0]: args[1])
    EXPR_CONST, // the type `const args[0]`, or `const` with no argument
} ExprKind;

struct Expr {
    ExprKind kind;
    Span span;
    const char *text; // of a string, a name or what is called
    int64_t integer;
    double real;
    bool optional;     // Op?(...)
    const Expr *label; // the name in an argument `name=value`
    Exprs args;
    int depth;
};

// A name being introduced: a parameter, the left of a definition, or an output of an arm.
typedef struct {
    Span span;
    const char *name; // NULL for `_`
    bool optional, list;
    Expr *type, *fallback;
} Binder;
typedef Vec(Binder) Binders;

typedef enum {
    STATEMENT_DEFINE,
    STATEMENT_LET,
    STATEMENT_WHERE,
    STATEMENT_ARM,
    STATEMENT_RETURN,
    STATEMENT_EXPECT
} StatementKind;

typedef struct {
    StatementKind kind;
    Span span;
    Binders names;
    Exprs values;
    Expr *condition; // of an arm
} Statement;
typedef Vec(Statement) Statements;

typedef enum {
    DECL_IMPORT,
    DECL_STAGE,
    DECL_DOMAIN,
    DECL_OP,
    DECL_PATTERN,
    DECL_RULE,
    DECL_TEST,
    DECL_ASSUME
} DeclKind;

typedef struct {
    DeclKind kind;
    Span span;
    Expr *name;  // a string for an import or a test
    Expr *value; // a domain's full name, a rule's stage, or an operator's `where`
    Expr *since; // the version of an operator's domain
    Exprs names; // of stages
    Exprs before, after;
    Exprs options; // `with name=value`
    Binders params, attrs, results;
    Statements body;
} Decl;
typedef Vec(Decl *) Decls;

enum { MAX_EXPR_DEPTH = 200 };

// Reports syntax errors, and returns the declarations that had none.
Decls parse_source(Arena *arena, const Source *source, Diagnostics *diagnostics);
