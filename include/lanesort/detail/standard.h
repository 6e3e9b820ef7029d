/* What the headers take from the C and C++ libraries. NVRTC has neither, so there this declares the
 * same names, with the types that libcu++ and CuPy give them. */
#ifndef LANESORT_DETAIL_STANDARD_H
#define LANESORT_DETAIL_STANDARD_H

#ifndef __CUDACC_RTC__
#include <stddef.h>
#include <stdint.h>

#define LS_COPY_BYTES __builtin_memcpy
#define LS_FILL_BYTES __builtin_memset
#define LS_ABS __builtin_abs

#else
#if __has_include(<stdint.h>) /* the caller's own stand-in */
#include <stdint.h>
#else
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long long uint64_t;
typedef unsigned long long uintptr_t;
#endif

#ifndef UINT32_MAX
#define INT32_MAX 0x7FFFFFFF
#define INT64_MAX 0x7FFFFFFFFFFFFFFFll
#define UINT16_MAX 0xFFFF
#define UINT32_MAX 0xFFFFFFFFu
#define UINT64_MAX 0xFFFFFFFFFFFFFFFFull
#endif
#ifndef NULL
#define NULL nullptr
#endif

#define LS_COPY_BYTES memcpy
#define LS_FILL_BYTES memset
#define LS_ABS abs
#endif

#endif
