// The model in memory: graphs of nodes, joined by values with use lists.
//
// - A subgraph's nodes use outer values directly, so a capture is an ordinary use.
// - A graph's outputs are the inputs of its `sink`, so they are ordinary uses too. The names that the
//   outside sees are in `ports`; the writer renames a value or adds an Identity to honour them.
// - A constant is a value with a tensor and no producer, whether the file had an initializer or a Constant
//   node. It belongs to its home graph, and is written if it is used.
// - A subgraph of an operator that is not standard is sealed: that operator may find its inputs, outputs and
//   initializers by name, and may not let it see outer values. It keeps those names, and captures no more.
// - Other value names are unique under a root graph (the main one, or a function's body).
// - Each node is read at its own `opset`. A fusion may add one newer than the model's; the others are
//   converted just before writing.
// - Every `origin` is the message that the item was read from. Only runtime/io looks inside, to carry
//   over what we do not model.
#pragma once

#include "graph/tags.h"
#include "graph/tensor.h"
#include "ops/schema.h"
#include "ops/traits.h"
#include "support/map.h"
#include "support/vec.h"

typedef struct Model Model;
typedef struct Function Function;
typedef struct Graph Graph;
typedef struct Node Node;
typedef struct Value Value;

// A symbolic integer, interned by runtime/shape. NULL is unknown and equals nothing.
typedef const struct DimExpr *Dim;

enum { RANK_UNKNOWN = -1 };
// Shape inference and the kernels do not look into a tensor of higher rank.
enum { MAX_RANK = 16 };
// Subgraphs are never nested deeper, so walks may recurse into them.
enum { MAX_GRAPH_DEPTH = 64 };

// What inference knows of a value. The arrays are never changed, so types may share them.
typedef struct {
    ElemType elem; // ELEM_UNKNOWN also for anything but a tensor
    int rank;
    const Dim *dims;
    const Dim *elements; // the contents of a small integer tensor, or NULL
} Type;

typedef struct {
    int64_t size;     // -1 unless static
    const char *name; // or NULL
} DeclaredDim;

// A sequence of tensors, an optional tensor, or an optional sequence.
typedef struct {
    bool sequence, optional;
    ElemType item;
} Container;

// A type as a file states it.
typedef struct {
    ElemType elem; // ELEM_UNKNOWN for anything but a tensor
    int rank;
    DeclaredDim *dims;
    bool edited; // the fields above overrule the origin's
    const void *origin;
    Container container; // all zeros for any other type
} Declared;

typedef struct Use {
    Value *value; // NULL for an omitted input
    Node *node;
    struct Use *next, **link;
} Use;

struct Value {
    const char *name; // NULL until written, for a new value
    Graph *graph;
    Node *producer; // NULL for inputs and constants
    Use *uses;
    const Tensor *constant;
    struct Storage *storage; // of a constant, or NULL; see constant.h
    const Tensor *initial;   // the default of an input that the caller may override
    Declared *declared;      // or NULL
    Type type;
    void *scratch; // free for one pass, which must not trust what it finds there
    uint32_t mark; // see model_new_mark
};

typedef struct {
    const char *name;
    AttrKind kind;
    size_t count; // of a list's items, or a string's bytes
    union {
        int64_t i;
        float f;
        const char *s; // NUL-terminated
        const int64_t *ints;
        const float *floats;
        const Tensor *tensor;
        Graph *graph;
        Graph **graphs;
    };                     // the other kinds are only in `origin`
    const char *reference; // in a function: the caller's attribute that gives the value
    const void *origin;
} Attr;

// One per (domain, name, overload) in a model.
typedef struct {
    const char *domain, *name, *overload; // "" for the standard domain, and for no overload
    OpId id;                              // OP_OTHER unless standard or declared
    const OpSchema *declaration;          // for an operator declared in .fuse
} Operator;

struct Node {
    // kind->id if the node fits `schema` in arity, attribute names and attribute kinds, and no attribute is a
    // reference; otherwise OP_OTHER, with no schema. Operand types and attribute values are not checked.
    OpId op;
    // What every walk reads comes first, and together.
    int input_count, output_count, attr_count;
    Node *prev, *next;
    Use *inputs;
    Value **outputs; // NULL for an omitted output
    Graph *graph;    // NULL once removed
    bool queued;     // on the rule engine's worklist
    bool fused;      // made and named by a rule
    int opset;       // of its domain
    uint32_t order;  // never less than that of a node it reads from, in the same graph
    uint32_t mark;
    const Operator *kind;
    const OpSchema *schema;
    Attr *attrs;
    const char *name;    // or NULL
    const Node *part_of; // the node, now removed, that a user's rule took apart to make this one
    const Tag *tags;     // metadata that rules have set, which overrules the origin's
    const Tag *finished; // its keys name the rules that pass over it
    const void *origin;
};

typedef struct {
    const char *name;
    Declared *declared; // or NULL
} Port;

struct Graph {
    Model *model;
    Node *owner;        // the node that holds it as an attribute; NULL for a root
    Function *function; // whose body it is, or NULL
    Node *first, *last; // in topological order; the sink is not among them
    Vec(Value *) inputs;
    Node *sink;
    Port *ports;               // one per input of the sink
    Vec(Value *) initializers; // of a sealed graph, for runtime/io
    const void *origin;
};

typedef struct {
    const char *domain;
    int version;
} OpsetImport;
typedef Vec(OpsetImport) OpsetImports;

struct Function {
    const Operator *kind;
    Graph *body;
    OpsetImports imports;
    Vec(const char *) attr_names; // attributes without a default
    Vec(Attr) defaults;
    const void *origin;
};

// A fact about the model's feeds that a rewrite may rely on.
typedef struct {
    const char *name;
    bool granted, used;
} Premise;

enum { IR_WITH_FUNCTIONS = 8, IR_WITH_DEFAULTS = 9, IR_WITH_METADATA = 10 };

struct Model {
    Arena *arena;
    Graph *graph;
    Vec(Function *) functions;
    int64_t ir_version;
    OpsetImports imports;
    Map operators;
    Vec(const Operator *) declared;              // by id - OP_STANDARD_COUNT
    const Operator *standard[OP_STANDARD_COUNT]; // filled on demand
    Map main_names;                              // of the values that the file's main graph defines
    Map names;                                   // of other values and nodes, for model_fresh_name
    Vec(const char *) notes;                     // for the summary
    Map noted;                                   // the same, by their text
    Vec(Premise) premises;
    const char *cuts;      // the options that cut its outputs, one a line, for the model's metadata; or NULL
    bool omits_value_info; // when it is written
    bool strict;           // an assumption that is not among them is withdrawn too
    uint32_t marks;
    struct Shapes *shapes; // the state of runtime/shape
    struct Source *source; // the state of runtime/io
};

// An empty model with an empty main graph.
Model *model_new(Arena *arena);
const Operator *model_operator(Model *model, const char *domain, const char *name, const char *overload);
const Operator *model_operator_by_id(Model *model, OpId op);
// Call in order of id, before reading a file.
void model_declare_operator(Model *model, const OpSchema *schema);
// Raises the IR version to `version`, if it is lower.
void model_require_ir(Model *model, int version);
// 0 when the domain is not imported.
int imports_version(const OpsetImports *imports, const char *domain);
void imports_set(Model *model, OpsetImports *imports, const char *domain, int version);
// Keeps `name`, uncopied, from being handed out by model_fresh_name. False if it was taken already.
bool model_reserve_name(Model *model, const char *name);
// `base`, with a number after it if that is taken.
const char *model_fresh_name(Model *model, const char *base);
// A number that no `mark` field holds yet, for one traversal to say "seen".
uint32_t model_new_mark(Model *model);
// NULL if the rule set has no assumption of that name.
Premise *model_premise(const Model *model, const char *name);
bool model_grants(const Model *model, const char *assumption);
// The same, and the assumption then counts as used.
bool model_assumes(Model *model, const char *assumption);
// Adds a line to `cuts`.
void model_record_cut(Model *model, const char *option, const char *value);
// Adds a line to the summary, once.
void model_note(Model *model, const char *format, ...) __attribute__((format(printf, 2, 3)));

// A copy whose dimensions may be edited. Takes NULL.
Declared *declared_copy(Arena *arena, const Declared *declared);
// The same with no names for them.
Declared *declared_without_names(Arena *arena, const Declared *declared);

Graph *graph_new(Model *model, Node *owner);
Graph *graph_root(Graph *graph);
bool graph_is_sealed(const Graph *graph);
// The nearest graph, from this one outwards, that is sealed or a root.
Graph *graph_home(Graph *graph);
// Whether `inner` is `graph`, or lies within it.
bool graph_encloses(const Graph *graph, const Graph *inner);
Value *graph_add_input(Graph *graph, const char *name);
// NULL if there is none.
Value *graph_input_named(const Graph *graph, const char *name);
Value *graph_constant(Graph *graph, const Tensor *tensor);
// Makes the sink and `count` empty ports; fill them with node_set_input and by assignment.
void graph_set_output_count(Graph *graph, int count);
// Restores topological order, keeping the present one where it can, and renumbers `order`. Subgraphs are
// sorted too. Returns a node on a cycle, or NULL.
Node *graph_sort(Graph *graph);

// A node with omitted inputs and unnamed outputs, placed ahead of `before`, or last if that is NULL or the
// sink. It is OP_OTHER until node_bind.
Node *node_new(Graph *graph, Node *before, const Operator *kind, int opset, int inputs, int outputs);
// Sets `op` and `schema`; call it after changing a node's operands, attributes or opset. False for OP_OTHER.
bool node_bind(Node *node);
// A bound standard node with one output, ahead of `before`. Attributes are copied.
Node *node_add(Node *before, OpId op, int opset, Value *const *inputs, int input_count, const Attr *attrs,
               int attr_count);
void node_set_input(Node *node, int index, Value *value);
void node_resize_inputs(Node *node, int count);
// Replaces the attribute of that name, or adds it.
void node_set_attr(Node *node, Attr attr);
void node_remove_attr(Node *node, const char *name);
// Moves a node and its outputs to `graph`, ahead of `before` as in node_new.
void node_move(Node *node, Graph *graph, Node *before);
// Unlinks a node and drops its uses, those of its subgraphs included. `next` stays readable.
void node_remove(Node *node);
bool node_is_used(const Node *node);
// Every reader of `old` reads `replacement` instead.
void value_replace(Value *old, Value *replacement);
// The node of `graph` that is, or holds in a subgraph, `node`; NULL if there is none.
Node *node_in_graph(Node *node, const Graph *graph);
Graph *attrs_subgraph(const Node *node, int index);

// The `index`th subgraph over all attributes, or NULL past the last. Every walk asks this of every node.
static inline Graph *node_subgraph(const Node *node, int index) {
    bool may_hold = node->op == OP_OTHER || op_has(node->op, TRAIT_HOLDS_GRAPHS);
    return may_hold ? attrs_subgraph(node, index) : NULL;
}

static inline Value *node_input(const Node *node, int index) {
    return index < node->input_count ? node->inputs[index].value : NULL;
}

static inline Value *node_output(const Node *node, int index) {
    return index < node->output_count ? node->outputs[index] : NULL;
}

// NULL for an output that is omitted or not read.
static inline Use *node_output_uses(const Node *node, int index) {
    return node->outputs[index] ? node->outputs[index]->uses : NULL;
}

// The place of a value among the outputs of its producer, which it must have.
static inline int value_output_index(const Value *value) {
    int index = 0;
    while (value->producer->outputs[index] != value)
        index++;
    return index;
}

// The current node may be removed in the body; the one after it may not.
#define for_each_node(node, graph) for (Node *node = (graph)->first; (node); (node) = (node)->next)
#define for_each_use(use, value) for (Use *use = (value)->uses; (use); (use) = (use)->next)
