/* lanesort: exact, stable sorting of tensors on the CPU and on NVIDIA GPUs.
 *
 * A result is the same, byte for byte, on every device, at every size and on every run;
 * docs/contract.md has the rules. Bad arguments are refused before anything is written. Calls are
 * safe from many threads, and the library never prints, aborts or exits.
 *
 *   lanesort_sort_array(data, count, LANESORT_F32, lanesort_cpu(), NULL);
 *
 * Enum values and the size and layout of every struct are fixed for good. */
#ifndef LANESORT_H
#define LANESORT_H

#ifdef __CUDACC_RTC__ /* NVRTC takes the types from here, and refuses any host function */
#include "lanesort/detail/standard.h"
#define LANESORT_API __device__
#else
#include <stddef.h>
#include <stdint.h>
#endif

#define LANESORT_VERSION_MAJOR 0
#define LANESORT_VERSION_MINOR 1
#define LANESORT_VERSION_PATCH 0

#define LANESORT_MAX_RANK 32

#ifndef LANESORT_API
#define LANESORT_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum lanesort_status {
  LANESORT_OK = 0,
  LANESORT_ERROR_TYPE = 1,      /* an element type that is unknown, unsuited or mismatched */
  LANESORT_ERROR_ARGUMENT = 2,  /* a bad axis, shape, pointer, device or option */
  LANESORT_ERROR_OVERLAP = 3,   /* an output overlaps itself, another operand or the workspace */
  LANESORT_ERROR_WORKSPACE = 4, /* the workspace is too small */
  LANESORT_ERROR_MEMORY = 5,    /* an allocation failed, ours or the GPU driver's */
  LANESORT_ERROR_NO_GPU = 6,    /* no driver, an old one, no such card, or no kernels for it */
  LANESORT_ERROR_DRIVER = 7     /* the GPU driver failed a request */
} lanesort_status;

/* Why this thread's latest failed call failed. Valid until its next failure; never NULL. */
LANESORT_API const char *lanesort_error_message(void);

/* ---- Devices ---- */

typedef enum lanesort_device_kind { LANESORT_CPU = 0, LANESORT_CUDA = 1 } lanesort_device_kind;

/* Where a tensor lives, and so where a call runs. Zero is the CPU. */
typedef struct lanesort_device {
  lanesort_device_kind kind;
  int32_t index; /* the CUDA ordinal; 0 for the CPU */
} lanesort_device;

#ifndef __CUDACC_RTC__
static inline lanesort_device lanesort_cpu(void) {
  lanesort_device device = {LANESORT_CPU, 0};
  return device;
}

static inline lanesort_device lanesort_cuda(int32_t index) {
  lanesort_device device = {LANESORT_CUDA, index};
  return device;
}
#endif

/* Writes the device's name, cut to `size` bytes with its terminator. Fails, with the reason, if the
 * library cannot use the device; `name` may be NULL to ask only that. */
LANESORT_API lanesort_status lanesort_device_name(lanesort_device device, char *name, size_t size);

/* Loads every kernel now. Otherwise each loads on first use, when the driver may wait for the GPU.
 */
LANESORT_API lanesort_status lanesort_preload(lanesort_device device);

/* The version of the library in use, as "major.minor.patch". */
LANESORT_API const char *lanesort_version(void);

/* ---- Tensors ---- */

/* Values travel by width, so any type of the right width can stand for theirs. */
typedef enum lanesort_type {
  LANESORT_BOOL = 1, /* one byte */
  LANESORT_I8 = 2,
  LANESORT_U8 = 3,
  LANESORT_I16 = 4,
  LANESORT_U16 = 5,
  LANESORT_I32 = 6,
  LANESORT_U32 = 7,
  LANESORT_I64 = 8,
  LANESORT_U64 = 9,
  LANESORT_F16 = 10,
  LANESORT_BF16 = 11,
  LANESORT_F32 = 12,
  LANESORT_F64 = 13,
  LANESORT_F8_E4M3FN = 14,
  LANESORT_F8_E5M2 = 15,
  LANESORT_C64 = 16, /* values only: 8 bytes, aligned to 4 */
  LANESORT_C128 = 17 /* values only: 16 bytes, aligned to 8 */
} lanesort_type;

/* A view of the caller's memory, as in DLPack. Inputs are never written through it. */
typedef struct lanesort_tensor {
  void *data; /* the element at index zero, aligned as its type is */
  lanesort_type type;
  int32_t rank;           /* 0 to LANESORT_MAX_RANK; rank 0 is a row of one */
  const int64_t *shape;   /* outermost axis first */
  const int64_t *strides; /* in elements, of any sign; NULL for contiguous */
  lanesort_device device;
} lanesort_tensor;

/* ---- Options ---- */

typedef enum lanesort_nan {
  LANESORT_NAN_LARGEST = 0, /* NaNs tie, above +inf */
  LANESORT_NAN_LAST = 1,    /* NaNs tie, and come last in both directions */
  LANESORT_NAN_TOTAL = 2    /* IEEE 754 totalOrder: -NaN < -inf < -0 < +0 < +inf < +NaN */
} lanesort_nan;

/* The choice changes a call's time and workspace, never its result. */
typedef enum lanesort_algorithm {
  LANESORT_ALGORITHM_AUTO = 0,
  LANESORT_ALGORITHM_MERGE_PATH = 1, /* on a GPU, sort tiles and merge them; the CPU ignores it */
  LANESORT_ALGORITHM_RADIX = 2       /* on a GPU that can, partition by digits; likewise */
} lanesort_algorithm;

typedef struct lanesort_workspace_size {
  size_t bytes; /* enough for this call */
  size_t bound; /* enough for it at any strides, and with any of its extents made smaller */
} lanesort_workspace_size;

/* Bits [begin, end) of an integer key, counted from the lowest, with a signed key's top bit
 * flipped. */
typedef struct lanesort_bit_range {
  int32_t begin, end;
} lanesort_bit_range;

/* Zero is the default of every field, and NULL stands for all zeros. Start from `= {0}` in C or
 * `{}` in C++, and set fields by name. */
typedef struct lanesort_options {
  int32_t descending; /* nonzero for largest first; equal keys still keep their order */
  lanesort_nan nan;
  lanesort_algorithm algorithm;
  int32_t threads; /* the most CPU threads to use, the caller's included; 0 lets the library pick */

  /* The CUstream or cudaStream_t to run on, which must be of the tensors' device; NULL is the
   * legacy default stream. A GPU call only queues work: it never waits, and it can be captured in a
   * graph. */
  void *stream;

  /* Scratch memory on the tensors' device, dirty and at any alignment. With it the library
   * allocates nothing. Without it the library takes its own, on a GPU in stream order. */
  void *workspace;
  size_t workspace_bytes;

  /* When set, the call only checks its descriptors and reports here the workspace that it needs.
   * The answer never depends on `data` pointers, which may be NULL. */
  lanesort_workspace_size *query;

  /* The host program's threads, to use in place of the library's. It must call work(argument, i)
   * once for each i from 0 to count - 1, in any order and on any threads, and return when all have
   * returned. `count` is at most the call's number of threads, and small calls do not use it. */
  void (*parallel_for)(void *context, int32_t count, void (*work)(void *argument, int32_t i),
                       void *argument);
  void *parallel_context;

  /* Ragged rows, for the sorts, top-k and kth: only `lengths` items of each row count, from
   * `starts` (NULL for zeros) on. Both are I32 or I64, on the keys' device, with the keys' shape
   * less the axis. Each start is clamped to its row, and then each length to what is left of it. A
   * sort copies the other items through, each with its own position as its index. */
  const lanesort_tensor *starts, *lengths;
  int32_t relative_indices; /* nonzero to count indices from the start, not along the whole axis */

  int32_t unsorted; /* nonzero lets top-k return its items in an order of the device's choice */

  /* Segments of keys of rank 1, in place of `lengths`: segment i is [offsets[i], offsets[i + 1]).
   * They are I32 or I64, of rank 1 and on the keys' device. Offsets that fall or leave the keys are
   * an error on the CPU; a GPU, which cannot wait to report them, takes every segment as empty. */
  const lanesort_tensor *offsets;

  /* With `offsets`, an optional word on the keys' device. A call that returns LANESORT_OK sets it,
   * in stream order, to LANESORT_OK, or to LANESORT_ERROR_ARGUMENT if the offsets were bad. */
  int32_t *status;

  /* When set, a sort of integer keys compares only these bits. An empty range makes it a copy. */
  const lanesort_bit_range *bits;

  uint64_t reserved[18]; /* must be zero; new options take their room from here */
} lanesort_options;

/* ---- Sorting ---- */

/* Sorts `keys` along `axis` (negative counts from the last), stably.
 *
 * `keys_out` gets the sorted keys and `indices_out` (I64 or I32) their positions along the axis.
 * Either may be NULL. All operands share one shape and device. `keys_out` may be exactly `keys`. */
LANESORT_API lanesort_status lanesort_sort(const lanesort_tensor *keys, int32_t axis,
                                           const lanesort_tensor *keys_out,
                                           const lanesort_tensor *indices_out,
                                           const lanesort_options *options);

/* As lanesort_sort, and moves each value with its key. `values_out` may be exactly `values`. */
LANESORT_API lanesort_status lanesort_sort_by_key(const lanesort_tensor *keys,
                                                  const lanesort_tensor *values, int32_t axis,
                                                  const lanesort_tensor *keys_out,
                                                  const lanesort_tensor *values_out,
                                                  const lanesort_tensor *indices_out,
                                                  const lanesort_options *options);

/* Sorts a plain array in place. */
LANESORT_API lanesort_status lanesort_sort_array(void *keys, int64_t count, lanesort_type type,
                                                 lanesort_device device,
                                                 const lanesort_options *options);

/* ---- Selecting ---- */

typedef enum lanesort_mode { LANESORT_LARGEST = 0, LANESORT_SMALLEST = 1 } lanesort_mode;

/* The first k items of the stable sort along `axis`, descending for LANESORT_LARGEST; `mode` takes
 * the place of options.descending, which must be zero.
 *
 * The outputs, either of which may be NULL, have k items along the axis, and 0 <= k <= its length.
 * With options.offsets they are segments x k. With those or options.lengths any k >= 0 will do:
 * after a short row's items come index -1 and the far end of the type, which is an infinity where
 * it has one. */
LANESORT_API lanesort_status lanesort_top_k(const lanesort_tensor *keys, int32_t axis, int64_t k,
                                            lanesort_mode mode, const lanesort_tensor *keys_out,
                                            const lanesort_tensor *indices_out,
                                            const lanesort_options *options);

/* Item k of the stable sort along `axis`, where 0 <= k < its length. The outputs have the keys'
 * shape less the axis, or with options.offsets an item a segment. With those or options.lengths
 * any k >= 0 will do, and a short row gives top-k's padding. */
LANESORT_API lanesort_status lanesort_kth(const lanesort_tensor *keys, int32_t axis, int64_t k,
                                          const lanesort_tensor *keys_out,
                                          const lanesort_tensor *indices_out,
                                          const lanesort_options *options);

/* ---- Sorted inputs ---- */

/* These take inputs that are sorted as options.descending and options.nan say. With any others the
 * result is unspecified, but nothing outside the operands is touched. */

/* Merges `a` and `b` along `axis`; on ties, the keys of `a` come first. They share a type, a device
 * and their shape off the axis. The outputs, either of which may be NULL, have the items of both.
 * `indices_out` (I64 or I32) gets positions in `a` followed by `b`. */
LANESORT_API lanesort_status lanesort_merge(const lanesort_tensor *a, const lanesort_tensor *b,
                                            int32_t axis, const lanesort_tensor *keys_out,
                                            const lanesort_tensor *indices_out,
                                            const lanesort_options *options);

/* As lanesort_merge, and moves each value with its key. */
LANESORT_API lanesort_status
lanesort_merge_by_key(const lanesort_tensor *a, const lanesort_tensor *a_values,
                      const lanesort_tensor *b, const lanesort_tensor *b_values, int32_t axis,
                      const lanesort_tensor *keys_out, const lanesort_tensor *values_out,
                      const lanesort_tensor *indices_out, const lanesort_options *options);

typedef enum lanesort_side { LANESORT_LEFT = 0, LANESORT_RIGHT = 1 } lanesort_side;

/* For each query, how many keys of `table` come before it, or for LANESORT_RIGHT do not come after
 * it. `table` has the queries' type, and rank 1 or else a row along its last axis for each row of
 * theirs. With a `sorter` (I64 or I32, of the table's shape; else NULL) the table is sorted in the
 * order of those positions. `indices_out` (I64 or I32) has the queries' shape. */
LANESORT_API lanesort_status lanesort_searchsorted(
    const lanesort_tensor *table, const lanesort_tensor *sorter, const lanesort_tensor *queries,
    lanesort_side side, const lanesort_tensor *indices_out, const lanesort_options *options);

#include "lanesort/detail/ranks.h"
#include "lanesort/detail/tables.h"

#ifdef __cplusplus
}
#endif

#endif
