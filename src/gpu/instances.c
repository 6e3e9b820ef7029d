#include "gpu/instances.h"

const ls_instance ls_instances[LS_KERNEL_COUNT] = {
#define LS_INSTANCE(file, code_bits, items, threads) \
  {"ls_" #file "_" #code_bits "x" #items, #file, code_bits, items, threads},
#include "gpu/kernels/instances.def"
#undef LS_INSTANCE
};
