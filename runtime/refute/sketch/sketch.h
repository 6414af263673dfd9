// A sketch is a graph in the shape of a rule's pattern, whose types, sizes and numbers are still unknown.
// The pattern, the rule's conditions and each operator make their demands three times: first on ranks and
// element types, then on sizes and whole attributes, and last on the other numbers. After each pass, what it
// left open is chosen.
#pragma once

#include "refute/example/example.h"
#include "refute/sketch/solver.h"

// NULL when the choices contradict each other; `progress` then says how far they got.
// The graph aims at the rule's arm of that number.
Example *example_of_pattern(Arena *arena, const Brief *brief, Chooser *chooser, int arm, int *progress);

enum { MAX_ITEMS = 2 * MAX_AXES, MAX_REPEATS = 4, HIGHEST_RANK = 6 };

typedef struct {
    Var length;
    Var items[MAX_ITEMS]; // made when first asked for
    enum { OF_INTEGERS, OF_SIZES, OF_REALS } kind;
} List;

typedef struct Step Step;

// A tensor.
typedef struct {
    uint64_t key;
    const char *name;
    Step *maker;
    Var elem;
    List *shape;
    List *items;  // its contents, if an operator reads them as a list
    Var number;   // or as one number
    bool inverse; // it holds the reciprocal of `number`
    bool negated; // or minus that
    Var limit;    // it indexes an axis of this size
    bool constant;
    Contents contents;
    Wire *wire;
} Piece;
typedef Vec(Piece *) Pieces;

// A named argument that a node is given.
typedef struct {
    const char *label;
    const Term *term; // NULL where anything goes
    Var var;          // one of these two is made when it is first asked for
    List *list;
    bool withheld; // it follows from the rest, and is not written
} Given;

// What a variable stands for. It is absent if it has none of these.
typedef struct {
    bool met;
    Piece *piece;
    Var var;
    List *list;
    OpId op;
    int repeats;
} Binding;

// The variables of the rule, or of one node's declared operator.
typedef struct {
    const Outline *outline;
    Binding (*bindings)[MAX_REPEATS + 1]; // by variable: as a whole, and then each item
    uint64_t key;
} Frame;

typedef struct {
    Frame *frame;
    int item; // of the enclosing `...`, from 1; else 0
} Scope;

struct Step {
    uint64_t key;
    OpId op;
    const OpSchema *schema;
    const Term *call; // NULL for a link of a sum or product
    Scope scope;
    Pieces inputs, outputs; // NULL for an omitted one
    Vec(Given) arguments;
    Frame *signature; // of a declared operator
};

// Something that the rule states, apart from its nodes.
typedef struct {
    Scope scope;
    Piece *piece;
    const TypeTerm *type; // of the piece,
    const Term *term;     // or the number in it; without a piece, a condition
} Claim;

typedef struct {
    Var a, b, result;
} Broadcast;

typedef struct {
    uint64_t key;
    List *list;
} Run;

typedef enum { PASS_RANKS, PASS_SIZES, PASS_NUMBERS } Pass;

typedef struct {
    Solver solver;
    Arena *arena;
    const Brief *brief;
    Chooser *chooser;
    Scope scope;
    int arm; // that the graph aims at
    int opset;
    Pass pass;
    bool may_be_empty;
    bool reads_elements; // a condition does, by all() or any()
    int terms_computed;
    Pieces pieces, outputs;
    Vec(Step *) steps;
    Step *step; // that is making its demands
    Vec(Claim) claims;
    Vec(Broadcast) broadcasts;
    Vec(Var) quotients;      // of the `%` in conditions, which are chosen ahead of the sizes
    Vec(Run) runs;           // the `...` of types
    Vec(const char *) texts; // a string is known by its place here
} Sketch;

// pieces.c
void give_up(Sketch *s);
Piece *new_piece(Sketch *s, uint64_t key, const char *name);
Piece *new_scalar(Sketch *s, uint64_t key, Var number);
Step *new_step(Sketch *s, uint64_t key, OpId op, Pieces inputs, int outputs);
Frame *new_frame(Arena *arena, const Outline *outline, uint64_t key);
Binding *binding_of(Scope scope, const Variable *variable, bool element);
uint64_t key_of(Scope scope, const Term *term);
Var var_of_text(Sketch *s, const char *text);
Var new_size(Sketch *s);
List *new_list(Sketch *s, int kind);
// The value of what is decided already, as an int.
int known(Sketch *s, Var var);
int length_of(Sketch *s, const List *list);
// A negative index counts from the end.
Var item_of(Sketch *s, List *list, int index);
// Without its first and last few items.
List *part_of(Sketch *s, List *list, int first, int last);
void demand_length(Sketch *s, List *list, int least, int most);
void demand_same_lists(Sketch *s, List *a, List *b);

// structure.c
void draw_structure(Sketch *s);
Piece *draw_term(Sketch *s, Scope scope, const Term *term, bool may_be_absent);
// The items of `term...`, or else the term alone.
void draw_each(Sketch *s, Scope scope, const Term *term, bool may_be_absent, Pieces *pieces);
// chain.c
Piece *draw_chain(Sketch *s, Scope scope, const Term *chain);

// forms.c: what a term stands for, in unknowns.
typedef struct {
    enum { FORM_UNKNOWN, FORM_ABSENT, FORM_NUMBER, FORM_ELEM, FORM_TEXT, FORM_LIST, FORM_TENSOR } kind;
    Var var;
    List *list;
    Piece *piece;
} Form;

typedef enum {
    READ_ONLY,    // nothing is demanded, so what is not decided is unknown
    READ_RELATED, // arithmetic on whole numbers gives new unknowns
    READ_WHOLE,   // and so does division, which must come out even
} Reading;

Form form_of(Sketch *s, Scope scope, const Term *term, Reading reading);
// functions.c
Form form_of_call(Sketch *s, Scope scope, const Term *call, Reading reading);
ElemType known_elem(Sketch *s, Var var);

// conditions.c
typedef enum { NO, YES, PERHAPS } Truth;
// What a name made by `let` stands for; any other term itself.
const Term *unfolded(const Term *term);
bool is_quantifier(const Term *term);
Truth truth_of(Sketch *s, Scope scope, const Term *term);
void demand_truth(Sketch *s, Scope scope, const Term *term, bool wanted);
void demand_claim(Sketch *s, const Claim *claim);
void demand_type(Sketch *s, Scope scope, Piece *piece, const TypeTerm *type);

// arguments.c
void choose_opset(Sketch *s);
void draw_arguments(Sketch *s, Step *step);
// What the pattern says of its tensors' types and numbers, and of each node's arguments.
void demand_pattern(Sketch *s);
// These are about `s->step`.
Piece *input(Sketch *s, int index);
Piece *named_input(Sketch *s, const char *name);
Piece *output(Sketch *s, int index);
// An attribute or an operand's contents; NULL if it is not given.
List *list_argument(Sketch *s, const char *label, int kind);
// Its default, or else `fallback`, if it is not given.
Var number_argument(Sketch *s, const char *label, double fallback);
// These decide it too. An axis is returned counted from the front.
int integer_argument(Sketch *s, const char *label, int fallback);
const char *word_argument(Sketch *s, const char *label, const char *fallback);
int axis_argument(Sketch *s, int rank, int fallback);
// Decides on distinct axes, and returns a bit for each.
unsigned decide_axes(Sketch *s, List *axes, int rank);
// The rank that a node's `axis` or `axes` count in; 0 if the label is another.
Var rank_for_axes(const Step *step, const char *label);

// numbers.c: chooses the numbers that are not whole.
void decide_numbers(Sketch *s);

// operators.c
void demand_operator(Sketch *s);
void demand_broadcast(Sketch *s, List *a, List *b, List *result);
// `a` broadcasts to `result` without changing it.
void demand_covered(Sketch *s, List *a, List *result);
// A tensor of one number for each channel, unless it is NULL.
void demand_vector(Sketch *s, Piece *piece, Var length);
void demand_rank(Sketch *s, Piece *piece, int least, int most);
Var dim(Sketch *s, Piece *piece, int axis);
int rank_of(Sketch *s, const Piece *piece);
bool is_sized(const Sketch *s);
// The demands of each family; false for an operator of another.
bool demand_layout(Sketch *s);
bool demand_indexing(Sketch *s);
bool demand_algebra(Sketch *s);
bool demand_window(Sketch *s);
bool demand_rare(Sketch *s);
void demand_quantizers(Sketch *s, const char *weights, Var channels);
// declared.c
void draw_signature(Sketch *s, Step *step);
void demand_signature(Sketch *s);
// For operands of which nothing is known: shapes like those of the first operand or the result.
void guess_shape(Sketch *s, Piece *piece);

// contents.c
// The tensors whose elements a test reads are constants.
void demand_constants(Sketch *s, Scope scope, const Term *term, int depth);
void fit_constants(Sketch *s, Example *example);
// formula.c: NULL if it cannot be computed.
const Tensor *formula_value(Sketch *s, Scope scope, const Term *term);

// finish.c
Example *finish_sketch(Sketch *s);
