/* How the tests' kernels are declared, and find their place, under each compiler. */
#ifndef PLATFORM_H
#define PLATFORM_H

#include "device.h"

#if defined(LS_EMULATOR)
#ifdef __cplusplus
extern "C" {
#endif
#include <simt_emulator.h>
#ifdef __cplusplus
}
#endif
#define KERNEL(name, threads) static void name(const trial *params)
#define KERNEL_ARGUMENT const trial *
#define PARAMS params
#define BLOCK_NUMBER ls_block()
#define THREAD_NUMBER ls_thread()
#define DECLARE_SHARED void *shared = ls_shared() /* NOLINT(bugprone-macro-parentheses) */

#elif defined(__CUDACC__) || defined(__HIP__)
#include <lanesort/detail/simt.h>
#define KERNEL_ARGUMENT trial
#define PARAMS (&params)
#define THREAD_NUMBER ls_flat_thread()
#define DECLARE_SHARED extern __attribute__((shared, aligned(16))) char shared[]
#ifdef __CUDACC__
#define KERNEL(name, threads) static __global__ void __launch_bounds__(threads) name(trial params)
#define BLOCK_NUMBER blockIdx.x
#else
#define BOUNDS(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define KERNEL(name, threads) __attribute__((global)) BOUNDS(threads) void name(trial params)
#define BLOCK_NUMBER __builtin_amdgcn_workgroup_id_x()
#endif

#else
#define ON_HOST
extern unsigned host_block, host_thread;
#define KERNEL(name, threads) static void name(const trial *params)
#define KERNEL_ARGUMENT const trial *
#define PARAMS params
#define BLOCK_NUMBER host_block
#define THREAD_NUMBER host_thread
#endif

#endif
