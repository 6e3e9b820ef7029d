/* searchsorted: a binary search a query, LS_ITEMS of them side by side to hide the waits. Where a
 * block has many queries of one table, the first steps look at a sample of it in shared memory. */
#include "gpu/common/word.h"
#include "gpu/search/params.h"

enum { WAYS = 8 };

typedef struct table {
  const char *keys, *sorter;
} table;

LS_DEVICE table table_of(const ls_search_problem *problem, int64_t row) {
  const table own = {ls_row_start(&problem->rows, &problem->table, row),
                     ls_row_start(&problem->rows, &problem->sorter, row)};
  return own;
}

LS_DEVICE ls_word read_code(const ls_search_problem *problem, const table *own, int64_t at,
                            int width, int sorted) {
  if (!sorted)
    at = ls_clamped_count(own->sorter + at * problem->sorter.step, problem->sorter.width,
                          problem->table_length - 1);
  return ls_encode(&problem->codec, ls_read_word(own->keys + at * problem->table.step, width));
}

LS_DEVICE void take_samples(const ls_search_params *params, table own, ls_word *samples) {
  const ls_search_problem *problem = &params->problem;
  ls_sync_block();
  LS_UNROLL_4 for (uint32_t at = ls_thread(); at < params->samples; at += ls_threads()) {
    samples[ls_slot(at, 1)] = read_code(problem, &own, (at + 1) * params->stride - 1,
                                        problem->table.width, !problem->sorter.width);
  }
  ls_sync_block();
}

/* In both searches the answer is one of the `choices` from its count on, and a step keeps the
 * larger half. This one counts the samples at or under each bound, and gives where to go on in the
 * table, with room for a whole stride. */
LS_DEVICE void search_samples(const ls_search_params *params, const ls_word *samples,
                              const ls_word *bounds, int64_t *counts) {
  uint32_t under[LS_ITEMS] = {0};
  LS_ROLLED for (uint32_t choices = params->samples + 1; choices > 1; choices -= choices / 2) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t next = under[i] + choices / 2;
      under[i] = samples[ls_slot(next - 1, 1)] <= bounds[i] ? next : under[i];
    }
  }
  const uint64_t last = params->problem.table_length + 1 - params->stride;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) counts[i] =
      (int64_t)ls_min64(under[i] * params->stride, last);
}

LS_DEVICE void search_table(const ls_search_params *params, const table *own, int width, int sorted,
                            const ls_word *bounds, int64_t *counts) {
  const ls_search_problem *problem = &params->problem;
  uint64_t choices = (uint64_t)params->stride;
  LS_ROLLED while (LS_ITEMS == 1 && params->fans_out && choices >= WAYS) {
    const int64_t gap = (int64_t)(choices / WAYS);
    ls_word codes[WAYS];
    LS_UNROLL for (int way = 1; way < WAYS; way++) {
      codes[way] = read_code(problem, own, counts[0] + way * gap - 1, width, sorted);
    }
    LS_UNROLL for (int way = 1; way < WAYS; way++) counts[0] += codes[way] <= bounds[0] ? gap : 0;
    choices -= (WAYS - 1) * gap;
  }
  LS_ROLLED for (; choices > 1; choices -= choices / 2) {
    ls_word codes[LS_ITEMS];
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      codes[i] = read_code(problem, own, counts[i] + (int64_t)(choices / 2 - 1), width, sorted);
    }
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) counts[i] +=
        codes[i] <= bounds[i] ? (int64_t)(choices / 2) : 0;
  }
}

/* Answers those of the queries at `first` and each team's size on that are under `left` from it. */
LS_DEVICE void answer(const ls_search_params *params, int64_t row, int64_t first, uint32_t left,
                      int width) {
  const ls_search_problem *problem = &params->problem;
  const ls_operand *queries = &problem->queries, *output = &problem->indices_out;
  const char *from = ls_row_start(&problem->rows, queries, row) + first * queries->step;
  ls_word bounds[LS_ITEMS];
  int64_t counts[LS_ITEMS];
  uint32_t least = 0; /* a bit for each query that nothing can come before */
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t at = ls_here((uint32_t)i << params->team_log);
    bounds[i] = ls_read_word(from + (at < left ? at : 0) * queries->step, width);
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_word code = ls_encode(&problem->codec, bounds[i]);
    bounds[i] = code - !problem->right;
    least |= (uint32_t)(bounds[i] > code) << i;
  }
  search_samples(params, (const ls_word *)ls_shared(), bounds, counts);
  const table own = table_of(problem, row);
  if (problem->sorter.width) {
    search_table(params, &own, width, 0, bounds, counts);
  } else {
    search_table(params, &own, width, 1, bounds, counts);
  }
  char *to = ls_row_start(&problem->rows, output, ls_here64(row)) + ls_here64(first) * output->step;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t at = ls_here((uint32_t)i << params->team_log);
    const uint64_t count = least >> i & 1 ? 0 : (uint64_t)counts[i];
    char *own_output = to + at * output->step;
    if (at < left && output->width == 4) ls_write_bits(own_output, count, 4);
    if (at < left && output->width == 8) ls_write_bits(own_output, count, 8);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_search_params) {
  const ls_search_params *params = LS_PARAMS;
  const ls_search_problem *problem = &params->problem;
  ls_grid_dependency_wait();
  const int64_t teams = (int64_t)ls_blocks() * (ls_threads() >> params->team_log);
  const uint32_t member = ls_thread() & ((1u << params->team_log) - 1);
  int64_t piece = ((int64_t)ls_block() * ls_threads() + ls_thread()) >> params->team_log;
  for (int fresh = 1; piece < params->pieces_per_row * problem->rows.count;
       piece += teams, fresh = !params->one_table) {
    const int64_t row = params->pieces_per_row > 1 ? piece / params->pieces_per_row : piece;
    int64_t first = (piece - row * params->pieces_per_row) * params->piece;
    const int64_t end = (int64_t)ls_min64(first + params->piece, problem->rows.length);

    if (params->samples && fresh)
      take_samples(params, table_of(problem, row), (ls_word *)ls_shared());
    LS_ROLLED for (first += member; first < end; first += LS_ITEMS << params->team_log) {
      LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
        if (ls_has_width(problem->table.width, each))
          answer(params, ls_here64(row), ls_here64(first),
                 (uint32_t)ls_min64(end - first, UINT32_MAX), each);
      }
    }
  }
}
