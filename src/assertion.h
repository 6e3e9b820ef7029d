/* LS_ASSERT states an invariant of the library's own; a caller's mistake gets an error instead. It
 * is live in the emulator and, with LANESORT_TESTS, in the API and the GPU's planners. Elsewhere
 * its condition is compiled but never run. */
#ifndef LS_ASSERTION_H
#define LS_ASSERTION_H

#if defined(LS_EMULATOR) || defined(LS_ASSERTIONS)
#undef NDEBUG
#define LS_ASSERT(condition) assert(condition)
#else
#define LS_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#ifndef __CUDACC_RTC__
#include <assert.h>
#endif

#endif
