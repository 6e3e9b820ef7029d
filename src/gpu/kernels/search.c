/* searchsorted: a binary search a query, LS_ITEMS of them side by side to hide the waits. Where a
 * block has many queries of one table, the first steps look at a sample of it in shared memory. */
#include "params.h"
#include "word.h"

typedef struct table {
  const char *keys, *sorter;
} table;

LS_DEVICE ls_word read_code(const ls_search_problem *problem, const table *own, int64_t at,
                            int width, int sorted) {
  if (!sorted)
    at = ls_clamped_count(own->sorter + at * problem->sorter.step, problem->sorter.width,
                          problem->table_length - 1);
  return ls_encode(&problem->codec, ls_read_word(own->keys + at * problem->table.step, width));
}

LS_DEVICE void take_samples(const ls_search_params *params, const table *own, ls_word *samples) {
  const ls_search_problem *problem = &params->problem;
  ls_sync_block();
  LS_UNROLL_4 for (uint32_t at = ls_thread(); at < params->samples; at += ls_threads()) {
    samples[ls_slot(at, 1)] = read_code(problem, own, (at + 1) * params->stride - 1,
                                        problem->table.width, !problem->sorter.width);
  }
  ls_sync_block();
}

/* In both searches the answer is one of the `choices` from its count on, and a step keeps the
 * larger half. This one counts the samples at or under each bound, and gives the keys that they
 * stand for. */
LS_DEVICE void search_samples(const ls_search_params *params, const ls_word *samples,
                              const ls_word *bounds, int64_t *counts) {
  uint32_t under[LS_ITEMS] = {0};
  LS_ROLLED for (uint32_t choices = params->samples + 1; choices > 1; choices -= choices / 2) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t next = under[i] + choices / 2;
      under[i] = samples[ls_slot(next - 1, 1)] <= bounds[i] ? next : under[i];
    }
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) counts[i] = under[i] * params->stride;
}

/* A probe past the end reads the last key, so a count may overshoot the table's length. */
LS_DEVICE void search_table(const ls_search_params *params, const table *own, int width, int sorted,
                            const ls_word *bounds, int64_t *counts) {
  const ls_search_problem *problem = &params->problem;
  LS_ROLLED for (uint64_t choices = (uint64_t)params->stride; choices > 1; choices -= choices / 2) {
    ls_word codes[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint64_t at = ls_min64(counts[i] + choices / 2, problem->table_length) - 1;
      codes[i] = read_code(problem, own, (int64_t)at, width, sorted);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) counts[i] +=
        codes[i] <= bounds[i] ? choices / 2 : 0;
  }
}

/* Answers the queries at `first` and each team's size on, up to `end`. */
LS_DEVICE void answer(const ls_search_params *params, const table *own, int64_t row, int64_t first,
                      int64_t end, int width) {
  const ls_search_problem *problem = &params->problem;
  const ls_operand *queries = &problem->queries, *output = &problem->indices_out;
  const char *from = ls_row_start(&problem->rows, queries, row);
  char *to = ls_row_start(&problem->rows, output, row);
  LS_ROLLED for (; first < end; first += LS_ITEMS << params->team_log) {
    ls_word codes[LS_ITEMS], bounds[LS_ITEMS];
    int64_t counts[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const int64_t at = first + (i << params->team_log);
      codes[i] = ls_encode(&problem->codec,
                           ls_read_word(from + (at < end ? at : first) * queries->step, width));
      bounds[i] = codes[i] - !problem->right;
    }
    search_samples(params, (const ls_word *)ls_shared(), bounds, counts);
    if (problem->sorter.width) {
      search_table(params, own, width, 0, bounds, counts);
    } else {
      search_table(params, own, width, 1, bounds, counts);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const int64_t at = first + (i << params->team_log);
      const uint64_t count = bounds[i] > codes[i] ? 0 : ls_min64(counts[i], problem->table_length);
      if (at < end) ls_write_bits(to + at * output->step, count, output->width);
    }
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_search_params) {
  const ls_search_params *params = LS_PARAMS;
  const ls_search_problem *problem = &params->problem;
  ls_follow_previous_kernel();
  const int64_t teams = (int64_t)ls_blocks() * (ls_threads() >> params->team_log);
  const uint32_t member = ls_thread() & ((1u << params->team_log) - 1);
  int64_t piece = ((int64_t)ls_block() * ls_threads() + ls_thread()) >> params->team_log;
  table sampled = {NULL, NULL};
  for (; piece < params->pieces_per_row * problem->rows.count; piece += teams) {
    const int64_t row = problem->rows.count > 1 ? piece / params->pieces_per_row : 0;
    const int64_t first = (piece - row * params->pieces_per_row) * params->piece;
    const int64_t end = (int64_t)ls_min64(first + params->piece, problem->rows.length);
    const table own = {ls_row_start(&problem->rows, &problem->table, row),
                       ls_row_start(&problem->rows, &problem->sorter, row)};
    if (params->samples && (own.keys != sampled.keys || own.sorter != sampled.sorter))
      take_samples(params, &own, (ls_word *)ls_shared());
    sampled = own;
    LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
      if (each == problem->table.width) answer(params, &own, row, first + member, end, each);
    }
  }
}
