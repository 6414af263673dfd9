// The search for a counterexample to one rule.
#pragma once

#include "refute/judge/judge.h"
#include "support/text.h"

// The program's exit statuses.
typedef enum { VERDICT_NONE_FOUND = 0, VERDICT_REFUTED = 1, VERDICT_UNCHECKED = 3 } Verdict;

typedef struct {
    uint64_t seed;
    size_t budget; // graphs for each rule
    const char *save, *sample;
    Trust trust;
} Options;

typedef struct {
    Arena *arena;
    Brief brief;
    const Options *options;
    Seeds seeds;
    Vec(const Target *) targets; // each as often as it should be tried
} Search;

// All that it takes to make an example again.
typedef struct {
    Recipe recipe;
    uint64_t salt;        // for the choices that the recipe lacks
    uint64_t feeds;       // the seed of the data
    int seed;             // the test that it starts from, or -1 for the pattern
    int arm;              // that it aims at
    bool forced;          // the target may be taken to lack operators, so that this arm gets its turn
    const Target *target; // in place of the one that the recipe chooses, or NULL
} Origin;

typedef struct {
    Trial trial;
    Finding finding;
    Chooser *chooser;
    int score; // how near it came to being compared on its arm
} Attempt;

// attempt.c
void choose_targets(Search *search);
// With `why_not`, says what kept the rule from firing.
Attempt make_attempt(Arena *arena, const Search *search, const Origin *origin, int feeds, Error *why_not);

// search.c
typedef struct {
    size_t fired, compared;
    Finding doubt;  // why some of the others were not
    Origin nearest; // while none is compared
    int best_score;
} Tally;

enum { SAMPLES_FOR_ARM = 6 };

typedef struct {
    uint64_t rank; // 0 while empty; the highest are kept
    Origin origin;
} Sample;

typedef struct {
    size_t tried, fired;
    Tally *arms;
    Sample (*samples)[SAMPLES_FOR_ARM]; // for each arm
    bool refuted;
    Origin counterexample;
} Outcome;

Outcome search_rule(Search *search);

// shrink.c: the plainest counterexample that this one leads to. It lasts as long as the search's arena.
Attempt shrink(const Search *search, Origin origin);

// report.c
// Searches one rule, and saves what the options ask for.
Verdict report_on_rule(Search *search, Text *report);

// save.c: writes STEM.before.onnx, .after, .expanded and .feed, as `fusec test --save` does.
bool save_example(Trial *trial, const char *folder, int number, Error *error);
