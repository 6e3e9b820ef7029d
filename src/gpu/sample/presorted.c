/* Rows that are all in order, or all in reverse order, are only copied. One launch looks for a rise
 * and a fall, and stops as soon as it has seen both; a second copies, unless it has. */
#include "gpu/sample/element.h"

/* A slice of one row, of which this thread takes LS_ITEMS items, a block apart. */
typedef struct slice {
  ls_compact_row row;
  uint32_t first;
} slice;

LS_DEVICE uint32_t own_position(const ls_sample_params *params, slice own, int item) {
  return ls_min32(own.first + item * ls_threads(), params->length - 1);
}

/* Reversing would spoil the order of ties among pairs, and overwrite its own input in place. */
LS_DEVICE uint32_t directions_in(const ls_sample_params *params, slice own) {
  const ls_pass *pass = &params->pass;
  const ls_compact_operand *keys = &pass->from[LS_KEYS];
  const char *start = ls_global(ls_compact_at(keys, own.row, 0));
  ls_word codes[LS_ITEMS], earlier[LS_ITEMS];
  LS_UNROLL for (int width = LS_WORD_BYTES; width >= (LS_CODE_BITS == 64 ? 8 : 1); width /= 2) {
    if (!ls_has_width(keys->width, width)) continue;
    uint32_t seen = params->in_place ? LS_RISES : 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const char *at =
          start + (int64_t)(int32_t)ls_max32(own_position(params, own, i), 1) * keys->stride;
      codes[i] = ls_read_word(at, width);
      earlier[i] = ls_read_word(at - keys->stride, width);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const ls_word code = ls_sort_code(&pass->codec, pass->ignored, codes[i]);
      const ls_word before = ls_sort_code(&pass->codec, pass->ignored, earlier[i]);
      seen |= code < before ? LS_FALLS : code > before || params->ties ? LS_RISES : 0;
    }
    return seen;
  }
  return 0;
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
          const uint32_t place = own_position(params, own, i);
          const uint32_t position = reverses ? params->length - 1 - place : place;
          bits[i] =
              source ? ls_read_bits(source + (int64_t)position * from->stride, each) : position;
        }
        LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
          const uint32_t place = own.first + i * ls_threads();
          if (place < params->length)
            ls_write_bits(target + (int64_t)place * to->stride, bits[i], each);
        }
      }
    }
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_sample_params) {
  const ls_sample_params *params = LS_PARAMS;
  uint64_t *directions = &params->state->directions;
  ls_grid_dependency_wait();
  const uint32_t slice_keys = ls_threads() * LS_ITEMS;
  const uint32_t per_row = (params->length + slice_keys - 1) / slice_keys;
  uint32_t known = params->copies ? (uint32_t)*directions : 0;
  LS_ROLLED for (uint32_t number = ls_block(); number < per_row * params->rows;
                 number += ls_blocks()) {
    const uint32_t row = number / per_row;
    const slice own = {ls_split_row(row, params->pass.inner_rows),
                       (number - row * per_row) * slice_keys + ls_thread()};
    if (params->copies) {
      if (known == (LS_RISES | LS_FALLS)) return;
      copy_slice(params, own, known == LS_FALLS);
      continue;
    }
    const uint32_t elsewhere = ls_thread() ? 0 : (uint32_t)ls_load_relaxed64(directions);
    const uint32_t seen = directions_in(params, own) | elsewhere;
    const uint32_t rises = ls_sync_block_any((seen & LS_RISES) != 0) ? LS_RISES : 0;
    known = rises | (ls_sync_block_any((seen & LS_FALLS) != 0) ? LS_FALLS : 0);
    if (!ls_thread() && known != elsewhere) ls_atomic_or((uint32_t *)directions, known);
    if (known == (LS_RISES | LS_FALLS)) return;
  }
}
