/* The vector vocabulary of portable.h, in little-endian AArch64 NEON. */
#ifndef LS_CPU_ISA_NEON_H
#define LS_CPU_ISA_NEON_H

#include <arm_neon.h>

#include "cpu/isa/word.h"

enum { LANE_BITS = WORD_BITS == 32 ? 2 : 1, LANES = 1 << LANE_BITS, MAX_DEPTH = 5, ROW_DEPTH = 5 };

static uint8_t split_table[16 << LANES];

static void vec_prepare(void) { ls_fill_split_table(split_table, LANES, 16 / LANES); }

#if WORD_BITS == 32
typedef int32x4_t vec;

LS_INLINE unsigned lane_bits(uint32x4_t set) { return vaddvq_u32(set & (uint32x4_t){1, 2, 4, 8}); }
LS_INLINE vec vec_load(const word *from) { return vld1q_s32(from); }
LS_INLINE void vec_store(word *to, vec v) { vst1q_s32(to, v); }
LS_INLINE vec vec_fill(word x) { return vdupq_n_s32(x); }
LS_INLINE vec vec_min(vec a, vec b) { return vminq_s32(a, b); }
LS_INLINE vec vec_max(vec a, vec b) { return vmaxq_s32(a, b); }
LS_INLINE unsigned vec_greater(vec a, vec b) { return lane_bits(vcgtq_s32(a, b)); }
LS_INLINE unsigned vec_equal(vec a, vec b) { return lane_bits(vceqq_s32(a, b)); }
#else
typedef int64x2_t vec;

LS_INLINE unsigned lane_bits(uint64x2_t set) { return vaddvq_u64(set & (uint64x2_t){1, 2}); }
LS_INLINE vec vec_load(const word *from) { return vld1q_s64(from); }
LS_INLINE void vec_store(word *to, vec v) { vst1q_s64(to, v); }
LS_INLINE vec vec_fill(word x) { return vdupq_n_s64(x); }
LS_INLINE vec vec_min(vec a, vec b) { return vbslq_s64(vcgtq_s64(a, b), b, a); }
LS_INLINE vec vec_max(vec a, vec b) { return vbslq_s64(vcgtq_s64(a, b), a, b); }
LS_INLINE unsigned vec_greater(vec a, vec b) { return lane_bits(vcgtq_s64(a, b)); }
LS_INLINE unsigned vec_equal(vec a, vec b) { return lane_bits(vceqq_s64(a, b)); }
#endif

/* A table of sixteen nibbles, which spares a trip back to the vector unit. */
LS_INLINE int vec_count(unsigned mask) { return (int)(0x4332322132212110U >> 4 * mask & 15); }

LS_INLINE vec vec_other(vec a, vec b, vec least) { return (void)least, vec_max(a, b); }

LS_INLINE void vec_exchange(vec pair[2], int bit) {
  const vec a = pair[0], b = pair[1];
  if (WORD_BITS << bit == 32) {
    pair[0] = (vec)vtrn1q_s32((int32x4_t)a, (int32x4_t)b);
    pair[1] = (vec)vtrn2q_s32((int32x4_t)a, (int32x4_t)b);
  } else {
    pair[0] = (vec)vtrn1q_s64((int64x2_t)a, (int64x2_t)b);
    pair[1] = (vec)vtrn2q_s64((int64x2_t)a, (int64x2_t)b);
  }
}

LS_INLINE void vec_store_split(vec v, unsigned mask, word *low, word *high) {
  const vec split = (vec)vqtbl1q_u8((uint8x16_t)v, vld1q_u8(split_table + 16 * (size_t)mask));
  vec_store(low, split);
  vec_store(high - LANES, split);
}

#endif
