/* A CUDA driver of one or two devices, which runs nothing. It refuses calls that come in a wrong
 * state, and keeps the state for tests to read. */
#ifndef FAULTS_MOCK_CUDA_H
#define FAULTS_MOCK_CUDA_H

#include "gpu/instances.h"

/* Each device has a primary context and one of the caller's. A stream's handle is its context's,
 * and mock_context gives both. */
enum { PRIMARY_0, PRIMARY_1, OWN_0, OWN_1, MOCK_CONTEXTS };
void *mock_context(int number);

/* What every pointer points to. */
typedef enum mock_memory {
  MAPPED,     /* for every device, as managed, pinned and peer-mapped memory are */
  REGISTERED, /* the host's, which devices reach by another address */
  PAGEABLE,
  ONLY_ON_0,
  ONLY_ON_1
} mock_memory;

typedef struct mock_launches {
  int count;
  int early, clustered; /* how many of them may start early, and are of clusters */
  int context;          /* of the latest */
  uint64_t digest;      /* of their kernels and shapes, in order */
  char reached[LS_KERNEL_COUNT];
} mock_launches;

typedef struct mock_driver {
  int card;            /* its number in real_cards */
  int multiprocessors; /* 0 for the card's */
  int architecture;    /* likewise */
  int version;         /* 0 for that of cuda.h */
  int code;            /* the architecture that the kernels were built for; 0 for the card's */
  int lacks_pools, is_full;
  int holds_no_cluster; /* as a small share of a card does not */
  int has_second_card, reaches_host_memory;
  int is_stub, is_forked;
  int hides_stream_contexts; /* whether cuStreamGetCtx is not supported */
  mock_memory memory;
  int error;         /* the CUresult of a request that is made to fail */
  int finds_symbols; /* whether dlsym is spared, and not counted as a request */
  int capturing;     /* whether the stream is */
  int contexts;      /* on the thread's stack */
  int stack[2];
  int capture_mode, retains, pools, allocations, waits;
  int is_busy; /* whether the host has not waited since the last launch */
  mock_launches launches;
} mock_driver;

extern mock_driver mock;

/* The images that were loaded, and from which no kernel was ever taken. */
int mock_unused_libraries(void);

#endif
