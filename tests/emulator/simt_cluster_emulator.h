/* The emulator's half of lanesort/detail/simt_cluster.h, which documents these names. */
#ifndef SIMT_CLUSTER_EMULATOR_H
#define SIMT_CLUSTER_EMULATOR_H

#include <stdint.h>

uint32_t ls_cluster_blocks(void);
uint32_t ls_cluster_block(void);
void ls_sync_cluster(void);

/* Fails the launch if that block may not have started, or has ended. */
void *ls_shared_of_block(void *shared, uint32_t block);

#endif
