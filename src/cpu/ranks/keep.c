/* keep_top on the CPU, a row a thread. Quickselect moves the first k words to the front, and then
 * halves the range in which the mass runs out. That gives the last logit to keep, and one more pass
 * writes the row. The words here come from the codec without ties, so each gives back its logit;
 * the order among tied logits does not change how many are kept. */
#include "cpu/extents.h"
#include "cpu/ranks/cpu.h"
#include "cpu/ranks/float_mode.h"
#include "cpu/ranks/words.h"
#include "cpu/threads/tasks.h"
#include "ranks/mass.h"

enum {
  WALKED_WORDS = 32, /* A range of up to this many is sorted and walked. */
  FIRST_SHARE = 16,  /* Most of the mass is in few logits, so the first cut is at 1/16 of them. */
  TASK_KEYS = 1 << 14,
  ROW_KEYS = 64 /* A row costs about as much as so many more keys. */
};

typedef struct call {
  const ls_keep_problem *problem;
  const ls_kernels *kernels;
  char *workspace;
  int64_t task_rows;
} call;

static uint64_t key_of_word(const call *c, int64_t word) {
  return ls_decode_bits64(&c->problem->exact_codec, ls_code_of_word(c->kernels, word));
}

/* ---- Mass ---- */

/* `kind` and `width` are constants, so that the loop is vectorized. */
LS_INLINE void find_gaps(int kind, int width, ls_peak peak, const char *keys, int64_t count,
                         float *gaps) {
  for (int64_t i = 0; i < count; i++)
    gaps[i] =
        ls_gap_of_kind(kind, peak, ls_read_element(keys + i * width, width) << (64 - 8 * width));
}

/* Gives the masses of up to a chunk of words, in the form of ls_mass_and_fraction. */
static void weigh_chunk(const call *c, ls_peak peak, const char *words, int64_t count,
                        float *masses) {
  const int width = c->problem->logits.width;
  _Alignas(LS_CACHE_LINE_BYTES) char keys[LS_CHUNK_KEYS * 8];
  c->kernels->decode(&c->problem->exact_codec, words, count, keys, width);
  if (peak.kind == LS_GAP_OF_TIES) {
    find_gaps(LS_GAP_OF_TIES, width, peak, keys, count, masses);
  } else if (peak.kind == LS_GAP_OF_DOUBLES) {
    find_gaps(LS_GAP_OF_DOUBLES, 8, peak, keys, count, masses);
  } else if (peak.kind == LS_GAP_OF_HALVES) {
    find_gaps(LS_GAP_OF_HALVES, 2, peak, keys, count, masses);
  } else if (width == 2) {
    find_gaps(LS_GAP_OF_FLOATS, 2, peak, keys, count, masses);
  } else {
    find_gaps(LS_GAP_OF_FLOATS, 4, peak, keys, count, masses);
  }
  for (int64_t i = 0; i < count; i++) masses[i] = ls_mass_and_fraction(masses[i]);
}

static uint64_t mass_of(const call *c, ls_peak peak, const char *words, int64_t count) {
  float masses[LS_CHUNK_KEYS];
  uint64_t sum = 0;
  for (int64_t begin = 0; begin < count; begin += LS_CHUNK_KEYS) {
    const int64_t chunk = least(count - begin, LS_CHUNK_KEYS);
    weigh_chunk(c, peak, words + begin * c->kernels->width, chunk, masses);
    for (int64_t i = 0; i < chunk; i++) sum += (uint64_t)(int64_t)masses[i];
  }
  return sum;
}

/* The rank of the last of `count` words that a share `p` keeps, and at which it leaves that word.
 */
static int64_t last_of_nucleus(const call *c, char *words, int64_t count, double p) {
  const ls_kernels *kernels = c->kernels;
  const ls_peak peak =
      ls_make_peak(c->problem, key_of_word(c, kernels->select->quickselect(words, count, 0).word));
  uint64_t allowed = ls_mass_allowed(p, mass_of(c, peak, words, count));
  int64_t begin = 0;
  for (int64_t share = FIRST_SHARE; count > WALKED_WORDS; share = 2) {
    char *range = words + begin * kernels->width;
    const int64_t front = count / share;
    kernels->select->quickselect(range, count, front);
    const uint64_t mass = mass_of(c, peak, range, front);
    if (mass > allowed) {
      count = front;
    } else {
      allowed -= mass;
      begin += front;
      count -= front;
    }
  }
  float masses[WALKED_WORDS];
  kernels->sort(words + begin * kernels->width, (ls_shape){1, count});
  weigh_chunk(c, peak, words + begin * kernels->width, count, masses);
  for (int64_t i = 0; i + 1 < count && (uint64_t)masses[i] <= allowed; i++, begin++)
    allowed -= (uint64_t)masses[i];
  return begin;
}

/* ---- Writing a row ---- */

/* Keeps the logits whose words are at most `last`. */
#define KEEP_LOOP(key_type, word_type, from_step, to_step)                       \
  for (int64_t i = 0; i < count; i++) {                                          \
    const key_type key = *(const key_type *)(from + i * (from_step));            \
    *(key_type *)(to + i * (to_step)) =                                          \
        ((const word_type *)words)[i] <= (word_type)last ? key : (key_type)fill; \
  }

static void keep_up_to(const ls_keep_problem *problem, const char *from, char *to,
                       const char *words, int64_t count, int64_t last) {
  const int64_t width = problem->logits.width, from_step = problem->logits.step;
  const int64_t to_step = problem->out.step;
  const uint64_t fill = problem->fill;
  const int dense = from_step == width && to_step == width;
  if (width == 2 && dense) KEEP_LOOP(uint16_t, int32_t, 2, 2)
  if (width == 4 && dense) KEEP_LOOP(uint32_t, int32_t, 4, 4)
  if (width == 2 && !dense) KEEP_LOOP(uint16_t, int32_t, from_step, to_step)
  if (width == 4 && !dense) KEEP_LOOP(uint32_t, int32_t, from_step, to_step)
  if (width == 8) KEEP_LOOP(uint64_t, int64_t, from_step, to_step)
}

/* Keeps the first `kept` logits. The last of them has `word`, under the codec with ties. */
static void write_row(const call *c, const ls_source *logits, char *out, char *words, int64_t kept,
                      int64_t word) {
  const ls_keep_problem *problem = c->problem;
  const ls_kernels *kernels = c->kernels;
  const ls_item_range all = {0, logits->length};
  const ls_source encoded = {words, all.end, kernels->width, kernels->width, NULL, NULL};
  kernels->select->group_minima(logits, all, 0, words);
  const ls_filter_counts counts = ls_count_words(kernels, &encoded, all, word);
  const int64_t ties = kept - counts.below;
  /* From the first tie that is dropped, only lesser words stay. */
  const int64_t split =
      ties < counts.ties ? ls_position_of_tie(kernels, &encoded, word, ties) : all.end;
  keep_up_to(problem, logits->data, out, words, split, word);
  if (split == all.end) return;
  if (!counts.below) { /* then `word` may be the least that there is */
    for (int64_t i = split; i < all.end; i++)
      ls_write_element(out + i * problem->out.step, problem->out.width, problem->fill);
    return;
  }
  keep_up_to(problem, logits->data + split * logits->stride, out + split * problem->out.step,
             words + split * kernels->width, all.end - split, word - 1);
}

static void keep_in_row(const call *c, int64_t row, char *words) {
  const ls_keep_problem *problem = c->problem;
  const ls_kernels *kernels = c->kernels;
  const int64_t length = problem->rows.length;
  const ls_cutoff cutoff = ls_cutoff_of_row(problem, row);
  ls_source logits = {ls_row_start(&problem->rows, &problem->logits, row),
                      length,
                      problem->logits.step,
                      problem->logits.width,
                      &problem->exact_codec,
                      NULL};
  char *out = ls_row_start(&problem->rows, &problem->out, row);
  kernels->select->group_minima(&logits, (ls_item_range){0, length}, 0, words);
  if (cutoff.k == length && (cutoff.p == 1 || length == 1)) {
    keep_up_to(problem, logits.data, out, words, length, ls_word_of_code(kernels, UINT64_MAX));
    return;
  }
  int64_t last = cutoff.k - 1, word = 0;
  if (cutoff.k < length) word = kernels->select->quickselect(words, length, last).word;
  if (cutoff.p < 1 && last) {
    last = last_of_nucleus(c, words, cutoff.k, cutoff.p);
    word = ls_cpu_word_at(words, kernels->width, last);
  }
  logits.codec = &problem->codec;
  write_row(c, &logits, out, words, last + 1,
            ls_word_of_code(kernels, ls_encode64(&problem->codec, key_of_word(c, word))));
}

static void run_task(void *context, int64_t index, int worker) {
  const call *c = context;
  const ls_rows *rows = &c->problem->rows;
  char *words = c->workspace + worker * ls_words_bytes(rows->length, c->problem->logits.width);
  const uint64_t mode = ls_swap_float_mode(LS_DEFAULT_FLOAT_MODE);
  const int64_t end = least((index + 1) * c->task_rows, rows->count);
  for (int64_t row = index * c->task_rows; row < end; row++) keep_in_row(c, row, words);
  ls_swap_float_mode(mode);
}

static int workers_of(const ls_rows *rows, const lanesort_options *options) {
  const int64_t keys = rows->count * (rows->length + ROW_KEYS);
  return (int)least(ls_worth_waking(keys, ls_thread_limit(options)), rows->count);
}

lanesort_workspace_size ls_cpu_keep_size(const void *keep, const lanesort_options *options) {
  const ls_keep_problem *problem = keep;
  const size_t bytes = workers_of(&problem->rows, options) *
                       ls_words_bytes(problem->rows.length, problem->logits.width);
  return (lanesort_workspace_size){bytes, bytes};
}

void ls_cpu_keep(const void *keep, const lanesort_options *options, void *workspace) {
  const ls_keep_problem *problem = keep;
  const ls_rows *rows = &problem->rows;
  call c = {problem, ls_kernels_for(problem->logits.width), workspace,
            greatest(TASK_KEYS / (rows->length + ROW_KEYS), 1)};
  ls_run_tasks((ls_cpu_team){workers_of(rows, options), options},
               (rows->count + c.task_rows - 1) / c.task_rows, run_task, &c);
}
