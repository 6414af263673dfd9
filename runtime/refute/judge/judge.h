// Tries a rule on an example, and judges whether the result means the same.
#pragma once

#include "refute/example/example.h"

// What the user has said of the assumptions, by their places in the rule set.
typedef struct {
    bool *granted, *withdrawn;
    bool strict;
} Trust;

// An example's graph as it was, and with the rule applied.
typedef struct {
    Example *example;
    const Brief *brief;
    const Trust *trust;
    Subject *before, *after;
    uint64_t arms;      // a bit for each that fired
    int reach;          // if none did: the furthest step of the matcher
    OpIds made;         // the operators that it added
    bool invalid;       // the original does not run
    size_t work;        // elements computed
    Numbers attributes; // the floats among those of the nodes that it added, before any is expanded
} Trial;

// An arm's bit in `arms`. Beyond 64 arms, they share bits.
static inline uint64_t arm_bit(int arm) {
    return (uint64_t)1 << arm % 64;
}

// trial.c
// NULL if the example cannot be built at its opset.
Subject *build_subject(const Trial *trial);
// Builds `after`, and applies the rule once at each of its nodes. False if it fires nowhere.
bool apply_rule(Trial *trial, Error *why_not);

// From the least informative to the most.
typedef enum {
    FINDING_NONE,        // the original does not run, or gives no number
    FINDING_UNEVALUATED, // for want of a kernel or a body
    FINDING_SAME,
    FINDING_UNSURE, // they differ, under an assumption that the search cannot honour
    FINDING_WRONG,
} FindingKind;

typedef struct {
    FindingKind kind;
    const char *text;
    bool disputed; // runtimes may not agree: on one of the nodes, or because of rounding
} Finding;

// feeds.c
// Expands the declared operators of both graphs, and compares them on some feeds. The sources are left with
// the data of the last.
Finding judge_trial(Trial *trial, int feeds, uint64_t seed);
// Only on the data that the sources hold.
Finding judge_as_fed(Trial *trial);

// compare.c: the graphs are expanded already.
Finding compare_on_feed(Trial *trial, const Tensor *const *feed);
// Whether no input or constant is of a size that models seldom hold. Masks do not count.
bool is_ordinary(const Trial *trial);

// noise.c
// Evaluates in double, with each float that the real types would round moved by a few roundings.
typedef struct Noise Noise;
Noise *noise_new(Arena *arena, const Trial *trial);
// Turn 0 moves nothing.
Evaluation evaluate_with_noise(Noise *noise, bool after, const Tensor *const *feed, int turn);
// The share of a result of that type by which the two graphs may differ in any case.
double noise_tolerance(const Noise *noise, ElemType elem);
void collect_attributes(Arena *arena, const Node *node, Numbers *numbers);
// The numbers in a graph's attributes and in its constants of up to `largest` elements.
void collect_numbers(Arena *arena, Graph *graph, size_t largest, Numbers *numbers);

// assumptions.c
bool relied_on(const Trial *trial, const char *assumption);
// Changes the data of the sources so that the assumptions are more likely to hold.
void suit_assumptions(const Trial *trial, Random *random);
// These look at the values that the graphs were last evaluated with.
bool breaks_assumptions(const Trial *trial);
// While nothing is taken to be empty, a new node need not run on an empty operand.
bool may_refuse(const Trial *trial, const Node *node);
// An assumption that the rewrite relied on, and whose meaning is not known here; or NULL.
const char *foreign_assumption(const Trial *trial);

// validity.c
// By the last evaluation: a flag that is neither 0 nor 1, a list that is not a vector, a scale of 0 or
// along an axis that is not there.
bool has_odd_node(Graph *graph);
// Whether the body of one of the original's declared operators gives another shape than its signature.
bool belies_signature(const Trial *trial, const Tensor *const *feed);

// overflow.c: these too look at the last evaluation.
// Whether a node made an infinity or NaN from finite operands.
bool leaves_range(Graph *graph);
// The same for infinities alone.
bool overflows(Graph *graph);
// Whether integer arithmetic wrapped round.
bool wraps_round(Arena *arena, Graph *graph);
