/* The AMD half of simt.h, which documents these names: as many as the public primitives use. It
 * rests on clang's builtins alone, so it works with or without the HIP runtime's headers. */
#ifndef LANESORT_DETAIL_SIMT_AMD_H
#define LANESORT_DETAIL_SIMT_AMD_H

#define LS_DEVICE static inline __attribute__((device, always_inline))
#define LS_METHOD inline __attribute__((device, always_inline))
#define LS_SHARED static __attribute__((shared))

/* LS_WARP is the hardware warp's width, and LS_WIDEST_WARP the most lanes that a logical warp may
 * ask for. The host pass does not know the target, so it must accept the wider warp. */
#if !defined(__HIP_DEVICE_COMPILE__) || defined(__GFX8__) || defined(__GFX9__)
#define LS_WARP 64
#define LS_WIDEST_WARP 64
#elif defined(__AMDGCN_WAVEFRONT_SIZE) && !defined(__SPIRV__)
#define LS_WARP __AMDGCN_WAVEFRONT_SIZE
#define LS_WIDEST_WARP LS_WARP
#else
/* The width is settled after preprocessing: by a compiler's flag, or for SPIR-V when it loads. */
#define LS_WARP __builtin_amdgcn_wavefrontsize()
#define LS_WIDEST_WARP 32
#endif

LS_DEVICE uint32_t ls_flat_thread(void) {
  const uint32_t row = __builtin_amdgcn_workitem_id_z() * __builtin_amdgcn_workgroup_size_y() +
                       __builtin_amdgcn_workitem_id_y();
  return row * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
}

LS_DEVICE void ls_sync_warp(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

LS_DEVICE void ls_sync_block(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

LS_DEVICE int ls_sync_block_any(int flag) {
  LS_SHARED int any;
  ls_sync_block();
  if (ls_flat_thread() == 0) any = 0;
  ls_sync_block();
  if (flag) __atomic_store_n(&any, 1, __ATOMIC_RELAXED);
  ls_sync_block();
  return any;
}

LS_DEVICE uint32_t ls_lane(void) {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}
LS_DEVICE uint32_t ls_shuffle(uint32_t x, uint32_t lane) {
  return (uint32_t)__builtin_amdgcn_ds_bpermute((int)(lane % LS_WARP * 4), (int)x);
}
LS_DEVICE uint32_t ls_shuffle_xor(uint32_t x, uint32_t mask) {
  return ls_shuffle(x, ls_lane() ^ mask);
}
LS_DEVICE uint32_t ls_shuffle_up(uint32_t x, uint32_t distance) {
  return ls_shuffle(x, ls_lane() < distance ? ls_lane() : ls_lane() - distance);
}

LS_DEVICE uint64_t ls_ballot(int flag) {
  enum { NOT_EQUAL = 33 };
  return __builtin_amdgcn_uicmp(flag != 0, 0, NOT_EQUAL);
}

LS_DEVICE int ls_count_ones(uint64_t x) { return __builtin_popcountll(x); }
LS_DEVICE int ls_leading_zeros32(uint32_t x) { return x ? __builtin_clz(x) : 32; }
LS_DEVICE int ls_leading_zeros64(uint64_t x) { return x ? __builtin_clzll(x) : 64; }

LS_DEVICE uint32_t ls_atomic_add(uint32_t *at, uint32_t x) {
  return __atomic_fetch_add(at, x, __ATOMIC_RELAXED);
}

LS_DEVICE uint32_t ls_side_add(uint32_t a, uint32_t b) { return a + b; }
LS_DEVICE uint32_t ls_side_subtract(uint32_t a, uint32_t b) { return a - b; }
LS_DEVICE uint32_t ls_side_select(int flag, uint32_t a, uint32_t b) { return flag ? a : b; }
LS_DEVICE uint32_t ls_here(uint32_t x) { return x; }

#endif
