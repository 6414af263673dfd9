// What convolutions, pools and Resize demand of shapes and attributes.
#include "refute/sketch/sketch.h"
#include "support/text.h"

typedef struct {
    List *kernel, *strides, *dilations, *pads, *extra;
    int spatial;
    bool padded_to_fit, rounds_up;
} Window;

static List *spatial_list(Sketch *s, const char *label, Var spatial, int times) {
    List *list = list_argument(s, label, OF_INTEGERS);
    if (list)
        demand_same(&s->solver, list->length, times == 2 ? var_sum(&s->solver, spatial, spatial) : spatial);
    return list;
}

static void withhold(Sketch *s, const char *label) {
    vec_each(given, &s->step->arguments)
        given->withheld |= text_equal(given->label, label);
}

static Window read_window(Sketch *s, Piece *x, Piece *y) {
    demand_rank(s, x, 3, 5);
    demand_same(&s->solver, x->shape->length, y->shape->length);
    Var spatial = var_offset(&s->solver, x->shape->length, -2);
    Window window = {.kernel = spatial_list(s, "kernel_shape", spatial, 1),
                     .strides = spatial_list(s, "strides", spatial, 1),
                     .dilations = spatial_list(s, "dilations", spatial, 1),
                     .pads = spatial_list(s, "pads", spatial, 2),
                     .extra = spatial_list(s, "output_padding", spatial, 1)};
    withhold(s, "output_shape");
    if (!is_sized(s))
        return window;
    const char *padding = word_argument(s, "auto_pad", "NOTSET");
    window.spatial = known(s, spatial);
    window.padded_to_fit = !strncmp(padding, "SAME", 4);
    window.rounds_up = integer_argument(s, "ceil_mode", 0);
    // The standard does not let the two be given together.
    if (!text_equal(padding, "NOTSET")) {
        withhold(s, "pads");
        for (int i = 0; window.pads && i < 2 * window.spatial; i++)
            demand_value(&s->solver, item_of(s, window.pads, i), 0);
    }
    demand_same(&s->solver, dim(s, x, 0), dim(s, y, 0));
    return window;
}

static int decide_item(Sketch *s, List *list, int index, int least, int most) {
    if (!list)
        return least;
    demand_whole(&s->solver, item_of(s, list, index), least, NAN);
    var_decide(&s->solver, item_of(s, list, index), least + choose(s->chooser, most - least + 1));
    return known(s, item_of(s, list, index));
}

// A transposed convolution is one backwards: its result is `wide`.
static void slide(Sketch *s, const Window *window, int axis, Var kernel, Var wide, Var narrow) {
    Solver *solver = &s->solver;
    bool transposed = s->step->op == OP_ConvTranspose;
    demand_whole(solver, kernel, 1, NAN);
    var_decide(solver, kernel, 1 + choose(s->chooser, 3));
    int stride = decide_item(s, window->strides, axis, 1, 2 + choose_rarely(s->chooser, 4));
    int reach = (known(s, kernel) - 1) * decide_item(s, window->dilations, axis, 1, 2) + 1;
    bool is_pool = !input(s, 1);
    int most = is_pool ? known(s, kernel) - 1 : 2; // a pool's padding must be less than its kernel
    int pads = decide_item(s, window->pads, axis, 0, most) +
               decide_item(s, window->pads, window->spatial + axis, 0, most);
    int spare = transposed ? decide_item(s, window->extra, axis, 0, stride - 1) : choose(s->chooser, stride);
    int offset = window->padded_to_fit ? (transposed ? 0 : -spare)
                                       : reach - stride - pads + (window->rounds_up ? -spare : spare);
    demand_whole(solver, narrow, 1, NAN);
    demand_whole(solver, wide, 1, NAN);
    demand_same(solver, wide,
                var_offset(solver, var_product(solver, narrow, var_fixed(solver, stride)), offset));
}

static void convolve(Sketch *s, Piece *x, Piece *w, Piece *y) {
    Solver *solver = &s->solver;
    Window window = read_window(s, x, y);
    demand_same(solver, w->shape->length, x->shape->length);
    demand_vector(s, named_input(s, "B"), is_sized(s) ? dim(s, y, 1) : 0);
    demand_quantizers(s, "w", is_sized(s) ? dim(s, y, 1) : 0);
    if (!is_sized(s))
        return;
    Piece *wide = s->step->op == OP_ConvTranspose ? y : x, *narrow = wide == x ? y : x;
    Var groups = number_argument(s, "group", 1);
    demand_whole(solver, groups, 1, NAN);
    demand_same(solver, dim(s, wide, 1), var_product(solver, dim(s, w, 1), groups));
    demand_same(solver, dim(s, narrow, 1), dim(s, w, 0));
    demand_same(solver, dim(s, narrow, 1), var_product(solver, new_size(s), groups));
    integer_argument(s, "group", 1);
    for (int i = 0; i < window.spatial; i++) {
        if (window.kernel)
            demand_same(solver, item_of(s, window.kernel, i), dim(s, w, 2 + i));
        slide(s, &window, i, dim(s, w, 2 + i), dim(s, wide, 2 + i), dim(s, narrow, 2 + i));
    }
}

static void pool(Sketch *s, Piece *x, Piece *y) {
    Window window = read_window(s, x, y);
    if (output(s, 1))
        demand_same_lists(s, y->shape, output(s, 1)->shape);
    if (!is_sized(s) || !window.kernel)
        return;
    demand_same(&s->solver, dim(s, x, 1), dim(s, y, 1));
    for (int i = 0; i < window.spatial; i++)
        slide(s, &window, i, item_of(s, window.kernel, i), dim(s, x, 2 + i), dim(s, y, 2 + i));
}

static void pool_globally(Sketch *s, Piece *x, Piece *y) {
    demand_rank(s, x, 3, 5);
    demand_same(&s->solver, x->shape->length, y->shape->length);
    for (int i = 0; is_sized(s) && i < rank_of(s, x); i++)
        demand_same(&s->solver, dim(s, y, i), i < 2 ? dim(s, x, i) : var_fixed(&s->solver, 1));
}

static void scale_axis(Sketch *s, Var scale, Var from, Var to, bool spared) {
    static const double SCALES[] = {2, 2, 1, 0.5, 3, 1.5};
    Solver *solver = &s->solver;
    double chosen = spared ? 1 : CHOOSE_FROM(s->chooser, SCALES);
    if (!var_is_fixed(solver, scale))
        demand_value(solver, scale, chosen);
    double halves = 2 * var_value(solver, scale);
    if (halves > 0 && halves == floor(halves))
        demand_products(solver, (Var[]){from, var_fixed(solver, halves)}, 2,
                        (Var[]){to, var_fixed(solver, 2)}, 2);
}

static void resize(Sketch *s, Piece *x, Piece *y) {
    Solver *solver = &s->solver;
    List *scales = list_argument(s, "scales", OF_REALS), *sizes = list_argument(s, "sizes", OF_SIZES),
         *axes = list_argument(s, "axes", OF_INTEGERS), *region = list_argument(s, "roi", OF_REALS);
    demand_rank(s, x, 1, 4);
    demand_same(solver, x->shape->length, y->shape->length);
    Var count = axes ? axes->length : x->shape->length;
    demand_whole(solver, count, 1, NAN);
    demand_gap(solver, count, 0, x->shape->length);
    if (scales && sizes)
        demand_length(s, scales, 0, 0);
    if (!scales && !sizes)
        give_up(s);
    else
        demand_same(solver, (sizes ? sizes : scales)->length, count);
    if (region)
        demand_sum(solver, count, count, region->length);
    if (!is_sized(s) || s->solver.failed)
        return;
    int rank = rank_of(s, x), resized = known(s, count),
        spared = !axes && rank > 2 && !choose_rarely(s->chooser, 4) ? 2 : 0;
    unsigned chosen = axes ? decide_axes(s, axes, rank) : ~0U;
    for (int i = 0; i < rank; i++)
        if (!(chosen >> i & 1) || (sizes && i < spared))
            demand_same(solver, dim(s, x, i), dim(s, y, i));
    for (int i = 0; i < resized; i++) {
        int axis = axes ? known(s, item_of(s, axes, i)) : i;
        if (sizes)
            demand_same(solver, item_of(s, sizes, i), dim(s, y, axis));
        else
            scale_axis(s, item_of(s, scales, i), dim(s, x, axis), dim(s, y, axis), i < spared);
        for (int end = 0; region && end < 2; end++)
            if (!var_is_fixed(solver, item_of(s, region, end * resized + i)))
                demand_value(solver, item_of(s, region, end * resized + i),
                             end + 0.25 * choose(s->chooser, 2));
    }
}

bool demand_window(Sketch *s) {
    Piece *x = input(s, 0), *y = output(s, 0);
    OpId op = s->step->op;
    Piece *w = input(s, op == OP_QLinearConv ? 3 : 1);
    if (w && (op == OP_Conv || op == OP_ConvTranspose || op == OP_ConvInteger || op == OP_QLinearConv))
        convolve(s, x, w, y);
    else if (op == OP_MaxPool || op == OP_AveragePool || op == OP_LpPool)
        pool(s, x, y);
    else if (op == OP_GlobalAveragePool || op == OP_GlobalMaxPool || op == OP_GlobalLpPool)
        pool_globally(s, x, y);
    else if (op == OP_Resize || op == OP_Upsample)
        resize(s, x, y);
    else
        return false;
    return true;
}
