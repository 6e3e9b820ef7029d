/* Shares jobs among the blocks of a launch. Where only the device knows how many there are, the
 * host launches about as many blocks as run at once, so that a launch with no jobs is soon over. */
#ifndef LS_GPU_COMMON_TICKETS_H
#define LS_GPU_COMMON_TICKETS_H

#include "gpu/common/word.h"

/* A block's first job has its own number. One of its threads calls this for each further one, until
 * it gets `jobs` or more. `tickets` is 0 at launch. */
LS_DEVICE uint32_t ls_next_job(uint32_t *tickets, uint32_t jobs) {
  return ls_blocks() < jobs ? ls_blocks() + ls_atomic_add(tickets, 1) : jobs;
}

#endif
