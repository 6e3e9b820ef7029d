/* Numbers the kernel instances of kernels/instances.def, and describes them to the planners. */
#ifndef LS_GPU_INSTANCES_H
#define LS_GPU_INSTANCES_H

#include <stdint.h>

/* The symbol of an instance, and of its compiled image. */
#define LS_INSTANCE_NAME(file, code_bits, items) ls_##file##_##code_bits##x##items

typedef enum ls_kernel {
#define LS_INSTANCE(file, code_bits, items, threads) LS_KERNEL_##file##_##code_bits##x##items,
#include "gpu/kernels/instances.def"
#undef LS_INSTANCE
  LS_KERNEL_COUNT
} ls_kernel;

typedef struct ls_instance {
  const char *name, *file;
  uint32_t code_bits, items, threads;
} ls_instance;

extern const ls_instance ls_instances[LS_KERNEL_COUNT];

#endif
