#include "sort/radix_plans.h"

#include <stdlib.h>

static uint64_t scrambled(int64_t number) { return random_word(&(random_bits){(uint64_t)number}); }

static uint64_t uniform(int64_t at, uint64_t noise) { return (void)at, noise; }
static uint64_t rising(int64_t at, uint64_t noise) { return (void)noise, (uint64_t)at / 2 << 40; }
static uint64_t falling(int64_t at, uint64_t noise) { return (void)noise, ~((uint64_t)at << 40); }
static uint64_t falling_ties(int64_t at, uint64_t noise) { return falling(at / 2, noise); }

/* The only fall is between two tiles. */
static uint64_t two_runs(int64_t at, uint64_t noise) { return rising(at % 8192, noise); }

static uint64_t one_digit(int64_t at, uint64_t noise) { return (void)at, noise & 0xff0000000000; }
static uint64_t narrow(int64_t at, uint64_t noise) { return (void)at, noise >> 24; }
static uint64_t gapped(int64_t at, uint64_t noise) { return (void)at, noise & 0x0300ff0000ffff0f; }
static uint64_t half_zeros(int64_t at, uint64_t noise) { return at % 2 ? noise : 0; }
static uint64_t repeated(int64_t at, uint64_t noise) {
  return (void)at, scrambled((int64_t)(noise % 100));
}

/* One group is larger than the local sort's window, yet too small a part of the row to stand out.
 */
static uint64_t large_group(int64_t at, uint64_t noise) { return at % 5 ? noise : noise >> 16; }

/* Some keys differ only in their last bytes, which puts them in one bin. */
static uint64_t full_bin(int64_t at, uint64_t noise) { return at % 110 ? noise : noise >> 56; }

/* Too few copies of one key for a sample to show, and too many for a bin. */
static uint64_t sentinels(int64_t at, uint64_t noise) { return at % 80 ? noise : 7; }

/* Groups of about 300, as when the upper half is a hash of something that repeats. */
static uint64_t clusters(int64_t at, uint64_t noise) {
  return (void)at, scrambled((int64_t)(noise % 200)) << 32 | noise >> 32;
}

/* Each key has a twin in the other half of the row, which the local sort's words cannot tell from
 * it. Half of the twins differ in their last bit. */
static uint64_t twins(int64_t at, uint64_t noise, int bit) {
  return scrambled(at % 10000) ^ (noise % 2) << bit;
}
static uint64_t twins32(int64_t at, uint64_t noise) { return twins(at, noise, 32); }
static uint64_t twins64(int64_t at, uint64_t noise) { return twins(at, noise, 0); }

/* Two digits lead and two follow, in groups of all small sizes. A word then holds the whole key. */
static uint64_t short_twins(int64_t at, uint64_t noise) {
  return twins(at, noise, 0) & 0x1f7f00000000ffff;
}

/* Zeros of both signs, and NaNs, tie with unlike bits. */
static uint64_t unlike_ties(int64_t at, uint64_t noise) {
  return at % 3000 > 1 ? noise : at % 2 ? noise << 63 : noise | 0x7ff8000000000000;
}

/* The bounds are what a user can count on: no pass for keys in order, none for a constant digit,
 * about half the passes for well-spread keys, and half as many again for keys that fool the hybrid.
 */
const radix_plan radix_plans[] = {
    {"uniform", LANESORT_U32, 2, 30011, uniform, 0},
    {"uniform", LANESORT_U64, 4, 30011, uniform, 0},
    {"uniform", LANESORT_F32, 2, 30011, uniform, 0},
    {"twins", LANESORT_U32, 2, 20000, twins32, 0},
    {"twins", LANESORT_I64, 4, 20000, twins64, 0},
    {"short twins", LANESORT_U64, 3, 20000, short_twins, 0},
    {"unlike ties", LANESORT_F64, 4, 30011, unlike_ties, 0},
    {"sentinels", LANESORT_U32, 4, 120011, sentinels, 0},
    {"clusters", LANESORT_U64, 4, 60011, clusters, 0},
    {"rising", LANESORT_U32, 0, 20001, rising, 0},
    {"falling", LANESORT_U64, 0, 20001, falling, 0},
    {"falling", LANESORT_U32, 0, 20001, falling, 0},
    {"falling with ties", LANESORT_U32, 2, 20001, falling_ties, 0},
    {"two runs", LANESORT_U32, 2, 16384, two_runs, 0},
    {"one digit", LANESORT_U64, 1, 10000, one_digit, 0},
    {"narrow", LANESORT_I64, 3, 20001, narrow, 0},
    {"gapped", LANESORT_U64, 3, 20001, gapped, 0},
    {"half zeros", LANESORT_U32, 4, 30011, half_zeros, 0},
    {"repeated", LANESORT_U64, 8, 15000, repeated, 0},
    {"a large group", LANESORT_U64, 12, 33500, large_group, 0},
    {"a large group", LANESORT_U32, 6, 49500, large_group, 0},
    {"a full bin", LANESORT_U64, 4, 120000, full_bin, 0},
    {"unlike rows", LANESORT_U64, 12, 49000, uniform, 0x00ffffff00000000},
    {0}};

void prepare_plan(sort_run *run, plan_trial trial) {
  const radix_plan *plan = trial.plan;
  sort_prepare(run, trial.c);
  describe_more(", keys replaced: %s", plan->name);
  uint64_t *keys = host_allocate((size_t)run->ragged.length, sizeof *keys);
  for (int64_t i = 0; i < run->ragged.count; i++) {
    const segment part = ragged_segment(&run->ragged, i);
    for (int64_t at = 0; at < part.length; at++) {
      const uint64_t key = plan->key(at, scrambled(i << 32 | at));
      keys[at] = (i ? key & ~plan->later_rows_lack : key) >> (64 - 8 * types[plan->type].width);
    }
    row_write(segment_row(&run->keys, -1, part), keys, part.length);
  }
  free(keys);
  tensor_upload(&run->keys);
}

static void run_plan(const void *trial) {
  sort_run run;
  prepare_plan(&run, *(const plan_trial *)trial);
  sort_call_and_verify(&run);
  sort_release(&run);
}

void check_plan(plan_trial trial) { queue_case(run_plan, &trial, sizeof trial); }
