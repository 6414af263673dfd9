// Whether an older version of an operator takes the types of a node's operands.
#include "graph/attr.h"
#include "passes/opset_lower.h"
#include "shape/shape.h"

// How far to follow a sequence or an optional back to where it was made.
enum { MAX_TRACED = 1024 };

// The value that has the same type as one which a node, or the owner of a body, only passes on; or NULL.
static Value *passed_from(const Value *value) {
    const Node *node = value->producer, *owner = value->graph->owner;
    for (size_t i = 2; !node && owner && owner->op == OP_Loop && i < value->graph->inputs.count; i++)
        if (value->graph->inputs.items[i] == value)
            return node_input(owner, (int)i);
    switch (node ? node->op : OP_OTHER) {
    case OP_Identity:
    case OP_SequenceErase:
    case OP_SequenceInsert:
        return node_input(node, 0);
    case OP_Loop:
        return node_input(node, value_output_index(value) + 2);
    case OP_If:
        return node_input(node_subgraph(node, 0)->sink, value_output_index(value));
    default:
        return NULL;
    }
}

static Container container_of(Value *value, int budget) {
    if (!value || !budget)
        return (Container){0};
    if (type_of(value)->elem)
        return (Container){.item = type_of(value)->elem};
    if (value->declared && value->declared->container.item)
        return value->declared->container;
    const Node *node = value->producer;
    OpId op = node ? node->op : OP_OTHER;
    if (op == OP_SequenceEmpty)
        return (Container){.sequence = true, .item = (ElemType)node_int(node, "dtype", ELEM_FLOAT)};
    bool makes_sequence = op == OP_SequenceConstruct || op == OP_SplitToSequence;
    if (!makes_sequence && op != OP_Optional && op != OP_OptionalGetElement)
        return container_of(passed_from(value), budget - 1);
    Container inner = container_of(node_input(node, 0), budget - 1);
    return (Container){inner.sequence || makes_sequence, op == OP_Optional, inner.item};
}

// The operator table does not tell one container from another.
static bool takes_container(const OpSchema *schema, const OperandSchema *operand, Container container) {
    if (!(operand->types & ELEM_BIT(ELEM_UNKNOWN)) || container.item >= ELEM_BFLOAT16)
        return false;
    if (schema->op == OP_Identity || schema->op == OP_If || schema->op == OP_Loop)
        return !container.optional || schema->since >= 16;
    bool reads_optional = schema->op == OP_OptionalGetElement || schema->op == OP_OptionalHasElement;
    return !reads_optional || operand != schema->inputs || container.optional || schema->since >= 18;
}

// Inputs and outputs, numbered as one list.
static Value *operand_value(const Node *node, int index) {
    return index < node->input_count ? node_input(node, index) : node_output(node, index - node->input_count);
}

static const OperandSchema *operand_schema(const Node *node, const OpSchema *schema, int index) {
    return index < node->input_count ? schema_input(schema, index)
                                     : schema_output(schema, index - node->input_count);
}

// The first operand that `schema` gives the same type as the one at `index`, and of which it is known if
// `known` is set; `index` itself if there is none.
static int first_of_group(const Node *node, const OpSchema *schema, int index, bool known) {
    int group = operand_schema(node, schema, index)->type_group;
    for (int i = 0; group && i < node->input_count + node->output_count; i++) {
        Value *value = operand_value(node, i);
        if (value && operand_schema(node, schema, i)->type_group == group && (!known || type_of(value)->elem))
            return i;
    }
    return index;
}

static ElemType elem_at(const Node *node, const OpSchema *schema, int index) {
    return type_of(operand_value(node, first_of_group(node, schema, index, true)))->elem;
}

// What is wrong with one operand, or NULL.
static const char *operand_fault(const Node *draft, const OpSchema *original, int index) {
    const OperandSchema *older = operand_schema(draft, draft->schema, index);
    ElemType elem = elem_at(draft, original, index);
    Container container = elem ? (Container){0} : container_of(operand_value(draft, index), MAX_TRACED);
    if (container.item && (container.sequence || container.optional))
        return takes_container(draft->schema, older, container) ? NULL
               : container.optional                             ? "such an optional"
                                                                : "such a sequence";
    elem = elem ? elem : container.item;
    if (elem && !(older->types & ELEM_BIT(elem)))
        return elem_name(elem);
    ElemSet possible = operand_schema(draft, original, index)->types;
    if (!elem && (possible & ~older->types || possible & ELEM_BIT(ELEM_UNKNOWN)))
        return "of a type that is not known";
    int twin = first_of_group(draft, draft->schema, index, false);
    bool alike =
        first_of_group(draft, original, twin, false) == first_of_group(draft, original, index, false) ||
        (elem && elem == elem_at(draft, original, twin));
    return alike ? NULL : "of another type than its fellows";
}

const char *opset_type_obstacle(const Node *draft, const OpSchema *original) {
    for (int i = 0; i < draft->input_count + draft->output_count; i++) {
        const char *fault = operand_value(draft, i) ? operand_fault(draft, original, i) : NULL;
        if (fault)
            return arena_printf(draft->graph->model->arena, "at opset %d its %s '%s' cannot be %s",
                                draft->opset, i < draft->input_count ? "input" : "output",
                                operand_schema(draft, original, i)->name, fault);
    }
    return NULL;
}
