/* The part of simt.h for clusters: neighbouring blocks that run together, and reach each other's
 * shared memory. Where the card or the launch has none, each block is a cluster of one. */
#ifndef LANESORT_DETAIL_SIMT_CLUSTER_H
#define LANESORT_DETAIL_SIMT_CLUSTER_H

#include "simt.h"

#if defined(LS_EMULATOR)
#include <simt_cluster_emulator.h>

#elif __CUDA_ARCH__ >= 900

/* How many blocks a cluster has, and which of them this is. */
LS_DEVICE uint32_t ls_cluster_blocks(void) {
  uint32_t blocks;
  asm volatile("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
  return blocks;
}

LS_DEVICE uint32_t ls_cluster_block(void) {
  uint32_t block;
  asm volatile("mov.u32 %0, %%cluster_ctarank;" : "=r"(block));
  return block;
}

/* A barrier for all of the cluster's threads, which also orders their accesses. */
LS_DEVICE void ls_sync_cluster(void) {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/* What lies at `shared` in another block of the cluster. That block must be known to run, so such
 * accesses lie between two barriers of the cluster. */
LS_DEVICE void *ls_shared_of_block(void *shared, uint32_t block) {
  asm("mapa.u64 %0, %0, %1;" : "+l"(shared) : "r"(block));
  return shared;
}

#else
LS_DEVICE uint32_t ls_cluster_blocks(void) { return 1; }
LS_DEVICE uint32_t ls_cluster_block(void) { return 0; }
LS_DEVICE void ls_sync_cluster(void) { ls_sync_block(); }
LS_DEVICE void *ls_shared_of_block(void *shared, uint32_t) { return shared; }
#endif

#endif
