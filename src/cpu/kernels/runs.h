/* Finds a run of keys that is already in order, or in reverse, and makes a result from it. */
#ifndef LS_CPU_KERNELS_RUNS_H
#define LS_CPU_KERNELS_RUNS_H

#include "cpu/kernels/repair.h"

enum {
  PROBE_KEYS = 128,   /* random keys are given up after so many */
  SCANNED_KEYS = 256, /* a run is followed so many keys at a time */
  RUN_KEYS = 256      /* and reversed or merged so many at a time */
};

/* Whether any pair of neighbours falls, any rises, and all fall. */
typedef struct slopes {
  int falls, rises, all_fall;
} slopes;

/* Takes LANES pairs or more. The last vector overlaps the one before it. */
LS_INLINE slopes compare_neighbours(const word *codes, int64_t pairs) {
  const word *const last = codes + pairs - LANES;
  unsigned falls = vec_greater(vec_load(last), vec_load(last + 1)), all_fall = falls,
           rises = vec_greater(vec_load(last + 1), vec_load(last));
  for (const word *at = codes; at < last; at += LANES) {
    const unsigned lower = vec_greater(vec_load(at), vec_load(at + 1));
    falls |= lower;
    all_fall &= lower;
    rises |= vec_greater(vec_load(at + 1), vec_load(at));
  }
  return (slopes){falls != 0, rises != 0, all_fall == (1U << LANES) - 1};
}

/* The last chunk overlaps the one before it. */
static ls_run_lengths find_run(ls_keys keys, int64_t count) {
  _Alignas(vec) word buffer[SCANNED_KEYS + 1];
  ls_run_lengths found = {count, count, 1};
  LS_ASSERT(count > LANES);
  for (int64_t begin = 0, pairs = PROBE_KEYS; begin + 1 < count;
       begin += pairs, pairs = SCANNED_KEYS) {
    if (begin > count - 1 - LANES) begin = count - 1 - LANES;
    if (pairs > count - 1 - begin) pairs = count - 1 - begin;
    for (int64_t at = 0; begin && at < pairs * keys.width; at += LS_CACHE_LINE_BYTES)
      ls_cpu_prefetch(ls_keys_from(keys, begin).data, AHEAD_BYTES + at);
    const char *chunk = ls_keys_from(keys, begin).data;
    if (begin && found.rising == found.falling &&
        !memcmp(chunk, chunk + keys.width, (size_t)(pairs * keys.width)))
      continue; /* All keys so far tie, and these are copies of the last. */
    const word *codes =
        is_identity(keys.codec, keys.width) ? (const word *)keys.data + begin : buffer;
    if (codes == buffer) encode(ls_keys_from(keys, begin), pairs + 1, buffer);
    if (!begin && codes[0] < codes[1]) found = (ls_run_lengths){count, 1, 0};
    if (found.falling < count && !compare_neighbours(codes, pairs).falls) continue;
    const slopes seen = compare_neighbours(codes, pairs);
    found.all_fall &= seen.all_fall;
    int64_t i;
    if (seen.falls && found.rising == count) {
      for (i = 0; codes[i] <= codes[i + 1];) i++;
      found.rising = begin + i + 1;
    }
    if (seen.rises && found.falling == count) {
      for (i = 0; codes[i] >= codes[i + 1];) i++;
      found.falling = begin + i + 1;
    }
    if (found.rising < count && found.falling < count) break;
  }
  return found;
}

/* ---- A run's items, in sorted order ---- */

/* Writes `count` positions from `first` on, `step` apart. */
LS_INLINE void write_positions(char *to, int width, int64_t first, int64_t count, int step) {
  if (width == 4) {
    int32_t position = (int32_t)first;
    for (int64_t i = 0; i < count; i++, position += step) ((int32_t *)to)[i] = position;
  } else {
    for (int64_t i = 0; i < count; i++, first += step) ((int64_t *)to)[i] = first;
  }
}

/* The farthest key of a run that ties with key `at`, by a galloping search in `direction`. */
static int64_t last_tie(const ls_run *run, int64_t at, int64_t direction) {
  const ls_keys keys = run->keys;
  const word code = word_of(keys.codec, keys.data, keys.width, at);
  int growing = 1;
  for (int64_t step = 1; step; step = growing ? 2 * step : step / 2) {
    const int64_t next = at + direction * step;
    if (next >= 0 && next < run->length &&
        word_of(keys.codec, keys.data, keys.width, next) == code) {
      at = next;
    } else {
      growing = 0;
    }
  }
  return at;
}

/* Writes the positions of up to RUN_KEYS keys of a falling run, from `first` on, in reverse. Each
 * group of ties is then turned back, even one that reaches past these keys, to keep it stable. */
static void reverse_positions(const ls_run *run, int64_t first, int64_t count, char *to) {
  word codes[RUN_KEYS];
  encode(ls_keys_from(run->keys, first), count, codes);
  write_positions(to, run->item_width, first + count - 1, count, -1);
  for (int64_t i = 0, last; i < count; i = last + 1) {
    if (i && i + 1 < count && codes[i] != codes[i + 1]) {
      const uint64_t ties = find_ties(codes + i, count - i, 0);
      i = (int64_t)ls_min64(i + (ties ? __builtin_ctzll(ties) : SCAN_WORDS), count - 1);
    }
    for (last = i; last + 1 < count && codes[last + 1] == codes[i];) last++;
    const int64_t low = i ? first + i : last_tie(run, first, -1);
    const int64_t high = last + 1 < count ? first + last : last_tie(run, first + last, 1);
    write_positions(to + (count - 1 - last) * run->item_width, run->item_width,
                    low + high - (first + last), last - i + 1, 1);
  }
}

static void write_run(const ls_run *run, int64_t begin, int64_t count, char *to) {
  const int width = run->item_width;
  if (!run->of_positions && !run->falling) {
    memcpy(to, run->keys.data + begin * width, (size_t)(count * width));
  } else if (!run->of_positions) {
    reverse_keys(to, run->keys.data + (run->length - 1 - begin) * width, count, width);
  } else if (!run->falling) {
    write_positions(to, width, begin, count, 1);
  } else if (!run->may_tie) {
    write_positions(to, width, run->length - 1 - begin, count, -1);
  } else {
    for (int64_t done = 0, some; done < count; done += some) {
      some = (int64_t)ls_min64(RUN_KEYS, count - done);
      reverse_positions(run, run->length - begin - done - some, some, to + done * width);
    }
  }
}

/* Short rows are encoded together, and the first of them alone, as it is usually no run. */
static int64_t select_from_runs(ls_keys keys, ls_shape shape, int64_t first, int64_t count,
                                int64_t *positions) {
  _Alignas(vec) word buffer[SCANNED_KEYS];
  const int64_t length = shape.length;
  const word *codes = buffer, *end = buffer;
  for (int64_t row = 0; row < shape.rows; row++, positions += count) {
    const ls_keys own = ls_keys_from(keys, row * length);
    slopes seen;
    if (length > PROBE_KEYS) {
      const ls_run_lengths found = find_run(own, length);
      seen = (slopes){found.rising < length, found.falling < length, found.all_fall};
    } else {
      if (codes == end) {
        const int64_t rows = row ? (int64_t)ls_min64(SCANNED_KEYS / length, shape.rows - row) : 1;
        encode(own, rows * length, buffer);
        codes = buffer, end = buffer + rows * length;
      }
      seen = compare_neighbours(codes, length - 1);
      codes += length;
    }
    if (seen.falls && seen.rises) return row;
    if (!seen.falls || seen.all_fall) {
      LS_ROLLED for (int64_t i = 0; i < count; i++) positions[i] =
          seen.falls ? length - 1 - first - i : first + i;
    } else {
      write_run(&(ls_run){own, length, 1, 1, 1, sizeof *positions}, first, count,
                (char *)positions);
    }
  }
  return shape.rows;
}

/* ---- Merging ---- */

/* The next items of one side of a merge, with their codes. A vector may be read past them. */
typedef struct merge_side {
  int64_t loaded;      /* of the whole side */
  int64_t next, count; /* in these arrays */
  word codes[RUN_KEYS + LANES];
  uint64_t items[RUN_KEYS + LANES];
} merge_side;

/* Takes note of `count` new items, and finds their codes. `dense` has their keys, unless NULL. */
static void encode_side(const ls_run *run, merge_side *side, int64_t count, const char *dense) {
  uint64_t gathered[RUN_KEYS];
  ls_keys keys = {dense ? dense : (char *)side->items, run->keys.width, run->keys.codec};
  if (run->of_positions && !dense) {
    ls_kernels_for(run->item_width)
        ->gather(side->items, (ls_shape){1, count}, 8 * run->item_width - 1, run->keys.data,
                 (char *)gathered, keys.width);
    keys.data = (char *)gathered;
  }
  encode(keys, count, side->codes);
  vec_store(side->codes + count, vec_fill(WORD_MAX));
  side->loaded += count;
  side->next = 0;
  side->count = count;
}

/* Merges until either side's arrays are used up, and returns how many items it wrote. Items of `b`
 * are placed within one vector of `a` until one lies past it, so no step waits for the one before.
 */
LS_INLINE int64_t merge_some(merge_side *a, merge_side *b, char *to, size_t width) {
  const int64_t before = a->next + b->next, a_count = a->count, b_count = b->count;
  int64_t i = a->next, j = b->next;
  while (i < a_count && j < b_count) {
    for (; i + LANES < a_count && a->codes[i + LANES - 1] <= b->codes[j]; i += LANES)
      ls_copy(to + (i + j - before) * width, (char *)a->items + i * width, LANES * width);
    const int64_t first = i;
    const vec window = vec_load(a->codes + first);
    for (; j < b_count; j++) {
      const unsigned later = vec_greater(window, vec_fill(b->codes[j]));
      ls_copy(to + (i + j - before) * width, (char *)a->items + i * width, LANES * width);
      i = first + __builtin_ctz(later | 1U << LANES);
      if (!later || i >= a_count) break;
      ls_copy(to + (i + j - before) * width, (char *)b->items + j * width, width);
    }
  }
  a->next = i < a_count ? i : a_count;
  b->next = j;
  return a->next + j - before;
}

static void merge_run(const ls_run *run, int64_t rest, char *out) {
  const int64_t width = run->item_width;
  merge_side a, b;
  uint64_t merged[2 * RUN_KEYS + LANES];
  a.loaded = a.next = a.count = b.loaded = b.next = b.count = 0;
  for (int64_t done = 0;;) {
    if (b.next == b.count) {
      const int64_t count = (int64_t)ls_min64(RUN_KEYS, rest - b.loaded);
      if (!count) {
        write_run(run, done - rest, run->length + rest - done, out + done * width);
        return;
      }
      memcpy(b.items, out + (run->length + b.loaded) * width, (size_t)(count * width));
      encode_side(run, &b, count, NULL);
    }
    if (a.next == a.count) {
      const int64_t count = (int64_t)ls_min64(RUN_KEYS, run->length - a.loaded);
      if (!count) return; /* what is left of the rest is in its place */
      write_run(run, a.loaded, count, (char *)a.items);
      encode_side(run, &a, count, run->falling ? NULL : ls_keys_from(run->keys, a.loaded).data);
    }
    const int64_t count =
        width == 4 ? merge_some(&a, &b, (char *)merged, 4) : merge_some(&a, &b, (char *)merged, 8);
    LS_ASSERT(done + count <=
              run->length + b.loaded); /* no unread item of the rest is overwritten */
    memcpy(out + done * width, merged, (size_t)(count * width));
    done += count;
  }
}

#endif
