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
    BOUNDED(call, *value <= MAX_SETTING);
    return *value >= least;
}

static int64_t reach_of(const Axis *axis) {
    return (axis->kernel - 1) * axis->dilation + 1;
}

typedef enum { PADS_GIVEN, PADS_VALID, PADS_UPPER, PADS_LOWER } Padding;
static const char *const PADDINGS[] = {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER", NULL};

static void share_padding(Axis *axis, int64_t total, Padding padding) {
    axis->before = total < 0 ? 0 : padding == PADS_UPPER ? total / 2 : total - total / 2;
    axis->after = total - axis->before;
}

static bool transposed_size(Call *call, Axis *axis, int index, Padding padding, int64_t *size) {
    int64_t whole = (axis->input - 1) * axis->stride + axis->extra + reach_of(axis);
    REQUIRE(axis->extra < axis->stride || axis->extra < axis->dilation);
    bool is_stated = padding >= PADS_UPPER || node_attr(call->node, "output_shape");
    // Versions and runtimes differ on which side loses the odd place.
    AGREED(call, axis->extra < axis->stride && !is_stated);
    *size = is_stated ? axis->input * axis->stride : whole - axis->before - axis->after;
    if (is_stated) {
        REQUIRE(setting(call, "output_shape", call->inputs[0]->rank - 2, index, 1, size));
        share_padding(axis, whole - *size, padding);
    }
    return *size > 0;
}

static bool sliding_size(Call *call, Axis *axis, Padding padding, int64_t *size) {
    bool is_pool = !call_input(call, 1), rounds_up = node_int(call->node, "ceil_mode", 0);
    REQUIRE(!is_pool || (axis->before < axis->kernel && axis->after < axis->kernel));
    AGREED(call, !rounds_up || padding == PADS_GIVEN);
    rounds_up &= padding == PADS_GIVEN;
    if (padding >= PADS_UPPER) {
        int64_t total = (axis->input - 1) / axis->stride * axis->stride + reach_of(axis) - axis->input;
        AGREED(call, axis->dilation == 1 && total >= 0);
        share_padding(axis, total > 0 ? total : 0, padding);
    }
    int64_t room = axis->input + axis->before + axis->after - reach_of(axis);
    DEFINED(call, room >= 0 || (!is_pool && room <= -axis->stride)); // a window that barely fails to fit
    REQUIRE(room >= 0);
    *size = (room + (rounds_up ? axis->stride - 1 : 0)) / axis->stride + 1;
    // Versions differ on whether a last window that starts in the padding counts.
    bool overhangs = rounds_up && (*size - 1) * axis->stride >= axis->input + axis->before;
    AGREED(call, !overhangs);
    *size -= overhangs;
    return true;
}

static bool output_size(Call *call, Axis *axis, int index, int64_t *size) {
    int padding;
    REQUIRE(call_choice(call, "auto_pad", PADDINGS, &padding) &&
            (!padding || !node_attr(call->node, "pads")));
    return call->node->op == OP_ConvTranspose ? transposed_size(call, axis, index, (Padding)padding, size)
                                              : sliding_size(call, axis, (Padding)padding, size);
}

static bool read_axis(Call *call, const Tensor *weights, int i, Axis *axis) {
    const Tensor *x = call->inputs[0];
    int rank = x->rank - 2;
    *axis = (Axis){
        .input = x->dims[i + 2], .kernel = weights ? weights->dims[i + 2] : 0, .stride = 1, .dilation = 1};
    BOUNDED(call, axis->input <= MAX_SETTING);
    return axis->input > 0 && setting(call, "kernel_shape", rank, i, 1, &axis->kernel) &&
           (!weights || axis->kernel == weights->dims[i + 2]) &&
           setting(call, "strides", rank, i, 1, &axis->stride) &&
           setting(call, "dilations", rank, i, 1, &axis->dilation) &&
           setting(call, "pads", 2 * rank, i, 0, &axis->before) &&
           setting(call, "pads", 2 * rank, rank + i, 0, &axis->after) &&
           setting(call, "output_padding", rank, i, 0, &axis->extra);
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
            !output_size(call, axis, i, &window->output.dims[i]))
            return NULL;
        window->kernel.dims[i] = axis->kernel;
    }
    Extent extent = {2, {x->dims[0], channels}};
    extent_add(&extent, window->output.dims, rank);
    enum { STEPS_TO_HOLD_ONE = 16 };
    double taps = extent_places(&window->kernel);
    if (!call_affords(call, taps, STEPS_TO_HOLD_ONE) ||
        !call_affords(call, fmax(extent_places(&extent), extent_places(&window->output)),
                      taps * (double)(depth + rank)))
        return NULL;
    window->input_area = dims_product(x->dims, 2, x->rank);
    window->output_area = dims_product(window->output.dims, 0, rank);
    window->tap_count = (int64_t)taps;
    window->taps = NEW_ARRAY(call->scratch, int64_t, (size_t)taps);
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
    REQUIRE(x->rank >= 3 && w->rank == x->rank && groups > 0);
    AGREED(call, w->count);
    BOUNDED(call, groups <= MAX_SETTING);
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

// The place in its plane of a window's first maximum, or of a NaN.
static int64_t find_peak(const Window *window, const Tensor *x, int64_t plane) {
    int64_t best = -1, start = plane * window->input_area;
    for (int64_t t = 0; t < window->tap_count; t++) {
        int64_t at = window->taps[t];
        if (at >= 0 && (best < 0 || isnan(get(x, start + at)) || get(x, start + at) > get(x, start + best)))
            best = at;
    }
    return best;
}

static int64_t column_major(const Window *window, int64_t at) {
    int64_t turned = 0;
    for (int i = window->kernel.rank; i--; at /= window->axes[i].input)
        turned = turned * window->axes[i].input + at % window->axes[i].input;
    return turned;
}

static bool pool_peak(Call *call, const Window *window, int64_t plane, Tensor *y, Tensor *indices,
                      int64_t at) {
    int64_t best = find_peak(window, call->inputs[0], plane), start = plane * window->input_area;
    DEFINED(call, best >= 0);
    copy_elements(y, at, call->inputs[0], start + best, 1);
    // Runtimes start from the lowest number, and find no place for it.
    AGREED(call, !indices || get(y, at) > (y->elem == ELEM_UINT8  ? 0
                                           : y->elem == ELEM_INT8 ? INT8_MIN
                                                                  : -65504));
    if (indices)
        put_int(indices, at,
                start + (node_int(call->node, "storage_order", 0) ? column_major(window, best) : best));
    return true;
}

static bool pool_sum(Call *call, const Window *window, int64_t plane, Tensor *y, int64_t at) {
    const Node *node = call->node;
    double power = (double)node_int(node, "p", 2), total = 0;
    int64_t inside = 0, padded = 0;
    for (int64_t t = 0; t < window->tap_count; t++) {
        padded += window->taps[t] != BEYOND_PADDING;
        if (window->taps[t] < 0)
            continue;
        double number = get(call->inputs[0], plane * window->input_area + window->taps[t]);
        total += node->op == OP_LpPool ? pow(fabs(number), power) : number;
        inside++;
    }
    DEFINED(call, inside);
    put(y, at,
        node->op == OP_LpPool ? pow(total, 1 / power)
                              : total / (double)(node_int(node, "count_include_pad", 0) ? padded : inside));
    return true;
}

bool eval_pool(Call *call) {
    const Tensor *x = call->inputs[0];
    REQUIRE(x->rank >= 3 && x->dims[1] && node_int(call->node, "p", 2) > 0);
    AGREED(call, all_finite(x));
    Window window;
    Tensor *y = window_start(call, &window, x->dims[1], 1), *indices = NULL;
    REQUIRE(y);
    Extent extent = extent_of(y);
    REQUIRE(!node_output(call->node, 1) || (indices = call_output(call, 1, ELEM_INT64, &extent)));
    Cursor place = {.extent = window.output};
    for (int64_t p = 0; p < window.output_area; p++, cursor_next(&place)) {
        window_move(&window, &place);
        for (int64_t plane = 0, at = p; plane < x->dims[0] * x->dims[1]; plane++, at += window.output_area)
            REQUIRE(call->node->op == OP_MaxPool ? pool_peak(call, &window, plane, y, indices, at)
                                                 : pool_sum(call, &window, plane, y, at));
    }
    return true;
}

// Place `t` of one row of the input, with `history` places of the state ahead of it.
static double recalled(const Call *call, int64_t row, int64_t t, int64_t history) {
    const Tensor *x = call->inputs[0], *past = call_input(call, 3);
    return t >= history ? get(x, row * x->dims[2] + t - history) : past ? get(past, row * history + t) : 0;
}

bool eval_causal_conv(Call *call) {
    const Tensor *x = call->inputs[0], *w = call->inputs[1], *bias = call_input(call, 2),
                 *past = call_input(call, 3);
    int64_t dilation = node_int(call->node, "dilation", 1);
    int activation;
    REQUIRE(call_choice(call, "activation", (const char *[]){"none", "silu", "swish", NULL}, &activation));
    REQUIRE(x->rank == 3 && w->rank == 3 && w->dims[0] == x->dims[1] && w->dims[1] == 1 && w->dims[2] > 0 &&
            dilation > 0);
    BOUNDED(call, dilation <= MAX_SETTING);
    int64_t channels = x->dims[1], length = x->dims[2], taps = w->dims[2], history = (taps - 1) * dilation;
    Extent kept = {3, {x->dims[0], channels, history}};
    REQUIRE((!bias || extent_matches(&(Extent){1, {channels}}, bias)) &&
            (!past || extent_matches(&kept, past)));
    Tensor *y = call_output_like(call, x->elem, x), *present = call_output(call, 1, x->elem, &kept);
    REQUIRE(y && present && call_affords(call, (double)y->count, (double)taps));
    for (int64_t at = 0; channels && length && at < count_of(y); at++) {
        int64_t row = at / length, channel = row % channels;
        double sum = bias ? get(bias, channel) : 0;
        for (int64_t j = 0; j < taps; j++)
            sum += get(w, channel * taps + j) * recalled(call, row, at % length + j * dilation, history);
        put(y, at, activation ? sum * sigmoid(sum) : sum);
    }
    for (int64_t at = 0; history > 0 && at < count_of(present); at++)
        put(present, at, recalled(call, at / history, length + at % history, history));
    return true;
}
