// The body of a function is built for one node, with that node's numbers. Each number carries a formula that
// says how it follows from the attributes and sizes, and in the end the formulas replace the numbers. A
// number that loses its formula on the way stays in the body, which then is right for fewer nodes, but never
// wrong.
#pragma once

#include "match/state.h"

typedef enum { FROM_ATTRIBUTE, FROM_SHAPE, FROM_ARITHMETIC } FormulaKind;

enum { WHOLE = INT32_MIN };

typedef struct {
    FormulaKind kind;
    const AttrSchema *attr;
    Value *tensor;
    int index; // into the attribute's list or the tensor's shape, or WHOLE
    OpId op;
    Item a, b;
    Value *computed; // once it has nodes
} Formula;

// An attribute of a new node, and what it was given.
typedef struct GivenAttr {
    const char *name;
    Item item;
    struct GivenAttr *next;
} GivenAttr;

typedef struct Formulas {
    Arena *arena;
    const Node *call;
    bool with_fixed_sizes; // which otherwise stay plain numbers
    Vec(Formula) all;      // an item's `formula` counts from 1
    Map literals;          // from a value to the item that it was made of
    Map attrs;             // from a node to its list of GivenAttr
} Formulas;

// formulas.c: these return their item or value, which they only mark while a function is being built.
Item trace_argument(State *state, const Node *node, const char *name, Item item);
Item trace_shape(State *state, Value *tensor, Item shape);
Item trace_arithmetic(State *state, OpId op, Item a, Item b, Item result);
Value *trace_literal(State *state, Item item, Value *literal);
void trace_attr(State *state, Node *node, const char *name, Item item);

// formula_nodes.c
// Constant takes plain numbers from 12, and Unsqueeze its axes as an operand from 13.
enum { OPSET_FOR_FORMULAS = 13 };

// Adds nodes ahead of `before`. They are not inferred: only their element types are set.
typedef struct {
    Node *before;
    int opset;
} Cursor;

Value *add_operation(Cursor at, OpId op, ElemType elem, Value *a, Value *b);
// An integer becomes an int64, and a real a double.
Value *add_number(Cursor at, Item number);
Value *add_int_list(Cursor at, int64_t only);
// The function's attribute, as a tensor.
Value *add_attribute(Cursor at, const AttrSchema *attr);
// Puts references and computed values in the place of the body's numbers.
void apply_formulas(Formulas *formulas, Graph *body, int opset);
