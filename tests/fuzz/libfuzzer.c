/* libFuzzer's entry points. The program has the emulator, whose memory also serves the CPU. */
#include "fuzz/target.h"

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  run_without_suite("fuzz");
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  choices from = {data, size};
  const int on_cpu = (int)choose(&from, 2);
  check_input(&from, on_cpu ? lanesort_cpu() : backend.device, on_cpu ? 1 << 19 : 1 << 17);
  return 0;
}
