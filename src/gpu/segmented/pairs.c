/* Sorts binned segments with indices or values, or of 64-bit keys. */
#include "gpu/segmented/segment_io.h"

#include "gpu/tile/pairs.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_binned_params) { ls_sort_bins(&LS_PARAMS->tile); }
