/* The AVX-512 kernels for 32-bit words. */
#ifdef __x86_64__
#define WORD_BITS 32
#define KERNELS ls_avx512_32
#include "cpu/isa/avx512.h"
#include "cpu/kernels/table.h"
#endif
