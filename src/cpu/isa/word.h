/* The word of the file being compiled, whose width is WORD_BITS. */
#ifndef LS_CPU_ISA_WORD_H
#define LS_CPU_ISA_WORD_H

#include <stddef.h>

#include "cpu/dispatch.h"

/* Given a count, clang unrolls that many times before inlining shows how often a loop runs. */
#if defined(__clang__) && !defined(LS_EMULATOR)
#undef LS_UNROLL
#define LS_UNROLL _Pragma("clang loop unroll(full)")
#endif

#if WORD_BITS == 32
typedef int32_t word;
typedef uint32_t uword;
#define WORD_MAX INT32_MAX
#else
typedef int64_t word;
typedef uint64_t uword;
#define WORD_MAX INT64_MAX
#endif

#define WORD_MIN (-WORD_MAX - 1)

/* Words compare as signed, since AVX2 has no other comparison. This bit makes a code into one. */
#define WORD_SIGN ((uword)WORD_MIN)

#endif
