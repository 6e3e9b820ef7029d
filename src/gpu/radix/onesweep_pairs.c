/* One pass of the radix sort with indices or values. Tags of a bin and an origin are ranked, and
 * every operand is then staged in turn and gathered through them. So keys keep their bits, values
 * may have any width, and the order is stable exactly if the tags rise. */
#include "gpu/common/word.h"

typedef uint32_t ls_item;
#include "gpu/radix/onesweep.h"

enum { BIN_BYTE = 2, ORIGINS = 1 << 8 * BIN_BYTE };
static_assert(LS_TILE <= (int)ORIGINS, "a tag holds a bin over a position in the tile");

LS_DEVICE uint32_t tag_of(const ls_radix_params *params, const ls_pass *pass, const char *keys,
                          int width, uint32_t origin, int valid) {
  const ls_word code = ls_radix_code(params, ls_read_word(keys + origin * width, width));
  const uint32_t bin = ls_digit(code, pass->digit);
  return (valid ? bin : LS_BINS - 1) * ORIGINS + origin;
}

LS_DEVICE void tag_items(const ls_radix_params *params, const ls_pass *pass, const char *keys,
                         int width, uint32_t *tags) {
  const uint32_t first = ls_first_striped();
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    tags[i] = tag_of(params, pass, keys, width, first + LS_LANES * i, 1);
  }
}

LS_DEVICE void make_tags(const ls_radix_params *params, const ls_pass *pass, uint32_t count,
                         const char *keys, uint32_t *tags) {
  const uint32_t first = ls_first_striped();
  const int width = ls_radix_key_width(params);
  if (width == 1) {
    tag_items(params, pass, keys, 1, tags);
  } else if (width == 2) {
    tag_items(params, pass, keys, 2, tags);
  } else {
    tag_items(params, pass, keys, LS_WORD_BYTES, tags);
  }
  if (count == LS_TILE) return;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (first + LS_LANES * i >= count) tags[i] |= (LS_BINS - 1) * ORIGINS;
  }
}

/* Reads the tags of this thread's places, and ranks again if they are not in order. */
LS_DEVICE void read_tags(const ls_radix_params *params, const ls_pass *pass, uint32_t count,
                         const char *keys, uint32_t *ranked, uint32_t *tags) {
  LS_ROLLED for (int exact = 0;; exact = 1) {
    const uint32_t thread = ls_here(ls_thread()), *own = ranked + thread;
    int failed = 0;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, own += LS_THREADS) {
      tags[i] = *own;
      if (i || thread) failed |= own[-1] > tags[i];
    }
    if (!ls_sync_block_any(failed) || exact) return;
    LS_ROLLED for (int i = LS_ITEMS - 1; i >= 0; i--) {
      const uint32_t origin = ls_first_striped() + LS_LANES * i;
      const int width = ls_radix_key_width(params);
      ls_rank_by_ballots(tag_of(params, pass, keys, width, origin, origin < count), BIN_BYTE,
                         ranked);
    }
    ls_sync_block();
  }
}

/* What is gathered: elements of `read` bytes, or with none their positions. */
typedef struct part {
  const char *from;
  char *to; /* at this thread's first place, before its bin's offset */
  int64_t stride, first;
  int read, written;
} part;

/* Items i with i * LS_THREADS < valid are stored. */
LS_DEVICE void store_items(const part *own, const uint32_t *tags, int valid, int64_t stride,
                           int read, int written) {
  char *to = own->to;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, to += LS_THREADS * stride) {
    const uint32_t tag = ls_here(tags[i]), origin = tag % ORIGINS;
    const uint64_t bits =
        read ? ls_read_bits(own->from + origin * read, read) : (uint64_t)own->first + origin;
    char *at = to + ls_state()->offsets[tag / ORIGINS] * stride;
    if (i * LS_THREADS < valid) ls_write_bits(at, bits, written);
  }
}

/* `read` and `written` are the part's widths, as constants. */
LS_DEVICE void store_as(const part *own, uint32_t count, const uint32_t *tags, int read,
                        int written) {
  if (count == LS_TILE && own->stride == own->written && read != 1 && (read || written == 4)) {
    store_items(own, tags, LS_TILE, written, read, written);
  } else {
    store_items(own, tags, (int)count - (int)ls_here(ls_thread()), own->stride, read, written);
  }
}

LS_DEVICE void store_part(const part *own, uint32_t count, const uint32_t *tags) {
  LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
    if (ls_has_width(own->read & own->written, each)) store_as(own, count, tags, each, each);
  }
  if (!own->read && own->written == 4) store_as(own, count, tags, 0, 4);
  if (!own->read && own->written == 8) store_as(own, count, tags, 0, 8);
  if (own->read == 4 && own->written == 8) store_as(own, count, tags, 4, 8);
}

/* The first payload of 4 bytes, or LS_KEYS. It is staged over the tags while the keys are stored;
 * any earlier, it would hold up the look-back. */
LS_DEVICE int early_operand(const ls_radix_params *params, const ls_pass *pass) {
  const ls_operand *from = params->places[pass->from];
  if (from[LS_VALUES].width == 4 && params->value_unit == 4) return LS_VALUES;
  return from[LS_INDICES].width == 4 ? LS_INDICES : LS_KEYS;
}

/* Unless it is `there` already, each part is first brought to `staged`. */
LS_DEVICE void move_operand(const ls_radix_params *params, const ls_pass *pass,
                            const ls_radix_tile *tile, int operand, char *staged, int there,
                            const uint32_t *tags) {
  const ls_operand *to = &params->places[pass->to][operand];
  const int read = ls_read_unit(params, pass->from, operand),
            written = ls_read_unit(params, pass->to, operand);
  LS_ROLLED for (int offset = 0; offset < to->width; offset += written) {
    if (read && !there) {
      ls_sync_block();
      ls_stage_tile(ls_element(params, pass->from, operand, tile->row, tile->first) + offset,
                    params->places[pass->from][operand].step, read, tile->count, staged);
    }
    const part own = {
        staged,   ls_element(params, pass->to, operand, tile->row, ls_thread()) + offset,
        to->step, read ? 0 : ls_first_index(params, tile),
        read,     written};
    store_part(&own, tile->count, tags);
  }
}

enum { SHARED_BYTES = LS_ONESWEEP_SHARED_BYTES(LS_THREADS, LS_ITEMS, LS_CODE_BITS, 1) };

LS_KERNEL(LS_NAME, LS_THREADS_THAT_FIT(SHARED_BYTES), ls_radix_params) {
  const ls_radix_params *params = LS_PARAMS;
  ls_pass pass;
  if (!ls_start_pass(params, &pass)) return;

  char *staged = ls_tile_memory();
  uint32_t *ranked = (uint32_t *)(staged + LS_TILE * LS_WORD_BYTES);
  for (;;) {
    ls_draw_ticket(params);
    ls_sync_block();
    if (ls_state()->ticket >= ls_radix_tiles(params)) return;
    const ls_radix_tile tile = ls_radix_tile_at(params, ls_state()->ticket);
    ls_stage_tile(ls_element(params, pass.from, LS_KEYS, tile.row, tile.first),
                  params->places[pass.from][LS_KEYS].step, ls_radix_key_width(params), tile.count,
                  staged);
    if (early_operand(params, &pass) != LS_VALUES)
      ls_prefetch_tile(params, pass.from, LS_VALUES, &tile);

    uint32_t tags[LS_ITEMS];
    make_tags(params, &pass, tile.count, staged, tags);
    const ls_scan own = ls_rank_tile_by_bin(params, &tile, tags, BIN_BYTE, ranked);
    ls_sync_block();
    read_tags(params, &pass, tile.count, staged, ranked, tags);
    ls_find_offsets(params, &pass, &tile, own);
    /* Found again, since it would be spilled if kept through the ranking. */
    pass.from = (int)ls_here((uint32_t)pass.from);
    const int early = early_operand(params, &pass);
    if (early != LS_KEYS) {
      ls_start_staging(ls_element(params, pass.from, early, tile.row, tile.first),
                       params->places[pass.from][early].step, 4, tile.count, (char *)ranked);
    }
    ls_sync_block();
    LS_ROLLED for (int operand = LS_KEYS; operand < LS_TRANSFERS; operand++) {
      const int over_tags = operand == early && operand != LS_KEYS;
      if (over_tags) {
        ls_copy_wait();
        ls_sync_block();
      }
      move_operand(params, &pass, &tile, operand, over_tags ? (char *)ranked : staged,
                   over_tags || operand == LS_KEYS, tags);
    }
  }
}
