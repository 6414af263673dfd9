// Everything that generated C uses: the tables it fills in, and the functions that its matchers call.
//
// A matcher keeps what it has found in numbered slots. Every write to a slot goes on a trail; a choice
// remembers the trail's length and a label, and a failure undoes the trail and resumes at the newest label.
#pragma once

#include <math.h>

#include "ops/schema.h"

typedef enum {
    ITEM_UNBOUND,
    ITEM_ABSENT,
    ITEM_UNKNOWN, // not proved, or not computable; it spreads to whatever is computed from it
    ITEM_TRUTH,
    ITEM_INTEGER,
    ITEM_REAL,
    ITEM_DIM, // an integer known only by its formula
    ITEM_ELEM,
    ITEM_TEXT,
    ITEM_LIST,
    ITEM_VALUE,
    ITEM_NODE,
} ItemKind;

// What a slot holds or an expression gives.
typedef struct Item {
    ItemKind kind : 8;
    unsigned formula : 24; // 0, except while a local function is built
    union {
        int count;    // of a list
        float slack;  // of a real read from the model: its relative rounding error
        bool shared;  // of a node in a solution: it may outlive the rewrite
        bool negated; // of a value, for a term that takes a sign: it must match minus the value
    };
    union {
        int64_t integer; // also a truth or an element type
        double real;
        const struct DimExpr *dim;
        const char *text;
        const struct Item *items;
        struct Value *value;
        struct Node *node;
    };
} Item;

#define ABSENT ((Item){.kind = ITEM_ABSENT})
#define UNKNOWN ((Item){.kind = ITEM_UNKNOWN})
#define TRUTH(x) ((Item){.kind = ITEM_TRUTH, .integer = (x) ? 1 : 0})
#define INTEGER(x) ((Item){.kind = ITEM_INTEGER, .integer = (x)})
#define REAL(x) ((Item){.kind = ITEM_REAL, .real = (x)})
#define ELEM(x) ((Item){.kind = ITEM_ELEM, .integer = (x)})
#define TEXT(x) ((Item){.kind = ITEM_TEXT, .text = (x)})

// The part of a match that generated code touches.
typedef struct {
    Item *slots; // a rule starts with its root node in slot 0
    int step;
    bool probing; // reaching an arm counts as success, and nothing is built
} Match;

typedef bool (*Matcher)(Match *m);

typedef struct {
    const char *file;
    int line, column;
    const char *source; // the whole line
    const char *text;   // what the step demands
    const char *names;  // of the variables it reads, as "slot:name slot:name"
} StepInfo;

typedef struct {
    Matcher run;
    int slot_count;
    int variable_count; // the first slots hold the parameters, which lie outside the match
    const StepInfo *steps;
} Routine;

typedef struct {
    const char *name, *summary;
    Routine routine;
    const OpId *roots; // the operators in which a match may end
    int operators;     // in the shortest graph that matches
    bool enabled;
    bool always;        // it runs even where others were chosen, unless it is disabled itself
    bool once;          // it passes over the nodes that it made
    bool reads_version; // so it is trusted with operators whose meaning has changed
} Rule;

enum { EVERY_STAGE = -1, LOWER_STAGE = -2 };

// A rule's place in a rule set.
typedef struct {
    const Rule *rule;
    int stage;
    bool in_library;
    int whole; // the place of the rule of which it is a case, or else its own
} RuleEntry;

typedef struct {
    OpSchema schema;
    bool internal;
    const char *target; // that its domain names, or NULL
    Routine signature;  // binds the node's operands and gives its outputs their types
    Matcher limits;     // then, for a node that a rule makes: what the kernel accepts
    Matcher body;       // or then: builds the node's meaning from other operators. May be NULL
    bool in_library;
} DeclaredOp;

typedef struct {
    const char *name, *summary; // the name as the user spells it: "nonnegative-ids"
    bool granted;               // by default
} Assumption;

// A domain whose operators only some targets have.
typedef struct {
    const char *name, *target;
} OwnedDomain;

typedef enum { CLAUSE_ONLY, CLAUSE_WITHOUT, CLAUSE_ALSO, CLAUSE_LIMIT, CLAUSE_AVOID } ClauseKind;

// What a target says of one operator, or of one domain.
typedef struct {
    ClauseKind kind;
    OpId op;                         // OP_OTHER unless it is a standard operator
    const char *domain, *name;       // "" is the standard domain; no name stands for the whole domain
    int since, before;               // a kernel's opsets; 0 leaves that end open
    const ElemSet *inputs, *outputs; // a kernel's element types, by position
    int input_count, output_count;
    // Runs with the node in slot 0, and succeeds if the node meets a limit, or is to be avoided. May be NULL.
    const Routine *condition;
    const char *file, *source; // the source is the clause on one line; of a list, this item alone
    const char *reason;        // the comment above it, or NULL
    int line;
} Clause;

typedef struct {
    const char *name, *summary;
    const char *family, *runtime, *release; // its own, or NULL
    int opset, ir;                          // its own, or 0
    bool lowers, in_library;
    bool hidden;                 // a building block, or one that a user's target replaces
    const int *bases, *portable; // places among the rule set's targets; each list ends with -1
    const Clause *clauses;
    int clause_count;
} Target;

typedef struct {
    const char *name;
    ElemType elem;
    bool constant;
    int rank;
    const Item *dims;     // integers, and texts for named sizes
    double low, high;     // the range of its random contents; the default if equal
    const int64_t *sizes; // for each axis; -1 where it differs from feed to feed
    const double *data;   // its contents, or one number for all; NULL if they are random
    int data_count;
} TestInput;

typedef struct {
    const char *name, *file;
    int line;
    const char *rule;               // the one under test, or NULL for all
    const char *const *also;        // other rules that run; ends with NULL
    const char *const *assumptions; // that it grants; ends with NULL
    const char *const *withdrawn;   // likewise
    int opset;                      // the only one to build at and the highest to use, or 0
    const TestInput *inputs;
    int input_count;
    Routine build; // inputs are in slots from 1
    bool changes;
    const char *reason; // part of what must be said of why it does not, or NULL
    Routine expect;     // likewise; its root reads the graph's outputs. `run` may be NULL
    const char *target;
} RuleTest;

// A stage's decision tree: calls match_candidate for each rule that may match at the node.
typedef void (*Dispatcher)(Match *m, Item n0);

typedef struct {
    const char *name;
    Dispatcher dispatch;
} Stage;

struct fusec_rules {
    const RuleEntry *rules; // highest priority first
    int rule_count;
    const Stage *stages;
    int stage_count;
    Dispatcher dispatch_any; // for the rules of every stage
    const DeclaredOp *const *ops;
    int op_count;
    const Assumption *assumptions;
    int assumption_count;
    const RuleTest *const *tests;
    int test_count;
    Dispatcher dispatch_lower;
    const Target *targets; // each after those that it names; "onnx" and "ort" are always among them
    int target_count;
    const OwnedDomain *domains;
    int domain_count;
    // The internal operators that users' rules match below their roots; ends with OP_OTHER.
    const OpId *sought;
};

// ---- Control

#define MAYBE_UNUSED __attribute__((unused))
#define CHECK(number, condition)                                                                             \
    if (m->step = (number), !(condition))                                                                    \
    goto fail

static inline bool is_present(Item item) {
    return item.kind > ITEM_ABSENT;
}

static inline bool is_true(Item item) {
    return item.kind == ITEM_TRUTH && item.integer;
}

static inline bool is_false(Item item) {
    return item.kind == ITEM_TRUTH && !item.integer;
}

static inline Item or_else(Item item, Item fallback) {
    return is_present(item) ? item : fallback;
}

void match_choice(Match *m, int label);
// The label to resume at, or 0 when no choice is left.
int match_backtrack(Match *m);
// Binds a slot, or checks that it holds the same already.
bool match_same(Match *m, int slot, Item item);
void match_set(Match *m, int slot, Item item);
// The same as match_same, but a slot may be bound to what is unknown.
static inline bool match_hold(Match *m, int slot, Item item) {
    if (m->slots[slot].kind != ITEM_UNBOUND)
        return match_same(m, slot, item);
    match_set(m, slot, item);
    return true;
}

// After match_chain or match_search: binds the next solution to `count` slots from `first`, and leaves a
// choice to come back to `label` for the one after.
void match_next(Match *m, int label, int solutions, int first, int count);
// Moves the head of the list in `list` to `element`, and unbinds the slots after it up to `end`.
bool match_each(Match *m, int list, int element, int end);
// Moves what `element` holds to the end of `list`.
void match_collect(Match *m, int list, int element);
// For a list that was made by nothing but this, from an empty one. Only the longer list may be appended to.
Item list_append(Match *m, Item list, Item item);
// Marks the end of the structural steps: a failure from here on is a near miss.
void match_structure_done(Match *m);

// ---- Structure

#define OPS(...) ((const OpId[]){__VA_ARGS__, OP_OTHER})
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// Binds `slot` to the node that makes `value`, if it is one of `ops`. With `outputs` 1 the value must be its
// first; with 0 the node may have any number. A `shared` node may outlive the rewrite.
bool match_producer(Match *m, int slot, Item value, const OpId *ops, int outputs, bool shared);
// Like match_same for a node, which must also agree on the attributes that are not `mentioned`.
bool match_alike(Match *m, int slot, Item node, const char *const *mentioned);
Item node_results(Match *m, Item node);
Item node_result(Item node, int index);
Item node_operand(Item node, int index);
// The operands from `first`, less the last `but`; absent if there are none.
Item node_operands(Match *m, Item node, int first, int but, bool any_length);
bool node_commutes(Item node);
bool match_present(Match *m, Item item);
bool match_absent(Match *m, Item item);
bool match_arity(Match *m, Item node, int positional);
bool match_distinct(Match *m, Item a, Item b);

typedef enum { TERM_NEVER, TERM_ONCE, TERM_MAYBE, TERM_MANY } TermCount;

typedef struct {
    TermCount count;
    bool inverse; // it divides, or is subtracted
    bool takes_sign;
    const OpId *heads;         // the operators it may start with, or NULL for any value
    const struct Chain *inner; // in a written form, where the term is a further part of the sum
} ChainTerm;

typedef struct Chain {
    OpId op;               // OP_Add or OP_Mul; in a written form also OP_Sub or OP_Neg
    TermCount coefficient; // scalars are gathered into one
    bool shared;
    int term_count;
    const ChainTerm *terms;
    bool through_signs;           // it opens through Neg, and a sum through Sub
    bool takes_sign, either_sign; // it is asked to match minus a value; it may choose to
    bool subtracts;               // its coefficient
    const struct Chain *written;  // of a sum with minus signs: its form in the rule, with the same terms
} Chain;

static inline Item with_sign_of(Item model, Item value) {
    value.negated = value.kind == ITEM_VALUE && model.negated;
    return value;
}

// Finds the ways to read `value` as the chain. Each solution is the coefficient and then the terms.
bool match_chain(Match *m, int solutions, Item value, const Chain *chain);
// Finds the values made by `ops` within `depth` steps downstream of `anchor`.
bool match_search(Match *m, int solutions, Item anchor, const OpId *ops, int depth);

// How to find the other roots of a list. The lists of slots end with 0.
typedef struct {
    int anchor, depth; // they lie within so many steps downstream of what this slot holds
    const OpId *ops;
    const int *lists;  // each holds one item, and will hold those of all the roots
    const int *shared; // each must be the same for all
    bool keeps;        // an arm may use their nodes, which may therefore have other readers
} Gathering;

bool match_gather(Match *m, const Gathering *plan);
// Whether match_gather is running this matcher for one more root, so that it has nothing left to do.
bool match_is_item(Match *m);

// ---- Attributes, constants and types

// The attribute or input of that name, or its default. Axes come back negative where the rank is known.
Item node_argument(Match *m, Item node, const char *name);
// The same, but absent unless the node states it or its default is fixed.
Item node_member(Match *m, Item node, const char *name);
// The argument is one of a list of `options`. In an option that is a list, an unbound item stands for any.
bool match_argument(Match *m, Item node, const char *name, Item options);
// The same for `found`, a part of the argument.
bool match_argument_item(Match *m, Item node, const char *name, Item found, Item options);
// The argument to take apart. A set comes in an order that fits `pattern`, where a list stands for
// alternatives, and any number of items may come before the one at `run` unless that is negative.
Item argument_by_parts(Match *m, Item node, const char *name, Item pattern, int run);
// The argument to give a name that may hold something already.
Item argument_for_name(Match *m, Item node, const char *name, Item held, bool required);
// Every input, and if asked every attribute, holds its default, but the `positional` first and the
// `mentioned`.
bool match_defaults(Match *m, Item node, int positional, const char *const *mentioned, bool attributes);
// Binds a slot to a list, or to what is not one; never to a tensor whose contents are unknown.
bool match_bind(Match *m, int slot, Item item, bool list);
bool match_scalar(Match *m, int slot, Item item);
// A negative tolerance stands for the default.
bool match_number(Match *m, Item found, Item expected, double tolerance);
bool match_constant(Match *m, Item value);
// Binds `slot` to a list of `length` items, or of at least that many if it is `open`.
bool match_list(Match *m, int slot, Item list, int length, bool open);
Item list_part(Item list, int first, int but);
bool match_guard(Match *m, Item condition);
// The same for a comparison, whose two sides a miss can then show.
bool match_comparison(Match *m, Item (*compare)(Match *, const Item *), const Item *sides);
// Whether a part of a type is what is wanted, or `one_of` that list.
bool match_part(Match *m, Item found, Item wanted, bool one_of);
// The same for a condition with all() or any() in it, whose nodes are then removed.
bool match_elements_guard(Match *m, Item condition);

// ---- Decision trees

void match_candidate(Match *m, int rule);
OpId node_op(Item node);
// The node that makes an operand; its op is OP_OTHER if there is none.
Item operand_producer(Item node, int index);
// The nodes that may make a term of the chain at `node`.
Item chain_producers(Match *m, Item node, OpId chain);
// A list of the coefficients that the chain at `node` may have, or unknown if there are too many to list.
Item chain_coefficients(Match *m, Item node, OpId chain);
// A list of the number in an operand, or in the first two if `index` is negative.
Item operand_numbers(Match *m, Item node, int index);
bool may_lie_in(Item numbers, double low, double high);

static inline bool may_hold(Item numbers, double wanted) {
    return may_lie_in(numbers, wanted, wanted);
}

static inline bool take_item(Item *list, Item *item) {
    if (!list->count)
        return false;
    *item = list->items[--list->count];
    return true;
}

// ---- Replacements

typedef struct {
    const char *label; // NULL for a positional one
    Item item;
    bool spread; // a list whose items are the arguments
} Argument;

#define ARGUMENTS(...)                                                                                       \
    (const Argument[]){__VA_ARGS__}, (int)(sizeof((const Argument[]){__VA_ARGS__}) / sizeof(Argument))
#define NO_ARGUMENTS NULL, 0

typedef struct {
    int count;
    uint64_t wanted; // a bit for each that must be produced; those beyond the bits are
} Outputs;

#define ONE_OUTPUT ((Outputs){1, 1})

// Adds a node, for now. The result is its output, or a list of them if there are several.
Item build_op(Match *m, OpId op, Outputs outputs, const Argument *arguments, int count);
// The same with the operator and attributes of a matched node; the first argument if that is absent.
Item build_like(Match *m, Item node, Outputs outputs, const Argument *arguments, int count);
Item build_list(Match *m, const Argument *arguments, int count);
// The replacements for a list, which must be as many.
Item one_for_each(Match *m, Item old, Item values);
bool is_read_outside(Match *m, Item value);
// Checks the rewrite and makes it. Where `old` is absent, nothing is replaced. An arm that `keeps` may
// use the old values.
bool match_commit(Match *m, Item old, Item replacements, bool keeps);
// The result of an operator's body or a test's graph.
bool match_return(Match *m, Item values);
// `shape` is a list of dimensions, in which an unknown stands for any size; or itself unknown.
void declare_output(Match *m, int index, Item elem, Item shape);

// ---- Built-in functions

#define BUILTIN(name, function, result, arguments) Item fuse_##function(Match *m, const Item *args);
#include "ops/builtins.inc"
#undef BUILTIN

// Arguments that a call leaves out are absent.
enum { MAX_BUILTIN_ARGUMENTS = 3 };
#define CALL(function, ...) fuse_##function(m, (const Item[MAX_BUILTIN_ARGUMENTS]){__VA_ARGS__})
