/* Rows too long for the oracle repeat a short pattern, so any part of the answer is known. */
#include "backends/gpu_radix.h"

#include <stdio.h>
#include <stdlib.h>

#include "backends/gpu_graph.h"
#include "sort/suite.h"

enum { PERIOD = 65521, STRIDE = 40503, SPACING = 65537, WINDOW = 1 << 17, WINDOWS = 200 };

/* The pattern is a permutation of the ranks below PERIOD, each made into a key. */
static int64_t rank_at(int64_t position) { return position % PERIOD * STRIDE % PERIOD; }
static uint32_t key_of(int64_t rank) { return (uint32_t)(rank * SPACING); }

static uint64_t element(const char *bytes, int64_t i, size_t width) {
  return width == 2   ? ((const uint16_t *)bytes)[i]
         : width == 4 ? ((const uint32_t *)bytes)[i]
                      : ((const uint64_t *)bytes)[i];
}

static void fill_with_pattern(char *keys, int64_t length, size_t width) {
  uint64_t *words = host_allocate(PERIOD, sizeof *words);
  char *pattern = host_allocate(PERIOD, width);
  for (int64_t i = 0; i < PERIOD; i++) words[i] = key_of(rank_at(i));
  row_write((image_row){pattern, (int64_t)width, width}, words, PERIOD);
  backend_copy(keys, pattern, PERIOD * width);
  for (int64_t done = PERIOD; done < length; done *= 2) {
    backend_copy(keys + done * width, keys, (done < length - done ? done : length - done) * width);
  }
  free(pattern);
  free(words);
}

/* Checks evenly spaced windows of the result, from its first item to its last. */
static void check_windows(const char *result, int64_t repeats, size_t width, int holds_indices) {
  char *window = host_allocate(WINDOW, width);
  int64_t wrong = 0;
  for (int64_t number = 0; number <= WINDOWS; number++) {
    const int64_t first = (repeats * PERIOD - WINDOW) * number / WINDOWS;
    backend_copy(window, result + first * width, WINDOW * width);
    for (int64_t i = 0; i < WINDOW; i++) {
      const int64_t rank = (first + i) / repeats, copy = (first + i) % repeats;
      const int64_t found = (int64_t)element(window, i, width);
      if (holds_indices) {
        wrong += rank_at(found) != rank || found / PERIOD != copy;
      } else {
        wrong += found != (width == 2 ? rank : key_of(rank));
      }
    }
  }
  expect(!wrong, "%lld items are wrong", (long long)wrong);
  free(window);
}

/* Halves the row until the card has room for it, and says so. */
static void check_long_row(lanesort_type type, int64_t repeats, int argsorts) {
  const size_t width = types[type].width, bytes_each = argsorts ? 3 * width + 13 : 2 * width + 1;
  size_t room, all;
  backend_finish();
  must(cudaMemGetInfo(&room, &all));
  for (; repeats * PERIOD * bytes_each > room; repeats /= 2)
    puts("The card is too small: halving the row.");
  const int64_t length = repeats * PERIOD;
  describe("%s[%lld]", types[type].name, (long long)length);
  void *data, *indices = NULL;
  must(cudaMalloc(&data, length * width));
  if (argsorts) must(cudaMalloc(&indices, length * sizeof(int64_t)));
  fill_with_pattern(data, length, width);
  const lanesort_tensor keys = {data, type, 1, &length, NULL, backend.device};
  const lanesort_tensor order = {indices, LANESORT_I64, 1, &length, NULL, backend.device};
  expect_ok(lanesort_sort(&keys, 0, &keys, argsorts ? &order : NULL, NULL));
  check_windows(data, repeats, width, 0);
  if (argsorts) check_windows(indices, repeats, sizeof(int64_t), 1);
  must(cudaFree(indices));
  must(cudaFree(data));
}

void radix_sorts_an_axis_past_two_to_the_32(void) {
  check_long_row(LANESORT_U32, 67000, 0);
  check_long_row(LANESORT_U16, 67000, 0);
}

void radix_argsorts_an_axis_past_two_to_the_31(void) { check_long_row(LANESORT_U32, 34000, 1); }

/* The place in the result of the first byte key that is at least `key`. */
static int64_t first_place(int key, int64_t repeats) {
  return repeats * (PERIOD / 256 * key + (key < PERIOD % 256 ? key : PERIOD % 256));
}

/* Indices then travel in 8 bytes. Even bytes as keys need 77 GB. */
void stress_argsorts_an_axis_past_two_to_the_32(void) {
  const int64_t repeats = 65600, length = repeats * PERIOD;
  char *data = backend_allocate(length), *indices = backend_allocate(length * sizeof(int64_t));
  fill_with_pattern(data, length, 1);
  const lanesort_tensor keys = {data, LANESORT_U8, 1, &length, NULL, backend.device};
  const lanesort_tensor order = {indices, LANESORT_I64, 1, &length, NULL, backend.device};
  expect_ok(lanesort_sort(&keys, 0, &keys, &order, NULL));
  int64_t *found = host_allocate(2 * PERIOD, sizeof *found), wrong = 0;
  for (int key = 0; key < 256; key++) {
    /* The first and the last period of each key's positions. */
    const int64_t each = (first_place(key + 1, repeats) - first_place(key, repeats)) / repeats;
    const size_t bytes = each * sizeof *found;
    backend_copy(found, indices + first_place(key, repeats) * sizeof *found, bytes);
    backend_copy(found + each, indices + first_place(key + 1, repeats) * sizeof *found - bytes,
                 bytes);
    for (int64_t at = 0, seen = 0; at < PERIOD; at++) {
      if (rank_at(at) % 256 != key) continue;
      wrong += found[seen] != at || found[each + seen] != length - PERIOD + at;
      seen++;
    }
  }
  expect(!wrong, "%lld indices are wrong", (long long)wrong);
  free(found);
  backend_free(indices);
  backend_free(data);
}

/* Checks one period of the outputs, which `offsets` cut into `count` segments. */
static void check_period(const char *keys, const char *indices, const int64_t *offsets, int count) {
  uint32_t *found = host_allocate(2 * PERIOD, sizeof *found), *order = found + PERIOD;
  backend_copy(found, keys + offsets[0] * sizeof *found, PERIOD * sizeof *found);
  backend_copy(order, indices + offsets[0] * sizeof *order, PERIOD * sizeof *order);
  int64_t wrong = 0; /* the keys are distinct, so keys that rise strictly are all of a segment's */
  for (int s = 0; s < count; s++) {
    const int64_t start = offsets[s] - offsets[0], length = offsets[s + 1] - offsets[s];
    for (int64_t i = start; i < start + length; i++) {
      wrong += order[i] >= length || found[i] != key_of(rank_at(start + order[i])) ||
               (i > start && found[i] <= found[i - 1]);
    }
  }
  expect(!wrong, "%lld items of the small segments are wrong", (long long)wrong);
  free(found);
}

void ragged_sorts_a_huge_segment_among_small_ones(void) {
  enum { REPEATS = 4600, SMALL = 250, COUNT = 2 * SMALL + 2 };
  const int64_t length = (REPEATS + 2L) * PERIOD, count = COUNT;
  const size_t width = sizeof(uint32_t);
  describe("u32[%lld] in %d segments", (long long)length, COUNT - 1);
  int64_t offsets[COUNT], *after = offsets + SMALL + 1;
  for (int64_t i = 0; i <= SMALL; i++) {
    offsets[i] = PERIOD * i * i * i / ((int64_t)SMALL * SMALL * SMALL);
    after[i] = length - PERIOD + offsets[i];
  }
  char *data = backend_allocate(length * width), *indices = backend_allocate(length * width);
  const lanesort_tensor keys = {data, LANESORT_U32, 1, &length, NULL, backend.device};
  const lanesort_tensor order = {indices, LANESORT_I32, 1, &length, NULL, backend.device};
  const lanesort_tensor cuts = {
      backend_allocate(sizeof offsets), LANESORT_I64, 1, &count, NULL, backend.device};
  backend_copy(cuts.data, offsets, sizeof offsets);
  fill_with_pattern(data, length, width);
  const lanesort_options options = {.offsets = &cuts, .relative_indices = 1};
  expect_ok(lanesort_sort(&keys, 0, &keys, &order, &options));
  check_period(data, indices, offsets, SMALL);
  check_windows(data + PERIOD * width, REPEATS, width, 0);
  check_windows(indices + PERIOD * width, REPEATS, width, 1);
  check_period(data, indices, after, SMALL);
  backend_free(cuts.data);
  backend_free(indices);
  backend_free(data);
}

/* The other stream's blocks take multiprocessors from under this one's, at no fixed moment. */
void radix_repeats_itself_beside_a_busy_stream(void) {
  sort_run busy, runs[2];
  sort_case c = rows_case(LANESORT_U32, 1, 1 << 22, KEYS_OUT);
  c.keys = RANDOM_BITS;
  sort_prepare(&busy, c);
  for (int i = 0; i < COUNT_OF(runs); i++) {
    c = rows_case(LANESORT_F32, 1, 200000, i ? KEYS_OUT : INDICES_32);
    c.algorithm = LANESORT_ALGORITHM_RADIX;
    c.keys = i ? RANDOM_BITS : SOME_SPECIALS;
    sort_prepare(&runs[i], c);
    sort_call_and_verify(&runs[i]);
  }
  cudaStream_t stream = busy.options.stream = side_stream();
  for (int repeat = 0, same = 1; repeat < 1000 * COUNT_OF(runs) && same; repeat++) {
    const sort_run *run = &runs[repeat % COUNT_OF(runs)];
    const test_tensor *output = run->c.outputs == KEYS_OUT ? &run->keys_out : &run->indices_out;
    must(cudaMemset(output->view.data, 0, (size_t)shape_length(c.shape, -1) * sizeof(float)));
    for (int i = 0; i < 2; i++) expect_ok(sort_call(&busy));
    same = expect_ok(sort_call(run)) && tensor_check(output, -1);
  }
  must(cudaStreamSynchronize(stream));
  sort_verify(&busy);
  must(cudaStreamDestroy(stream));
  sort_release(&busy);
  for (int i = 0; i < COUNT_OF(runs); i++) sort_release(&runs[i]);
}
