// Checks a node against the operator table, so that no later code reads an operand that is not there.
#include "graph/attr.h"

static bool inputs_fit(const Node *node, const OpSchema *schema) {
    for (int i = 0; i < node->input_count; i++) {
        const OperandSchema *operand = schema_input(schema, i);
        if (!operand || (!node->inputs[i].value && operand->arity != OPERAND_OPTIONAL))
            return false;
    }
    return node->input_count >= schema->min_inputs;
}

static bool outputs_fit(const Node *node, const OpSchema *schema) {
    for (int i = 0; i < node->output_count; i++) {
        const OperandSchema *operand = schema_output(schema, i);
        if (!operand || (!node->outputs[i] && operand->arity != OPERAND_OPTIONAL))
            return false;
    }
    return node->output_count >= schema->min_outputs;
}

static bool attrs_fit(const Node *node, const OpSchema *schema) {
    for (int i = 0; i < node->attr_count; i++) {
        const Attr *attr = &node->attrs[i];
        const AttrSchema *known = schema_attr(schema, attr->name);
        if (!known || known->kind != attr->kind || attr->reference || node_attr(node, attr->name) != attr)
            return false;
    }
    for (int i = 0; i < schema->attr_count; i++)
        if (schema->attrs[i].presence == ATTR_REQUIRED && !node_attr(node, schema->attrs[i].name))
            return false;
    return true;
}

static const OpSchema *schema_of(const Node *node) {
    const OpSchema *declared = node->kind->declaration;
    if (declared)
        return node->opset == declared->since ? declared : NULL;
    const OpSchema *schema = standard_op_at(node->kind->id, node->opset);
    return schema && !schema_is_legacy(schema) ? schema : NULL;
}

bool node_bind(Node *node) {
    const OpSchema *schema = schema_of(node);
    bool fits = schema && inputs_fit(node, schema) && outputs_fit(node, schema) && attrs_fit(node, schema);
    node->schema = fits ? schema : NULL;
    node->op = fits ? schema->op : OP_OTHER;
    return fits;
}
