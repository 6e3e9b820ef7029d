/* Turns each row's counts into the starts of its bins, and notes which digits vary and how many of
 * them a hybrid would have to partition by. Those are estimates: a wrong one costs only time. */
#include "gpu/radix/group_estimate.h"

/* The most keys that the counts may lead us to expect in one of the local sort's bins; the most
 * that the sample may, for each pass that the local sort spares; and the most copies of any one
 * key. */
enum { FULLEST_BIN = 4, MOST_COMPANY = 6, MOST_COPIES = 1024 };

/* 32 lanes scan one digit's counts, if there are any. Gives the largest of this lane's. */
LS_DEVICE uint64_t scan_counts(uint64_t *counts, uint64_t start) {
  enum { OWN = LS_BINS / LS_LANES };
  const uint32_t lane = ls_thread() % LS_LANES;
  uint64_t own[OWN], sum = 0, largest = 0;
  LS_UNROLL for (int i = 0; i < OWN; i++) {
    own[i] = counts ? counts[lane * OWN + i] : 0;
    sum += own[i];
    largest = ls_max64(largest, own[i]);
  }
  sum = ls_inclusive_scan64_of_32(sum);
  LS_UNROLL for (int i = OWN - 1; i >= 0; i--) {
    sum -= own[i];
    if (counts) counts[lane * OWN + i] = start + sum;
  }
  return largest;
}

LS_DEVICE int next_varying(const float *shares, int digit) {
  int next = digit - 1;
  while (next > 0 && shares[next] == 1) next--;
  return next;
}

/* Whether the local sort would spread a group over its bins, going by the digits under `digit`. */
LS_DEVICE int spreads(const float *shares, int digit, float group) {
  const int next = next_varying(shares, digit);
  const float in_value = group * shares[next],
              in_bin = next ? in_value * shares[next - 1] : in_value;
  return group <= FULLEST_BIN || (shares[next] * LS_BINS <= FULLEST_BIN && in_bin <= FULLEST_BIN);
}

/* A key too rare for the sample can still overfill a bin. Its copies lift one count of every digit,
 * which shows once that is three standard deviations above the mean. */
LS_DEVICE int may_have_heavy_key(const float *shares, float length) {
  float least = 1;
  LS_UNROLL for (int digit = 0; digit < LS_WORD_BYTES; digit++) least =
      shares[digit] < least ? shares[digit] : least;
  const float mean = length / LS_BINS, excess = least * length - mean - MOST_COPIES;
  return excess > 0 && excess * excess > 9 * mean;
}

/* The lowest digit that must lead, or 0. `shares` has the fullest bin of each, as part of the row.
 */
LS_DEVICE int lowest_lead(const ls_radix_params *params, const ls_long_segment *segment,
                          ls_radix_scan_state *state) {
  ls_word codes[LS_ITEMS] = {0};
  uint32_t *table = (uint32_t *)(state + 1);
  float group = (float)segment->length;
  int sampled = 0;
  if (may_have_heavy_key(state->shares, group)) return 0;
  LS_ROLLED for (int digit = LS_WORD_BYTES - 1; digit >= 2; digit--) {
    group *= state->shares[digit];
    if (group > (float)params->largest_group || !spreads(state->shares, digit, group)) continue;
    if (!sampled++) ls_draw_sample(params, segment, codes);
    /* First a group; it has a bin for each key, so keys that share that many more bits share one.
     */
    int under = digit * LS_DIGIT_BITS;
    LS_ROLLED for (int of_bin = 0; of_bin < 2; of_bin++) {
      const float company = ls_sampled_company(params, segment->length, codes,
                                               LS_LAST_WORD << under, table, state->sums);
      if (company >
          (float)(of_bin ? (uint32_t)(MOST_COMPANY * (digit - 1)) : params->largest_group))
        break;
      if (of_bin) return digit;
      under = (next_varying(state->shares, digit) + 1) * LS_DIGIT_BITS - 1 -
              ls_log((uint32_t)company | 1);
      under = under > 0 ? under : 0;
    }
  }
  return 0;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_radix_params) {
  const ls_radix_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  ls_radix_scan_state *state = (ls_radix_scan_state *)ls_shared();
  ls_key_summary *summary = params->summary;
  const int digit = LS_WORD_BYTES - 1 - (int)(ls_thread() / LS_LANES);
  const int real = digit >= LS_WORD_BYTES - ls_radix_key_width(params);
  for (uint32_t number = ls_block(); number < ls_radix_segments(params); number += ls_blocks()) {
    const ls_long_segment segment = ls_radix_segment(params, number);
    const uint64_t length = (uint64_t)segment.length;
    const uint64_t largest = scan_counts(real ? ls_segment_counts(params, number, digit) : NULL,
                                         (uint64_t)segment.start);
    const uint32_t constant = ls_sum_of_32(largest == length);
    /* Only a constant digit may have a share of 1, though the quotient can round to that. */
    const uint32_t share =
        ~ls_least_of_32(~(uint32_t)((float)largest / (float)length * (0x1p30f - 64)));
    if (real && ls_thread() % LS_LANES == 0) {
      if (!constant) ls_atomic_or(&summary->varying, 1u << digit);
      state->shares[digit] = constant ? 1 : (float)share * 0x1p-30f;
    }
    if (!params->lead_passes || !summary->falls || !summary->rises) continue;
    ls_sync_block();
    const int lowest = lowest_lead(params, &segment, state);
    if (!ls_thread()) ls_atomic_or(&summary->leading, UINT32_MAX << lowest);
    ls_sync_block();
  }
}
