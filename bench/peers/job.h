// What every GPU peer takes; library.py mirrors it. A peer is called first with no workspace, to
// size it, as CUB is. It returns a cudaError_t, or NOT_APPLICABLE.
#ifndef BENCH_PEERS_JOB_H
#define BENCH_PEERS_JOB_H

#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include <cstdint>

#define EXPORT extern "C" __attribute__((visibility("default")))
#define PEER EXPORT int

constexpr int NOT_APPLICABLE = -1;
enum KeyType : int32_t { F32, BF16, U32, U64, I64, F64, I32 };

// Sorts are ascending and stable, and selections take the largest keys. Rows are contiguous. All
// work goes to the default stream.
struct Job {
  KeyType key_type;
  int32_t setting;  // which of a peer's tunings to use; it is NOT_APPLICABLE past the last
  int32_t rows, length;
  int32_t count;    // the keys in all rows or segments
  int32_t end_bit;  // the keys agree from this bit up
  int32_t k;        // for grouping, the number of groups
  float p;
  int32_t value_bytes;    // 4 or 16
  int32_t out_stride;     // items from one row of a selection's output to the next
  int32_t second_length;  // of a merge's second input
  int32_t earlier_runs;
  void *keys, *keys_out;
  const uint32_t *values;  // null for keys alone, and for block sorts
  uint32_t *values_out;
  void *indices_out;            // int64 for block sorts, and else int32
  const int32_t *offsets;       // rows + 1 of them
  const int32_t *host_offsets;  // the same, for a peer that makes a call for each segment
  int32_t *per_row;             // each row's length, or its k
  const void *second_keys;
  const uint32_t *second_values;
  void *workspace;  // all zeros before the first run
  size_t workspace_bytes;
};

// PEER_VERSION comes from requirements.txt. CUB has no package of its own there.
#ifdef PEER_VERSION
EXPORT const char *peer_version() { return PEER_VERSION; }
#else
#include <cub/version.cuh>
#include <string>

EXPORT const char *peer_version() {
  static const std::string text =
      "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION);
  return text.c_str();
}
#endif

#endif
