/* The primitives in the emulator, at both warp widths and under every schedule. Only the forward
 * one serves atomics in lane order, so the others take the radix sort through its fallback. */
#include <stdlib.h>

#include "device.h"
#include "emulator.h"
#include "suite.h"

void *device_allocate(size_t bytes) {
  void *memory = emulator_allocate(bytes);
  if (!memory) abandon_test("out of memory");
  return memory;
}

void device_free(void *memory) { emulator_free(memory); }

void device_run(trial_launch what) {
  emulator.warp_width = what.least_warp > 32 || what.variation % 2 ? 64 : 32;
  emulator.schedule = (emulator_schedule)(what.variation % EMULATOR_SCHEDULES);
  emulator.seed = next_seed();
  emulator.resident_blocks = 1; /* private storage is a static here */
  expect_ok(emulator_run("primitive", (emulator_kernel *)what.kernel, (uint32_t)what.blocks,
                         (uint32_t)what.threads, (uint32_t)what.shared_bytes, what.params));
}

int main(int argc, char **argv) {
  (void)argc;
  const test *const lists[] = {thread_tests, team_tests, example_tests, emulator_tests, NULL};
  return run_suite("primitives in the emulator", lists, NULL, argv);
}
