/* Sorts a batch in phases over dense arrays, each of which a team shares by slices.
 *
 * Keys alone are encoded, sorted and decoded. Otherwise each key's code, or as much of it as fits,
 * is packed above its position. No two such words are equal, so sorting them in any way is stable,
 * and their positions then make every output. */
#include "cpu/batch.h"

#include "cpu/count.h"
#include "cpu/path.h"
#include "cpu/split.h"
#include "cpu/stage.h"

enum { PACK_KEYS = 2048 }; /* packing passes twice over its words, so it takes few at a time */

typedef struct sorter sorter;

/* Positions `begin` onwards of every row. A batch of several rows is one slice. */
typedef struct slice {
  int64_t number, begin, count;
  ls_shape shape;
} slice;

typedef void phase(sorter *s, slice part);

struct sorter {
  const ls_batch *batch;
  const ls_kernels *kernels;
  ls_shape shape;
  ls_keys keys;
  char *words;
  ls_packing packing;

  phase *running;
  const char *from; /* the dense input, output and element width of an output's phase */
  char *to;
  int width;
  ls_survey *surveys; /* one a slice */
  int64_t *cuts;      /* where the slices start and end, if not evenly */
};

static void run_slice(void *context, int64_t number, int worker) {
  (void)worker;
  sorter *s = context;
  const int slices = s->batch->team.threads;
  const int64_t length = s->shape.length, rows = s->shape.rows;
  const int64_t begin = s->cuts ? s->cuts[number] : ls_part_start(length, slices, number);
  const int64_t end = s->cuts ? s->cuts[number + 1] : ls_part_start(length, slices, number + 1);
  s->running(s, (slice){number, begin, rows * (end - begin), {rows, end - begin}});
}

static void run(sorter *s, phase *next) {
  s->running = next;
  ls_run_tasks(s->batch->team, s->batch->team.threads, run_slice, s);
}

static ls_keys keys_at(const sorter *s, int64_t i) {
  return (ls_keys){s->keys.data + i * s->keys.width, s->keys.width, s->keys.codec};
}

static char *words_at(const sorter *s, int64_t i) { return s->words + i * s->kernels->width; }

static void encode(sorter *s, slice part) {
  s->kernels->encode(keys_at(s, part.begin), part.count, words_at(s, part.begin));
}

static void decode(sorter *s, slice part) {
  s->kernels->decode(s->keys.codec, words_at(s, part.begin), part.count,
                     s->to + part.begin * s->keys.width, s->keys.width);
}

static void survey(sorter *s, slice part) {
  const ls_kernels *kernels = s->keys.width == 8 ? ls_cpu_path()->wide : ls_cpu_path()->narrow;
  s->surveys[part.number] = kernels->survey(keys_at(s, part.begin), part.count);
}

static void pack(sorter *s, slice part) {
  const int64_t end = part.begin + part.shape.length, step = part.shape.rows > 1 ? end : PACK_KEYS;
  for (int64_t i = part.begin; i < end; i += step) {
    const ls_shape shape = {part.shape.rows, (int64_t)ls_min64(step, end - i)};
    s->kernels->pack(keys_at(s, i), shape, i, s->packing, words_at(s, i));
  }
}

static void repair(sorter *s, slice part) {
  s->kernels->repair(s->keys, part.shape, s->packing.position_bits, words_at(s, part.begin));
}

static void gather(sorter *s, slice part) {
  s->kernels->gather(words_at(s, part.begin), part.shape, s->batch->plan->position_bits, s->from,
                     s->to + part.begin * s->width, s->width);
}

static void unpack(sorter *s, slice part) {
  s->kernels->unpack(words_at(s, part.begin), part.count, s->batch->plan->position_bits,
                     s->to + part.begin * s->width, s->width);
}

static void sort_words(const sorter *s) {
  if (s->batch->team.threads > 1) {
    ls_sort_in_team(s->batch->team, s->kernels, s->words, s->shape.length);
  } else {
    s->kernels->sort(s->words, s->shape);
  }
}

/* Keys that fit whole need no survey. */
static ls_packing choose_packing(sorter *s) {
  const int word_bits = 8 * s->kernels->width, position_bits = s->batch->plan->position_bits;
  if (8 * s->keys.width + position_bits <= word_bits) return (ls_packing){0, 0, position_bits, 1};
  ls_survey surveys[LS_MAX_TEAM], whole = ls_empty_survey();
  s->surveys = surveys;
  run(s, survey);
  s->surveys = NULL;
  for (int i = 0; i < s->batch->team.threads; i++) whole = ls_join_surveys(whole, surveys[i]);
  return ls_choose_packing(whole, word_bits, position_bits);
}

/* The first of a row's sorted words after `i` to have another prefix. */
static int64_t end_of_run(const sorter *s, int64_t i) {
  const int width = s->kernels->width, shift = s->packing.position_bits;
  const int64_t prefix = ls_word_at(s->words, width, i) >> shift;
  int64_t end = s->shape.length;
  while (i + 1 < end) {
    const int64_t middle = i + (end - i) / 2;
    *(ls_word_at(s->words, width, middle) >> shift == prefix ? &i : &end) = middle;
  }
  return end;
}

/* A run of equal prefixes must lie in one slice. */
static void repair_runs(sorter *s) {
  const int slices = s->batch->team.threads;
  int64_t cuts[LS_MAX_TEAM + 1];
  cuts[0] = 0;
  for (int i = 1; i <= slices; i++) {
    cuts[i] = end_of_run(s, ls_part_start(s->shape.length, slices, i) - 1);
  }
  s->cuts = cuts;
  run(s, repair);
  s->cuts = NULL;
}

static void sort_positions(sorter *s) {
  s->packing = choose_packing(s);
  run(s, pack);
  sort_words(s);
  if (!s->packing.exact) repair_runs(s);
}

static char *first_element(const ls_batch *batch, const ls_operand *operand) {
  return ls_row_start(&batch->problem->rows, operand, batch->first_row);
}

static const char *dense_input(const ls_batch *batch, const ls_operand *in, int staged,
                               char *spare) {
  if (!staged) return first_element(batch, in);
  ls_stage_in(batch, in, spare);
  return spare;
}

static void sort_keys_alone(sorter *s) {
  const ls_batch *batch = s->batch;
  const ls_sort_problem *problem = batch->problem;
  const ls_cpu_plan *plan = batch->plan;
  const int in_words = s->keys.width == plan->word_width;
  char *const out = first_element(batch, &problem->keys_out);
  if (plan->words_in_output) s->words = out;
  s->keys.data =
      dense_input(batch, &problem->keys, plan->staged.keys, in_words ? s->words : batch->input);
  s->to = !plan->staged.keys_out ? out : in_words ? s->words : batch->output;
  if (plan->counted) {
    ls_count_keys(batch, s->keys, s->to);
  } else {
    run(s, encode);
    sort_words(s);
    run(s, decode);
  }
  if (plan->staged.keys_out) ls_stage_out(batch, s->to, &problem->keys_out);
}

static void write_output(sorter *s, phase *writer, const ls_operand *out, int staged) {
  s->to = staged ? s->batch->output : first_element(s->batch, out);
  s->width = out->width;
  run(s, writer);
  if (staged) ls_stage_out(s->batch, s->to, out);
}

/* An input that is also an output is read from a copy. Indices come last, since they may overwrite
 * the words. */
static void sort_with_positions(sorter *s) {
  const ls_batch *batch = s->batch;
  const ls_sort_problem *problem = batch->problem;
  const ls_cpu_plan *plan = batch->plan;
  const ls_staging staged = plan->staged;
  const int keys_in_place = problem->keys_out.width && problem->keys_out.data == problem->keys.data;
  if (plan->words_in_output) s->words = first_element(batch, &problem->indices_out);
  s->keys.data = dense_input(batch, &problem->keys, staged.keys || keys_in_place, batch->input);
  if (plan->counted) {
    ls_count_positions(batch, s->keys, s->words);
  } else {
    sort_positions(s);
  }
  if (problem->keys_out.width) {
    s->from = s->keys.data;
    write_output(s, gather, &problem->keys_out, staged.keys_out);
  }
  if (problem->values_out.width) {
    const int in_place = problem->values_out.data == problem->values.data;
    s->from = dense_input(batch, &problem->values, staged.values || in_place, batch->input);
    write_output(s, gather, &problem->values_out, staged.values_out);
  }
  if (problem->indices_out.width && !(plan->counted && plan->words_in_output)) {
    write_output(s, unpack, &problem->indices_out, staged.indices_out);
  }
}

void ls_sort_batch(const ls_batch *batch) {
  const ls_sort_problem *problem = batch->problem;
  const ls_path *path = ls_cpu_path();
  sorter s = {.batch = batch,
              .kernels = batch->plan->word_width == 8 ? path->wide : path->narrow,
              .shape = {batch->rows, problem->rows.length},
              .keys = {NULL, problem->keys.width, &problem->codec},
              .words = batch->words};
  if (ls_keys_alone(problem)) {
    sort_keys_alone(&s);
  } else {
    sort_with_positions(&s);
  }
}
