/* The last step of a top-k or kth by sorting: takes the items of each sorted segment or row, and
 * pads. Threads go through all segments' results end to end, so they are as busy for any k. */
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
LS_DEVICE void pick(const ls_pick_params *params, const result *own, const int64_t *sources,
                    const ls_operand *output, const char *sorted, int sorted_width, int width,
                    uint64_t padding) {
  uint64_t bits[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    bits[i] =
        sources[i] < 0 ? padding : ls_read_bits(sorted + sources[i] * sorted_width, sorted_width);
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    if (own[i].row < params->problem.rows.count)
      ls_write_bits(output->data + (own[i].row * output->strides[0] + own[i].place * output->step),
                    bits[i], width);
  }
}

/* The offsets, of `width` bytes, are good. */
LS_DEVICE void find_sources(const ls_select_problem *problem, const result *own, int width,
                            int64_t *sources) {
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const ls_operand *offsets = &problem->starts;
    const char *at =
        offsets->data + (int64_t)ls_min64(own[i].row, problem->rows.count - 1) * offsets->step;
    const int64_t start = (int64_t)ls_read_bits(at, width);
    const int64_t end = (int64_t)ls_read_bits(at + offsets->step, width);
    sources[i] =
        own[i].place < end - start - problem->first ? start + problem->first + own[i].place : -1;
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_pick_params) {
  const ls_pick_params *params = LS_PARAMS;
  const ls_select_problem *problem = &params->problem;
  const ls_operand *keys = &problem->keys_out, *indices = &problem->indices_out;
  result own[LS_ITEMS], next = own_first(params);
  int64_t sources[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, advance(params, &next)) {
    own[i] = next;
    sources[i] = problem->by_offsets || next.row >= problem->rows.count
                     ? -1
                     : next.row * problem->rows.length + problem->first + next.place;
  }
  ls_grid_dependency_wait();
  const int offset_width =
      !problem->by_offsets || params->bin_counts->bad ? 0 : problem->starts.width;
  if (offset_width == 4) find_sources(problem, own, 4, sources);
  if (offset_width == 8) find_sources(problem, own, 8, sources);
  LS_UNROLL for (int width = 1; width <= 8; width *= 2) {
    if (ls_has_width(keys->width, width))
      pick(params, own, sources, keys, params->keys, width, width, problem->padding);
  }
  if (indices->width == 4) pick(params, own, sources, indices, params->indices, 4, 4, UINT64_MAX);
  if (indices->width == 8 && params->index_width == 4)
    pick(params, own, sources, indices, params->indices, 4, 8, UINT64_MAX);
  if (indices->width == 8 && params->index_width == 8)
    pick(params, own, sources, indices, params->indices, 8, 8, UINT64_MAX);
}
