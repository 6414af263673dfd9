// Computes a rule's expression on the constants of an example.
#include "eval/eval.h"
#include "graph/attr.h"
#include "refute/sketch/sketch.h"

enum { FORMULA_OPSET = 23, MAX_FORMULA_BYTES = 8 * MAX_ELEMENTS };

// Numbers are known only as the sketch decided them.
static const Tensor *tensor_of_form(Sketch *s, Form form, ElemType elem) {
    if (form.piece)
        return form.piece->wire && form.piece->wire->constant ? form.piece->wire->data : NULL;
    if (!form.var && !(form.list && var_is_fixed(&s->solver, form.list->length)))
        return NULL;
    int64_t count = form.list ? length_of(s, form.list) : 1;
    Tensor *tensor = tensor_new(s->arena, elem, form.list != NULL, &count);
    for (int i = 0; i < count; i++) {
        Var var = form.list ? item_of(s, form.list, i) : form.var;
        if (form.kind != FORM_ELEM && !var_is_fixed(&s->solver, var))
            return NULL;
        tensor_set_float(tensor, (size_t)i,
                         form.kind == FORM_ELEM ? known_elem(s, var) : var_value(&s->solver, var));
    }
    return tensor;
}

static const Tensor *computed(Sketch *s, Scope scope, const Term *term, ElemType elem);

static bool give_attribute(Sketch *s, Scope scope, Node *node, const AttrSchema *attr, const Term *term) {
    const Tensor *value = computed(s, scope, term, ELEM_DOUBLE);
    int64_t *ints = NEW_ARRAY(s->arena, int64_t, value ? value->count : 0);
    for (size_t i = 0; value && i < value->count; i++)
        ints[i] = tensor_int(value, i);
    if (!value || (attr->kind != ATTR_INTS && value->count != 1))
        return false;
    node_set_attr(node, attr->kind == ATTR_INTS  ? attr_of_ints(s->arena, attr->name, ints, value->count)
                        : attr->kind == ATTR_INT ? attr_of_int(attr->name, ints[0])
                                                 : attr_of_float(attr->name, (float)tensor_float(value, 0)));
    return true;
}

// A number takes the type of the first tensor, or is an int64 where that does not fit.
static bool give_operand(Sketch *s, Scope scope, Node *node, int index, const Term *term, ElemType first) {
    const OperandSchema *operand =
        index < 0 ? NULL : schema_input(standard_op_at(node->kind->id, FORMULA_OPSET), index);
    const Tensor *value =
        operand ? computed(s, scope, term, operand->types & ELEM_BIT(first) ? first : ELEM_INT64) : NULL;
    if (value && index >= node->input_count)
        node_resize_inputs(node, index + 1);
    if (value)
        node_set_input(node, index, graph_constant(node->graph, value));
    return value;
}

static bool is_tensor(Sketch *s, Scope scope, const Term *term) {
    Form form = form_of(s, scope, term, READ_ONLY);
    return form.kind == FORM_TENSOR || form.kind == FORM_UNKNOWN;
}

static const Tensor *result_of(Sketch *s, Scope scope, OpId op, const Term *call) {
    const OpSchema *schema = op < OP_STANDARD_COUNT ? standard_op_at(op, FORMULA_OPSET) : NULL;
    if (!schema || !call->count)
        return NULL;
    Model *model = model_new(s->arena);
    Node *node = node_new(model->graph, NULL, model_operator_by_id(model, op), FORMULA_OPSET, 0, 1);
    int leader = call->count > 1 && !is_tensor(s, scope, call->args[0]);
    const Tensor *first = computed(s, scope, call->args[leader], ELEM_FLOAT), *result = NULL;
    for (int i = 0; i < call->count; i++) {
        const Term *arg = call->args[i];
        const AttrSchema *attr = arg->label ? schema_attr(schema, arg->label) : NULL;
        int index = arg->label ? schema_input_index(schema, arg->label) : i;
        if (!first || !(attr ? give_attribute(s, scope, node, attr, arg)
                             : give_operand(s, scope, node, index, arg, first->elem)))
            return NULL;
    }
    const Tensor **inputs = NEW_ARRAY(s->arena, const Tensor *, (size_t)node->input_count);
    for (int i = 0; i < node->input_count; i++)
        inputs[i] = node_input(node, i) ? node_input(node, i)->constant : NULL;
    EvalOptions options = {.max_bytes = MAX_FORMULA_BYTES};
    return node_bind(node) && eval_node(s->arena, node, inputs, &result, options).status == EVAL_DONE ? result
                                                                                                      : NULL;
}

static OpId operator_of(const Term *term) {
    static const OpId ARITHMETIC[] = {[BUILTIN_add] = OP_Add,
                                      [BUILTIN_subtract] = OP_Sub,
                                      [BUILTIN_multiply] = OP_Mul,
                                      [BUILTIN_divide] = OP_Div,
                                      [BUILTIN_negate] = OP_Neg};
    if (term->kind == TERM_OP)
        return term->ops[0];
    return term->kind == TERM_BUILTIN && term->builtin < COUNT_OF(ARITHMETIC) ? ARITHMETIC[term->builtin]
                                                                              : OP_OTHER;
}

static const Tensor *computed(Sketch *s, Scope scope, const Term *term, ElemType elem) {
    enum { MAX_TERMS_COMPUTED = 2000 };
    term = unfolded(term);
    if (++s->terms_computed > MAX_TERMS_COMPUTED)
        return NULL;
    Form form = form_of(s, scope, term, READ_ONLY);
    if (form.kind != FORM_UNKNOWN)
        return tensor_of_form(s, form, elem);
    return operator_of(term) ? result_of(s, scope, operator_of(term), term) : NULL;
}

const Tensor *formula_value(Sketch *s, Scope scope, const Term *term) {
    return computed(s, scope, term, ELEM_DOUBLE);
}
