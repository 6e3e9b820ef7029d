/* The last step of a top-k or kth by offsets: takes each sorted segment's items, and pads. Threads
 * go through all segments' results end to end, so they are as busy for any k. */
#include "gpu/common/word.h"
#include "gpu/select/params.h"

typedef struct result {
  int64_t row, place;
} result;

LS_DEVICE result own_first(const ls_pick_params *params) {
  const int64_t number = (params->first_block + ls_block()) * ls_threads() * LS_ITEMS + ls_thread();
  const result first = {number / params->problem.count, number % params->problem.count};
  return first;
}

/* A thread's results lie a block apart. */
LS_DEVICE void advance(const ls_pick_params *params, result *own) {
  own->row += params->row_step;
  own->place += params->place_step;
  if (own->place < params->problem.count) return;
  own->place -= params->problem.count;
  own->row++;
}

/* `sources` are places among the sorted items, or -1 for padding. */
LS_DEVICE void pick(const ls_pick_params *params, result own, const int64_t *sources,
                    const ls_operand *output, const char *sorted, int sorted_width,
                    uint64_t padding) {
  uint64_t bits[LS_ITEMS];
  if (!output->width) return;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    bits[i] =
        sources[i] < 0 ? padding : ls_read_bits(sorted + sources[i] * sorted_width, sorted_width);
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, advance(params, &own)) {
    if (own.row < params->problem.rows.count)
      ls_write_bits(output->data + (own.row * output->strides[0] + own.place * output->step),
                    bits[i], output->width);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_pick_params) {
  const ls_pick_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const result first = own_first(params);
  ls_grid_dependency_wait();
  const int good = !params->bin_counts->bad;
  int64_t sources[LS_ITEMS];
  result own = first;
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, advance(params, &own)) {
    const int64_t row = (int64_t)ls_min64(own.row, problem->rows.count - 1);
    const int64_t start = good ? ls_offset(&problem->starts, row) : 0;
    const int64_t length = good ? ls_offset(&problem->starts, row + 1) - start : 0;
    sources[i] = own.place < length - problem->first ? start + problem->first + own.place : -1;
  }
  pick(params, first, sources, &problem->keys_out, params->keys, problem->keys.width,
       problem->padding);
  pick(params, first, sources, &problem->indices_out, params->indices, params->index_width,
       UINT64_MAX);
}
