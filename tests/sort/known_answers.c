/* The contract's known answers, most of them faults that some library has shipped. Those often
 * showed only past a change of algorithm, so each is also spread through longer rows. The answers
 * are written out, so they check the oracle too. */
#include "sort/suite.h"

#define ONE 0x3f800000
#define TWO 0x40000000
#define INF 0x7f800000
#define QNAN 0x7fc00000
#define MINUS(bits) (0x80000000 | (bits))
#define MIXED ONE, MINUS(QNAN), 0, MINUS(0), INF, QNAN, ONE, MINUS(INF)

enum { MOST_KNOWN = 129 };

typedef struct known_answer {
  lanesort_type type;
  int descending;
  lanesort_nan nan;
  int count;
  uint64_t keys[MOST_KNOWN];
  int64_t order[MOST_KNOWN];
} known_answer;

static const known_answer answers[] = {
    {LANESORT_F32, 0, LANESORT_NAN_LARGEST, 8, {MIXED}, {7, 2, 3, 0, 6, 4, 1, 5}},
    {LANESORT_F32, 1, LANESORT_NAN_LARGEST, 8, {MIXED}, {1, 5, 4, 0, 6, 2, 3, 7}},
    {LANESORT_F32, 1, LANESORT_NAN_LAST, 8, {MIXED}, {4, 0, 6, 2, 3, 7, 1, 5}},
    {LANESORT_F32, 1, LANESORT_NAN_TOTAL, 8, {MIXED}, {5, 4, 0, 6, 2, 3, 7, 1}},
    {LANESORT_I32, 0, LANESORT_NAN_LARGEST, 3, {1, INT32_MAX, 2}, {0, 2, 1}},
    {LANESORT_F32, 1, LANESORT_NAN_LARGEST, 3, {MINUS(INF), TWO, MINUS(INF)}, {1, 0, 2}},
    {LANESORT_I32, 1, LANESORT_NAN_LARGEST, 3, {3, MINUS(0), 1}, {0, 2, 1}},
    {LANESORT_F32, 0, LANESORT_NAN_LARGEST, 3, {1, 0, MINUS(0)}, {1, 2, 0}}};

/* 0 to 128, with the first six set to -NaN. */
static known_answer negative_nans_first(void) {
  known_answer answer = {.type = LANESORT_F32, .count = 129};
  for (int i = 0; i < answer.count; i++) {
    const union {
      float value;
      uint32_t bits;
    } key = {(float)i};
    answer.keys[i] = i < 6 ? MINUS(QNAN) : key.bits;
    answer.order[i] = (i + 6) % answer.count;
  }
  return answer;
}

typedef struct embedding {
  sort_case c;
  known_answer answer;
} embedding;

/* The known keys lie evenly from a row's first place to its last. */
static int64_t place_of(const embedding *e, int64_t known) {
  return known * (shape_length(e->c.shape, -1) - 1) / (e->answer.count - 1);
}

static void check_embedding(const void *argument) {
  const embedding *e = argument;
  sort_run run;
  sort_prepare(&run, e->c);
  describe_more(", %d known keys", e->answer.count);
  const image_row keys = tensor_row(&run.keys, -1, 0);
  for (int i = 0; i < e->answer.count; i++) {
    row_write((image_row){row_element(keys, place_of(e, i)), 0, keys.width}, &e->answer.keys[i], 1);
  }
  tensor_upload(&run.keys);

  if (sort_call_and_verify(&run)) {
    const int64_t *indices = (const int64_t *)tensor_row(&run.indices_out, -1, 0).start;
    int seen = 0;
    for (int64_t i = 0; i < shape_length(e->c.shape, -1) && seen < e->answer.count; i++) {
      seen += indices[i] == place_of(e, e->answer.order[seen]);
    }
    expect(seen == e->answer.count, "known key %d is out of order, in the oracle too", seen);
  }
  sort_release(&run);
}

static void embed(const known_answer *answer, int64_t length) {
  if (length < answer->count) return;
  embedding e = {rows_case(answer->type, 1, length, KEYS_OUT | INDICES_64), *answer};
  e.c.descending = answer->descending;
  e.c.nan = answer->nan;
  e.c.keys = e.c.seed % 2 ? NUMBERS : SOME_SPECIALS;
  e.c.card = e.c.seed % 3 ? ONE_MULTIPROCESSOR_CARD : H100_CARD;
  queue_case(check_embedding, &e, sizeof e);
}

static void sort_gives_the_known_answers(void) {
  const known_answer nans = negative_nans_first();
  embed(&nans, nans.count);
  for (int i = 0; i < COUNT_OF(answers); i++) embed(&answers[i], answers[i].count);
}

static void sort_gives_the_known_answers_at_every_threshold(void) {
  const known_answer nans = negative_nans_first();
  for (int64_t limit = 4; limit <= 16384; limit = next_threshold(limit)) {
    if (backend.effort == 1 && limit > 2048 && limit & (limit - 1)) continue;
    for (int64_t length = limit; length <= limit + 1; length++) {
      embed(&nans, length);
      for (int i = 0; i < COUNT_OF(answers); i++) embed(&answers[i], length);
    }
  }
}

/* ---- Keys alone: tied zeros and NaNs go by their bits ---- */

static void check_keys_alone(int descending, lanesort_nan nan, const uint64_t *sorted) {
  static const uint64_t keys[] = {MINUS(QNAN), 0,   QNAN + 1,        MINUS(0),
                                  QNAN,        ONE, MINUS(QNAN + 1), 0};
  sort_case c = rows_case(LANESORT_F32, 1, COUNT_OF(keys), KEYS_OUT);
  c.descending = descending;
  c.nan = nan;
  sort_run run;
  sort_prepare(&run, c);
  row_write(tensor_row(&run.keys, -1, 0), keys, COUNT_OF(keys));
  tensor_upload(&run.keys);
  sort_call_and_verify(&run);
  row_write(tensor_row(&run.keys_out, -1, 0), sorted, COUNT_OF(keys));
  sort_matches_images(&run);
  sort_release(&run);
}

static void sort_of_keys_alone_orders_ties_by_bits(void) {
  const uint64_t p0 = QNAN, p1 = QNAN + 1, n0 = MINUS(QNAN), n1 = MINUS(QNAN + 1), nz = MINUS(0);
  check_keys_alone(0, LANESORT_NAN_LARGEST, (uint64_t[]){nz, 0, 0, ONE, p0, p1, n1, n0});
  check_keys_alone(0, LANESORT_NAN_LAST, (uint64_t[]){nz, 0, 0, ONE, p0, p1, n1, n0});
  check_keys_alone(0, LANESORT_NAN_TOTAL, (uint64_t[]){n1, n0, nz, 0, 0, ONE, p0, p1});
  check_keys_alone(1, LANESORT_NAN_LARGEST, (uint64_t[]){n0, n1, p1, p0, ONE, 0, 0, nz});
  check_keys_alone(1, LANESORT_NAN_LAST, (uint64_t[]){ONE, 0, 0, nz, n0, n1, p1, p0});
  check_keys_alone(1, LANESORT_NAN_TOTAL, (uint64_t[]){p1, p0, ONE, 0, 0, nz, n0, n1});
}

/* ---- Known faults of shape ---- */

static void sort_takes_more_rows_than_a_grid_has_in_y(void) {
  sort_case c = rows_case(LANESORT_F32, 65536, 8, KEYS_OUT | INDICES_64);
  c.card = H100_CARD;
  check_sort(c);
}

static void sort_takes_unaligned_data_and_leaves_gaps_alone(void) {
  for (int64_t limit = 4; limit <= 32768; limit *= 2) {
    for (int64_t length = limit; length <= limit + 1; length++) {
      const int outputs = limit == 32768 || next_seed() % 2 ? KEYS_OUT : KEYS_OUT | INDICES_64;
      sort_case c = rows_case(LANESORT_F32, limit > 2048 ? 1 : 3, length, outputs);
      c.input_layout = c.output_layout = UNALIGNED;
      check_sort(c);
      c.input_layout = CONTIGUOUS;
      c.output_layout = GAPPED;
      check_sort(c);
    }
  }
}

const test sort_known_answers[] = {QUICK_TEST(sort_gives_the_known_answers),
                                   TEST(sort_gives_the_known_answers_at_every_threshold),
                                   QUICK_TEST(sort_of_keys_alone_orders_ties_by_bits),
                                   TEST(sort_takes_more_rows_than_a_grid_has_in_y),
                                   TEST(sort_takes_unaligned_data_and_leaves_gaps_alone),
                                   {0}};
