// A part of a graph on its way to becoming text: its nodes, and the values that go into and out of them.
#pragma once

#include "show/viewer.h"

enum {
    LINE_WIDTH = 120,  // as `fusec fmt` has it
    MAX_OPERANDS = 60, // of a call
    MAX_LISTED = 256,  // numbers in an attribute
};

typedef struct Line Line;

// A value that the text names.
typedef struct {
    Value *value;
    const char *name;
    Line *maker;        // NULL for an input
    int place;          // among its maker's outputs; for an input, among a site's operands
    int readers;        // within the region
    const Tensor *data; // while a sample is tried
    bool is_output;
    bool stays_named; // it is not written out where it is read
} Wire;
typedef Vec(Wire *) Wires;

struct Line {
    Node *node;
    Wire **operands;   // NULL where one is omitted, or is written as numbers
    Wire **results;    // NULL where one is omitted, or nothing reads it
    int first_operand; // its place among a site's operands
    bool is_call;      // although its operator has a symbol
};

// A place where the graph has the region's nodes. Operands that commute are in the first site's order.
typedef struct {
    Node **nodes;
    Value **operands; // of all the nodes in turn
} Site;
typedef Vec(Site) Sites;

typedef struct {
    Viewer *viewer;
    Vec(Line) lines; // in the graph's order
    Wires inputs, outputs, wires;
    Sites sites; // the lines are the first's
} Region;

// region.c
// Whether an operand, which all sites have as one small constant, is written as its numbers.
typedef bool (*LiteralTest)(const Node *node, int index);

// Two operands are one input if they are one value at every site.
Region *region_new(Viewer *viewer, size_t count, Sites sites, LiteralTest is_literal);
// The same for one site.
Region *region_of(Viewer *viewer, const NodeList *nodes, LiteralTest is_literal);
Value *wire_at(const Region *region, const Wire *wire, const Site *site);

// sayable.c
// Why the language cannot say the node so that a test builds the same; NULL if it can.
const char *why_unsayable(Viewer *viewer, Node *node);
// The opset that a test of the region must name, because its text holds at no other; or 0.
int only_opset(const Region *region);
// Whether numbers in the place of this operand give a constant of its type and shape.
bool fits_as_literal(const Node *node, int index);
// Whether a pattern or a test needs the attribute.
bool is_worth_saying(Viewer *viewer, Node *node, const Attr *attr);
bool has_few_numbers(const Tensor *tensor);
// A constant operand of one element is a number if another operand has at least its rank.
bool is_scalar_at(const Node *node, int index);

// spell.c
typedef struct Sample Sample;

// One number, or a list of them.
const char *numbers_text(Arena *arena, const Tensor *tensor, bool as_list);
// Any node, as `a, b = Op(x, name=1)`, for a comment.
const char *node_text(Viewer *viewer, Node *node);
// Which values that have one reader are written out within it: elementwise maths or all, as far as they fit;
// or all that need not stay named.
typedef enum { INLINE_MATHS, INLINE_SHORT, INLINE_ALL } Inlining;
// The right side of each line; NULL for one that is written out within its reader.
const char **spell_lines(const Region *region, Sample *sample, Inlining inlining);
// The names on a line's left.
const char *results_text(Arena *arena, const Line *line);
// `head (ITEMS) tail` on one line, or else with a line for each item. `remarks` may be NULL, as may each.
void add_heading(Text *text, const char *head, const Names *items, const char *const *remarks,
                 const char *tail);

// sample.c
typedef struct {
    int64_t size, stand_in;
} Shrunk;

// What the symbols stand for. The first that is met is mostly the batch.
typedef struct {
    int64_t first, others;
} OpenSizes;

// In the order of trying. The last is positive too, and lets results have a NaN, as a constant may cause.
typedef enum { DATA_USUAL, DATA_POSITIVE, DATA_ZERO_INTEGERS, DATA_SOME_NAN } SampleData;

// A listing has the true sizes if it can. A draft has small ones if it can, and always the true literals.
typedef enum { FOR_LISTING, FOR_DRAFT } SampleUse;

// Sizes and data on which a region runs, for a test of it.
struct Sample {
    const Region *region;
    SampleUse use;
    OpenSizes open;
    size_t doubled; // the symbol that is twice as large, counted from 1; or 0
    SampleData data;
    Vec(Dim) symbols;
    Vec(Shrunk) shrunk; // by rising size; empty if the sizes are true
};

// False if none was found; `sample` is then the plainest.
bool find_sample(const Region *region, SampleUse use, Sample *sample);
int64_t sample_size(Sample *sample, Dim size);
// The elements that a test must give the value, because they are sizes or few; else NULL.
const Tensor *sample_contents(Sample *sample, Value *value);
// What inference knows of an input, with a guess for what it does not.
Type sample_type(const Sample *sample, const Wire *input);
// " = 1" and the like, or "" where a test's usual data will do.
const char *sample_data(Sample *sample, const Wire *input);

// shrink.c
void shrink_sizes(Sample *sample);
// The size itself if it has no stand-in. A negative one keeps its sign.
int64_t shrunk_size(const Sample *sample, int64_t size);

// repeats.c
// Whether a draft writes the operand as its numbers, where all sites have the same.
bool is_draft_literal(const Node *node, int index);
// Whether a pattern takes its two operands in either order.
bool node_swaps(const Node *node);
// Equal for nodes that one line of a draft matches.
uint64_t draft_hash(const Node *node);
// Every place that a draft of these nodes, of which the last is the only root, would fuse. A node whose mark
// is `taken` is at none, and those found get that mark.
Sites find_repeats(Viewer *viewer, const NodeList *nodes, uint32_t taken);

// fusable.c
bool is_fusable(Viewer *viewer, Node *node);
// Whether it multiplies matrices, which is where the time of a fused kernel goes.
bool is_product(OpId op);

// axes.c
// The types of the inputs and then of the outputs, with a variable for each size that two of them share.
const char **general_types(const Region *region);

// draft.c
typedef struct {
    Region *region;
    Sample sample;
    bool is_tried; // the sample is known to run
    const char *comment, *rule, *op;
} Draft;

Draft *draft_new(Viewer *viewer, size_t count, Sites sites);
// A whole file. It gives the drafts their names.
void add_drafts(Viewer *viewer, Text *text, Draft *const *drafts, size_t count);
