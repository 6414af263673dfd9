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
    EXPR_CALL,  // also `a + b` and the like, named by the symbol; `a if c else b` is "if" of c, a and b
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
    Expr *condition; // of an arm; or the reason that an expectation gives
} Statement;
typedef Vec(Statement) Statements;

// An item of a clause: an operator, a kernel, a pattern, or a name before '='.
typedef struct {
    Span span;
    Expr *head, *type; // `head: type`
    Expr *outputs;     // the list after '->'
    Expr *since, *before;
} Listed;
typedef Vec(Listed) Listing;

typedef enum { CLAUSE_ONLY, CLAUSE_WITHOUT, CLAUSE_ALSO, CLAUSE_LIMIT, CLAUSE_AVOID } ClauseKind;

// A line of a target: `KIND items [= value] [where conditions];`.
typedef struct {
    ClauseKind kind;
    Span span;
    Listing items;
    Expr *value;
    Exprs conditions;
} Clause;
typedef Vec(Clause) Clauses;

typedef enum {
    DECL_IMPORT,
    DECL_STAGE,
    DECL_DOMAIN,
    DECL_OP,
    DECL_PATTERN,
    DECL_RULE,
    DECL_TEST,
    DECL_ASSUME,
    DECL_TARGET
} DeclKind;

typedef struct {
    DeclKind kind;
    Span span;
    bool is_private;
    Expr *name;  // a string for an import or a test, and perhaps for a target
    Expr *value; // a domain's full name, a rule's stage, or an operator's `where`
    Expr *since; // the version of an operator's domain
    Exprs names; // of stages
    Exprs before, after;
    Exprs options; // `with name=value`
    Binders params, attrs, results;
    Statements body;
    Exprs bases; // of a target
    Clauses clauses;
} Decl;
typedef Vec(Decl *) Decls;

// Whether a call is written with a symbol or keyword, as `a + b` and `not a` are.
bool is_symbol_call(const Expr *call);
const char *clause_word(ClauseKind kind);

enum { MAX_EXPR_DEPTH = 200 };

// Reports syntax errors, and returns the declarations that had none.
Decls parse_source(Arena *arena, const Source *source, Diagnostics *diagnostics);

typedef enum { ROLE_MARK, ROLE_KEYWORD, ROLE_OPERAND } TokenRole;

typedef struct {
    Span span;
    TokenRole role; // an operand is a name, a number, a string or `_`
} Token;
typedef Vec(Token) Tokens;

// Reports the same errors, and returns all tokens that are sound. What lies between is space and comments.
Tokens source_tokens(Arena *arena, const Source *source, Diagnostics *diagnostics);
