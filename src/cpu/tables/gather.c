/* Copies records by their indices. */
#include <string.h>

#include "cpu/dispatch.h"
#include "cpu/extents.h"
#include "cpu/row_view.h"
#include "cpu/tables/tables.h"
#include "cpu/threads/items.h"

enum {
  WORKER_BYTES = 1 << 19, /* the least that are worth waking a thread for */
  LEAST_COST_BYTES = 8,   /* a smaller record takes as long as one of this size */
  AHEAD = 16              /* a record is asked for this many items early */
};

LS_INLINE int64_t index_at(ls_cpu_row indices, int32_t width, int64_t item) {
  const char *at = ls_cpu_element(indices, item);
  return width == 4 ? *(const int32_t *)at : *(const int64_t *)at;
}

LS_INLINE void copy_records(size_t bytes, const ls_gather_problem *problem, int64_t row,
                            int64_t begin, int64_t end) {
  const ls_cpu_row values = ls_cpu_row_of(&problem->rows, &problem->values, row);
  const ls_cpu_row indices = ls_cpu_row_of(&problem->rows, &problem->indices, row);
  const ls_cpu_row out = ls_cpu_row_of(&problem->rows, &problem->values_out, row);
  const int64_t length = problem->length, step = problem->step;
  const int32_t width = problem->indices.width;
  for (int64_t i = begin; i < end; i++) {
    const int64_t index = index_at(indices, width, i);
    const int64_t later = i + AHEAD < end ? index_at(indices, width, i + AHEAD) : -1;
    if ((uint64_t)later < (uint64_t)length) ls_cpu_prefetch(values.start, later * step);
    if ((uint64_t)index < (uint64_t)length) {
      ls_copy(ls_cpu_element(out, i), ls_cpu_element(values, i) + index * step, bytes);
    } else {
      memset(ls_cpu_element(out, i), 0, bytes);
    }
  }
}

static void gather_items(const void *gather, int64_t row, int64_t begin, int64_t end) {
  const ls_gather_problem *problem = gather;
  switch (problem->record_bytes) {
    case 1: copy_records(1, problem, row, begin, end); break;
    case 2: copy_records(2, problem, row, begin, end); break;
    case 4: copy_records(4, problem, row, begin, end); break;
    case 8: copy_records(8, problem, row, begin, end); break;
    case 16: copy_records(16, problem, row, begin, end); break;
    default: copy_records((size_t)problem->record_bytes, problem, row, begin, end);
  }
}

void ls_cpu_gather(const void *gather, const lanesort_options *options, void *workspace) {
  (void)workspace;
  const ls_gather_problem *problem = gather;
  const int64_t worker_items = WORKER_BYTES / greatest(problem->record_bytes, LEAST_COST_BYTES);
  ls_share_items(&problem->rows, greatest(worker_items, 1), options, gather_items, problem);
}
