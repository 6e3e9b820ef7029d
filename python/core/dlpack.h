/* The few structs of DLPack's ABI, as of version 1.3, that the extension reads. A test compares
 * their layout with that of the real header. */
#ifndef LS_PYTHON_DLPACK_H
#define LS_PYTHON_DLPACK_H

#include <stdint.h>

enum { LS_DL_CPU = 1, LS_DL_CUDA = 2, LS_DL_PINNED = 3, LS_DL_MANAGED = 13 };
enum {
  LS_DL_INT = 0,
  LS_DL_UINT = 1,
  LS_DL_FLOAT = 2,
  LS_DL_BFLOAT = 4,
  LS_DL_COMPLEX = 5,
  LS_DL_BOOL = 6,
  LS_DL_E4M3FN = 10,
  LS_DL_E5M2 = 12
};
enum { LS_DL_READ_ONLY = 1, LS_DL_COPIED = 2 };

/* An unversioned capsule begins with this. */
typedef struct ls_dl_tensor {
  char *data;
  int32_t device_kind, device_index; /* dlpack.h lets managed memory have index 0 on any card */
  int32_t rank;
  uint8_t type_code, type_bits;
  uint16_t type_lanes;
  const int64_t *shape, *strides; /* `strides` may be NULL before version 1.2 */
  uint64_t byte_offset;
} ls_dl_tensor;

typedef struct ls_dl_versioned {
  uint32_t major, minor;
  void *unread[2];
  uint64_t flags;
  ls_dl_tensor tensor;
} ls_dl_versioned;

#endif
