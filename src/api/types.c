#include "api/types.h"

static const ls_type types[] = {
    [LANESORT_BOOL] = {"bool", 1, 1, {8, 0, 0}},
    [LANESORT_I8] = {"i8", 1, 1, {8, 1, 0}},
    [LANESORT_U8] = {"u8", 1, 1, {8, 0, 0}},
    [LANESORT_I16] = {"i16", 2, 2, {16, 1, 0}},
    [LANESORT_U16] = {"u16", 2, 2, {16, 0, 0}},
    [LANESORT_I32] = {"i32", 4, 4, {32, 1, 0}},
    [LANESORT_U32] = {"u32", 4, 4, {32, 0, 0}},
    [LANESORT_I64] = {"i64", 8, 8, {64, 1, 0}},
    [LANESORT_U64] = {"u64", 8, 8, {64, 0, 0}},
    [LANESORT_F16] = {"f16", 2, 2, {16, 1, 0x7c00}},
    [LANESORT_BF16] = {"bf16", 2, 2, {16, 1, 0x7f80}},
    [LANESORT_F32] = {"f32", 4, 4, {32, 1, 0x7f800000}},
    [LANESORT_F64] = {"f64", 8, 8, {64, 1, 0x7ff0000000000000}},
    [LANESORT_F8_E4M3FN] = {"fp8 e4m3fn", 1, 1, {8, 1, 0x7e}},
    [LANESORT_F8_E5M2] = {"fp8 e5m2", 1, 1, {8, 1, 0x7c}},
    [LANESORT_C64] = {"complex64", 8, 4, {0, 0, 0}},
    [LANESORT_C128] = {"complex128", 16, 8, {0, 0, 0}},
};

const ls_type *ls_type_of(lanesort_type type) {
  const size_t at = (size_t)type;
  return at < sizeof types / sizeof *types && types[at].name ? &types[at] : NULL;
}

uint64_t ls_far_end(lanesort_type type, int greatest) {
  const ls_key_format format = types[type].format;
  const uint64_t top = (uint64_t)1 << (format.bits - 1);
  if (format.largest_number) return format.largest_number | (greatest ? 0 : top);
  if (format.is_signed) return greatest ? top - 1 : top;
  return !greatest ? 0 : type == LANESORT_BOOL ? 1 : top | (top - 1);
}
