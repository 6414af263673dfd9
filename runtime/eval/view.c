// Operators that change at most the shape, so that the output shares the input's data; and Dropout.
#include "eval/kernel.h"

bool eval_identity(Call *call) {
    Extent extent = extent_of(call->inputs[0]);
    return call_view(call, &extent);
}

// Any draw is right, so this one is no result to fold: it keeps the same places every time.
static bool drop_some(Call *call) {
    const Tensor *x = call->inputs[0], *given = call_named_input(call, "ratio");
    REQUIRE(!given || given->count == 1);
    double ratio = given ? get(given, 0) : node_float(call->node, "ratio", 0.5);
    REQUIRE(ratio >= 0 && ratio < 1 && call_dispute(call));
    bool has_mask = node_output(call->node, 1);
    SUPPORTED(call, !has_mask || call->node->schema->since >= 10);
    Tensor *y = call_output_like(call, x->elem, x),
           *mask = has_mask ? call_output(call, 1, ELEM_BOOL, (Extent[]){extent_of(x)}) : NULL;
    REQUIRE(y && (mask || !has_mask));
    for (int64_t i = 0; i < count_of(x); i++) {
        bool kept = (double)(hash_bytes(&i, sizeof i, 0) >> 56) / 256 >= ratio;
        put(y, i, get(x, i) * kept / (1 - ratio));
        if (mask)
            put_int(mask, i, kept);
    }
    return true;
}

bool eval_dropout(Call *call) {
    const Tensor *training = call_named_input(call, "training_mode");
    REQUIRE(!training || training->count == 1);
    if (training ? get_int(training, 0) : !node_is_pure(call->node))
        return drop_some(call);
    REQUIRE(eval_identity(call));
    if (!node_output(call->node, 1))
        return true;
    // Only from version 12 is the mask defined when not training.
    Extent extent = extent_of(call->inputs[0]);
    DEFINED(call, call->node->schema->since >= 12);
    Tensor *mask = call_output(call, 1, ELEM_BOOL, &extent);
    REQUIRE(mask);
    memset((void *)mask->data, 1, mask->bytes);
    return true;
}

bool eval_flatten(Call *call) {
    const Tensor *x = call->inputs[0];
    int axis = x->rank;
    REQUIRE(node_int(call->node, "axis", 1) == x->rank || call_axis(call, 1, x->rank, &axis));
    Lanes lanes = lanes_of(x, axis, x->rank);
    return call_view(call, &(Extent){2, {lanes.outer, lanes.length}});
}

bool eval_reshape(Call *call) {
    const Tensor *x = call->inputs[0];
    Extent extent;
    REQUIRE(call->inputs[1]->rank == 1 && call_extent(call, "shape", &extent));
    int64_t *rest = NULL;
    for (int i = 0; i < extent.rank; i++) {
        if (extent.dims[i] == 0 && !node_int(call->node, "allowzero", 0)) {
            REQUIRE(i < x->rank);
            extent.dims[i] = x->dims[i];
        } else if (extent.dims[i] == -1 && !rest) {
            rest = &extent.dims[i];
            *rest = 1;
        }
    }
    if (rest) {
        size_t others;
        REQUIRE(dims_count(extent.dims, extent.rank, &others) && others);
        *rest = (int64_t)(x->count / others);
    }
    return call_view(call, &extent);
}

bool eval_squeeze(Call *call) {
    const Tensor *x = call->inputs[0];
    List axes;
    uint32_t mask;
    REQUIRE(call_list(call, "axes", &axes) && axes_mask(&axes, x->rank, &mask));
    // Runtimes read an empty list either as no axes or as all.
    for (int i = 0; i < x->rank; i++)
        DEFINED(call, axes.count || !axes.given || x->dims[i] != 1);
    Extent extent = {0};
    for (int i = 0; i < x->rank; i++) {
        bool dropped = axes.given ? mask >> i & 1 : x->dims[i] == 1;
        REQUIRE(dropped ? x->dims[i] == 1 : extent_add(&extent, &x->dims[i], 1));
    }
    return call_view(call, &extent);
}

bool eval_unsqueeze(Call *call) {
    const Tensor *x = call->inputs[0];
    List axes;
    uint32_t mask;
    REQUIRE(call_list(call, "axes", &axes));
    BOUNDED(call, (size_t)x->rank + axes.count <= MAX_RANK);
    Extent extent = {.rank = x->rank + (int)axes.count};
    REQUIRE(axes_mask(&axes, extent.rank, &mask));
    for (int i = 0, kept = 0; i < extent.rank; i++)
        extent.dims[i] = mask >> i & 1 ? 1 : x->dims[kept++];
    return call_view(call, &extent);
}
