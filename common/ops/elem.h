// Element types, numbered as in ONNX's TensorProto.DataType.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ELEM_UNKNOWN,
    ELEM_FLOAT,
    ELEM_UINT8,
    ELEM_INT8,
    ELEM_UINT16,
    ELEM_INT16,
    ELEM_INT32,
    ELEM_INT64,
    ELEM_STRING,
    ELEM_BOOL,
    ELEM_FLOAT16,
    ELEM_DOUBLE,
    ELEM_UINT32,
    ELEM_UINT64,
    ELEM_COMPLEX64,
    ELEM_COMPLEX128,
    ELEM_BFLOAT16,
    ELEM_FLOAT8E4M3FN,
    ELEM_FLOAT8E4M3FNUZ,
    ELEM_FLOAT8E5M2,
    ELEM_FLOAT8E5M2FNUZ,
    ELEM_UINT4,
    ELEM_INT4,
    ELEM_FLOAT4E2M1,
    ELEM_FLOAT8E8M0,
    ELEM_UINT2,
    ELEM_INT2,
    ELEM_FLOAT6E2M3,
    ELEM_FLOAT6E3M2,
    ELEM_COUNT
} ElemType;

// One bit per ElemType. Bit 0 stands for sequences, maps and optionals.
typedef uint32_t ElemSet;
#define ELEM_BIT(type) ((ElemSet)1 << (type))

// Every function takes any number: a type newer than this list is "unknown", of zero bits.
const char *elem_name(ElemType type);
ElemType elem_named(const char *name);
int elem_bits(ElemType type); // 0 for strings

bool elem_is_float(ElemType type);          // float16, bfloat16, float, double
bool elem_is_integer(ElemType type);        // 8 to 64 bits, signed or not
bool elem_is_signed(ElemType type);         // the signed integers
bool elem_is_packed_integer(ElemType type); // of 2 or 4 bits, which the two above leave out
// Floats, integers and bool: the types whose elements we read and compute.
bool elem_is_plain(ElemType type);
// Whether every value of `from` survives a cast to `to`.
bool elem_fits(ElemType from, ElemType to);
// The first IR version whose files may hold the type.
int elem_ir_version(ElemType type);
// The relative distance between neighbouring floats; 0 for other types.
double elem_epsilon(ElemType type);
