// Looks for one graph that two patterns both match, by giving the names of each the parts of the other.
//
// Only a graph that is found counts. Whatever is not understood here is taken to match nothing, so the answer
// errs towards "none".
#pragma once

#include "compiler/ir/program.h"

typedef struct {
    const Variable *variable;
    const Term *term;
} Substitution;

typedef struct {
    const Term *term;
    int side; // the rule that has it: 0 or 1
} Condition;

// What the types met so far say of some value.
typedef struct {
    bool elems[2], shapes[2]; // for each side
} Typing;

typedef struct {
    Arena *arena;
    const RuleDecl *rules[2];
    int budget;
    // These go back to what they were when a choice fails:
    Vec(Substitution) substitutions;
    Vec(Condition) conditions;
    Typing typing;
} Unifier;

// One rule's view of a value.
typedef struct {
    const Term *term;
    int side;
    int output, outputs; // of its node; 0 outputs unless several are named
    bool read_again;     // the rule allows for another reader
} View;

typedef struct Types {
    const TensorType *type;
    const struct Types *next;
} Types;

// That two terms are one value, or that what is left of two sums or products can be paired off.
typedef struct Goal {
    View a, b;
    const Types *types; // that the value has
    bool is_root;
    const struct Pairing *pairing;
    const struct Goal *next;
} Goal;

// unify.c
// Adds the steps that it took to `*steps`.
bool rules_overlap(Arena *scratch, const RuleDecl *a, const RuleDecl *b, int *steps);
// Whether all of these goals can be met. NULL is the empty list.
bool solve_goals(Unifier *unifier, const Goal *goal);
// A goal for a part of each of the two terms of `whole`.
const Goal *goal_for_parts(Unifier *unifier, const Goal *whole, const Term *a, const Term *b,
                           const Goal *next);
Goal swapped_goal(const Goal *goal);
// What a variable has been given, as far as that leads; any other term is itself.
const Term *substituted(const Unifier *unifier, const Term *term);
void substitute(Unifier *unifier, const Variable *variable, const Term *term);
// Whether it is a name that no line defines.
bool is_free(const Term *term);
extern const Term ABSENT_TERM, ANY_TERM;

// unify_parts.c
bool unify_lists(Unifier *unifier, const Goal *goal);
bool unify_calls(Unifier *unifier, const Goal *goal);

// unify_chains.c: one of the two may be a call.
bool unify_chains(Unifier *unifier, const Goal *goal);
bool pair_off(Unifier *unifier, const Goal *goal);

// unify_conditions.c
// Whether the conditions met, and those of both rules and of an arm of each, can plainly hold together.
bool conditions_agree(Unifier *unifier);
