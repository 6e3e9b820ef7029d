/* Keys as numbers, in arithmetic that gives the same bits on every device. Each operation is one of
 * IEEE 754, rounded to nearest, and no product is fused with a sum. */
#ifndef LS_RANKS_NUMBER_H
#define LS_RANKS_NUMBER_H

#include <lanesort/detail/code.h>

/* A host compiler in ISO mode fuses only within one expression, and nvcc all but these. */
#ifdef __CUDA_ARCH__
LS_INLINE float ls_product32(float a, float b) { return __fmul_rn(a, b); }
LS_INLINE double ls_product64(double a, double b) { return __dmul_rn(a, b); }
#else
LS_INLINE float ls_product32(float a, float b) { return a * b; }
LS_INLINE double ls_product64(double a, double b) { return a * b; }
#endif

typedef union ls_float32 {
  uint32_t bits;
  float number;
} ls_float32;

typedef union ls_float64 {
  uint64_t bits;
  double number;
} ls_float64;

LS_INLINE float ls_as_float(uint32_t bits) {
  const ls_float32 both = {bits};
  return both.number;
}

LS_INLINE double ls_as_double(uint64_t bits) {
  const ls_float64 both = {bits};
  return both.number;
}

LS_INLINE uint32_t ls_bits_of_float(float number) {
  ls_float32 both;
  both.number = number;
  return both.bits;
}

LS_INLINE uint64_t ls_bits_of_double(double number) {
  ls_float64 both;
  both.number = number;
  return both.bits;
}

#define LS_INFINITY32 0x7f800000u
#define LS_INFINITY64 0x7ff0000000000000u
#define LS_NAN64 0x7ff8000000000000u

/* ---- Keys of any format, whose bits are right-aligned here ---- */

LS_INLINE uint64_t ls_magnitude(ls_key_format format, uint64_t key) {
  return key & UINT64_MAX >> 1 >> (64 - format.bits);
}

LS_INLINE int ls_is_nan(ls_key_format format, uint64_t key) {
  return format.largest_number && ls_magnitude(format, key) > format.largest_number;
}

/* A key with this code, which is left-aligned. */
LS_INLINE uint64_t ls_key_of_code(ls_key_format format, const ls_codec *codec, uint64_t code) {
  const uint64_t gap = ls_sign64(ls_decode_bits64(codec, code)) & codec->zero_gap;
  return ls_decode_bits64(codec, code + gap) >> (64 - format.bits);
}

/* Every float format but fp8 e4m3fn has one. */
LS_INLINE int ls_has_infinity(ls_key_format format) { return format.largest_number != 0x7e; }

LS_INLINE int ls_fraction_bits(ls_key_format format) {
  if (format.bits == 8) return ls_has_infinity(format) ? 2 : 3;
  if (format.bits == 16) return format.largest_number == 0x7c00 ? 10 : 7;
  return format.bits == 32 ? 23 : 52;
}

LS_INLINE int ls_exponent_bias(ls_key_format format) {
  return (1 << (format.bits - ls_fraction_bits(format) - 2)) - 1;
}

/* Exact, but for integers of over 53 bits. The key is no NaN. */
LS_INLINE double ls_key_to_double(ls_key_format format, uint64_t key) {
  const int unused = 64 - format.bits;
  if (!format.is_signed) return (double)key;
  if (!format.largest_number) return (double)((int64_t)(key << unused) >> unused);
  const uint64_t sign = key >> (format.bits - 1) << 63, magnitude = ls_magnitude(format, key);
  if (magnitude == format.largest_number && ls_has_infinity(format))
    return ls_as_double(sign | LS_INFINITY64);
  /* The key's fields go to the same places in a double, and a power of two mends the bias. */
  return ls_product64(ls_as_double(sign | magnitude << (52 - ls_fraction_bits(format))),
                      ls_as_double((uint64_t)(2046 - ls_exponent_bias(format)) << 52));
}

/* The nearest float of a format, or the even one of two. Any NaN becomes the positive quiet one. */
LS_INLINE uint64_t ls_double_to_key(ls_key_format format, double number) {
  const int fraction_bits = ls_fraction_bits(format);
  const uint64_t bits = ls_bits_of_double(number), magnitude = bits << 1 >> 1;
  if (magnitude > LS_INFINITY64)
    return format.largest_number | (ls_has_infinity(format) ? 1ull << (fraction_bits - 1) : 1);
  if (format.bits == 64) return bits;
  const int exponent = (int)(magnitude >> 52) - 1023 + ls_exponent_bias(format);
  const uint32_t dropped = ls_min32(52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0), 63);
  const uint64_t significand = magnitude % (1ull << 52) + (1ull << 52);
  const uint64_t rounded =
      (significand + (1ull << dropped) / 2 - 1 + (significand >> dropped & 1)) >> dropped;
  const uint64_t key = rounded + ((uint64_t)(exponent < 1 ? 0 : exponent - 1) << fraction_bits);
  return bits >> 63 << (format.bits - 1) | ls_min64(key, format.largest_number);
}

#endif
