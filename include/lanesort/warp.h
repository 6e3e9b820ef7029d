/* Sorts a tile that a logical warp of 2 to 64 lanes holds in blocked order, by a bitonic network of
 * shuffles. docs/primitives.md describes the parameters, and the loads and stores.
 *
 *     #define LANESORT_NAME row
 *     #define LANESORT_KEY float
 *     #define LANESORT_ITEMS 4
 *     #define LANESORT_LANES 32
 *     #include <lanesort/warp.h>
 *
 *     row_argsort(keys, indices, valid, LANESORT_DESCENDING);
 *
 * Only the first `valid` positions count; afterwards the others hold nothing of use.
 *
 * Methods: with LANESORT_METHOD_BITONIC, whole keys and values go through the network. The default
 * sends one word an item instead where that is faster, and fetches the rest afterwards.
 *
 * Stability: stable, unless LANESORT_STABLE is 0. Keys alone order tied zeros and NaNs by their
 * bits.
 *
 * Storage: none.
 *
 * Callers: every lane of the hardware warp, together, with the same k. Each logical warp in it has
 * its own tile, valid count and direction. */
#include "detail/warp_sort.h"

#ifdef LANESORT_NAME
#ifndef LANESORT_LANES
#error "lanesort: warp.h needs LANESORT_LANES"
#endif
#define LS_TEAM (LANESORT_LANES)
#define LS_FUNCTION LS_DEVICE
#include "detail/open_instance.h"

LS_REQUIRE(LS_TEAM >= 2 && LS_TEAM <= LS_WIDEST_WARP && (LS_TEAM & (LS_TEAM - 1)) == 0,
           "LANESORT_LANES must be a power of two, from 2 to the width of the hardware warp");
LS_REQUIRE((LANESORT_METHOD) == LANESORT_METHOD_AUTO ||
               (LANESORT_METHOD) == LANESORT_METHOD_BITONIC,
           "a warp's LANESORT_METHOD must be AUTO or BITONIC");

LS_DEVICE void LS_OWN(sort)(LS_OWN(key) * keys, int valid, int descending) {
  ls_warp_sort(LS_PRIVATE(spec)(), ls_keys_cargo(keys), valid, descending);
}

/* Sorts the keys, and writes the position that each came from. Always stable. */
LS_DEVICE void LS_OWN(argsort)(LS_OWN(key) * keys, int *indices, int valid, int descending) {
  ls_warp_sort(LS_PRIVATE(spec)(), ls_indices_cargo(keys, indices), valid, descending);
}

/* As argsort, but only the first k positions of the result are of use. */
LS_DEVICE void LS_OWN(top_k)(LS_OWN(key) * keys, int *indices, int valid, int k, int descending) {
  ls_warp_carry(LS_PRIVATE(spec)(), ls_indices_cargo(keys, indices), valid, k, descending);
}

#ifdef LANESORT_VALUE
LS_DEVICE void LS_OWN(sort_pairs)(LS_OWN(key) * keys, LS_OWN(value) * values, int valid,
                                  int descending) {
  ls_warp_sort(LS_PRIVATE(spec)(), ls_pairs_cargo(keys, values, sizeof *values), valid, descending);
}

LS_DEVICE void LS_OWN(top_k_pairs)(LS_OWN(key) * keys, LS_OWN(value) * values, int valid, int k,
                                   int descending) {
  ls_warp_carry(LS_PRIVATE(spec)(), ls_pairs_cargo(keys, values, sizeof *values), valid, k,
                descending);
}
#endif

#include "detail/moves.h"

#include "detail/close_instance.h"
#endif
