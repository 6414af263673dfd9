// Adding the nodes of shape arithmetic, each at most once. Private to runtime/shape.
#pragma once

#include "shape/expr.h"

// The first opsets in which Add broadcasts, Min and Max take integers, and Shape takes a range of axes.
enum { OPSET_ARITHMETIC = 7, OPSET_MIN_MAX = 12, OPSET_SHAPE_RANGE = 15 };

typedef struct Recipes {
    Map nodes; // from a digest of an operator, its operands and attributes to a node that had them
    // DimExpr's places are current while they carry these stamps.
    uint32_t input_stamp, holder_stamp;
    Graph *root;      // whose inputs have their places
    uint32_t epoch;   // and since when
    int opset;        // of that root
    bool opset_rises; // to OPSET_SHAPE_RANGE or above, for a fused node of the main graph
} Recipes;

typedef struct {
    OpId op;
    Value *const *inputs;
    int input_count;
    const Attr *attrs; // integers only
    int attr_count;
} Recipe;

// The state, with the places of the inputs of `root` brought up to date.
Recipes *recipes_for(Graph *root);
// Whether a node put ahead of `before` may read the value.
bool recipes_can_read(const Value *value, Node *before);
// Notes a node for recipes_make to find, if it is of a kind that it makes.
void recipes_offer(Node *node);
// The output of such a node ahead of `before`: one that is there, or a new one, inferred.
Value *recipes_make(Node *before, const Recipe *recipe);
