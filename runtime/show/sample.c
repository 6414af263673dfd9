// A test must run, and should be small. So sizes and data are chosen for it, and tried with the reference
// kernels: first what is plainest, then other data, larger open sizes, and other fixed sizes.
#include "eval/eval.h"
#include "show/region.h"

enum {
    LARGEST_SIZE = 4096,     // that a test may state
    MOST_ELEMENTS = 1 << 20, // of one tensor
    MOST_STATED = 16,        // elements of a float constant; four times as many integers
    MOST_DOUBLED = 8,
};

static const double LEAST_POSITIVE = 0.25;
static const OpenSizes OPEN[] = {{2, 3},   {2, 2},  {2, 8},    {8, 8},      {2, 32},
                                 {32, 32}, {2, 64}, {2, 1024}, {1024, 1024}};

// ---- Sizes and contents

static int64_t open_size(void *context, Dim symbol) {
    Sample *sample = context;
    size_t place = 0;
    while (place < sample->symbols.count && sample->symbols.items[place] != symbol)
        place++;
    if (place == sample->symbols.count)
        vec_push(sample->region->viewer->arena, &sample->symbols, symbol);
    return (place ? sample->open.others : sample->open.first) * (place + 1 == sample->doubled ? 2 : 1);
}

int64_t sample_size(Sample *sample, Dim size) {
    Model *model = sample->region->viewer->model;
    int64_t fixed;
    return dim_static(model, size, &fixed) ? shrunk_size(sample, fixed)
                                           : dim_evaluate(model, size, open_size, sample);
}

static const Tensor *sizes_in(Sample *sample, const Type *type) {
    Viewer *viewer = sample->region->viewer;
    int64_t dims[MAX_RANK];
    for (int i = 0; i < type->rank; i++)
        if (!dim_static(viewer->model, type->dims[i], &dims[i]))
            return NULL;
    Tensor *tensor = tensor_new(viewer->arena, type->elem, type->rank, dims);
    for (size_t i = 0; tensor && i < tensor->count; i++) {
        if (!type->elements[i])
            return NULL;
        tensor_set_int(tensor, i, sample_size(sample, type->elements[i]));
    }
    return tensor;
}

const Tensor *sample_contents(Sample *sample, Value *value) {
    const Type *type = type_of(value);
    const Tensor *constant = value->constant;
    bool holds_sizes = type->elements && type->rank >= 0 && type->rank <= MAX_RANK &&
                       (!constant || type->elem == ELEM_INT64);
    if (holds_sizes)
        return sizes_in(sample, type);
    bool is_few = constant && constant->data &&
                  constant->count <= (elem_is_float(constant->elem) ? MOST_STATED : 4 * MOST_STATED);
    return is_few ? constant : NULL;
}

// Its shape may have shrunk, and then what it held no longer fits.
static const Tensor *stated_contents(Sample *sample, Value *value) {
    const Tensor *contents = sample_contents(sample, value);
    for (int i = 0; contents && i < contents->rank; i++)
        if (shrunk_size(sample, contents->dims[i]) != contents->dims[i])
            return NULL;
    return contents;
}

static ElemType guessed_elem(const Region *region, const Wire *input) {
    vec_each(line, &region->lines)
        for (int i = 0; i < line->node->input_count; i++)
            if (line->operands[i] == input)
                return schema_input(line->node->schema, i)->types & ELEM_BIT(ELEM_FLOAT) ? ELEM_FLOAT
                                                                                         : ELEM_INT64;
    return ELEM_FLOAT;
}

Type sample_type(const Sample *sample, const Wire *input) {
    Viewer *viewer = sample->region->viewer;
    Type type = *type_of(input->value);
    type.elem = type.elem ? type.elem : guessed_elem(sample->region, input);
    if (type.rank == RANK_UNKNOWN) {
        type.rank = 1;
        type.dims = arena_copy(viewer->arena, &(Dim){dim_constant(viewer->model, 1)}, 1, sizeof(Dim));
    }
    return type;
}

static bool is_uniform(const Tensor *tensor) {
    size_t width = tensor->bytes / tensor->count;
    return !memcmp(tensor->data, (const char *)tensor->data + width, tensor->bytes - width);
}

static bool is_positive(const Sample *sample) {
    return sample->data == DATA_POSITIVE || sample->data == DATA_SOME_NAN;
}

const char *sample_data(Sample *sample, const Wire *input) {
    Arena *arena = sample->region->viewer->arena;
    const Tensor *contents = stated_contents(sample, input->value);
    if (contents && contents->count)
        return arena_printf(arena, " = %s", numbers_text(arena, contents, !is_uniform(contents)));
    ElemType elem = sample_type(sample, input).elem;
    if (elem_is_float(elem))
        return is_positive(sample) ? arena_printf(arena, " = random(%g, 1)", LEAST_POSITIVE) : "";
    return sample->data == DATA_USUAL ? "" : is_positive(sample) ? " = 1" : " = 0";
}

// ---- Trying a sample

// Like a test's data; NULL if it would be too large.
static const Tensor *random_tensor(Sample *sample, Arena *arena, const Type *type) {
    int64_t dims[MAX_RANK];
    double count = 1;
    for (int i = 0; i < type->rank && i < MAX_RANK; i++) {
        dims[i] = sample_size(sample, type->dims[i]);
        count *= dims[i] > LARGEST_SIZE ? INFINITY : (double)dims[i];
    }
    bool fits = count <= MOST_ELEMENTS && type->rank >= 0 && type->rank <= MAX_RANK;
    Tensor *tensor = fits ? tensor_new(arena, type->elem, type->rank, dims) : NULL;
    for (size_t i = 0; tensor && i < tensor->count; i++) {
        double share = ldexp((double)(hash_number(i, tensor->count) >> 11), -53);
        double real = is_positive(sample) ? LEAST_POSITIVE + (1 - LEAST_POSITIVE) * share : 4 * share - 2;
        tensor_set_float(tensor, i,
                         elem_is_float(type->elem)    ? real
                         : sample->data == DATA_USUAL ? share < 0.5
                                                      : is_positive(sample));
    }
    return tensor;
}

// A result that is empty, or has a NaN that the data may have caused, would hide a wrong rule.
static bool is_telling(const Sample *sample, const Tensor *tensor) {
    size_t numbers = 0;
    for (size_t i = 0; i < tensor->count; i++)
        numbers += !isnan(tensor_float(tensor, i));
    return numbers && (numbers == tensor->count || sample->data == DATA_SOME_NAN);
}

// An operator without a kernel is taken to give any data of its type.
static bool run_line(Sample *sample, Arena *arena, const Line *line) {
    const Node *node = line->node;
    const Tensor *inputs[MAX_OPERANDS], *outputs[MAX_OPERANDS];
    for (int i = 0; i < node->input_count; i++) {
        Value *value = node_input(node, i);
        inputs[i] = line->operands[i] ? line->operands[i]->data
                    : value           ? sample_contents(sample, value)
                                      : NULL;
    }
    EvalOptions options = {.max_bytes = MOST_ELEMENTS * sizeof(double), .by_standard = true};
    bool has_kernel = eval_has_kernel(node);
    if (has_kernel && eval_node(arena, node, inputs, outputs, options).status != EVAL_DONE)
        return false;
    for (int i = 0; i < node->output_count; i++) {
        if (!line->results[i])
            continue;
        const Tensor *result =
            has_kernel ? outputs[i] : random_tensor(sample, arena, type_of(node->outputs[i]));
        if (!result || !is_telling(sample, result))
            return false;
        line->results[i]->data = result;
    }
    return true;
}

static bool fill_inputs(Sample *sample, Arena *arena) {
    vec_each(input, &sample->region->inputs) {
        Type type = sample_type(sample, *input);
        const Tensor *contents = stated_contents(sample, (*input)->value);
        (*input)->data = contents ? contents : random_tensor(sample, arena, &type);
        if (!(*input)->data)
            return false;
    }
    return true;
}

static bool runs(Sample *sample) {
    Arena *arena = arena_new(sample->region->viewer->arena);
    bool has_run = fill_inputs(sample, arena);
    vec_each(line, &sample->region->lines)
        has_run = has_run && run_line(sample, arena, line);
    arena_free(arena);
    return has_run;
}

static void renew(Sample *sample, OpenSizes open, size_t doubled, SampleData data, bool shrinks) {
    *sample = (Sample){sample->region, sample->use, open, doubled, data, .symbols = {0}};
    if (shrinks)
        shrink_sizes(sample);
}

static bool runs_on_some_data(Sample *sample, OpenSizes open, size_t doubled, bool shrinks) {
    for (SampleData data = DATA_USUAL; data <= DATA_SOME_NAN; data++) {
        renew(sample, open, doubled, data, shrinks);
        if (runs(sample))
            return true;
    }
    return false;
}

// One size may have to be the sum of two others, as a mask's length is of the old tokens and the new.
static bool runs_at_some_sizes(Sample *sample, bool shrinks) {
    size_t symbols = 0;
    for (size_t i = 0; i < COUNT_OF(OPEN) && (!i || symbols); i++) {
        if (runs_on_some_data(sample, OPEN[i], 0, shrinks))
            return true;
        if (sample->symbols.count > symbols)
            symbols = sample->symbols.count;
    }
    for (size_t doubled = 1; doubled <= symbols && doubled <= MOST_DOUBLED; doubled++)
        if (runs_on_some_data(sample, OPEN[1], doubled, shrinks))
            return true;
    return false;
}

// An operator without a kernel is not run, so nothing checks that shrunk sizes suit its operands. With more
// than two of those, that is too likely to go wrong.
static bool is_safe_to_shrink(const Region *region) {
    vec_each(line, &region->lines)
        if (!eval_has_kernel(line->node) && line->node->input_count > 2)
            return false;
    return true;
}

bool find_sample(const Region *region, SampleUse use, Sample *sample) {
    *sample = (Sample){.region = region, .use = use};
    bool shrinks = use == FOR_DRAFT && is_safe_to_shrink(region);
    if (runs_at_some_sizes(sample, shrinks) || runs_at_some_sizes(sample, !shrinks))
        return true;
    renew(sample, OPEN[0], 0, DATA_USUAL, use == FOR_DRAFT);
    return false;
}
