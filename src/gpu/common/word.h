/* The word of a kernel instance, LS_CODE_BITS wide. Elements of any narrower width sit in it
 * left-aligned, which is how the codec wants keys. */
#ifndef LS_GPU_COMMON_WORD_H
#define LS_GPU_COMMON_WORD_H

#include <lanesort/detail/code.h>
#include <lanesort/detail/simt.h>

#include "gpu/common/params.h"

#if LS_CODE_BITS == 32
typedef uint32_t ls_word;
#define ls_encode ls_encode32
#define ls_encode_bits ls_encode_bits32
#define ls_decode_bits ls_decode_bits32
#define ls_min ls_min32
#define ls_max ls_max32
#define ls_leading_zeros ls_leading_zeros32
#define ls_atomic_min_word ls_atomic_min
#define ls_atomic_max_word ls_atomic_max
#else
typedef uint64_t ls_word;
#define ls_encode ls_encode64
#define ls_encode_bits ls_encode_bits64
#define ls_decode_bits ls_decode_bits64
#define ls_min ls_min64
#define ls_max ls_max64
#define ls_leading_zeros ls_leading_zeros64
#define ls_atomic_min_word ls_atomic_min64
#define ls_atomic_max_word ls_atomic_max64
#endif

enum { LS_WORD_BYTES = LS_CODE_BITS / 8 };
#define LS_LAST_WORD (~(ls_word)0)

typedef struct __attribute__((aligned(LS_VECTOR_BYTES))) ls_vector {
  ls_word word[LS_VECTOR_BYTES / LS_WORD_BYTES];
} ls_vector;

/* This thread's first item in a warp-striped tile. Its others follow LS_LANES apart. */
LS_DEVICE uint32_t ls_first_striped(void) {
  const uint32_t thread = ls_here(ls_thread());
  return thread / LS_LANES * LS_LANES * LS_ITEMS + thread % LS_LANES;
}

/* A key that has this code, under any codec. */
LS_DEVICE ls_word ls_decode(const ls_codec *codec, ls_word code) {
  const ls_word is_negative = ls_decode_bits(codec, code) >> (LS_CODE_BITS - 1);
  return ls_decode_bits(codec,
                        code + is_negative * (ls_word)(codec->zero_gap >> (64 - LS_CODE_BITS)));
}

/* The code by which a sort orders a key. `ignored` is the problem's. */
LS_DEVICE ls_word ls_sort_code(const ls_codec *codec, uint64_t ignored, ls_word key) {
  return ls_encode(codec, key) & ~(ls_word)(ignored >> (64 - LS_CODE_BITS));
}

/* How many leading bits of those codes can vary. */
LS_DEVICE int ls_sorted_key_bits(const ls_sort_problem *problem) {
  return problem->ignored ? ls_leading_zeros64(problem->ignored) : problem->format.bits;
}

LS_DEVICE int64_t ls_here64(int64_t x) {
  return (int64_t)((uint64_t)ls_here(ls_upper((uint64_t)x)) << 32 | ls_here((uint32_t)x));
}

LS_DEVICE ls_word ls_here_word(ls_word x) {
  return LS_CODE_BITS == 64 ? (ls_word)ls_here64((int64_t)x) : ls_here((uint32_t)x);
}

LS_DEVICE uint32_t ls_float_bits(float x) {
  const union {
    float number;
    uint32_t bits;
  } both = {x};
  return both.bits;
}

/* x of lane number `lane` among the aligned 32 around this one. */
LS_DEVICE uint32_t ls_shuffle_in_32(uint32_t x, uint32_t lane) {
  return ls_shuffle(x, (ls_thread() % LS_WARP & LS_LANES) + lane);
}

LS_DEVICE uint64_t ls_shuffle64_in_32(uint64_t x, uint32_t lane) {
  return (uint64_t)ls_shuffle_in_32(ls_upper(x), lane) << 32 | ls_shuffle_in_32((uint32_t)x, lane);
}

LS_DEVICE ls_word ls_shuffle_word_in_32(ls_word x, uint32_t lane) {
  return LS_CODE_BITS == 64 ? (ls_word)ls_shuffle64_in_32(x, lane)
                            : ls_shuffle_in_32((uint32_t)x, lane);
}

LS_DEVICE uint32_t ls_ballot_of_32(int flag) {
  return (uint32_t)(ls_ballot(flag) >> (ls_thread() % LS_WARP & LS_LANES));
}

LS_DEVICE ls_word ls_shuffle_word_xor(ls_word x, uint32_t mask) {
  const uint64_t high = LS_CODE_BITS == 64 ? ls_shuffle_xor(ls_upper(x), mask) : 0;
  return (ls_word)(high << 32 | ls_shuffle_xor((uint32_t)x, mask));
}

/* Orders by code, then by position. */
LS_DEVICE int ls_comes_before(ls_word a, uint32_t a_position, ls_word b, uint32_t b_position) {
  if (LS_CODE_BITS == 64) return a < b || (a == b && a_position < b_position);
  return ((uint64_t)a << 32 | a_position) < ((uint64_t)b << 32 | b_position);
}

/* The highest bit set, and the lowest; x is not 0. */
LS_DEVICE int ls_log(uint32_t x) { return 31 - ls_leading_zeros32(x); }
LS_DEVICE int ls_lowest_bit(uint32_t x) { return ls_leading_zeros32(x & (0 - x)) ^ 31; }

/* Whether `width`, a power of two or 0, is the `constant` of one turn of an unrolled loop. Told
 * that the two are equal, the compiler may put the variable in the constant's place before it
 * unrolls. */
LS_DEVICE int ls_has_width(int width, int constant) { return (width & constant) != 0; }

/* stride == constant, hidden from the compiler for the same reason. */
LS_DEVICE int ls_is_contiguous(int32_t stride, int constant) {
  return !ls_here((uint32_t)(stride ^ constant));
}

LS_DEVICE uint64_t ls_read_bits(const char *at, int width) {
  return width == 1   ? *(const uint8_t *)at
         : width == 2 ? *(const uint16_t *)at
         : width == 4 ? *(const uint32_t *)at
                      : *(const uint64_t *)at;
}

LS_DEVICE ls_word ls_read_word(const char *at, int width) {
  return (ls_word)ls_read_bits(at, width) << (LS_CODE_BITS - 8 * width);
}

LS_DEVICE void ls_write_bits(char *at, uint64_t bits, int width) {
  if (width == 1) *(uint8_t *)at = (uint8_t)bits;
  if (width == 2) *(uint16_t *)at = (uint16_t)bits;
  if (width == 4) *(uint32_t *)at = (uint32_t)bits;
  if (width == 8) *(uint64_t *)at = bits;
}

LS_DEVICE ls_word ls_right_align(ls_word word, int width) {
  return word >> (LS_CODE_BITS - 8 * width);
}

#endif
