// Operators that slide a window over [batch, channel, spatial...]: convolutions and pools.
#include "eval/kernel.h"

enum {
    MAX_SETTING = 1 << 24, // for sizes, strides and padding, so that no product of two overflows
    IN_PADDING = -1,
    BEYOND_PADDING = -2,
};

typedef struct {
    int64_t input, kernel, stride, dilation, before, after, extra;
} Axis;

typedef struct {
    bool transposed;
    Axis axes[MAX_RANK];
    Extent kernel, output; // spatial
    int64_t input_area, output_area, tap_count;
    int64_t *taps; // for one output place: the input place under each place of the kernel
} Window;

// Item `index` of a list that has `count` items or is absent.
static bool setting(Call *call, const char *name, int count, int index, int64_t least, int64_t *value) {
    List list;
    REQUIRE(call_list(call, name, &list) && (!list.given || list.count == (size_t)count));
    *value = list.given ? list.items[index] : *value;
    return *value >= least && *value <= MAX_SETTING;
}

static int64_t reach_of(const Axis *axis) {
    return (axis->kernel - 1) * axis->dilation + 1;
}

static bool pad_automatically(const Node *node, Axis *axis) {
    const char *mode = node_string(node, "auto_pad", "NOTSET");
    if (text_equal(mode, "NOTSET"))
        return true;
    REQUIRE(!node_attr(node, "pads") && !node_int(node, "ceil_mode", 0));
    if (text_equal(mode, "VALID"))
        return true;
    bool upper = text_equal(mode, "SAME_UPPER");
    int64_t total = (axis->input - 1) / axis->stride * axis->stride + reach_of(axis) - axis->input;
    // Runtimes differ in the cases left out here.
    REQUIRE((upper || text_equal(mode, "SAME_LOWER")) && node->op != OP_ConvTranspose &&
            axis->dilation == 1 && total >= 0);
    axis->before = upper ? total / 2 : total - total / 2;
    axis->after = total - axis->before;
    return true;
}

static bool output_size(const Node *node, const Axis *axis, int64_t *size) {
    if (node->op == OP_ConvTranspose) {
        *size = (axis->input - 1) * axis->stride + axis->extra + reach_of(axis) - axis->before - axis->after;
        return *size > 0 && axis->extra < axis->stride && !node_attr(node, "output_shape");
    }
    int64_t room = axis->input + axis->before + axis->after - reach_of(axis);
    bool rounds_up = node_int(node, "ceil_mode", 0);
    *size = (room + (rounds_up ? axis->stride - 1 : 0)) / axis->stride + 1;
    // Versions differ on whether a last window that starts in the padding counts.
    return room >= 0 && (!rounds_up || (*size - 1) * axis->stride < axis->input + axis->before);
}

static bool read_axis(Call *call, const Tensor *weights, int i, Axis *axis) {
    const Tensor *x = call->inputs[0];
    int rank = x->rank - 2;
    *axis = (Axis){
        .input = x->dims[i + 2], .kernel = weights ? weights->dims[i + 2] : 0, .stride = 1, .dilation = 1};
    return axis->input <= MAX_SETTING && setting(call, "kernel_shape", rank, i, 1, &axis->kernel) &&
           (!weights || axis->kernel == weights->dims[i + 2]) &&
           setting(call, "strides", rank, i, 1, &axis->stride) &&
           setting(call, "dilations", rank, i, 1, &axis->dilation) &&
           setting(call, "pads", 2 * rank, i, 0, &axis->before) &&
           setting(call, "pads", 2 * rank, rank + i, 0, &axis->after) &&
           setting(call, "output_padding", rank, i, 0, &axis->extra) && pad_automatically(call->node, axis);
}

// Reads the window and makes the output, each element of which reads `depth` input channels.
static Tensor *window_start(Call *call, Window *window, int64_t channels, int64_t depth) {
    const Tensor *x = call->inputs[0];
    int rank = x->rank - 2;
    *window =
        (Window){.transposed = call->node->op == OP_ConvTranspose, .kernel.rank = rank, .output.rank = rank};
    for (int i = 0; i < rank; i++) {
        Axis *axis = &window->axes[i];
        if (!read_axis(call, call_input(call, 1), i, axis) ||
            !output_size(call->node, axis, &window->output.dims[i]))
            return NULL;
        window->kernel.dims[i] = axis->kernel;
    }
    Extent extent = {2, {x->dims[0], channels}};
    extent_add(&extent, window->output.dims, rank);
    size_t taps, count;
    if (!dims_count(window->kernel.dims, rank, &taps) || taps > MAX_SETTING ||
        !dims_count(extent.dims, extent.rank, &count) ||
        !work_is_bounded((int64_t)count, (int64_t)taps * (depth + rank)))
        return NULL;
    window->input_area = dims_product(x->dims, 2, x->rank);
    window->output_area = dims_product(window->output.dims, 0, rank);
    window->tap_count = (int64_t)taps;
    window->taps = NEW_ARRAY(call->scratch, int64_t, taps);
    return call_output(call, 0, x->elem, &extent);
}

static int64_t input_index(const Window *window, const Axis *axis, int64_t output, int64_t tap) {
    if (!window->transposed)
        return output * axis->stride + tap * axis->dilation - axis->before;
    int64_t spread = output + axis->before - tap * axis->dilation;
    return spread % axis->stride ? IN_PADDING : spread / axis->stride;
}

static void window_move(Window *window, const Cursor *place) {
    Cursor tap = {.extent = window->kernel};
    for (int64_t t = 0; t < window->tap_count; t++, cursor_next(&tap)) {
        int64_t at = 0;
        for (int i = 0; i < window->kernel.rank && at != BEYOND_PADDING; i++) {
            const Axis *axis = &window->axes[i];
            int64_t index = input_index(window, axis, place->index[i], tap.index[i]);
            bool inside = at >= 0 && index >= 0 && index < axis->input;
            at = inside                              ? at * axis->input + index
                 : index < axis->input + axis->after ? IN_PADDING
                                                     : BEYOND_PADDING;
        }
        window->taps[t] = at;
    }
}

static double correlate(const Window *window, const Tensor *x, int64_t plane, const Tensor *weights,
                        int64_t filter) {
    double sum = 0;
    for (int64_t t = 0; t < window->tap_count; t++)
        if (window->taps[t] >= 0)
            sum += get(x, plane * window->input_area + window->taps[t]) *
                   get(weights, filter * window->tap_count + t);
    return sum;
}

// Also ConvTranspose, whose weights are [input channel, output channel of the group, ...].
bool eval_conv(Call *call) {
    const Tensor *x = call->inputs[0], *w = call->inputs[1], *bias = call_input(call, 2);
    bool transposed = call->node->op == OP_ConvTranspose;
    int64_t groups = node_int(call->node, "group", 1);
    REQUIRE(x->rank >= 3 && w->rank == x->rank && x->count && w->count && groups > 0);
    REQUIRE(x->dims[1] % groups == 0 && w->dims[0] % groups == 0);
    int64_t depth = x->dims[1] / groups, per_group = transposed ? w->dims[1] : w->dims[0] / groups;
    int64_t channels = per_group * groups;
    REQUIRE(transposed ? w->dims[0] == x->dims[1] : w->dims[1] == depth);
    REQUIRE(!bias || extent_matches(&(Extent){1, {channels}}, bias));
    Window window;
    Tensor *y = window_start(call, &window, channels, depth);
    REQUIRE(y);
    Cursor place = {.extent = window.output};
    for (int64_t p = 0; p < window.output_area; p++, cursor_next(&place)) {
        window_move(&window, &place);
        for (int64_t plane = 0; plane < x->dims[0] * channels; plane++) {
            int64_t channel = plane % channels, first = channel / per_group * depth;
            double sum = bias ? get(bias, channel) : 0;
            for (int64_t c = 0; c < depth; c++) {
                int64_t filter =
                    transposed ? (first + c) * per_group + channel % per_group : channel * depth + c;
                sum += correlate(&window, x, plane / channels * x->dims[1] + first + c, w, filter);
            }
            put(y, plane * window.output_area + p, sum);
        }
    }
    return true;
}

static bool pool_one(const Node *node, const Window *window, const Tensor *x, int64_t plane, double *result) {
    double power = (double)node_int(node, "p", 2), total = node->op == OP_MaxPool ? -INFINITY : 0;
    int64_t inside = 0, padded = 0;
    for (int64_t t = 0; t < window->tap_count; t++) {
        padded += window->taps[t] != BEYOND_PADDING;
        if (window->taps[t] < 0)
            continue;
        double number = get(x, plane * window->input_area + window->taps[t]);
        REQUIRE(isfinite(number));
        total = node->op == OP_MaxPool ? fmax(total, number)
                                       : total + (node->op == OP_LpPool ? pow(fabs(number), power) : number);
        inside++;
    }
    REQUIRE(inside && power > 0);
    *result = node->op == OP_MaxPool ? total
              : node->op == OP_LpPool
                  ? pow(total, 1 / power)
                  : total / (double)(node_int(node, "count_include_pad", 0) ? padded : inside);
    return true;
}

bool eval_pool(Call *call) {
    const Tensor *x = call->inputs[0];
    REQUIRE(x->rank >= 3 && x->count && !node_output(call->node, 1));
    Window window;
    Tensor *y = window_start(call, &window, x->dims[1], 1);
    REQUIRE(y);
    Cursor place = {.extent = window.output};
    for (int64_t p = 0; p < window.output_area; p++, cursor_next(&place)) {
        window_move(&window, &place);
        for (int64_t plane = 0; plane < x->dims[0] * x->dims[1]; plane++) {
            double result;
            REQUIRE(pool_one(call->node, &window, x, plane, &result));
            put(y, plane * window.output_area + p, result);
        }
    }
    return true;
}
