#include "fuzz/target.h"

#include "fuzz/spoil.h"

static void work_backwards(void *context, int32_t count, void (*work)(void *, int32_t),
                           void *argument) {
  (void)context;
  while (count--) work(argument, count);
}

/* Lets the fuzzer steer single keys, where the input need not be sorted. */
static void plant_keys(const any_run *run, choices *from) {
  const test_tensor *keys = run->keys;
  const int64_t rows = shape_rows(keys->shape, -1), length = shape_length(keys->shape, -1);
  if (run->operation == MERGE || is_table_call(run, GATHER) || !rows || !length) return;
  for (int64_t left = choose(from, 8); left; left--) {
    image_row row = tensor_row(keys, -1, choose(from, rows));
    row.start = row_element(row, choose(from, length));
    const uint64_t key = choose_bytes(from, (int)row.width);
    row_write(row, &(uint64_t){keys->view.type == LANESORT_BOOL ? key & 1 : key}, 1);
  }
  tensor_upload(keys);
}

static void check_valid(any_run *run, choices *from) {
  lanesort_workspace_size size = {0};
  if (choose_rarely(from, 4)) {
    describe_more(", parallel_for");
    run->options->parallel_for = work_backwards;
  }
  if (!expect_ok(any_query(run, &size))) return;
  EXPECT(size.bytes <= size.bound);
  const int64_t workspace = choose(from, 4);
  if (workspace) any_give_workspace(run, size.bytes + (workspace == 3 ? choose(from, 4096) : 0));
  plant_keys(run, from);
  lock_device();
  const lanesort_status status = any_call(run);
  backend_finish();
  unlock_device();
  any_verify(run, status);
}

void check_input(choices *from, lanesort_device device, int64_t most) {
  const int64_t kind = choose(from, 8), scale = choose(from, 32);
  const int valid = kind < 5;
  most = !valid ? 256 : scale == 31 ? most : scale >= 24 ? most / 8 : most / 64;
  any_run run;
  any_prepare(&run, choose_case(from, most), device);
  (valid ? check_valid : kind < 7 ? check_spoiled : check_inflated)(&run, from);
  any_release(&run);
}

/* ---- In the suite ---- */

static void check_seed(const void *seed) {
  uint8_t bytes[SEEDED_BYTES];
  choices from = seeded_choices(*(const uint64_t *)seed, bytes);
  check_input(&from, backend.device, 16384L * backend.effort * backend.effort);
}

static void fuzz_target_passes_seeded_inputs(void) {
  for (int i = 0; i < 700 * backend.effort; i++)
    queue_case(check_seed, &(uint64_t){next_seed()}, sizeof(uint64_t));
}

const test fuzz_replays[] = {TEST(fuzz_target_passes_seeded_inputs), {0}};
