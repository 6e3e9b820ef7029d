// What every CUB peer takes; cub.py mirrors it. A peer is called twice, as CUB is: first with
// no workspace, to size it. It returns a cudaError_t, or NOT_APPLICABLE.
#ifndef BENCH_PEERS_JOB_H
#define BENCH_PEERS_JOB_H

#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include <cstdint>

#define PEER extern "C" __attribute__((visibility("default"))) int

constexpr int NOT_APPLICABLE = -1;
enum KeyType : int32_t { F32, BF16, U32, U64, I64, F64 };

// An ascending, stable sort of contiguous rows or of segments, or a merge of two rows.
struct Job {
  KeyType key_type;
  int32_t rows, length;
  const void *keys;
  void *keys_out;
  const uint32_t *values;  // not for block sorts; null for keys alone
  uint32_t *values_out;
  int64_t *indices_out;    // block sorts only; null for keys alone
  const int32_t *offsets;  // rows + 1 of them, for the segmented sort
  void *workspace;
  size_t workspace_bytes;
  cudaStream_t stream;
  int32_t count;          // the keys in all of the segments
  int32_t second_length;  // the second input of a merge
  const void *second_keys;
  const uint32_t *second_values;
};

#endif
