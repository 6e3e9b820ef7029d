/* The AVX2 kernels for 32-bit words. */
#ifdef __x86_64__
#define WORD_BITS 32
#define KERNELS ls_avx2_32
#include "cpu/isa/avx2.h"
#include "cpu/kernels/table.h"
#endif
