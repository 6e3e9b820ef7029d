/* The library's own threads. */
#ifndef LS_CPU_THREADS_POOL_H
#define LS_CPU_THREADS_POOL_H

#include <stdint.h>

/* Calls `work` as worker 0, and as workers 1 to `workers` - 1 on whichever of the pool's threads
 * come free before that call returns; then waits for those. So worker 0 must be able to do it all.
 */
void ls_pool_run(int workers, void (*work)(void *argument, int32_t worker), void *argument);

#endif
