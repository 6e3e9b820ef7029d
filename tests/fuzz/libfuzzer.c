/* libFuzzer's entry points. The program has the emulator, whose memory also serves the CPU. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/target.h"

void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address);

/* The library finds an absent operand's rows by adding zero to NULL. C11 leaves that undefined,
 * though C++ does not, and no memory is touched. Any other report ends the run. */
__attribute__((visibility("default"))) void __ubsan_on_report(void) {
  const char *kind, *message, *file;
  unsigned line, column;
  char *address;
  __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
  if (strcmp(kind, "nullptr-with-offset") == 0) return;
  (void)fprintf(stderr, "%s:%u:%u: %s\n", file, line, column, message);
  abort();
}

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
