/* A counting sort with one bin a code. Each of a team's threads counts its own slice of the row in
 * its own table. Keys alone are then written from the counts; positions are scattered to their
 * bins. */
#include "cpu/sort/counting.h"

#include <string.h>

#include "cpu/sort/dictionary.h"
#include "cpu/sort/plan.h"

enum {
  CHUNK = 512,
  FILL_BYTES = 32,
  BYTE_BINS = 256,
  STACK_TABLES = 16, /* the most threads that count prefixes, whose tables are on the stack */
  WAYS = 8,
  WAY_SKEW = 8, /* keeps a bin's ways from being a page apart, which looks like a conflict */
  LEAST_IN_WAYS = 1 << 13
};

typedef struct histograms {
  int64_t *tables, bins;
  char *out;                       /* the row's result */
  const ls_packing *packing;       /* makes a byte of each wider key, or is NULL */
  const ls_dictionary *dictionary; /* or this does */
} histograms;

/* Finds the bins of a slice's next keys, and returns how many. */
static int64_t find_bins(const histograms *t, ls_keys keys, ls_slice part, int64_t done,
                         uint32_t *bins) {
  const int64_t count = (int64_t)ls_min64(CHUNK, part.count - done);
  const int shift = t->bins == BYTE_BINS ? 24 : 16;
  keys = ls_keys_from(keys, part.begin + done);
  if (t->dictionary) {
    ls_look_up(t->dictionary, keys, count, bins);
    return count;
  }
  if (t->packing) {
    ls_kernels_for(4)->pack(keys, (ls_shape){1, count}, 0, *t->packing, bins);
  } else {
    ls_kernels_for(keys.width)->encode(keys, count, bins);
  }
  for (int64_t i = 0; i < count; i++) bins[i] = (bins[i] ^ 0x80000000U) >> shift;
  return count;
}

/* Neighbours are counted in different tables, since equal ones would wait for each other. */
static void count_bytes(ls_keys keys, ls_slice part, int64_t *counts) {
  const uint8_t *bytes = (const uint8_t *)keys.data + part.begin;
  int64_t ways[WAYS][BYTE_BINS + WAY_SKEW] = {{0}}, i = 0;
  for (; i + WAYS <= part.count; i += WAYS) {
    LS_UNROLL for (int way = 0; way < WAYS; way++) ways[way][bytes[i + way]]++;
  }
  for (; i < part.count; i++) ways[0][bytes[i]]++;
  for (uint32_t key = 0; key < BYTE_BINS; key++) {
    int64_t *count = &counts[ls_encode32(keys.codec, key << 24) >> 24];
    LS_UNROLL for (int way = 0; way < WAYS; way++) *count += ways[way][key];
  }
}

static void count_slice(const ls_sorter *s, ls_slice part, void *argument) {
  const histograms *t = argument;
  int64_t *counts = t->tables + part.number * t->bins;
  memset(counts, 0, (size_t)t->bins * sizeof *counts);
  if (s->keys.width == 1 && part.count >= LEAST_IN_WAYS) {
    count_bytes(s->keys, part, counts);
    return;
  }
  for (int64_t done = 0; done < part.count; done += CHUNK) {
    uint32_t bins[CHUNK];
    const int64_t count = find_bins(t, s->keys, part, done, bins);
    if (memcmp(bins, bins + 1, (size_t)(count - 1) * sizeof *bins) == 0) {
      counts[bins[0]] += count; /* one by one, each would wait for the last */
      continue;
    }
    LS_UNROLL_4 for (int64_t i = 0; i < count; i++) counts[bins[i]]++;
  }
}

/* Turns each count of some bins into the place of the first key that it counted. */
LS_INLINE void scan_tables(histograms t, int slices, int64_t begin, int64_t end, int64_t place) {
  for (int64_t bin = begin; bin < end; bin++) {
    for (int slice = 0; slice < slices; slice++) {
      const int64_t count = t.tables[slice * t.bins + bin];
      t.tables[slice * t.bins + bin] = place;
      place += count;
    }
  }
}

/* A team's tables may be as large as its row, so each thread sums a share of the bins. */
typedef struct team_scan {
  histograms histograms;
  int threads;
  int64_t places[LS_MAX_TEAM + 1]; /* of each share's first key */
} team_scan;

static void total_share(void *context, int64_t share, int worker) {
  (void)worker;
  team_scan *s = context;
  const histograms t = s->histograms;
  const int64_t begin = ls_part_start(t.bins, s->threads, share),
                end = ls_part_start(t.bins, s->threads, share + 1);
  int64_t total = 0;
  for (int slice = 0; slice < s->threads; slice++) {
    for (int64_t bin = begin; bin < end; bin++) total += t.tables[slice * t.bins + bin];
  }
  s->places[share + 1] = total;
}

static void scan_share(void *context, int64_t share, int worker) {
  (void)worker;
  const team_scan *s = context;
  scan_tables(s->histograms, s->threads, ls_part_start(s->histograms.bins, s->threads, share),
              ls_part_start(s->histograms.bins, s->threads, share + 1), s->places[share]);
}

static void scan_in_team(ls_cpu_team team, histograms t) {
  team_scan s = {t, team.threads, {0}};
  if (t.bins == BYTE_BINS) team.threads = 1;
  ls_run_tasks(team, s.threads, total_share, &s);
  for (int i = 0; i < s.threads; i++) s.places[i + 1] += s.places[i];
  ls_run_tasks(team, s.threads, scan_share, &s);
}

/* Takes places and fills them in separate loops, so that no load waits for a store's address. Each
 * bin's next cache line is fetched ahead, as the processor follows too few streams. */
static void scatter_slice(const ls_sorter *s, ls_slice part, void *argument) {
  const histograms t = *(histograms *)argument;
  int64_t *next = t.tables + part.number * t.bins;
  const int width = s->kernels->width;
  for (int64_t done = 0; done < part.count; done += CHUNK) {
    uint32_t bins[CHUNK];
    int64_t places[CHUNK];
    const int64_t count = find_bins(&t, s->keys, part, done, bins), first = part.begin + done;
    LS_UNROLL_4 for (int64_t i = 0; i < count; i++) {
      places[i] = next[bins[i]]++;
      if (t.bins == BYTE_BINS) ls_cpu_prefetch(t.out, places[i] * width + LS_CACHE_LINE_BYTES);
    }
    if (width == 4) {
      for (int64_t i = 0; i < count; i++) ((int32_t *)t.out)[places[i]] = (int32_t)(first + i);
    } else {
      for (int64_t i = 0; i < count; i++) ((int64_t *)t.out)[places[i]] = first + i;
    }
  }
}

/* Fills a slice of the output. Most bins take one wide store, even empty ones, and the next bin
 * overwrites the excess. */
static void fill_slice(const ls_sorter *s, ls_slice part, void *argument) {
  const histograms t = *(histograms *)argument;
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

static void count_rows(const ls_sorter *s, histograms t, ls_phase *write, int width) {
  ls_sorter row = *s;
  row.shape.rows = 1;
  for (int64_t i = 0; i < s->shape.rows; i++) {
    ls_run_phase(&row, count_slice, &t);
    if (s->team.threads == 1) {
      scan_tables(t, 1, 0, t.bins, 0);
    } else {
      scan_in_team(s->team, t);
    }
    ls_run_phase(&row, write, &t);
    row.keys = ls_keys_from(row.keys, s->shape.length);
    t.out += s->shape.length * width;
  }
}

void ls_count_keys(const ls_sorter *sorter, int64_t *counts, char *sorted) {
  const histograms t = {counts, (int64_t)1 << 8 * sorter->keys.width, sorted, NULL, NULL};
  count_rows(sorter, t, fill_slice, sorter->keys.width);
}

void ls_count_positions(const ls_sorter *sorter, int64_t *counts) {
  const histograms t = {counts, (int64_t)1 << 8 * sorter->keys.width, sorter->words, NULL, NULL};
  count_rows(sorter, t, scatter_slice, sorter->kernels->width);
}

void ls_count_prefixes(const ls_sorter *sorter, ls_packing packing) {
  int64_t counts[STACK_TABLES * BYTE_BINS];
  ls_sorter fewer = *sorter;
  if (fewer.team.threads > STACK_TABLES) fewer.team.threads = STACK_TABLES;
  packing.position_bits = 0;
  count_rows(&fewer, (histograms){counts, BYTE_BINS, sorter->words, &packing, NULL}, scatter_slice,
             sorter->kernels->width);
}

int ls_count_few_distinct(const ls_sorter *sorter) {
  ls_dictionary dictionary;
  int64_t counts[LS_DICTIONARY_ENTRIES];
  histograms t = {counts, LS_DICTIONARY_ENTRIES, sorter->words, NULL, &dictionary};
  LS_ASSERT(sorter->shape.rows == 1 && sorter->team.threads == 1);
  if (!ls_fill_dictionary(&dictionary, sorter->keys, sorter->shape.length, counts)) return 0;
  scan_tables(t, 1, 0, t.bins, 0);
  ls_run_phase(sorter, scatter_slice, &t);
  return 1;
}
