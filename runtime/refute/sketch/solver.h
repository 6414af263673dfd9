// Unknown ranks, sizes, attributes and element types, and what must hold between them.
// Each demand narrows the unknowns at once. After a contradiction `failed` stays set until it is undone.
#pragma once

#include <math.h>

#include "ops/elem.h"
#include "support/vec.h"

typedef int Var; // 0 is none

typedef struct {
    Var parent; // 0 for the one that stands for its class
    double low, high;
    ElemSet elems; // of an element type, which has no bounds
    bool whole;
    bool watched; // by a relation
} Unknown;

typedef struct {
    Var var;
    Unknown was;
} Change;

typedef struct Relation Relation;

typedef struct {
    Arena *arena;
    Vec(Unknown) unknowns;
    Vec(Relation) relations;
    Vec(Change) trail;
    bool failed, stirred;
} Solver;

typedef struct {
    size_t trail, relations;
    bool failed;
} Mark;

Var var_any(Solver *solver);
Var var_whole(Solver *solver, double low, double high);
Var var_fixed(Solver *solver, double value);
// The variable that stands for all that are equal to it.
Var var_class(const Solver *solver, Var var);
// Valid until the next variable is made.
const Unknown *var_state(const Solver *solver, Var var);
bool var_is_fixed(const Solver *solver, Var var);
double var_value(const Solver *solver, Var var);

// A bound that is NaN says nothing.
void demand_whole(Solver *solver, Var var, double low, double high);
void demand_value(Solver *solver, Var var, double value);
void demand_elems(Solver *solver, Var var, ElemSet elems);
void demand_same(Solver *solver, Var a, Var b);
void demand_different(Solver *solver, Var a, Var b);
// These are for whole numbers, and products for those that are not negative. A gap is the least difference.
void demand_gap(Solver *solver, Var smaller, double gap, Var larger);
void demand_sum(Solver *solver, Var a, Var b, Var sum);
void demand_max(Solver *solver, Var a, Var b, Var larger);
void demand_products(Solver *solver, const Var *a, int a_count, const Var *b, int b_count);

Var var_sum(Solver *solver, Var a, Var b);
Var var_difference(Solver *solver, Var a, Var b);
Var var_product(Solver *solver, Var a, Var b);
Var var_offset(Solver *solver, Var var, double offset);

Mark solver_mark(const Solver *solver);
void solver_undo(Solver *solver, Mark mark);
// True if all has gone well since the mark; otherwise goes back to it.
bool solver_keep(Solver *solver, Mark mark);
// Fixes a whole number at the allowed value nearest to `preferred`.
void var_decide(Solver *solver, Var var, double preferred);
