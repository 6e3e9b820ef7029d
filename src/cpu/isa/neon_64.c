/* The NEON kernels for 64-bit words. */
#ifdef __AARCH64EL__
#define WORD_BITS 64
#define KERNELS ls_neon_64
#include "cpu/isa/neon.h"
#include "cpu/kernels/table.h"
#endif
