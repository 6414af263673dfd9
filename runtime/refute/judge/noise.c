// Measures how much of a difference rounding could explain. A graph is evaluated in double again and again,
// and each time whatever its real types would round is moved a little at random. What is exact stays put, so
// that ties are still ties.
#include "graph/attr.h"
#include "refute/judge/judge.h"

enum { MAX_KNOWN = 256 };

// A constant may be this far from the number that a pattern names.
static const double MATCHED_WITHIN = 1e-5;

struct Noise {
    Arena *arena;
    const Trial *trial;
    Numbers numbers[2]; // of the graph before, and after
    double least;       // relative rounding, whatever the type
    bool after;
    int turn;
    Random random;
};

static void collect_tensor(Arena *arena, const Tensor *tensor, size_t largest, Numbers *numbers) {
    for (size_t i = 0; tensor && elem_is_plain(tensor->elem) && tensor->count <= largest && i < tensor->count;
         i++)
        vec_push(arena, numbers, tensor_float(tensor, i));
}

void collect_attributes(Arena *arena, const Node *node, Numbers *numbers) {
    for (int i = 0; node->schema && i < node->schema->attr_count; i++)
        if (node->schema->attrs[i].kind == ATTR_FLOAT)
            vec_push(arena, numbers, (float)node_float(node, node->schema->attrs[i].name, 0));
}

void collect_numbers(Arena *arena, Graph *graph, size_t largest, Numbers *numbers) {
    for_each_node(node, graph) {
        collect_attributes(arena, node, numbers);
        for (int i = 0; i < node->input_count; i++)
            collect_tensor(arena, node_input(node, i) ? node_input(node, i)->constant : NULL, largest,
                           numbers);
    }
}

static bool is_among(double number, const Numbers *numbers) {
    vec_each(each, numbers)
        if (fabs(*each) == fabs(number))
            return true;
    return false;
}

// Whether it needs no more than half the digits of a type, which a rounded result seldom does.
static bool is_short(double number, ElemType elem) {
    int exponent;
    double digits = ldexp(frexp(number, &exponent), (1 - ilogb(elem_epsilon(elem))) / 2);
    return digits == floor(digits);
}

// An attribute is a float even beside doubles.
static bool has_rounded_attribute(Arena *arena, Graph *graph, Numbers own, const Numbers *other) {
    own.capacity = own.count;
    for_each_node(node, graph)
        collect_attributes(arena, node, &own);
    vec_each(number, &own)
        if (!is_short(*number, ELEM_FLOAT) && !is_among(*number, other))
            return true;
    return false;
}

Noise *noise_new(Arena *arena, const Trial *trial) {
    Noise *noise = NEW(arena, Noise);
    Graph *graphs[] = {trial->before->model->graph, trial->after->model->graph};
    *noise = (Noise){.arena = arena, .trial = trial};
    for (int i = 0; i < 2; i++)
        collect_numbers(arena, graphs[i], MAX_KNOWN, &noise->numbers[i]);
    for (int i = 0; i < 2; i++)
        if (has_rounded_attribute(arena, graphs[i], i ? trial->attributes : (Numbers){0},
                                  &noise->numbers[!i]))
            noise->least = elem_epsilon(ELEM_FLOAT);
    return noise;
}

double noise_tolerance(const Noise *noise, ElemType elem) {
    double usual = elem == ELEM_DOUBLE && !noise->least ? 1e-9 : fmax(1e-4, 8 * elem_epsilon(elem));
    return elem_is_float(elem) ? usual + noise->trial->brief->outline->tolerance : 0;
}

static double roundings(const Noise *noise, ElemType elem) {
    return (elem_bits(elem) > 16 ? 8 : 2) * fmax(noise->least, elem_epsilon(elem));
}

static bool is_literal(const Outline *outline, double number) {
    for (const Item *item = outline->literals; item < outline->literals + outline->literal_count; item++)
        if (item->kind != ITEM_TEXT &&
            fabs(number) == fabs(item->kind == ITEM_REAL ? item->real : (double)item->integer))
            return true;
    return false;
}

// How far a constant may be from what it stands for: one of the original's from the number in the pattern,
// and a new one from the result of its fold.
static double doubt_in_constant(const Noise *noise, ElemType elem, size_t count, double number) {
    const Outline *outline = noise->trial->brief->outline;
    if (!number || (!noise->after && is_among(number, &noise->numbers[1])))
        return 0;
    if (!noise->after)
        return count > 1 || is_short(number, ELEM_FLOAT16)
                   ? 0
                   : fabs(number) * fmax(roundings(noise, elem), fmax(MATCHED_WITHIN, outline->tolerance));
    // A literal may stand for an attribute's default, which is a float.
    if (is_literal(outline, number))
        return is_short(number, elem == ELEM_DOUBLE ? ELEM_FLOAT : elem)
                   ? 0
                   : fabs(number) * roundings(noise, elem == ELEM_DOUBLE ? ELEM_FLOAT : elem);
    return fmax(fabs(number) * roundings(noise, elem), elem == ELEM_FLOAT16 ? 0x1p-24 : 0);
}

// Some functions saturate or vanish even in double, so their results only look exact.
static double doubt_in_result(const Noise *noise, const Node *node, ElemType elem, double number) {
    bool positive =
        node->op == OP_Exp || node->op == OP_Sigmoid || node->op == OP_Softmax || node->op == OP_Softplus;
    bool saturates = positive || is_one_of(node->kind->name, "Tanh Erf Elu Selu Celu Expm1 Softsign Atan");
    double least = elem == ELEM_FLOAT16 ? 0x1p-24 : elem == ELEM_DOUBLE ? 0x1p-1070 : 0x1p-149;
    if (number ? !saturates && is_short(number, elem == ELEM_DOUBLE && noise->least ? ELEM_FLOAT : elem)
               : !positive)
        return 0;
    return fmax(least, fabs(number) * roundings(noise, elem));
}

static bool is_source(const Noise *noise, const Value *constant) {
    vec_each(wire, &noise->trial->example->sources)
        if (constant->name && text_equal((*wire)->name, constant->name))
            return true;
    return false;
}

// Whether a constant holds only numbers of the original. In half precision, some of a fold's may by chance.
// And all may where terms were regrouped, since a large one swallows a small one.
static bool is_carried_over(const Noise *noise, const Value *constant, const Tensor *contents) {
    for (size_t i = 0; i < contents->count; i++)
        if (tensor_float(contents, i) != 0 && !is_among(tensor_float(contents, i), &noise->numbers[0]))
            return false;
    return !relied_on(noise->trial, "regrouping") || is_source(noise, constant);
}

// A Cast rounds on purpose, so it does in double too.
static const Tensor *disturb(void *context, Value *value, const Tensor *tensor) {
    Noise *noise = context;
    ElemType elem = value->constant ? value->constant->elem : value->type.elem;
    bool casts = value->producer && (value->producer->op == OP_Cast || value->producer->op == OP_CastLike);
    if (!tensor || tensor->elem != ELEM_DOUBLE || !elem_is_float(elem) || (!noise->turn && !casts))
        return tensor;
    if (noise->after && !value->producer && is_carried_over(noise, value, tensor))
        return tensor;
    Tensor *moved = tensor_new(noise->arena, casts ? elem : ELEM_DOUBLE, tensor->rank, tensor->dims);
    for (size_t i = 0; i < tensor->count; i++) {
        double number = tensor_float(tensor, i), unit = random_unit(&noise->random), doubt = 0;
        if (!casts && isfinite(number))
            doubt = value->producer ? doubt_in_result(noise, value->producer, elem, number)
                                    : doubt_in_constant(noise, elem, tensor->count, number);
        tensor_set_float(moved, i, number + doubt * (unit < 0.5 ? unit - 1 : unit));
    }
    return eval_widened(noise->arena, moved);
}

Evaluation evaluate_with_noise(Noise *noise, bool after, const Tensor *const *feed, int turn) {
    noise->after = after;
    noise->turn = turn;
    noise->random = (Random){mix((uint64_t)turn, after)};
    const Subject *subject = after ? noise->trial->after : noise->trial->before;
    return interpret_through(noise->arena, subject->model->graph, feed, PRECISION_WIDE,
                             &(Filter){disturb, noise});
}
