// A set of .fuse files on its way to C. The passes fill it in turn:
//
//   load     files and their imports          declare  stages, domains, operators and rule order
//   resolve  expressions to checked terms     lower    terms to steps over slots
//   share    one decision tree per stage      emit, explain and dot print the result
#pragma once

#include "dsl/ast.h"
#include "ops/schema.h"
#include "support/map.h"

typedef struct File {
    Source *source;
    Decls decls, patterns;
    Map pattern_names;
    Vec(struct File *) imports;
    bool in_library, is_input, loading, ops_resolved;
    int visit;
} File;

typedef Vec(const char *) Strings;
typedef Vec(Source *) Sources;

// ---- Terms: expressions with their names looked up and their patterns inlined

// The letters are those of ops/builtins.inc.
typedef enum {
    SORT_ANY = '*',
    SORT_TENSOR = 't',
    SORT_NUMBER = 'n',
    SORT_TRUTH = 'b',
    SORT_ELEM = 'e',
    SORT_TEXT = 's',
    SORT_LIST = 'l',
    SORT_OPERATOR = 'o'
} Sort;

typedef struct {
    const char *name, *function;
    char result;
    const char *arguments;
} Builtin;

typedef struct {
    const char *name;   // as a rule writes it
    const char *symbol; // of its id in C
    const OpSchema *versions;
    int version_count;
    struct OpDecl *declared;
} Op;
typedef Vec(const Op *) Ops;

typedef struct Term Term;
typedef Vec(Term *) Terms;

typedef struct {
    Span span;
    bool constant;
    Term *elem, *dims; // either may be NULL
} TensorType;

typedef struct Definition Definition;

typedef struct {
    const char *name;
    Span span;
    Sort sort; // of the items, for a list
    bool optional, list, implicit, is_let, adds_nodes;
    bool gathered;   // a list declared as `xs...`, rather than as `ints`
    bool undeclared; // a clause names it only in its pattern
    bool in_repeat;  // local to a pattern inside `...`, so new for each item
    TensorType *type;
    Term *fallback;
    Ops ops; // of an operator variable
    Definition *definition;
    int bindings, reads;
    // Kept by lowering:
    int slot;
    bool reached, certain; // bound on some path so far, and on every path
} Variable;
typedef Vec(Variable *) Variables;

struct Definition {
    Span span;
    Variables names; // NULL for `_`
    Term *value;
    bool lowered, heads_found, has_heads;
    Ops heads;   // see term_heads
    int inlined; // the terms of a `let` that is written out at each use, or 0
    int emitted; // the step for which a `let` was last written
};
typedef Vec(Definition *) Definitions;

typedef struct {
    Definitions definitions;
    Terms guards;
} Block;

typedef enum {
    TERM_WILDCARD,
    TERM_LITERAL,
    TERM_VARIABLE,
    TERM_OP,
    TERM_BUILTIN,
    TERM_WHEN,
    TERM_LIST,
    TERM_REPEAT,
    TERM_EITHER,
    // Only in patterns:
    TERM_NUMBER, // a scalar near args[0]
    TERM_CHAIN,
    TERM_TYPED,
    TERM_SHARED,
    TERM_BLOCK,
} TermKind;

struct Term {
    TermKind kind;
    Span span;
    Sort sort;
    Terms args;
    const char *label;  // as an argument
    const char *code;   // a literal in C
    double number;      // a literal's value, or a TERM_NUMBER's tolerance (negative for the default)
    Variable *variable; // also an operator variable that is called
    bool element;       // the variable is a list, of which `...` takes each item in turn
    Variables lists;    // that a TERM_REPEAT goes through
    Ops ops;            // that a call may be
    bool optional;
    bool open;    // a call in a clause: what it does not mention is free
    bool at_root; // and it is the node that the clause is about
    const Builtin *builtin;
    bool product, divides; // of a chain, and of one of its terms
    Term *coefficient;     // of a chain: a TERM_NUMBER, a scalar variable or NULL
    TensorType *type;
    Block *block;
};

// ---- Steps: what is emitted and explained

typedef enum {
    STEP_CHECK,  // fails unless `code` holds
    STEP_DO,     // runs `code`
    STEP_CHOICE, // a later failure resumes at `label`
    STEP_RESUME, // is such a label
    STEP_LABEL,
    STEP_JUMP,   // to `label`, if `code` is NULL or holds
    STEP_FINISH, // succeeds if `code` holds
} StepForm;

typedef struct {
    StepForm form;
    Span span;
    const char *verb, *text; // for --explain; `verb` is NULL for mere control flow
    const char *prelude, *code;
    const char *only_if; // skips the step when false
    const char *names;
    int label, depth;
} Step;

typedef struct {
    const char *name;
    size_t first, end; // steps
} Section;

// Functions that share slots.
typedef struct {
    Strings slots;
    int variable_count;
    Vec(Step) steps;
    Vec(Section) sections;
} Routine;

// ---- Declarations

typedef struct {
    Span span;
    Variables outputs; // NULL for `_`
    Vec(bool) optional;
    Terms values;
    Term *condition;
} Arm;

enum { IN_EVERY_STAGE = -1, IN_LOWERING = -2 };

typedef struct RuleDecl {
    const Decl *decl;
    File *file;
    const char *name, *symbol;
    int stage, rank;
    bool enabled, always;
    Variables params;
    Block block;
    Definitions roots; // the one that the matcher starts from is first
    Vec(Arm) arms;
    Routine routine;
} RuleDecl;

typedef struct {
    const char *name; // in ONNX files
    int version;
    const char *scope;  // an OpScope, in C
    const char *target; // that owns it, or NULL
} Domain;

typedef struct OpDecl {
    const Decl *decl;
    File *file;
    Op op;
    OpSchema schema;
    Domain domain;
    bool resolved;
    Variables inputs, attrs;
    Vec(TensorType *) results;
    Term *limits;
    Terms body;
    Routine routine;
} OpDecl;

typedef struct {
    const Decl *decl;
    File *file;
    const RuleDecl *rule; // the one above it, or NULL
    Strings also, assumptions;
    const char *target;
    bool changes;
    int opset;
    Variables inputs, expected_inputs;
    Vec(const char *) input_codes; // a TestInput each, in C
    Terms outputs, expected;
    Routine build, expect;
} TestDecl;

typedef struct {
    const char *name; // as --assume takes it, with hyphens
    const Decl *decl; // NULL for one that is only used
    const File *file;
    bool granted;
} AssumptionDecl;

typedef Vec(ElemSet) ElemSets;

// An operator, a kernel or a whole domain that a clause names.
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
    bool lowers;
    TargetDecl *original; // the library's, which this one replaces
    bool replaced;
    Targets bases, portable;
    Vec(ClauseDecl) clauses;
};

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
    Vec(File *) files;
    Map files_by_path;
    int visits, terms;
    Strings stages;
    Vec(AssumptionDecl) assumptions;
    Targets targets; // each after those that it names
    Map target_names, elem_sets;
    Vec(const Domain *) owned_domains;
    Map domains, standard_ops;
    Vec(OpDecl *) ops;     // in order of id
    Vec(RuleDecl *) rules; // highest priority first
    Map rule_names;
    Vec(TestDecl *) tests;
    bool replaces_library_op;
    Branch *trees; // one per stage, from IN_LOWERING
} Program;

Program *program_new(Arena *arena, FILE *errors);
// Each of these is false after reporting errors.
// Unless it is wanted `whole`, the library's files are only there to be imported.
bool load_library(Program *program, const char *folder, bool whole);
// A file, or the .fuse files below a folder.
bool load_path(Program *program, const char *path);
bool load_source(Program *program, Source *source);
// Runs every pass from declare to share.
bool compile(Program *program);

// The passes, and what they share.
void declare_stages(Program *program);
void declare_assumptions(Program *program);
void declare_targets(Program *program);
void declare_ops(Program *program);
void declare_rules(Program *program);
void resolve_all(Program *program);
void find_hidden_rules(Program *program);
void lower_all(Program *program);
void share_all(Program *program);

bool same_question(const Probe *a, const Probe *b);
// The stage that a rule in `file` means by that name.
int find_stage(Program *program, const File *file, const Expr *name);
const char *stage_name(const Program *program, int stage);
const Branch *stage_tree(const Program *program, int stage);
// NULL when there is none. Underscores in the name stand for hyphens.
AssumptionDecl *find_assumption(Program *program, const char *name);
// The same, but using a name declares it.
AssumptionDecl *use_assumption(Program *program, const char *name);
// NULL, reported, when there is none.
const RuleDecl *find_rule(Program *program, const Expr *name);
// NULL when there is none; `suggestion` may be NULL.
const Op *find_op(Program *program, const char *name, Suggestion *suggestion);
// From the file itself, or else the nearest file that it imports.
const Decl *find_pattern(Program *program, File **file, const char *name, Suggestion *suggestion);
// The target that users choose by that name or string; NULL, reported, when there is none.
const TargetDecl *find_target(Program *program, const Expr *name);
// The name of a target or family, in which `_` may stand for any mark. Reports an unknown one.
const char *find_family(Program *program, const char *name, Span span);
bool target_is_hidden(const TargetDecl *target);
// The text of a name or string; anything else is reported.
const char *title_text(Program *program, const Expr *title);
// The domain of a qualified name.
Domain domain_of(Program *program, const char *qualified);
// Fills in the subjects of a clause that is a plain list.
void resolve_listing(Program *program, File *file, ClauseDecl *clause);
// The value of `with name=value`, or NULL.
const Expr *find_option(const Decl *decl, const char *name);
// Reports options other than `known`, which ends with NULL.
void check_options(Program *program, const Decl *decl, const char *const *known);
// Whether an option is given as `yes` rather than `no`; any other value is reported.
bool option_is(Program *program, const Expr *value, const char *yes, const char *no);
// Orders `count` items so that each edge's first comes before its second, otherwise keeping their order.
// Returns an item on a cycle, or -1.
typedef struct {
    int first, second;
} Edge;
typedef Vec(Edge) Edges;
int order_by_edges(Arena *arena, int count, const Edges *edges, int *order);
