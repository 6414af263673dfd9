// Sizes that the user states, written into the declared types of the main graph's inputs and outputs.
#include <inttypes.h>

#include "shape/expr.h"
#include "shape/shape.h"
#include "support/text.h"

static bool is_named(DeclaredDim dim, const char *name) {
    return dim.size < 0 && dim.name && text_equal(dim.name, name);
}

static void substitute_in(Declared *declared, const char *name, DeclaredDim value) {
    for (int i = 0; declared && i < declared->rank; i++)
        if (is_named(declared->dims[i], name)) {
            declared->dims[i] = value;
            declared->edited = true;
        }
}

static void substitute(Model *model, const char *name, DeclaredDim value) {
    Graph *graph = model->graph;
    vec_each(input, &graph->inputs)
        substitute_in((*input)->declared, name, value);
    for (int i = 0; i < graph->sink->input_count; i++)
        substitute_in(graph->ports[i].declared, name, value);
    *map_put_text(&model->shapes->stated, arena_strdup(model->arena, name)) =
        arena_copy(model->arena, &value, 1, sizeof value);
    model->shapes->sizes_stated |= value.size >= 0;
}

// What earlier statements have made of a dimension, with a name that lives as long as the model.
static DeclaredDim as_stated(Model *model, DeclaredDim dim) {
    const DeclaredDim *stated;
    while (dim.size < 0 && dim.name && (stated = map_get_text(&model->shapes->stated, dim.name)))
        dim = *stated;
    return dim.size >= 0 ? (DeclaredDim){dim.size, NULL}
                         : (DeclaredDim){-1, dim.name ? arena_strdup(model->arena, dim.name) : NULL};
}

static bool check_dim_exists(Model *model, DeclaredDim dim, Error *error) {
    if (dim.size >= 0)
        return true;
    Suggestion suggestion = {.wanted = dim.name};
    vec_each(input, &model->graph->inputs) {
        const Declared *declared = (*input)->declared;
        for (int i = 0; declared && i < declared->rank; i++) {
            if (is_named(declared->dims[i], dim.name))
                return true;
            if (declared->dims[i].name)
                suggestion_offer(&suggestion, declared->dims[i].name);
        }
    }
    return fail(error, "no input has a dimension named '%s'%s", text_printable(error->arena, dim.name),
                suggestion_text(error->arena, &suggestion));
}

bool shapes_set_dim(Model *model, const char *name, DeclaredDim value, Error *error) {
    DeclaredDim old = as_stated(model, (DeclaredDim){-1, name});
    value = as_stated(model, value);
    if (value.size < 0 && !value.name)
        return fail(error, "dimension '%s' needs a size or another dimension's name",
                    text_printable(error->arena, name));
    if (!check_dim_exists(model, old, error) || !check_dim_exists(model, value, error))
        return false;
    if (old.size >= 0 && value.size >= 0 && old.size != value.size)
        return fail(error, "dimension '%s' cannot be both %" PRId64 " and %" PRId64,
                    text_printable(error->arena, name), old.size, value.size);
    if (old.size < 0 && !is_named(value, old.name))
        substitute(model, old.name, value);
    else if (old.size >= 0 && value.size < 0)
        substitute(model, value.name, old);
    return true;
}

static Value *find_input(Model *model, const char *name, Error *error) {
    Value *found = graph_input_named(model->graph, name);
    if (found)
        return found;
    Suggestion suggestion = {.wanted = name};
    vec_each(input, &model->graph->inputs)
        suggestion_offer(&suggestion, (*input)->name);
    fail(error, "the model has no input named '%s'%s", text_printable(error->arena, name),
         suggestion_text(error->arena, &suggestion));
    return NULL;
}

bool shapes_set_input(Model *model, const char *input, const DeclaredDim *dims, int rank, Error *error) {
    const Value *value = find_input(model, input, error);
    if (!value)
        return false;
    Declared *declared = value->declared;
    const char *name = text_printable(error->arena, input);
    if (!declared || !declared->elem)
        return fail(error, "input '%s' is not a tensor", name);
    if (declared->rank == RANK_UNKNOWN) {
        declared->dims = NEW_ARRAY(model->arena, DeclaredDim, (size_t)rank);
        for (declared->rank = 0; declared->rank < rank; declared->rank++)
            declared->dims[declared->rank].size = -1;
    }
    if (declared->rank != rank)
        return fail(error, "input '%s' has %d dimensions, not %d", name, declared->rank, rank);
    declared->edited = true;
    for (int i = 0; i < rank; i++) {
        DeclaredDim old = declared->dims[i], new = as_stated(model, dims[i]);
        if (new.size < 0 && !new.name)
            continue;
        if (old.size >= 0 && new.size != old.size)
            return fail(error, "axis %d of input '%s' is fixed at %" PRId64, i, name, old.size);
        declared->dims[i] = new;
        model->shapes->sizes_stated |= new.size >= 0;
        // A size reaches every axis of the same name. A new name does not, so that it can tell two axes
        // apart.
        if (old.size < 0 && new.size >= 0 && names_a_size(old.name))
            substitute(model, old.name, new);
    }
    return true;
}
