/* Moves a block's items between operands and shared memory. The keys come from any offsets, and
 * every output is gathered through the order that was found, so keys keep their bits. */
#ifndef LS_GPU_DISTRIBUTION_IO_H
#define LS_GPU_DISTRIBUTION_IO_H

#include "gpu/distribution/block.h"

/* Where a block writes, and reads late payloads. A few threads work it out while the keys are on
 * their way. It follows the collectives in shared memory, since the sort needs every register. */
typedef struct ls_io_job {
  char *from[LS_TRANSFERS]; /* of position 0 */
  char *to[LS_TRANSFERS];   /* of place 0 */
  int64_t first_index;      /* that is made for position 0 */
  uint32_t next, next_step; /* what a block that loops over jobs does after this */
  uint32_t jobs;            /* of the launch */
} ls_io_job;

LS_DEVICE ls_io_job *ls_shared_job(void) { return (ls_io_job *)(ls_shared_collectives() + 1); }

/* A block's place in the operands. */
typedef struct ls_io_place {
  uint32_t row;
  int64_t from, to, first_index;
} ls_io_place;

/* The last threads each locate one operand. A barrier must follow. */
LS_DEVICE void ls_locate_operands(const ls_pass *pass, ls_io_place place) {
  const uint32_t number = ls_threads_here() - 1 - ls_thread_here();
  if (number >= 2 * LS_TRANSFERS) return;
  const int reads = number < LS_TRANSFERS;
  const ls_compact_operand *operand =
      reads ? &pass->from[number] : &pass->to[number - LS_TRANSFERS];
  ls_io_job *job = ls_shared_job();
  if (operand->width)
    *(reads ? &job->from[number] : &job->to[number - LS_TRANSFERS]) = ls_compact_at(
        operand, ls_split_row(place.row, pass->inner_rows), reads ? place.from : place.to);
  if (!number) job->first_index = place.first_index;
}

LS_DEVICE char *ls_advance_by(const char *at, int32_t count, int32_t stride) {
  return (char *)at + (int64_t)count * stride;
}

/* Otherwise the compiler multiplies out every offset once for all widths, and spills the products.
 */
LS_DEVICE int32_t ls_stride_here(const ls_compact_operand *operand) {
  return (int32_t)ls_here((uint32_t)operand->stride);
}

/* ---- Loading ---- */

/* An item's *shift* is its offset in the operand less its position in the block. This makes the
 * padding repeat the last item, so that every load is valid and no range widens. */
LS_DEVICE void ls_shift_padding(const ls_block_items *block, uint32_t *shifts) {
  if (!ls_has_padding(block)) return;
  const int past = (int)(ls_first_striped() + 1 - block->count);
  LS_EACH_ITEM(i) shifts[i] -= past + LS_LANES * i > 0 ? past + LS_LANES * i : 0;
}

LS_DEVICE const char *ls_own_start(const char *start, int32_t stride) {
  return ls_global_here(ls_advance_by(start, (int32_t)ls_first_striped(), stride));
}

LS_DEVICE const char *ls_item_at(const char *own, int32_t stride, const uint32_t *shifts, int i) {
  return ls_advance_by(own, (int32_t)shifts[i], stride) + (int64_t)LS_LANES * i * stride;
}

/* The stride is no constant, so each item's offset is summed first, and multiplied once. */
LS_DEVICE void ls_load_strided(const char *start, int32_t stride, int width, const uint32_t *shifts,
                               ls_word *words) {
  start = ls_own_start(start, stride);
  LS_EACH_ITEM(i) {
    const int32_t offset = (int32_t)shifts[i] + LS_LANES * i;
    words[i] = ls_read_word(ls_advance_by(start, offset, stride), width);
  }
}

LS_DEVICE void ls_load_keys(const ls_compact_operand *keys, const char *start,
                            const uint32_t *shifts, ls_word *items) {
  if (keys->width == LS_WORD_BYTES && keys->stride == LS_WORD_BYTES) {
    start = ls_own_start(start, LS_WORD_BYTES);
    LS_EACH_ITEM(i) items[i] = *(const ls_word *)ls_item_at(start, LS_WORD_BYTES, shifts, i);
  } else if (LS_CODE_BITS == 64 || keys->width == 4) {
    ls_load_strided(start, ls_stride_here(keys), LS_WORD_BYTES, shifts, items);
  } else if (keys->width == 2) {
    ls_load_strided(start, ls_stride_here(keys), 2, shifts, items);
  } else {
    ls_load_strided(start, ls_stride_here(keys), 1, shifts, items);
  }
}

/* Starts to copy `width` bytes of each of this thread's elements to `stage`. */
LS_DEVICE void ls_stage_part(const char *start, int32_t stride, int width, const uint32_t *shifts,
                             char *stage) {
  char *own = stage + ls_first_striped() * width;
  start = ls_own_start(start, stride);
  LS_EACH_ITEM(i) {
    const char *from = ls_item_at(start, stride, shifts, i);
    if (width >= 4) ls_copy_async(own + LS_LANES * i * width, from, width);
    if (width < 4) ls_write_bits(own + LS_LANES * i * width, ls_read_bits(from, width), width);
  }
}

/* For warps that have items. An early payload starts on its way; for any other the shifts wait in
 * its place. */
LS_DEVICE void ls_load_items(const ls_block_items *block, ls_io_place place, uint32_t *shifts,
                             ls_word *items) {
  const ls_pass *pass = block->pass;
  const ls_compact_row row = ls_split_row(place.row, pass->inner_rows);
  ls_shift_padding(block, shifts);
  if (LS_PAIRS && pass->early_payload) {
    const char *start = pass->early_payload == LS_VALUES
                            ? ls_compact_at(&pass->from[LS_VALUES], row, place.from)
                            : ls_compact_at(&pass->from[LS_INDICES], row, place.from);
    ls_stage_part(start, 4, 4, shifts, (char *)ls_payload_area(block));
  } else if (LS_PAIRS && ls_reads_payload(pass)) {
    uint32_t *own = ls_payload_area(block) + ls_first_striped();
    LS_EACH_ITEM(i) own[LS_LANES * i] = shifts[i];
  }
  ls_load_keys(&pass->from[LS_KEYS], ls_compact_at(&pass->from[LS_KEYS], row, place.from), shifts,
               items);
}

/* Keys alone become codes. This is the first use of what was loaded. */
LS_DEVICE void ls_encode_items(const ls_block_items *block, ls_word *items) {
  if (!LS_PAIRS && ls_has_items(block)) {
    LS_EACH_ITEM(i) items[i] = ls_encode_bits(&block->pass->codec, items[i]);
  }
}

/* The block's first warp asks the cache for elements, if they lie along memory. */
LS_DEVICE void ls_prefetch_operand(const ls_pass *pass, int operand, uint32_t row, int64_t from,
                                   uint32_t count) {
  enum { LINE_BYTES = 128 };
  const ls_compact_operand *read = &pass->from[operand];
  if (ls_thread_here() >= LS_LANES || read->stride != read->width) return;
  const char *start = ls_compact_at(read, ls_split_row(row, pass->inner_rows), from);
  LS_ROLLED for (uint32_t at = ls_thread_here() % LS_LANES * LINE_BYTES; at < count * read->width;
                 at += LS_LANES * LINE_BYTES) {
    ls_prefetch(start + at);
  }
}

/* The same for all that a block loads at once. */
LS_DEVICE void ls_prefetch_items(const ls_pass *pass, uint32_t row, int64_t from, uint32_t count) {
  ls_prefetch_operand(pass, LS_KEYS, row, from, count);
  if (LS_PAIRS && pass->early_payload == LS_VALUES)
    ls_prefetch_operand(pass, LS_VALUES, row, from, count);
}

/* ---- Storing ---- */

enum { LS_STORE_BATCH = 4 }; /* of places whose loads are in flight together */

typedef enum ls_source {
  LS_FROM_WORDS,   /* the keys */
  LS_FROM_ORIGINS, /* indices that are made */
  LS_FROM_STAGE
} ls_source;

/* The source and the widths are constants. */
typedef struct ls_store {
  ls_source source;
  int staged_width, width;
  const char *stage;
  int64_t first_index;
} ls_store;

LS_DEVICE uint64_t ls_bits_at_place(const ls_block_items *block, ls_store store, int place) {
  if (!LS_PAIRS)
    return ls_right_align(ls_decode_bits(&block->pass->codec, block->words[place]), store.width);
  const uint32_t origin = ls_origin_of(block, place);
  if (store.source == LS_FROM_WORDS) return ls_right_align(block->words[origin], store.width);
  if (store.source == LS_FROM_ORIGINS) return (uint64_t)store.first_index + origin;
  return ls_read_bits(store.stage + origin * store.staged_width, store.staged_width);
}

/* Spans move back by a skew, so that each 32 lanes write whole sectors. The last takes up the rest.
 */
LS_DEVICE void ls_store_contiguous(const ls_block_items *block, char *start, ls_store store) {
  const uint32_t skew = (uint32_t)(uintptr_t)start / store.width % LS_LANES;
  const int first = (int)(ls_first_striped() - skew), left = (int)block->count - first;
  char *at = ls_global_here(ls_advance_by(start, first, store.width));
  LS_UNROLL for (int batch = 0; batch < LS_ITEMS; batch += LS_STORE_BATCH) {
    uint64_t bits[LS_STORE_BATCH];
    LS_UNROLL for (int i = batch; i < batch + LS_STORE_BATCH; i++) {
      bits[i - batch] = ls_bits_at_place(block, store, i || first > 0 ? first + LS_LANES * i : 0);
    }
    /* Otherwise each load moves under a branch of its own. */
    LS_UNROLL for (int i = 0; i < LS_STORE_BATCH; i++) {
      bits[i] =
          store.width == 8 ? (uint64_t)ls_here64((int64_t)bits[i]) : ls_here((uint32_t)bits[i]);
    }
    LS_UNROLL for (int i = batch; i < batch + LS_STORE_BATCH; i++) {
      if (LS_LANES * i < left && (i || first >= 0))
        ls_write_bits(at + LS_LANES * i * store.width, bits[i - batch], store.width);
    }
  }
  const int is_last = (ls_thread_here() / LS_LANES + 1) * LS_SPAN_ITEMS >= block->count;
  if (is_last && LS_SPAN_ITEMS < left)
    ls_write_bits(at + LS_SPAN_ITEMS * store.width,
                  ls_bits_at_place(block, store, first + LS_SPAN_ITEMS), store.width);
}

/* Each warp writes its span of places. */
LS_DEVICE void ls_store_places(const ls_block_items *block, char *start, int32_t stride,
                               ls_store store) {
  const uint32_t first = ls_first_striped();
  if (!ls_has_items(block) || (LS_WARP > LS_LANES && first / LS_LANES * LS_LANES >= block->count))
    return;
  if (store.width > 1 && ls_is_contiguous(stride, store.width)) {
    ls_store_contiguous(block, start, store);
    return;
  }
  start = ls_global_here(start);
  LS_ROLLED for (uint32_t item = 0; item < LS_ITEMS; item += LS_STORE_BATCH) {
    const uint32_t place = ls_here(first + LS_LANES * item);
    uint64_t bits[LS_STORE_BATCH];
    LS_UNROLL for (int i = 0; i < LS_STORE_BATCH; i++) {
      bits[i] = ls_bits_at_place(block, store, (int)(place + LS_LANES * i));
    }
    LS_UNROLL for (int i = 0; i < LS_STORE_BATCH; i++) {
      const uint32_t own = place + LS_LANES * i;
      if (own < block->count)
        ls_write_bits(ls_advance_by(start, (int32_t)own, stride), bits[i], store.width);
    }
  }
}

LS_DEVICE void ls_store_keys(const ls_block_items *block) {
  const ls_compact_operand *keys = &block->pass->to[LS_KEYS];
  LS_UNROLL for (int width = LS_WORD_BYTES; width >= (LS_CODE_BITS == 64 ? 8 : 1); width /= 2) {
    const ls_store store = {LS_FROM_WORDS, 0, width, NULL, 0};
    if (ls_has_width(keys->width, width))
      ls_store_places(block, ls_shared_job()->to[LS_KEYS], keys->stride, store);
  }
}

/* Stores words of 4 bytes, which as indices may widen to 8. */
LS_DEVICE void ls_store_widened(const ls_block_items *block, int operand, ls_source source,
                                const void *stage) {
  const ls_compact_operand *to = &block->pass->to[operand];
  LS_UNROLL for (int width = 4; width <= 8; width *= 2) {
    if (!ls_has_width(to->width, width)) continue;
    const ls_store store = {source, 4, width, (const char *)stage,
                            source == LS_FROM_ORIGINS ? ls_shared_job()->first_index : 0};
    ls_store_places(block, ls_shared_job()->to[operand], to->stride, store);
  }
}

/* A vector is half a sector, so it is read where it lies, and the cache saves the other half. */
LS_DEVICE void ls_move_vector_values(const ls_block_items *block) {
  const ls_pass *pass = block->pass;
  const char *from = ls_global_here(ls_shared_job()->from[LS_VALUES]);
  char *to = ls_global_here(ls_shared_job()->to[LS_VALUES]);
  if (!ls_has_items(block)) return;
  LS_ROLLED for (uint32_t item = 0; item < LS_ITEMS; item += LS_STORE_BATCH) {
    const uint32_t first = ls_first_striped() + LS_LANES * item;
    ls_vector values[LS_STORE_BATCH];
    LS_UNROLL for (int i = 0; i < LS_STORE_BATCH; i++) {
      const uint32_t origin = ls_origin_of(block, (int)(first + LS_LANES * i));
      const uint32_t offset = origin + ls_payload_area(block)[origin];
      values[i] =
          *(const ls_vector *)ls_advance_by(from, (int32_t)offset, pass->from[LS_VALUES].stride);
    }
    LS_UNROLL for (int i = 0; i < LS_STORE_BATCH; i++) {
      const uint32_t place = first + LS_LANES * i;
      if (place < block->count)
        *(ls_vector *)ls_advance_by(to, (int32_t)place, pass->to[LS_VALUES].stride) = values[i];
    }
  }
}

/* Other payloads that did not load early take turns, a part at a time, in the keys' room and
 * their own. */
LS_DEVICE void ls_move_late_payloads(const ls_block_items *block) {
  const ls_pass *pass = block->pass;
  const ls_compact_operand *values = &pass->from[LS_VALUES];
  char *stage = (char *)block->words;
  if (pass->vector_values) ls_move_vector_values(block);
  if (pass->vector_values && !pass->from[LS_INDICES].width) return;
  uint32_t shifts[LS_ITEMS];
  const uint32_t *own = ls_payload_area(block) + ls_first_striped();
  LS_EACH_ITEM(i) shifts[i] = own[LS_LANES * i];
  LS_ROLLED for (int part = 0; part < values->width && !pass->vector_values;
                 part += pass->value_unit) {
    LS_UNROLL for (int width = 1; width <= 8; width *= 2) {
      if (!ls_has_width(pass->value_unit, width)) continue;
      const ls_store store = {LS_FROM_STAGE, width, width, stage, 0};
      ls_sync_block();
      LS_EACH_ITEM(i) shifts[i] = ls_here(shifts[i]);
      if (ls_has_items(block))
        ls_stage_part(ls_shared_job()->from[LS_VALUES] + part, ls_stride_here(values), width,
                      shifts, stage);
      ls_copy_wait();
      ls_sync_block();
      ls_store_places(block, ls_shared_job()->to[LS_VALUES] + part, pass->to[LS_VALUES].stride,
                      store);
    }
  }
  if (!pass->from[LS_INDICES].width) return;
  ls_sync_block();
  if (ls_has_items(block)) ls_stage_part(ls_shared_job()->from[LS_INDICES], 4, 4, shifts, stage);
  ls_copy_wait();
  ls_sync_block();
  ls_store_widened(block, LS_INDICES, LS_FROM_STAGE, stage);
}

/* Follows the keys. An early payload must have been waited for, before a barrier. */
LS_DEVICE void ls_store_payloads(const ls_block_items *block) {
  const ls_pass *pass = block->pass;
  if (!LS_PAIRS) return;
  if (!pass->from[LS_INDICES].width) ls_store_widened(block, LS_INDICES, LS_FROM_ORIGINS, NULL);
  if (pass->early_payload) {
    ls_store_widened(block, pass->early_payload, LS_FROM_STAGE, ls_payload_area(block));
  } else if (ls_reads_payload(pass)) {
    ls_move_late_payloads(block);
  }
}

#endif
