// If, Loop and Scan. A size made inside a body may differ from one turn to the next, so only those that
// are static, or that the outside has too, come out of one.
#include "shape/infer.h"

// A body is inferred once for each guess at what it carries, and so are the bodies within it.
enum { MAX_GUESSES = 4, MAX_GUESSING_DEPTH = 3 };

// The values that a body hands from one turn to the next.
typedef struct {
    Graph *body;
    int count;
    int first_input;  // its place among the inputs, of both the node and the body
    int first_result; // and among the results of the body
} Carried;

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

static void pass_type(Value *input, const Type *type) {
    ElemType elem = type_of(input)->elem ? input->type.elem : type->elem;
    input->type = (Type){elem, type->rank, type->dims, NULL};
}

// Gives up what the guess for a body's input says of sizes that the result does not have; false if it holds.
// `guessed` is the first guess: a size that differs from it was given up already. With `all`, every size
// goes.
static bool widen(Model *model, Value *input, const Type *guessed, const Type *result, bool all) {
    Type *type = &input->type;
    if (type->rank == RANK_UNKNOWN)
        return false;
    if (type->rank != result->rank) {
        infer_forget_shape(input);
        return true;
    }
    Dim *dims = NULL;
    for (int i = 0; i < type->rank; i++) {
        if (type->dims[i] != guessed->dims[i] || (!all && dim_equal(model, type->dims[i], result->dims[i])))
            continue;
        dims = dims ? dims : arena_copy(model->arena, type->dims, (size_t)type->rank, sizeof *dims);
        dims[i] = dim_fresh(model);
    }
    type->dims = dims ? dims : type->dims;
    return dims != NULL;
}

static int loops_around(const Node *node) {
    int depth = 0;
    while ((node = node->graph->owner))
        depth += node->op == OP_Loop || node->op == OP_Scan;
    return depth;
}

static void infer_body_afresh(Graph *body) {
    for_each_node(node, body)
        infer_forget_shapes(node);
    infer_graph(body);
}

// One turn of the search below; false once the guess holds.
static bool widen_all(const Inference *in, const Carried *carried, bool all) {
    // A result may be one of the inputs, so all are read before any changes.
    Arena *scratch = arena_new(in->model->arena);
    Type *results = NEW_ARRAY(scratch, Type, (size_t)carried->count);
    for (int i = 0; i < carried->count; i++)
        results[i] = *result_of(in, carried->body, carried->first_result + i);
    bool changed = false;
    for (int i = 0, place = carried->first_input; i < carried->count; i++, place++)
        changed |=
            widen(in->model, carried->body->inputs.items[place], infer_input(in, place), &results[i], all);
    arena_free(scratch);
    return changed;
}

// Guesses that carried values keep the shapes that they start with, and gives up sizes until the body's
// results bear the guess out. It then holds on every turn, by induction.
static void infer_body(const Inference *in, const Carried *carried) {
    Value **inputs = carried->body->inputs.items;
    int end = carried->first_input + carried->count;
    for (int i = carried->first_input; i < end; i++)
        pass_type(inputs[i], infer_input(in, i));
    for (int left = loops_around(in->node) < MAX_GUESSING_DEPTH ? MAX_GUESSES : 0; left; left--) {
        infer_body_afresh(carried->body);
        if (!widen_all(in, carried, false))
            return;
        if (left == 2)
            widen_all(in, carried, true);
    }
    for (int i = carried->first_input; i < end; i++)
        infer_forget_shape(inputs[i]);
    infer_body_afresh(carried->body);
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

// A runtime makes the counter a scalar or a vector of one, whichever the body declares.
static void type_counter(Model *model, Value *counter) {
    const Declared *declared = counter->declared;
    int rank = declared && declared->elem && declared->rank <= 1 ? declared->rank : RANK_UNKNOWN;
    Dim one = dim_constant(model, 1);
    counter->type = (Type){ELEM_INT64, rank, arena_copy(model->arena, &one, 1, sizeof(Dim)), NULL};
}

// After no turn at all, a runtime may have only the body's declaration to shape a stacked output by.
static Type as_also_declared(Model *model, const Type *item, const Declared *declared, Dim *dims) {
    if (!declared || declared->rank != item->rank || item->rank > MAX_RANK)
        return (Type){item->elem, RANK_UNKNOWN, NULL, NULL};
    for (int i = 0; i < item->rank; i++)
        dims[i] = dim_is(model, item->dims[i], declared->dims[i].size) ? item->dims[i] : NULL;
    return (Type){item->elem, item->rank, dims, NULL};
}

static void loop(Inference *in) {
    Graph *body = body_named(in, "body");
    int count = in->node->input_count;
    if (!body)
        return;
    if (count < 2 || body->inputs.count != (size_t)count ||
        body->sink->input_count != in->node->output_count + 1) {
        infer_graph(body);
        return;
    }
    type_counter(in->model, body->inputs.items[0]);
    body->inputs.items[1]->type.elem = ELEM_BOOL;
    infer_body(in, &(Carried){body, count - 2, 2, 1});
    for (int i = 0; i < in->node->output_count; i++) {
        const Type *result = result_of(in, body, i + 1);
        if (i < count - 2) {
            set_either(in, i, infer_input(in, i + 2), result);
        } else {
            Dim dims[MAX_RANK];
            Type item = as_also_declared(in->model, result, body->ports[i + 1].declared, dims);
            set_stacked(in, i, &item, 0, NULL);
        }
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
    pass_type(input, &(Type){whole->elem, RANK_UNKNOWN, NULL, NULL});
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
    for (int i = carried; fits && i < count; i++)
        turns = pass_step(in, i, scan_axis(in, "scan_input_axes", i - carried), body->inputs.items[i]);
    infer_body(in, &(Carried){body, carried, 0, 0});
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
