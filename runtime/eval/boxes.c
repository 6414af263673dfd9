// Operators of object detection: RoiAlign and NonMaxSuppression.
#include <stdlib.h>

#include "eval/kernel.h"

// A region along one axis, cut into bins.
typedef struct {
    double start, bin;
    int64_t samples, size; // per bin, and of the image
} Span;

static bool span_of(Call *call, int64_t region, int axis, int64_t bins, Span *span) {
    const Node *node = call->node;
    int centred;
    REQUIRE(call_choice(call, "coordinate_transformation_mode",
                        (const char *[]){"output_half_pixel", "half_pixel", NULL}, &centred));
    double scale = node_float(node, "spatial_scale", 1),
           first = get(call->inputs[1], 4 * region + 3 - axis) * scale;
    double length = get(call->inputs[1], 4 * region + 5 - axis) * scale - first;
    DEFINED(call, fabs(first) < 1e6 && fabs(length) < 1e6);
    double bin = (centred ? length : fmax(1, length)) / (double)bins;
    int64_t stated = node_int(node, "sampling_ratio", 0);
    REQUIRE(stated >= 0);
    AGREED(call, bin > 0 && (stated || bin == rint(bin) || fabs(bin - rint(bin)) > 1e-4));
    *span = (Span){first - (centred ? 0.5 : 0), bin, stated ? stated : (int64_t)fmax(0, ceil(bin)),
                   call->inputs[0]->dims[axis]};
    return true;
}

// NaN for a sample that lies outside the image.
static double sample_place(const Span *span, int64_t bin, int64_t sample) {
    double place = span->start + span->bin * ((double)bin + ((double)sample + 0.5) / (double)span->samples);
    return place < -1 || place > (double)span->size ? NAN : fmax(0, fmin((double)span->size - 1, place));
}

// The sum of the four weighted neighbours, or the largest of them.
static double interpolate(const Tensor *x, int64_t plane, double row, double column, bool peaks) {
    double result = peaks ? -INFINITY : 0;
    for (int corner = 0; corner < 4; corner++) {
        double r = floor(row) + (corner >> 1), c = floor(column) + (corner & 1);
        double weight = (1 - fabs(r - row)) * (1 - fabs(c - column));
        double term =
            weight > 0 ? weight * get(x, (plane * x->dims[2] + (int64_t)r) * x->dims[3] + (int64_t)c) : 0;
        result = peaks ? fmax(result, term) : result + term;
    }
    return result;
}

static double pool_bin(const Tensor *x, int64_t plane, const Span *spans, const int64_t *bin, bool peaks) {
    int64_t count = spans[0].samples * spans[1].samples;
    double result = 0;
    for (int64_t i = 0; i < count; i++) {
        double row = sample_place(&spans[0], bin[0], i / spans[1].samples);
        double column = sample_place(&spans[1], bin[1], i % spans[1].samples);
        double number = isunordered(row, column) ? 0 : interpolate(x, plane, row, column, peaks);
        result = !peaks ? result + number / (double)count : i ? fmax(result, number) : number;
    }
    return result;
}

bool eval_roi_align(Call *call) {
    const Tensor *x = call->inputs[0], *images = call->inputs[2];
    int64_t rows = node_int(call->node, "output_height", 1),
            columns = node_int(call->node, "output_width", 1);
    int peaks;
    REQUIRE(call_choice(call, "mode", (const char *[]){"avg", "max", NULL}, &peaks) && rows > 0 &&
            columns > 0);
    REQUIRE(x->rank == 4 && x->dims[2] && x->dims[3] && images->rank == 1 &&
            extent_matches(&(Extent){2, {images->dims[0], 4}}, call->inputs[1]));
    AGREED(call, !peaks && all_finite(x)); // some runtimes interpolate before they take the largest
    Tensor *y = call_output(call, 0, x->elem, &(Extent){4, {images->dims[0], x->dims[1], rows, columns}});
    REQUIRE(y);
    Cursor place = cursor_over(y);
    Span spans[2] = {0};
    for (int64_t at = 0; at < count_of(y); at++, cursor_next(&place)) {
        int64_t region = place.index[0], image = get_int(images, region);
        REQUIRE(image >= 0 && image < x->dims[0]);
        if (at % (x->dims[1] * rows * columns) == 0)
            REQUIRE(span_of(call, region, 2, rows, &spans[0]) &&
                    span_of(call, region, 3, columns, &spans[1]) &&
                    call_affords(call, (double)y->count,
                                 16 * (double)spans[0].samples * (double)spans[1].samples));
        put(y, at, pool_bin(x, image * x->dims[1] + place.index[1], spans, place.index + 2, peaks));
    }
    return true;
}

typedef struct {
    double score, low[2], high[2];
    int64_t index;
} Box;

static Box box_at(const Call *call, int64_t image, int64_t row, int64_t index) {
    const Tensor *boxes = call->inputs[0];
    bool centred = node_int(call->node, "center_point_box", 0);
    Box box = {.score = get(call->inputs[1], row * boxes->dims[1] + index), .index = index};
    for (int k = 0; k < 2; k++) {
        double a = get(boxes, (image * boxes->dims[1] + index) * 4 + k);
        double b = get(boxes, (image * boxes->dims[1] + index) * 4 + k + 2);
        box.low[k] = centred ? a - b / 2 : fmin(a, b);
        box.high[k] = centred ? a + b / 2 : fmax(a, b);
    }
    return box;
}

static int compare_boxes(const void *left, const void *right) {
    const Box *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score)
                                : (a->index > b->index) - (a->index < b->index);
}

// Intersection over union.
static double overlap(const Box *a, const Box *b) {
    double common = 1, first = 1, second = 1;
    for (int k = 0; k < 2; k++) {
        common *= fmax(0, fmin(a->high[k], b->high[k]) - fmax(a->low[k], b->low[k]));
        first *= a->high[k] - a->low[k];
        second *= b->high[k] - b->low[k];
    }
    return common > 0 ? common / (first + second - common) : 0;
}

static double optional_number(const Call *call, int index, double fallback) {
    return call_input(call, index) ? get(call->inputs[index], 0) : fallback;
}

// Moves the boxes that are kept to the front.
static bool suppress(Call *call, Box *boxes, int64_t count, int64_t *kept) {
    double most = optional_number(call, 2, 0), limit = optional_number(call, 3, 0),
           least = optional_number(call, 4, -INFINITY);
    REQUIRE(limit >= 0 && limit <= 1);
    qsort(boxes, (size_t)count, sizeof *boxes, compare_boxes);
    *kept = 0;
    for (int64_t i = 0; i < count && (double)*kept < most; i++) {
        AGREED(call, boxes[i].score != least && (i + 1 == count || boxes[i].score != boxes[i + 1].score));
        bool stays = boxes[i].score > least;
        for (int64_t k = 0; stays && k < *kept; k++) {
            double share = overlap(&boxes[k], &boxes[i]);
            AGREED(call, fabs(share - limit) > 1e-5);
            stays = share <= limit;
        }
        if (stays)
            boxes[(*kept)++] = boxes[i];
    }
    return true;
}

bool eval_non_max_suppression(Call *call) {
    const Tensor *scores = call->inputs[1];
    REQUIRE(scores->rank == 3 &&
            extent_matches(&(Extent){3, {scores->dims[0], scores->dims[2], 4}}, call->inputs[0]));
    for (int i = 2; i < call->node->input_count; i++)
        REQUIRE(!call->inputs[i] || is_single(call->inputs[i]));
    DEFINED(call, all_finite(scores) && all_finite(call->inputs[0]));
    int64_t classes = scores->dims[1], count = scores->dims[2], total = 0, kept;
    REQUIRE(call_affords(call, (double)scores->count, 64 + (double)count));
    Box *boxes = NEW_ARRAY(call->scratch, Box, scores->count ? (size_t)count : 0);
    int64_t *found = NEW_ARRAY(call->scratch, int64_t, 3 * scores->count);
    for (int64_t row = 0; scores->count && row < scores->dims[0] * classes; row++) {
        for (int64_t i = 0; i < count; i++)
            boxes[i] = box_at(call, row / classes, row, i);
        REQUIRE(suppress(call, boxes, count, &kept));
        for (int64_t i = 0; i < kept; i++, total++)
            memcpy(found + 3 * total, (int64_t[]){row / classes, row % classes, boxes[i].index},
                   3 * sizeof *found);
    }
    Tensor *y = call_output(call, 0, ELEM_INT64, &(Extent){2, {total, 3}});
    REQUIRE(y);
    for (int64_t at = 0; at < count_of(y); at++)
        put_int(y, at, found[at]);
    return true;
}
