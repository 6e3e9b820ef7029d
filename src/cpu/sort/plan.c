/* Plans a sort. All of its thresholds, but for the kernels' own, are here. */
#include "cpu/sort/plan.h"

#include "cpu/extents.h"

enum {
  /* Rows that interleave in memory are batched so as to use whole cache lines, within the L2. */
  INTERLEAVED_ROWS = 16,
  INTERLEAVED_KEYS = 1 << 17,

  WORKER_KEYS = 1 << 15, /* the least work that is worth waking a thread for */
  TEAM_KEYS = 1 << 16,   /* the least for a thread that shares a row, and so is woken many times */

  /* The longest rows whose positions usually leave enough of a 32-bit word to tell keys apart. A
   * float spends some of it on its exponent. */
  NARROW_LENGTH_INTEGER = 8192,
  NARROW_LENGTH_F32 = 2048,
  NARROW_LENGTH_F64 = 256,

  STRIP_LENGTH = 512, /* strips pay for rows this short, of a call that overflows the fast caches */

  /* Longer rows of keys of 1 and of 2 bytes are counted. */
  COMPARED_LENGTH_1 = 1024,
  COMPARED_LENGTH_2 = LS_SETTLED_LENGTH
};

static int64_t choose_batch_rows(const ls_sort_problem *problem, int threads) {
  const int64_t length = problem->rows.length;
  int64_t rows = LS_BATCH_KEYS / length;
  if (rows > INTERLEAVED_ROWS) {
    rows -= rows % INTERLEAVED_ROWS; /* also whole groups of vector lanes */
  } else if (ls_interleaves(&problem->keys) || ls_interleaves(&problem->keys_out) ||
             ls_interleaves(&problem->values) || ls_interleaves(&problem->values_out) ||
             ls_interleaves(&problem->indices_out)) {
    const int64_t share = problem->rows.count / threads;
    rows = greatest(rows, least(least(INTERLEAVED_ROWS, INTERLEAVED_KEYS / length), share));
  }
  return clamp(rows, problem->rows.count);
}

/* How many bits of each key the problem compares. */
static int compared_bits(const ls_sort_problem *problem) {
  return problem->ignored ? __builtin_clzll(problem->ignored) : problem->format.bits;
}

static int compared_width(const ls_sort_problem *problem) {
  const int bits = compared_bits(problem);
  return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
}

static int is_counted(const ls_sort_problem *problem) {
  const int width = compared_width(problem);
  return width <= 2 && problem->rows.length > (width == 1 ? COMPARED_LENGTH_1 : COMPARED_LENGTH_2);
}

static size_t count_bytes(const ls_sort_problem *problem) {
  return is_counted(problem) ? sizeof(int64_t) << (compared_width(problem) == 1 ? 8 : 16) : 0;
}

int ls_team_size(int64_t length, int threads) {
  return (int)clamp(length / TEAM_KEYS, least(threads, LS_MAX_TEAM));
}

int ls_worth_waking(int64_t keys, int threads) { return (int)clamp(keys / WORKER_KEYS, threads); }

static void share_rows(ls_cpu_plan *plan, const ls_rows *rows, int threads) {
  plan->team = ls_team_size(rows->length, threads);

  /* The rows left for a last round would idle some threads. A team does better if it is larger by
   * enough to pay for its extra passes. */
  const int64_t last_round = rows->count % threads;
  if (plan->batch_rows == 1 && plan->team > 1 && 3 * (int64_t)plan->team >= 4 * last_round) {
    plan->shared_rows = last_round;
  }
  const int64_t batches = (rows->count - plan->shared_rows) / plan->batch_rows;
  plan->workers = (int)clamp(batches, ls_worth_waking(rows->count * rows->length, threads));
}

static int needs_staging(const ls_operand *operand, const ls_rows *rows, int64_t batch_rows) {
  if (!operand->width) return 0;
  if (operand->step != operand->width && rows->length > 1) return 1;
  if (batch_rows == 1) return 0;
  return rows->rank > 1 || operand->strides[0] != rows->length * operand->width;
}

static int choose_word_width(const ls_sort_problem *problem, const ls_cpu_plan *plan) {
  const int bits = compared_bits(problem);
  if (ls_sorts_codes(problem)) return bits == 64 ? 8 : 4;
  if (plan->counted) return problem->indices_out.width == 8 || plan->position_bits > 31 ? 8 : 4;
  return bits + plan->position_bits <= 32 ? 4 : 8;
}

/* Keys that are sorted among fewer can spare more bits for their positions. */
static int may_narrow(const ls_sort_problem *problem, const ls_cpu_plan *plan, int64_t longest) {
  const ls_key_format format = problem->format;
  if (ls_sorts_codes(problem) || plan->counted || plan->word_width == 4) return 0;
  const int64_t floats = format.bits == 32 ? NARROW_LENGTH_F32 : NARROW_LENGTH_F64;
  const int64_t row = format.largest_number ? floats : NARROW_LENGTH_INTEGER;
  return longest <= row * row >> plan->position_bits;
}

/* Keys as wide as words are converted where they lie, and counted ones need no words. */
static void lay_out_keys_alone(ls_cpu_plan *plan, int64_t keys, int width) {
  if (width == plan->word_width) {
    plan->words_in_output = !plan->staged.keys_out;
  } else {
    plan->input_bytes = ls_line_aligned_bytes(keys, plan->staged.keys ? width : 0);
    plan->output_bytes = ls_line_aligned_bytes(keys, plan->staged.keys_out ? width : 0);
  }
  if (!plan->words_in_output && !plan->counted) {
    plan->word_bytes = ls_line_aligned_bytes(keys, plan->word_width);
  }
}

/* Operands take turns in the two buffers. An input with an output may turn out to be that output,
 * which descriptors do not tell, so there is always room to copy it. */
static void lay_out_with_positions(ls_cpu_plan *plan, int64_t keys,
                                   const ls_sort_problem *problem) {
  const ls_staging staged = plan->staged;
  plan->words_in_output =
      problem->indices_out.width == plan->word_width && !staged.indices_out && !plan->may_narrow;
  if (!plan->words_in_output) plan->word_bytes = ls_line_aligned_bytes(keys, plan->word_width);

  const int key_width = staged.keys || problem->keys_out.width ? problem->keys.width : 0;
  plan->input_bytes = ls_line_aligned_bytes(keys, greatest(key_width, problem->values.width));

  int64_t width = staged.keys_out ? problem->keys_out.width : 0;
  if (staged.values_out) width = greatest(width, problem->values_out.width);
  if (staged.indices_out) width = greatest(width, problem->indices_out.width);
  plan->output_bytes = ls_line_aligned_bytes(keys, width);
  if (problem->ignored) plan->range_bytes = ls_line_aligned_bytes(keys, plan->compared_width);
}

ls_cpu_plan ls_cpu_make_plan(const ls_sort_problem *problem, int threads, int64_t longest_segment) {
  const ls_rows *rows = &problem->rows;
  ls_cpu_plan plan = {.batch_rows = choose_batch_rows(problem, threads),
                      .compared_width = compared_width(problem),
                      .counted = is_counted(problem) && !longest_segment,
                      .position_bits = ls_bit_length((uint64_t)rows->length - 1),
                      .count_bytes = count_bytes(problem)};
  share_rows(&plan, rows, threads);
  plan.word_width = choose_word_width(problem, &plan);
  plan.may_narrow = may_narrow(problem, &plan, longest_segment ? longest_segment : rows->length);
  plan.staged = (ls_staging){needs_staging(&problem->keys, rows, plan.batch_rows),
                             needs_staging(&problem->values, rows, plan.batch_rows),
                             needs_staging(&problem->keys_out, rows, plan.batch_rows),
                             needs_staging(&problem->values_out, rows, plan.batch_rows),
                             needs_staging(&problem->indices_out, rows, plan.batch_rows)};
  if (ls_sorts_codes(problem)) {
    plan.in_strips = rows->length <= STRIP_LENGTH && !plan.staged.keys && !plan.staged.keys_out &&
                     rows->count * rows->length >= ls_fast_cache_bytes() / problem->keys.width;
    lay_out_keys_alone(&plan, plan.batch_rows * rows->length, problem->keys.width);
  } else {
    lay_out_with_positions(&plan, plan.batch_rows * rows->length, problem);
  }
  return plan;
}

int64_t ls_most_key_bytes(const ls_sort_problem *problem) {
  const int64_t input = greatest(problem->keys.width, problem->values.width);
  if (ls_sorts_codes(problem)) return input < 4 ? 4 + 2 * input : input;
  const int64_t range = problem->ignored ? compared_width(problem) : 0;
  return 8 + input + greatest(input, problem->indices_out.width) + range;
}

/* Each factor only grows with the extents. */
size_t ls_cpu_sort_bound(const ls_sort_problem *problem, int threads) {
  const int64_t length = problem->rows.length, keys = problem->rows.count * length;
  const int64_t awake = ls_worth_waking(keys, threads);
  const int64_t interleaved =
      least(least(length, INTERLEAVED_KEYS) * INTERLEAVED_ROWS, INTERLEAVED_KEYS);
  const int64_t batch = greatest(greatest(length, LS_BATCH_KEYS), interleaved);
  const int64_t held = batch > keys / awake ? keys : awake * batch;
  return (size_t)held * (size_t)ls_most_key_bytes(problem) +
         (size_t)awake * (count_bytes(problem) + LS_ROUNDING_BYTES);
}

size_t ls_cpu_plan_bytes(const ls_sort_problem *problem, int threads, int64_t longest_segment) {
  const ls_cpu_plan plan = ls_cpu_make_plan(problem, threads, longest_segment);
  const size_t tables = (size_t)greatest(plan.workers, plan.shared_rows ? plan.team : 1);
  return (size_t)plan.workers * ls_worker_bytes(&plan) + tables * plan.count_bytes;
}
