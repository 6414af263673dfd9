// The operator table: every version of every standard operator, for the compiler and the runtime alike.
#pragma once

#include <stddef.h>

#include "ops/elem.h"

// Standard operators have fixed ids. Operators declared in .fuse files follow from OP_STANDARD_COUNT.
typedef int OpId;
enum {
    OP_OTHER,  // one we cannot vouch for: unknown, too new, or malformed
    OP_RETURN, // reads a graph's outputs
#define OP(name) OP_##name,
#include "ops/standard_names.inc"
#undef OP
    OP_STANDARD_COUNT
};

// Numbered as in ONNX's AttributeProto.AttributeType.
typedef enum {
    ATTR_UNDEFINED,
    ATTR_FLOAT,
    ATTR_INT,
    ATTR_STRING,
    ATTR_TENSOR,
    ATTR_GRAPH,
    ATTR_FLOATS,
    ATTR_INTS,
    ATTR_STRINGS,
    ATTR_TENSORS,
    ATTR_GRAPHS,
    ATTR_SPARSE_TENSOR,
    ATTR_SPARSE_TENSORS,
    ATTR_TYPE_PROTO,
    ATTR_TYPE_PROTOS
} AttrKind;

typedef enum { OPERAND_REQUIRED, OPERAND_OPTIONAL, OPERAND_VARIADIC } OperandArity;
typedef enum { ATTR_REQUIRED, ATTR_OPTIONAL, ATTR_DEFAULTED } AttrPresence;

typedef struct {
    const char *name;
    OperandArity arity;
    int type_group; // operands of one nonzero group have one element type
    ElemSet types;
} OperandSchema;

typedef struct {
    const char *name;
    AttrKind kind;
    AttrPresence presence;
    double number;    // the default of an int or float
    const char *text; // the default of a string
} AttrSchema;

typedef struct {
    OpId op;
    const char *domain, *name;
    int since;
    bool deprecated;
    int min_inputs, min_outputs;
    const OperandSchema *inputs;
    int input_count;
    const OperandSchema *outputs;
    int output_count;
    const AttrSchema *attrs;
    int attr_count;
} OpSchema;

extern const int NEWEST_OPSET; // the last one that the table covers

enum { NEWEST_IR_VERSION = 14 };

// The IR version that was published with an opset.
int opset_ir_version(int opset);

// OP_OTHER when there is no standard operator of that name.
OpId standard_op_named(const char *name);
const char *standard_op_name(OpId op);
// All versions of a standard operator, oldest first.
const OpSchema *standard_op_versions(OpId op, int *count);
// The version in force at `opset`; NULL before the first and past NEWEST_OPSET.
const OpSchema *standard_op_at(OpId op, int opset);

// Before opset 7 elementwise operators broadcast by rules of their own, which nothing here implements.
bool schema_is_legacy(const OpSchema *schema);
bool is_list_attr(const AttrSchema *attr);
const AttrSchema *schema_attr(const OpSchema *schema, const char *name);
// The position of a named input, or -1.
int schema_input_index(const OpSchema *schema, const char *name);
// What may stand at a position, with a variadic last operand repeated; NULL past the end.
const OperandSchema *schema_input(const OpSchema *schema, int index);
const OperandSchema *schema_output(const OpSchema *schema, int index);

// Whether an argument of this name holds axes; an element type.
bool names_axes(const char *argument);
bool names_elem(const char *argument);
