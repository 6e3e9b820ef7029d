/* Rows that are each in order, or in reverse order, are only copied. A row's ends tell which it
 * could be. Blocks check and copy a slice at a time, and all stop once one finds keys out of order.
 * The sort then overwrites what they copied. */
#include "gpu/sample/element.h"

/* A slice of one row, of which this thread takes LS_ITEMS items, a block apart. */
typedef struct slice {
  ls_compact_row row;
  uint32_t first;
} slice;

LS_DEVICE uint32_t own_position(const ls_sample_params *params, slice own, int item) {
  return ls_min32(own.first + item * ls_threads(), params->length - 1);
}

/* Reversing in place would overwrite its own input. */
LS_DEVICE int is_reversed(const ls_sample_params *params, ls_compact_row row) {
  const ls_pass *pass = &params->pass;
  const ls_compact_operand *keys = &pass->from[LS_KEYS];
  const char *start = ls_global(ls_compact_at(keys, row, 0));
  return !params->in_place &&
         ls_code_at(pass, keys, start, params->length - 1) < ls_code_at(pass, keys, start, 0);
}

/* Reversing would also spoil the order of ties among pairs. */
LS_DEVICE int breaks_order(const ls_sample_params *params, slice own, int reversed) {
  const ls_pass *pass = &params->pass;
  const ls_compact_operand *keys = &pass->from[LS_KEYS];
  const char *start = ls_global(ls_compact_at(keys, own.row, 0));
  ls_word codes[LS_ITEMS] = {0}, earlier[LS_ITEMS] = {0};
  LS_UNROLL for (int width = LS_WORD_BYTES; width >= (LS_CODE_BITS == 64 ? 8 : 1); width /= 2) {
    if (!ls_has_width(keys->width, width)) continue;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const char *at =
          start + (int64_t)(int32_t)ls_max32(own_position(params, own, i), 1) * keys->stride;
      codes[i] = ls_read_word(at, width);
      earlier[i] = ls_read_word(at - keys->stride, width);
    }
  }
  int falls = 0, rises = 0;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word code = ls_sort_code(&pass->codec, pass->ignored, codes[i]);
    const ls_word before = ls_sort_code(&pass->codec, pass->ignored, earlier[i]);
    falls |= code < before;
    rises |= code > before || (code == before && params->ties);
  }
  return reversed ? rises : falls;
}

/* The block's first threads ask the cache for the keys of the slice so far on in the same row. */
LS_DEVICE void prefetch_slice(const ls_sample_params *params, slice own, uint32_t distance) {
  const ls_compact_operand *keys = &params->pass.from[LS_KEYS];
  const uint32_t within = ls_thread() * (128 / LS_WORD_BYTES);
  const uint64_t position = (uint64_t)own.first - ls_thread() + distance + within;
  if (within < ls_threads() * LS_ITEMS && position < params->length)
    ls_prefetch(ls_compact_at(keys, own.row, (int64_t)position));
}

LS_DEVICE void copy_slice(const ls_sample_params *params, slice own, int reverses) {
  const ls_pass *pass = &params->pass;
  LS_ROLLED for (int operand = 0; operand < LS_TRANSFERS; operand++) {
    const ls_compact_operand *from = &pass->from[operand], *to = &pass->to[operand];
    const int width = ls_part_width(pass, pass->to, operand);
    if (from->data == to->data) continue;
    LS_ROLLED for (int part = 0; part < ls_parts_end(pass->to, operand); part += width) {
      const char *source = from->width ? ls_global(ls_compact_at(from, own.row, 0) + part) : NULL;
      char *target = ls_global(ls_compact_at(to, own.row, 0) + part);
      LS_UNROLL for (int each = 1; each <= 8; each *= 2) {
        if (!ls_has_width(width, each)) continue;
        uint64_t bits[LS_ITEMS];
        LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
          const uint32_t position = own_position(params, own, i);
          bits[i] =
              source ? ls_read_bits(source + (int64_t)position * from->stride, each) : position;
        }
        LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
          const uint32_t position = own.first + i * ls_threads();
          const uint32_t place = reverses ? params->length - 1 - position : position;
          if (position < params->length)
            ls_write_bits(target + (int64_t)place * to->stride, bits[i], each);
        }
      }
    }
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_sample_params) {
  const ls_sample_params *params = LS_PARAMS;
  uint64_t *unsorted = &params->state->unsorted;
  ls_grid_dependency_wait();
  const uint32_t slice_keys = ls_threads() * LS_ITEMS;
  const uint32_t per_row = (params->length + slice_keys - 1) / slice_keys;
  LS_ROLLED for (uint32_t number = ls_block(); number < per_row * params->rows;
                 number += ls_blocks()) {
    const uint32_t row = number / per_row;
    const slice own = {ls_split_row(row, params->pass.inner_rows),
                       (number - row * per_row) * slice_keys + ls_thread()};
    const int given_up = !ls_thread() && ls_load_relaxed64(unsorted);
    const int reversed = is_reversed(params, own.row);
    if (ls_sync_block_any(breaks_order(params, own, reversed) | given_up)) {
      if (!ls_thread() && !given_up) ls_store_relaxed64(unsorted, 1);
      return;
    }
    prefetch_slice(params, own, ls_blocks() * slice_keys);
    copy_slice(params, own, reversed);
  }
}
