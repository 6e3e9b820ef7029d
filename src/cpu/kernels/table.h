/* Compiles every kernel for one word width and one vocabulary, which is included first, and names
 * their table KERNELS. */
#include "cpu/kernels/convert.h"
#include "cpu/kernels/gather.h"
#include "cpu/kernels/lanes.h"
#include "cpu/kernels/nearly_sorted.h"
#include "cpu/kernels/repair.h"
#include "cpu/kernels/runs.h"
#include "cpu/kernels/segments.h"
#include "cpu/kernels/select.h"

static void sort_rows(void *words, ls_shape shape) {
  if (suits_lanes(shape)) {
    sort_across_lanes(words, shape);
    return;
  }
  for (int64_t row = 0; row < shape.rows; row++) {
    sort_words((word *)words + row * shape.length, shape.length);
  }
}

static int64_t partition_any(void *words, int64_t count, int64_t pivot) {
  return partition(words, count, (word)pivot);
}

const ls_kernels KERNELS = {
    .width = sizeof(word),
    .lanes = LANES,
    .prepare = vec_prepare,
    .encode = encode,
    .decode = decode,
    .find_bounds = find_bounds,
    .find_inner_bounds = find_inner_bounds,
    .find_run = find_run,
    .write_run = write_run,
    .select_from_runs = select_from_runs,
    .merge_run = merge_run,
    .pack = pack,
    .find_run_bounds = find_run_bounds,
    .repack = repack,
    .repair = repair,
    .unpack = unpack,
    .gather = gather,
    .sort = sort_rows,
    .sort_segments = sort_segments,
    .partition = partition_any,
    .select = &select_kernels,
};
