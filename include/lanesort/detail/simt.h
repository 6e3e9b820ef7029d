/* Hides the GPU platform. Kernels written over it build for CUDA, and with
 * LS_EMULATOR for the test emulator, which supplies the same names.
 *
 * Every lane of a warp that has not returned must reach a warp call together, and every thread of a
 * block a block call. */
#ifndef LANESORT_DETAIL_SIMT_H
#define LANESORT_DETAIL_SIMT_H

#include "inline.h"
#include "standard.h"

#if defined(LS_EMULATOR)
#include <simt_emulator.h>

#define LS_METHOD
#define LS_WIDEST_WARP 64
#define LS_SHARED static /* so only one block may be resident */
#define LS_ARCHITECTURE 90
LS_DEVICE uint32_t ls_flat_thread(void) { return ls_thread(); }

LS_DEVICE uint32_t ls_side_add(uint32_t a, uint32_t b) { return a + b; }
LS_DEVICE uint32_t ls_side_subtract(uint32_t a, uint32_t b) { return a - b; }
LS_DEVICE uint32_t ls_side_select(int flag, uint32_t a, uint32_t b) { return flag ? a : b; }
LS_DEVICE uint32_t ls_here(uint32_t x) { return x; }
LS_DEVICE void ls_grid_dependency_wait(void) {}
LS_DEVICE void ls_launch_dependents(void) {}
LS_DEVICE uint64_t ls_atomic_add64(uint64_t *at, uint64_t x) { return (*at += x) - x; }
LS_DEVICE void ls_atomic_or(uint32_t *at, uint32_t x) { *at |= x; }
LS_DEVICE void ls_atomic_max(uint32_t *at, uint32_t x) { *at = *at < x ? x : *at; }
LS_DEVICE void ls_atomic_min(uint32_t *at, uint32_t x) { *at = *at < x ? *at : x; }
LS_DEVICE void ls_atomic_max64(uint64_t *at, uint64_t x) { *at = *at < x ? x : *at; }
LS_DEVICE void ls_atomic_min64(uint64_t *at, uint64_t x) { *at = *at < x ? *at : x; }
LS_DEVICE void ls_fence(void) {}
LS_DEVICE char *ls_global_here(const char *at) { return (char *)at; }
LS_DEVICE float ls_rough_divide(float a, float b) { return a / b; }
LS_DEVICE uint64_t ls_load_relaxed64(const uint64_t *at) { return *at; }
LS_DEVICE void ls_store_relaxed64(uint64_t *at, uint64_t x) { *at = x; }
LS_DEVICE uint32_t ls_byte32(uint32_t x, uint32_t byte) { return x >> 8 * byte & 255; }
LS_DEVICE uint32_t ls_byte64(uint64_t x, uint32_t byte) { return x >> 8 * byte & 255; }
LS_DEVICE char *ls_global(char *at) { return at; }
LS_DEVICE void ls_prefetch(const void *at) { (void)at; }
LS_DEVICE void ls_expect_lockstep(void) { ls_sync_warp(); }
LS_DEVICE void ls_copy_async_if(int flag, void *to, const void *from, int bytes) {
  if (flag) ls_copy_async(to, from, bytes);
}

#elif defined(__CUDACC__)

#define LS_DEVICE static __device__ __forceinline__
#define LS_WARP 32 /* 32 or 64, and in the emulator no constant */
#define LS_WIDEST_WARP 32
#define LS_SHARED __shared__
#define LS_ARCHITECTURE (__CUDA_ARCH__ / 10) /* the compute capability: 90 for sm_90 */

#define LS_METHOD __device__ __forceinline__ /* LS_DEVICE for a member of a C++ object */

/* Opens the definition of a kernel that takes one struct. Its body reads the struct through
 * LS_PARAMS, and may use as many registers as leave room for `threads` on a multiprocessor. Unless
 * told that one block will do, the compiler may spill to make room for more. Its choices for sm_90
 * were measured, and stand; there `threads` may also be 2048, for two blocks of 1024. */
#if __CUDA_ARCH__ == 900
#define LS_BOUNDS(threads) \
  __launch_bounds__((threads) > 1024 ? 1024 : (threads), (threads) > 1024 ? 2 : 0)
#else
#define LS_BOUNDS(threads) __launch_bounds__(threads, 1)
#endif
#define LS_KERNEL(name, threads, type) \
  extern "C" __global__ void LS_BOUNDS(threads) name(const __grid_constant__ type ls_params)
#define LS_PARAMS (&ls_params)

/* The library's own blocks and grids have one dimension. */
LS_DEVICE uint32_t ls_thread(void) { return threadIdx.x; }
LS_DEVICE uint32_t ls_threads(void) { return blockDim.x; }
LS_DEVICE uint32_t ls_block(void) { return blockIdx.x; }
LS_DEVICE uint32_t ls_blocks(void) { return gridDim.x; }

/* A thread's number in a user's block, of up to three dimensions. */
LS_DEVICE uint32_t ls_flat_thread(void) {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

/* The shared memory given at launch, aligned to 16 bytes. */
LS_DEVICE void *ls_shared(void) {
  extern __shared__ uint4 ls_launch_shared[];
  return ls_launch_shared;
}

LS_DEVICE void ls_sync_warp(void) { __syncwarp(); }
LS_DEVICE void ls_sync_block(void) { __syncthreads(); }
LS_DEVICE int ls_sync_block_any(int flag) { return __syncthreads_or(flag); }

LS_DEVICE uint32_t ls_shuffle(uint32_t x, uint32_t lane) { return __shfl_sync(~0u, x, lane); }
LS_DEVICE uint32_t ls_shuffle_xor(uint32_t x, uint32_t mask) {
  return __shfl_xor_sync(~0u, x, mask);
}
/* A lane with no lane `distance` below it gets its own x. */
LS_DEVICE uint32_t ls_shuffle_up(uint32_t x, uint32_t distance) {
  return __shfl_up_sync(~0u, x, distance);
}
LS_DEVICE uint64_t ls_ballot(int flag) { return __ballot_sync(~0u, flag); }

LS_DEVICE int ls_count_ones(uint64_t x) { return __popcll(x); }
LS_DEVICE int ls_leading_zeros32(uint32_t x) { return __clz(x); }   /* 32 for 0 */
LS_DEVICE int ls_leading_zeros64(uint64_t x) { return __clzll(x); } /* 64 for 0 */
LS_DEVICE uint32_t ls_multiply_high(uint32_t a, uint32_t b) { return __umulhi(a, b); }

/* a / b to within two units in the last place, for b under 2^126. */
LS_DEVICE float ls_rough_divide(float a, float b) { return __fdividef(a, b); }

/* ls_here for an address in global memory, so that what is added to it stays a 32-bit offset. It
 * also serves a pointer that was loaded from memory, on which ls_global can hang nvcc 13.0. */
LS_DEVICE char *ls_global_here(const char *at) {
  asm volatile("" : "+l"(at));
  __builtin_assume(__isGlobal(at));
  return (char *)at;
}

/* Relaxed, on shared or global memory; each returns the old value. Lanes are served in any order.
 */
LS_DEVICE uint32_t ls_atomic_add(uint32_t *at, uint32_t x) { return atomicAdd(at, x); }

/* If `flag`, starts to copy 4, 8 or 16 aligned bytes (a constant) from global to shared memory.
 * They are there for this thread after ls_copy_wait, and for the others after a barrier that
 * follows it. The flag is an argument since, under a branch, the compiler recomputes both addresses
 * each time. */
#define LS_COPY_IF(cache, bytes)                                                                 \
  "{ .reg .pred p; setp.ne.u32 p, %0, 0; @p cp.async." cache ".shared.global [%1], [%2], " bytes \
  "; }"
LS_DEVICE void ls_copy_async_if(int flag, void *to, const void *from, int bytes) {
#if __CUDA_ARCH__ >= 800
  const uint32_t address = (uint32_t)__cvta_generic_to_shared(to);
  if (bytes == 4) asm volatile(LS_COPY_IF("ca", "4")::"r"(flag), "r"(address), "l"(from));
  if (bytes == 8) asm volatile(LS_COPY_IF("ca", "8")::"r"(flag), "r"(address), "l"(from));
  if (bytes == 16) asm volatile(LS_COPY_IF("cg", "16")::"r"(flag), "r"(address), "l"(from));
#else
  if (flag && bytes == 4) *(uint32_t *)to = *(const uint32_t *)from;
  if (flag && bytes == 8) *(uint64_t *)to = *(const uint64_t *)from;
  if (flag && bytes == 16) *(uint4 *)to = *(const uint4 *)from;
#endif
}

LS_DEVICE void ls_copy_async(void *to, const void *from, int bytes) {
  ls_copy_async_if(1, to, from, bytes);
}

LS_DEVICE void ls_copy_wait(void) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/* a + b, and a - b, on the multiplier. Integer minima, compares and selects all share one pipe at
 * half rate, so networks move what they can off it; the factors are hidden from the compiler, which
 * would otherwise move the work back. */
static __constant__ uint32_t ls_signs[2] = {1, UINT32_MAX};
LS_DEVICE uint32_t ls_side_add(uint32_t a, uint32_t b) { return b * ls_signs[0] + a; }
LS_DEVICE uint32_t ls_side_subtract(uint32_t a, uint32_t b) { return b * ls_signs[1] + a; }

/* flag ? a : b, on the multiplier too. */
LS_DEVICE uint32_t ls_side_select(int flag, uint32_t a, uint32_t b) {
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p mul.lo.u32 %0, %2, %3; }"
      : "+r"(b)
      : "r"(flag), "r"(a), "r"(ls_signs[0]));
  return b;
}

/* x, but what is computed from it is computed here: not hoisted out of a loop into registers. */
LS_DEVICE uint32_t ls_here(uint32_t x) {
  asm volatile("" : "+r"(x));
  return x;
}

/* Lets the stream's next launch start, if it is `dependent`. */
LS_DEVICE void ls_launch_dependents(void) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Waits for the stream's previous kernel, which a `dependent` launch may overlap, and then lets
 * the next start. */
LS_DEVICE void ls_grid_dependency_wait(void) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  ls_launch_dependents();
}

LS_DEVICE uint64_t ls_atomic_add64(uint64_t *at, uint64_t x) {
  return atomicAdd((unsigned long long *)at, x);
}

LS_DEVICE void ls_atomic_or(uint32_t *at, uint32_t x) { atomicOr(at, x); }
LS_DEVICE void ls_atomic_max(uint32_t *at, uint32_t x) { atomicMax(at, x); }
LS_DEVICE void ls_atomic_min(uint32_t *at, uint32_t x) { atomicMin(at, x); }
LS_DEVICE void ls_atomic_max64(uint64_t *at, uint64_t x) { atomicMax((unsigned long long *)at, x); }
LS_DEVICE void ls_atomic_min64(uint64_t *at, uint64_t x) { atomicMin((unsigned long long *)at, x); }

/* Orders this thread's accesses, and those that it has seen, for the whole device. */
LS_DEVICE void ls_fence(void) { __threadfence(); }

/* A relaxed atomic load and store of global memory, by which running blocks talk. */
LS_DEVICE uint64_t ls_load_relaxed64(const uint64_t *at) {
  uint64_t x;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(x) : "l"(at));
  return x;
}
LS_DEVICE void ls_store_relaxed64(uint64_t *at, uint64_t x) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(at), "l"(x));
}

/* Byte number `byte` of x, from the lowest. */
LS_DEVICE uint32_t ls_byte32(uint32_t x, uint32_t byte) { return __byte_perm(x, 0, 0x4440 | byte); }
LS_DEVICE uint32_t ls_byte64(uint64_t x, uint32_t byte) {
  return __byte_perm((uint32_t)x, (uint32_t)(x >> 32), byte) & 255;
}

/* Hints: that an address is not in shared memory; that it will soon be read; and that the warp's
 * lanes should be here together, which only the emulator has to arrange. */
LS_DEVICE char *ls_global(char *at) { return (char *)__cvta_global_to_generic((size_t)at); }
LS_DEVICE void ls_prefetch(const void *at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }
LS_DEVICE void ls_expect_lockstep(void) {}

#if __CUDA_ARCH__ >= 800
#define LS_REDUCES_IN_HARDWARE
LS_DEVICE uint32_t ls_least_of_32(uint32_t x) { return __reduce_min_sync(~0u, x); }
LS_DEVICE uint32_t ls_sum_of_32(uint32_t x) { return __reduce_add_sync(~0u, x); }
#endif

/* Call it in every turn of a loop that waits for another block. */
LS_DEVICE void ls_spin(void) { __nanosleep(20); }

#elif defined(__HIP__)
#include "simt_amd.h"

#else
#error "lanesort's warp and block primitives need a GPU compiler"
#endif

#ifndef LS_REDUCES_IN_HARDWARE
/* Reductions over each aligned 32 lanes. */
LS_DEVICE uint32_t ls_least_of_32(uint32_t x) {
  LS_UNROLL for (uint32_t mask = 1; mask < 32; mask *= 2) {
    const uint32_t other = ls_shuffle_xor(x, mask);
    x = other < x ? other : x;
  }
  return x;
}

LS_DEVICE uint32_t ls_sum_of_32(uint32_t x) {
  LS_UNROLL for (uint32_t mask = 1; mask < 32; mask *= 2) x += ls_shuffle_xor(x, mask);
  return x;
}
#endif

#endif
