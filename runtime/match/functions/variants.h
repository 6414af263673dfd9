// The different bodies that the nodes of one operator need, and how one function chooses between them.
#pragma once

#include "match/state.h"

typedef struct {
    Graph *body;
    Nodes calls;
} Variant;
typedef Vec(Variant *) Variants;

// Something that a function can ask about its call.
typedef struct {
    const AttrSchema *attr; // or NULL, for an input's rank or one of its sizes
    int input, axis;
    bool is_rank;
} Feature;

// Variants that one function tells apart.
typedef struct {
    Variants variants;
    size_t call_count;
    Vec(Feature) features;
    Vec(struct Case) cases;
} Selection;

// It stands for all the calls whose features are the same as this one's.
struct Case {
    Node *call;
    const Variant *variant;
};

// variants.c
// Builds the body for each call, which must all be of one operator, at the model's opset.
bool find_variants(Engine *engine, Nodes calls, Variants *variants, Error *error);

// selection.c
// False, with nothing changed, if no function could tell the variant from the others.
bool selection_add(Model *model, Selection *selection, Variant *variant);
// A number, a text or unknown.
Item feature_value(Model *model, const Node *call, Feature feature);
enum { ATTR_IS_READ = 1, ATTR_IS_PASSED_ON = 2 };
// How a body refers to an attribute of its function: by a Constant, or by another node.
unsigned uses_of_attr(const Graph *body, const char *name);
// What a function takes an optional attribute to be where its call has none.
Attr absent_attr(const AttrSchema *schema);

// branches.c
// The body of the function, which takes the variants' nodes.
Graph *selection_body(Model *model, const Selection *selection);
