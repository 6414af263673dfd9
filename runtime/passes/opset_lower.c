// Restating a node at an older opset. A draft of it goes down through each version of its operator: by a step
// of opset_lower_steps.c, and then by what the two schemas show. The node changes only if the draft arrives.
#include "passes/opset_lower.h"

#include "graph/attr.h"
#include "passes/opset_steps.h"
#include "passes/passes.h"

static const char *drop_new_attributes(Node *draft, const OpSchema *older) {
    for (int i = draft->attr_count; i--;) {
        const Attr *attr = &draft->attrs[i];
        if (schema_attr(older, attr->name))
            continue;
        if (!attr_is_default(draft, attr))
            return arena_printf(arena_of(draft), "its attribute '%s' needs opset %d", attr->name,
                                draft->schema->since);
        node_remove_attr(draft, attr->name);
    }
    return NULL;
}

static const char *move_to_attribute(Node *draft, int index, const OpSchema *older) {
    const char *name = schema_input(draft->schema, index)->name;
    const AttrSchema *attr = schema_attr(older, name);
    Ints ints;
    if (!attr)
        return arena_printf(arena_of(draft), "its input '%s' needs opset %d", name, draft->schema->since);
    if (node_ints(draft, name, &ints) != ARGUMENT_KNOWN || (attr->kind == ATTR_INT && ints.count != 1))
        return arena_printf(arena_of(draft), "its input '%s' must be a constant before opset %d", name,
                            draft->schema->since);
    if (attr->kind == ATTR_INT)
        node_set_attr(draft, attr_of_int(name, ints.items[0]));
    else if (ints.count)
        node_set_attr(draft, attr_of_ints(arena_of(draft), name, ints.items, (size_t)ints.count));
    return NULL;
}

static const char *drop_new_operands(Node *draft, const OpSchema *older) {
    for (; draft->input_count && !schema_input(older, draft->input_count - 1); draft->input_count--) {
        int last = draft->input_count - 1;
        const char *cause = node_input(draft, last) ? move_to_attribute(draft, last, older) : NULL;
        if (cause)
            return cause;
    }
    for (; draft->output_count && !schema_output(older, draft->output_count - 1); draft->output_count--) {
        const Value *output = draft->outputs[draft->output_count - 1];
        if (output && output->uses)
            return arena_printf(arena_of(draft), "its output '%s' needs opset %d",
                                schema_output(draft->schema, draft->output_count - 1)->name,
                                draft->schema->since);
    }
    return NULL;
}

static const char *step_down(Node *draft) {
    int since = draft->schema->since;
    const OpSchema *older = standard_op_at(draft->op, since - 1);
    if (!older || older->deprecated)
        return arena_printf(arena_of(draft), "the operator needs opset %d", since);
    if (since <= OLDEST_LOWERED_OPSET)
        return arena_printf(arena_of(draft), "no conversion is known below opset %d", since);
    LoweringStep step = opset_lowering_step(draft->op, since);
    const char *cause = step ? step(draft) : NULL;
    cause = cause ? cause : drop_new_operands(draft, older);
    cause = cause ? cause : drop_new_attributes(draft, older);
    draft->opset = since - 1;
    if (!cause && !node_bind(draft))
        return arena_printf(arena_of(draft), "it omits what is required before opset %d", since);
    return cause;
}

// Fills `draft` with the node as it would stand at `opset`; returns why it cannot, or NULL.
static const char *make_draft(const Node *node, int opset, Node *draft) {
    *draft = *node;
    if (*node->kind->domain || node->opset <= opset)
        return NULL;
    if (node->opset > NEWEST_OPSET)
        return "its opset is newer than any that is known";
    const OpSchema *version = standard_op_at(node->kind->id, node->opset);
    if (version && version->since > opset) {
        if (!node->schema)
            return "it does not fit its operator's schema, or a function's caller sets its attributes";
        draft->inputs = arena_copy(arena_of(node), node->inputs, (size_t)node->input_count, sizeof(Use));
        draft->attrs = arena_copy(arena_of(node), node->attrs, (size_t)node->attr_count, sizeof(Attr));
    }
    while (draft->schema && draft->schema->since > opset) {
        const char *cause = step_down(draft);
        if (cause)
            return cause;
    }
    draft->opset = opset;
    return draft->schema == node->schema ? NULL : opset_type_obstacle(draft, node->schema);
}

const char *opset_lowering_obstacle(const Node *node, int opset) {
    Node draft;
    return make_draft(node, opset, &draft);
}

bool opset_lower_node(Node *node, int opset) {
    Node draft;
    if (make_draft(node, opset, &draft))
        return false;
    node->opset = draft.opset;
    if (draft.schema == node->schema)
        return true;
    node_resize_inputs(node, draft.input_count);
    for (int i = 0; i < draft.input_count; i++)
        node_set_input(node, i, node_input(&draft, i));
    node->attrs = draft.attrs;
    node->attr_count = draft.attr_count;
    node->output_count = draft.output_count;
    return node_bind(node);
}
