/* A host program may have its threads flush subnormals, or round another way. Results must not
 * depend on that, so arithmetic on keys runs in the default mode. <fenv.h> would do, but only at
 * the price of linking every user to libm. */
#ifndef LS_CPU_RANKS_FLOAT_MODE_H
#define LS_CPU_RANKS_FLOAT_MODE_H

#include <stdint.h>

/* Sets this thread's control register, and gives what it held. */
#if defined(__x86_64__)
enum { LS_DEFAULT_FLOAT_MODE = 0x1f80 };

static inline uint64_t ls_swap_float_mode(uint64_t mode) {
  uint32_t before, after = (uint32_t)mode;
  __asm__ volatile("stmxcsr %0; ldmxcsr %1" : "=m"(before) : "m"(after) : "memory");
  return before;
}
#elif defined(__aarch64__)
enum { LS_DEFAULT_FLOAT_MODE = 0 };

static inline uint64_t ls_swap_float_mode(uint64_t mode) {
  uint64_t before;
  __asm__ volatile("mrs %0, fpcr; msr fpcr, %1" : "=&r"(before) : "r"(mode) : "memory");
  return before;
}
#else
enum { LS_DEFAULT_FLOAT_MODE = 0 };

static inline uint64_t ls_swap_float_mode(uint64_t mode) { return mode; }
#endif

#endif
