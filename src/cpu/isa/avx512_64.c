/* The AVX-512 kernels for 64-bit words. */
#ifdef __x86_64__
#define WORD_BITS 64
#define KERNELS ls_avx512_64
#include "cpu/isa/avx512.h"
#include "cpu/kernels/table.h"
#endif
