// Routines: terms as a flat list of steps over numbered slots. A rule starts with its root node in slot 0.
//
// A step that checks something may fail. That undoes what was written since the latest choice, and resumes
// at the choice's label. Steps point to the terms that they come from, and say nothing of how to run them.
#pragma once

#include "compiler/ir/term.h"

enum { ROOT_SLOT = 0 };

typedef enum {
    PLACE_SLOT,
    PLACE_GATHERED,    // the same, holding the list that a loop has collected
    PLACE_COEFFICIENT, // the same, or `index` if that is absent
    // Of the node in the slot:
    PLACE_OPERAND,  // counted from the end if `index` is negative
    PLACE_SWAPPED,  // operand `index` of two, or the other if the slot `order` is set
    PLACE_OPERANDS, // from `index`, less the last `but`
    PLACE_RESULT,
    PLACE_RESULTS,
    PLACE_ARGUMENT, // the attribute or operand `name`
    // Of the tensor:
    PLACE_ELEM,
    PLACE_SHAPE,
    // Of the list:
    PLACE_ITEM,  // counted from the end if `index` is negative
    PLACE_ITEMS, // from `index`, less the last `but`
} PlaceKind;

// What a step reads: a slot, or a part of what it holds.
typedef struct {
    PlaceKind kind;
    int slot, index, but, order;
    const char *name;
    bool any_length; // of PLACE_OPERANDS: no limit holds
} Place;

// Part of matching a type or an argument: a variable takes a place's contents, or a list is taken apart.
typedef struct {
    int slot;
    Place from;
    const Variable *variable; // NULL for a list of `length` items, or at least so many if it is `open`
    int length;
    bool open;
} Binding;

typedef enum {
    // Control
    STEP_LABEL,
    STEP_JUMP,
    STEP_IF_MET, // jumps unless `from` is present
    STEP_EACH,   // moves the next item of `from` to `slot` and clears the slots up to `count`; or jumps

    // Choices, which leave `label` for a later failure to resume at
    STEP_TRY_ARM,
    STEP_EITHER_ORDER, // of the operands of `subject`
    STEP_WITH,         // the optional call `term`
    STEP_BRANCH,       // `subject` is `term`, which is alternative number `count`; the last has no label
    STEP_RESUME,       // is such a label
    STEP_WITHOUT,      // is the label of a STEP_WITH: `slot` is `subject` itself

    // Actions
    STEP_COPY,         // `from` to `slot`
    STEP_ROOT,         // the same, for the value at which a rule starts
    STEP_OPERAND,      // the same, for an operand
    STEP_SWAP,         // sets `slot`, for PLACE_SWAPPED, if the node `from` commutes
    STEP_NEXT_READING, // the next solution in `from` to `count` slots from `slot`, with a choice for the rest
    STEP_NEXT_READER,  // the same, after STEP_SEARCH
    STEP_COLLECT,      // appends `from` to the list in `slot`
    STEP_STRUCTURE_DONE,
    STEP_OUTPUT_TYPE, // output `count` of a declared operator has `type`, which may be NULL

    // Checks of structure
    STEP_NODE,      // the root, which goes to `slot`, is the operator of `term`
    STEP_PRODUCER,  // `from` is made by the call `term`, of `count` outputs if not 0; the node goes to `slot`
    STEP_GIVEN,     // the operand `from` is present
    STEP_ABSENT,    // or is not
    STEP_MATCHED,   // `variable`, in `slot`, is present
    STEP_BIND,      // `variable`, in `slot`, takes `from` or holds the same already
    STEP_SAME,      // likewise, where it is sure to be bound. With a call `term`, attributes must agree
    STEP_OMITTED,   // the operator variable in `slot` is absent
    STEP_ARITY,     // the node `from` has `count` operands
    STEP_MIN_ARITY, // the operands `from` are not empty, so the node has at least `count`
    STEP_CHAIN,     // the ways to read `from` as the chain `term` go to `slot`
    STEP_SEARCH,    // the values of `ops` within `count` nodes below `variable`, in `from`, go to `slot`
    STEP_DISTINCT,  // `from` and `subject` come from different nodes

    // Checks of attributes, constants, types and conditions
    STEP_DEFAULTS,       // what the call `term` does not mention of the node `from` holds its default
    STEP_ARGUMENT_PARTS, // the `bindings` of the argument `term` of `subject`
    STEP_ARGUMENT,       // the argument `from` is `term`
    STEP_TYPE_PARTS,     // the `bindings` of `type`
    STEP_PART,        // `from`, a part of `type` or else of an argument, is `term` or one of its alternatives
    STEP_CONSTANT,    // `from` is a constant
    STEP_SCALAR,      // `from` is a scalar, which the variable `term` takes in `slot`
    STEP_NUMBER,      // `from` is the TERM_NUMBER `term`
    STEP_GUARD,       // `term` is proved
    STEP_NOT_REFUTED, // `term` is not proved false
    STEP_HAS_OUTPUT,  // `variable`, in `slot`, which an arm replaces, was matched
    // The steps so far have matched one root of a list. Finds the rest, among the `ops` within `count` nodes
    // below `from`, and fills the lists in `bindings`. All else that it mentions is the same for each.
    STEP_GATHER,

    // Ends
    STEP_ARM,    // makes the rewrite `arm`, number `count`, if that is legal
    STEP_RETURN, // builds `values`
    STEP_SUCCEED,
} StepKind;

// A step may apply only when the branch that filled a slot was taken.
typedef struct {
    enum { GATE_OPEN, GATE_IF_PRESENT, GATE_IF_BOUND } kind;
    int slot;
} Gate;

// Where a variable is while a step runs. Inside a loop, a list's variable stands for one of its items.
typedef struct {
    const Variable *variable;
    int slot;
} Mention;
typedef Vec(Mention) Mentions;

typedef struct {
    StepKind kind;
    Span span;
    int depth; // in choices and loops
    Gate gate;
    int slot, label, count;
    int subject; // the slot by which people know what is examined
    Place from;
    bool shared; // the nodes that it finds may have other readers
    const Term *term;
    const Terms *values;
    const TensorType *type;
    const Variable *variable;
    const Arm *arm;
    Ops ops;
    Vec(Binding) bindings;
    Mentions mentions; // every variable that it reads or binds, but those made by `let`
} Step;

typedef enum { SECTION_MAIN, SECTION_LIMITS, SECTION_BODY } SectionKind;

// An entry point. A declared operator has its signature, and may have limits and a body over the same slots.
typedef struct {
    SectionKind kind;
    size_t first, end; // steps
} Section;

typedef struct {
    Vec(const char *) slots; // their names, or NULL
    int variable_count;      // the root and the parameters come first
    Vec(Step) steps;
    Vec(Section) sections;
} Routine;

static inline bool step_can_fail(StepKind kind) {
    return kind >= STEP_NODE && kind != STEP_SUCCEED;
}

static inline bool step_ends_routine(StepKind kind) {
    return kind >= STEP_ARM;
}
