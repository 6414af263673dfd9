// Turns formulas into nodes. Integers are added and multiplied in int64, and all else is done in double.
#include "graph/attr.h"
#include "match/functions/formulas.h"

static Value *result_of(Node *node, ElemType elem) {
    node->outputs[0]->type.elem = elem;
    return node->outputs[0];
}

static ElemType elem_of(const Value *value) {
    return value->constant ? value->constant->elem : value->type.elem;
}

Value *add_operation(Cursor at, OpId op, ElemType elem, Value *a, Value *b) {
    return result_of(node_add(at.before, op, at.opset, (Value *[]){a, b}, b ? 2 : 1, NULL, 0), elem);
}

static Value *with_int(Value *result, const char *name, int64_t value) {
    node_set_attr(result->producer, attr_of_int(name, value));
    node_bind(result->producer);
    return result;
}

static Value *add_cast(Cursor at, Value *value, ElemType elem) {
    return elem_of(value) == elem ? value
                                  : with_int(add_operation(at, OP_Cast, elem, value, NULL), "to", elem);
}

Value *add_number(Cursor at, Item number) {
    Arena *arena = at.before->graph->model->arena;
    bool whole = number.kind == ITEM_INTEGER;
    Tensor *tensor = tensor_of_number(arena, whole ? ELEM_INT64 : ELEM_DOUBLE, item_real(number));
    if (whole)
        tensor_set_int(tensor, 0, number.integer);
    return graph_constant(at.before->graph, tensor);
}

Value *add_int_list(Cursor at, int64_t only) {
    return graph_constant(at.before->graph, tensor_of_ints(at.before->graph->model->arena, &only, 1));
}

Value *add_attribute(Cursor at, const AttrSchema *attr) {
    static const struct {
        const char *name;
        ElemType elem;
    } FORMS[] = {[ATTR_FLOAT] = {"value_float", ELEM_FLOAT},
                 [ATTR_INT] = {"value_int", ELEM_INT64},
                 [ATTR_STRING] = {"value_string", ELEM_STRING},
                 [ATTR_FLOATS] = {"value_floats", ELEM_FLOAT},
                 [ATTR_INTS] = {"value_ints", ELEM_INT64}};
    Attr value = {.name = FORMS[attr->kind].name, .kind = attr->kind, .reference = attr->name};
    return result_of(node_add(at.before, OP_Constant, at.opset, NULL, 0, &value, 1), FORMS[attr->kind].elem);
}

static Value *computed(Formulas *formulas, Cursor at, Item item);

static Value *of_arithmetic(Formulas *formulas, Cursor at, const Formula *formula) {
    bool unary = formula->op == OP_Sqrt;
    Value *a = computed(formulas, at, formula->a), *b = unary ? a : computed(formulas, at, formula->b);
    if (!a || !b)
        return NULL;
    bool whole = elem_of(a) == ELEM_INT64 && elem_of(b) == ELEM_INT64 && !unary && formula->op != OP_Div &&
                 formula->op != OP_Mod;
    ElemType elem = whole ? ELEM_INT64 : ELEM_DOUBLE;
    a = add_cast(at, a, elem);
    Value *result = add_operation(at, formula->op, elem, a, unary ? NULL : add_cast(at, b, elem));
    return formula->op == OP_Mod ? with_int(result, "fmod", 1) : result;
}

static Value *of_formula(Formulas *formulas, Cursor at, const Formula *formula) {
    if (formula->kind == FROM_ARITHMETIC)
        return of_arithmetic(formulas, at, formula);
    if (formula->kind == FROM_SHAPE && formula->tensor->producer && !formula->tensor->producer->graph)
        return NULL; // the tensor did not stay in the body
    Value *whole = formula->kind == FROM_SHAPE
                       ? add_operation(at, OP_Shape, ELEM_INT64, formula->tensor, NULL)
                       : add_attribute(at, formula->attr);
    if (formula->index == WHOLE)
        return whole;
    return add_operation(at, OP_Gather, elem_of(whole), whole, add_number(at, INTEGER(formula->index)));
}

// NULL for what is neither a plain number nor has a formula that can be computed.
static Value *computed(Formulas *formulas, Cursor at, Item item) {
    Formula *formula = item.formula ? &formulas->all.items[item.formula - 1] : NULL;
    if (formula && !formula->computed)
        formula->computed = of_formula(formulas, at, formula);
    if (formula && formula->computed)
        return formula->computed;
    return item_is_number(item) ? add_number(at, item) : NULL;
}

static Value *computed_list(Formulas *formulas, Cursor at, Item list, ElemType elem) {
    Value **pieces = NEW_ARRAY(formulas->arena, Value *, (size_t)list.count);
    for (int i = 0; i < list.count; i++) {
        Item item = list.items[i];
        Value *piece = item.kind == ITEM_LIST ? NULL : computed(formulas, at, item);
        if (!piece)
            return NULL;
        pieces[i] =
            piece->constant && elem == ELEM_INT64 && item.kind == ITEM_INTEGER
                ? add_int_list(at, item.integer)
                : add_operation(at, OP_Unsqueeze, elem, add_cast(at, piece, elem), add_int_list(at, 0));
    }
    Attr axis = attr_of_int("axis", 0);
    return list.count == 1
               ? pieces[0]
               : result_of(node_add(at.before, OP_Concat, at.opset, pieces, list.count, &axis, 1), elem);
}

static void compute_operands(Formulas *formulas, Node *node, int opset) {
    Cursor at = {node, opset};
    for (int i = 0; i < node->input_count && opset >= OPSET_FOR_FORMULAS; i++) {
        Value *literal = node_input(node, i);
        const Item *item = map_get(&formulas->literals, &literal, sizeof(Value *));
        if (!item)
            continue;
        Value *value = computed(formulas, at, *item);
        if (!value && item->kind == ITEM_LIST && item->count)
            value = computed_list(formulas, at, *item, elem_of(literal));
        if (value && !value->constant)
            node_set_input(node, i, add_cast(at, value, elem_of(literal)));
    }
}

// An attribute can only refer to another as it is. One that is computed keeps its number.
static void refer_attrs(const Formulas *formulas, Node *node) {
    const OpSchema *schema = node->schema; // a node with a reference has none
    for (const GivenAttr *given = map_get(&formulas->attrs, &node, sizeof(Node *)); given;
         given = given->next) {
        const Formula *formula = given->item.formula ? &formulas->all.items[given->item.formula - 1] : NULL;
        if (!formula || formula->kind != FROM_ATTRIBUTE || formula->index != WHOLE ||
            formula->attr->kind != schema_attr(schema, given->name)->kind)
            continue;
        node_remove_attr(node, given->name); // so that the order is the same whichever the call had
        node_set_attr(node, (Attr){given->name, formula->attr->kind, .reference = formula->attr->name});
        node_bind(node);
    }
}

void apply_formulas(Formulas *formulas, Graph *body, int opset) {
    for_each_node(node, body) {
        compute_operands(formulas, node, opset);
        refer_attrs(formulas, node);
    }
    compute_operands(formulas, body->sink, opset);
    for (Node *node = body->last, *earlier; node; node = earlier) {
        earlier = node->prev;
        if (!node_is_used(node))
            node_remove(node);
    }
}
