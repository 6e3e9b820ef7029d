/* Sorts each row as (code, position) pairs by a stable radix sort, then gathers the outputs. */
#include <string.h>

#include "cpu/cpu.h"

enum { INSERTION_LIMIT = 48 };

typedef struct pair {
  uint64_t code;
  int64_t position;
} pair;

const char *ls_cpu_name(void) { return "portable"; }

static uint64_t load_key(const char *key, int width) {
  switch (width) {
    case 1: return (uint64_t) * (const uint8_t *)key << 56;
    case 2: return (uint64_t) * (const uint16_t *)key << 48;
    case 4: return (uint64_t) * (const uint32_t *)key << 32;
    default: return *(const uint64_t *)key;
  }
}

static void insertion_sort(pair *pairs, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    const pair next = pairs[i];
    int64_t j = i;
    for (; j > 0 && pairs[j - 1].code > next.code; j--) pairs[j] = pairs[j - 1];
    pairs[j] = next;
  }
}

/* Returns whichever of the two arrays holds the result. */
static pair *radix_sort(pair *pairs, pair *spare, int64_t count, int bits) {
  for (int shift = 64 - bits; shift < 64; shift += 8) {
    int64_t starts[257] = {0};
    for (int64_t i = 0; i < count; i++) starts[(pairs[i].code >> shift & 255) + 1]++;
    for (int digit = 0; digit < 256; digit++) starts[digit + 1] += starts[digit];
    for (int64_t i = 0; i < count; i++) spare[starts[pairs[i].code >> shift & 255]++] = pairs[i];
    pair *const sorted = spare;
    spare = pairs;
    pairs = sorted;
  }
  return pairs;
}

/* Goes through `spare`, since the output may be the input. */
static void permute(const ls_rows *rows, int64_t row, const ls_operand *in, const ls_operand *out,
                    const pair *pairs, char *spare) {
  const size_t width = (size_t)out->width;
  if (!width) return;
  const char *from = ls_row_start(rows, in, row);
  char *to = ls_row_start(rows, out, row);
  for (int64_t i = 0; i < rows->length; i++) {
    memcpy(spare + i * width, from + pairs[i].position * in->step, width);
  }
  for (int64_t i = 0; i < rows->length; i++) memcpy(to + i * out->step, spare + i * width, width);
}

static void sort_row(const ls_sort_problem *problem, int64_t row, pair *scratch) {
  const ls_rows *rows = &problem->rows;
  const char *keys = ls_row_start(rows, &problem->keys, row);
  pair *pairs = scratch;
  for (int64_t i = 0; i < rows->length; i++) {
    const uint64_t key = load_key(keys + i * problem->keys.step, problem->keys.width);
    pairs[i] = (pair){ls_encode64(&problem->codec, key), i};
  }
  if (rows->length <= INSERTION_LIMIT) {
    insertion_sort(pairs, rows->length);
  } else {
    pairs = radix_sort(pairs, scratch + rows->length, rows->length, problem->format.bits);
  }
  char *spare = (char *)(pairs == scratch ? scratch + rows->length : scratch);
  permute(rows, row, &problem->keys, &problem->keys_out, pairs, spare);
  permute(rows, row, &problem->values, &problem->values_out, pairs, spare);

  const ls_operand *indices = &problem->indices_out;
  if (!indices->width) return;
  char *index = ls_row_start(rows, indices, row);
  for (int64_t i = 0; i < rows->length; i++) {
    if (indices->width == 4) {
      *(int32_t *)(index + i * indices->step) = (int32_t)pairs[i].position;
    } else {
      *(int64_t *)(index + i * indices->step) = pairs[i].position;
    }
  }
}

lanesort_workspace_size ls_cpu_sort_size(const ls_sort_problem *problem,
                                         const lanesort_options *options) {
  (void)options;
  const size_t bytes = 2 * sizeof(pair) * (size_t)problem->rows.length;
  return (lanesort_workspace_size){bytes, bytes};
}

void ls_cpu_sort(const ls_sort_problem *problem, const lanesort_options *options, void *workspace) {
  (void)options;
  for (int64_t row = 0; row < problem->rows.count; row++) sort_row(problem, row, workspace);
}
