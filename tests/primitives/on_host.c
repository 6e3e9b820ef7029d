/* The networks' proofs, and the thread sorts as plain host C. */
#include <stdlib.h>

#include "platform.h"
#include "suite.h"

unsigned host_block, host_thread;

void *device_allocate(size_t bytes) { return host_allocate(bytes, 1); }
void device_free(void *memory) { free(memory); }

void device_run(trial_launch what) {
  void (*kernel)(const trial *) = (void (*)(const trial *))what.kernel;
  for (host_block = 0; host_block < (unsigned)what.blocks; host_block++) {
    for (host_thread = 0; host_thread < (unsigned)what.threads; host_thread++) kernel(what.params);
  }
}

int main(int argc, char **argv) {
  (void)argc;
  const test *const lists[] = {network_tests, thread_tests, NULL};
  return run_suite("primitives on the host", lists, NULL, argv);
}
