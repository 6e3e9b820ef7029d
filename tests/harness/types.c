/* The tables of types.h. */
#include "harness/types.h"

const type_facts types[LANESORT_C128 + 1] = {
    [LANESORT_BOOL] = {"bool", BOOLEAN, 1, 1, 0, 0},
    [LANESORT_I8] = {"i8", SIGNED, 1, 1, 0, 0},
    [LANESORT_U8] = {"u8", UNSIGNED, 1, 1, 0, 0},
    [LANESORT_I16] = {"i16", SIGNED, 2, 2, 0, 0},
    [LANESORT_U16] = {"u16", UNSIGNED, 2, 2, 0, 0},
    [LANESORT_I32] = {"i32", SIGNED, 4, 4, 0, 0},
    [LANESORT_U32] = {"u32", UNSIGNED, 4, 4, 0, 0},
    [LANESORT_I64] = {"i64", SIGNED, 8, 8, 0, 0},
    [LANESORT_U64] = {"u64", UNSIGNED, 8, 8, 0, 0},
    [LANESORT_F16] = {"f16", FLOATING, 2, 2, 10, 0},
    [LANESORT_BF16] = {"bf16", FLOATING, 2, 2, 7, 0},
    [LANESORT_F32] = {"f32", FLOATING, 4, 4, 23, 0},
    [LANESORT_F64] = {"f64", FLOATING, 8, 8, 52, 0},
    [LANESORT_F8_E4M3FN] = {"e4m3fn", FLOATING, 1, 1, 3, 1},
    [LANESORT_F8_E5M2] = {"e5m2", FLOATING, 1, 1, 2, 0},
    [LANESORT_C64] = {"c64", COMPLEX, 8, 4, 0, 0},
    [LANESORT_C128] = {"c128", COMPLEX, 16, 8, 0, 0},
};

const lanesort_type key_types[KEY_TYPES] = {
    LANESORT_BOOL, LANESORT_I8,  LANESORT_U8,  LANESORT_I16,       LANESORT_U16,
    LANESORT_I32,  LANESORT_U32, LANESORT_I64, LANESORT_U64,       LANESORT_F16,
    LANESORT_BF16, LANESORT_F32, LANESORT_F64, LANESORT_F8_E4M3FN, LANESORT_F8_E5M2};

const lanesort_type value_types[VALUE_TYPES] = {LANESORT_U8,  LANESORT_F16, LANESORT_F32,
                                                LANESORT_I64, LANESORT_C64, LANESORT_C128};
