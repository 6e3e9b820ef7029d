/* Sorts binned segments with indices or values, or of 64-bit keys. */
#include "gpu/segmented/segment_io.h"

#include "gpu/tile/pairs.h"

static_assert(LS_THREADS < 1024,
              "planned blocks are powers of two, so none passes the 512 of sm_120");

LS_KERNEL(LS_NAME, LS_UNCROWDED_THREADS(LS_ARCHITECTURE, LS_THREADS), ls_binned_params) {
  ls_sort_bins(&LS_PARAMS->tile);
}
