// Terms: expressions with their names looked up, their sorts checked and their patterns written out.
// One tree serves as a pattern to match and as a value to compute. Every part keeps its place in the source.
#pragma once

#include "dsl/ast.h"
#include "ops/schema.h"

enum { MAX_OPERANDS = 60 };

// The letters are those of ops/builtins.inc.
typedef enum {
    SORT_ANY = '*',
    SORT_TENSOR = 't',
    SORT_NUMBER = 'n',
    SORT_TRUTH = 'b',
    SORT_ELEM = 'e',
    SORT_TEXT = 's',
    SORT_LIST = 'l',
    SORT_OPERATOR = 'o',
    SORT_ATTRIBUTES = 'a'
} Sort;

typedef enum {
#define BUILTIN(name, function, result, arguments) BUILTIN_##function,
#include "ops/builtins.inc"
#undef BUILTIN
} BuiltinId;

typedef struct {
    BuiltinId id;
    const char *name;
    char result;
    const char *arguments;
} Builtin;

typedef struct {
    const char *name;         // as a rule writes it
    const OpSchema *versions; // oldest first
    int version_count;
    struct OpDecl *declared; // NULL for a standard operator
} Op;
typedef Vec(const Op *) Ops;
typedef Vec(const AttrSchema *) Attributes;

typedef enum {
    LITERAL_ABSENT,
    LITERAL_TRUTH,
    LITERAL_INTEGER,
    LITERAL_REAL,
    LITERAL_ELEM,
    LITERAL_TEXT
} LiteralKind;

// The fields that its kind does not use are zero.
typedef struct {
    LiteralKind kind;
    int64_t integer; // also a truth or an element type
    double real;
    const char *text;
} Literal;

typedef struct Term Term;
typedef Vec(Term *) Terms;

typedef struct {
    Span span;
    bool constant;
    Term *elem, *dims; // either may be NULL
} TensorType;

typedef struct Definition Definition;

typedef struct Variable {
    int id; // no other variable or definition has it
    const char *name;
    Span span;
    Sort sort; // of the items, for a list
    bool optional, list, is_let, adds_nodes, reads_elements;
    bool implicit;   // a capitalized name, for a size or an element type
    bool undeclared; // a clause names it only in its pattern
    bool member;     // of a set of `attributes` that is matched
    bool gathered;   // a list declared as `xs...`, rather than as `ints`
    bool in_repeat;  // local to a pattern inside `...`, so new for each item
    TensorType *type;
    Term *fallback;
    Ops ops;                        // of an operator variable
    bool by_trait;                  // they were not all named, so a call takes those that fit it
    Vec(struct Variable *) members; // of `attributes`
    Definition *definition;
    int bindings, reads; // its uses in patterns, and in values
} Variable;
typedef Vec(Variable *) Variables;

// `names = value;` in a match, or after `let`.
struct Definition {
    int id;
    Span span;
    Variables names; // NULL for `_`
    Term *value;
    int inlined; // the terms of a `let` that is written out at each use, or 0
    // Remembered by term_heads:
    bool heads_found, has_heads;
    Ops heads;
};
typedef Vec(Definition *) Definitions;

typedef struct {
    Definitions definitions;
    Terms guards;
} Block;

typedef enum {
    TERM_WILDCARD,
    TERM_LITERAL,
    TERM_VARIABLE,
    TERM_OP,
    TERM_BUILTIN,
    TERM_WHEN,
    TERM_LIST,
    TERM_REPEAT, // `args[0]...`
    TERM_EITHER,
    // Only in patterns:
    TERM_NUMBER, // a scalar near args[0]
    TERM_CHAIN,  // a sum or product of its args and its coefficient, in any order
    TERM_TYPED,  // args[0], of `type`
    TERM_SHARED,
    TERM_BLOCK, // args[0], with the definitions and guards of a named pattern
} TermKind;

typedef enum { PARITY_NONE, PARITY_ODD, PARITY_EVEN } Parity;

struct Term {
    TermKind kind;
    Span span;
    Sort sort;
    Terms args;
    const char *label; // as an argument
    Literal literal;
    double tolerance;   // of a TERM_NUMBER; negative for the default
    Variable *variable; // also an operator variable that is called
    bool element;       // the variable is a list, of which `...` takes each item in turn
    Variables lists;    // that a TERM_REPEAT goes through
    Ops ops;            // that a call may be
    bool optional;      // a call that may be skipped, or a typed operand that may be absent
    bool open;          // a call in a clause: what it does not mention is free
    bool at_root;       // and it is the node that the clause is about
    const Builtin *builtin;
    bool product, divides; // of a chain, and of one of its terms
    Term *coefficient;     // of a chain: a TERM_NUMBER, a scalar variable or NULL
    bool infix;            // a Sub or Neg that is written with a minus sign
    bool subtracted;       // a term or coefficient of a sum
    bool through_signs;    // a chain that opens through Neg, and if it is a sum through Sub
    bool takes_sign;       // an odd call, a chain or alternatives that can match minus a value
    Parity parity;         // of the call whose operand this product is
    Term *written;         // a sum with minus signs, before it was opened
    TensorType *type;
    Block *block;
};

typedef struct {
    Span span;
    Variables outputs; // NULL for `_`
    Vec(bool) optional;
    Terms values;
    Term *condition;
    bool keeps; // it uses a value that it replaces
} Arm;

// NULL when there is none.
const Builtin *find_builtin(const char *name);
// NULL past the last.
const Builtin *builtin_at(size_t index);
// False for those that stand behind a symbol or a keyword.
bool is_called_by_name(const Builtin *builtin);
void suggest_builtins(Suggestion *suggestion);
void suggest_elems(Suggestion *suggestion);

const char *sort_name(Sort sort);
const char *attr_kind_name(AttrKind kind);
// SORT_ANY for a kind that rules cannot spell.
Sort attr_sort(AttrKind kind);

const OpSchema *newest_version(const Op *op);
bool has_variadic_input(const Op *op);
bool has_variadic_output(const Op *op);
// False for a version that is in no model.
bool version_in_use(const Op *op, const OpSchema *schema);
// The attributes of all versions in use that rules can spell, each as its newest version has it.
Attributes passable_attributes(Arena *arena, const Op *op);
bool ops_include(const Ops *ops, const Op *op);
const char *ops_text(Arena *arena, const Ops *ops);
// The name of the input at a position.
const char *operand_name(const Op *op, size_t index);

// The term that is left of a chain when all that is optional is absent, or NULL if more is left.
const Term *chain_remainder(const Term *chain);
bool chain_needs_coefficient(const Term *chain);
// What a variable is defined as, or what a type, block or shared() holds; NULL for any other term.
const Term *term_inner(const Term *term);
bool same_literal(const Literal *a, const Literal *b);
// Inside all() or any(), a call that goes element by element is a list of its name and its operands.
bool term_is_element_test(const Term *term);
bool term_is_optional(const Term *term);
// Whether it is the word `absent`.
bool term_is_absent(const Term *term);
// Whether a pattern is the word `absent`, or has that among its alternatives.
bool term_offers_absent(const Term *term);
bool call_gives(const Term *call, const char *label);
bool term_calls(const Term *term, BuiltinId builtin);
// Whether it is `a == b`, `a < b`, `a in b` or the like.
bool term_compares(const Term *term);
// Whether it needs all() or any().
bool term_reads_elements(const Term *term);
int positional_count(const Term *call);
// Which of the first `count` arguments has `...` after it; `count` if none has.
int repeat_index(const Term *term, int count);
// Whether each of its operators takes its two operands in either order; and whether some do.
bool call_commutes(const Term *call);
bool call_may_commute(const Term *call);
// The value of a number that is known while compiling.
bool term_number(const Term *term, double *value);
// ELEM_UNKNOWN unless the type, which may be NULL, names one element type.
ElemType stated_elem(const TensorType *type);
// The operators in the smallest graph that matches, not counting those in definitions.
int term_operators(const Term *term);
