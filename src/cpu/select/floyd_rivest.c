/* A sample brackets the wanted word (after Floyd and Rivest), each thread splits its slice into the
 * words below, inside and above the bracket, and one thread finishes on the side that holds the
 * rank. That is nearly always the small one inside; an unlucky sample only costs time. */
#include "cpu/select/floyd_rivest.h"

#include <string.h>

#include "cpu/sort/plan.h"

enum {
  SAMPLE = 1024,
  MARGIN = 48, /* three standard deviations of a rank in the sample */
  LEAST_BRACKETED = 32 * SAMPLE
};

typedef struct bracket {
  const ls_kernels *kernels;
  char *words;
  int64_t count, low, high;
  int slices;
  int64_t cuts[LS_MAX_TEAM][4]; /* where each slice's sides start, and where it ends */
} bracket;

/* Takes one word from each of SAMPLE equal parts, at a place that follows no period of the data. */
static void choose_bounds(bracket *b, int64_t rank) {
  const int width = b->kernels->width;
  const int64_t stride = b->count / SAMPLE, middle = rank / stride;
  int64_t sample[SAMPLE];
  for (int64_t i = 0; i < SAMPLE; i++) {
    const uint64_t jitter = (uint64_t)i * 0x9e3779b97f4a7c15U >> 32;
    sample[i] = ls_cpu_word_at(b->words, width, i * stride + (int64_t)(jitter % (uint64_t)stride));
  }
  ls_kernels_for(8)->sort(sample, (ls_shape){1, SAMPLE});
  const int64_t greatest = width == 4 ? INT32_MAX : INT64_MAX;
  b->low = middle < MARGIN ? -greatest - 1 : sample[middle - MARGIN];
  b->high = middle + MARGIN >= SAMPLE ? greatest : sample[middle + MARGIN];
}

/* Moves the words up to `pivot` to the front of a range, and gives where they end. */
static int64_t split(const bracket *b, int64_t begin, int64_t end, int64_t pivot) {
  const ls_kernels *kernels = b->kernels;
  char *words = b->words + begin * kernels->width;
  if (end - begin >= LS_LEAST_PARTITION)
    return begin + kernels->partition(words, end - begin, pivot);
  if (end > begin) kernels->sort(words, (ls_shape){1, end - begin});
  while (begin < end && ls_cpu_word_at(b->words, kernels->width, begin) <= pivot) begin++;
  return begin;
}

static void split_slice(void *context, int64_t slice, int worker) {
  (void)worker;
  bracket *b = context;
  const int none_below = b->low == (b->kernels->width == 4 ? INT32_MIN : INT64_MIN);
  int64_t *cuts = b->cuts[slice];
  cuts[0] = ls_part_start(b->count, b->slices, slice);
  cuts[3] = ls_part_start(b->count, b->slices, slice + 1);
  cuts[2] = split(b, cuts[0], cuts[3], b->high);
  cuts[1] = none_below ? cuts[0] : split(b, cuts[0], cuts[2], b->low - 1);
}

static int64_t side_size(const bracket *b, int side) {
  int64_t size = 0;
  for (int i = 0; i < b->slices; i++) size += b->cuts[i][side + 1] - b->cuts[i][side];
  return size;
}

/* Moves the other slices' words of a side up to those of the first, and gives where they start. */
static char *join_side(const bracket *b, int side) {
  const int64_t width = b->kernels->width;
  char *end = b->words + b->cuts[0][side + 1] * width;
  for (int i = 1; i < b->slices; i++) {
    const size_t bytes = (size_t)((b->cuts[i][side + 1] - b->cuts[i][side]) * width);
    memmove(end, b->words + b->cuts[i][side] * width, bytes);
    end += bytes;
  }
  return b->words + b->cuts[0][side] * width;
}

ls_threshold ls_find_threshold(ls_cpu_team team, const ls_kernels *kernels, char *words,
                               int64_t count, int64_t rank) {
  if (count < LEAST_BRACKETED) return kernels->select->quickselect(words, count, rank);
  bracket b = {kernels, words, count, .slices = ls_team_size(count, team.threads)};
  choose_bounds(&b, rank);
  ls_run_tasks(team, b.slices, split_slice, &b);

  int side = 0;
  int64_t below = 0;
  while (below + side_size(&b, side) <= rank) below += side_size(&b, side++);
  if (side == 1 && b.low == b.high) return (ls_threshold){b.low, below};
  ls_threshold found =
      kernels->select->quickselect(join_side(&b, side), side_size(&b, side), rank - below);
  found.below += below;
  return found;
}
