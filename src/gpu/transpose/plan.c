#include "gpu/transpose/plan.h"

#include "gpu/buffers.h"
#include "gpu/distribution/plan.h"
#include "gpu/launch.h"
#include "gpu/transpose/params.h"

/* Far more than any card holds, but few enough that tiles can be numbered in 32 bits. */
#define MOST_KEYS ((int64_t)1 << 38)

int ls_transposes(const ls_sort_problem *problem) {
  const ls_rows *rows = &problem->rows;
  return ls_any_lies_across(problem) && ls_is_compact(problem) && rows->length <= INT32_MAX &&
         rows->count * rows->length <= MOST_KEYS;
}

static void place_along(ls_operand *input, ls_operand *output, int32_t width, const ls_rows *rows,
                        ls_arena *arena) {
  const int reads_across = input && ls_lies_across(rows, input);
  if (ls_lies_across(rows, output) || (reads_across && !output->width))
    *output = ls_take_rows(arena, rows, width);
  if (reads_across) *input = *output;
}

ls_sort_problem ls_transposed_sort(const ls_sort_problem *problem, ls_arena *arena) {
  ls_sort_problem along = *problem;
  ls_operand *inputs[] = {&along.keys, &along.values, NULL};
  ls_operand *outputs[] = {&along.keys_out, &along.values_out, &along.indices_out};
  for (int operand = 0; operand < LS_TRANSFERS; operand++)
    place_along(inputs[operand], outputs[operand], ls_carried_width(problem, operand), &along.rows,
                arena);
  return along;
}

/* Does nothing unless one of the two lies across memory. */
static lanesort_status transpose(const ls_rows *rows, const ls_operand *from, const ls_operand *to,
                                 const ls_gpu *gpu) {
  const int from_across = ls_lies_across(rows, from);
  if (!from_across && !ls_lies_across(rows, to)) return LANESORT_OK;
  ls_launch launch = ls_looping(LS_KERNEL_transpose_copy_32x16, gpu);
  const uint32_t tile_log = ls_log_up((uint64_t)launch.threads * ls_instances[launch.kernel].items);
  const uint32_t rows_log = ls_min32(ls_log_up((uint64_t)rows->shape[0]), tile_log / 2);
  ls_transpose_params params = {
      .length = (uint32_t)rows->length,
      .inner_rows = (uint32_t)rows->shape[0],
      .row_groups = (uint32_t)ls_divide_up(rows->shape[0], (int64_t)1 << rows_log),
      .tiles_per_row = (uint32_t)ls_divide_up(rows->length, (int64_t)1 << (tile_log - rows_log)),
      .rows_log = rows_log,
      .length_log = tile_log - rows_log,
      .from_across = from_across,
      .unit = ls_unit(from, to, 64),
      .from = ls_compact(from),
      .to = ls_compact(to)};
  launch.shared_bytes =
      ls_transposed_slot_bytes(params.unit) * ls_transposed_row_slots(rows_log, params.length_log)
      << rows_log;
  const int64_t blocks = rows->count / rows->shape[0] * params.row_groups * params.tiles_per_row;
  return ls_launch_blocks(gpu, launch, blocks, &params, &params.first_block);
}

lanesort_status ls_transpose_inputs(const ls_sort_problem *problem, const ls_sort_problem *along,
                                    const ls_gpu *gpu) {
  LS_TRY(transpose(&problem->rows, &problem->keys, &along->keys, gpu));
  return transpose(&problem->rows, &problem->values, &along->values, gpu);
}

lanesort_status ls_transpose_outputs(const ls_sort_problem *problem, const ls_sort_problem *along,
                                     const ls_gpu *gpu) {
  LS_TRY(transpose(&problem->rows, &along->keys_out, &problem->keys_out, gpu));
  LS_TRY(transpose(&problem->rows, &along->values_out, &problem->values_out, gpu));
  return transpose(&problem->rows, &along->indices_out, &problem->indices_out, gpu);
}
