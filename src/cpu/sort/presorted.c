/* A natural merge sort that gives up early. A row that is one run is copied or reversed. After a
 * long run, the rest of the row is sorted, in the same way if it can be, into the end of the
 * output. The two are then merged from the front, which never overtakes the rest, and so needs no
 * memory. */
#include "cpu/sort/presorted.h"

#include <string.h>

#include "cpu/extents.h"
#include "cpu/sort/plan.h"

enum {
  LEAST_LENGTH = 64,  /* a network sorts shorter rows faster than they can be checked one by one */
  MERGED_BITS = 4,    /* a merge pays in a row of more than 2^4 vectors */
  SERIAL_KEYS = 4096, /* a team is woken only for a run that is longer than this */
  MERGING_TEAM = 4,   /* one thread merges, so a larger team does better to sort */
  SWAP_BYTES = 2048
};

/* Slices overlap by a key, so that every pair of neighbours is compared. */
static void find_in_slice(const ls_sorter *s, ls_slice part, void *found) {
  const int64_t count = least(part.count + 1, s->shape.length - part.begin);
  ls_run_lengths own =
      ls_kernels_for(s->keys.width)->find_run(ls_keys_from(s->keys, part.begin), count);
  own.rising = own.rising < count ? part.begin + own.rising : s->shape.length;
  own.falling = own.falling < count ? part.begin + own.falling : s->shape.length;
  ((ls_run_lengths *)found)[part.number] = own;
}

static ls_run_lengths find_run(const ls_sorter *s) {
  const int64_t serial = s->team.threads > 1 ? SERIAL_KEYS : s->shape.length;
  ls_run_lengths found[LS_MAX_TEAM];
  found[0] = ls_kernels_for(s->keys.width)->find_run(s->keys, serial);
  if (s->team.threads == 1 || greatest(found->rising, found->falling) < serial) return *found;
  ls_run_phase(s, find_in_slice, found);
  for (int i = 1; i < s->team.threads; i++) {
    found->rising = least(found->rising, found[i].rising);
    found->falling = least(found->falling, found[i].falling);
    found->all_fall &= found[i].all_fall;
  }
  return *found;
}

typedef struct whole_run {
  ls_run run;
  char *out;
} whole_run;

static void write_slice(const ls_sorter *s, ls_slice part, void *argument) {
  const whole_run *w = argument;
  ls_kernels_for(s->keys.width)
      ->write_run(&w->run, part.begin, part.count, w->out + part.begin * w->run.item_width);
}

/* Each slice swaps half as many keys as it has with their mirror images. */
static void reverse_slice_in_place(const ls_sorter *s, ls_slice part, void *argument) {
  const whole_run *w = argument;
  const ls_kernels *kernels = ls_kernels_for(s->keys.width);
  const int64_t width = s->keys.width, end = (part.begin + part.count) / 2;
  uint64_t held[SWAP_BYTES / 8];
  for (int64_t at = part.begin / 2, count; at < end; at += count) {
    count = least(SWAP_BYTES / width, end - at);
    const int64_t mirror = w->run.length - at - count;
    kernels->write_run(&w->run, at, count, (char *)held);
    kernels->write_run(&w->run, mirror, count, w->out + mirror * width);
    memcpy(w->out + at * width, held, (size_t)(count * width));
  }
}

/* A merge costs the same for each key at any length, and a sort ever more. So the rest may be a
 * quarter of the run for each doubling of the row. */
static int is_worth_merging(const ls_sorter *row, const ls_run *run) {
  const uint64_t vectors = (uint64_t)row->shape.length >> __builtin_ctz(row->kernels->lanes);
  const int doublings = vectors > 1 << MERGED_BITS ? ls_bit_length(vectors) - MERGED_BITS : 0;
  return row->team.threads <= MERGING_TEAM && run->item_width >= 4 &&
         4 * (row->shape.length - run->length) <= doublings * run->length;
}

/* Sorts `count` keys from `first` on if they start with a long run, and returns whether it did.
 * Each level of the recursion takes a fixed share of the keys. */
static int sort_by_runs(const ls_sorter *s, const ls_run_output *output, int64_t first,
                        int64_t count) {
  if (count < LEAST_LENGTH) return 0;
  ls_sorter row = ls_part_of(s, first, (ls_shape){1, count});
  const int width = output->of_positions ? s->kernels->width : s->keys.width;
  const ls_run_lengths found = find_run(&row);
  whole_run w = {{row.keys, greatest(found.rising, found.falling), found.falling > found.rising,
                  !found.all_fall, output->of_positions, width},
                 output->items + first * width};
  const int in_place = w.out == row.keys.data;
  const int64_t rest = count - w.run.length, rest_first = first + w.run.length;
  if (!rest) {
    if (!in_place || w.run.falling)
      ls_run_phase(&row, in_place ? reverse_slice_in_place : write_slice, &w);
    return 1;
  }
  if (in_place || !output->sort_rest || !is_worth_merging(&row, &w.run)) return 0;
  if (!sort_by_runs(s, output, rest_first, rest))
    output->sort_rest(s, rest_first, rest, output->context);
  char *sorted_rest = w.out + w.run.length * width;
  if (output->of_positions)
    s->kernels->unpack(sorted_rest, rest, s->position_bits, w.run.length, sorted_rest, width);
  ls_kernels_for(s->keys.width)->merge_run(&w.run, rest, w.out);
  return 1;
}

int64_t ls_sort_presorted(const ls_sorter *sorter, ls_run_output output) {
  const ls_shape shape = sorter->shape;
  int64_t rows = 0;
  if (sorter->segments.each) return 0;
  while (rows < shape.rows && sort_by_runs(sorter, &output, rows * shape.length, shape.length))
    rows++;
  return rows;
}
