// The patterns, types and conditions of rules as data, from which `fusec refute` makes graphs.
// Generated C fills in these tables. Lists of pointers end with NULL, and lists of operators with OP_OTHER.
#pragma once

#include "match/rules.h"

typedef enum {
#define BUILTIN(name, function, result, arguments) BUILTIN_##function,
#include "ops/builtins.inc"
#undef BUILTIN
} BuiltinId;

typedef enum {
    TERM_WILDCARD,
    TERM_LITERAL,
    TERM_VARIABLE,
    TERM_OP,
    TERM_BUILTIN,
    TERM_WHEN,
    TERM_LIST,
    TERM_REPEAT,
    TERM_EITHER,
    TERM_NUMBER,
    TERM_CHAIN,
    TERM_TYPED,
    TERM_SHARED,
    TERM_BLOCK,
} TermKind;

typedef struct Term Term;

typedef struct {
    bool constant;
    const Term *elem, *dims; // either may be NULL
} TypeTerm;

typedef enum {
    SORT_ANY = '*',
    SORT_TENSOR = 't',
    SORT_NUMBER = 'n',
    SORT_TRUTH = 'b',
    SORT_ELEM = 'e',
    SORT_TEXT = 's',
    SORT_LIST = 'l',
    SORT_OPERATOR = 'o'
} Sort;

typedef struct Variable {
    const char *name;
    Sort sort; // of the items, for a list
    bool optional, list, is_let;
    bool gathered;  // a list declared as `xs...`
    bool implicit;  // a size or an element type
    bool in_repeat; // new for each item of a `...`
    const TypeTerm *type;
    const Term *fallback;
    const Term *value;                   // what it is defined as, or NULL
    const struct Variable *const *names; // all that the definition names, NULL for `_`
    int name_count;
} Variable;

struct Term {
    TermKind kind;
    const Term *const *args;
    int count;
    const char *label;
    Item literal;
    const Variable *variable; // also a called operator variable, and the first list of a repeat
    const OpId *ops;
    BuiltinId builtin;
    bool element, optional, product, divides;
    bool subtracted, through_signs, takes_sign, either_sign;
    const Term *coefficient;
    const TypeTerm *type;
    const Term *const *guards; // of a block
};

typedef struct {
    int step, line; // the step of the matcher that makes the rewrite
    const Term *condition;
} ArmOutline;

typedef struct {
    const Term *terms;
    const Variable *variables;
    int variable_count;
    const Term *const *guards; // an operator's limits too
    // Of a rule:
    int rule; // its place in the rule set
    const char *file;
    int line;
    const Variable *const *roots, *const *replaced;
    const ArmOutline *arms;
    int arm_count;
    const Item *literals; // the numbers and strings anywhere in it
    int literal_count;
    double tolerance; // the widest that it gives to near()
    // Of a declared operator:
    const Variable *const *inputs, *const *attrs;
    const TypeTerm *const *results; // one for each output, or NULL
} Outline;

typedef struct {
    const Outline *const *rules; // those to search
    int rule_count;
    const Outline *const *ops; // in order of id
} Outlines;

const Outlines *fusec_linked_outlines(void);
