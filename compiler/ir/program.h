// A set of .fuse files, as the passes fill it in. load/compile.c runs them in order.
#pragma once

#include "compiler/ir/routine.h"
#include "support/map.h"

typedef Vec(const char *) Strings;
typedef Vec(Source *) Sources;

void add_once(Arena *arena, Strings *strings, const char *string);

typedef struct File File;
typedef Vec(File *) Files;

typedef struct {
    Span name;
    File *file;
} Import;

struct File {
    Source *source;
    Decls decls, patterns;
    Map pattern_names;
    Vec(Import) imports; // those that could be loaded
    Files visible;       // remembered by visible_files
    bool in_library, is_input, loading, ops_resolved;
    bool adapted; // it is the library's, but uses an operator that a user has replaced, or has a renamed rule
    int visit;
};

// ---- Rules and operators

enum { IN_EVERY_STAGE = -1, IN_LOWERING = -2 };

typedef struct RuleDecl {
    const Decl *decl;
    File *file;
    const char *name;
    struct RuleDecl *standard;    // the library's of this name, if that stays under another
    const struct RuleDecl *whole; // of which it is a further case, or NULL
    int stage, rank;
    bool enabled, always;
    bool once; // it has `repeat=off`
    bool reads_version;
    bool searched; // by `fusec refute`
    bool dropped;  // it is the library's, and is replaced or does not fit what a user has replaced
    Variables params;
    Block block;
    Definitions roots; // the one that the matcher starts from is first
    Vec(Arm) arms;
    Routine routine;
} RuleDecl;

typedef struct {
    const char *name; // in ONNX files
    int version;
    const char *target; // the target or family that owns it, or NULL
    bool internal;
} Domain;

typedef struct OpDecl {
    const Decl *decl;
    File *file;
    Op op;
    OpSchema schema;
    Domain domain;
    const struct OpDecl *original; // the library's, which this one replaces
    bool resolved, elementwise;
    bool broken; // it is internal, and its body does not fit what a user has replaced
    int visit;
    Variables inputs, attrs;
    Vec(TensorType *) results;
    Term *limits;
    Terms body;
    Ops uses; // the declared operators in its body
    Routine routine;
} OpDecl;

typedef struct {
    const char *name; // as --assume takes it, with hyphens
    const Decl *decl; // NULL for one that is only used
    const File *file;
    bool granted;
} AssumptionDecl;

// ---- Targets

typedef Vec(ElemSet) ElemSets;

// An operator, a kernel or a whole domain that a clause is about.
typedef struct {
    Span span;
    OpId standard;             // or OP_OTHER
    const char *domain, *name; // no name stands for the whole domain
    int since, before;
    ElemSets inputs, outputs;
} Subject;

typedef struct {
    const Clause *syntax;
    Vec(Subject) subjects;
    Term *pattern; // NULL for a plain list
    Variables params, outputs;
    Terms conditions;
    Routine routine;
} ClauseDecl;

typedef struct TargetDecl TargetDecl;
typedef Vec(TargetDecl *) Targets;

struct TargetDecl {
    const Decl *decl;
    File *file;
    const char *name, *family, *runtime, *release;
    int opset, ir, rank, visit;
    bool lowers, replaced;
    TargetDecl *original; // the library's, which this one replaces
    Targets bases, portable;
    Vec(ClauseDecl) clauses;
};

// ---- Tests

typedef struct {
    const Variable *variable; // its type has one element type, and sizes that are integers or variables
    double low, high;         // the range of its contents; the default if equal
    Vec(double) data;         // or the contents themselves
    Vec(int) sizes;           // what an option says of each named size, or -1
} TestInput;

typedef struct {
    const Decl *decl;
    File *file;
    const RuleDecl *rule; // the one above it, or NULL
    Strings also, assumptions, withdrawn;
    const TargetDecl *target;
    bool changes;
    const char *reason; // why it does not, or NULL
    int opset;
    Vec(TestInput) inputs;
    Variables params, expected_params;
    Terms outputs, expected;
    Routine build, expect;
} TestDecl;

// ---- Decision trees

typedef enum { PROBE_ROOT, PROBE_OPERAND, PROBE_TERM, PROBE_NUMBER, PROBE_COEFFICIENT } ProbeKind;

// A question about the node `depth` levels down, and the answer that leads on.
typedef struct {
    ProbeKind kind;
    int depth, index; // an operand, or whether the chain is a product
    const Op *op;
    double number;
} Probe;

typedef struct Branch {
    Probe probe;
    Vec(struct Branch *) children; // those that ask one question are adjacent
    Vec(const RuleDecl *) rules;
} Branch;

typedef struct {
    Arena *arena;
    Diagnostics diagnostics;
    Strings search_path;
    Sources library; // whether loaded or not
    Files files;
    Map files_by_path;
    // Only part of the library is loaded, or a user has replaced one of its operators.
    bool library_altered;
    int visits, terms, ids;
    Strings stages;
    Vec(AssumptionDecl) assumptions;
    Targets targets; // each after those that it names
    Map target_names, elem_sets;
    Map library_domains, own_domains; // by prefix
    Vec(const Domain *) owned_domains;
    Op standard_ops[OP_STANDARD_COUNT];
    Vec(OpDecl *) ops;     // in order of id
    Vec(RuleDecl *) rules; // highest priority first
    Map rule_names;
    Vec(TestDecl *) tests;
    Branch *trees; // one for each stage, from IN_LOWERING
} Program;

Program *program_new(Arena *arena, FILE *errors);

// The file and all that it imports, directly or not, the nearest first. Only for when loading is over.
Files visible_files(Program *program, File *file);
bool file_declares(const File *file, DeclKind kind);

const char *stage_name(const Program *program, int stage);
Branch *stage_tree(const Program *program, int stage);
bool same_question(const Probe *a, const Probe *b);
// Whether `other` is the rule itself, or one of its cases.
bool rule_includes(const RuleDecl *rule, const RuleDecl *other);
bool target_is_hidden(const TargetDecl *target);
// Closes the gaps that dropped rules leave, and sets each rule's rank.
void number_rules(Program *program);

// The library compiles by itself, so when it is altered, a part of it that has errors is dropped in silence.
// Between these two calls errors in `file` are so treated; the second says whether to keep that part.
int begin_attempt(Program *program, const File *file);
bool end_attempt(Program *program, int attempt);
