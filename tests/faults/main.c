/* test_faults: the static library, with each thing that it asks for failing in turn. Its GPU is
 * mock_cuda.c, whose memory is the host's. */
#include <stdlib.h>
#include <string.h>

#include "faults/inject.h"

const test_backend backend = {
    .name = "faults", .device = {LANESORT_CUDA, 0}, .host_memory = 1, .effort = 1};

void backend_configure(test_card card, uint64_t seed) { (void)card, (void)seed; }
void backend_reschedule(uint64_t seed) { (void)seed; }

void *backend_allocate(size_t bytes) {
  void *memory;
  if (posix_memalign(&memory, 256, bytes)) abandon_test("out of host memory");
  return memory;
}

void backend_free(void *memory) { free(memory); }
void backend_copy(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }
void backend_finish(void) {}

int main(int argc, char **argv) {
  (void)argc;
  const test *const lists[] = {cpu_faults,
#ifdef HAS_CUDA_DRIVER
                               driver_faults, card_tests,
#endif
                               NULL};
  return run_suite(backend.name, lists, NULL, argv);
}
