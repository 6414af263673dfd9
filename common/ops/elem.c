#include "ops/elem.h"

#include <math.h>

#include "support/text.h"

typedef enum { OPAQUE, BOOLEAN, UNSIGNED, SIGNED, FLOATING } Family;

typedef struct {
    const char *name;
    int bits;
    Family family;
    int digits, exponent_bits; // binary digits held exactly
} Facts;

static const Facts FACTS[] = {
    {"unknown", 0, OPAQUE, 0, 0},        {"float", 32, FLOATING, 24, 8},
    {"uint8", 8, UNSIGNED, 8, 0},        {"int8", 8, SIGNED, 7, 0},
    {"uint16", 16, UNSIGNED, 16, 0},     {"int16", 16, SIGNED, 15, 0},
    {"int32", 32, SIGNED, 31, 0},        {"int64", 64, SIGNED, 63, 0},
    {"string", 0, OPAQUE, 0, 0},         {"bool", 8, BOOLEAN, 1, 0},
    {"float16", 16, FLOATING, 11, 5},    {"double", 64, FLOATING, 53, 11},
    {"uint32", 32, UNSIGNED, 32, 0},     {"uint64", 64, UNSIGNED, 64, 0},
    {"complex64", 64, OPAQUE, 0, 0},     {"complex128", 128, OPAQUE, 0, 0},
    {"bfloat16", 16, FLOATING, 8, 8},    {"float8e4m3fn", 8, OPAQUE, 0, 0},
    {"float8e4m3fnuz", 8, OPAQUE, 0, 0}, {"float8e5m2", 8, OPAQUE, 0, 0},
    {"float8e5m2fnuz", 8, OPAQUE, 0, 0}, {"uint4", 4, OPAQUE, 0, 0},
    {"int4", 4, OPAQUE, 0, 0},           {"float4e2m1", 4, OPAQUE, 0, 0},
    {"float8e8m0", 8, OPAQUE, 0, 0},     {"uint2", 2, OPAQUE, 0, 0},
    {"int2", 2, OPAQUE, 0, 0},           {"float6e2m3", 6, OPAQUE, 0, 0},
    {"float6e3m2", 6, OPAQUE, 0, 0},
};
_Static_assert(COUNT_OF(FACTS) == ELEM_COUNT, "one row per element type");

static const Facts *facts(ElemType type) {
    return &FACTS[(unsigned)type < ELEM_COUNT ? type : ELEM_UNKNOWN];
}

const char *elem_name(ElemType type) {
    return facts(type)->name;
}

ElemType elem_named(const char *name) {
    for (ElemType type = ELEM_FLOAT; type < ELEM_COUNT; type++)
        if (text_equal(FACTS[type].name, name))
            return type;
    return ELEM_UNKNOWN;
}

int elem_bits(ElemType type) {
    return facts(type)->bits;
}

bool elem_is_float(ElemType type) {
    return facts(type)->family == FLOATING;
}

bool elem_is_integer(ElemType type) {
    return facts(type)->family == SIGNED || facts(type)->family == UNSIGNED;
}

bool elem_is_signed(ElemType type) {
    return facts(type)->family == SIGNED;
}

bool elem_is_packed_integer(ElemType type) {
    return type == ELEM_UINT4 || type == ELEM_INT4 || type == ELEM_UINT2 || type == ELEM_INT2;
}

bool elem_is_plain(ElemType type) {
    return facts(type)->family != OPAQUE;
}

bool elem_fits(ElemType from, ElemType to) {
    const Facts *a = facts(from), *b = facts(to);
    return a->family != OPAQUE && a->family <= b->family && a->digits <= b->digits &&
           a->exponent_bits <= b->exponent_bits;
}

int elem_ir_version(ElemType type) {
    // Types are numbered in the order in which they were added.
    static const ElemType FIRST_TYPES[] = {
        [9] = ELEM_FLOAT8E4M3FN, ELEM_UINT4, ELEM_FLOAT4E2M1, ELEM_FLOAT8E8M0, ELEM_UINT2,
        ELEM_FLOAT6E2M3,         ELEM_COUNT};
    int version = (int)COUNT_OF(FIRST_TYPES) - 1;
    while (FIRST_TYPES[version] > type)
        version--;
    return FIRST_TYPES[version] ? version : type == ELEM_BFLOAT16 ? 4 : 3;
}

double elem_epsilon(ElemType type) {
    return elem_is_float(type) ? ldexp(1, 1 - facts(type)->digits) : 0;
}
