/* Plans a gather: one launch, which moves records in the widest units that they are aligned to. */
#include "gpu/launch.h"
#include "gpu/tables/params.h"
#include "gpu/tables/plan.h"

static uint64_t address_bits(const ls_rows *rows, const ls_operand *operand) {
  uint64_t bits = (uintptr_t)operand->data | (rows->length > 1 ? (uint64_t)operand->step : 0);
  for (int32_t axis = 0; axis < rows->rank; axis++) bits |= (uint64_t)operand->strides[axis];
  return bits;
}

lanesort_workspace_size ls_gpu_gather_size(const void *problem, const lanesort_options *options,
                                           const ls_gpu_limits *limits) {
  (void)problem, (void)options, (void)limits;
  return (lanesort_workspace_size){0, 0};
}

lanesort_status ls_launch_gather(const ls_gather_problem *problem, int skips_missing,
                                 const ls_gpu *gpu) {
  const ls_rows *rows = &problem->rows;
  const uint64_t bits = address_bits(rows, &problem->values) |
                        address_bits(rows, &problem->values_out) |
                        (uint64_t)(problem->step | problem->record_bytes) | LS_VECTOR_BYTES;
  const int32_t unit_bytes = (int32_t)(bits & (0 - bits));
  const int64_t units = problem->record_bytes / unit_bytes, length = rows->length * units;
  const ls_launch launch = ls_looping(LS_KERNEL_tables_gather_32x4, gpu);
  const ls_gather_params params = {units, unit_bytes, ls_team_log_for(length, launch),
                                   skips_missing, *problem};
  return ls_launch_looping(gpu, launch,
                           ls_team_blocks(rows->count, length, params.team_log, launch),
                           gpu->limits.tuning.looping_threads_per_sm, &params);
}

lanesort_status ls_gpu_gather(const void *problem, const lanesort_options *options,
                              const ls_gpu *gpu, void *workspace) {
  (void)options, (void)workspace;
  return ls_launch_gather(problem, 0, gpu);
}
