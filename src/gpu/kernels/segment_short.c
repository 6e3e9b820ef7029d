/* Sorts the segments of up to LS_SHORT keys, many to a warp. 32 lanes take 32 segments at a time
 * and lay the short ones end to end, an item a lane, so neighbouring segments are read coalesced.
 * An item's place is the count of those in its segment that come before it, which for the shortest
 * costs far less than a network. */
#include "collective.h"
#include "segment_params.h"

enum { KEYS, VALUES, KEYS_OUT, VALUES_OUT, INDICES_OUT, OPERANDS };
enum { HALF = 1 << 16, ROOM = 32 * LS_ITEMS };

typedef struct __attribute__((aligned(16))) quad {
  ls_word code[4];
} quad;

/* The tables have an entry for each segment that is short and not empty. */
typedef struct chip {
  quad quads[(ROOM + 3 * 32) / 4];
  char *starts[OPERANDS][32];
  int64_t first_indices[32];
  uint8_t lengths[32], first_quads[32];
  uint16_t first_items[32];
} chip;

typedef struct item {
  uint32_t segment, position, place;
  int valid;
} item;

LS_DEVICE chip *on_chip(void) { return (chip *)ls_shared() + ls_thread() / 32; }

LS_DEVICE void note_segment(const ls_ragged_problem *problem, ls_segment segment, uint32_t entry) {
  const ls_sort_problem *sort = &problem->sort;
  const ls_operand *const operands[] = {&sort->keys, &sort->values, &sort->keys_out,
                                        &sort->values_out, &sort->indices_out};
  chip *shared = on_chip();
  LS_UNROLL for (int i = 0; i < OPERANDS; i++) {
    if (!operands[i]->width) continue;
    char *start =
        ls_row_start(&sort->rows, operands[i], segment.row) + segment.start * operands[i]->step;
    shared->starts[i][entry] = start;
    if (i <= VALUES) ls_prefetch(start + (segment.length - 1) * operands[i]->step);
  }
  shared->first_indices[entry] = problem->segments.relative_indices ? 0 : segment.start;
  shared->lengths[entry] = (uint8_t)segment.length;
}

/* Deals the batch's `count` items to the lanes. This lane's segment starts at item `first`, if it
 * is in the batch, and the batch's segments have the entries from `entry` on. */
LS_DEVICE void deal_items(uint32_t first, uint32_t entry, uint32_t count, item *items) {
  const chip *shared = on_chip();
  const uint32_t lane = ls_thread() % 32;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t starts = ls_sum_of_32(first / 32 == (uint32_t)i ? 1u << first % 32 : 0);
    const uint32_t segment = (entry + ls_count_ones(starts << (31 - lane)) - 1) % 32;
    const uint32_t position = 32 * i + lane - shared->first_items[segment];
    items[i].segment = segment;
    items[i].position = position;
    items[i].valid = 32 * i + lane < count;
    entry += ls_count_ones(starts);
  }
}

LS_DEVICE char *address(int operand, int64_t step, item own, uint32_t position) {
  return ls_global(on_chip()->starts[operand][own.segment] + position * step);
}

LS_DEVICE void load_items(const item *items, int operand, int64_t step, int offset, int width,
                          uint64_t *bits) {
  LS_UNROLL for (int each = 1; each <= (operand == KEYS ? LS_WORD_BYTES : 8); each *= 2) {
    if (each != width) continue;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const char *at = address(operand, step, items[i], items[i].position) + offset;
      bits[i] = items[i].valid ? ls_read_bits(at, each) : 0;
    }
  }
}

LS_DEVICE void store_items(const item *items, int operand, int64_t step, int offset, int width,
                           const uint64_t *bits) {
  LS_UNROLL for (int each = operand == INDICES_OUT ? 4 : 1;
                 each <= (operand == KEYS_OUT ? LS_WORD_BYTES : 8); each *= 2) {
    if (each != width) continue;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      char *at = address(operand, step, items[i], items[i].place) + offset;
      if (items[i].valid) ls_write_bits(at, bits[i], each);
    }
  }
}

/* Equal codes count in the quads before the item's own, and in that one up to its position. */
LS_DEVICE uint32_t count_before(item own, ls_word code) {
  const quad *quads = on_chip()->quads + on_chip()->first_quads[own.segment];
  const uint32_t own_quad = own.position / 4, count = (on_chip()->lengths[own.segment] + 3) / 4;
  uint32_t before = code == LS_LAST_WORD ? 4 * own_quad : 0; /* where the bound below wraps */
  LS_ROLLED for (uint32_t number = 0; number < count; number++) {
    const quad others = quads[number];
    const ls_word bound = code + (number < own_quad);
    LS_UNROLL for (int j = 0; j < 4; j++) before += others.code[j] < bound;
  }
  const quad near = quads[own_quad];
  LS_UNROLL for (uint32_t j = 0; j < 3; j++) before +=
      (near.code[j] == code) & (j < own.position % 4);
  return before;
}

LS_DEVICE void sort_batch(const ls_segment_params *params, item *items) {
  const ls_sort_problem *sort = &params->problem.sort;
  chip *shared = on_chip();
  uint64_t bits[LS_ITEMS] = {0};
  ls_word codes[LS_ITEMS];
  load_items(items, KEYS, sort->keys.step, 0, sort->keys.width, bits);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word key = (ls_word)bits[i] << (LS_CODE_BITS - 8 * sort->keys.width);
    codes[i] = ls_sort_code(&sort->codec, sort->ignored, key);
    ls_word *own = (ls_word *)&shared->quads[shared->first_quads[items[i].segment]];
    if (items[i].valid) own[items[i].position] = codes[i];
  }
  ls_sync_warp();
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    items[i].place = items[i].valid ? count_before(items[i], codes[i]) : 0;
  }
  store_items(items, KEYS_OUT, sort->keys_out.step, 0, sort->keys_out.width, bits);

  if (sort->indices_out.width) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      bits[i] = (uint64_t)shared->first_indices[items[i].segment] + items[i].position;
    }
    store_items(items, INDICES_OUT, sort->indices_out.step, 0, sort->indices_out.width, bits);
  }
  LS_ROLLED for (int offset = 0; offset < sort->values.width; offset += params->value_unit) {
    load_items(items, VALUES, sort->values.step, offset, params->value_unit, bits);
    ls_sync_warp();
    store_items(items, VALUES_OUT, sort->values_out.step, offset, params->value_unit, bits);
  }
}

/* Sorts the lanes' segments in batches of as many as fit. A size is quads over items. */
LS_DEVICE void sort_segments(const ls_segment_params *params, ls_segment segment) {
  chip *shared = on_chip();
  const uint32_t length = segment.length <= LS_SHORT ? (uint32_t)segment.length : 0;
  const uint32_t size = (length + 3) / 4 * HALF + length, end = ls_running_sum_of_32(size);
  const uint32_t entry =
      ls_count_ones(ls_ballot_of_32(length != 0) & ((1u << ls_thread() % 32) - 1));
  if (length) note_segment(&params->problem, segment, entry);

  for (uint32_t done = 0, entries = 0; ls_ballot(end > done);) {
    const int taken = length && end > done && (end - done) % HALF <= ROOM;
    const uint32_t first = end - size - done;
    if (taken) {
      const quad padding = {{LS_LAST_WORD, LS_LAST_WORD, LS_LAST_WORD, LS_LAST_WORD}};
      shared->first_items[entry] = (uint16_t)first;
      shared->first_quads[entry] = (uint8_t)(first / HALF);
      shared->quads[(end - done) / HALF - 1] = padding;
    }
    ls_sync_warp();
    const uint32_t batch = ls_sum_of_32(taken ? size : 0);
    item items[LS_ITEMS];
    deal_items(taken ? first % HALF : UINT32_MAX, entries, batch % HALF, items);
    sort_batch(params, items);
    done += batch;
    entries += ls_count_ones(ls_ballot_of_32(taken));
    ls_sync_warp();
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_segment_params) {
  const ls_segment_params *params = LS_PARAMS;
  const ls_segments *all = &params->problem.segments;
  ls_follow_previous_kernel();
  if (params->census->bad) return;
  int64_t number = (int64_t)ls_block() * ls_threads() + ls_thread();
  for (; ls_ballot(number < all->count); number += (int64_t)ls_blocks() * ls_threads()) {
    const ls_segment none = {0, 0, 0};
    sort_segments(params, number < all->count
                              ? ls_segment_at(&params->problem.sort.rows, all, number)
                              : none);
  }
}
