/* The limits of a real card of each architecture, from NVIDIA's specifications. */
#ifndef CARDS_H
#define CARDS_H

#include "gpu/tuning.h"

typedef struct real_card {
  const char *name;
  ls_gpu_limits limits;
} real_card;

#define REAL_CARD(name, capability, sms, block_kb, sm_kb, l2_mb)                               \
  {                                                                                            \
    name, {                                                                                    \
      .multiprocessors = (sms), .block_threads = 1024, .block_shared_bytes = (block_kb) << 10, \
      .grid_blocks = INT32_MAX, .architecture = (capability),                                  \
      .shared_bytes_per_sm = (sm_kb) << 10, .l2_bytes = (l2_mb) << 20                          \
    }                                                                                          \
  }

static const real_card real_cards[] = {
    REAL_CARD("H100", 90, 132, 227, 228, 50),   REAL_CARD("T4", 75, 40, 64, 64, 4),
    REAL_CARD("A100", 80, 108, 163, 164, 40),   REAL_CARD("RTX3090", 86, 82, 99, 100, 6),
    REAL_CARD("L4", 89, 58, 99, 100, 48),       REAL_CARD("B200", 100, 148, 227, 228, 126),
    REAL_CARD("RTX5090", 120, 170, 99, 100, 96)};

#endif
