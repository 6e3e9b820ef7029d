// Highway's VQSort on contiguous rows, for cpu.py.
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/per_target.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cstdint>
#include <string>

#define PEER extern "C" __attribute__((visibility("default")))

// VQSort works in place. Each row is copied just before its turn, so that it is still in the cache.
template <typename Key>
static void sort_rows(const Key *keys, Key *out, int64_t rows, int64_t length) {
  for (int64_t start = 0; start < rows * length; start += length) {
    std::copy_n(keys + start, length, out + start);
    hwy::VQSort(out + start, length, hwy::SortAscending());
  }
}

PEER void vqsort_f32(const float *keys, float *out, int64_t rows, int64_t length) {
  sort_rows(keys, out, rows, length);
}

PEER void vqsort_f64(const double *keys, double *out, int64_t rows, int64_t length) {
  sort_rows(keys, out, rows, length);
}

PEER void vqsort_i32(const int32_t *keys, int32_t *out, int64_t rows, int64_t length) {
  sort_rows(keys, out, rows, length);
}

PEER void vqsort_i64(const int64_t *keys, int64_t *out, int64_t rows, int64_t length) {
  sort_rows(keys, out, rows, length);
}

// Better targets have lower bits.
PEER void vqsort_limit_to_avx2() { hwy::DisableTargets(HWY_AVX2 - 1); }

// The version, and the instruction set in use.
PEER const char *peer_version() {
  static std::string text;
  text = "Highway " + std::to_string(HWY_MAJOR) + "." + std::to_string(HWY_MINOR) + " (" +
         hwy::TargetName(hwy::DispatchedTarget()) + ")";
  return text.c_str();
}
