// The program behind `fusec test`: builds each test's graph, rewrites it, and compares the numbers.
#pragma once

#include "match/routines.h"
#include "tester/interpret.h"

// One way of running a test.
typedef struct {
    const RuleSet *rules;
    const RuleTest *test;
    int opset; // that the graph is built at
    const Target *target;
} Setting;

// A test's graph, in a model of its own.
typedef struct {
    Model *model;
    Engine *engine;
    EngineOptions options;
    Value **inputs; // constants too
} Subject;

// A test that names no opset may be raised to HIGHEST_TEST_OPSET.
enum { FEED_COUNT = 3, HIGHEST_TEST_OPSET = 23 };

// subject.c
// The highest opset that a graph for the target may have, or 0.
int hard_opset_limit(const RuleSet *rules, const Target *target);
// With an empty graph at `opset`, which rules may raise to `max_opset` if the target takes that.
Subject *subject_new(Arena *arena, const RuleSet *rules, const Target *target, int opset, int max_opset);
Subject *subject_build(Arena *arena, Setting setting, Error *error);
// Whether the graph has a node that its opset does not.
bool subject_outgrows_opset(const Subject *subject, Setting setting);
// The seeded contents of an input. A constant has the same ones in every feed.
const Tensor *input_tensor(Arena *arena, const RuleTest *test, int index, int feed);

// evaluate.c
typedef struct {
    Evaluation real, wide;
} Results;
// False if some node cannot be evaluated in the real types.
bool subject_evaluate(Subject *subject, const RuleTest *test, int feed, Results *results, Error *error);
bool same_shape(const Tensor *a, const Tensor *b);
bool outputs_agree(const Results *before, const Results *after, int count, Error *error);

// save.c
bool subject_save(Subject *subject, const char *path, Error *error);
// How the paths of one graph's files start.
const char *saved_stem(Arena *arena, const char *folder, const char *rule, int number, const Target *target,
                       int opset);
// A model whose outputs are these tensors.
bool save_tensors(const char *const *names, const Tensor *const *tensors, int count, const char *path,
                  Error *error);
// The same for the first feed, under the inputs' names.
bool save_feed(Arena *arena, const RuleTest *test, const char *path, Error *error);
