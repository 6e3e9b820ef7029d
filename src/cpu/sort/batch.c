/* Sorts a batch: makes its operands dense, sorts words, and writes the outputs from them.
 *
 * Whole keys alone are encoded, sorted and decoded. Otherwise it is their positions that are
 * sorted, and those make every output. */
#include "cpu/sort/batch.h"

#include "cpu/sort/bit_range.h"
#include "cpu/sort/counting.h"
#include "cpu/sort/packed_sort.h"
#include "cpu/sort/parallel_quicksort.h"
#include "cpu/sort/presorted.h"
#include "cpu/stage.h"

/* Once narrow words leave over 1/8 of a batch to be sorted twice, wide ones are used for a while.
 */
enum { TOLERATED_SHARE = 8, WIDE_BATCHES = 63 };

enum { STRIP_BYTES = 1024, AHEAD_BYTES = 4096 };

/* A dense output, and the dense input that it is gathered from. */
typedef struct output {
  const char *from;
  char *to;
  int width;
  int64_t origin; /* of indices */
} output;

/* The arrays after the words. */
typedef struct scratch {
  char *input, *output, *ranges;
} scratch;

static scratch scratch_of(const ls_batch *batch) {
  const ls_cpu_plan *plan = batch->plan;
  if (!batch->scratch) return (scratch){0};
  char *input = batch->scratch + plan->word_bytes, *out = input + plan->input_bytes;
  return (scratch){input, out, out + plan->output_bytes};
}

static void encode(const ls_sorter *s, ls_slice part, void *unused) {
  (void)unused;
  s->kernels->encode(ls_keys_from(s->keys, part.begin), part.count, part.words);
}

static void decode(const ls_sorter *s, ls_slice part, void *to) {
  s->kernels->decode(s->keys.codec, part.words, part.count, (char *)to + part.begin * s->keys.width,
                     s->keys.width);
}

static void gather(const ls_sorter *s, ls_slice part, void *argument) {
  const output *out = argument;
  s->kernels->gather(part.words, part.shape, s->position_bits, out->from,
                     out->to + part.begin * out->width, out->width);
}

static void unpack(const ls_sorter *s, ls_slice part, void *argument) {
  const output *out = argument;
  s->kernels->unpack(part.words, part.count, s->position_bits, out->origin,
                     out->to + part.begin * out->width, out->width);
}

static char *first_element(const ls_batch *batch, const ls_operand *operand) {
  return ls_row_start(&batch->problem->rows, operand, batch->first_row);
}

static ls_staged_rows stage_of(const ls_batch *batch) {
  return (ls_staged_rows){batch->team, &batch->problem->rows, batch->first_row, batch->rows};
}

static const char *dense_input(const ls_batch *batch, const ls_operand *in, int staged,
                               char *spare) {
  if (!staged) return first_element(batch, in);
  ls_stage_in(stage_of(batch), in, spare);
  return spare;
}

static void prefetch(const char *data, int64_t bytes) {
  for (int64_t at = 0; at < bytes; at += LS_CACHE_LINE_BYTES)
    ls_cpu_prefetch(data, AHEAD_BYTES + at);
}

/* Short rows take no longer to sort than to move. So they go a few at a time, and memory is kept
 * busy with later ones meanwhile. */
static void sort_strips(const ls_sorter *s, char *sorted) {
  const ls_kernels *kernels = s->kernels;
  const int64_t length = s->shape.length, width = s->keys.width;
  const int64_t group = length <= LS_LANE_LENGTH ? kernels->lanes : 1;
  const int64_t strip =
      group * (int64_t)ls_max64(STRIP_BYTES / (group * length * kernels->width), 1);
  for (int64_t row = 0; row < s->shape.rows; row += strip) {
    const ls_shape shape = {(int64_t)ls_min64(strip, s->shape.rows - row), length};
    const int64_t first = row * length, count = shape.rows * length;
    char *words = s->words + first * kernels->width;
    prefetch(s->keys.data + first * width, count * width);
    kernels->encode(ls_keys_from(s->keys, first), count, words);
    prefetch(sorted + first * width, count * width);
    kernels->sort(words, shape);
    kernels->decode(s->keys.codec, words, count, sorted + first * width, (int)width);
  }
}

static void sort_rest_of_keys(const ls_sorter *s, int64_t first, int64_t count,
                              const void *sorted) {
  const ls_sorter rest = ls_part_of(s, first, (ls_shape){1, count});
  ls_quicksort(&rest, (ls_fused_phase){encode, NULL},
               (ls_fused_phase){decode, (char *)sorted + first * s->keys.width});
}

static void sort_rest_of_positions(const ls_sorter *s, int64_t first, int64_t count,
                                   const void *unused) {
  (void)unused;
  const ls_sorter rest = ls_part_of(s, first, (ls_shape){1, count});
  ls_sort_positions(&rest);
}

/* The sorter of the rows that ls_sort_presorted leaves, which may be none. */
static ls_sorter unsorted_rows(const ls_sorter *s, ls_run_output runs) {
  const int64_t done = ls_sort_presorted(s, runs), length = s->shape.length;
  return done ? ls_part_of(s, done * length, (ls_shape){s->shape.rows - done, length}) : *s;
}

static void sort_keys_alone(const ls_batch *batch, ls_sorter *s) {
  const ls_sort_problem *problem = batch->problem;
  const ls_cpu_plan *plan = batch->plan;
  const int in_words = s->keys.width == plan->word_width;
  char *sorted = first_element(batch, &problem->keys_out);
  if (plan->words_in_output) s->words = sorted;
  if (plan->staged.keys_out) sorted = in_words ? s->words : scratch_of(batch).output;
  s->keys.data = dense_input(batch, &problem->keys, plan->staged.keys,
                             in_words ? s->words : scratch_of(batch).input);
  if (plan->counted) s->words = NULL;
  const ls_sorter rest = unsorted_rows(
      s, (ls_run_output){sorted, 0, plan->counted ? NULL : sort_rest_of_keys, sorted});
  char *sorted_rest = sorted + (rest.keys.data - s->keys.data);
  if (plan->counted) {
    ls_count_keys(&rest, batch->counts, sorted_rest);
  } else if (plan->in_strips && !s->segments.each) {
    sort_strips(&rest, sorted_rest);
  } else if (rest.shape.rows) {
    ls_quicksort(&rest, (ls_fused_phase){encode, NULL}, (ls_fused_phase){decode, sorted_rest});
  }
  if (plan->staged.keys_out) ls_stage_out(stage_of(batch), sorted, &problem->keys_out);
}

/* Returns whether the words are now bare positions, with no prefix above them. */
static int sort_positions(const ls_batch *batch, ls_sorter *s) {
  const ls_cpu_plan *plan = batch->plan;
  const int narrow = plan->may_narrow && *batch->wide_batches == 0;
  if (narrow) s->kernels = ls_kernels_for(4);
  const ls_sorter rest = unsorted_rows(
      s, (ls_run_output){s->words, 1, plan->counted ? NULL : sort_rest_of_positions, NULL});
  if (plan->counted) ls_count_positions(&rest, batch->counts);
  if (plan->counted || !rest.shape.rows) return 1;
  const int64_t redone = ls_sort_positions(&rest);
  if (*batch->wide_batches) --*batch->wide_batches;
  if (narrow && redone > s->shape.rows * s->shape.length / TOLERATED_SHARE)
    *batch->wide_batches = WIDE_BATCHES;
  return 0;
}

static void write_output(const ls_batch *batch, const ls_sorter *s, ls_phase *writer,
                         const char *from, const ls_operand *to, int staged) {
  output out = {from, staged ? scratch_of(batch).output : first_element(batch, to), to->width,
                batch->origin};
  ls_run_phase(s, writer, &out);
  if (staged) ls_stage_out(stage_of(batch), out.to, to);
}

/* Makes positions count from their segments' starts. */
static void rebase_positions(const ls_sorter *s) {
  for (int64_t i = 0; i < s->segments.count; i++) {
    const ls_short_segment segment = s->segments.each[i];
    const int32_t start =
        s->shape.rows > 1 ? segment.start % (int32_t)s->shape.length : segment.start;
    if (s->kernels->width == 4) {
      for (int j = 0; j < segment.length; j++) ((int32_t *)s->words)[segment.start + j] -= start;
    } else {
      for (int j = 0; j < segment.length; j++) ((int64_t *)s->words)[segment.start + j] -= start;
    }
  }
}

/* An input that is also an output is read from a copy. Indices come last, since they may overwrite
 * the words. */
static void sort_with_positions(const ls_batch *batch, ls_sorter *s) {
  const ls_sort_problem *problem = batch->problem;
  const ls_cpu_plan *plan = batch->plan;
  const ls_staging staged = plan->staged;
  const int keys_in_place = problem->keys_out.width && problem->keys_out.data == problem->keys.data;
  if (plan->words_in_output) s->words = first_element(batch, &problem->indices_out);
  const char *keys =
      dense_input(batch, &problem->keys, staged.keys || keys_in_place, scratch_of(batch).input);
  s->keys.data = keys;
  if (problem->ignored) {
    s->keys =
        ls_extract_ranges(s, problem->ignored, scratch_of(batch).ranges, plan->compared_width);
  }
  const int bare = sort_positions(batch, s);
  if (problem->keys_out.width) {
    write_output(batch, s, gather, keys, &problem->keys_out, staged.keys_out);
  }
  if (problem->values_out.width) {
    const int copied = staged.values || problem->values_out.data == problem->values.data;
    const char *values = dense_input(batch, &problem->values, copied, scratch_of(batch).input);
    write_output(batch, s, gather, values, &problem->values_out, staged.values_out);
  }
  if (problem->indices_out.width && !(bare && plan->words_in_output && !batch->origin)) {
    if (batch->relative && s->segments.each) rebase_positions(s);
    write_output(batch, s, unpack, NULL, &problem->indices_out, staged.indices_out);
  }
}

void ls_sort_batch(const ls_batch *batch) {
  const ls_sort_problem *problem = batch->problem;
  ls_sorter sorter = {.team = batch->team,
                      .kernels = ls_kernels_for(batch->plan->word_width),
                      .shape = {batch->rows, problem->rows.length},
                      .segments = batch->segments,
                      .keys = {NULL, problem->keys.width, &problem->codec},
                      .words = batch->scratch,
                      .position_bits = batch->plan->position_bits};
  if (ls_sorts_codes(problem)) {
    sort_keys_alone(batch, &sorter);
  } else {
    sort_with_positions(batch, &sorter);
  }
}
