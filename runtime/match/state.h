// The inside of a match in progress, shared by the folders below this one.
#pragma once

#include "match/engine.h"
#include "match/rules.h"
#include "match/targets.h"
#include "shape/shape.h"
#include "support/text.h"

enum {
    MAX_BACKTRACKS = 20000, // for one rule at one node
    MAX_LIST = 256,         // items in a list
    MAX_TRIAL_DEPTH = 10,   // steps from an internal operator to those of the target
    MAX_LOWERING_DEPTH = 5, // illegal operators that lowering may go through
    KEPT_SHAPES = 4,
};

// What counts towards a failure's score.
enum { PER_NODE = 1000, FOR_STRUCTURE = 1 << 24, FOR_REMEDY = 1 << 25, FOR_LIMIT = 1 << 26 };

typedef struct {
    int slot;
    Item was;
} Undo;

typedef struct {
    int label;
    bool structure_done;
    size_t trail, matched, assumed;
} Choice;

typedef struct {
    Node *node;
    bool shared;
} Matched;
typedef Vec(Matched) MatchedNodes;
typedef Vec(Node *) Nodes;

// The failure that got furthest in one attempt.
typedef struct {
    int score, step;
    bool structure_done, wants_ort;
    int wants_opset;
    MatchedNodes matched;
    const char *reason, *detail, *remedy; // the last two only when tracing
} Miss;

typedef struct {
    Value *made; // by the node to tag
    const char *key, *value;
} Tagging;

// What the arm being built has run into.
typedef struct {
    const char *failure;
    bool wants_ort;  // only the target is in its way, and `ort` would not be
    int wants_opset; // only the highest opset is
    Vec(Value *) folds;
    bool in_range;      // they must stay so
    Vec(Value *) spent; // the constants that those read and made
    Vec(Tagging) tags;
    bool keeps; // it uses a value that it replaces
    bool idle;  // it was committed, and gave each value in place of itself
} Plan;

// How a rule or a body is being tried.
typedef struct {
    bool trial;      // to see whether it would succeed; nothing is changed
    bool lowering;   // on an illegal node
    bool tolerant;   // it may make nodes that the target avoids
    bool users_only; // the library may not take the first step
    bool unchecked;  // it may make any node
    int depth;       // how many illegal operators it may go through
    int nesting;     // of trials of selection
} Manner;

// Why the trials that an attempt asked for failed.
typedef struct {
    int score, wants_opset;
    bool wants_ort;
    const char *detail; // only when tracing
} Refusal;

// The chain of rules that a trial found: the first takes `node`, and each further one takes the internal node
// that the rule before it makes.
// While nothing else changes the graph, they need no new trials when they fire.
typedef struct {
    const Node *node;
    int count;
    int rules[MAX_TRIAL_DEPTH + 1]; // the next is last
} Route;

// Whether sums and products are read through their signs. That waits for a rule's second try.
typedef enum { SIGNS_CLOSED, SIGNS_WAITING, SIGNS_OPEN } Signs;

typedef struct {
    const Dim *dims;
    Item list;
} KeptShape;

typedef struct State {
    Match head;
    Engine *engine;
    Model *model;
    Arena *scratch;       // emptied for each attempt
    struct State *nested; // for the signatures and bodies that this one calls
    const Routine *routine;
    const RuleEntry *rule;          // NULL for any other routine
    const struct State *first_item; // of the list of roots that this match may join, or NULL
    Manner manner;
    Signs signs;
    Refusal refusal;
    int questions; // how often it has asked whether a new node would be taken
    Route route;   // that answered the last of them
    Node *root;
    Node *boundary;   // new nodes are those between it and the root
    int stated_opset; // what `opset` gives
    int max_opset, backtracks;
    bool structure_done, tracing;
    Vec(Undo) trail;
    Vec(Choice) choices;
    MatchedNodes matched;
    Plan plan;
    Miss miss;
    const char *cut_short; // a limit that made the attempt see less than is there, in words
    Dim unproved[2];       // the last pair that could not be shown equal
    Item returned;
    KeptShape shapes[KEPT_SHAPES]; // conditions ask for the same few again and again
} State;

typedef struct {
    int rule;
    size_t stage;
    Node *root;
    Miss miss;
    const char *name;
} RecordedMiss;
typedef Vec(RecordedMiss) RecordedMisses;

struct Engine {
    Model *model;
    const RuleSet *rules;
    const EngineOptions *options;
    RuleRecord *records;
    size_t record_count, *record_places; // see record_of
    Targets targets;
    State *state, *active; // the outermost, and the innermost that is running
    Nodes worklist;
    Vec(int) candidates;           // a stack, with a run of rules for each attempt in progress
    Names assumed;                 // what the attempts in progress rely on
    int trials;                    // of lowering, for the present node
    Route route;                   // onwards from the last rewrite
    Map misses;                    // see misses_in
    struct Formulas *formulas;     // of the function being built, or NULL
    Map folds;                     // see fold_memory
    struct Gatherings *gatherings; // see gather.c
    struct Inquiries *inquiries;   // NULL without --why-not
    size_t moved_reads;            // how many operands the rewrites of this stage have replaced
    bool unsorted, limit_hit;
    bool opset_was_read; // a condition that does not read `opset` gives the same at each
    bool was_queued;     // a rewrite touched the node last dequeued
};

static inline State *state_of(Match *m) {
    return (State *)m;
}

// The cases of a rule share its record.
static inline RuleRecord *record_of(const Engine *engine, ptrdiff_t rule) {
    return &engine->records[engine->record_places[engine->rules->rules[rule].whole]];
}

// engine/state.c
// Readies the state after the active one for a routine at `root`, and makes it the active one.
State *state_enter(Engine *engine, const Routine *routine, Node *root);
// The same where no routine runs, as for decision trees, which need no slots.
static inline State *state_enter_bare(Engine *engine, Node *root) {
    static const Routine NO_ROUTINE;
    return state_enter(engine, &NO_ROUTINE, root);
}
void state_leave(Engine *engine, State *state);
Node *first_new_node(const State *state);
void discard_new_nodes(State *state);
void add_matched(State *state, Node *node, bool shared);
void rely_on(State *state, const char *assumption);

// engine/attempt.c
// Each adds to the engine's candidates: by one decision tree or two, or by those of `any` and the stages from
// `stage`.
void find_candidates(Engine *engine, Node *node, Dispatcher first, Dispatcher second);
void find_candidates_from(Engine *engine, Node *node, int stage);
// Puts the candidates from `first` on in order of priority, once each, and returns where they end.
size_t sort_candidates(Engine *engine, size_t first);
// Runs the matcher of a state that was just entered: as written, and then through signs if that may help.
bool run_rule(State *state);
// `asker` is the attempt that wants to know, or NULL.
bool attempt_rule(Engine *engine, int rule, Node *node, Manner manner, State *asker);
void pass_refusal(State *asker, const State *trial, const char *name);

// pattern/structure.c
bool is_among(OpId op, const OpId *ops);
// Whether the node means something other than it would today, and the running rule does not allow for that.
bool has_old_meaning(State *state, Node *node);
// Whether one name stands for all the outputs of the node, as it does for a Split that is being lowered.
bool lowers_all_parts(const State *state, const Node *node);
// The nodes of `ops` within `depth` steps downstream of a value, as far as `limit` visits reach.
Nodes nodes_below(State *state, Item anchor, const OpId *ops, int depth, size_t limit, size_t *visits);

// pattern/gather.c
// Call it at the start of a sweep over so many nodes.
void forget_gatherings(Engine *engine, size_t nodes);

// pattern/numbers.c
// The number in a one-element constant, if reading it as a scalar cannot raise the rank of `reader`; else
// unknown.
Item scalar_operand(Value *value, const Node *reader);

// why_not/misses.c
// Records a failure and is false. The message is only put together when it is wanted.
#define MISS(state, reason, ...) (miss_is_wanted((state), (reason)) && miss_describe((state), __VA_ARGS__))
bool miss_is_wanted(State *state, const char *reason);
bool miss_describe(State *state, const char *format, ...) __attribute__((format(printf, 2, 3)));
// For the failure just recorded. The bindings are what the names of its step hold.
void miss_set_detail(State *state, Text *text, bool with_bindings);
bool miss_limit(State *state, const char *what, int limit);
// Whether an attempt got far enough to interest anyone.
bool miss_is_near(const State *state, const Rule *rule);
// The near misses of a root graph and its subgraphs.
RecordedMisses *misses_in(Engine *engine, const Graph *graph);
// Why a traced routine failed.
const char *failure_text(const State *state);
// The name that the running step has for a slot, or NULL.
const char *slot_name(State *state, int slot);
// Why one of the running step's values is no constant, if a limit on folding is the cause; else NULL.
const char *folding_remedy(State *state);

// why_not/unfolded.c
// The same for one value.
const char *unfolded_remedy(State *state, const char *name, Value *value);
// 0 unless the shape is known as numbers.
double static_bytes(Value *value);

// why_not/inquiry.c: only for an engine that has inquiries.
void inquiries_at_node(Engine *engine, Node *node);
void inquiries_after_attempt(Engine *engine, const State *state, bool fired);
void inquiries_after_stage(Engine *engine, size_t stage);

// why_not/remedy.c
// For the miss just recorded; NULL if there is none.
const char *miss_remedy(State *state);

// engine/item.c
static inline Item item_of_value(Value *value) {
    return value ? (Item){.kind = ITEM_VALUE, .value = value} : ABSENT;
}

static inline Item item_of_node(Node *node) {
    return node ? (Item){.kind = ITEM_NODE, .node = node} : ABSENT;
}

Item item_of_dim(Model *model, Dim dim);
// A list of `count` absent items, to be filled through `items`.
Item item_new_list(State *state, int count, Item **items);
Item item_of_element(const Tensor *tensor, size_t index);

static inline bool item_is_number(Item item) {
    return item.kind == ITEM_INTEGER || item.kind == ITEM_REAL;
}

static inline bool item_is_size(Item item) {
    return item.kind == ITEM_INTEGER || item.kind == ITEM_DIM;
}

double item_real(Item item);
Dim item_dim(Model *model, Item item);
ElemType item_elem(Item item); // ELEM_UNKNOWN for anything but a type that we know
// A truth, or unknown.
Item item_equal(State *state, Item a, Item b);
const char *item_text(State *state, Item item);
const char *node_label(const Node *node);

// rewrite/literal.c
// A value for a number or a list of them; NULL if `elem` cannot hold it.
Value *literal_value(State *state, Item item, ElemType elem);
bool literal_attr(State *state, Item item, const AttrSchema *schema, Attr *attr);
bool literal_is_whole(Item item);

// rewrite/spelling.c
// Where the search for a version of a standard operator starts. The node is converted from there in the end.
int opset_for_call(const Engine *engine, OpId op, const Argument *arguments, int count);

// rewrite/build.c
int model_opset(const Model *model);
// Notes why the arm cannot be built, and is unknown.
#define UNBUILT(state, ...) ((state)->tracing ? unbuilt_because((state), __VA_ARGS__) : UNKNOWN)
Item unbuilt_because(State *state, const char *format, ...) __attribute__((format(printf, 2, 3)));

// rewrite/fold.c
// Whether it is a constant, or new nodes that have kernels compute it from constants.
bool is_foldable(const State *state, const Value *value);
// A fold that was done before is not done again, which may leave new nodes for prune_new_nodes.
bool evaluate_folds(State *state);
// Frees what the folds of a committed rewrite have left without readers.
void release_spent_constants(State *state);
// Whether a new node will be gone once they are evaluated.
bool is_folded(const State *state, const Node *node);

// rewrite/fold_range.c
bool is_a_factor(const Value *value);
bool stays_in_range(Arena *arena, const Node *node, const Tensor *result);

// rewrite/keys.c
// The place for the constant that this computation last gave; NULL if it is not worth remembering.
Value **fold_memory(State *state, const Value *value);
// The place in `bodies` for all that equal this one, which has no subgraphs.
void **body_memory(Map *bodies, const Graph *body);

// rewrite/safety.c: `old` and `newer` are lists of values, absent where nothing is replaced.
bool may_replace(State *state, Item old);
bool keeps_types(State *state, Item old, Item newer);
bool forms_no_cycle(State *state, Item old, Item newer);
bool frees_interior(State *state, Item old, Item newer);
const char *outside_use_text(State *state, const Use *use);

// rewrite/commit.c
// `replacements` with its literals made values of the types in `old`; unknown if one is missing.
Item replacement_values(State *state, Item old, Item replacements);
// Removes the new nodes that no replacement needs.
void prune_new_nodes(State *state, Item old, Item newer);
void replace_values(State *state, Item old, Item newer);
// The same, if the assumptions and the target allow it and this is no trial.
bool commit_values(State *state, Item old, Item newer);

// rewrite/tags.c
void apply_tags(State *state);
// The running rule passes over a node that it is done with.
bool is_done_with(const State *state, const Node *node);
void finish_with(State *state, Node *node);
// Once the replaced nodes are removed: each new one takes what those of its operator agree on, or else what
// all of them do.
void inherit_tags(State *state, const Nodes *made);

// rewrite/admit.c
bool admit_new_nodes(State *state);
bool is_internal(const Engine *engine, const Node *node);

// target/legality.c
bool demand_is_broken(Engine *engine, const Demand *demand, Node *node, int opset);
bool demand_breaks_on_raising(Engine *engine, const Demand *demand, Node *node, int opset);
// What makes a node illegal, or NULL.
const Demand *hard_objection(Engine *engine, const Target *target, Node *node);
// Whether it is a standard operator at an opset that lacks it.
bool node_predates_operator(const Node *node);
const char *demand_text(Arena *arena, const Target *target, const Demand *demand);

// target/lower.c
bool node_is_illegal(Engine *engine, Node *node);
bool lower_node(Engine *engine, Node *node, Manner manner, State *asker);

// target/obstacles.c
// The nodes of all graphs and functions, but for the calls of those functions.
Nodes nodes_to_run(Arena *arena, Model *model);

// rewrite/declared.c
const DeclaredOp *declared_op(const Engine *engine, OpId op);
bool declared_infer(void *engine, Node *node);
// Whether a new node meets its operator's signature and limits.
bool declared_accepts(State *state, Node *node);
Item root_outputs(State *state);
// Builds the body of a root whose signature has matched: a value for each output, or unknown.
Item declared_build_body(State *state, const DeclaredOp *op);

// rewrite/expand.c
bool attempt_body(Engine *engine, Node *node, Manner manner, State *asker);

// engine/worklist.c
// A graph's nodes in order, with those of a subgraph ahead of its owner.
void collect_nodes(Arena *arena, Graph *graph, Nodes *nodes);
void fill_worklist(Engine *engine, Graph *graph);
// Makes producers come off before their readers.
void reverse_worklist(Engine *engine);
void enqueue(Engine *engine, Node *node);
// The next node that is still in the graph and of a known operator, or NULL.
Node *dequeue(Engine *engine);
// Empties it, and restores the order that rewrites have upset.
void settle_worklist(Engine *engine, Graph *graph);
