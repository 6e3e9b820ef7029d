/* The NEON kernels for 32-bit words. */
#ifdef __AARCH64EL__
#define WORD_BITS 32
#define KERNELS ls_neon_32
#include "cpu/isa/neon.h"
#include "cpu/kernels/table.h"
#endif
