/* The emulator's half of lanesort/detail/simt.h, which documents these names. Each GPU thread is a
 * fiber, and a warp or block call parks it until the scheduler has gathered the others. */
#ifndef SIMT_EMULATOR_H
#define SIMT_EMULATOR_H

#include <stdint.h>

typedef enum emulator_call {
  EMULATOR_SYNC_WARP,
  EMULATOR_SHUFFLE,
  EMULATOR_BALLOT,
  EMULATOR_SYNC_BLOCK,
  EMULATOR_SYNC_BLOCK_ANY,
  EMULATOR_SPIN
} emulator_call;

/* What a thread knows of itself. */
typedef struct emulator_place {
  uint32_t lane, thread, threads, block, blocks;
  void *shared;
} emulator_place;

extern const emulator_place *emulator_self;
extern uint32_t emulator_warp_width;

/* Parks this thread in `call`, offering `value`, and gives the call's result. */
uint64_t emulator_wait(emulator_call call, uint32_t value, uint32_t source_lane);

#define LS_DEVICE static inline
#define LS_WARP (+emulator_warp_width)
#define LS_KERNEL(name, threads, type) void name(const type *ls_params)
#define LS_PARAMS ls_params

LS_DEVICE uint32_t ls_thread(void) { return emulator_self->thread; }
LS_DEVICE uint32_t ls_threads(void) { return emulator_self->threads; }
LS_DEVICE uint32_t ls_block(void) { return emulator_self->block; }
LS_DEVICE uint32_t ls_blocks(void) { return emulator_self->blocks; }
LS_DEVICE void *ls_shared(void) { return emulator_self->shared; }

LS_DEVICE void ls_sync_warp(void) { emulator_wait(EMULATOR_SYNC_WARP, 0, 0); }
LS_DEVICE void ls_sync_block(void) { emulator_wait(EMULATOR_SYNC_BLOCK, 0, 0); }
LS_DEVICE int ls_sync_block_any(int flag) {
  return (int)emulator_wait(EMULATOR_SYNC_BLOCK_ANY, flag != 0, 0);
}

LS_DEVICE uint32_t ls_shuffle(uint32_t x, uint32_t lane) {
  return (uint32_t)emulator_wait(EMULATOR_SHUFFLE, x, lane & (LS_WARP - 1));
}
LS_DEVICE uint32_t ls_shuffle_xor(uint32_t x, uint32_t mask) {
  return ls_shuffle(x, emulator_self->lane ^ mask);
}
LS_DEVICE uint32_t ls_shuffle_up(uint32_t x, uint32_t distance) {
  const uint32_t lane = emulator_self->lane;
  return ls_shuffle(x, lane < distance ? lane : lane - distance);
}
LS_DEVICE uint64_t ls_ballot(int flag) { return emulator_wait(EMULATOR_BALLOT, flag != 0, 0); }

LS_DEVICE int ls_count_ones(uint64_t x) { return __builtin_popcountll(x); }
LS_DEVICE int ls_leading_zeros32(uint32_t x) { return x ? __builtin_clz(x) : 32; }
LS_DEVICE int ls_leading_zeros64(uint64_t x) { return x ? __builtin_clzll(x) : 64; }
LS_DEVICE uint32_t ls_multiply_high(uint32_t a, uint32_t b) {
  return (uint32_t)((uint64_t)a * b >> 32);
}

LS_DEVICE uint32_t ls_atomic_add(uint32_t *at, uint32_t x) { return (*at += x) - x; }

/* Dirties `to` at once, and copies only in ls_copy_wait: the worst that the hardware may do. */
void ls_copy_async(void *to, const void *from, int bytes);
void ls_copy_wait(void);

LS_DEVICE void ls_spin(void) { emulator_wait(EMULATOR_SPIN, 0, 0); }

#endif
