/* The vector vocabulary of portable.h, in AVX-512. */
#ifndef LS_CPU_ISA_AVX512_H
#define LS_CPU_ISA_AVX512_H

#ifdef LS_SIMDE /* a test build, for CPUs that lack these instructions */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#ifndef _mm512_shuffle_epi32 /* SIMDe 0.7 has only the shuffle of floats */
#define _mm512_shuffle_epi32(v, order) \
  _mm512_castps_si512(simde_mm512_shuffle_ps(_mm512_castsi512_ps(v), _mm512_castsi512_ps(v), order))
#endif
#else
#include <immintrin.h>
#endif

#include "cpu/isa/word.h"

typedef __m512i vec;
enum { LANE_BITS = WORD_BITS == 32 ? 4 : 3, LANES = 1 << LANE_BITS };
enum { MAX_DEPTH = WORD_BITS == 32 ? 4 : 5, ROW_DEPTH = 5 };

LS_INLINE vec vec_load(const word *from) { return _mm512_loadu_si512(from); }
LS_INLINE void vec_store(word *to, vec v) { _mm512_storeu_si512(to, v); }
LS_INLINE int vec_count(unsigned mask) { return __builtin_popcount(mask); }

#if WORD_BITS == 32
static void vec_prepare(void) {}

LS_INLINE vec vec_fill(word x) { return _mm512_set1_epi32(x); }
LS_INLINE vec vec_min(vec a, vec b) { return _mm512_min_epi32(a, b); }
LS_INLINE vec vec_max(vec a, vec b) { return _mm512_max_epi32(a, b); }
LS_INLINE unsigned vec_greater(vec a, vec b) { return _mm512_cmpgt_epi32_mask(a, b); }
LS_INLINE unsigned vec_equal(vec a, vec b) { return _mm512_cmpeq_epi32_mask(a, b); }

/* Sixteen lanes are too many for a table. Compressing straight to memory is very slow on AMD, so
 * the high lanes are compressed in a register and reversed, which puts them at its end. There a
 * compress that zeroes the other lanes also waits for its register's last value, so none does. */
LS_INLINE void vec_store_split(vec v, unsigned mask, word *low, word *high) {
  const vec reverse = _mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const vec highs = _mm512_permutexvar_epi32(reverse, _mm512_mask_compress_epi32(v, mask, v));
  const vec split = _mm512_mask_compress_epi32(highs, (uint16_t)~mask, v);
  vec_store(low, split);
  vec_store(high - LANES, split);
}
#else
static uint8_t split_table[8 << LANES];

static void vec_prepare(void) { ls_fill_split_table(split_table, LANES, 1); }

LS_INLINE vec vec_fill(word x) { return _mm512_set1_epi64(x); }
LS_INLINE vec vec_min(vec a, vec b) { return _mm512_min_epi64(a, b); }
LS_INLINE vec vec_max(vec a, vec b) { return _mm512_max_epi64(a, b); }
LS_INLINE unsigned vec_greater(vec a, vec b) { return _mm512_cmpgt_epi64_mask(a, b); }
LS_INLINE unsigned vec_equal(vec a, vec b) { return _mm512_cmpeq_epi64_mask(a, b); }

/* Shifts spread the table's bytes over the lanes; the permutation ignores the bits above them. */
LS_INLINE void vec_store_split(vec v, unsigned mask, word *low, word *high) {
  word order;
  __builtin_memcpy(&order, split_table + 8 * (size_t)mask, 8);
  const vec shifts = _mm512_set_epi64(56, 48, 40, 32, 24, 16, 8, 0);
  const vec split = _mm512_permutexvar_epi64(_mm512_srlv_epi64(vec_fill(order), shifts), v);
  vec_store(low, split);
  vec_store(high - LANES, split);
}
#endif

/* Intel's processors have one port for minima and maxima of this width, and two for logic. */
LS_INLINE vec vec_other(vec a, vec b, vec least) {
  return _mm512_ternarylogic_epi64(a, b, least, 0x96);
}

LS_INLINE void vec_exchange(vec pair[2], int bit) {
  const vec a = pair[0], b = pair[1];
  switch (WORD_BITS << bit) {
    case 32:
      pair[0] = _mm512_mask_mov_epi32(a, 0xAAAA, _mm512_shuffle_epi32(b, 0xB1));
      pair[1] = _mm512_mask_mov_epi32(b, 0x5555, _mm512_shuffle_epi32(a, 0xB1));
      break;
    case 64:
      pair[0] = _mm512_unpacklo_epi64(a, b);
      pair[1] = _mm512_unpackhi_epi64(a, b);
      break;
    case 128:
      pair[0] = _mm512_permutex2var_epi64(a, _mm512_set_epi64(13, 12, 5, 4, 9, 8, 1, 0), b);
      pair[1] = _mm512_permutex2var_epi64(a, _mm512_set_epi64(15, 14, 7, 6, 11, 10, 3, 2), b);
      break;
    default:
      pair[0] = _mm512_permutex2var_epi64(a, _mm512_set_epi64(11, 10, 9, 8, 3, 2, 1, 0), b);
      pair[1] = _mm512_permutex2var_epi64(a, _mm512_set_epi64(15, 14, 13, 12, 7, 6, 5, 4), b);
  }
}

#endif
