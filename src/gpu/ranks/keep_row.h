/* The passes of keep_top over a row. Each warp takes chunks in turn, and skips those whose group's
 * least code shows that they hold nothing of interest. */
#ifndef LS_GPU_RANKS_KEEP_ROW_H
#define LS_GPU_RANKS_KEEP_ROW_H

#include "gpu/ranks/chunk.h"
#include "gpu/ranks/keep_search.h"

/* ---- Shared memory ---- */

/* The sums of each half of a warp's bins. */
typedef struct __attribute__((aligned(LS_VECTOR_BYTES))) ls_warp_weights {
  uint64_t part[2];
} ls_warp_weights;

typedef struct ls_keep_mailbox {
  ls_warp_weights warp_weights[LS_LANES];
  ls_word least, greatest; /* of this block's codes */
  ls_search search;
  char *out;
  uint32_t first_chunk, chunks; /* of this block's slice */
  uint32_t listed;              /* how many keys asked for a place in the list */
} ls_keep_mailbox;

typedef char ls_keep_mailbox_fits[sizeof(ls_keep_mailbox) <= LS_KEEP_MAILBOX_BYTES ? 1 : -1];

LS_DEVICE uint32_t ls_bin_count(void) { return ls_threads() * LS_KEEP_BINS_PER_THREAD; }
LS_DEVICE uint32_t ls_list_room(void) { return ls_threads() * LS_KEEP_LISTED_PER_THREAD; }

LS_DEVICE ls_keep_mailbox *ls_mailbox(void) { return (ls_keep_mailbox *)ls_shared(); }
LS_DEVICE uint32_t *ls_lower_bins(void) {
  return (uint32_t *)((char *)ls_shared() + LS_KEEP_MAILBOX_BYTES);
}
LS_DEVICE uint32_t *ls_upper_bins(void) { return ls_lower_bins() + ls_bin_count(); }
LS_DEVICE ls_word *ls_minima(void) { return (ls_word *)(ls_upper_bins() + ls_bin_count()); }
LS_DEVICE ls_word *ls_listed_keys(void) { return ls_minima() + ls_threads(); }
LS_DEVICE uint32_t *ls_listed_positions(void) {
  return (uint32_t *)(ls_listed_keys() + ls_list_room());
}

/* Shared memory adds 64 bits only by a loop, so a bin has two halves. This gives what the upper one
 * is owed, which is mostly 0. */
LS_DEVICE uint32_t ls_add_to_lower(uint32_t *lower_bin, uint64_t mass) {
  return ls_upper(mass + ls_atomic_add(lower_bin, (uint32_t)mass));
}

/* ---- A block's part of a row ---- */

typedef struct ls_logits {
  const ls_keep_params *params;
  ls_chunked_row keys;
  int backwards; /* Passes take turns, so that each starts with what the cache still has. */
} ls_logits;

LS_DEVICE uint32_t ls_warps(void) { return ls_threads() / LS_LANES; }

LS_DEVICE uint32_t ls_chunk_of_turn(const ls_logits *logits, uint32_t turn) {
  return ls_mailbox()->first_chunk + (logits->backwards ? ls_mailbox()->chunks - 1 - turn : turn);
}

/* Whether a chunk may have keys that are not past a range. */
LS_DEVICE int ls_chunk_reaches(const ls_logits *logits, uint32_t chunk, ls_range range) {
  return !ls_is_past_range(range, ls_minima()[chunk >> logits->params->group_log],
                           chunk * LS_CHUNK);
}

LS_DEVICE int ls_chunk_meets(const ls_logits *logits, uint32_t chunk, ls_range range) {
  return chunk >= range.first / LS_CHUNK && ls_chunk_reaches(logits, chunk, range);
}

LS_DEVICE ls_word ls_code_of_logit(const ls_logits *logits, ls_word key) {
  return ls_encode(&logits->params->problem.codec, key);
}

/* The same in two steps. Only the second makes NaNs tie, and it keeps the order of codes. */
LS_DEVICE ls_word ls_encode_unclamped(const ls_logits *logits, ls_word key) {
  ls_codec codec = logits->params->problem.codec;
  codec.least = 0;
  codec.greatest = UINT64_MAX;
  return ls_encode(&codec, key);
}

LS_DEVICE ls_word ls_clamp_code(const ls_logits *logits, ls_word code) {
  const ls_codec *codec = &logits->params->problem.codec;
  return ls_min(ls_max(code, (ls_word)(codec->least >> (64 - LS_CODE_BITS))),
                (ls_word)(codec->greatest >> (64 - LS_CODE_BITS)));
}

/* One bit for each of this lane's keys that is inside the row. */
LS_DEVICE uint32_t ls_real_items(const ls_logits *logits, uint32_t chunk) {
  const int32_t rest = (int32_t)(logits->keys.length - ls_chunk_position(chunk));
  return (1u << ls_min32(((uint32_t)rest + LS_LANES - 1) / LS_LANES, LS_ITEMS)) - 1;
}

/* ---- The passes ---- */

/* Lowers each group's entry of the minima to its least code, and widens the block's range. */
LS_DEVICE void ls_find_minima(ls_logits *logits) {
  ls_word least_of_all = LS_LAST_WORD, greatest = 0;
  LS_ROLLED for (uint32_t base = 0; base < ls_mailbox()->chunks; base += ls_warps()) {
    const uint32_t turn = base + ls_thread() / LS_LANES, chunk = ls_chunk_of_turn(logits, turn);
    ls_word least = LS_LAST_WORD;
    if (turn < ls_mailbox()->chunks) {
      ls_word keys[LS_ITEMS];
      ls_load_chunk(&logits->keys, chunk, 2, keys);
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        const ls_word code = ls_encode_unclamped(logits, keys[i]);
        least = ls_min(least, code);
        greatest = ls_max(greatest, code);
      }
      least = ls_clamp_code(logits, least);
    }
    least = ls_least_word_of_32(least);
    least_of_all = ls_min(least_of_all, least);
    if (turn < ls_mailbox()->chunks && ls_thread() % LS_LANES == 0)
      ls_atomic_min_word(ls_minima() + (chunk >> logits->params->group_log), least);
  }
  greatest = ~ls_least_word_of_32(~greatest);
  if (ls_thread() % LS_LANES == 0) {
    ls_atomic_min_word(&ls_mailbox()->least, least_of_all);
    ls_atomic_max_word(&ls_mailbox()->greatest, ls_clamp_code(logits, greatest));
  }
  logits->backwards ^= 1;
}

LS_DEVICE void ls_count_row(ls_logits *logits, ls_range range, int shift) {
  LS_ROLLED for (uint32_t turn = ls_thread() / LS_LANES; turn < ls_mailbox()->chunks;
                 turn += ls_warps()) {
    const uint32_t chunk = ls_chunk_of_turn(logits, turn), position = ls_chunk_position(chunk);
    if (!ls_chunk_meets(logits, chunk, range)) continue;
    const uint32_t real = ls_real_items(logits, chunk);
    ls_word keys[LS_ITEMS];
    ls_load_chunk(&logits->keys, chunk, 2, keys);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const ls_word code = ls_code_of_logit(logits, keys[i]);
      if (real >> i & ls_in_range(range, code, position + i * LS_LANES))
        ls_atomic_add(
            ls_lower_bins() + ls_bin_in_range(range, shift, code, position + i * LS_LANES), 1);
    }
  }
  logits->backwards ^= 1;
}

/* `kind` is the peak's, as a constant. A logit outside the range adds nothing, to its lane's own
 * bin, which is quicker than a branch. */
LS_DEVICE void ls_weigh_chunk(int kind, const ls_logits *logits, ls_range range, int shift,
                              ls_peak peak, const ls_word *keys) {
  enum { BATCH = 4 };
  LS_UNROLL for (int first = 0; first < LS_ITEMS; first += BATCH) {
    uint32_t bins[BATCH], uppers[BATCH], any = 0;
    LS_UNROLL for (int i = 0; i < BATCH; i++) {
      const ls_word offset = ls_encode_unclamped(logits, keys[first + i]) - range.least;
      const int inside = offset <= range.greatest - range.least;
      const float gap = ls_gap_of_kind(kind, peak, ls_left_aligned(keys[first + i]));
      const uint64_t mass = ls_mass(inside ? gap : (float)LS_MASSLESS_GAP);
      bins[i] = inside ? (uint32_t)(offset >> shift) : ls_thread() % LS_LANES;
      any |= uppers[i] = ls_add_to_lower(ls_lower_bins() + bins[i], mass);
    }
    if (any) {
      LS_UNROLL for (int i = 0; i < BATCH; i++) {
        if (uppers[i]) ls_atomic_add(ls_upper_bins() + bins[i], uppers[i]);
      }
    }
  }
}

/* Puts NaNs, which no range with mass holds, for the keys past a range's last position or the
 * row's.
 */
LS_DEVICE void ls_hide_late_keys(const ls_logits *logits, uint32_t chunk, ls_range range,
                                 ls_word *keys) {
  const uint32_t position = ls_chunk_position(chunk), real = ls_real_items(logits, chunk);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (!(real >> i & 1) ||
        ls_is_past_range(range, ls_code_of_logit(logits, keys[i]), position + i * LS_LANES))
      keys[i] = LS_LAST_WORD << ls_unused_bits(logits->keys.width);
  }
}

/* The range has several codes, and the peak is finite. */
LS_DEVICE void ls_weigh_row(ls_logits *logits, ls_range range, int shift, ls_peak peak) {
  LS_ROLLED for (uint32_t turn = ls_thread() / LS_LANES; turn < ls_mailbox()->chunks;
                 turn += ls_warps()) {
    const uint32_t chunk = ls_chunk_of_turn(logits, turn);
    if (!ls_chunk_meets(logits, chunk, range)) continue;
    ls_word keys[LS_ITEMS];
    ls_load_chunk(&logits->keys, chunk, 2, keys);
    if ((chunk + 1) * LS_CHUNK - 1 > range.last) ls_hide_late_keys(logits, chunk, range, keys);
    if (LS_CODE_BITS == 64) {
      ls_weigh_chunk(LS_GAP_OF_DOUBLES, logits, range, shift, peak, keys);
    } else if (peak.kind == LS_GAP_OF_HALVES) {
      ls_weigh_chunk(LS_GAP_OF_HALVES, logits, range, shift, peak, keys);
    } else {
      ls_weigh_chunk(LS_GAP_OF_FLOATS, logits, range, shift, peak, keys);
    }
  }
  logits->backwards ^= 1;
}

/* Lists the keys for which `wanted` has a bit. */
LS_DEVICE void ls_list_keys(uint32_t wanted, uint32_t position, const ls_word *keys) {
  uint32_t at = ls_atomic_add(&ls_mailbox()->listed, ls_count_ones(wanted));
  if (at + ls_count_ones(wanted) > ls_list_room()) return;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (!(wanted >> i & 1)) continue;
    ls_listed_keys()[at] = keys[i];
    ls_listed_positions()[at++] = position + i * LS_LANES;
  }
}

LS_DEVICE ls_chunked_row ls_output_row(const ls_logits *logits) {
  const ls_chunked_row out = {ls_mailbox()->out, logits->params->problem.out.step,
                              logits->keys.length, logits->keys.width};
  return out;
}

/* If it `lists`, lists the keys in a range whose `first` is 0, as far as they fit. If it `writes`,
 * keeps every logit that is not past that range. */
LS_DEVICE void ls_filter_row(ls_logits *logits, ls_range range, int lists, int writes) {
  const ls_chunked_row out = ls_output_row(logits);
  const ls_word fill = (ls_word)logits->params->problem.fill << ls_unused_bits(out.width);
  LS_ROLLED for (uint32_t turn = ls_thread() / LS_LANES; turn < ls_mailbox()->chunks;
                 turn += ls_warps()) {
    const uint32_t chunk = ls_chunk_of_turn(logits, turn), position = ls_chunk_position(chunk);
    ls_word keys[LS_ITEMS];
    if (ls_chunk_reaches(logits, chunk, range)) {
      ls_load_chunk(&logits->keys, chunk, 2, keys);
      uint32_t inside = 0;
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        const ls_word code = ls_code_of_logit(logits, keys[i]);
        if (ls_is_past_range(range, code, position + i * LS_LANES)) {
          keys[i] = fill;
        } else if (code >= range.least) {
          inside |= 1u << i;
        }
      }
      inside &= lists ? ls_real_items(logits, chunk) : 0;
      if (inside) ls_list_keys(inside, position, keys);
    } else {
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) keys[i] = fill;
    }
    if (writes) ls_store_chunk(&out, chunk, keys);
  }
  logits->backwards ^= 1;
}

#endif
