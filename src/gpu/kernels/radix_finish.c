/* The last step of a hybrid (after Stehle and Jacobsen, arXiv 1611.01137). Rows are in order by
 * their leading digits, and each group of keys that share those is sorted on chip.
 *
 * A block owns the groups that start in its share of the keys, and takes as many at a time as fit
 * in a window. A group gets one bin for each of its keys, spread evenly over the remaining bits, so
 * a key finds its place by looking at the few others in its bin. If a group outgrows the window,
 * the finish gives up and the plain sort takes over. */
#include "sweep.h"

enum { HALF = 1 << 16, NO_BIN = HALF - 1 };
enum { GLANCE = 4 }; /* slots that are compared whatever a bin holds; few hold more */

typedef struct window {
  int64_t begin;
  uint32_t row;
  int opens;      /* whether it is the first of its stretch */
  uint32_t count; /* keys loaded */
  uint32_t owned; /* groups that start before this are the block's */
} window;

typedef struct chip {
  ls_word codes[LS_TILE + GLANCE]; /* in order of bin; later each operand in turn */
  union {
    uint16_t group_starts[LS_TILE];
    uint32_t tags[LS_TILE + GLANCE]; /* for each code, its bin's first slot and its origin */
  };
  union {
    uint16_t bins[LS_TILE];
    uint32_t bin_pairs[LS_TILE / 2];
  };
  uint32_t sums[32];
} chip;

LS_DEVICE chip *on_chip(void) { return (chip *)ls_shared(); }

/* ---- Groups ---- */

/* Gives the code before this thread's first, if there is one. */
LS_DEVICE ls_word load_codes(const ls_radix_params *params, const window *own, ls_word *codes) {
  const uint32_t first = ls_first_origin();
  const ls_word *keys =
      (ls_word *)ls_element(params, LS_ODD_BUFFER, LS_KEYS, own->row, own->begin) + first;
  const int valid = (int)own->count - (int)first;
  const ls_word before = valid > 0 && (first || !own->opens) ? keys[-1] : 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) codes[i] = 32 * i < valid ? keys[32 * i] : 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) codes[i] = ls_radix_code(params, codes[i]);
  return ls_radix_code(params, before);
}

/* Lists where groups start, a row's end counting as a start, and gives how many do. Each item gets
 * the number of starts up to and with its own. */
LS_DEVICE uint32_t find_groups(const window *own, const ls_word *codes, ls_word before,
                               ls_word lead_bits, uint32_t *numbers) {
  const uint32_t first = ls_first_origin(), lane = first % 32, upto = (2u << lane) - 1;
  const int valid = (int)own->count - (int)first;
  uint32_t in_warp = 0, starters = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word previous = i                      ? ls_previous_code(codes, i)
                             : first || !own->opens ? before
                                                    : ~codes[0];
    const int starts = 32 * i < valid ? ((previous ^ codes[i]) & lead_bits) != 0 : 32 * i == valid;
    const uint32_t mask = ls_ballot_of_32(starts);
    numbers[i] = in_warp + ls_count_ones(mask & upto);
    in_warp += ls_count_ones(mask);
    starters |= (uint32_t)starts << i;
  }
  const ls_sums sums = ls_block_sums(lane == 31 ? in_warp : 0, on_chip()->sums);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    numbers[i] += sums.before;
    if (starters >> i & 1) on_chip()->group_starts[numbers[i] - 1] = (uint16_t)(first + 32 * i);
  }
  ls_sync_block();
  return sums.total;
}

/* ---- Bins ---- */

/* Turns each number into a bin and a rank in it, for the items of whole groups that the block owns.
 */
LS_DEVICE void count_bins(const window *own, const ls_word *codes, uint32_t groups, int spent_bits,
                          uint32_t *numbers) {
  chip *shared = on_chip();
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int whole = numbers[i] - 1 < groups - 1;
    const uint16_t *bounds = &shared->group_starts[whole ? numbers[i] - 1 : 0];
    const uint32_t fraction = (uint32_t)(codes[i] << spent_bits >> (LS_CODE_BITS - 32));
    const uint32_t bin = bounds[0] + ls_multiply_high(fraction, (uint32_t)bounds[1] - bounds[0]);
    numbers[i] = (uint32_t)NO_BIN * HALF;
    if (whole && bounds[0] < own->owned) {
      const uint32_t pair = ls_atomic_add(&shared->bin_pairs[bin / 2], 1u << bin % 2 * 16);
      numbers[i] = bin * HALF + (pair >> bin % 2 * 16) % HALF;
    }
  }
}

/* Turns the bins' counts into their starts, and gives the total. */
LS_DEVICE uint32_t scan_bins(void) {
  enum { PAIRS = LS_ITEMS / 2 };
  uint32_t *pairs = on_chip()->bin_pairs + ls_here(ls_thread()) * PAIRS, both = 0;
  LS_UNROLL for (int i = 0; i < PAIRS; i++) both += pairs[i];
  const ls_sums sums = ls_block_sums(both % HALF + both / HALF, on_chip()->sums);
  uint32_t start = sums.before;
  LS_UNROLL for (int i = 0; i < PAIRS; i++) {
    const uint32_t pair = pairs[i];
    pairs[i] = start * (HALF + 1) + pair * HALF;
    start += pair * (HALF + 1) / HALF;
  }
  ls_sync_block();
  return sums.total;
}

LS_DEVICE void scatter(const ls_word *codes, const uint32_t *ranks, uint32_t count) {
  chip *shared = on_chip();
  const uint32_t first = ls_first_origin();
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const int counted = ranks[i] / HALF != NO_BIN;
    const uint32_t start = shared->bins[counted ? ranks[i] / HALF : 0],
                   slot = start + ranks[i] % HALF;
    if (counted) {
      shared->codes[slot] = codes[i];
      shared->tags[slot] = start * HALF + first + 32 * i;
    }
  }
  if (ls_thread() < GLANCE) {
    shared->codes[count + ls_thread()] = LS_LAST_WORD;
    shared->tags[count + ls_thread()] = UINT32_MAX;
  }
  ls_sync_block();
}

/* Without `ties`, equal codes may come in any order. */
LS_DEVICE int comes_before(uint32_t other, uint32_t slot, int ties) {
  const chip *shared = on_chip();
  const ls_word its = shared->codes[other], code = shared->codes[slot];
  const uint32_t its_turn = ties ? shared->tags[other] : other,
                 turn = ties ? shared->tags[slot] : slot;
  if (LS_CODE_BITS == 32) return ((uint64_t)its << 32 | its_turn) < ((uint64_t)code << 32 | turn);
  return (its < code) | ((its == code) & (its_turn < turn));
}

/* The place of the code in a slot. A glance past its bin meets only greater codes. */
LS_DEVICE uint32_t find_place(uint32_t slot, int ties) {
  const uint32_t *tags = on_chip()->tags, start = tags[slot] / HALF;
  uint32_t place = start;
  LS_UNROLL for (int i = 0; i < GLANCE; i++) place += comes_before(start + i, slot, ties);
  LS_ROLLED for (uint32_t other = start + GLANCE; tags[other] / HALF == start; other++) {
    place += comes_before(other, slot, ties);
  }
  return place;
}

/* ---- Results ---- */

LS_DEVICE void store_keys_alone(const ls_radix_params *params, const window *own, uint32_t skipped,
                                uint32_t count) {
  char *to = ls_element(params, LS_OUTPUT, LS_KEYS, own->row, own->begin + skipped);
  const int64_t stride = params->places[LS_OUTPUT][LS_KEYS].step;
  LS_ROLLED for (uint32_t slot = ls_thread(); slot < count; slot += LS_THREADS) {
    *(ls_word *)(to + find_place(slot, 0) * stride) =
        ls_decode_bits(&params->codec, on_chip()->codes[slot]);
  }
}

LS_DEVICE void store_part(const uint32_t *moves, uint32_t count, const char *staged, char *to,
                          int64_t stride, int read, int written) {
  const int valid = (int)count - (int)ls_here(ls_thread());
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t move = ls_here(moves[i]);
    const uint64_t bits = ls_read_bits(staged + move % HALF * read, read);
    char *at =
        ls_global((char *)(uintptr_t)ls_here64((int64_t)(uintptr_t)(to + move / HALF * stride)));
    if (i * LS_THREADS < valid) ls_write_bits(at, bits, written);
  }
}

/* Stages a part of an operand from the aligned address before it, since that copies four times as
 * much a step. Gives where its first item then is. */
LS_DEVICE const char *stage_part(const char *from, int64_t step, int width, uint32_t count) {
  const uint32_t skew = step == width && width >= 4 ? (uintptr_t)from % 16 : 0;
  char *staged = (char *)on_chip()->codes;
  ls_sync_block();
  ls_stage(from - skew, step, width, count + (skew >> ls_log((uint32_t)width)), staged);
  return staged + skew;
}

LS_DEVICE void store_operands(const ls_radix_params *params, const window *own, uint32_t skipped,
                              uint32_t count) {
  uint32_t moves[LS_ITEMS]; /* a place and an origin */
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t slot = ls_here(ls_thread()) + i * LS_THREADS;
    moves[i] = slot < count ? find_place(slot, 1) * HALF + on_chip()->tags[slot] % HALF : 0;
  }
  LS_ROLLED for (int operand = LS_KEYS; operand < LS_TRANSFERS; operand++) {
    const ls_operand *output = &params->places[LS_OUTPUT][operand];
    const int read = ls_read_unit(params, LS_ODD_BUFFER, operand),
              written = ls_read_unit(params, LS_OUTPUT, operand);
    LS_ROLLED for (int offset = 0; offset < output->width; offset += written) {
      const char *staged =
          stage_part(ls_element(params, LS_ODD_BUFFER, operand, own->row, own->begin) + offset,
                     params->places[LS_ODD_BUFFER][operand].step, read, skipped + count);
      char *to = ls_element(params, LS_OUTPUT, operand, own->row, own->begin + skipped) + offset;
      if (written > read) store_part(moves, count, staged, to, output->step, 4, 8);
      LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
        if (each == read && each == written)
          store_part(moves, count, staged, to, output->step, each, each);
      }
    }
  }
}

/* ---- The whole ---- */

/* Returns how far the next window starts from this one, or 0 to give up. */
LS_DEVICE uint32_t finish_window(const ls_radix_params *params, const window *own,
                                 ls_word lead_bits, int spent_bits) {
  ls_word codes[LS_ITEMS];
  uint32_t numbers[LS_ITEMS];
  const int others_gave_up = !ls_thread() && ls_peek64(&params->survey->overflowed);
  const ls_word before = load_codes(params, own, codes);
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < LS_ITEMS / 2; i++) {
    on_chip()->bin_pairs[ls_thread() + i * LS_THREADS] = 0;
  }

  const uint32_t groups = find_groups(own, codes, before, lead_bits, numbers);
  if (!groups) return 0;
  const uint32_t skipped = on_chip()->group_starts[0],
                 advance = on_chip()->group_starts[groups - 1];
  count_bins(own, codes, groups, spent_bits, numbers);
  if (ls_sync_block_any(others_gave_up)) return 0;
  const uint32_t count = scan_bins();
  scatter(codes, numbers, count);
  if (LS_CODE_BITS == 32 || params->ties) {
    store_operands(params, own, skipped, count);
  } else {
    store_keys_alone(params, own, skipped, count);
  }
  return advance;
}

LS_KERNEL(LS_NAME, LS_RESIDENT_THREADS, ls_radix_params) {
  const ls_radix_params *params = LS_PARAMS;
  ls_follow_previous_kernel();
  const uint32_t lead = ls_lead_digits(params);
  if (!lead) return;
  const ls_word lead_bits = LS_LAST_WORD << ls_lowest_bit(lead) * LS_DIGIT_BITS;
  const int next_digit = 31 - ls_leading_zeros32(params->survey->varying & ~lead);
  const int spent_bits = LS_CODE_BITS - (next_digit + 1) * LS_DIGIT_BITS;

  for (ls_share share = ls_block_share(params, 1); share.left > 0;) {
    const ls_long_segment stretch = ls_stretch(params, share.stretch);
    const uint32_t count = (uint32_t)ls_min64(stretch.length - share.done, LS_TILE);
    const window own = {stretch.start + share.done, stretch.row, !share.done, count,
                        (uint32_t)ls_min64(share.left, HALF)};
    const uint32_t advance = finish_window(params, &own, lead_bits, spent_bits);
    if (!advance) {
      if (!ls_thread()) ls_post64(&params->survey->overflowed, 1);
      return;
    }
    ls_advance(params, &share, advance, ls_stretch(params, share.stretch).length);
  }
}
