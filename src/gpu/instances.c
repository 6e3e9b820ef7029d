#include "gpu/instances.h"

const ls_instance ls_instances[LS_KERNEL_COUNT] = {
#define LS_INSTANCE(family, code_bits, items, threads) \
  {"ls_" #family "_" #code_bits "x" #items, LS_FAMILY_##family, code_bits, items, threads},
#include "gpu/instances.def"
};

ls_kernel ls_kernel_above(ls_family family, uint32_t code_bits, uint32_t items) {
  ls_kernel found = LS_NO_KERNEL;
  for (int kernel = 0; kernel < LS_KERNEL_COUNT; kernel++) {
    const ls_instance *each = &ls_instances[kernel];
    if (each->family != family || each->code_bits != code_bits || each->items <= items) continue;
    if (found == LS_NO_KERNEL || each->items < ls_instances[found].items) found = (ls_kernel)kernel;
  }
  return found;
}
