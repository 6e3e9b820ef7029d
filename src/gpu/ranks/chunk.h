/* A row is read and written in chunks of LS_ITEMS keys for each of 32 lanes. A lane's keys lie
 * LS_LANES apart, so every access is coalesced, whatever the row's alignment. */
#ifndef LS_GPU_RANKS_CHUNK_H
#define LS_GPU_RANKS_CHUNK_H

#include "gpu/common/word.h"

enum { LS_CHUNK = LS_LANES * LS_ITEMS };

typedef struct ls_chunked_row {
  char *data;
  int64_t step;
  uint32_t length; /* under 2^31 */
  int width;
} ls_chunked_row;

LS_DEVICE uint32_t ls_chunks_of(const ls_chunked_row *row) {
  return (row->length + LS_CHUNK - 1) / LS_CHUNK;
}

/* The position of this lane's first key. */
LS_DEVICE uint32_t ls_chunk_position(uint32_t chunk) {
  return chunk * LS_CHUNK + ls_thread() % LS_LANES;
}

LS_DEVICE int ls_is_whole_chunk(const ls_chunked_row *row, uint32_t chunk) {
  return (chunk + 1) * LS_CHUNK <= row->length;
}

/* `width` is the row's, as a constant. */
LS_DEVICE void ls_load_chunk_of(int width, const ls_chunked_row *row, uint32_t chunk,
                                ls_word *keys) {
  const uint32_t position = ls_chunk_position(chunk);
  if (row->step == width && ls_is_whole_chunk(row, chunk)) {
    const char *at = ls_global_here(row->data + (uint64_t)position * width);
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      keys[i] = ls_read_word(at + i * LS_LANES * width, width);
    }
    return;
  }
  const int32_t rest = (int32_t)(row->length - position);
  const char *at = row->data + ls_min32(position, row->length - 1) * row->step;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    keys[i] = ls_read_word(at = ls_global_here(at), width);
    if ((i + 1) * LS_LANES < rest) at += LS_LANES * row->step;
  }
}

/* Past the row's end, a key of the chunk is repeated. `narrowest` is the least width that there can
 * be.
 */
LS_DEVICE void ls_load_chunk(const ls_chunked_row *row, uint32_t chunk, int narrowest,
                             ls_word *keys) {
  if (LS_CODE_BITS == 64 || row->width == LS_WORD_BYTES) {
    ls_load_chunk_of(LS_WORD_BYTES, row, chunk, keys);
  } else if (narrowest == 2 || row->width == 2) {
    ls_load_chunk_of(2, row, chunk, keys);
  } else {
    ls_load_chunk_of(1, row, chunk, keys);
  }
}

/* Past the row's end, puts codes that come after all its keys. */
LS_DEVICE void ls_pad_chunk(const ls_chunked_row *row, uint32_t chunk, ls_word *codes) {
  if (ls_is_whole_chunk(row, chunk)) return;
  const int32_t rest = (int32_t)(row->length - ls_chunk_position(chunk));
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (i * LS_LANES >= rest) codes[i] = LS_LAST_WORD;
  }
}

LS_DEVICE void ls_store_chunk_of(int width, const ls_chunked_row *row, uint32_t chunk,
                                 const ls_word *keys) {
  const uint32_t position = ls_chunk_position(chunk);
  char *at = ls_global_here(row->data + position * row->step);
  if (row->step == width && ls_is_whole_chunk(row, chunk)) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      ls_write_bits(at + i * LS_LANES * width, ls_right_align(keys[i], width), width);
    }
    return;
  }
  const int32_t rest = (int32_t)(row->length - position);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, at += LS_LANES * row->step) {
    at = ls_global_here(at);
    if (i * LS_LANES < rest) ls_write_bits(at, ls_right_align(keys[i], width), width);
  }
}

/* For keys of 16 bits or more. */
LS_DEVICE void ls_store_chunk(const ls_chunked_row *row, uint32_t chunk, const ls_word *keys) {
  if (LS_CODE_BITS == 64 || row->width == LS_WORD_BYTES) {
    ls_store_chunk_of(LS_WORD_BYTES, row, chunk, keys);
  } else {
    ls_store_chunk_of(2, row, chunk, keys);
  }
}

#endif
