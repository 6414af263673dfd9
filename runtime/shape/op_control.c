// If, Loop and Scan. A size made inside a body may differ from one turn to the next, so only those that
// are static, or that the outside has too, come out of one.
#include "shape/infer.h"

static Graph *body_named(const Inference *in, const char *name) {
    const Attr *attr = node_attr(in->node, name);
    return attr ? attr->graph : NULL;
}

static const Type *result_of(const Inference *in, const Graph *body, int index) {
    return infer_input(&(Inference){.model = in->model, .node = body->sink}, index);
}

// An output that is either of two values.
static void set_either(Inference *in, int index, const Type *a, const Type *b) {
    infer_set_elem(in, index, a->elem ? a->elem : b->elem);
    if (a->rank != b->rank || a->rank == RANK_UNKNOWN || a->rank > MAX_RANK)
        return;
    Shape shape = {.rank = a->rank};
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = dim_equal(in->model, a->dims[i], b->dims[i]) ? a->dims[i] : NULL;
    infer_set_shape(in, index, &shape);
}

// An output that stacks a body's result along a new axis.
static void set_stacked(Inference *in, int index, const Type *item, int64_t axis, Dim turns) {
    infer_set_elem(in, index, item->elem);
    int place = item->rank == RANK_UNKNOWN || item->rank >= MAX_RANK ? -1 : infer_axis(axis, item->rank + 1);
    if (place < 0)
        return;
    Shape shape = {.rank = item->rank + 1};
    int64_t size;
    for (int i = 0; i < item->rank; i++)
        shape.dims[i + (i >= place)] = dim_static(in->model, item->dims[i], &size) ? item->dims[i] : NULL;
    shape.dims[place] = turns;
    infer_set_shape(in, index, &shape);
}

// A carried value may change shape as the loop turns, so its shape is the one that the body declares.
static void pass_elem(Value *input, ElemType elem) {
    if (!type_of(input)->elem)
        input->type.elem = elem;
}

static void branch(Inference *in) {
    Graph *yes = body_named(in, "then_branch"), *no = body_named(in, "else_branch");
    if (!yes || !no)
        return;
    infer_graph(yes);
    infer_graph(no);
    for (int i = 0; i < in->node->output_count; i++)
        set_either(in, i, result_of(in, yes, i), result_of(in, no, i));
}

static void loop(Inference *in) {
    Graph *body = body_named(in, "body");
    if (!body)
        return;
    int carried = in->node->input_count - 2;
    for (int i = 0; i < (int)body->inputs.count; i++)
        pass_elem(body->inputs.items[i], i == 0 ? ELEM_INT64 : i == 1 ? ELEM_BOOL : infer_input(in, i)->elem);
    infer_graph(body);
    for (int i = 0; i < in->node->output_count; i++) {
        if (i < carried)
            set_either(in, i, infer_input(in, i + 2), result_of(in, body, i + 1));
        else
            set_stacked(in, i, result_of(in, body, i + 1), 0, NULL);
    }
}

static int64_t scan_axis(const Inference *in, const char *name, int index) {
    const Attr *axes = node_attr(in->node, name);
    return axes && (size_t)index < axes->count ? axes->ints[index] : 0;
}

// Gives a body's input the type of one step along a scanned input, and returns the number of steps.
static Dim pass_step(const Inference *in, int index, int64_t scanned_axis, Value *input) {
    const Type *whole = infer_input(in, index);
    int axis = whole->rank > 0 ? infer_axis(scanned_axis, whole->rank) : -1;
    if (axis < 0)
        return NULL;
    Dim *dims = NEW_ARRAY(in->model->arena, Dim, (size_t)whole->rank - 1);
    for (int i = 0; i + 1 < whole->rank; i++)
        dims[i] = whole->dims[i + (i >= axis)];
    input->type = (Type){input->type.elem, whole->rank - 1, dims, NULL};
    return whole->dims[axis];
}

static void scan(Inference *in) {
    Graph *body = body_named(in, "body");
    if (!body)
        return;
    int count = in->node->input_count;
    int64_t scanned = node_int(in->node, "num_scan_inputs", 0);
    // The first version has a batch axis and an input of lengths.
    bool fits =
        in->node->opset >= 9 && scanned > 0 && scanned <= count && body->inputs.count == (size_t)count;
    int carried = fits ? count - (int)scanned : 0;
    Dim turns = NULL;
    for (int i = 0; fits && i < count; i++) {
        pass_elem(body->inputs.items[i], infer_input(in, i)->elem);
        if (i >= carried)
            turns = pass_step(in, i, scan_axis(in, "scan_input_axes", i - carried), body->inputs.items[i]);
    }
    infer_graph(body);
    for (int i = 0; fits && i < in->node->output_count; i++) {
        if (i < carried)
            set_either(in, i, infer_input(in, i), result_of(in, body, i));
        else
            set_stacked(in, i, result_of(in, body, i), scan_axis(in, "scan_output_axes", i - carried), turns);
    }
}

bool infer_control(Inference *in) {
    static const InferenceFunction FUNCTIONS[OP_STANDARD_COUNT] = {
        [OP_If] = branch, [OP_Loop] = loop, [OP_Scan] = scan};
    return infer_by_table(in, FUNCTIONS);
}
