/* Not every core of the machine is ours. A launcher such as torchrun gives each process its share
 * in OMP_NUM_THREADS, and a container has an affinity mask or a quota of CPU time. */
#define _GNU_SOURCE /* NOLINT: the C library's name, for sched_getaffinity */
#include "cpu/threads/limit.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cpu/extents.h"

static long default_threads;

/* Number `index`, 0 or 1, of those on a file's first line; 0 if there is none, as in "max". */
static long read_number(const char *mount, const char *group, const char *name, int index) {
  char path[PATH_MAX], line[64] = "", *next = line;
  if (snprintf(path, sizeof path, "%s%s/%s", mount, group, name) >= (int)sizeof path) return 0;
  FILE *file = fopen(path, "re");
  if (!file) return 0;
  const long first = fgets(line, sizeof line, file) ? strtol(line, &next, 10) : 0;
  (void)fclose(file);
  return index ? strtol(next, NULL, 10) : first;
}

/* The least quota of a group and those above it. A container may see its own group as the root. */
static long least_quota(const char *mount, char *group, int is_version_2) {
  long cpus = LS_MAX_THREADS;
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    const long quota = read_number(mount, group, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const long period =
        read_number(mount, group, is_version_2 ? "cpu.max" : "cpu.cfs_period_us", is_version_2);
    if (quota > 0 && period > 0) cpus = least(cpus, (quota - 1) / period + 1);
  }
  return cpus;
}

/* Each line is number:controllers:group. Version 2 names no controllers. */
long ls_cpu_quota(const char *membership, const char *mounts) {
  long cpus = LS_MAX_THREADS;
  FILE *file = fopen(membership, "re");
  for (char line[1024], mount[PATH_MAX]; file && fgets(line, sizeof line, file);) {
    char *rest = line;
    (void)strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":");
    char *group = strsep(&rest, "\n");
    if (!group || (*controllers && !strstr(controllers, "cpu"))) continue;
    (void)snprintf(mount, sizeof mount, "%s/%s", mounts, controllers);
    cpus = least(cpus, least_quota(mount, group, !*controllers));
  }
  if (file) (void)fclose(file);
  return cpus;
}

static long usable_cpus(void) {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
#endif
  return sysconf(_SC_NPROCESSORS_ONLN);
}

/* Of a list, as OpenMP allows, this gives the first. */
static long setting(const char *variable) {
  const char *text = getenv(variable);
  return text ? strtol(text, NULL, 10) : 0;
}

static void find_default_threads(void) {
  default_threads = setting("LANESORT_NUM_THREADS");
  if (default_threads > 0) return;
  default_threads = least(usable_cpus(), ls_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
  const long share = setting("OMP_NUM_THREADS");
  if (share > 0) default_threads = least(default_threads, share);
}

int ls_thread_limit(const lanesort_options *options) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!options->threads) pthread_once(&once, find_default_threads);
  return (int)clamp(options->threads ? options->threads : default_threads, LS_MAX_THREADS);
}
