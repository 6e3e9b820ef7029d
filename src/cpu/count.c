/* A counting sort with one bin a code. Each of a team's threads counts its own slice of the row in
 * its own table. Keys alone are then written from the counts; positions are dealt to their bins. */
#include "cpu/count.h"

#include <string.h>

enum { CHUNK = 512, FILL_BYTES = 32 };

typedef struct tally {
  int64_t *tables, bins;
  char *out; /* the row's result */
} tally;

/* Finds the bins of a slice's next keys, and returns how many. */
static int64_t find_bins(ls_keys keys, ls_slice part, int64_t done, uint32_t *bins) {
  const int64_t count = (int64_t)ls_min64(CHUNK, part.count - done);
  const int shift = 32 - 8 * keys.width;
  ls_kernels_for(keys.width)->encode(ls_keys_from(keys, part.begin + done), count, bins);
  for (int64_t i = 0; i < count; i++) bins[i] = (bins[i] ^ 0x80000000U) >> shift;
  return count;
}

static void count_slice(const ls_sorter *s, ls_slice part, void *argument) {
  const tally *t = argument;
  int64_t *counts = t->tables + part.number * t->bins;
  memset(counts, 0, (size_t)t->bins * sizeof *counts);
  for (int64_t done = 0; done < part.count; done += CHUNK) {
    uint32_t bins[CHUNK];
    const int64_t count = find_bins(s->keys, part, done, bins);
    LS_UNROLL_4 for (int64_t i = 0; i < count; i++) counts[bins[i]]++;
  }
}

/* Turns each count into the place of the first key that it counted. */
LS_INLINE void sum_tables(tally t, int slices) {
  int64_t place = 0;
  for (int64_t bin = 0; bin < t.bins; bin++) {
    for (int slice = 0; slice < slices; slice++) {
      const int64_t count = t.tables[slice * t.bins + bin];
      t.tables[slice * t.bins + bin] = place;
      place += count;
    }
  }
}

/* Takes places and fills them in separate loops, so that no load waits for a store's address. */
static void deal_slice(const ls_sorter *s, ls_slice part, void *argument) {
  const tally t = *(tally *)argument;
  int64_t *next = t.tables + part.number * t.bins;
  for (int64_t done = 0; done < part.count; done += CHUNK) {
    uint32_t bins[CHUNK];
    int64_t places[CHUNK];
    const int64_t count = find_bins(s->keys, part, done, bins), first = part.begin + done;
    LS_UNROLL_4 for (int64_t i = 0; i < count; i++) places[i] = next[bins[i]]++;
    if (s->kernels->width == 4) {
      for (int64_t i = 0; i < count; i++) ((int32_t *)t.out)[places[i]] = (int32_t)(first + i);
    } else {
      for (int64_t i = 0; i < count; i++) ((int64_t *)t.out)[places[i]] = first + i;
    }
  }
}

/* Fills a slice of the output. Most bins take one wide store, even empty ones, and the next bin
 * overwrites the excess. */
static void fill_slice(const ls_sorter *s, ls_slice part, void *argument) {
  const tally t = *(tally *)argument;
  const ls_codec codec = *s->keys.codec;
  const int width = s->keys.width, shift = 32 - 8 * width;
  const uint64_t repeat = UINT64_MAX / (uint64_t)(t.bins - 1);
  const int64_t end = (part.begin + part.count) * width;
  for (int64_t bin = 0, at = part.begin * width; at < end; bin++) {
    const int64_t stop = bin + 1 < t.bins ? t.tables[bin + 1] * width : end;
    if (stop < at) continue;
    const uint64_t keys = (ls_decode_bits32(&codec, (uint32_t)bin << shift) >> shift) * repeat;
    const uint64_t pattern[FILL_BYTES / 8] = {keys, keys, keys, keys};
    for (; at + FILL_BYTES <= end; at += FILL_BYTES) {
      memcpy(t.out + at, pattern, FILL_BYTES);
      if (at + FILL_BYTES >= stop) break;
    }
    if (at + FILL_BYTES > end) {
      for (; at < stop && at < end; at += width) memcpy(t.out + at, &keys, (size_t)width);
    }
    at = stop;
  }
}

static void count_rows(const ls_sorter *s, int64_t *counts, ls_phase *write, char *out, int width) {
  tally t = {counts, (int64_t)1 << 8 * s->keys.width, out};
  ls_sorter row = *s;
  row.shape.rows = 1;
  for (int64_t i = 0; i < s->shape.rows; i++) {
    ls_run_phase(&row, count_slice, &t);
    if (s->team.threads == 1) {
      sum_tables(t, 1);
    } else {
      sum_tables(t, s->team.threads);
    }
    ls_run_phase(&row, write, &t);
    row.keys = ls_keys_from(row.keys, s->shape.length);
    t.out += s->shape.length * width;
  }
}

void ls_count_keys(const ls_sorter *sorter, int64_t *counts, char *sorted) {
  count_rows(sorter, counts, fill_slice, sorted, sorter->keys.width);
}

void ls_count_positions(const ls_sorter *sorter, int64_t *counts) {
  count_rows(sorter, counts, deal_slice, sorter->words, sorter->kernels->width);
}
