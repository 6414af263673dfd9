// What is known of a rule that --why-not names, beyond its near misses.
#pragma once

#include "match/state.h"

// How much of a rule a place in the graph has. A place is not examined until the graph has its types.
typedef enum { UNEXAMINED, HAS_ROOT, HAS_STRUCTURE, HAS_ALL } Likeness;

// A place at which the rule might fire. Its nodes are kept, to see who removes them.
typedef struct {
    Node *root;
    const char *name;
    Likeness likeness;
    MatchedNodes nodes;
    bool answered; // the rule fired there, or has a near miss to show
    bool late;     // it was not like that until the rule's stage was over
} Prospect;

typedef struct Inquiry {
    int rule;
    Vec(Prospect *) prospects;
    Map by_root;
    bool stage_is_over;
    int best_score;      // of the failures that were no near miss
    const char *nearest; // that one, in words
    const char *limit;   // the first that cut a failed attempt short, in words
} Inquiry;

// The pass or rule that removed a node, if that node was part of a prospect.
const char *taker_of(const Engine *engine, const Node *node);
// Adds to the rule's record whatever its near misses leave unsaid.
void answer_inquiry(Engine *engine, const Inquiry *inquiry);
