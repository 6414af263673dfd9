// What the files of this folder share.
#pragma once

#include "match/rules.h"
#include "shape/shape.h"
#include "show/show.h"
#include "support/text.h"

typedef Vec(Node *) NodeList;
typedef Vec(Value *) ValueList;
typedef Vec(Graph *) GraphList;

typedef struct {
    const View *view;
    Model *model;
    Engine *engine;
    const RuleSet *rules;
    Arena *arena;
    Error *error;
    GraphList graphs; // the main one and all within it
    ValueList values; // of all those
    Map names;        // by value
    Map taken;        // from a name to the next number to try after it
    Map size_names;   // by a size's formula
} Viewer;

// viewer.c
// "at the stage custom", or "after the last stage".
const char *view_moment(const Viewer *viewer);

// names.c
// Gives each value a name that the language accepts. It does not depend on what is printed later.
void name_values(Viewer *viewer);
const char *value_name(const Viewer *viewer, const Value *value);
const char *size_name(Viewer *viewer, Dim size);
void take_name(Map *taken, const char *name);
// `wanted`, with a number after it if that is taken; the result then is.
const char *unused_name(Map *taken, const char *wanted);
// The values that the user's lists name: by the model's name for the value or its node, or by ours.
bool find_values(Viewer *viewer, const char *option, const Names *lists, ValueList *found);

// listing.c
// The whole graph, or the neighbourhood that the view asks for.
const char *list_graph(Viewer *viewer);

// layers.c
// A run of nodes that `count` - 1 copies follow.
typedef struct {
    size_t first, length, count;
} Layer;
typedef Vec(Layer) Layers;

// It may put the nodes in another order, in which each still comes after those that it reads.
Layers find_layers(Viewer *viewer, NodeList *nodes);

// between.c
const char *draft_between(Viewer *viewer);

// suggest.c
const char *suggest_rules(Viewer *viewer);
