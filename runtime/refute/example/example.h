// An example: one small graph with its sizes and constants, and the setting in which a rule is tried on it.
// It holds no more than a `test` block can say.
#pragma once

#include "refute/example/choices.h"
#include "refute/example/outline.h"
#include "refute/example/places.h"
#include "tester/tester.h"

enum { MAX_AXES = 8, MAX_SIZE = 4096, MAX_ELEMENTS = 1 << 14, OLDEST_OPSET = 7 };

typedef struct Operation Operation;

// What is special about the contents of an input or a constant.
typedef enum {
    CONTENTS_FREE,
    CONTENTS_GIVEN,    // `data` is part of the graph's meaning, as a target shape is
    CONTENTS_IN_RANGE, // from `low` up to `high`, as indices are
    CONTENTS_POSITIVE,
    CONTENTS_UNIFORM,
    CONTENTS_TWICE, // the two halves of the last axis are the same
} Contents;

// A value of the graph. An operation's result has only `maker`; its type is left to inference.
typedef struct {
    Operation *maker;
    const char *name;
    uint64_t key; // for its choices
    ElemType elem;
    int rank;
    int64_t dims[MAX_AXES];
    int groups[MAX_AXES]; // sizes of one group are equal by design
    bool symbolic[MAX_AXES];
    bool constant;
    Contents contents;
    double low, high;   // also a range that is merely known to suit it, unless they are equal
    const Tensor *data; // a constant's, or else those of the feed
    bool is_mask;       // it is added to scores or selects among them, and may be infinite
    Value *built;       // in the model that was built last
} Wire;
typedef Vec(Wire *) Wires;

static inline Item list_literal(const Item *items, int count) {
    return (Item){.kind = ITEM_LIST, .count = count, .items = items};
}

// A wire, a literal, or else absent.
typedef struct {
    const char *label;
    Wire *wire;
    Item literal;
} Operand;

struct Operation {
    OpId op;
    Vec(Operand) operands; // those with a label come last
    Wires outputs;         // NULL for an omitted one
};

typedef Vec(OpId) OpIds;

typedef struct {
    Arena *arena;
    Wires sources; // the inputs and constants
    Vec(Operation *) operations;
    Wires outputs;
    int opset, max_opset;
    const Target *target;
    OpIds lacking;  // what the target is taken to be without
    bool trusting;  // the assumptions that are off by default are granted too
    bool all_fixed; // no size is symbolic, whatever the sources say
    int groups;     // the highest that a size has
} Example;

// example.c
Wire *add_source(Example *example, const char *name, ElemType elem, int rank, const int64_t *dims);
Wire *add_constant(Example *example, const char *name, const Tensor *tensor);
// An operation with one output, ahead of the one at `place`.
Operation *insert_operation(Example *example, size_t place, OpId op);
void add_operand(Example *example, Operation *operation, Operand operand);
Operand *find_operand(const Operation *operation, const char *label);
// Every reader of `old` but `spared` reads `newer` instead.
void redirect(Example *example, Wire *old, Wire *newer, const Operation *spared);
// Drops what no output depends on.
void prune_example(Example *example);
size_t wire_count(const Wire *wire);
size_t readers_of(const Example *example, const Wire *wire);
// Gives each wire a name of its own.
void name_wires(Example *example);
// NULL for a size that is fixed.
const char *size_name(const Example *example, const Wire *wire, int axis);
// The version of the operator that a graph of that opset has; NULL if there is none.
const OpSchema *schema_at(const RuleSet *rules, OpId op, int opset);

// What the search for one rule knows.
typedef struct {
    const RuleSet *rules;
    const Outlines *outlines;
    const Outline *outline;
} Brief;

static inline const RuleEntry *searched_rule(const Brief *brief) {
    return &brief->rules->rules[brief->outline->rule];
}

// values.c
typedef enum { NUMBER_ANY, NUMBER_BOUND, NUMBER_POSITIVE, NUMBER_EPSILON, NUMBER_SHARE } NumberKind;
// A bound, as of Clip or Where, may be infinite.
double choose_number(Chooser *chooser, const Outline *outline, NumberKind kind);
NumberKind number_kind(OpId op, const char *label);
int64_t choose_size(Chooser *chooser, const Outline *outline);
// ELEM_UNKNOWN if the set has no type that can be computed with.
ElemType choose_elem(Chooser *chooser, ElemSet allowed);
// Values that the attribute can take. A word is NULL if none is known.
int64_t choose_integer(Chooser *chooser, const Outline *outline, const char *label);
const char *choose_word(Arena *arena, Chooser *chooser, const Outline *outline, OpId op, const char *label);
// The nearest number that the type holds; only an infinity stays infinite.
double held_as(double number, ElemType elem);
double largest_of(ElemType elem);

// data.c
typedef Vec(double) Numbers;
enum { STYLE_COUNT = 16 };
// Fills a source in one of many styles, of which the last suits it best. Some lie around the `marks`.
Tensor *draw_contents(Arena *arena, const Wire *wire, int style, const Numbers *marks, Random *random);
Tensor *editable_copy(Arena *arena, const Tensor *tensor);
// Gives contents to the constants that have none, and finds the masks.
void fill_constants(Example *example, const Brief *brief, Chooser *chooser);

// seeds.c
typedef struct {
    const RuleTest *test;
    Subject *subject;
    int opset;
} Seed;
typedef Vec(Seed) Seeds;

// The graphs of a rule's tests, at each opset.
Seeds find_seeds(Arena *arena, const Brief *brief);
Example *example_of_seed(Arena *arena, const Seed *seed, Chooser *chooser);

// mutate.c
void mutate_example(Example *example, const Brief *brief, Chooser *chooser, int count);
void choose_symbols(Example *example, Chooser *chooser);

// print.c
// As a `test` block that expects the rule to fire, after a target if it needs one.
const char *example_as_test(const Example *example, const RuleSet *rules, const Names *assumed,
                            const Names *withdrawn);
