/* What the planner of selection by a sampled bracket and its kernels agree on. */
#ifndef LS_GPU_BRACKET_PARAMS_H
#define LS_GPU_BRACKET_PARAMS_H

#include "gpu/distribution/params.h"

/* A block's threads are a power of two. These are the shares of each. */
enum {
  LS_OWN_SAMPLES = 4,
  LS_OWN_CANDIDATES = 12, /* an odd multiple of 4, so that neighbours meet no bank twice */
  LS_OWN_BINS = 4,        /* of a radix select, in 32 bits each */
  LS_OWN_TAIL_BINS = 12   /* in 16 bits each, and in the same place */
};

/* The items a thread of the sort for few rows. */
enum { LS_LIGHT_ITEMS = 4 };

/* Keys are read in aligned quads, so many of which make a thread's share of a span. */
enum { LS_QUAD = 4 };
#define LS_OWN_QUADS(code_bits) (128 / (code_bits))

/* A thread's share of a tile, which is a word of marks. */
enum { LS_MARKED_KEYS = 32 };

/* Shared memory holds a mailbox, the bins, and the candidates' keys. The sort takes that space
 * over, so their positions lie past its needs too. */
enum { LS_BRACKET_MAILBOX_BYTES = 1024 };

LS_INLINE uint32_t ls_candidate_keys_offset(uint32_t threads) {
  return LS_BRACKET_MAILBOX_BYTES + threads * LS_OWN_TAIL_BINS * 2;
}

typedef struct ls_bracket_params {
  int64_t first_block;
  uint32_t length, first, count;
  int32_t sorts, relative_indices;
  uint32_t spare;   /* The sort may be given this many candidates more than are wanted. */
  uint32_t run_log; /* Samples come in runs of 1 << this many neighbours, */
  uint32_t stratum; /* one from each such part, in 2^-32, of a window. */
  float sigmas;
  int32_t tries_tail;
  uint32_t positions_offset;
  uint32_t blocks_per_row; /* of mark.c */
  uint32_t row_mark_words;
  uint32_t *marks; /* a bit a key, or NULL where a row has one block */
  uint64_t padding;
  ls_compact_operand keys, starts, lengths, keys_out, indices_out;
  ls_pass pass; /* with no operands */
} ls_bracket_params;

/* To within 4%, by halving the exponent. */
LS_INLINE float ls_rough_root(float x) {
  union {
    float number;
    uint32_t bits;
  } both = {x};
  both.bits = both.bits / 2 + 0x1fbb4f2e;
  return both.number;
}

/* How far from its mean the number of samples in a `share` of the keys may be. It is binomial, and
 * the second term covers the skew of a small mean. */
LS_INLINE float ls_sample_margin(float share, float samples, float sigmas) {
  return sigmas * (ls_rough_root(samples * share * (share < 1 ? 1 - share : 0)) + 1);
}

#endif
