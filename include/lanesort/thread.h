/* Sorts 1 to 64 items that one thread holds, by a branch-free network. It works in GPU code and in
 * plain C or C++ on the host. docs/primitives.md describes the parameters.
 *
 *     #define LANESORT_NAME row
 *     #define LANESORT_KEY float
 *     #define LANESORT_ITEMS 16
 *     #include <lanesort/thread.h>
 *
 *     row_sort(keys, LANESORT_ASCENDING);
 *
 * Methods: the smallest network that lanesort has, or LANESORT_METHOD_BOSE_NELSON.
 *
 * Stability: stable, unless LANESORT_STABLE is 0. Keys alone order tied zeros and NaNs by their
 * bits.
 *
 * Storage: none.
 *
 * Callers: any thread, on its own. */
#include "detail/carry.h"

#ifdef LANESORT_NAME
#define LS_TEAM 1
#define LS_FUNCTION LS_INLINE
#include "detail/open_instance.h"

LS_REQUIRE((LANESORT_METHOD) == LANESORT_METHOD_AUTO ||
               (LANESORT_METHOD) == LANESORT_METHOD_BOSE_NELSON,
           "a thread's LANESORT_METHOD must be AUTO or BOSE_NELSON");

LS_INLINE void LS_OWN(sort)(LS_OWN(key) * keys, int descending) {
  ls_thread_sort(LS_PRIVATE(spec)(), ls_keys_cargo(keys), descending);
}

/* Sorts the keys, and writes the position that each came from. Always stable. */
LS_INLINE void LS_OWN(argsort)(LS_OWN(key) * keys, int *indices, int descending) {
  ls_thread_sort(LS_PRIVATE(spec)(), ls_indices_cargo(keys, indices), descending);
}

#ifdef LANESORT_VALUE
LS_INLINE void LS_OWN(sort_pairs)(LS_OWN(key) * keys, LS_OWN(value) * values, int descending) {
  ls_thread_sort(LS_PRIVATE(spec)(), ls_pairs_cargo(keys, values, sizeof *values), descending);
}
#endif

#include "detail/close_instance.h"
#endif
