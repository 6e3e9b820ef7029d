/* How many threads a call may use. */
#ifndef LS_CPU_THREADS_LIMIT_H
#define LS_CPU_THREADS_LIMIT_H

#include <lanesort.h>

enum { LS_MAX_THREADS = 256 };

/* From 1 to LS_MAX_THREADS. */
int ls_thread_limit(const lanesort_options *options);

/* The CPUs' worth of time, rounded up, that the control groups listed in the file `membership`
 * allow, in the hierarchies that are mounted under `mounts`. It is LS_MAX_THREADS if they set no
 * less. */
long ls_cpu_quota(const char *membership, const char *mounts);

#endif
