// The models of a folder have different inputs and outputs. Each takes the options that name its own.
#include "api/share.h"

#include "passes/outputs.h"
#include "support/text.h"

static bool has_dim(const Model *model, const char *name) {
    vec_each(input, &model->graph->inputs)
        for (int i = 0; (*input)->declared && i < (*input)->declared->rank; i++)
            if ((*input)->declared->dims[i].name && text_equal((*input)->declared->dims[i].name, name))
                return true;
    return false;
}

// Notes whether some model has had this, and returns `here`.
static bool found(Sharing *sharing, const char *kind, const char *name, bool here) {
    Arena *arena = sharing->found.arena;
    const char *key = arena_printf(arena, "%s named '%s'", kind, text_printable(arena, name));
    if (here)
        *map_put_text(&sharing->found, key) = sharing;
    else
        vec_push(arena, &sharing->missed, key);
    return here;
}

Settings *share_of(Sharing *sharing, const Settings *all, const Model *model) {
    Arena *arena = model->arena;
    Settings *own = arena_copy(arena, all, 1, sizeof *all);
    own->input_shapes = (__typeof__(own->input_shapes)){0};
    own->dims = (__typeof__(own->dims)){0};
    own->slices = (__typeof__(own->slices)){0};
    own->outputs = (Names){0};
    vec_each(shape, &all->input_shapes)
        if (found(sharing, "an input", shape->input, graph_input_named(model->graph, shape->input) != NULL))
            vec_push(arena, &own->input_shapes, *shape);
    vec_each(dim, &all->dims) {
        const char *other = dim->value.name;
        bool has_other = !other || found(sharing, "a dimension", other, has_dim(model, other));
        if (found(sharing, "a dimension", dim->name, has_dim(model, dim->name)) && has_other)
            vec_push(arena, &own->dims, *dim);
    }
    vec_each(slice, &all->slices)
        if (found(sharing, "an output", slice->output, model_has_output(model, slice->output)))
            vec_push(arena, &own->slices, *slice);
    vec_each(list, &all->outputs) {
        OutputNames names = output_names(model, *list);
        vec_each(name, &names)
            if (found(sharing, "an output", *name, model_has_output(model, *name)))
                vec_push(arena, &own->outputs, *name);
    }
    return own;
}

const char *share_unclaimed(const Sharing *sharing) {
    vec_each(key, &sharing->missed)
        if (!map_get_text(&sharing->found, *key))
            return *key;
    return NULL;
}
