#include "passes/outputs.h"

#include <inttypes.h>

#include "graph/attr.h"
#include "shape/shape.h"
#include "support/text.h"

enum { OPSET_WITH_STEPS = 10, OPSET_WITH_NEGATIVE_AXES = 11 };

// -1 if there is none.
static int find_output(const Graph *graph, const char *name) {
    for (int i = 0; i < graph->sink->input_count; i++)
        if (text_equal(graph->ports[i].name, name))
            return i;
    return -1;
}

bool model_has_output(const Model *model, const char *name) {
    return find_output(model->graph, name) >= 0;
}

OutputNames output_names(const Model *model, const char *list) {
    OutputNames names = {0};
    const char *separators = model_has_output(model, list) ? "" : ",";
    for (char *rest = arena_strdup(model->arena, list); rest;)
        vec_push(model->arena, &names, strsep(&rest, separators));
    return names;
}

static bool fail_unknown(const Graph *graph, const char *name, Error *error) {
    Suggestion suggestion = {.wanted = name};
    for (int i = 0; i < graph->sink->input_count; i++)
        suggestion_offer(&suggestion, graph->ports[i].name);
    return fail(error, "the model has no output named '%s'%s", text_printable(error->arena, name),
                suggestion_text(error->arena, &suggestion));
}

bool outputs_keep(Model *model, const char *const *lists, size_t count, Error *error) {
    Graph *graph = model->graph;
    Map wanted = {.arena = model->arena};
    for (const char *const *list = lists; list < lists + count; list++) {
        OutputNames names = output_names(model, *list);
        vec_each(name, &names) {
            if (find_output(graph, *name) < 0)
                return fail_unknown(graph, *name, error);
            *map_put_text(&wanted, *name) = *name;
        }
        model_record_cut(model, "outputs", *list);
    }
    int kept = 0;
    for (int i = 0; i < graph->sink->input_count; i++)
        if (map_get_text(&wanted, graph->ports[i].name)) {
            node_set_input(graph->sink, kept, node_input(graph->sink, i));
            graph->ports[kept++] = graph->ports[i];
        }
    node_resize_inputs(graph->sink, kept);
    return true;
}

// An output, as far as it has been cut.
typedef struct {
    Graph *graph;
    int opset;
    Value *value;
    Declared *declared; // or NULL
    const char *request;
    Error *error;
} Cut;

static Value *list_of(const Cut *cut, int64_t number) {
    return graph_constant(cut->graph, tensor_of_ints(cut->graph->model->arena, &number, 1));
}

static void append(Cut *cut, OpId op, Value *const *inputs, int count, const Attr *attrs, int attr_count) {
    Node *node = node_add(cut->graph->sink, op, cut->opset, inputs, count, attrs, attr_count);
    infer_node(node, false);
    cut->value = node->outputs[0];
}

static void take_position(Cut *cut, int64_t axis, int64_t position) {
    Arena *arena = cut->graph->model->arena;
    const Tensor *index = tensor_reshaped(arena, tensor_of_ints(arena, &position, 1), 0, NULL);
    append(cut, OP_Gather, (Value *[]){cut->value, graph_constant(cut->graph, index)}, 2,
           (Attr[]){attr_of_int("axis", axis)}, 1);
}

static void take_steps(Cut *cut, int64_t axis, int64_t start, int64_t stop, int64_t step) {
    Arena *arena = cut->graph->model->arena;
    if (cut->opset < OPSET_WITH_STEPS) {
        Attr attrs[] = {attr_of_ints(arena, "starts", &start, 1), attr_of_ints(arena, "ends", &stop, 1),
                        attr_of_ints(arena, "axes", &axis, 1)};
        append(cut, OP_Slice, &cut->value, 1, attrs, COUNT_OF(attrs));
        return;
    }
    Value *inputs[] = {cut->value, list_of(cut, start), list_of(cut, stop), list_of(cut, axis),
                       list_of(cut, step)};
    append(cut, OP_Slice, inputs, step == 1 ? 4 : 5, NULL, 0);
}

// Going backwards, ONNX and NumPy clamp the bounds differently. Going forwards over a reversed axis they
// agree.
static void take_range(Cut *cut, int64_t axis, IndexItem range) {
    if (range.step < 0) {
        take_steps(cut, axis, -1, INT64_MIN, -1);
        range.start = -1 - range.start;
        range.stop = -1 - range.stop;
        range.step = -range.step;
    }
    if (range.has_start || range.has_stop || range.step > 1)
        take_steps(cut, axis, range.has_start ? range.start : 0, range.has_stop ? range.stop : INT64_MAX,
                   range.step < INT32_MAX ? range.step : INT32_MAX);
}

static void redeclare(Cut *cut, int64_t axis, bool is_dropped) {
    Declared *declared = cut->declared;
    int64_t size, place = declared && axis < 0 ? axis + declared->rank : axis;
    if (!declared || place < 0 || place >= declared->rank)
        return;
    DeclaredDim *dim = &declared->dims[place];
    Dim actual = type_dim(type_of(cut->value), axis);
    *dim = (DeclaredDim){actual && dim_static(cut->graph->model, actual, &size) ? size : -1, NULL};
    if (is_dropped)
        memmove(dim, dim + 1, (size_t)(--declared->rank - place) * sizeof *dim);
    declared->edited = true;
}

static bool take(Cut *cut, int64_t axis, IndexItem item) {
    bool is_position = item.kind == INDEX_POSITION;
    if (!is_position && !item.has_start && !item.has_stop && item.step == 1)
        return true;
    int needed = axis < 0 || (is_position && item.start < 0) ? OPSET_WITH_NEGATIVE_AXES
                 : item.step != 1                            ? OPSET_WITH_STEPS
                                                             : 1;
    if (cut->opset < needed)
        return fail(cut->error, "%s needs a model of opset %d or later", cut->request, needed);
    int64_t size;
    Dim dim = type_dim(type_of(cut->value), axis);
    if (is_position && dim && dim_static(cut->graph->model, dim, &size) &&
        (item.start >= size || item.start < -size))
        return fail(cut->error, "%s: %" PRId64 " is outside an axis of size %" PRId64, cut->request,
                    item.start, size);
    if (is_position)
        take_position(cut, axis, item.start);
    else
        take_range(cut, axis, item);
    redeclare(cut, axis, is_position);
    return true;
}

// Axes before "..." count from the start and those after it from the end, so the rank need not be known. The
// order is such that dropping an axis moves none that is still to come.
static bool take_all(Cut *cut, const OutputSlice *slice) {
    const IndexItem *items = slice->items.items;
    int count = (int)slice->items.count, leading = 0, rank = type_of(cut->value)->rank;
    while (leading < count && items[leading].kind != INDEX_ELLIPSIS)
        leading++;
    int most = rank == RANK_UNKNOWN && cut->declared ? cut->declared->rank : rank;
    if (most != RANK_UNKNOWN && count - (leading < count) > most)
        return fail(cut->error, "%s has too many indices: the output has %d dimensions", cut->request, most);
    for (int i = leading + 1; i < count; i++) {
        rank = type_of(cut->value)->rank;
        if (!take(cut, i - count + (rank == RANK_UNKNOWN ? 0 : rank), items[i]))
            return false;
    }
    for (int i = leading - 1; i >= 0; i--)
        if (!take(cut, i, items[i]))
            return false;
    return true;
}

bool output_slice(Model *model, const OutputSlice *slice, Error *error) {
    Graph *graph = model->graph;
    int index = find_output(graph, slice->output);
    if (index < 0)
        return fail_unknown(graph, slice->output, error);
    Value *whole = node_input(graph->sink, index);
    Cut cut = {.graph = graph,
               .opset = imports_version(&model->imports, ""),
               .value = whole,
               .declared = declared_copy(model->arena, graph->ports[index].declared),
               .request = arena_printf(model->arena, "'%s'", text_printable(model->arena, slice->text)),
               .error = error};
    if (cut.declared && !cut.declared->elem)
        return fail(error, "%s: the output is not a tensor", cut.request);
    if (graph_input_named(graph, slice->output))
        return fail(error, "%s: the output is also an input, and one name cannot stand for both",
                    cut.request);
    if (!take_all(&cut, slice))
        return false;
    if (cut.value != whole && whole->name && text_equal(whole->name, slice->output))
        whole->name = NULL;
    for (int i = index; i < graph->sink->input_count; i++)
        if (text_equal(graph->ports[i].name, slice->output)) {
            node_set_input(graph->sink, i, cut.value);
            graph->ports[i].declared = cut.declared;
        }
    model_record_cut(model, "slice-output", slice->text);
    return true;
}
