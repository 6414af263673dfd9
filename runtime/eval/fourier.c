// DFT and STFT, by their definition. The last axis holds a real part, and perhaps an imaginary one.
#include "eval/kernel.h"

typedef struct {
    const Tensor *x, *window;
    int64_t start, stride, count; // the samples that there are; the rest are zeros
    int64_t length;
    bool inverse;
} Signal;

static void put_frequency(Tensor *y, int64_t at, const Signal *signal, int64_t frequency) {
    bool is_complex = signal->x->dims[signal->x->rank - 1] == 2;
    double real = 0, imaginary = 0, turn = (signal->inverse ? 2 : -2) * M_PI / (double)signal->length;
    for (int64_t i = 0; i < signal->count && i < signal->length; i++) {
        int64_t from = signal->start + i * signal->stride;
        double weight = signal->window ? get(signal->window, i) : 1,
               angle = turn * (double)(i * frequency % signal->length);
        double a = weight * get(signal->x, from), b = is_complex ? weight * get(signal->x, from + 1) : 0;
        real += a * cos(angle) - b * sin(angle);
        imaginary += a * sin(angle) + b * cos(angle);
    }
    put(y, at, signal->inverse ? real / (double)signal->length : real);
    put(y, at + 1, signal->inverse ? imaginary / (double)signal->length : imaginary);
}

// Makes the output of `extent`, whose `axis` is given as the length of the transform.
static Tensor *spectrum_output(Call *call, Extent extent, int axis) {
    enum { STEPS_PER_TERM = 32 };
    const Tensor *x = call->inputs[0];
    int64_t length = extent.dims[axis], parts = x->dims[x->rank - 1];
    bool onesided = node_int(call->node, "onesided", 0);
    if (length <= 0 || (parts != 1 && (parts != 2 || onesided)) || (!all_finite(x) && !call_dispute(call)))
        return NULL;
    extent.dims[axis] = onesided ? length / 2 + 1 : length;
    extent.dims[extent.rank - 1] = 2;
    if (!call_affords(call, extent_places(&extent), STEPS_PER_TERM * (double)length))
        return NULL;
    return call_output(call, 0, x->elem, &extent);
}

bool eval_dft(Call *call) {
    const Tensor *x = call->inputs[0], *length = call_input(call, 1), *stated = call_input(call, 2);
    bool inverse = node_int(call->node, "inverse", 0);
    int axis;
    SUPPORTED(call, !inverse || !node_int(call->node, "onesided", 0));
    REQUIRE((!length || is_single(length)) && (!stated || is_single(stated)));
    REQUIRE(axis_within(stated ? get_int(stated, 0) : node_int(call->node, "axis", -2), x->rank, &axis) &&
            axis < x->rank - 1);
    AGREED(call, node_int(call->node, "axis", 0) >= 0); // whether the last axis counts
    Extent extent = extent_of(x);
    extent.dims[axis] = length ? get_int(length, 0) : x->dims[axis];
    Tensor *y = spectrum_output(call, extent, axis);
    REQUIRE(y);
    Cursor place = cursor_over(x);
    Signal signal = {x, NULL, 0, place.strides[axis], x->dims[axis], extent.dims[axis], inverse};
    place.extent = extent_of(y);
    place.extent.rank--;
    place.strides[axis] = 0;
    for (int64_t at = 0; at < count_of(y); at += 2, cursor_next(&place)) {
        signal.start = place.at;
        put_frequency(y, at, &signal, place.index[axis]);
    }
    return true;
}

bool eval_stft(Call *call) {
    const Tensor *x = call->inputs[0], *window = call_input(call, 2), *stated = call_input(call, 3);
    REQUIRE(x->rank == 3 && is_single(call->inputs[1]) && (!stated || is_single(stated)));
    DEFINED(call, window || stated);
    int64_t step = get_int(call->inputs[1], 0), length = stated ? get_int(stated, 0) : count_of(window);
    REQUIRE(step > 0 && length > 0 && length <= x->dims[1] &&
            (!window || extent_matches(&(Extent){1, {length}}, window)));
    AGREED(call, x->dims[2] == 1); // some runtimes step wrongly through a complex signal
    Tensor *y =
        spectrum_output(call, (Extent){4, {x->dims[0], (x->dims[1] - length) / step + 1, length, 2}}, 2);
    REQUIRE(y);
    Cursor place = {.extent = {3, {y->dims[0], y->dims[1], y->dims[2]}}};
    for (int64_t at = 0; at < count_of(y); at += 2, cursor_next(&place)) {
        int64_t start = (place.index[0] * x->dims[1] + place.index[1] * step) * x->dims[2];
        put_frequency(y, at, &(Signal){x, window, start, x->dims[2], length, length, false}, place.index[2]);
    }
    return true;
}
