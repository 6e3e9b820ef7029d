/* keep_top, against the oracle and the CPU. */
#include "ranks/suite.h"

static const lanesort_type logit_types[] = {LANESORT_F32, LANESORT_BF16, LANESORT_F16,
                                            LANESORT_F64};

keep_case random_keep_case(int64_t most) {
  static const double shares[] = {0, 0.1, 0.5, 0.9, 0.99, 0.9999, 1, 1};
  static const double spreads[] = {0, 0, 0, 0.01, 1, 3, 30};
  random_bits random = {next_seed()};
  const lanesort_type type = RANDOM_ITEM(&random, logit_types);
  const int64_t length = random_size(&random, most);
  const int64_t rows = random_size(&random, most / length < 8 ? most / length : 8);
  const int64_t k = random_below(&random, 2) ? random_size(&random, length + 1) : 0;
  keep_case c = keep_rows_case(type, rows, length, k, RANDOM_ITEM(&random, shares));
  if (!random_below(&random, 4)) c.shape = (tensor_shape){3, {2, rows / 2 + 1, length}};
  c.k_by_row = !random_below(&random, 3);
  c.p_by_row = !random_below(&random, 3);
  c.spread = RANDOM_ITEM(&random, spreads);
  if (!random_below(&random, 3)) c.arrangement = (arrangement)random_below(&random, ARRANGEMENTS);
  c.input_layout = (layout)random_below(&random, LAYOUTS);
  c.output_layout = (layout)random_below(&random, BROADCAST);
  c.threads = (int32_t)random_below(&random, 4);
  c.own_workspace = !random_below(&random, 4);
  return c;
}

static void keep_top_of_random_cases(void) {
  for (int i = 0; i < (quick_mode() ? 100 : 250) * backend.effort; i++)
    check_keep(random_keep_case(8000));
}

static void keep_top_of_no_logits(void) {
  check_keep(keep_rows_case(LANESORT_F32, 3, 0, 2, 0.5));
  check_keep(keep_rows_case(LANESORT_F16, 0, 5, 2, 0.5));
}

/* Rows that blocks share, and rows that have one each; with candidates that fit on chip, and not.
 */
static void keep_top_of_vocabularies(void) {
  static const struct {
    int64_t k;
    double p, spread;
    distribution keys;
    arrangement arrangement;
  } ways[] = {{50, 1, .spread = 3},
              {40, 0.9, .spread = 3},
              {0, 0.9, .spread = 3},
              {0, 0.99, .spread = 0.01},
              {20000, 0.95, .spread = 1},
              {60, 0.7, .spread = 3, .arrangement = BEST_LAST},
              {70, 1, .spread = 3, .arrangement = MASKED},
              {0, 0.6, .keys = ALL_EQUAL},
              {30000, 0.8, .keys = FEW_VALUES},
              {0, 0.5, .keys = SOME_SPECIALS}};
  for (int i = 0; i < 2 * COUNT_OF(ways); i++) {
    const int way = i / 2, shared = i % 2;
    keep_case c = keep_rows_case(logit_types[(way + shared) % COUNT_OF(logit_types)],
                                 backend.effort, 50257, ways[way].k, ways[way].p);
    c.spread = ways[way].spread;
    c.keys = ways[way].keys;
    c.arrangement = ways[way].arrangement;
    c.card = shared ? H100_CARD : SCALED_CARD;
    check_keep(c);
  }
}

const test keep_results[] = {QUICK_TEST(keep_top_of_random_cases),
                             QUICK_TEST(keep_top_of_no_logits),
                             QUICK_TEST(keep_top_of_vocabularies),
                             {0}};
