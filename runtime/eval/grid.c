// Sampling an image at computed places: AffineGrid and GridSample.
#include "eval/kernel.h"

bool eval_affine_grid(Call *call) {
    const Tensor *theta = call->inputs[0];
    bool corners = node_int(call->node, "align_corners", 0);
    Extent size;
    REQUIRE(call_extent(call, "size", &size) && (size.rank == 4 || size.rank == 5));
    int64_t rank = size.rank - 2;
    REQUIRE(extent_matches(&(Extent){3, {size.dims[0], rank, rank + 1}}, theta));
    Extent extent = {1, {size.dims[0]}};
    extent_add(&extent, size.dims + 2, (int)rank);
    extent_add(&extent, &rank, 1);
    for (int i = 1; i <= rank; i++)
        AGREED(call, extent.dims[i] > 1);
    Tensor *y = call_output(call, 0, theta->elem, &extent);
    REQUIRE(y);
    Cursor place = cursor_over(y);
    for (int64_t at = 0; at < count_of(y); at++, cursor_next(&place)) {
        int64_t row = (place.index[0] * rank + place.index[rank + 1]) * (rank + 1);
        double sum = get(theta, row + rank);
        for (int64_t k = 0; k < rank; k++) { // the last axis is the first coordinate
            double index = (double)place.index[rank - k], length = (double)extent.dims[rank - k];
            sum += get(theta, row + k) *
                   ((corners ? 2 * index / fmax(1, length - 1) : (2 * index + 1) / length) - 1);
        }
        put(y, at, sum);
    }
    return true;
}

enum { LINEAR, NEAREST, CUBIC };
static const char *const MODES[] = {"linear", "nearest", "cubic", NULL};
static const char *const OLD_MODES[] = {"bilinear", "nearest", "bicubic", NULL};
enum { ZEROS, BORDER, REFLECTION };
static const char *const PADDINGS[] = {"zeros", "border", "reflection", NULL};

typedef struct {
    int mode, padding;
    bool corners;
} Sampler;

// The places that one coordinate reads along its axis; -1 for a zero.
typedef struct {
    int64_t places[4];
    double weights[4];
} Taps;

static double brought_inside(const Sampler *sampler, double place, double size) {
    double low = sampler->corners ? 0 : -0.5, span = sampler->corners ? size - 1 : size;
    if (sampler->padding == REFLECTION && span > 0) {
        double phase = fmod(fabs(place - low), 2 * span);
        place = low + (phase > span ? 2 * span - phase : phase);
    }
    return sampler->padding == ZEROS ? place : fmax(0, fmin(size - 1, place));
}

static int64_t tap_count(const Sampler *sampler) {
    return sampler->mode == NEAREST ? 1 : sampler->mode == LINEAR ? 2 : 4;
}

static bool find_taps(Call *call, const Sampler *sampler, double coordinate, double size, Taps *taps) {
    DEFINED(call, fabs(coordinate) < 1e6);
    double place = sampler->corners ? (coordinate + 1) / 2 * (size - 1) : ((coordinate + 1) * size - 1) / 2;
    // Runtimes differ on whether a cubic filter is moved inside before its taps are, and in float on near
    // ties.
    AGREED(call, sampler->mode != CUBIC || sampler->padding != BORDER || (place >= 0 && place <= size - 1));
    place = sampler->mode == CUBIC ? place : brought_inside(sampler, place, size);
    AGREED(call, sampler->mode != NEAREST || fabs(place - floor(place) - 0.5) > 1e-5 * (size + fabs(place)));
    double first = sampler->mode == NEAREST ? nearbyint(place) : floor(place) - (sampler->mode == CUBIC);
    for (int64_t i = 0; i < tap_count(sampler); i++) {
        double index = brought_inside(sampler, first + (double)i, size), distance = first + (double)i - place;
        taps->places[i] = index >= 0 && index < size ? (int64_t)index : -1;
        taps->weights[i] = sampler->mode == NEAREST  ? 1
                           : sampler->mode == LINEAR ? 1 - fabs(distance)
                                                     : cubic_weight(-0.75, distance);
    }
    return true;
}

static double sample(const Tensor *x, int64_t plane, const Taps *taps, Cursor tap) {
    double sum = 0;
    for (int64_t left = dims_product(tap.extent.dims, 0, tap.extent.rank); left--; cursor_next(&tap)) {
        double weight = 1;
        int64_t at = plane;
        for (int k = 0; k < tap.extent.rank && at >= 0; k++) {
            int64_t index = taps[k].places[tap.index[k]];
            at = index < 0 ? -1 : at * x->dims[k + 2] + index;
            weight *= taps[k].weights[tap.index[k]];
        }
        sum += at < 0 ? 0 : weight * get(x, at);
    }
    return sum;
}

bool eval_grid_sample(Call *call) {
    const Tensor *x = call->inputs[0], *grid = call->inputs[1];
    Sampler sampler = {.corners = node_int(call->node, "align_corners", 0)};
    int rank = x->rank - 2;
    REQUIRE(call_choice(call, "mode", call->node->schema->since < 20 ? OLD_MODES : MODES, &sampler.mode) &&
            call_choice(call, "padding_mode", PADDINGS, &sampler.padding));
    REQUIRE(rank > 0 && grid->rank == x->rank && grid->dims[0] == x->dims[0] && grid->dims[rank + 1] == rank);
    SUPPORTED(call, elem_is_float(x->elem));
    AGREED(call, all_finite(x));
    Extent extent = {2, {x->dims[0], x->dims[1]}};
    extent_add(&extent, grid->dims + 1, rank);
    Cursor tap = {.extent.rank = rank};
    for (int k = 0; k < rank; k++) {
        REQUIRE(x->dims[k + 2] > 0);
        AGREED(call, x->dims[k + 2] > 1 || sampler.padding != REFLECTION);
        tap.extent.dims[k] = tap_count(&sampler);
    }
    Tensor *y = call_output(call, 0, x->elem, &extent);
    REQUIRE(y && call_affords(call, (double)y->count, rank * extent_places(&tap.extent)));
    int64_t area = dims_product(y->dims, 2, y->rank), channels = x->dims[1];
    for (int64_t point = 0; y->count && point < x->dims[0] * area; point++) {
        Taps taps[MAX_RANK] = {0};
        for (int k = 0; k < rank; k++)
            REQUIRE(find_taps(call, &sampler, get(grid, (point + 1) * rank - 1 - k), (double)x->dims[k + 2],
                              &taps[k]));
        for (int64_t c = 0, plane = point / area * channels; c < channels; c++, plane++)
            put(y, plane * area + point % area, sample(x, plane, taps, tap));
    }
    return true;
}
