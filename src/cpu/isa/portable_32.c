/* The portable kernels for 32-bit words. */
#define WORD_BITS 32
#define KERNELS ls_portable_32
#include "cpu/isa/portable.h"
#include "cpu/kernels/table.h"
