// One way to sort tiles, and the kernel that every way is timed in.
//
// The kernel does little but sort: its loads and stores are coalesced, with no exchange, and the
// data stays in the L2 cache. So item i of thread t, which has position t * items + i in its tile,
// lies at i * threads + t in memory.
#ifndef VARIANT_H
#define VARIANT_H

#include <stdint.h>

struct Buffers {
  const void *keys;
  const uint32_t *values;
  void *keys_out;
  uint32_t *values_out;
};

struct Variant {
  const char *key;  // "u32" or "f32"
  bool pairs;
  int tile;  // the size that it competes at; threads * items may be a little more
  const char *method;
  int threads, items, radix_bits;
  int block_threads;
  void (*kernel)(Buffers);
};

void add_variant(const Variant &variant);

// The build compiles ours.cu and cub.cu once for each BENCH_KEY, BENCH_PAIRS and BENCH_TILE.
#ifdef BENCH_KEY
namespace {

using u32 = uint32_t;
using f32 = float;
using Key = BENCH_KEY;
constexpr bool PAIRS = BENCH_PAIRS;
constexpr int TILE = BENCH_TILE;
constexpr int WARP_BLOCK = 128;  // threads in a block of warp sorts

#define BENCH_QUOTE(text) #text
#define BENCH_NAME(text) BENCH_QUOTE(text)

template <typename Sorter, int THREADS, int ITEMS, int BLOCK>
__global__ void __launch_bounds__(BLOCK) sort_tiles(Buffers buffers) {
  const unsigned tile = blockIdx.x * (BLOCK / THREADS) + threadIdx.x / THREADS;
  const size_t first = tile * THREADS * ITEMS + threadIdx.x % THREADS;
  Key keys[ITEMS];
  uint32_t values[ITEMS];
#pragma unroll
  for (int i = 0; i < ITEMS; i++) {
    keys[i] = static_cast<const Key *>(buffers.keys)[first + i * THREADS];
    if (PAIRS) values[i] = buffers.values[first + i * THREADS];
  }
  Sorter::run(keys, values);
#pragma unroll
  for (int i = 0; i < ITEMS; i++) {
    static_cast<Key *>(buffers.keys_out)[first + i * THREADS] = keys[i];
    if (PAIRS) buffers.values_out[first + i * THREADS] = values[i];
  }
}

template <typename Sorter, int THREADS, int ITEMS, int BLOCK = THREADS>
void add(const char *method, int radix_bits = 0) {
  add_variant({BENCH_NAME(BENCH_KEY), PAIRS, TILE, method, THREADS, ITEMS, radix_bits, BLOCK,
               sort_tiles<Sorter, THREADS, ITEMS, BLOCK>});
}

// The shapes that both libraries try.
constexpr bool suits_block(int items) {
  return TILE / items >= 32 && TILE / items <= 256 && items <= (PAIRS ? 32 : 64) &&
         (items > 4 || TILE == 256);
}
constexpr bool suits_warp(int items) { return TILE / items <= 32 && items <= 32; }

}  // namespace
#endif

#endif
