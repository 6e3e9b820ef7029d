/* A CUDA driver of one device, which runs nothing. It refuses calls that come in a wrong state,
 * and keeps the state for tests to read. */
#ifndef FAULTS_MOCK_CUDA_H
#define FAULTS_MOCK_CUDA_H

#include "gpu/instances.h"

typedef struct mock_launches {
  int count;
  uint64_t digest; /* of their kernels and shapes, in order */
  char reached[LS_KERNEL_COUNT];
} mock_launches;

typedef struct mock_driver {
  int multiprocessors;
  int error;         /* the CUresult of a request that is made to fail */
  int finds_symbols; /* whether dlsym is spared, and not counted as a request */
  int capturing;     /* whether the stream is */
  int contexts;      /* on the thread's stack */
  int capture_mode, retains, pools, allocations;
  mock_launches launches;
} mock_driver;

extern mock_driver mock;

/* The images that were loaded, and from which no kernel was ever taken. */
int mock_unused_libraries(void);

#endif
