/* The operands that a pass of a sort moves. */
#ifndef LS_GPU_COMMON_TRANSFER_H
#define LS_GPU_COMMON_TRANSFER_H

#include "gpu/common/params.h"

/* An operand of a pass, whose two runs are read at their places and written at another. Indices
 * may widen on the way, and are made if there are none to read. */
typedef struct ls_transfer {
  int32_t unit; /* it moves in parts of this many bytes */
  ls_operand from, second, to;
} ls_transfer;

enum { LS_KEYS, LS_VALUES, LS_INDICES, LS_TRANSFERS };

#endif
