/* Sorts binned segments of keys alone, of up to 32 bits. */
#include "gpu/segmented/segment_io.h"

#include "gpu/tile/keys.h"

LS_KERNEL(LS_NAME, LS_THREADS, ls_binned_params) { ls_sort_bins(&LS_PARAMS->tile); }
