/* Embeds each kernel's fatbin, for cuda_driver.c alone. */
#ifndef LS_GPU_CUDA_IMAGES_H
#define LS_GPU_CUDA_IMAGES_H

#include "gpu/instances.h"

#define IMAGE(name) ".balign 16\n" name "_image:\n.incbin \"" LS_IMAGE_DIR "/" name ".fatbin\"\n"
#define LS_INSTANCE(file, bits, items, threads) IMAGE("ls_" #file "_" #bits "x" #items)
__asm__(
    ".pushsection .rodata\n"
#include "gpu/kernels/instances.def"
    ".popsection");
#undef LS_INSTANCE

#define LS_INSTANCE(file, bits, items, threads) \
  extern const char ls_##file##_##bits##x##items##_image[] __attribute__((visibility("hidden")));
#include "gpu/kernels/instances.def"
#undef LS_INSTANCE

static const char *const images[LS_KERNEL_COUNT] = {
#define LS_INSTANCE(file, bits, items, threads) ls_##file##_##bits##x##items##_image,
#include "gpu/kernels/instances.def"
#undef LS_INSTANCE
};

#endif
