/* Sorts the segments of up to LS_ITEMS keys, a segment a lane, with the smallest network that the
 * warp's longest allows. 32 lanes lay their segments end to end in shared memory, and go through
 * those items together, so both reads and writes are coalesced.
 *
 * As in tile/packed_sort.h, the network sorts words that hold a position under the leading bits of
 * a code, and outputs are gathered through the order. Here a lane repairs its own segment, by
 * insertion. */
#include <lanesort/detail/bitonic.h>

#include "gpu/common/scan.h"
#include "gpu/segmented/params.h"

enum { POSITIONS = LS_ITEMS, STEPS = 4 };
static_assert(LS_ITEMS == LS_SHORT, "the planner sizes shared memory by LS_SHORT");
static_assert(LS_PADDED_LANES * LS_ITEMS * POSITIONS <= UINT16_MAX, "an origin has 16 bits");

typedef struct batch {
  ls_segment segment;
  uint32_t length, first, total; /* this lane's items, where they start, and all lanes' */
  int scattered;                 /* Whether the segments lie apart in memory. If so, lane n has */
  uint32_t marks;  /* a bit for each segment that starts among items 32n to 32n + 31, */
  uint32_t member; /* and the lane of the nth that is not empty. Else all have that of the first. */
  char *slots;
  uint16_t *origins; /* for each item of the result, the slot that it came from over its position */
} batch;

LS_DEVICE uint32_t slot_of(uint32_t item) { return item + item / LS_BANKS; }

/* ---- Moving ---- */

typedef enum action { LOAD, STORE, STORE_INDEX } action;

/* Where item 0 would lie if all were of one segment, and the index that it would have. */
typedef struct anchor {
  const char *at;
  int64_t index;
} anchor;

LS_DEVICE anchor anchor_of_lane(anchor own, uint32_t lane, action what) {
  const anchor other = {
      (const char *)(uintptr_t)ls_shuffle64_in_32((uintptr_t)own.at, lane),
      what == STORE_INDEX ? (int64_t)ls_shuffle64_in_32((uint64_t)own.index, lane) : 0};
  return other;
}

/* Moves `item`, and those that follow it 32 apart. Their anchors have moved on to them. */
LS_DEVICE void take_steps(const ls_segment_params *params, const batch *own, action what,
                          uint32_t item, const anchor *anchors, int width) {
  const int slot_bytes = width > LS_WORD_BYTES ? width : LS_WORD_BYTES,
            left = (int)(own->total - item);
  char *slots = own->slots + (what == LOAD ? slot_of(item) * slot_bytes : 0);
  uint64_t bits[STEPS];
  LS_UNROLL for (int i = 0; i < STEPS && what != LOAD; i++) {
    const uint32_t origin = LS_LANES * i < left ? (own->origins + item)[LS_LANES * i] : 0,
                   slot = origin / POSITIONS;
    if (what == STORE) {
      bits[i] = ls_read_bits(slots + slot * slot_bytes, slot_bytes) >> 8 * (slot_bytes - width);
    } else {
      bits[i] = params->problem.segments.relative_indices
                    ? origin % POSITIONS
                    : anchors[i].index + (slot - slot / LS_PADDED_LANES);
    }
  }
  LS_UNROLL for (int i = 0; i < STEPS; i++) {
    char *at = ls_global_here(anchors[i].at);
    if (what != LOAD) {
      if (LS_LANES * i < left) ls_write_bits(at, bits[i], width);
    } else if (width == slot_bytes) {
      ls_copy_async_if(LS_LANES * i < left, slots + LS_PADDED_LANES * i * width, at, width);
    } else {
      bits[i] = LS_LANES * i < left ? ls_read_word(at, width) : 0;
    }
  }
  LS_UNROLL for (int i = 0; i < STEPS && what == LOAD && width < slot_bytes; i++) {
    if (LS_LANES * i < left) ((ls_word *)slots)[LS_PADDED_LANES * i] = (ls_word)bits[i];
  }
}

/* Where segments are scattered, an item finds its own by counting the marks up to it. */
LS_DEVICE void move_items(const ls_segment_params *params, const batch *own, action what,
                          const char *base, int64_t stride, int width) {
  const uint32_t lane = ls_here(ls_thread()) % LS_LANES;
  const anchor of_segment = {base, own->segment.start - own->first};
  anchor listed = anchor_of_lane(of_segment, own->member, what), anchors[STEPS];
  if (!own->scattered) {
    listed.at += lane * stride;
    LS_ROLLED for (uint32_t item = lane; item < own->total; item += LS_LANES * STEPS) {
      LS_UNROLL for (int i = 0; i < STEPS; i++, listed.at += LS_LANES * stride) anchors[i] = listed;
      take_steps(params, own, what, item, anchors, width);
    }
    return;
  }
  uint32_t latest = UINT32_MAX;
  int64_t offset = lane * stride;
  LS_ROLLED for (uint32_t step = 0; ls_ballot(step * LS_LANES < own->total); step += STEPS) {
    LS_UNROLL for (int i = 0; i < STEPS; i++, offset += LS_LANES * stride) {
      const uint32_t marks = ls_shuffle_in_32(own->marks, step + i);
      const uint32_t number = latest + ls_count_ones(marks << (LS_LANES - 1 - lane));
      anchors[i] = anchor_of_lane(listed, number % LS_LANES, what);
      anchors[i].at += offset;
      latest += ls_count_ones(marks);
    }
    take_steps(params, own, what, step * LS_LANES + lane, anchors, width);
  }
}

LS_DEVICE const char *element(const ls_segment_params *params, const batch *own,
                              const ls_operand *operand, int64_t after) {
  const char *row = params->problem.segments.offsets.width
                        ? operand->data
                        : ls_row_start(&params->problem.sort.rows, operand, own->segment.row);
  return row + (own->segment.start + after) * operand->step;
}

/* Moves `width` bytes at `offset` of each element. */
LS_DEVICE void move(const ls_segment_params *params, const batch *own, action what,
                    const ls_operand *operand, int offset, int width, int widest) {
  if (!operand->width) return;
  const char *base = element(params, own, operand, -(int64_t)own->first) + offset;
  if (width == 4) {
    move_items(params, own, what, base, operand->step, 4);
  } else if (widest == 8 && (width == 8 || what == STORE_INDEX)) {
    move_items(params, own, what, base, operand->step, 8);
  } else if (width == 2) {
    move_items(params, own, what, base, operand->step, 2);
  } else {
    move_items(params, own, what, base, operand->step, 1);
  }
  if (what == LOAD) ls_copy_wait();
  ls_sync_warp();
}

/* ---- Ordering ---- */

LS_DEVICE ls_word code_in(const ls_segment_params *params, const batch *own, uint32_t slot) {
  const ls_sort_problem *sort = &params->problem.sort;
  return ls_sort_code(&sort->codec, sort->ignored, ((const ls_word *)own->slots)[slot]);
}

typedef struct range {
  ls_word least;
  int unused; /* leading bits, once the least is subtracted */
  int exact;  /* whether a word has room for all the bits that vary */
} range;

LS_DEVICE range find_range(const ls_segment_params *params, const batch *own) {
  ls_word least = LS_LAST_WORD, greatest = 0;
  LS_ROLLED for (uint32_t item = ls_thread() % LS_LANES; item < own->total; item += 64) {
    const ls_word a = code_in(params, own, slot_of(item));
    const ls_word b =
        code_in(params, own, slot_of(item + LS_LANES < own->total ? item + LS_LANES : item));
    least = ls_min(least, ls_min(a, b));
    greatest = ls_max(greatest, ls_max(a, b));
  }
  least = ls_least_word_of_32(least);
  const int unused = ls_leading_zeros((~ls_least_word_of_32(~greatest) - least) | 1);
  const range found = {least, unused,
                       ls_sorted_key_bits(&params->problem.sort) - unused < 32 - LS_SHORT_CLASS};
  return found;
}

/* Returns whether two keys share their word's bits. Padding has the top bit, and shares none. */
LS_DEVICE int run_network(const ls_segment_params *params, const batch *own, range codes,
                          int size) {
  uint32_t words[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < size; i++) {
    const ls_word code = code_in(params, own, slot_of(own->first + i));
    const uint32_t leading =
        (uint32_t)((code - codes.least) << codes.unused >> (LS_CODE_BITS - 32));
    words[i] = ((uint32_t)i < own->length ? leading / 2 / POSITIONS
                                          : UINT32_MAX / POSITIONS - LS_ITEMS + i) *
                   POSITIONS +
               i;
  }
  ls_sort_own_words(words, size);
  const uint32_t length = ls_here(own->length), first = ls_here(own->first);
  uint16_t *origins = own->origins + first;
  uint32_t nearest = UINT32_MAX;
  LS_UNROLL for (int i = 0; i < size; i++) {
    const uint32_t position = words[i] % POSITIONS;
    if (i) nearest = ls_min32(nearest, words[i - 1] ^ words[i]);
    const uint32_t origin = ls_here(slot_of(first + position) * POSITIONS + position);
    if ((uint32_t)i < length) origins[i] = (uint16_t)origin;
  }
  return nearest < POSITIONS;
}

LS_DEVICE void repair(const ls_segment_params *params, const batch *own) {
  uint16_t *origins = own->origins + own->first;
  LS_ROLLED for (uint32_t next = 1; next < own->length; next++) {
    const uint16_t origin = origins[next];
    const ls_word code = code_in(params, own, origin / POSITIONS);
    uint32_t place = next;
    LS_ROLLED for (; place && code_in(params, own, origins[place - 1] / POSITIONS) > code;
                   place--) {
      origins[place] = origins[place - 1];
    }
    origins[place] = origin;
  }
}

LS_DEVICE void find_origins(const ls_segment_params *params, const batch *own) {
  const range codes = find_range(params, own);
  const uint32_t longest = ~ls_least_of_32(~own->length);
  const int shared = longest <= 4    ? run_network(params, own, codes, 4)
                     : longest <= 8  ? run_network(params, own, codes, 8)
                     : longest <= 16 ? run_network(params, own, codes, 16)
                                     : run_network(params, own, codes, LS_ITEMS);
  if (shared && !codes.exact) repair(params, own);
  ls_sync_warp();
}

/* ---- The whole ---- */

/* It borrows the memory of the origins. */
LS_DEVICE void list_members(const ls_segment_params *params, batch *own) {
  const uint32_t lane = ls_thread() % LS_LANES, members = ls_ballot_of_32(own->length != 0);
  const int parts = own->segment.length > LS_ITEMS && own->first && own->first < own->total;
  own->scattered = ls_ballot(parts) || !params->problem.segments.offsets.width;
  own->marks = 0;
  own->member = members ? ls_lowest_bit(members) : 0;
  if (!own->scattered) return;
  uint32_t *marks = (uint32_t *)own->origins, *lanes = marks + LS_LANES;
  marks[lane] = 0;
  lanes[lane] = own->member;
  ls_sync_warp();
  if (own->length) {
    ls_atomic_or(&marks[own->first / LS_LANES], 1u << own->first % LS_LANES);
    lanes[ls_count_ones(members & ((1u << lane) - 1))] = lane;
  }
  ls_sync_warp();
  own->marks = marks[lane];
  own->member = lanes[lane];
}

LS_DEVICE batch gather_batch(const ls_segment_params *params, int64_t number) {
  const ls_segments *all = &params->problem.segments;
  const ls_sort_problem *sort = &params->problem.sort;
  const ls_segment none = {0, 0, LS_ITEMS + 1};
  batch own;
  own.segment = number < all->count ? ls_segment_at(&sort->rows, all, number) : none;
  own.length = own.segment.length <= LS_ITEMS ? (uint32_t)own.segment.length : 0;
  own.first = ls_inclusive_scan_of_32(own.length) - own.length;
  own.total = ls_sum_of_32(own.length);
  own.origins =
      (uint16_t *)((char *)ls_shared() + ls_here(ls_thread() / LS_LANES * params->warp_bytes));
  own.slots = (char *)(own.origins + LS_LANES * LS_ITEMS);
  if (own.length && sort->values.width)
    ls_prefetch(element(params, &own, &sort->values, own.length - 1));
  return own;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_segment_params) {
  const ls_segment_params *params = LS_PARAMS;
  const ls_sort_problem *sort = &params->problem.sort;
  ls_grid_dependency_wait();
  if (params->bin_counts->bad) return;
  const uint32_t longest_idle = !ls_copies_through(sort); /* One item is sorted where it lies. */
  int64_t number = (int64_t)ls_block() * ls_threads() + ls_thread();
  for (; ls_ballot(number < params->problem.segments.count);
       number += (int64_t)ls_blocks() * ls_threads()) {
    batch own = gather_batch(params, number);
    if (!ls_ballot(own.length > longest_idle)) continue;
    list_members(params, &own);
    move(params, &own, LOAD, &sort->keys, 0, sort->keys.width, LS_WORD_BYTES);
    find_origins(params, &own);
    move(params, &own, STORE, &sort->keys_out, 0, sort->keys.width, LS_WORD_BYTES);
    move(params, &own, STORE_INDEX, &sort->indices_out, 0, sort->indices_out.width, 8);
    LS_ROLLED for (int offset = 0; offset < sort->values.width; offset += params->value_unit) {
      move(params, &own, LOAD, &sort->values, offset, params->value_unit, 8);
      move(params, &own, STORE, &sort->values_out, offset, params->value_unit, 8);
    }
  }
}
