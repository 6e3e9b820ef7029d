/* Decides which GPU thread runs when, and completes warp and block calls.
 *
 * It seeks the extremes that the hardware allows, since those expose a missing barrier. A lane runs
 * alone up to its next call. Forwards and backwards, a warp runs alone up to its next barrier;
 * shuffled, warps also overtake each other at warp calls. Resident blocks alternate at barriers.
 * Clusters run one at a time. */
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#include "error.h"
#include "grid.h"
#include "simt_cluster_emulator.h"

enum {
  FENCE_BYTES = 256,  /* on both sides of a block's shared memory */
  SPIN_ROUNDS = 20000 /* so many with a thread spinning, and no block ending, are a deadlock */
};

typedef struct gpu_block {
  char *shared;              /* NULL while no block is resident here */
  uint32_t cluster_barriers; /* that it has reached */
  gpu_thread threads[EMULATOR_MOST_THREADS];
} gpu_block;

/* How a warp's step ended. */
typedef enum warp_state { WARP_READY, WARP_SPINNING, WARP_AT_BARRIER, WARP_RETURNED } warp_state;

gpu_grid grid;
uint32_t emulator_warp_width;

static gpu_block residents[LS_MOST_CLUSTER_BLOCKS];
_Static_assert((int)EMULATOR_MOST_RESIDENT <= LS_MOST_CLUSTER_BLOCKS, "too few residents");
static uint64_t random_state;

void grid_fail(const gpu_thread *culprit, const char *reason) {
  if (grid.failed) return;
  grid.failed = 1;
  ls_set_message("emulator: %s: %s (thread %u of %u, block %u of %u)", grid.name, reason,
                 culprit->place.thread, grid.threads, culprit->place.block, grid.blocks);
}

/* ---- Orders ---- */

static uint32_t random_below(uint32_t bound) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)((random_state >> 32) * bound >> 32);
}

/* Fills `order` with 0 to count - 1, in the order of the schedule. */
static void make_order(uint32_t *order, uint32_t count) {
  const emulator_schedule schedule = emulator.schedule;
  for (uint32_t i = 0; i < count; i++) {
    order[i] = schedule == EMULATOR_BACKWARDS ? count - 1 - i : i;
    if (schedule != EMULATOR_SHUFFLED) continue;
    const uint32_t other = random_below(i + 1);
    order[i] = order[other];
    order[other] = i;
  }
}

/* ---- Warps ---- */

static int is_barrier(emulator_call call) {
  return call == EMULATOR_SYNC_BLOCK || call == EMULATOR_SYNC_BLOCK_ANY;
}

static void run_ready_lanes(gpu_thread *lanes, uint32_t count) {
  uint32_t order[64];
  make_order(order, count);
  gpu_thread *first = NULL;
  for (uint32_t i = count; i--;) {
    gpu_thread *lane = &lanes[order[i]];
    if (lane->state != READY) continue;
    lane->next = first;
    first = lane;
  }
  if (first) threads_run(first);
}

/* A shuffle from a lane that is not there gives dirt. */
static void complete_warp_call(gpu_thread *lanes, uint32_t count, emulator_call call) {
  uint64_t ballot = 0;
  for (uint32_t i = 0; call == EMULATOR_BALLOT && i < count; i++) {
    if (lanes[i].state == WAITING) ballot |= (uint64_t)lanes[i].value << i;
  }
  for (gpu_thread *lane = lanes; lane < lanes + count; lane++) {
    if (lane->state == RETURNED) continue;
    lane->state = READY;
    lane->result = ballot;
    if (call != EMULATOR_SHUFFLE) continue;
    const int there = lane->source_lane < count && lanes[lane->source_lane].state != RETURNED;
    lane->result = there ? lanes[lane->source_lane].value : DIRT * 0x01010101U;
  }
}

/* Takes each lane to its next call, and completes that if it is the warp's own. */
static warp_state step_warp(gpu_thread *lanes, uint32_t count) {
  run_ready_lanes(lanes, count);
  const gpu_thread *waiter = NULL, *stray = NULL;
  int spinning = 0;
  for (gpu_thread *lane = lanes; lane < lanes + count; lane++) {
    if (lane->state == RETURNED) continue;
    if (lane->call == EMULATOR_SPIN) {
      lane->state = READY;
      spinning = 1;
    } else if (!waiter) {
      waiter = lane;
    } else if (lane->call != waiter->call) {
      stray = lane;
    }
  }
  if (spinning) return WARP_SPINNING;
  if (stray) grid_fail(stray, "deadlock: the lanes of a warp wait in different calls");
  if (!waiter || grid.failed) return WARP_RETURNED;
  if (is_barrier(waiter->call)) return WARP_AT_BARRIER;
  complete_warp_call(lanes, count, waiter->call);
  return WARP_READY;
}

/* ---- Blocks ---- */

static void start_block(gpu_block *block, uint32_t number) {
  const size_t bytes = (size_t)grid.shared_bytes + FENCE_BYTES + FENCE_BYTES;
  char *memory = malloc(bytes);
  if (!memory) abort();
  memset(memory, DIRT, bytes);
  block->shared = memory + FENCE_BYTES;
  block->cluster_barriers = 0;
  ASAN_POISON_MEMORY_REGION(memory, FENCE_BYTES);
  ASAN_POISON_MEMORY_REGION(block->shared + grid.shared_bytes, FENCE_BYTES);
  for (uint32_t i = 0; i < grid.threads; i++) {
    const emulator_place place = {i % LS_WARP, i, grid.threads, number, grid.blocks, block->shared};
    thread_reset(&block->threads[i], place);
  }
}

static void end_block(gpu_block *block) {
  unsigned char *before = (unsigned char *)block->shared - FENCE_BYTES;
  unsigned char *after = (unsigned char *)block->shared + grid.shared_bytes;
  ASAN_UNPOISON_MEMORY_REGION(before, (size_t)(after - before) + FENCE_BYTES);
  for (int i = 0; i < FENCE_BYTES; i++) {
    if (before[i] == DIRT && after[i] == DIRT) continue;
    grid_fail(block->threads, "some thread of this block wrote outside shared memory");
  }
  free(before);
  block->shared = NULL;
}

static void complete_barrier(gpu_block *block) {
  gpu_thread *const end = block->threads + grid.threads;
  const gpu_thread *waiter = NULL;
  uint32_t any = 0;
  for (const gpu_thread *thread = block->threads; thread < end; thread++) {
    if (thread->state == RETURNED) continue;
    if (!waiter) waiter = thread;
    if (thread->call != waiter->call) grid_fail(thread, "warps wait in different kinds of barrier");
    any |= thread->value;
  }
  for (gpu_thread *thread = block->threads; thread < end; thread++) {
    if (thread->state == RETURNED) continue;
    thread->state = READY;
    thread->result = any;
  }
}

/* Runs a block through its next barrier, to its end, or until it can only spin, which gives 1. */
static int take_turn(gpu_block *block) {
  uint32_t order[EMULATOR_MOST_THREADS / 32], left = (grid.threads + LS_WARP - 1) / LS_WARP;
  int ended[WARP_RETURNED + 1] = {0};
  make_order(order, left);
  while (left && !grid.failed) {
    const uint32_t pick = emulator.schedule == EMULATOR_SHUFFLED ? random_below(left) : 0;
    const uint32_t first = order[pick] * LS_WARP, rest = grid.threads - first;
    const warp_state state = step_warp(block->threads + first, rest < LS_WARP ? rest : LS_WARP);
    if (state == WARP_READY) continue;
    ended[state] = 1;
    memmove(order + pick, order + pick + 1, (--left - pick) * sizeof *order);
  }
  if (ended[WARP_SPINNING] || grid.failed) return ended[WARP_SPINNING];
  if (ended[WARP_AT_BARRIER]) {
    complete_barrier(block);
  } else {
    end_block(block);
  }
  return 0;
}

/* ---- Clusters. Block number n of one is resident number n. ---- */

uint32_t ls_cluster_blocks(void) { return grid.cluster_blocks; }
uint32_t ls_cluster_block(void) { return ls_block() % grid.cluster_blocks; }

/* As on a card, blocks that have ended are not waited for. */
void ls_sync_cluster(void) {
  ls_sync_block();
  if (grid.cluster_blocks == 1) return;
  if (!ls_thread()) {
    const uint32_t reached = ++residents[ls_cluster_block()].cluster_barriers;
    for (const gpu_block *other = residents; other < residents + grid.cluster_blocks; other++) {
      while (other->shared && other->cluster_barriers < reached) ls_spin();
    }
  }
  ls_sync_block();
}

void *ls_shared_of_block(void *shared, uint32_t block) {
  if (block == ls_cluster_block()) return shared;
  const gpu_block *own = &residents[ls_cluster_block()];
  if (block < grid.cluster_blocks && residents[block].shared && own->cluster_barriers)
    return residents[block].shared + ((char *)shared - own->shared);
  grid_fail(&own->threads[ls_thread()], "shared memory of a block that may not be running");
  return shared;
}

/* ---- The grid ---- */

static void start_cluster(uint32_t number) {
  for (uint32_t i = 0; i < grid.cluster_blocks; i++)
    start_block(&residents[i], number * grid.cluster_blocks + i);
}

void grid_run(void) {
  emulator_warp_width = emulator.warp_width;
  random_state = emulator.seed;
  const uint32_t size = grid.cluster_blocks, clusters = grid.blocks / size;
  const uint32_t slots = size > 1 ? size : emulator.resident_blocks;
  uint32_t *numbers = calloc(clusters, sizeof *numbers), order[LS_MOST_CLUSTER_BLOCKS] = {0};
  if (!numbers) abort();
  make_order(numbers, clusters);

  uint32_t started = 0, ended = 0, spin_rounds = 0;
  while (ended < grid.blocks && !grid.failed) {
    if (size > 1 && ended == started * size) start_cluster(numbers[started++]);
    if (size > 1) make_order(order, size);
    const gpu_block *spinner = NULL;
    for (uint32_t slot = 0; slot < slots && !grid.failed; slot++) {
      gpu_block *block = &residents[size > 1 ? order[slot] : slot];
      if (size == 1 && !block->shared && started < clusters) start_block(block, numbers[started++]);
      if (!block->shared) continue;
      if (take_turn(block)) spinner = block;
      if (block->shared) continue;
      ended++;
      spin_rounds = 0;
    }
    if (spinner && ++spin_rounds > SPIN_ROUNDS) {
      grid_fail(spinner->threads, "deadlock: this block spins, and no resident block ends");
    }
  }

  for (uint32_t slot = 0; slot < slots; slot++) {
    if (residents[slot].shared) end_block(&residents[slot]);
  }
  free(numbers);
}
