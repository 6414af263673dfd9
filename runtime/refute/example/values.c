// The numbers, sizes, types and words that examples are made of. Each table starts with the plainest.
#include <float.h>

#include "refute/example/example.h"
#include "support/text.h"

double largest_of(ElemType elem) {
    if (elem_is_float(elem))
        return elem == ELEM_FLOAT16    ? 65504
               : elem == ELEM_BFLOAT16 ? 0x1.fep127
               : elem == ELEM_FLOAT    ? FLT_MAX
                                       : DBL_MAX;
    // Whole numbers pass through doubles here.
    return elem == ELEM_BOOL ? 1 : fmin(0x1p52, ldexp(1, elem_bits(elem) - elem_is_signed(elem)) - 1);
}

double held_as(double number, ElemType elem) {
    double largest = largest_of(elem);
    if (!elem_is_float(elem))
        return fmax(fmin(trunc(number), largest), elem_is_signed(elem) ? -largest - 1 : 0);
    return element_rounded(elem, isfinite(number) ? fmax(fmin(number, largest), -largest) : number);
}

// One of the rule's own literals of that kind, or NULL.
static const Item *choose_literal(Chooser *chooser, const Outline *outline, bool text) {
    int first = choose(chooser, outline->literal_count);
    for (int i = 0; i < outline->literal_count; i++) {
        const Item *item = &outline->literals[(first + i) % outline->literal_count];
        if ((item->kind == ITEM_TEXT) == text)
            return item;
    }
    return NULL;
}

static double literal_or(Chooser *chooser, const Outline *outline, double fallback) {
    const Item *item = choose_literal(chooser, outline, false);
    return !item ? fallback : item->kind == ITEM_REAL ? item->real : (double)item->integer;
}

NumberKind number_kind(OpId op, const char *label) {
    if (text_equal(label, "epsilon"))
        return NUMBER_EPSILON;
    if (is_one_of(label, "ratio momentum"))
        return NUMBER_SHARE;
    if (is_one_of(label, "softcap lambd") || op == OP_LRN || op == OP_Attention)
        return NUMBER_POSITIVE;
    bool selects = op == OP_Clip || op == OP_Where || op == OP_Max || op == OP_Min;
    return selects ? NUMBER_BOUND : NUMBER_ANY;
}

double choose_number(Chooser *chooser, const Outline *outline, NumberKind kind) {
    static const double NUMBERS[] = {2,   1,    0,    -1,  0.5,   3,    -2,   0.25, 6,    -0.5,
                                     1.5, 0.1,  -3,   10,  0.7,   -0.3, 0.02, 100,  1e-3, -7.5,
                                     300, 1e-5, -200, 1e3, -1e-4, -1e4, 1e-9, 1e9};
    static const double EPSILONS[] = {0.5, 1e-5, 1e-3, 0.1, 1e-6, 2, 0, 1e-12};
    static const double NUDGES[] = {1, 1, 1, -1, -1, 1.0625, 0.9375, 2, 0.5, 1.001, 0.999};
    static const double FAR[] = {INFINITY, -INFINITY, -1e9, -1e30, -FLT_MAX};
    int source = choose(chooser, 8);
    double number = kind == NUMBER_EPSILON ? CHOOSE_FROM(chooser, EPSILONS) : CHOOSE_FROM(chooser, NUMBERS);
    if (kind == NUMBER_SHARE)
        return 0.25 * choose(chooser, 3);
    if (source == 5 && kind == NUMBER_BOUND)
        return CHOOSE_FROM(chooser, FAR);
    if (source > 5) {
        number = literal_or(chooser, outline, number);
        number *= CHOOSE_FROM(chooser, NUDGES);
    }
    return kind == NUMBER_POSITIVE || kind == NUMBER_EPSILON ? fabs(number) : number;
}

int64_t choose_size(Chooser *chooser, const Outline *outline) {
    static const int SIZES[] = {1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 8};
    int64_t size = CHOOSE_FROM(chooser, SIZES);
    if (!choose_rarely(chooser, 12))
        return size;
    double own = fabs(literal_or(chooser, outline, 16));
    own += choose(chooser, 2);
    return own >= 1 && own <= MAX_SIZE ? (int64_t)own : 17;
}

ElemType choose_elem(Chooser *chooser, ElemSet allowed) {
    static const ElemType ELEMS[] = {ELEM_FLOAT,    ELEM_FLOAT,  ELEM_FLOAT,  ELEM_FLOAT,   ELEM_FLOAT,
                                     ELEM_FLOAT,    ELEM_FLOAT,  ELEM_FLOAT,  ELEM_FLOAT16, ELEM_FLOAT16,
                                     ELEM_FLOAT16,  ELEM_DOUBLE, ELEM_DOUBLE, ELEM_INT64,   ELEM_INT64,
                                     ELEM_INT32,    ELEM_INT32,  ELEM_UINT8,  ELEM_INT8,    ELEM_BOOL,
                                     ELEM_BFLOAT16, ELEM_INT16,  ELEM_UINT16, ELEM_UINT32,  ELEM_UINT64};
    ElemType possible[COUNT_OF(ELEMS)] = {ELEM_UNKNOWN};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(ELEMS); i++)
        if (allowed & ELEM_BIT(ELEMS[i]))
            possible[count++] = ELEMS[i];
    return possible[count && possible[0] != possible[count - 1] ? choose(chooser, count) : 0];
}

int64_t choose_integer(Chooser *chooser, const Outline *outline, const char *label) {
    static const struct {
        const char *labels;
        int count, values[8];
    } RANGES[] = {
        {"group num_groups blocksize size p dilation kernel_shape strides dilations", 5, {1, 1, 2, 2, 3}},
        {"num_heads q_num_heads kv_num_heads", 4, {1, 2, 2, 3}},
        {"start end k ignore_index items axis", 8, {0, 1, -1, 2, -2, 3, -3, 5}},
        {"left_window_size right_window_size local_window_size", 5, {-1, -1, 0, 1, 2}},
        {"qk_matmul_output_mode", 4, {0, 1, 2, 3}},
        {"block_size rotary_embedding_dim", 4, {0, 0, 2, 4}},
        {"training_mode batch_dims", 4, {0, 0, 0, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(RANGES); i++) {
        if (!is_one_of(label, RANGES[i].labels))
            continue;
        int value = RANGES[i].values[choose(chooser, RANGES[i].count)];
        double own = choose_rarely(chooser, 8) ? literal_or(chooser, outline, 0) : 0;
        return own >= 1 && own <= 3 * RANGES[i].values[RANGES[i].count - 1] ? (int64_t)own : value;
    }
    return choose(chooser, 2);
}

static const char *words_for(OpId op, const char *label) {
    static const struct {
        OpId op;
        const char *label, *words;
    } WORDS[] = {
        {OP_Pad, "mode", "constant constant edge reflect wrap"},
        {OP_Resize, "mode", "nearest linear cubic"},
        {OP_Upsample, "mode", "nearest linear"},
        {OP_GridSample, "mode", "linear nearest cubic"},
        {OP_TensorScatter, "mode", "linear circular"},
        {OP_DepthToSpace, "mode", "DCR CRD"},
        {OP_SpaceToDepth, "mode", "DCR CRD"},
        {OP_ScatterElements, "reduction", "none add mul max min"},
        {OP_ScatterND, "reduction", "none add mul max min"},
        {OP_CausalConvWithState, "activation", "none silu swish"},
        {OP_Resize, "coordinate_transformation_mode",
         "half_pixel asymmetric align_corners pytorch_half_pixel half_pixel_symmetric tf_crop_and_resize"},
        {OP_OTHER, "reduction", "mean sum none"},
        {OP_OTHER, "auto_pad", "NOTSET NOTSET NOTSET VALID SAME_UPPER SAME_LOWER"},
        {OP_OTHER, "approximate", "none tanh"},
        {OP_OTHER, "direction", "LEFT RIGHT"},
        {OP_OTHER, "round_mode", "up down nearest"},
        {OP_OTHER, "padding_mode", "zeros border reflection"},
        {OP_OTHER, "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil"},
        {OP_OTHER, "keep_aspect_ratio_policy", "stretch stretch not_larger not_smaller"},
        {OP_OTHER, "equation",
         "ab,bc->ac ab,cb->ac ba,bc->ac ab,bc->ca abc,acd->abd abc,adc->abd abc,cd->abd abcd,abde->abce "
         "abcd,abed->abce "
         "...ab,...bc->...ac ...ab,...cb->...ac a,b->ab ab,ab->a ab,ab-> ab,b->a ab,bc abc,abc->cb ab,cd->ad "
         "ab->ba ab->a abc->ca abc->bca ab-> aa->a ...ab->...ba ba ab->ab"},
    };
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if ((!WORDS[i].op || WORDS[i].op == op) && text_equal(WORDS[i].label, label))
            return WORDS[i].words;
    return NULL;
}

const char *choose_word(Arena *arena, Chooser *chooser, const Outline *outline, OpId op, const char *label) {
    const char *words = words_for(op, label);
    if (!words) {
        const Item *own = choose(chooser, 3) ? choose_literal(chooser, outline, true) : NULL;
        return own ? own->text : NULL;
    }
    int count = 1;
    for (const char *c = words; *c; c++)
        count += *c == ' ';
    for (int skipped = choose(chooser, count); skipped; words++)
        skipped -= *words == ' ';
    return arena_strndup(arena, words, strcspn(words, " "));
}
