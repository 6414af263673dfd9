// Looks up names, inlines patterns and checks sorts. One expression reads differently by where it stands:
// as a pattern for a tensor, as a pattern for an attribute or a shape, or as a value to compute.
#pragma once

#include "compiler/check/check.h"
#include "compiler/declare/declare.h"
#include "compiler/ir/describe.h"
#include "compiler/ir/heads.h"

typedef struct Scope Scope;

typedef struct {
    const char *name;
    Variable *variable;
    // A pattern's parameter stands for its argument, read in the caller's scope.
    const Expr *argument;
    Scope *caller;
    bool repeated;      // used more than once, so all uses must match one value
    bool numeric;       // the argument is a number to compute
    Variable *computed; // holds a repeated argument of a formula
} Entry;

struct Scope {
    File *file;
    const Decl *pattern; // that is being inlined, and from where
    const Scope *caller;
    Vec(Entry *) entries;
    Definitions arguments; // of the repeated parameters
    bool in_repeat;
    bool open; // a clause's own: using a name in a pattern declares it
};

typedef struct {
    Program *program;
    File *file; // of the declaration being resolved
    Span owner; // its name
    Variables variables;
    Term *repeat;          // the innermost `...`
    Strings unknown_names; // each is reported once
    int terms, depth, assumes;
    bool reads_version;
    bool by_element;    // in all() or any(), above the operands of its comparisons
    ClauseDecl *clause; // if it is a clause
    OpDecl *op;         // if it is an operator
} Resolver;

enum { MAX_TERMS = 20000, MAX_PROGRAM_TERMS = 2000000, MAX_NAMES = 500, MAX_TERM_DEPTH = 400 };

// scope.c
#define ERROR(resolver, span, ...)                                                                           \
    (report(&(resolver)->program->diagnostics, (span), __VA_ARGS__),                                         \
     term_new((resolver), TERM_WILDCARD, (span), SORT_ANY))
Term *term_new(Resolver *resolver, TermKind kind, Span span, Sort sort);
Term *term_around(Resolver *resolver, TermKind kind, Span span, Term *inner);
void term_add(Resolver *resolver, Term *term, Term *arg);
// Counts a term. NULL while the declaration keeps to the limits on size and depth.
Term *past_limits(Resolver *resolver, Span span);
// Runs `resolve` within those limits.
typedef Term *(*Resolve)(Resolver *, Scope *, const Expr *);
Term *within_limits(Resolver *resolver, Scope *scope, const Expr *expr, Resolve resolve);
Scope *scope_new(Resolver *resolver, File *file);
Entry *scope_find(const Scope *scope, const char *name);
Entry *scope_add(Resolver *resolver, Scope *scope, const char *name, Span span);
Variable *variable_new(Resolver *resolver, const char *name, Span span, Sort sort);
Definition *definition_new(Resolver *resolver, Span span, Term *value);
Term *variable_term(Resolver *resolver, Variable *variable, Span span);
// `advice` is given when no known name is close.
Term *unknown_name(Resolver *resolver, const Scope *scope, const Expr *name, const char *advice);
#define DECLARE_IT "list it among the parameters, or define it above"
// A scope in which the pattern's parameters stand for the call's arguments; NULL after an error.
Scope *enter_pattern(Resolver *resolver, Scope *caller, const Expr *call, const Decl *pattern, File *file);

// Reports variables that are never bound or never used.
void check_variables(Resolver *resolver);

// types.c
Variable *declare_param(Resolver *resolver, Scope *scope, const Binder *binder);
void resolve_params(Resolver *resolver, Scope *scope, const Binders *binders, Variables *params);
TensorType *resolve_type(Resolver *resolver, Scope *scope, const Expr *expr, bool computed);
// A binding in which a new capitalized name is of `sort`.
Term *resolve_binding_of(Resolver *resolver, Scope *scope, const Expr *expr, Sort sort);
// The same for the whole of an argument, of which a clause's own name takes whatever it holds.
Term *resolve_argument(Resolver *resolver, Scope *scope, const Expr *expr, Sort sort);

// operators.c
void set_operators(Resolver *resolver, const Scope *scope, Variable *variable, const Expr *type);
bool has_elementwise_body(Arena *arena, const OpDecl *op);

// attributes.c
// Whether an argument is a variable of the type `attributes`, or the `...` that stands for any.
bool names_attributes(Scope *scope, const Expr *arg);
// Gives `call` the named arguments that such variables in `expr` stand for, to be matched or else passed on.
void add_attributes(Resolver *resolver, Scope *scope, Term *call, const Expr *expr, bool matches);
// For PARAMETER.MEMBER in a pattern, the name that the caller has for it, with `scope` moved there; else
// NULL.
const Expr *member_of_argument(Resolver *resolver, Scope **scope, const Expr *name);
// A member is known as GROUP.MEMBER.
void add_member(Resolver *resolver, Scope *scope, Variable *group, Variable *member);

// pattern.c
Term *resolve_pattern(Resolver *resolver, Scope *scope, const Expr *expr);
// The same, or a pattern with `...` after it.
Term *resolve_item(Resolver *resolver, Scope *scope, const Expr *expr);
void check_one_repeat(Resolver *resolver, const Term *term);

// chain.c
Term *resolve_chain(Resolver *resolver, Scope *scope, const Expr *expr);
// A call of odd() or even().
Term *resolve_parity(Resolver *resolver, Scope *scope, const Expr *expr);

// block.c
// Whether the left of a definition or an arm is a list, which must stand alone there.
bool names_a_list(Resolver *resolver, const Statement *statement);
// Whether it is a call of an operator that has any number of outputs.
bool gives_any_number(const Term *value);
// The definitions, lets and guards of a rule or pattern. Returns what a pattern returns.
Term *resolve_match_block(Resolver *resolver, Scope *scope, const Decl *decl, Block *block);

// builtin.c
Term *expect_sort(Resolver *resolver, Term *term, Sort sort);
Term *literal_term(Resolver *resolver, Span span, Literal literal);
// An element type, `pi`, `opset` and the like; NULL for any other name.
Term *built_in_name(Resolver *resolver, const Expr *name);
// Checks the arguments of a built-in call, and gives it its sort.
Term *finish_builtin(Resolver *resolver, Term *call);
// `b`, and then `a`, may be NULL.
Term *apply_builtin(Resolver *resolver, const char *name, Span span, Term *a, Term *b);

// value.c
Term *resolve_value(Resolver *resolver, Scope *scope, const Expr *expr);
// A condition, which may not add nodes.
Term *resolve_guard(Resolver *resolver, Scope *scope, const Expr *expr);
void resolve_let(Resolver *resolver, Scope *scope, const Statement *statement);

// elementwise.c
// Whether the built-in function of that name does so inside all() and any().
bool goes_by_element(const char *name);
Term *resolve_in_mode(Resolver *resolver, Scope *scope, const Expr *expr, bool by_element);
// A call of all() or any(), and one inside it that goes by element.
Term *resolve_quantifier(Resolver *resolver, Scope *scope, const Expr *call);
Term *resolve_element_test(Resolver *resolver, Scope *scope, const Expr *expr);

// callee.c
// The call's operator or operator variable, without its arguments; NULL if the name is neither.
Term *resolve_callee(Resolver *resolver, Scope *scope, const Expr *expr);
Term *unknown_call(Resolver *resolver, File *file, const Expr *call);
// Reports misspelt operators, in a pattern that nothing may use yet.
void check_operator_names(Program *program, File *file, const Decl *pattern);
// Notes that the declaration depends on an operator, and reports one that it cannot use.
void use_op(Resolver *resolver, const Op *op, Span span);

// graph.c
// The `let` lines and the `return` of an operator's body or a test.
void resolve_graph(Resolver *resolver, Scope *scope, const Decl *decl, Terms *outputs);

// One file each.
void resolve_rule(Program *program, RuleDecl *rule);
void resolve_ops(Program *program);
void resolve_test(Program *program, TestDecl *test);
// Fills in the subjects of a clause that is a plain list.
void resolve_listing(Program *program, File *file, ClauseDecl *clause);

// clause.c
void resolve_target(Program *program, TargetDecl *target);
Entry *declare_by_use(Resolver *resolver, Scope *scope, const Expr *name, Sort sort);
// A new name in an operand's place may be absent, and its type is checked only if it is there.
Term *as_clause_operand(Term *operand);
