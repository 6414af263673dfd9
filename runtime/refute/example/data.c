// The contents of inputs and constants.
#include "ops/traits.h"
#include "refute/example/example.h"
#include "support/text.h"

typedef enum {
    STYLE_WHOLE, // which makes ties and zeros
    STYLE_PLAIN,
    STYLE_POSITIVE,
    STYLE_NEGATIVE,
    STYLE_MEDIUM,
    STYLE_LARGE,
    STYLE_SMALL,
    STYLE_MIXED,
    STYLE_MARKS,
    STYLE_AT_MARKS,
    STYLE_SPARSE,
    STYLE_UNIFORM,
    STYLE_LARGE_POSITIVE,
    STYLE_HUGE,
    STYLE_HALVES,
    STYLE_SUITED, // the range that a test gave
} Style;
_Static_assert(STYLE_SUITED == STYLE_COUNT - 1, "STYLE_COUNT counts the styles");

static double near_mark(const Numbers *marks, Random *random, bool exactly) {
    static const double FACTORS[] = {1, 1.03125, 0.96875, 1.5, 0.5, 3, -1, -1.5},
                        SHIFTS[] = {0, 0, 0, 1, -1, 0.25, -0.25};
    double mark = marks->count ? marks->items[random_below(random, (int)marks->count)] : 0;
    if (exactly)
        return random_below(random, 4) ? mark : -mark;
    mark *= RANDOM_FROM(random, FACTORS);
    return mark + RANDOM_FROM(random, SHIFTS);
}

static double draw_number(const Wire *wire, Style style, const Numbers *marks, Random *random) {
    static const double SCALES[] = {1e-3, 0.03, 1, 1, 4, 20, 300};
    bool real = elem_is_float(wire->elem);
    double unit = random_unit(random), either = 2 * unit - 1, usual = real ? 2 : 8;
    switch (style) {
    case STYLE_WHOLE:
        return floor(7 * unit) - 3;
    case STYLE_POSITIVE:
        return (real ? 0.05 : 1) + 1.5 * usual * unit;
    case STYLE_NEGATIVE:
        return (real ? -0.05 : -1) - 1.5 * usual * unit;
    case STYLE_MEDIUM:
        return 6 * usual * either;
    case STYLE_LARGE:
        return (elem_bits(wire->elem) == 8 ? 260 : 400) * either;
    case STYLE_SMALL:
        return real ? 3e-3 * either : floor(2 * unit);
    case STYLE_MIXED:
        return RANDOM_FROM(random, SCALES) * either;
    case STYLE_MARKS:
    case STYLE_AT_MARKS:
        return near_mark(marks, random, style == STYLE_AT_MARKS);
    case STYLE_SPARSE:
        return random_below(random, 2) ? 0 : usual * either;
    case STYLE_LARGE_POSITIVE:
        return 300 * unit;
    case STYLE_HUGE:
        return either * (real ? 1e6 : fmin(largest_of(wire->elem), ldexp(1, 12 + random_below(random, 30))));
    case STYLE_HALVES:
        return floor(25 * unit) / 2 - 6;
    default:
        return style == STYLE_SUITED && wire->low < wire->high ? wire->low + (wire->high - wire->low) * unit
                                                               : usual * either;
    }
}

// Makes a mask of 0 and a very negative number. Most masks leave the first place of each row open.
static void hide_some(Tensor *tensor, Random *random) {
    double hidden = RANDOM_FROM(random, ((double[]){-INFINITY, -INFINITY, -1e4, -largest_of(tensor->elem)}));
    size_t row = tensor->rank ? (size_t)tensor->dims[tensor->rank - 1] : 1;
    bool spares = random_below(random, 4);
    for (size_t i = 0; i < tensor->count; i++)
        tensor_set_float(tensor, i, random_below(random, 2) || (spares && i % row == 0) ? 0 : hidden);
}

static void repeat_halves(Tensor *tensor) {
    size_t half = tensor->rank ? (size_t)tensor->dims[tensor->rank - 1] / 2 : 0;
    for (size_t i = 0; half && i < tensor->count; i++)
        if (i % (2 * half) >= half)
            tensor_set_float(tensor, i, tensor_float(tensor, i - half));
}

Tensor *draw_contents(Arena *arena, const Wire *wire, int style, const Numbers *marks, Random *random) {
    Tensor *tensor = tensor_new(arena, wire->elem, wire->rank, wire->dims);
    double number = 0;
    for (size_t i = 0; i < tensor->count; i++) {
        if (wire->contents == CONTENTS_IN_RANGE)
            number = floor(draw_number(wire, STYLE_SUITED, marks, random));
        else if (wire->elem == ELEM_BOOL)
            number = style == STYLE_POSITIVE || (style != STYLE_NEGATIVE && random_below(random, 2));
        else if (!i || (style != STYLE_UNIFORM && wire->contents != CONTENTS_UNIFORM))
            number = draw_number(wire, (Style)style, marks, random);
        bool is_unsigned = elem_is_integer(wire->elem) && !elem_is_signed(wire->elem);
        number = wire->contents == CONTENTS_POSITIVE || is_unsigned ? fabs(number) : number;
        tensor_set_float(tensor, i,
                         elem_is_float(wire->elem) && fabs(number) < 6e4 ? number
                                                                         : held_as(number, wire->elem));
    }
    if (wire->is_mask && elem_is_float(wire->elem) && style != STYLE_WHOLE && random_below(random, 2))
        hide_some(tensor, random);
    if (wire->contents == CONTENTS_TWICE)
        repeat_halves(tensor);
    return tensor;
}

Tensor *editable_copy(Arena *arena, const Tensor *tensor) {
    Tensor *copy = tensor_new(arena, tensor->elem, tensor->rank, tensor->dims);
    memcpy((void *)copy->data, tensor->data, tensor->bytes);
    return copy;
}

static void mark_mask(Wire *wire, bool added, int depth) {
    if (!wire || !depth)
        return;
    const Operation *maker = wire->maker;
    wire->is_mask |= added;
    if (!maker || !maker->operands.count)
        return;
    OpId op = maker->op;
    Wire *first = maker->operands.items[0].wire, *last = vec_last(&maker->operands).wire;
    if (op == OP_Add && first && last) {
        bool last_is_mask =
            !last->maker || (first->maker && last->maker->op != OP_MatMul && last->maker->op != OP_Mul);
        mark_mask(last_is_mask ? last : first, true, depth - 1);
        mark_mask(last_is_mask ? first : last, added, depth - 1);
    } else if (op == OP_Where) {
        vec_each(operand, &maker->operands)
            mark_mask(operand->wire,
                      added || operand->wire == first || (operand->wire && operand->wire->data), depth - 1);
    } else if (op == OP_Cast || op_has(op, TRAIT_SELECTS)) {
        mark_mask(first, added, depth - 1);
    }
}

// A mask is what an operator calls so, or what is added to the operand of a Softmax or to one called scores.
static void find_masks(const Example *example, const RuleSet *rules) {
    vec_each(each, &example->operations) {
        const Operation *operation = *each;
        const OpSchema *schema = schema_at(rules, operation->op, example->opset);
        for (size_t i = 0; schema && i < operation->operands.count; i++) {
            const OperandSchema *operand = schema_input(schema, (int)i);
            bool is_named = operand && !operation->operands.items[i].label && strstr(operand->name, "mask");
            if (is_named || operation->op == OP_Softmax || (operand && text_equal(operand->name, "scores")))
                mark_mask(operation->operands.items[i].wire, is_named, 8);
        }
    }
}

void fill_constants(Example *example, const Brief *brief, Chooser *chooser) {
    static const Style STYLES[] = {
        STYLE_WHOLE,    STYLE_WHOLE,    STYLE_HALVES,   STYLE_SUITED,         STYLE_SUITED, STYLE_SUITED,
        STYLE_POSITIVE, STYLE_POSITIVE, STYLE_NEGATIVE, STYLE_SPARSE,         STYLE_MEDIUM, STYLE_UNIFORM,
        STYLE_AT_MARKS, STYLE_SMALL,    STYLE_LARGE,    STYLE_LARGE_POSITIVE, STYLE_MIXED};
    find_masks(example, brief->rules);
    vec_each(each, &example->sources) {
        Wire *wire = *each;
        if (!wire->constant || wire->data)
            continue;
        choose_at(chooser, wire->key, AT_CONTENTS);
        Style style = CHOOSE_FROM(chooser, STYLES);
        Random random = {mix(wire->key, (uint64_t)choose(chooser, 64))};
        double mark = choose_number(chooser, brief->outline, NUMBER_ANY);
        wire->data =
            draw_contents(example->arena, wire, (int)style, &(Numbers){&mark, isfinite(mark), 1}, &random);
    }
}
