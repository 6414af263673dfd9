// Inferring one node: element types from the operator table, shapes from the operator's own function.
#include "shape/infer.h"

#include <math.h>
#include <string.h>

#include "shape/expr.h"
#include "support/text.h"

const Type *infer_input(const Inference *in, int index) {
    static const Type UNKNOWN = {.rank = RANK_UNKNOWN};
    Value *input = index < 0 ? NULL : node_input(in->node, index);
    return input ? type_of(input) : &UNKNOWN;
}

bool infer_append(Shape *shape, const Dim *dims, int count) {
    if (count < 0 || count > MAX_RANK - shape->rank)
        return false;
    for (int i = 0; i < count; i++)
        shape->dims[shape->rank++] = dims[i];
    return true;
}

bool infer_input_shape(const Inference *in, int index, Shape *shape) {
    const Type *type = infer_input(in, index);
    shape->rank = 0;
    return infer_append(shape, type->dims, type->rank);
}

ArgumentState infer_list(const Inference *in, const char *name, DimList *list) {
    list->count = 0;
    Value *input = node_named_input(in->node, name);
    if (!input) {
        Ints ints;
        ArgumentState state = node_ints(in->node, name, &ints);
        for (; list->count < ints.count; list->count++)
            list->items[list->count] = dim_constant(in->model, ints.items[list->count]);
        return state;
    }
    const Type *type = type_of(input);
    int count = type->rank <= 1 ? type_small_count(in->model, type) : -1;
    for (; list->count < count; list->count++)
        list->items[list->count] = type->elements ? type->elements[list->count] : NULL;
    return count < 0 ? ARGUMENT_UNKNOWN : ARGUMENT_KNOWN;
}

ArgumentState infer_ints(const Inference *in, const char *name, Ints *ints) {
    DimList list;
    ArgumentState state = infer_list(in, name, &list);
    for (ints->count = 0; ints->count < list.count; ints->count++)
        if (!dim_static(in->model, list.items[ints->count], &ints->items[ints->count]))
            return ARGUMENT_UNKNOWN;
    return state;
}

Dim infer_scalar(const Inference *in, int index) {
    const Type *type = infer_input(in, index);
    return type->elements && type_small_count(in->model, type) == 1 ? type->elements[0] : NULL;
}

Dim infer_whole_number(const Value *value, int index) {
    const Tensor *tensor = value->constant;
    if (!tensor || !tensor->data || !elem_is_float(tensor->elem) || (size_t)index >= tensor->count)
        return NULL;
    double number = tensor_float(tensor, (size_t)index);
    bool whole = fabs(number) < 0x1p24 && number == floor(number);
    return whole ? dim_constant(value->graph->model, (int64_t)number) : NULL;
}

int infer_axis(int64_t axis, int rank) {
    return axis < -rank || axis >= rank ? -1 : (int)(axis < 0 ? axis + rank : axis);
}

bool infer_axes(Ints *axes, int rank, uint32_t *mask) {
    *mask = 0;
    for (int i = 0; i < axes->count; i++) {
        int axis = infer_axis(axes->items[i], rank);
        if (axis < 0 || axis >= MAX_RANK || *mask >> axis & 1)
            return false;
        axes->items[i] = axis;
        *mask |= 1u << axis;
    }
    return true;
}

bool infer_axes_or_all(const Inference *in, int rank, Ints *axes) {
    ArgumentState given = infer_ints(in, "axes", axes);
    for (; given == ARGUMENT_ABSENT && axes->count < rank; axes->count++)
        axes->items[axes->count] = axes->count;
    return given != ARGUMENT_UNKNOWN && infer_axes(axes, rank, &(uint32_t){0});
}

bool infer_is_positive(const Inference *in, Dim size) {
    Shapes *shapes = in->model->shapes;
    return dim_at_least(in->model, size, 1) ||
           (size && expr_positive_unless_empty(shapes, expr_resolve(shapes, size)) &&
            model_assumes(in->model, "nonempty"));
}

Dim infer_same(const Inference *in, Dim a, Dim b) {
    if (!a || !b || a == b)
        return a ? a : b;
    if (in->learn)
        dim_learn_equal(in->model, a, b);
    int64_t size;
    return dim_static(in->model, b, &size) ? b : a;
}

void infer_broadcast(const Inference *in, Shape *shape, const Dim *dims, int rank) {
    int added = rank > shape->rank ? rank - shape->rank : 0;
    memmove(shape->dims + added, shape->dims, (size_t)shape->rank * sizeof(Dim));
    shape->rank += added;
    for (int i = 0; i < rank; i++) {
        Dim *place = &shape->dims[shape->rank - rank + i];
        if (i < added || *place == dims[i]) {
            *place = dims[i];
        } else if (*place && dims[i]) {
            if (in->learn)
                dim_learn_compatible(in->model, *place, dims[i]);
            *place = dim_broadcast(in->model, *place, dims[i]);
        } else {
            Dim known = *place ? *place : dims[i];
            *place = dim_differs(in->model, known, dim_constant(in->model, 1)) ? known : NULL;
        }
    }
}

void infer_set_elem(const Inference *in, int index, int64_t elem) {
    Value *output = node_output(in->node, index);
    if (output && elem > ELEM_UNKNOWN && elem < ELEM_COUNT)
        output->type.elem = (ElemType)elem;
}

static bool same_dims(const Dim *a, const Dim *b, int count) {
    return a && !memcmp(a, b, (size_t)count * sizeof *a);
}

// Most outputs have the shape of an input, or the one they had before, and need no memory of their own.
static const Dim *stored_dims(const Inference *in, const Type *old, const Dim *dims, int rank) {
    const Type *candidates[] = {old, infer_input(in, 0), infer_input(in, 1)};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i]->rank == rank && same_dims(candidates[i]->dims, dims, rank))
            return candidates[i]->dims;
    return arena_copy(in->model->arena, dims, (size_t)rank, sizeof *dims);
}

void infer_set_shape(Inference *in, int index, const Shape *shape) {
    Value *output = node_output(in->node, index);
    if (!output)
        return;
    Type *type = &output->type;
    Dim dims[MAX_RANK];
    for (int i = 0; i < shape->rank; i++) {
        dims[i] = expr_resolve(in->model->shapes, shape->dims[i]);
        Bounds bounds = dims[i] ? expr_bounds(in->model->shapes, dims[i]) : (Bounds){-1, -1};
        if (bounds.high < 0)
            dims[i] = type->rank == shape->rank ? type->dims[i] : dim_fresh(in->model);
        else if (in->learn)
            expr_learn_occurs(in->model->shapes, dims[i]);
    }
    in->old_elements = type->elements;
    in->old_count = type->elements ? type_small_count(in->model, type) : -1;
    *type = (Type){type->elem, shape->rank, stored_dims(in, type, dims, shape->rank), NULL};
}

void infer_set_rank(Inference *in, int index, int rank) {
    if (rank >= 0 && rank <= MAX_RANK)
        infer_set_shape(in, index, &(Shape){.rank = rank});
}

void infer_copy_shape(Inference *in, int index, int input) {
    Shape shape;
    if (infer_input_shape(in, input, &shape))
        infer_set_shape(in, index, &shape);
}

int infer_element_count(const Inference *in, int index) {
    const Value *output = node_output(in->node, index);
    ElemType elem = output ? output->type.elem : ELEM_UNKNOWN;
    bool followed = elem == ELEM_INT64 || elem == ELEM_INT32 || elem == ELEM_BOOL;
    return followed ? type_small_count(in->model, &output->type) : -1;
}

// Expressions are exact, and the model's integers wrap around. Sizes themselves fit an int64, and an int32 if
// the user grants it. A large factor belongs to a hash or a random number, which is meant to wrap.
static bool cannot_wrap(const Inference *in, ElemType elem, Dim dim) {
    bool wide = elem == ELEM_INT64;
    Bounds bounds = expr_bounds(in->model->shapes, dim);
    if ((wide && expr_is_constant(dim)) || (bounds.low >= INT32_MIN && bounds.high <= INT32_MAX))
        return true;
    int64_t largest = wide ? INT32_MAX : 1 << 20;
    for (int i = 0; i < dim->count; i++)
        if (dim->terms[i].factor < -largest || dim->terms[i].factor > largest)
            return false;
    return wide || infer_sizes_are_small(in);
}

void infer_set_elements(Inference *in, int index, const Dim *elements) {
    int count = infer_element_count(in, index);
    if (count < 0)
        return;
    Type *type = &node_output(in->node, index)->type;
    Dim kept[MAX_ELEMENTS];
    bool any = !count;
    for (int i = 0; i < count; i++) {
        kept[i] = elements[i] && cannot_wrap(in, type->elem, elements[i]) ? elements[i] : NULL;
        any |= kept[i] != NULL;
    }
    if (any)
        type->elements = count == in->old_count && same_dims(in->old_elements, kept, count)
                             ? in->old_elements
                             : arena_copy(in->model->arena, kept, (size_t)count, sizeof *kept);
}

static ElemType elem_by_schema(const Inference *in, const OperandSchema *output) {
    const OpSchema *schema = in->node->schema;
    for (int i = 0; output->type_group && i < in->node->input_count; i++)
        if (schema_input(schema, i)->type_group == output->type_group && infer_input(in, i)->elem)
            return infer_input(in, i)->elem;
    bool only_one = output->types && !(output->types & (output->types - 1));
    return only_one ? (ElemType)__builtin_ctz(output->types) : ELEM_UNKNOWN;
}

// The element types that an attribute chooses. A later call overrules an earlier one.
static void set_chosen_elems(const Inference *in) {
    const Node *node = in->node;
    const Attr *value;
    switch (node->op) {
    case OP_Cast:
    case OP_BitCast:
        infer_set_elem(in, 0, node_int(node, "to", 0));
        break;
    case OP_Bernoulli:
    case OP_EyeLike:
    case OP_RandomNormalLike:
    case OP_RandomUniformLike:
        infer_set_elem(in, 0, node_int(node, "dtype", infer_input(in, 0)->elem));
        break;
    case OP_Multinomial:
    case OP_RandomNormal:
    case OP_RandomUniform:
        infer_set_elem(in, 0, node_int(node, "dtype", 0));
        break;
    case OP_BlackmanWindow:
    case OP_HammingWindow:
    case OP_HannWindow:
    case OP_MelWeightMatrix:
        infer_set_elem(in, 0, node_int(node, "output_datatype", 0));
        break;
    case OP_ConstantOfShape:
        value = node_attr(node, "value");
        infer_set_elem(in, 0, value && value->tensor ? value->tensor->elem : ELEM_FLOAT);
        break;
    case OP_QuantizeLinear:
        infer_set_elem(in, 0, node_input(node, 2) ? infer_input(in, 2)->elem : ELEM_UINT8);
        infer_set_elem(in, 0, node_int(node, "output_dtype", 0));
        break;
    case OP_DequantizeLinear:
        infer_set_elem(in, 0, infer_input(in, 1)->elem);
        infer_set_elem(in, 0, node_int(node, "output_dtype", 0));
        break;
    case OP_DequantizePacked:
        infer_set_elem(in, 0, node_int(node, "output_dtype", 0));
        break;
    case OP_Pack:
        infer_set_elem(in, 0, node_int(node, "output_type", 0));
        break;
    case OP_LayerNormalization:
        infer_set_elem(in, 1, node_int(node, "stash_type", 0));
        infer_set_elem(in, 2, node_int(node, "stash_type", 0));
        break;
    default:
        break;
    }
}

static void infer_subgraphs(const Node *node) {
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(node, i)); i++)
        infer_graph(inner);
}

static void infer_standard(Inference *in) {
    set_chosen_elems(in);
    if (!infer_elementwise(in) && !infer_layout(in) && !infer_indexing(in) && !infer_algebra(in) &&
        !infer_spatial(in) && !infer_control(in) && !infer_sequence(in) && !infer_special(in))
        infer_subgraphs(in->node);
}

// Runtimes had these two normalizations, in the standard's domain, before the standard did.
static bool is_early_layer_normalization(const Node *node) {
    bool is_rms = !*node->kind->domain && text_equal(node->kind->name, "SimplifiedLayerNormalization");
    return (is_rms || (node->kind->id == OP_LayerNormalization && node->opset < 17)) &&
           !node_subgraph(node, 0);
}

// A file's shapes are what one trace saw, but a runtime holds a model to its element types.
static void take_elem_from_file(Value *output) {
    if (!output->type.elem && output->declared)
        output->type.elem = output->declared->elem;
}

// Where only the file gives an output's element type, it gives that of the operands which must share it.
static void share_elem_with_operands(const Node *node) {
    int group = schema_output(node->schema, 0)->type_group;
    for (int i = 0; group && i < node->input_count; i++) {
        Value *operand = node_input(node, i);
        if (operand && operand->producer && !operand->type.elem &&
            schema_input(node->schema, i)->type_group == group)
            operand->type.elem = node->outputs[0]->type.elem;
    }
}

void infer_node(Node *node, bool learn) {
    Model *model = node->graph->model;
    Shapes *shapes = model->shapes;
    Inference in = {.model = model, .node = node, .learn = learn && !node->graph->owner};
    if (!shapes->inputs_typed && model->graph->inputs.count)
        type_of(model->graph->inputs.items[0]);
    for (int i = 0; node->schema && i < node->output_count; i++)
        infer_set_elem(&in, i, elem_by_schema(&in, schema_output(node->schema, i)));
    if (node->op >= OP_STANDARD_COUNT) {
        if (shapes->infer_declared)
            shapes->infer_declared(shapes->context, node);
    } else if (node->schema) {
        infer_standard(&in);
    } else if (is_early_layer_normalization(node)) {
        infer_set_elem(&in, 0, infer_input(&in, node->input_count > 1)->elem);
        infer_copy_shape(&in, 0, 0);
    } else {
        infer_subgraphs(node);
    }
    bool untyped = node->schema && node_output(node, 0) && !node->outputs[0]->type.elem;
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            take_elem_from_file(node->outputs[i]);
    if (untyped)
        share_elem_with_operands(node);
}

void infer_graph(Graph *graph) {
    for_each_node(node, graph)
        infer_node(node, true);
}

void infer_forget_shape(Value *value) {
    value->type = (Type){value->type.elem, RANK_UNKNOWN, NULL, NULL};
}

void infer_forget_shapes(const Node *node) {
    Graph *inner;
    for (int i = 0; (inner = node_subgraph(node, i)); i++) {
        vec_each(input, &inner->inputs)
            infer_forget_shape(*input);
        for_each_node(member, inner)
            infer_forget_shapes(member);
    }
    for (int i = 0; i < node->output_count; i++)
        if (node->outputs[i])
            infer_forget_shape(node->outputs[i]);
}
