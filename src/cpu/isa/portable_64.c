/* The portable kernels for 64-bit words. */
#define WORD_BITS 64
#define KERNELS ls_portable_64
#include "cpu/isa/portable.h"
#include "cpu/kernels/table.h"
