/* The last kernel of a hybrid (after Stehle and Jacobsen, arXiv 1611.01137). Rows are in order by
 * their leading digits, and each group of keys that share those is sorted on chip.
 *
 * A block owns the groups that start in its share of the keys, and takes as many at a time as fit
 * in a window. If a group outgrows the window, or bins are so full that passes would be quicker,
 * the local sort gives up and the plain sort takes over. */
#include "gpu/radix/local_sort.h"

/* A block may compare so many pairs for each key of a window. Copies of one key may overdraw that,
 * by about what the passes would cost it, or by the least. */
enum { PAIRS_A_KEY = 64, SPARE_PAIRS_A_KEY = 32, LEAST_SPARE_PAIRS = 1 << 21 };

/* Stages a part of an operand from the aligned address before it, since that copies four times as
 * much at a time. Gives where its first item then is. */
LS_DEVICE const char *stage_part(const char *from, int64_t stride, int width, uint32_t count) {
  const uint32_t skew = stride == width && width >= 4 ? (uintptr_t)from % 16 : 0;
  char *staged = (char *)ls_chip()->staged;
  ls_stage_tile(from - skew, stride, width, count + (skew >> ls_log((uint32_t)width)), staged);
  return staged + skew;
}

LS_DEVICE void store_part(const char *staged, char *to, int64_t stride, int read, int written) {
  uint32_t place = ls_chip()->first + ls_here(ls_thread());
  to += place * stride;
  LS_UNROLL_4 for (; place < ls_chip()->end; place += LS_THREADS, to += LS_THREADS * stride) {
    ls_write_bits(to, ls_read_bits(staged + ls_chip()->origins[place] * read, read), written);
  }
}

/* The keys are staged already. */
LS_DEVICE void store_operands(const ls_radix_params *params, const char *staged) {
  const ls_radix_tile *tile = &ls_chip()->tile;
  LS_ROLLED for (int operand = LS_KEYS; operand < LS_TRANSFERS; operand++) {
    const ls_operand *output = &params->places[LS_OUTPUT][operand];
    const int read = ls_read_unit(params, LS_ODD_BUFFER, operand),
              written = ls_read_unit(params, LS_OUTPUT, operand);
    LS_ROLLED for (int offset = 0; offset < output->width; offset += written) {
      if (operand != LS_KEYS) {
        ls_sync_block();
        staged =
            stage_part(ls_element(params, LS_ODD_BUFFER, operand, tile->row, tile->first) + offset,
                       params->places[LS_ODD_BUFFER][operand].step, read, ls_chip()->end);
      }
      char *to = ls_element(params, LS_OUTPUT, operand, tile->row, tile->first) + offset;
      if (written > read) store_part(staged, to, output->step, 4, 8);
      LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
        if (ls_has_width(read, each) && ls_has_width(written, each))
          store_part(staged, to, output->step, each, each);
      }
    }
  }
}

/* Brings the window that a share starts with on chip. Gives where its keys are, and to thread 0 the
 * code before them: at the start of a segment, one of another group. */
LS_DEVICE const ls_word *open_window(const ls_radix_params *params, ls_share share,
                                     ls_word *before) {
  const ls_long_segment segment = ls_radix_segment(params, share.segment);
  const ls_radix_tile tile = {0, segment.row,
                              (uint32_t)ls_min64(segment.length - share.done, LS_TILE),
                              segment.start + share.done};
  const char *from = ls_element(params, LS_ODD_BUFFER, LS_KEYS, tile.row, tile.first);
  const ls_word key = ls_thread() ? 0 : ((const ls_word *)from)[share.done ? -1 : 0];
  ls_sync_block();
  if (!ls_thread()) {
    ls_chip()->share = share;
    ls_chip()->tile = tile;
    ls_chip()->doubter_count = 0;
    ls_chip()->pairs -= ls_min32(ls_chip()->pairs, PAIRS_A_KEY * LS_TILE);
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) ls_slots_from(ls_first_owned())[i] = 0;
  const char *keys = stage_part(from, LS_WORD_BYTES, LS_WORD_BYTES, tile.count);
  *before = ls_radix_code(params, key) ^ (share.done ? 0 : LS_LAST_WORD);
  return (const ls_word *)keys;
}

/* Returns how far the next window starts from this one, or 0 to give up. */
LS_DEVICE uint32_t sort_window(const ls_radix_params *params, ls_share share) {
  const ls_local_sort_state *chip = ls_chip();
  const int others_gave_up = !ls_thread() && ls_load_relaxed64(&params->summary->overflowed);
  ls_word before;
  const ls_word *keys = open_window(params, share, &before);

  uint32_t words[LS_ITEMS], spots[LS_ITEMS];
  const ls_groups groups = ls_find_groups(ls_read_window(params, keys, before, words));
  if (ls_sync_block_any(others_gave_up)) return 0;
  if (chip->first >= chip->end) return chip->last;
  const int inexact = ls_sync_block_any(ls_takes_part() && ls_count_bins(&groups, words, spots));
  ls_deal_words(words, spots);
  if (chip->pairs > chip->spare_pairs) return 0;
  ls_find_places(params, keys, inexact);
  ls_sync_block();
  store_operands(params, (const char *)keys);
  return chip->last;
}

LS_DEVICE ls_digits digits_under(uint32_t lead, uint32_t varying) {
  const int highest = ls_log(varying & ~lead), lowest = ls_lowest_bit(varying);
  const int unheld = (highest + 1 - lowest) * LS_DIGIT_BITS - LS_NEXT_BITS;
  const ls_digits digits = {LS_LAST_WORD << ls_lowest_bit(lead) * LS_DIGIT_BITS,
                            LS_CODE_BITS - (highest + 1) * LS_DIGIT_BITS,
                            1u << ls_min32(unheld, LS_ORIGIN_BITS + 1)};
  return digits;
}

enum { SHARED_BYTES = LS_LOCAL_SORT_SHARED_BYTES(LS_THREADS * LS_ITEMS, LS_CODE_BITS) };

LS_KERNEL(LS_NAME, LS_THREADS_THAT_FIT(SHARED_BYTES), ls_radix_params) {
  const ls_radix_params *params = LS_PARAMS;
  ls_grid_dependency_wait();
  const uint32_t lead = ls_lead_digits(params);
  if (!lead) return;
  ls_share share = ls_block_share(params, 1);
  if (!ls_thread()) {
    const uint64_t spare = (uint64_t)share.left * SPARE_PAIRS_A_KEY;
    ls_chip()->spare_pairs = ls_max32((uint32_t)ls_min64(spare, INT32_MAX), LEAST_SPARE_PAIRS);
    ls_chip()->digits = digits_under(lead, params->summary->varying);
    ls_chip()->pairs = 0;
  }

  while (share.left > 0) {
    const uint32_t advance = sort_window(params, share);
    if (!advance) {
      if (!ls_thread()) ls_store_relaxed64(&params->summary->overflowed, 1);
      return;
    }
    share = ls_chip()->share;
    ls_advance(params, &share, advance, ls_radix_segment(params, share.segment).length);
  }
}
