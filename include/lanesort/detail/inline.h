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
#define LS_UNROLL _Pragma("GCC unroll 1024")
#define LS_UNROLL_4 _Pragma("GCC unroll 4")
#define LS_ROLLED _Pragma("GCC unroll 1")
#endif

#endif
