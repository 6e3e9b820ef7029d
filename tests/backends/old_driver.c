/* Stands in for the libcuda.so.1 of a driver from before CUDA 12, which lacks what lanesort needs.
 */

__attribute__((visibility("default"))) int cuDriverGetVersion(int *version) {
  *version = 11040;
  return 0;
}
