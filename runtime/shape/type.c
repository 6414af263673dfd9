// The types of values that no node computes, and questions about whole types.
#include "shape/expr.h"
#include "shape/infer.h"
#include "support/text.h"

static ElemType known_elem(ElemType elem) {
    return (unsigned)elem < ELEM_COUNT ? elem : ELEM_UNKNOWN;
}

static Type constant_type(Model *model, const Tensor *tensor) {
    Type type = {known_elem(tensor->elem), RANK_UNKNOWN, NULL, NULL};
    if (tensor->rank > MAX_RANK)
        return type;
    Dim *dims = NEW_ARRAY(model->arena, Dim, (size_t)tensor->rank);
    for (int i = 0; i < tensor->rank; i++)
        dims[i] = dim_constant(model, tensor->dims[i]);
    type.rank = tensor->rank;
    type.dims = dims;
    bool followed = type.elem == ELEM_INT64 || type.elem == ELEM_INT32 || type.elem == ELEM_BOOL;
    if (followed && (tensor->data || !tensor->count) && type_small_count(model, &type) >= 0) {
        Dim *elements = NEW_ARRAY(model->arena, Dim, tensor->count);
        for (size_t i = 0; i < tensor->count; i++)
            elements[i] = dim_constant(model, tensor_int(tensor, i));
        type.elements = elements;
    }
    return type;
}

bool names_a_size(const char *name) {
    static const char *const PLACEHOLDERS[] = {"", "?", "*", "-1", "None"};
    for (size_t i = 0; name && i < COUNT_OF(PLACEHOLDERS); i++)
        if (text_equal(name, PLACEHOLDERS[i]))
            return false;
    return name != NULL;
}

static Dim promised_dim(Model *model, DeclaredDim dim) {
    if (dim.size >= 0)
        return dim_constant(model, dim.size);
    Dim size = names_a_size(dim.name) ? dim_symbol(model, dim.name) : dim_fresh(model);
    Atom *atom = expr_atom(model->shapes, size);
    if (atom)
        atom->of_input = true;
    return size;
}

static bool is_untyped(const Value *value) {
    return !value->type.elem && value->type.rank == RANK_UNKNOWN;
}

// Only the main graph's inputs are promises. Other graphs declare the shapes that one trace saw.
static void type_input(Value *input) {
    Model *model = input->graph->model;
    const Declared *declared = input->declared;
    input->type.elem = known_elem(declared && declared->elem ? declared->elem
                                  : input->initial           ? input->initial->elem
                                                             : ELEM_UNKNOWN);
    if (input->graph != model->graph || !declared || !declared->elem || declared->rank < 0 ||
        declared->rank > MAX_RANK)
        return;
    Dim *dims = NEW_ARRAY(model->arena, Dim, (size_t)declared->rank);
    for (int i = 0; i < declared->rank; i++)
        dims[i] = promised_dim(model, declared->dims[i]);
    input->type.rank = declared->rank;
    input->type.dims = dims;
}

// All at once and in order, so that the first input's names become the ones that stand for equal sizes.
static void type_main_inputs(Model *model) {
    model->shapes->inputs_typed = true;
    vec_each(input, &model->graph->inputs)
        if (is_untyped(*input) && !(*input)->constant)
            type_input(*input);
}

__attribute__((noinline)) static const Type *first_type_of(Value *value) {
    Model *model = value->graph->model;
    if (!model->shapes->inputs_typed)
        type_main_inputs(model);
    if (value->constant)
        value->type = constant_type(model, value->constant);
    else if (is_untyped(value))
        type_input(value);
    return &value->type;
}

const Type *type_of(Value *value) {
    return !is_untyped(value) || (value->producer && !value->constant) ? &value->type : first_type_of(value);
}

Dim type_dim(const Type *type, int64_t axis) {
    int place = type->rank > 0 ? infer_axis(axis, type->rank) : -1;
    return place < 0 ? NULL : type->dims[place];
}

bool type_equal(Model *model, const Type *a, const Type *b) {
    if (!a->elem || a->elem != b->elem || a->rank == RANK_UNKNOWN || a->rank != b->rank)
        return false;
    for (int i = 0; i < a->rank; i++)
        if (!dim_equal(model, a->dims[i], b->dims[i]))
            return false;
    return true;
}

int type_small_count(Model *model, const Type *type) {
    // Zeros are left out, so that the strides of an empty tensor are small too.
    int64_t count = 1, size;
    bool empty = false;
    for (int i = 0; i < type->rank; i++) {
        if (!dim_static(model, type->dims[i], &size) || size < 0 || size > MAX_ELEMENTS)
            return -1;
        empty |= !size;
        count *= size ? size : 1;
        if (count > MAX_ELEMENTS)
            return -1;
    }
    return type->rank == RANK_UNKNOWN ? -1 : empty ? 0 : (int)count;
}

bool shape_reshape_target(Model *model, const Type *from, const Type *to, int64_t *target) {
    int open = -1;
    bool others_positive = true;
    for (int i = 0; i < to->rank; i++) {
        if (dim_static(model, to->dims[i], &target[i]) && target[i] > 0)
            continue;
        if (i < from->rank && dim_equal(model, from->dims[i], to->dims[i])) {
            target[i] = 0;
            others_positive &= dim_at_least(model, to->dims[i], 1);
        } else if (open < 0) {
            target[open = i] = -1;
        } else {
            return false;
        }
    }
    // Beside a size that may be 0, -1 has no answer.
    return to->rank != RANK_UNKNOWN && (open < 0 || others_positive);
}

void shapes_start(Model *model, DeclaredInference infer_declared, void *context) {
    Shapes *shapes = model->shapes = NEW(model->arena, Shapes);
    shapes->model = model;
    shapes->infer_declared = infer_declared;
    shapes->context = context;
    shapes->expressions.arena = shapes->compounds.arena = model->arena;
    shapes->symbols.arena = shapes->stated.arena = model->arena;
    shapes->epoch = shapes->forgotten_at = 1;
    vec_push(model->arena, &shapes->atoms, NULL);
}
