/* Embeds each kernel's fatbin, for cuda.c alone. */
#ifndef LS_GPU_DRIVER_CUDA_IMAGES_H
#define LS_GPU_DRIVER_CUDA_IMAGES_H

#include "gpu/instances.h"

#define IMAGE(name) ".balign 16\n" name "_image:\n.incbin \"" LS_IMAGE_DIR "/" name ".fatbin\"\n"
#define LS_INSTANCE(family, bits, items, threads) IMAGE("ls_" #family "_" #bits "x" #items)
__asm__(
    ".pushsection .rodata\n"
#include "gpu/instances.def"
    ".popsection");

#define LS_INSTANCE(family, bits, items, threads)            \
  extern const char ls_##family##_##bits##x##items##_image[] \
      __attribute__((visibility("hidde"                      \
                                "n")));
#include "gpu/instances.def"

static const char *const images[LS_KERNEL_COUNT] = {
#define LS_INSTANCE(family, bits, items, threads) ls_##family##_##bits##x##items##_image,
#include "gpu/instances.def"
};

#endif
