/* The vector vocabulary of portable.h, in AVX2. */
#ifndef LS_CPU_ISA_AVX2_H
#define LS_CPU_ISA_AVX2_H

#include <immintrin.h>

#include "cpu/isa/word.h"

typedef __m256i vec;
enum { LANE_BITS = WORD_BITS == 32 ? 3 : 2, LANES = 1 << LANE_BITS };
enum { MAX_DEPTH = 4, ROW_DEPTH = 5 };

static uint8_t split_table[8 << LANES];

static void vec_prepare(void) { ls_fill_split_table(split_table, LANES, 8 / LANES); }

LS_INLINE vec vec_load(const word *from) { return _mm256_loadu_si256((const vec *)from); }
LS_INLINE void vec_store(word *to, vec v) { _mm256_storeu_si256((vec *)to, v); }
LS_INLINE int vec_count(unsigned mask) { return __builtin_popcount(mask); }

#if WORD_BITS == 32
LS_INLINE unsigned signs(vec v) { return (unsigned)_mm256_movemask_ps((__m256)v); }
LS_INLINE vec vec_fill(word x) { return _mm256_set1_epi32(x); }
LS_INLINE vec vec_min(vec a, vec b) { return _mm256_min_epi32(a, b); }
LS_INLINE vec vec_max(vec a, vec b) { return _mm256_max_epi32(a, b); }
LS_INLINE unsigned vec_greater(vec a, vec b) { return signs(_mm256_cmpgt_epi32(a, b)); }
LS_INLINE unsigned vec_equal(vec a, vec b) { return signs(_mm256_cmpeq_epi32(a, b)); }
#else
/* What turns each of a and b into the other, where they are out of order. */
LS_INLINE vec disorder(vec a, vec b) { return (a ^ b) & _mm256_cmpgt_epi64(a, b); }
LS_INLINE unsigned signs(vec v) { return (unsigned)_mm256_movemask_pd((__m256d)v); }
LS_INLINE vec vec_fill(word x) { return _mm256_set1_epi64x(x); }
LS_INLINE vec vec_min(vec a, vec b) { return a ^ disorder(a, b); }
LS_INLINE vec vec_max(vec a, vec b) { return b ^ disorder(a, b); }
LS_INLINE unsigned vec_greater(vec a, vec b) { return signs(_mm256_cmpgt_epi64(a, b)); }
LS_INLINE unsigned vec_equal(vec a, vec b) { return signs(_mm256_cmpeq_epi64(a, b)); }
#endif

LS_INLINE vec vec_other(vec a, vec b, vec least) { return (void)least, vec_max(a, b); }

LS_INLINE void vec_exchange(vec pair[2], int bit) {
  const vec a = pair[0], b = pair[1];
  switch (WORD_BITS << bit) {
    case 32:
      pair[0] = _mm256_blend_epi32(a, _mm256_slli_epi64(b, 32), 0xAA);
      pair[1] = _mm256_blend_epi32(_mm256_srli_epi64(a, 32), b, 0xAA);
      break;
    case 64:
      pair[0] = _mm256_unpacklo_epi64(a, b);
      pair[1] = _mm256_unpackhi_epi64(a, b);
      break;
    default:
      pair[0] = _mm256_permute2x128_si256(a, b, 0x20);
      pair[1] = _mm256_permute2x128_si256(a, b, 0x31);
  }
}

LS_INLINE void vec_store_split(vec v, unsigned mask, word *low, word *high) {
  const __m128i order = _mm_loadl_epi64((const __m128i *)(split_table + 8 * (size_t)mask));
  const vec split = _mm256_permutevar8x32_epi32(v, _mm256_cvtepu8_epi32(order));
  vec_store(low, split);
  vec_store(high - LANES, split);
}

#endif
