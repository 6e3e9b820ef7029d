/* How shared code asks for inlining and unrolling, under a host or a GPU compiler. Sizes and flags
 * are passed as constant arguments, which only pays if every call and loop is unfolded. */
#ifndef LANESORT_DETAIL_INLINE_H
#define LANESORT_DETAIL_INLINE_H

#if defined(__CUDACC__) || defined(__HIP__)
#define LS_INLINE static inline __attribute__((host, device, always_inline))
#define LS_UNROLL _Pragma("unroll")
#define LS_UNROLL_4 _Pragma("unroll 4")
#define LS_ROLLED _Pragma("unroll 1")
#elif defined(LS_EMULATOR) /* left to the optimizer, since unfolding only slows the build */
#define LS_INLINE static inline
#define LS_UNROLL
#define LS_UNROLL_4
#define LS_ROLLED
#else
#define LS_INLINE static inline __attribute__((always_inline))
#ifdef __clang__ /* which would take a count at its word, before it knows the bound */
#define LS_UNROLL _Pragma("clang loop unroll(full)")
#else
#define LS_UNROLL _Pragma("GCC unroll 1024")
#endif
#define LS_UNROLL_4 _Pragma("GCC unroll 4")
#define LS_ROLLED _Pragma("GCC unroll 1")
#endif

/* Whether LS_INLINE code is being compiled for the GPU, and so may call simt.h. */
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(LS_EMULATOR)
#define LS_ON_GPU 1
#else
#define LS_ON_GPU 0
#endif

#endif
