/* What the suite needs of the back end under test. Each test program links one file of backends/.
 */
#ifndef BACKEND_H
#define BACKEND_H

#include <lanesort.h>

#include "harness/runner.h"

/* The card that the emulator poses as for one case. A real one takes on only the last, and
 * those with a tuning of their own. */
typedef enum test_card {
  ANY_CARD, /* one of those below, by the seed */
  H100_CARD,
  ONE_MULTIPROCESSOR_CARD, /* an H100's blocks, where a few rows are already many */
  CONSUMER_CARD,           /* 100 KB a multiprocessor, and few of them */
  SMALL_MEMORY_CARD,       /* 64 KB a block */
  SMALL_BUCKETS_CARD,      /* one multiprocessor, tuned to sample in two levels at any length */
  OVERFLOW_CARD,           /* the same, tuned so that most buckets overflow */
  TINY_CARD,               /* the least limits allowed: short rows merge, and launches split */
  CARDS,
  ANY_RADIX_CARD,      /* any but the tiny one, whose blocks are too small for the radix sort */
  RADIX_SEGMENTS_CARD, /* tuned so that long segments of any keys take the radix sort */
  SCALED_CARD          /* one multiprocessor, even in quick mode and on a real card */
} test_card;

typedef struct test_backend {
  const char *name;
  lanesort_device device;
  int host_memory;   /* the host can address its memory */
  int effort;        /* multiplies the number or size of cases; 1 suits the emulator */
  int64_t crowd;     /* so many keys in a call fill the device */
  const test *first; /* tests of its own, to run before the common ones */
  const test *last;  /* and after them */
} test_backend;

extern const test_backend backend;

/* NULL, or why this back end cannot run here. Makes no call to the library. */
const char *backend_missing(void);

/* Sets up this thread's next calls, and adds what it chose to the case's description. */
void backend_configure(test_card card, uint64_t seed);

/* Changes only the order in which the threads of the next calls run, where a test can. */
void backend_reschedule(uint64_t seed);

/* Memory of the device, aligned to 256 bytes. These end the test if they fail. */
void *backend_allocate(size_t bytes);
void backend_free(void *memory);
void backend_copy(void *to, const void *from, size_t bytes);

/* Waits for all that was queued on the default stream. */
void backend_finish(void);

#endif
