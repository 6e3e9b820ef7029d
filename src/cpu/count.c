/* A counting sort with one bin a code. Each of a team's threads counts its own slice of the row in
 * its own table. Keys alone are then written from the counts; positions are dealt to their bins. */
#include "cpu/count.h"

#include <string.h>

enum { CHUNK = 1024, FILL_BYTES = 32 };

typedef struct counter {
  const ls_batch *batch;
  ls_keys keys; /* of one row */
  char *out;
  int64_t length, bins;
  int slices;
} counter;

static int64_t *table(const counter *c, int64_t slice) {
  return c->batch->counts + slice * c->bins;
}

static int64_t slice_start(const counter *c, int64_t slice) {
  return ls_part_start(c->length, c->slices, slice);
}

/* Finds the bins of up to CHUNK keys, and returns how many. */
static int64_t find_bins(const counter *c, int64_t begin, int64_t end, uint32_t *bins) {
  const int64_t count = (int64_t)ls_min64(CHUNK, end - begin);
  const int shift = 32 - 8 * c->keys.width;
  ls_keys keys = c->keys;
  keys.data += begin * keys.width;
  ls_cpu_path()->narrow->encode(keys, count, bins);
  for (int64_t i = 0; i < count; i++) bins[i] = (bins[i] ^ 0x80000000U) >> shift;
  return count;
}

static void count_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const counter *c = context;
  int64_t *counts = table(c, slice);
  memset(counts, 0, (size_t)c->bins * sizeof *counts);
  const int64_t end = slice_start(c, slice + 1);
  for (int64_t begin = slice_start(c, slice); begin < end; begin += CHUNK) {
    uint32_t bins[CHUNK];
    const int64_t count = find_bins(c, begin, end, bins);
    LS_UNROLL_4 for (int64_t i = 0; i < count; i++) counts[bins[i]]++;
  }
}

/* Turns each count into the place of the first key that it counted. */
LS_INLINE void sum_tables(int64_t *counts, int64_t bins, int slices) {
  int64_t place = 0;
  for (int64_t bin = 0; bin < bins; bin++) {
    for (int slice = 0; slice < slices; slice++) {
      const int64_t count = counts[slice * bins + bin];
      counts[slice * bins + bin] = place;
      place += count;
    }
  }
}

static void deal_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const counter *c = context;
  int64_t *places = table(c, slice);
  char *const out = c->out;
  const int64_t end = slice_start(c, slice + 1);
  for (int64_t begin = slice_start(c, slice); begin < end; begin += CHUNK) {
    uint32_t bins[CHUNK];
    const int64_t count = find_bins(c, begin, end, bins);
    if (c->batch->plan->word_width == 4) {
      for (int64_t i = 0; i < count; i++)
        ((int32_t *)out)[places[bins[i]]++] = (int32_t)(begin + i);
    } else {
      for (int64_t i = 0; i < count; i++) ((int64_t *)out)[places[bins[i]]++] = begin + i;
    }
  }
}

/* Fills a slice of the output. Most bins take one wide store, even empty ones, and the next bin
 * overwrites the excess. */
static void fill_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  const counter *c = context;
  const ls_codec codec = *c->keys.codec;
  const int64_t *starts = table(c, 0), width = c->keys.width, bins = c->bins, length = c->length;
  const int shift = 32 - 8 * c->keys.width;
  const uint64_t repeat = UINT64_MAX / (uint64_t)(bins - 1);
  const int64_t end = slice_start(c, slice + 1) * width;
  char *const out = c->out;
  for (int64_t bin = 0, at = slice_start(c, slice) * width; at < end; bin++) {
    const int64_t stop = (bin + 1 < bins ? starts[bin + 1] : length) * width;
    if (stop < at) continue;
    const uint64_t keys = (ls_decode_bits32(&codec, (uint32_t)bin << shift) >> shift) * repeat;
    const uint64_t pattern[FILL_BYTES / 8] = {keys, keys, keys, keys};
    for (; at + FILL_BYTES <= end; at += FILL_BYTES) {
      memcpy(out + at, pattern, FILL_BYTES);
      if (at + FILL_BYTES >= stop) break;
    }
    if (at + FILL_BYTES > end) {
      for (; at < stop && at < end; at += width) memcpy(out + at, &keys, (size_t)width);
    }
    at = stop;
  }
}

static void count_rows(const ls_batch *batch, ls_keys keys, char *out, int width, ls_task *write) {
  const int64_t length = batch->problem->rows.length;
  counter c = {batch, keys, out, length, (int64_t)1 << 8 * keys.width, batch->team.threads};
  for (int64_t row = 0; row < batch->rows; row++) {
    ls_run_tasks(batch->team, c.slices, count_slice, &c);
    if (c.slices == 1) {
      sum_tables(batch->counts, c.bins, 1);
    } else {
      sum_tables(batch->counts, c.bins, c.slices);
    }
    ls_run_tasks(batch->team, c.slices, write, &c);
    c.keys.data += length * keys.width;
    c.out += length * width;
  }
}

void ls_count_keys(const ls_batch *batch, ls_keys keys, char *sorted) {
  count_rows(batch, keys, sorted, keys.width, fill_slice);
}

void ls_count_positions(const ls_batch *batch, ls_keys keys, char *words) {
  count_rows(batch, keys, words, batch->plan->word_width, deal_slice);
}
