// Adds a replacement's nodes ahead of the root, each at the oldest opset that can say it.
// They are removed again unless the rewrite is committed.
#include "graph/attr.h"
#include "match/functions/formulas.h"
#include "match/state.h"

enum { DEFAULT_OPSET = 13, FIRST_OPSET_WITH_ALL_BROADCASTING = 8, FIRST_OPSET_WITH_NEGATIVE_AXES = 11 };

int model_opset(const Model *model) {
    int opset = imports_version(&model->imports, "");
    return opset ? opset : DEFAULT_OPSET;
}

Item unbuilt_because(State *state, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!state->plan.failure)
        state->plan.failure = arena_vprintf(state->scratch, format, args);
    va_end(args);
    return UNKNOWN;
}

// A call's arguments, sorted into the places that one version of the operator has for them.
typedef struct {
    const OpSchema *schema;
    int opset;
    Vec(Item) operands;
    Vec(Argument) attrs;
} Call;

static void set_operand(State *state, Call *call, int index, Item item) {
    while (call->operands.count <= (size_t)index)
        vec_push(state->scratch, &call->operands, ABSENT);
    call->operands.items[index] = item;
}

static bool is_default(Item item, const char *name, OpId op) {
    const AttrSchema *newest =
        op < OP_STANDARD_COUNT ? schema_attr(standard_op_at(op, NEWEST_OPSET), name) : NULL;
    return newest && newest->presence == ATTR_DEFAULTED && item_is_number(item) &&
           item_real(item) == newest->number;
}

static bool place_named(State *state, Call *call, Argument argument) {
    int input = schema_input_index(call->schema, argument.label);
    if (input >= 0)
        set_operand(state, call, input, argument.item);
    else if (schema_attr(call->schema, argument.label))
        vec_push(state->scratch, &call->attrs, argument);
    else // an attribute from a later version, which changes nothing at its default
        return is_default(argument.item, argument.label, call->schema->op);
    return input >= 0 || is_true(fuse_static(&state->head, &argument.item));
}

// An absent item keeps the place of an optional operand. A variadic list closes up instead.
static bool takes_place(const Call *call, int position, Item item) {
    const OperandSchema *operand = schema_input(call->schema, position);
    return is_present(item) || !operand || operand->arity != OPERAND_VARIADIC;
}

static bool place_arguments(State *state, Call *call, const Argument *arguments, int count) {
    call->operands.count = call->attrs.count = 0;
    int position = 0;
    for (const Argument *argument = arguments; count--; argument++) {
        Item item = argument->item;
        if (argument->label && !is_present(item) && item.formula &&
            schema_attr(call->schema, argument->label))
            vec_push(state->scratch, &call->attrs, *argument);
        if (argument->label && is_present(item) && !place_named(state, call, *argument))
            return false;
        for (int i = 0; !argument->label && i < (argument->spread ? item.count : 1); i++) {
            Item operand = argument->spread ? item.items[i] : item;
            if (takes_place(call, position, operand))
                set_operand(state, call, position++, operand);
        }
    }
    while (call->operands.count && !is_present(vec_last(&call->operands)))
        call->operands.count--;
    return true;
}

// The element type of the tensors among the operands of one group.
static ElemType group_elem(const Call *call, int group) {
    for (size_t i = 0; group && i < call->operands.count; i++) {
        Item item = call->operands.items[i];
        if (item.kind == ITEM_VALUE && schema_input(call->schema, (int)i)->type_group == group)
            return type_of(item.value)->elem;
    }
    return ELEM_UNKNOWN;
}

static bool types_are_allowed(const Call *call) {
    if (call->operands.count && !schema_input(call->schema, (int)call->operands.count - 1))
        return false;
    for (size_t i = 0; i < call->operands.count; i++) {
        const OperandSchema *operand = schema_input(call->schema, (int)i);
        Item item = call->operands.items[i];
        ElemType elem = item.kind == ITEM_VALUE ? type_of(item.value)->elem : ELEM_UNKNOWN;
        ElemType shared = group_elem(call, operand->type_group);
        if (elem && (elem >= ELEM_COUNT || !(operand->types & ELEM_BIT(elem)) || (shared && shared != elem)))
            return false;
    }
    return true;
}

// Up to opset 6 operands broadcast only on request, and those of Max and its like not before opset 8.
static bool shapes_are_allowed(State *state, const Call *call) {
    OpId op = call->schema->op;
    bool is_variadic = op == OP_Max || op == OP_Min || op == OP_Sum || op == OP_Mean;
    if (op >= OP_STANDARD_COUNT || call->schema->since >= FIRST_OPSET_WITH_ALL_BROADCASTING ||
        !(is_variadic || schema_attr(call->schema, "broadcast")))
        return true;
    vec_each(attr, &call->attrs)
        if (text_equal(attr->label, "broadcast"))
            return true;
    Match *m = &state->head;
    const Item *first = call->operands.items;
    vec_each(item, &call->operands)
        if (item->kind != ITEM_VALUE || !is_true(CALL(equal, CALL(shape, *first), CALL(shape, *item))))
            return false;
    return true;
}

static bool choose_version(State *state, Call *call, OpId op, const Argument *arguments, int count) {
    const DeclaredOp *declared = declared_op(state->engine, op);
    int last = declared ? declared->schema.since : NEWEST_OPSET;
    for (; call->opset <= last; call->opset++) {
        const OpSchema *schema = declared ? &declared->schema : standard_op_at(op, call->opset);
        if (!schema || schema == call->schema || schema->deprecated)
            continue;
        call->schema = schema;
        if (place_arguments(state, call, arguments, count) && types_are_allowed(call) &&
            shapes_are_allowed(state, call))
            return true;
    }
    return false;
}

static ElemType literal_elem(const Call *call, int index) {
    const OperandSchema *operand = schema_input(call->schema, index);
    Item first = call->operands.items[0], item = call->operands.items[index];
    for (size_t i = 0; operand->type_group && i < call->operands.count; i++)
        if (call->operands.items[i].kind == ITEM_VALUE &&
            schema_input(call->schema, (int)i)->type_group == operand->type_group)
            return group_elem(call, operand->type_group);
    ElemType like_first = first.kind == ITEM_VALUE ? type_of(first.value)->elem : ELEM_UNKNOWN;
    ElemType real = call->schema->op == OP_Cast ? ELEM_DOUBLE : ELEM_FLOAT;
    ElemType preferred[] = {elem_is_float(like_first) ? like_first : ELEM_UNKNOWN,
                            literal_is_whole(item) ? ELEM_INT64 : real, ELEM_FLOAT, ELEM_INT32, ELEM_BOOL};
    for (size_t i = 0; i < COUNT_OF(preferred); i++)
        if (preferred[i] && (operand->types & ELEM_BIT(preferred[i])))
            return preferred[i];
    return ELEM_UNKNOWN;
}

static bool make_operands(State *state, Call *call) {
    for (size_t i = 0; i < call->operands.count; i++) {
        Item *item = &call->operands.items[i];
        if (!is_present(*item) || item->kind == ITEM_VALUE)
            continue;
        ElemType elem = literal_elem(call, (int)i);
        Value *value = literal_value(state, *item, elem);
        if (!value) {
            UNBUILT(state, "%s cannot be given %s as %s", call->schema->name, item_text(state, *item),
                    elem_name(elem));
            return false;
        }
        *item = item_of_value(value);
    }
    return true;
}

// Old opsets count axes from the front only.
static Item from_the_front(Match *m, const Call *call, Argument argument) {
    Item axes = argument.item;
    if (call->opset >= FIRST_OPSET_WITH_NEGATIVE_AXES || call->schema->op >= OP_STANDARD_COUNT ||
        !names_axes(argument.label) || !call->operands.count ||
        !is_true(CALL(less, CALL(min, axes), INTEGER(0))))
        return axes;
    Item rank = CALL(add, CALL(rank, call->operands.items[0]),
                     call->schema->op == OP_Unsqueeze ? CALL(len, axes) : ABSENT);
    return CALL(remainder, CALL(add, axes, rank), rank);
}

static bool set_attrs(State *state, const Call *call, Node *node) {
    vec_each(argument, &call->attrs) {
        if (!is_present(argument->item)) {
            trace_attr(state, node, argument->label, argument->item);
            continue;
        }
        Attr attr;
        Item item = from_the_front(&state->head, call, *argument);
        if (!literal_attr(state, item, schema_attr(call->schema, argument->label), &attr)) {
            UNBUILT(state, "%s cannot carry %s=%s", call->schema->name, argument->label,
                    item_text(state, argument->item));
            return false;
        }
        node_set_attr(node, attr);
        trace_attr(state, node, attr.name, item);
    }
    return true;
}

static bool is_produced(const OpSchema *schema, Outputs outputs, int index) {
    const OperandSchema *output = schema_output(schema, index);
    return (index < outputs.count && (index >= 64 || outputs.wanted >> index & 1)) ||
           (output && output->arity != OPERAND_OPTIONAL);
}

static Node *add_node(State *state, const Call *call, Outputs outputs, const Node *like) {
    int count = outputs.count > call->schema->min_outputs ? outputs.count : call->schema->min_outputs;
    while (count > 1 && !is_produced(call->schema, outputs, count - 1))
        count--;
    Node *node =
        node_new(state->root->graph, state->root, model_operator_by_id(state->model, call->schema->op),
                 call->opset, (int)call->operands.count, count);
    vec_each(operand, &call->operands)
        node_set_input(node, (int)(operand - call->operands.items),
                       is_present(*operand) ? operand->value : NULL);
    for (int i = 0; i < count; i++)
        node->outputs[i] = is_produced(call->schema, outputs, i) ? node->outputs[i] : NULL;
    for (int i = 0; like && i < like->attr_count; i++)
        node_set_attr(node, like->attrs[i]);
    // From opset 18 an even Split must say how many parts it makes.
    if (call->schema->op == OP_Split && node->input_count == 1 && schema_attr(call->schema, "num_outputs"))
        node_set_attr(node, attr_of_int("num_outputs", count));
    return node;
}

// Runtimes refuse `pads` beside an `auto_pad`, even the zeros that VALID implies.
static bool pads_in_one_way(Node *node) {
    const Attr *pads = node_attr(node, "pads");
    const char *mode = pads ? node_string(node, "auto_pad", "NOTSET") : "NOTSET";
    bool implied = text_equal(mode, "VALID") && pads && pads->kind == ATTR_INTS;
    for (size_t i = 0; implied && i < pads->count; i++)
        implied = !pads->ints[i];
    if (implied && schema_attr(node->schema, "pads")->presence != ATTR_REQUIRED)
        node_remove_attr(node, "pads");
    return implied || text_equal(mode, "NOTSET") || node->op >= OP_STANDARD_COUNT;
}

static bool is_legal(State *state, Node *node) {
    if (!node_bind(node)) {
        UNBUILT(state, "%s lacks an operand or attribute that it needs", node->kind->name);
        return false;
    }
    if (!pads_in_one_way(node)) {
        UNBUILT(state, "%s cannot have both pads and auto_pad", node->kind->name);
        return false;
    }
    return node->op < OP_STANDARD_COUNT || declared_accepts(state, node);
}

static Item results_of(State *state, Node *node, Outputs outputs) {
    Item *items, list = item_new_list(state, outputs.count, &items);
    for (int i = 0; i < outputs.count; i++)
        items[i] = item_of_value(node_output(node, i));
    return outputs.count == 1 ? items[0] : list;
}

static Item fits_no_version(State *state, const char *name, const Argument *arguments, int count) {
    for (const Argument *argument = arguments; count--; argument++)
        if (argument->label && argument->item.kind == ITEM_DIM)
            return UNBUILT(state, "%s needs a fixed %s, not the size %s", name, argument->label,
                           item_text(state, argument->item));
    return UNBUILT(state, "%s does not take operands of these types", name);
}

// An attribute, such as Cast's `to`, may choose a type that only a later version gives.
static bool reach_output_type(Node *node) {
    ElemType elem =
        node->op < OP_STANDARD_COUNT && node->outputs[0] ? node->outputs[0]->type.elem : ELEM_UNKNOWN;
    while (elem && !(node->schema->outputs[0].types & ELEM_BIT(elem))) {
        node->opset++;
        if (!node_bind(node))
            return false;
    }
    return true;
}

static Item build(State *state, OpId op, Outputs outputs, const Argument *arguments, int count,
                  const Node *like) {
    const char *name = model_operator_by_id(state->model, op)->name;
    for (int i = 0; i < count; i++)
        if (arguments[i].item.kind == ITEM_UNKNOWN ||
            (arguments[i].spread && is_present(arguments[i].item) && arguments[i].item.kind != ITEM_LIST))
            return UNBUILT(state, "%s of %s is not known",
                           arguments[i].label ? arguments[i].label : "an operand", name);
    const DeclaredOp *declared = declared_op(state->engine, op);
    Call call = {.opset = like       ? like->opset
                          : declared ? declared->schema.since
                                     : opset_for_call(state->engine, op, arguments, count)};
    if (!choose_version(state, &call, op, arguments, count) || (like && call.schema != like->schema))
        return fits_no_version(state, name, arguments, count);
    if (!make_operands(state, &call))
        return UNKNOWN;
    Node *node = add_node(state, &call, outputs, like);
    if (!set_attrs(state, &call, node) || !is_legal(state, node))
        return UNKNOWN;
    while (has_old_meaning(state, node)) {
        node->opset++;
        node_bind(node);
    }
    infer_node(node, false);
    return reach_output_type(node) ? results_of(state, node, outputs)
                                   : fits_no_version(state, name, arguments, count);
}

Item build_op(Match *m, OpId op, Outputs outputs, const Argument *arguments, int count) {
    return build(state_of(m), op, outputs, arguments, count, NULL);
}

Item build_like(Match *m, Item node, Outputs outputs, const Argument *arguments, int count) {
    if (!is_present(node))
        return count ? arguments[0].item : ABSENT;
    // A subgraph has one owner, and goes when that is removed.
    if (node_subgraph(node.node, 0))
        return UNBUILT(state_of(m), "the subgraphs of %s cannot be copied", node.node->kind->name);
    return build(state_of(m), node.node->op, outputs, arguments, count, node.node);
}
