/* The softmax mass of a logit, as an integer: about 2^40 exp(-gap), where its gap is how far it
 * lies under the first of its row. Integers add up alike in any order, so every device cuts a row
 * at the same place. docs/ranks.md bounds the error. */
#ifndef LS_RANKS_MASS_H
#define LS_RANKS_MASS_H

#include "ranks/number.h"
#include "ranks/problems.h"

enum {
  LS_MASS_BITS = 40,
  LS_MASSLESS_GAP = 29,                    /* From here on, mass rounds to 0. */
  LS_MAX_MASSES = 1 << (63 - LS_MASS_BITS) /* So many add up without overflow. */
};

/* How a row's gaps are found. bf16 is a float once it is left-aligned. If the first logit is a NaN
 * or an infinity, those that tie with it have a gap of 0, and all others an infinite one. */
enum { LS_GAP_OF_FLOATS, LS_GAP_OF_HALVES, LS_GAP_OF_DOUBLES, LS_GAP_OF_TIES };

/* The first logit of a row under the codec without ties, so that no gap is -0. All keys here are
 * left-aligned in 64 bits. */
typedef struct ls_peak {
  uint64_t key;
  uint64_t ties_above; /* Keys that are greater than this without their sign bit tie with it. */
  int32_t kind;
} ls_peak;

LS_INLINE ls_peak ls_make_peak(const ls_keep_problem *problem, uint64_t key) {
  const ls_key_format format = problem->format;
  const uint64_t infinity = format.largest_number << (65 - format.bits);
  const int nans_tie = key << 1 > infinity && problem->codec.zero_gap;
  const ls_peak peak = {key, nans_tie ? infinity : UINT64_MAX,
                        key << 1 >= infinity             ? LS_GAP_OF_TIES
                        : format.bits == 64              ? LS_GAP_OF_DOUBLES
                        : ls_fraction_bits(format) == 10 ? LS_GAP_OF_HALVES
                                                         : LS_GAP_OF_FLOATS};
  return peak;
}

LS_INLINE float ls_half_to_float(uint32_t half) {
  const uint32_t fields = (uint32_t)((int32_t)half >> 3) & 0x8fffffff;
  return ls_product32(ls_as_float(half << 1 >= 0xf8000000 ? fields | LS_INFINITY32 : fields),
                      0x1p112f);
}

/* `kind` is the peak's, and should be a constant. A NaN that comes later has a gap of NaN. */
LS_INLINE float ls_gap_of_kind(int kind, ls_peak peak, uint64_t key) {
  if (kind == LS_GAP_OF_FLOATS) return ls_as_float(ls_upper(peak.key)) - ls_as_float(ls_upper(key));
  if (kind == LS_GAP_OF_HALVES)
    return ls_half_to_float(ls_upper(peak.key)) - ls_half_to_float(ls_upper(key));
  if (kind == LS_GAP_OF_DOUBLES) return (float)(ls_as_double(peak.key) - ls_as_double(key));
  return ls_as_float(key == peak.key || key << 1 > peak.ties_above ? 0 : LS_INFINITY32);
}

/* A float whose whole part is the mass. The exponent is split into a whole number and a rest of at
 * most a half, for which a minimax polynomial gives the power of two within 10^-7. */
LS_INLINE float ls_mass_and_fraction(float gap) {
  /* Compared as bits, so that NaNs are clamped too and host compilers vectorize it. */
  const float clamped =
      ls_as_float(ls_min32(ls_bits_of_float(gap), ls_bits_of_float((float)LS_MASSLESS_GAP)));
  const float octaves = ls_product32(clamped, 0x1.715476p0f), whole = octaves + 0x1p23f;
  const float rest = (whole - 0x1p23f) - octaves;
  float power = ls_product32(0x1.5bba14p-10f, rest) + 0x1.3cea88p-7f;
  power = ls_product32(power, rest) + 0x1.c6b752p-5f;
  power = ls_product32(power, rest) + 0x1.ebf9bcp-3f;
  power = ls_product32(power, rest) + 0x1.62e42ap-1f;
  power = ls_product32(power, rest) + 1;
  return ls_as_float(ls_bits_of_float(power) + ((LS_MASS_BITS - ls_bits_of_float(whole)) << 23)) +
         0.5f;
}

LS_INLINE uint64_t ls_mass(float gap) { return (uint64_t)(int64_t)ls_mass_and_fraction(gap); }

/* What a row keeps: its first k logits, from 1 to all, and of those a share p, if that is under 1.
 */
typedef struct ls_cutoff {
  int64_t k;
  double p;
} ls_cutoff;

LS_INLINE ls_cutoff ls_cutoff_of_row(const ls_keep_problem *problem, int64_t row) {
  const ls_rows *rows = &problem->rows;
  const ls_operand *row_k = &problem->row_k, *row_p = &problem->row_p;
  const int64_t k =
      row_k->width ? ls_read_integer(ls_row_start(rows, row_k, row), row_k->width) : problem->k;
  const double p =
      row_p->width ? ls_read_real(ls_row_start(rows, row_p, row), row_p->width) : problem->p;
  const ls_cutoff cutoff = {k > 0 && k < rows->length ? k : rows->length, p < 0   ? 0
                                                                          : p < 1 ? p
                                                                                  : 1};
  return cutoff;
}

/* A logit is kept if those before it have at most this mass, which is the greatest integer under
 * p x total, or 0. */
LS_INLINE uint64_t ls_mass_allowed(double p, uint64_t total) {
  const double needed = ls_product64(p, (double)total);
  const uint64_t whole = (uint64_t)needed;
  return ls_min64(whole - (whole && (double)whole == needed), total - 1);
}

#endif
