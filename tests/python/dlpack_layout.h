/* Compiles only if the extension's declarations agree with DLPack's header, which PyTorch ships. */
#include <ATen/dlpack.h>

#include "../../python/core/dlpack.h"

#define SAME_FIELD(ours, field, theirs, their_field)                               \
  _Static_assert(offsetof(ours, field) == offsetof(theirs, their_field) &&         \
                     sizeof((ours *)0)->field == sizeof((theirs *)0)->their_field, \
                 #field)
#define SAME_VALUE(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)

SAME_FIELD(ls_dl_tensor, data, DLTensor, data);
SAME_FIELD(ls_dl_tensor, device_kind, DLTensor, device.device_type);
SAME_FIELD(ls_dl_tensor, device_index, DLTensor, device.device_id);
SAME_FIELD(ls_dl_tensor, rank, DLTensor, ndim);
SAME_FIELD(ls_dl_tensor, type_code, DLTensor, dtype.code);
SAME_FIELD(ls_dl_tensor, type_bits, DLTensor, dtype.bits);
SAME_FIELD(ls_dl_tensor, type_lanes, DLTensor, dtype.lanes);
SAME_FIELD(ls_dl_tensor, shape, DLTensor, shape);
SAME_FIELD(ls_dl_tensor, strides, DLTensor, strides);
SAME_FIELD(ls_dl_tensor, byte_offset, DLTensor, byte_offset);
SAME_FIELD(ls_dl_versioned, major, DLManagedTensorVersioned, version.major);
SAME_FIELD(ls_dl_versioned, flags, DLManagedTensorVersioned, flags);
SAME_FIELD(ls_dl_versioned, tensor, DLManagedTensorVersioned, dl_tensor);
SAME_FIELD(ls_dl_exchange, major, DLPackExchangeAPI, header.version.major);
SAME_FIELD(ls_dl_exchange, view, DLPackExchangeAPI, dltensor_from_py_object_no_sync);

SAME_VALUE(0, offsetof(DLManagedTensor, dl_tensor));
SAME_VALUE(LS_DL_CPU, kDLCPU);
SAME_VALUE(LS_DL_CUDA, kDLCUDA);
SAME_VALUE(LS_DL_PINNED, kDLCUDAHost);
SAME_VALUE(LS_DL_MANAGED, kDLCUDAManaged);
SAME_VALUE(LS_DL_INT, kDLInt);
SAME_VALUE(LS_DL_UINT, kDLUInt);
SAME_VALUE(LS_DL_FLOAT, kDLFloat);
SAME_VALUE(LS_DL_BFLOAT, kDLBfloat);
SAME_VALUE(LS_DL_COMPLEX, kDLComplex);
SAME_VALUE(LS_DL_BOOL, kDLBool);
SAME_VALUE(LS_DL_E4M3FN, kDLFloat8_e4m3fn);
SAME_VALUE(LS_DL_E5M2, kDLFloat8_e5m2);
SAME_VALUE(LS_DL_READ_ONLY, DLPACK_FLAG_BITMASK_READ_ONLY);
SAME_VALUE(LS_DL_COPIED, DLPACK_FLAG_BITMASK_IS_COPIED);
