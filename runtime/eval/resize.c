// Resize and Upsample, one axis at a time.
#include "eval/kernel.h"

enum { NEAREST, LINEAR, CUBIC };
static const char *const MODES[] = {"nearest", "linear", "cubic", NULL};
// The first of each list is what the versions without that attribute do.
enum { ASYMMETRIC, HALF_PIXEL, PYTORCH, FOR_NN, SYMMETRIC, CORNERS, CROP };
static const char *const MAPPINGS[] = {
    "asymmetric",           "half_pixel",    "pytorch_half_pixel", "tf_half_pixel_for_nn",
    "half_pixel_symmetric", "align_corners", "tf_crop_and_resize", NULL};
enum { FLOOR, CEIL, PREFER_FLOOR, PREFER_CEIL };
static const char *const ROUNDINGS[] = {"floor", "ceil", "round_prefer_floor", "round_prefer_ceil", NULL};
enum { STRETCH, NOT_LARGER, NOT_SMALLER };
static const char *const POLICIES[] = {"stretch", "not_larger", "not_smaller", NULL};

// Runtimes find places in float, so they may fall on either side of an edge that is relatively this near.
static const double SLACK = 1e-6;

typedef struct {
    int64_t input, output;
    double scale, length; // the output's, before it is made whole
    double start, end;    // of the region
} Axis;

typedef struct {
    int mode, mapping, rounding, policy;
    bool antialias, excludes_outside;
    double cubic, outside;
    Axis axes[MAX_RANK];
} Resize;

static bool read_settings(Call *call, Resize *resize) {
    const Node *node = call->node;
    int version = node->schema->since;
    *resize = (Resize){.antialias = node_int(node, "antialias", 0),
                       .excludes_outside = node_int(node, "exclude_outside", 0),
                       .cubic = node_float(node, "cubic_coeff_a", 0),
                       .outside = node_float(node, "extrapolation_value", 0)};
    REQUIRE(call_choice(call, "mode", MODES, &resize->mode) &&
            call_choice(call, "coordinate_transformation_mode", MAPPINGS, &resize->mapping) &&
            call_choice(call, "nearest_mode", ROUNDINGS, &resize->rounding) &&
            call_choice(call, "keep_aspect_ratio_policy", POLICIES, &resize->policy));
    REQUIRE((resize->mode != CUBIC || version >= 11) && (resize->mapping != FOR_NN || version == 11) &&
            (resize->mapping != SYMMETRIC || version >= 19) &&
            (resize->mode != NEAREST || !resize->antialias));
    REQUIRE(!resize->excludes_outside || resize->mode == CUBIC || resize->antialias);
    // Runtimes differ at the edges and on how a blend of integers rounds, and some ignore the policy.
    AGREED(call, !resize->excludes_outside && resize->policy == STRETCH);
    AGREED(call, !resize->antialias && resize->mapping != CROP && resize->mapping != FOR_NN);
    AGREED(call,
           resize->mode == NEAREST || (elem_is_float(call->inputs[0]->elem) && all_finite(call->inputs[0])));
    return true;
}

// NULL if absent or empty, which is how old versions leave it out.
static const Tensor *argument(Call *call, const char *name) {
    const Attr *attr = node_attr(call->node, name);
    const Tensor *tensor = attr ? attr_as_tensor(call->scratch, attr) : call_named_input(call, name);
    return tensor && tensor->count ? tensor : NULL;
}

static bool scale_axis(Call *call, Axis *axis, double scale) {
    REQUIRE(scale > 0 && (scale >= 1 || call->node->op == OP_Resize));
    axis->scale = scale;
    axis->length = scale * (double)axis->input;
    BOUNDED(call, axis->length < INT32_MAX);
    // Runtimes and ONNX's inference multiply in float, and the size must not depend on the precision.
    axis->output = (int64_t)(float)axis->length;
    AGREED(call, axis->output == (int64_t)axis->length && (scale >= 1 || call->node->schema->since >= 11));
    return true;
}

static bool size_axis(Call *call, Axis *axis, int64_t size) {
    REQUIRE(size >= 0 && !size == !axis->input);
    BOUNDED(call, size < INT32_MAX);
    axis->output = size;
    axis->length = (double)size;
    axis->scale = size ? (double)size / (double)axis->input : 1;
    return true;
}

static bool keep_aspect_ratio(Call *call, Resize *resize, uint32_t mask) {
    double scale = NAN;
    for (int i = 0; i < MAX_RANK; i++)
        if (mask >> i & 1)
            scale = (resize->policy == NOT_LARGER ? fmin : fmax)(scale, resize->axes[i].scale);
    for (int i = 0; i < MAX_RANK; i++) {
        Axis *axis = &resize->axes[i];
        if (!(mask >> i & 1))
            continue;
        axis->scale = scale;
        axis->length = scale * (double)axis->input;
        BOUNDED(call, axis->length < INT32_MAX);
        axis->output = (int64_t)(axis->length + 0.5);
    }
    return true;
}

static bool read_axes(Call *call, Resize *resize) {
    const Tensor *x = call->inputs[0], *scales = argument(call, "scales"), *sizes = argument(call, "sizes");
    const Tensor *region = resize->mapping == CROP ? argument(call, "roi") : NULL;
    List axes;
    uint32_t mask;
    REQUIRE(call_list(call, "axes", &axes) && axes_mask(&axes, x->rank, &mask) && !scales != !sizes);
    int64_t count = axes.given ? (int64_t)axes.count : x->rank;
    REQUIRE(extent_matches(&(Extent){1, {count}}, scales ? scales : sizes) &&
            (sizes || resize->policy == STRETCH));
    REQUIRE(resize->mapping != CROP || (region && extent_matches(&(Extent){1, {2 * count}}, region)));
    for (int i = 0; i < x->rank; i++)
        resize->axes[i] = (Axis){x->dims[i], x->dims[i], 1, (double)x->dims[i], 0, 1};
    for (int64_t i = 0; i < count; i++) {
        int index;
        REQUIRE(axis_within(axes.given ? axes.items[i] : i, x->rank, &index));
        Axis *axis = &resize->axes[index];
        REQUIRE(scales ? scale_axis(call, axis, get(scales, i)) : size_axis(call, axis, get_int(sizes, i)));
        axis->start = region ? get(region, i) : 0;
        axis->end = region ? get(region, count + i) : 1;
        DEFINED(call, isfinite(axis->start) && isfinite(axis->end));
    }
    return resize->policy == STRETCH ||
           keep_aspect_ratio(call, resize, axes.given ? mask : (1u << x->rank) - 1);
}

// Where in the input a place of the output lies.
static double source_of(const Resize *resize, const Axis *axis, double place) {
    double last = (double)axis->input - 1, centred = (place + 0.5) / axis->scale - 0.5;
    switch (resize->mapping) {
    case HALF_PIXEL:
        return centred;
    case PYTORCH:
        return axis->output > 1 ? centred : 0;
    case FOR_NN:
        return (place + 0.5) / axis->scale;
    case SYMMETRIC:
        return centred + (double)axis->input / 2 * (1 - (double)axis->output / axis->length);
    case CORNERS:
        return axis->output > 1 ? place * last / (axis->length - 1) : 0;
    case CROP:
        return axis->output > 1
                   ? axis->start * last + place * (axis->end - axis->start) * last / (axis->length - 1)
                   : (axis->start + axis->end) / 2 * last;
    default:
        return place / axis->scale;
    }
}

static int64_t clamped(const Axis *axis, double place) {
    return (int64_t)fmax(0, fmin((double)axis->input - 1, place));
}

static int64_t nearest_to(const Resize *resize, const Axis *axis, double source) {
    return clamped(axis, resize->rounding == FLOOR          ? floor(source)
                         : resize->rounding == CEIL         ? ceil(source)
                         : resize->rounding == PREFER_FLOOR ? ceil(source - 0.5)
                                                            : floor(source + 0.5));
}

static bool find_nearest(Call *call, const Resize *resize, const Axis *axis, double source, int64_t *index) {
    double slack = SLACK * (1 + fabs(source));
    bool is_exact =
        resize->mapping <= PYTORCH && axis->scale == (float)axis->scale && 2 * source == rint(2 * source);
    AGREED(call, is_exact || source == 0 ||
                     nearest_to(resize, axis, source - slack) == nearest_to(resize, axis, source + slack));
    *index = nearest_to(resize, axis, source);
    return true;
}

static double weight_at(const Resize *resize, double distance) {
    return resize->mode == LINEAR ? fmax(0, 1 - fabs(distance)) : cubic_weight(resize->cubic, distance);
}

// How far the filter reaches, which is further when it shrinks smoothly.
static double spread_of(const Resize *resize, const Axis *axis) {
    return resize->antialias && axis->scale < 1 ? 1 / axis->scale : 1;
}

static double blend(const Resize *resize, const Axis *axis, const Tensor *x, int64_t start, int64_t stride,
                    double source) {
    double spread = spread_of(resize, axis), reach = spread * (resize->mode == CUBIC ? 2 : 1), sum = 0,
           total = 0;
    for (int64_t i = (int64_t)ceil(source - reach); (double)i <= source + reach; i++) {
        double weight = weight_at(resize, ((double)i - source) / spread);
        if (weight == 0 || (resize->excludes_outside && (i < 0 || i >= axis->input)))
            continue;
        sum += weight * get(x, start + clamped(axis, (double)i) * stride);
        total += weight;
    }
    return sum / total;
}

static bool resize_axis(Call *call, const Resize *resize, int index, const Tensor **held) {
    const Axis *axis = &resize->axes[index];
    const Tensor *x = *held;
    Extent extent = extent_of(x);
    extent.dims[index] = axis->output;
    REQUIRE(call_affords(call, extent_places(&extent), 8 * spread_of(resize, axis)));
    Tensor *y =
        tensor_new(call->scratch, resize->mode == NEAREST ? x->elem : ELEM_DOUBLE, extent.rank, extent.dims);
    Lanes from = lanes_of(x, index, index + 1), to = lanes_of(y, index, index + 1);
    for (int64_t place = 0, nearest = 0; place < axis->output; place++) {
        double source = source_of(resize, axis, (double)place);
        bool is_outside = resize->mapping == CROP && !(source >= 0 && source <= (double)axis->input - 1);
        REQUIRE(resize->mode != NEAREST || find_nearest(call, resize, axis, source, &nearest));
        for (int64_t lane = 0; lane < to.outer * to.inner; lane++) {
            int64_t at = lane_start(to, lane) + place * to.inner, start = lane_start(from, lane);
            if (is_outside)
                put(y, at, resize->outside);
            else if (resize->mode == NEAREST)
                copy_elements(y, at, x, start + nearest * from.inner, 1);
            else
                put(y, at, blend(resize, axis, x, start, from.inner, source));
        }
    }
    *held = y;
    return true;
}

static bool is_left_alone(const Resize *resize, const Axis *axis) {
    return axis->scale == 1 && axis->start == 0 && axis->end == 1 && resize->mapping != FOR_NN;
}

bool eval_resize(Call *call) {
    const Tensor *x = call->inputs[0], *held = x;
    Resize resize;
    REQUIRE(read_settings(call, &resize) && read_axes(call, &resize));
    Extent extent = {.rank = x->rank};
    for (int i = 0; i < x->rank; i++) {
        const Axis *axis = &resize.axes[i];
        extent.dims[i] = axis->output;
        // Where the length is not whole, some runtimes map by the sizes and some by the scale.
        AGREED(call, axis->length == (double)axis->output ||
                         (call->node->op == OP_Resize && resize.mapping <= PYTORCH &&
                          axis->output != axis->input && axis->output > 1));
    }
    Tensor *y = call_output(call, 0, x->elem, &extent);
    REQUIRE(y);
    // The axes that shrink go first, so that no step is larger than both the input and the output.
    for (int grows = 0; y->count && grows <= 1; grows++)
        for (int i = 0; i < x->rank; i++)
            if ((resize.axes[i].scale > 1) == grows && !is_left_alone(&resize, &resize.axes[i]))
                REQUIRE(resize_axis(call, &resize, i, &held));
    if (held->elem == y->elem)
        copy_elements(y, 0, held, 0, count_of(y));
    for (int64_t at = 0; held->elem != y->elem && at < count_of(y); at++) {
        if (elem_is_float(y->elem))
            put(y, at, get(held, at));
        else
            DEFINED(call, put_truncated(y, at, nearbyint(get(held, at))));
    }
    return true;
}
