/* The device function of with_numba.py: each lane of a warp gives a key, and lane i gets the i-th
 * least of the first `valid`. Numba takes the result through a pointer, and 0 for success. */
#define LANESORT_NAME lanes
#define LANESORT_KEY float
#define LANESORT_ITEMS 1
#define LANESORT_LANES 32
#include <lanesort/warp.h>

extern "C" __device__ int sort_lanes(float *result, float key, int valid) {
  lanes_sort(&key, valid, LANESORT_ASCENDING);
  *result = key;
  return 0;
}
