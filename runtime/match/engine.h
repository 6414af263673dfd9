// Runs compiled rules over a graph, and keeps the record of what they did and nearly did.
#pragma once

#include "match/targets.h"
#include "support/error.h"

typedef struct fusec_rules RuleSet; // what fusec generates
typedef struct Engine Engine;
typedef Vec(const char *) Names;

typedef struct {
    const Target *target;
    bool lowers;       // what is illegal does not stay
    int input_opset;   // the model's, as it was read
    int opset_limit;   // the hard one, or 0
    int max_opset;     // the highest that the model can and may be raised to
    bool record_sites; // fill RuleRecord.sites
    // Whether and how far the pipeline folds constants. These only serve to explain a miss.
    bool folds;
    size_t fold_limit;
} EngineOptions;

typedef struct {
    Names replaced, created; // node names
} SiteRecord;

typedef struct {
    const char *node;          // the root of the attempt
    int matched, total;        // operators of the pattern
    const char *file, *source; // the step that failed: its file and the text of its line
    int line, column;
    // One word: structure, attribute, constant, shape, unknown, guard, reader, cycle, arm or limit.
    const char *reason;
    const char *detail; // expected against found
    const char *remedy; // or NULL
} NearMiss;

typedef struct {
    const char *name, *stage, *summary;
    bool enabled; // starts as the rule's default; the caller may change it
    bool always;  // choosing other rules does not switch it off
    bool lowers;  // it is `in lower`
    bool traced;  // set by the caller: engine_find_misses describes this rule's near misses
    bool asked;   // likewise, for one that is traced: engine_answer_inquiries says the rest
    size_t fired;
    size_t miss_count;  // near misses, traced or not
    size_t wants_ort;   // of those, how many only --target ort keeps from firing
    size_t wants_opset; // and how many only a higher opset
    Vec(SiteRecord) sites;
    Vec(NearMiss) misses;
    Names answers;
} RuleRecord;

// Declares the rule set's operators and starts shape inference, so call it before reading the model.
// `options` is read again at each stage.
Engine *engine_new(Model *model, const RuleSet *rules, const EngineOptions *options);

const RuleSet *engine_rule_set(const Engine *engine);
const Target *engine_target(const Engine *engine);
RuleRecord *engine_rules(Engine *engine, size_t *count);
const char *const *engine_stages(const Engine *engine, size_t *count);

// Applies one stage to a sorted, inferred root graph and its subgraphs until nothing changes; it leaves them
// sorted and inferred. Fails when rules rewrite each other without end.
bool engine_run_stage(Engine *engine, Graph *graph, size_t stage, size_t *fired, Error *error);
// The same for one sweep only, where the stage will run again anyway.
bool engine_sweep_stage(Engine *engine, Graph *graph, size_t stage, size_t *fired, Error *error);
// Lowers each illegal node of a graph by one step, and returns how many it lowered. With `everything`,
// lowering rules fire wherever they match, as tests want.
size_t engine_lower(Engine *engine, Graph *graph, bool everything);
// Why a node cannot be restated at an older opset, or NULL if it can.
typedef const char *(*RestatingObstacle)(const Node *node, int opset);
// A line for each operator and cause that keeps the model from running on the target, at an opset of at most
// `opset` unless that is 0. Before lowering, a node that need only be restated is not listed.
Names engine_obstacles(Engine *engine, int opset, RestatingObstacle why_not, bool after_lowering);
// For passes that add nodes, with the engine as their context: whether a node is illegal.
bool engine_forbids(void *context, Node *node);
// For opset_ceiling, with the engine as its context: why the target does not let a node be raised to `opset`,
// or NULL.
const char *engine_raising_objection(void *context, Node *node, int opset, int *next);

typedef struct {
    bool *runs;                    // for each target of the rule set
    Vec(const Operator *) foreign; // operators that no shipped target knows, and so takes on trust
} Fitness;

Fitness engine_fitness(Engine *engine);

// These follow the rules that are `asked` about, if there are any. Start once the records are set.
void engine_start_inquiries(Engine *engine);
// Looks for the places at which those rules match, or only for their roots until it is `inferred`. Stages do
// so by themselves.
void engine_probe(Engine *engine, Graph *graph, bool inferred);
// Puts the nodes that have gone from such places since the last call down to this "pass" or "stage".
void engine_note_removals(Engine *engine, const char *kind, const char *name);
// Call it after engine_find_misses.
void engine_answer_inquiries(Engine *engine);

// Adds the graph's near misses to the records. Call it once, after the last stage.
void engine_find_misses(Engine *engine, Graph *graph);
// Replaces the internal operators that are left by their bodies. Call it after the last stage.
bool engine_expand_internal(Engine *engine, Graph *graph, size_t *expanded, Error *error);
// The same for every declared operator that has a body, at whatever opset that takes.
bool engine_expand_all(Engine *engine, Graph *graph, Error *error);
// Adds a local function for each declared operator in use that has a body. Call it before opset_settle.
bool engine_add_functions(Engine *engine, Error *error);

// Whether a pattern need not mention this attribute or operand of a bound node.
bool engine_argument_is_needless(Engine *engine, Node *node, const char *name);
// Whether it is a Softmax or the like that works on several axes, as they did before opset 13.
bool node_flattens_axes(const Node *node);
