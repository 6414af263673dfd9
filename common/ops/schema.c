#include "ops/schema.h"

#include <stdlib.h>

#include "support/text.h"

#define LIST(T, ...) (const T[]){__VA_ARGS__}, (int)COUNT_OF(((const T[]){__VA_ARGS__}))
#define OPERANDS(...) LIST(OperandSchema, __VA_ARGS__)
#define ATTRS(...) LIST(AttrSchema, __VA_ARGS__)
#define NONE NULL, 0
#define VERSION(name, ...)                                                                                   \
    { OP_##name, "", #name, __VA_ARGS__ }
#define ONE(name, group, types)                                                                              \
    { #name, OPERAND_REQUIRED, group, types }
#define MAYBE(name, group, types)                                                                            \
    { #name, OPERAND_OPTIONAL, group, types }
#define MANY(name, group, types)                                                                             \
    { #name, OPERAND_VARIADIC, group, types }
#define NEEDS(name, kind)                                                                                    \
    { #name, ATTR_##kind, ATTR_REQUIRED, 0, NULL }
#define TAKES(name, kind)                                                                                    \
    { #name, ATTR_##kind, ATTR_OPTIONAL, 0, NULL }
#define NUMBER(name, kind, value)                                                                            \
    { #name, ATTR_##kind, ATTR_DEFAULTED, value, NULL }
#define WORD(name, value)                                                                                    \
    { #name, ATTR_STRING, ATTR_DEFAULTED, 0, value }

#include "ops/standard_versions.inc"

typedef struct {
    const char *name;
    const OpSchema *versions;
    int count;
} Entry;

enum { FIRST_STANDARD = OP_RETURN + 1 };

// Sorted by name.
static const Entry ENTRIES[] = {
#define OP(name) {#name, name##_versions, COUNT_OF(name##_versions)},
#include "ops/standard_names.inc"
#undef OP
};

int opset_ir_version(int opset) {
    static const int FIRST_OPSETS[NEWEST_IR_VERSION + 1] = {[4] = 9, 10, 11, 12, 15, 19, 21, 23, 24, 25, 28};
    int version = NEWEST_IR_VERSION;
    while (version > 3 && FIRST_OPSETS[version] > opset)
        version--;
    return version;
}

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const Entry *)entry)->name);
}

OpId standard_op_named(const char *name) {
    const Entry *entry = bsearch(name, ENTRIES, COUNT_OF(ENTRIES), sizeof *entry, compare_name);
    return entry ? (OpId)(entry - ENTRIES) + FIRST_STANDARD : OP_OTHER;
}

const OpSchema *standard_op_versions(OpId op, int *count) {
    bool standard = op >= FIRST_STANDARD && op < OP_STANDARD_COUNT;
    *count = standard ? ENTRIES[op - FIRST_STANDARD].count : 0;
    return standard ? ENTRIES[op - FIRST_STANDARD].versions : NULL;
}

const char *standard_op_name(OpId op) {
    int count;
    const OpSchema *versions = standard_op_versions(op, &count);
    return versions ? versions->name : NULL;
}

const OpSchema *standard_op_at(OpId op, int opset) {
    int count;
    const OpSchema *versions = standard_op_versions(op, &count);
    while (count && versions[count - 1].since > opset)
        count--;
    return count && opset <= NEWEST_OPSET ? &versions[count - 1] : NULL;
}

const AttrSchema *schema_attr(const OpSchema *schema, const char *name) {
    for (int i = 0; i < schema->attr_count; i++)
        if (text_equal(schema->attrs[i].name, name))
            return &schema->attrs[i];
    return NULL;
}

bool is_list_attr(const AttrSchema *attr) {
    return attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS;
}

bool schema_is_legacy(const OpSchema *schema) {
    return schema->op < OP_STANDARD_COUNT && schema->since < 7 &&
           (schema_attr(schema, "broadcast") || schema_attr(schema, "consumed_inputs"));
}

int schema_input_index(const OpSchema *schema, const char *name) {
    for (int i = 0; i < schema->input_count; i++)
        if (text_equal(schema->inputs[i].name, name))
            return i;
    return -1;
}

static const OperandSchema *operand_at(const OperandSchema *operands, int count, int index) {
    if (index < count)
        return &operands[index];
    return count && operands[count - 1].arity == OPERAND_VARIADIC ? &operands[count - 1] : NULL;
}

const OperandSchema *schema_input(const OpSchema *schema, int index) {
    return operand_at(schema->inputs, schema->input_count, index);
}

const OperandSchema *schema_output(const OpSchema *schema, int index) {
    return operand_at(schema->outputs, schema->output_count, index);
}

bool names_axes(const char *argument) {
    return text_equal(argument, "axis") || text_equal(argument, "axes");
}

bool names_elem(const char *argument) {
    static const char *const NAMES[] = {"to",         "dtype",     "output_dtype",     "output_datatype",
                                        "stash_type", "precision", "softmax_precision"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (text_equal(argument, NAMES[i]))
            return true;
    return false;
}
