// Padding and cropping.
#include "eval/kernel.h"

typedef enum { PAD_CONSTANT, PAD_EDGE, PAD_REFLECT, PAD_WRAP } PadMode;
static const char *const MODES[] = {"constant", "edge", "reflect", "wrap", NULL};

// Runtimes differ on cropping together with a mode that reads the data, and on padding wider than the data.
static bool can_pad(Call *call, PadMode mode, int64_t size, int64_t before, int64_t after) {
    BOUNDED(call, before <= INT32_MAX && after <= INT32_MAX);
    REQUIRE(before >= -INT32_MAX && after >= -INT32_MAX && size + before + after >= 0);
    DEFINED(call, before >= -size && after >= -size);
    AGREED(call, mode == PAD_CONSTANT || (before >= 0 && after >= 0 && size > 0));
    if (mode == PAD_CONSTANT || (before <= 0 && after <= 0))
        return true;
    REQUIRE(size > 0);
    DEFINED(call, before >= 0 && after >= 0);
    int64_t most = mode == PAD_REFLECT ? size - 1 : mode == PAD_WRAP ? size : INT32_MAX;
    AGREED(call, before <= most && after <= most);
    return true;
}

// The index that a place reads from; outside the data when it takes the constant.
static int64_t pad_source(PadMode mode, int64_t index, int64_t size) {
    if (mode == PAD_CONSTANT || (index >= 0 && index < size))
        return index;
    if (mode == PAD_EDGE || size <= 1)
        return index < 0 ? 0 : size - 1;
    int64_t period = mode == PAD_WRAP ? size : 2 * (size - 1), phase = (index % period + period) % period;
    return phase < size ? phase : period - phase;
}

static void fill_padded(Tensor *y, const Tensor *x, const Tensor *value, PadMode mode,
                        const int64_t *before) {
    Cursor place = cursor_over(y);
    for (int64_t i = 0; i < count_of(y); i++, cursor_next(&place)) {
        int64_t at = 0;
        for (int k = 0; k < x->rank && at >= 0; k++) {
            int64_t index = pad_source(mode, place.index[k] - before[k], x->dims[k]);
            at = index >= 0 && index < x->dims[k] ? at * x->dims[k] + index : -1;
        }
        if (at >= 0)
            copy_elements(y, i, x, at, 1);
        else if (value)
            copy_elements(y, i, value, 0, 1);
    }
}

bool eval_pad(Call *call) {
    const Tensor *x = call->inputs[0], *value = call_named_input(call, "constant_value");
    if (node_attr(call->node, "value"))
        value = tensor_of_number(call->scratch, x->elem, node_float(call->node, "value", 0));
    List pads, axes;
    int mode;
    uint32_t mask;
    REQUIRE(call_list(call, "pads", &pads) && call_list(call, "axes", &axes) &&
            axes_mask(&axes, x->rank, &mask));
    size_t count = axes.given ? axes.count : (size_t)x->rank;
    REQUIRE(call_choice(call, "mode", MODES, &mode) && pads.count == 2 * count &&
            (!value || value->count == 1));
    SUPPORTED(call, value || elem_is_plain(x->elem));
    Extent extent = extent_of(x);
    int64_t before[MAX_RANK] = {0};
    for (size_t i = 0; i < count; i++) {
        int axis;
        REQUIRE(axis_within(axes.given ? axes.items[i] : (int64_t)i, x->rank, &axis));
        REQUIRE(can_pad(call, (PadMode)mode, x->dims[axis], pads.items[i], pads.items[count + i]));
        before[axis] = pads.items[i];
        extent.dims[axis] += pads.items[i] + pads.items[count + i];
    }
    Tensor *y = call_output(call, 0, x->elem, &extent);
    REQUIRE(y);
    fill_padded(y, x, value, (PadMode)mode, before);
    return true;
}

bool eval_center_crop_pad(Call *call) {
    const Tensor *x = call->inputs[0];
    List sizes, axes;
    REQUIRE(call_list(call, "shape", &sizes) && call_list(call, "axes", &axes) &&
            axes_mask(&axes, x->rank, &(uint32_t){0}));
    REQUIRE(sizes.count == (axes.given ? axes.count : (size_t)x->rank));
    Extent extent = extent_of(x);
    int64_t before[MAX_RANK] = {0};
    for (size_t i = 0; i < sizes.count; i++) {
        int axis;
        REQUIRE(axis_within(axes.given ? axes.items[i] : (int64_t)i, x->rank, &axis) && sizes.items[i] >= 0);
        extent.dims[axis] = sizes.items[i];
        before[axis] = (sizes.items[i] - x->dims[axis]) / 2;
    }
    Tensor *y = call_output(call, 0, x->elem, &extent);
    REQUIRE(y);
    fill_padded(y, x, NULL, PAD_CONSTANT, before);
    return true;
}
