/* Numbers the kernels of instances.def, and describes them to the planners. */
#ifndef LS_GPU_INSTANCES_H
#define LS_GPU_INSTANCES_H

#include <stdint.h>

/* The symbol of an instance, and of its compiled image. */
#define LS_INSTANCE_NAME(family, code_bits, items) ls_##family##_##code_bits##x##items

/* A kernel's source file. */
typedef enum ls_family {
#define LS_FAMILY(family) LS_FAMILY_##family,
#include "gpu/instances.def"
  LS_FAMILY_COUNT
} ls_family;

/* One compiled instance of it. */
typedef enum ls_kernel {
#define LS_INSTANCE(family, code_bits, items, threads) LS_KERNEL_##family##_##code_bits##x##items,
#include "gpu/instances.def"
  LS_KERNEL_COUNT,
  LS_NO_KERNEL = LS_KERNEL_COUNT
} ls_kernel;

typedef struct ls_instance {
  const char *name;
  ls_family family;
  uint32_t code_bits, items, threads;
} ls_instance;

extern const ls_instance ls_instances[LS_KERNEL_COUNT];

/* The instance with the fewest items per thread above `items`, or LS_NO_KERNEL. */
ls_kernel ls_kernel_above(ls_family family, uint32_t code_bits, uint32_t items);

static inline ls_kernel ls_next_larger(ls_kernel kernel) {
  const ls_instance *own = &ls_instances[kernel];
  return ls_kernel_above(own->family, own->code_bits, own->items);
}

#endif
