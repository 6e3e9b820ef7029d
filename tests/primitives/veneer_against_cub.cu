// Sorts the same tiles of floats with lanesort::BlockRadixSort and with cub::BlockRadixSort, and
// compares every byte. It needs only a driver to run, and exits with 77 where there is no GPU.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cub/block/block_radix_sort.cuh>
#include <lanesort/cub.hpp>
#include <random>

enum { TILES = 4096, PATTERNS = 5 };

// What one block does. The two ways cover both directions and both arrangements.
struct Call {
  bool pairs, second_way;
  int begin_bit, end_bit;
};

template <typename Sort, bool SECOND_IS_STRIPED, typename... Arrays>
__device__ void sort_one_way(Call call, Arrays &...arrays) {
  __shared__ typename Sort::TempStorage storage;
  Sort sort(storage);
  if constexpr (SECOND_IS_STRIPED) {
    if (!call.second_way) return sort.Sort(arrays..., call.begin_bit, call.end_bit);
    sort.SortDescendingBlockedToStriped(arrays..., call.begin_bit, call.end_bit);
  } else {
    if (call.second_way) return sort.SortDescending(arrays..., call.begin_bit, call.end_bit);
    sort.SortBlockedToStriped(arrays..., call.begin_bit, call.end_bit);
  }
}

// Each inlined sort is slow to compile, so MIX picks which two methods keys and pairs each get.
template <typename KeysSort, typename PairsSort, typename Key, int THREADS, int ITEMS, bool MIX>
__global__ void __launch_bounds__(THREADS)
    sort_tiles(const Call *calls, const Key *input, Key *sorted, int *sources) {
  const int first = (blockIdx.x * THREADS + threadIdx.x) * ITEMS;
  Key keys[ITEMS];
  int values[ITEMS];
  for (int i = 0; i < ITEMS; i++) keys[i] = input[first + i], values[i] = first + i;
  if (calls[blockIdx.x].pairs) {
    sort_one_way<PairsSort, MIX>(calls[blockIdx.x], keys, values);
  } else {
    sort_one_way<KeysSort, !MIX>(calls[blockIdx.x], keys);
  }
  for (int i = 0; i < ITEMS; i++) sorted[first + i] = keys[i], sources[first + i] = values[i];
}

static void must(cudaError_t error) {
  if (error == cudaSuccess) return;
  printf("FAILED: %s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

template <typename T>
static T *allocate(size_t count) {
  T *memory;
  must(cudaMallocHost(&memory, count * sizeof(T)));
  return memory;
}

static std::mt19937_64 random_word;

// Fills a tile with keys of `bits` bits, whose infinity is `infinity`.
static void draw_tile(int pattern, int bits, uint64_t infinity, int size, char *tile) {
  const uint64_t sign = uint64_t{1} << (bits - 1), ones = sign | (sign - 1);
  const uint64_t specials[] = {0, 0, 1, infinity - 1, infinity, infinity + 1, sign - 2, sign - 1};
  const uint64_t padding = ones >> random_word() % 2;
  const int valid = static_cast<int>(random_word() % size);
  for (int i = 0; i < size; i++) {
    const uint64_t any = random_word(), special = specials[random_word() % 8] | (any & sign);
    const uint64_t patterns[PATTERNS] = {any, special, any | infinity, i < valid ? any : padding,
                                         random_word() % 16 ? any : special};
    memcpy(tile + i * bits / 8, &patterns[pattern], bits / 8);
  }
}

// Returns the number of tiles that differ.
template <typename Key, int THREADS, int ITEMS, bool MIX>
static int compare(const char *name, uint64_t infinity) {
  constexpr int SIZE = THREADS * ITEMS, COUNT = TILES * SIZE, BITS = 8 * sizeof(Key);
  Call *calls = allocate<Call>(TILES);
  Key *input = allocate<Key>(3 * COUNT), *ours = input + COUNT, *theirs = ours + COUNT;
  int *our_sources = allocate<int>(2 * COUNT), *their_sources = our_sources + COUNT;
  for (int t = 0; t < TILES; t++) {
    const int begin = t & 4 ? random_word() % BITS : 0;
    const int end = t & 4 ? BITS - random_word() % (BITS - begin) : BITS;
    calls[t] = {(t & 1) != 0, (t & 2) != 0, begin, end};
    draw_tile(t % PATTERNS, BITS, infinity, SIZE, reinterpret_cast<char *>(input + t * SIZE));
  }
  using OurPairs = lanesort::BlockRadixSort<Key, THREADS, ITEMS, int, 5, false,
                                            cub::BLOCK_SCAN_RAKING, cudaSharedMemBankSizeEightByte>;
  sort_tiles<lanesort::BlockRadixSort<Key, THREADS, ITEMS>, OurPairs, Key, THREADS, ITEMS, MIX>
      <<<TILES, THREADS>>>(calls, input, ours, our_sources);
  must(cudaGetLastError());
  sort_tiles<cub::BlockRadixSort<Key, THREADS, ITEMS>,
             cub::BlockRadixSort<Key, THREADS, ITEMS, int>, Key, THREADS, ITEMS, MIX>
      <<<TILES, THREADS>>>(calls, input, theirs, their_sources);
  must(cudaGetLastError());
  must(cudaDeviceSynchronize());

  int wrong = 0;
  for (int t = 0; t < TILES; t++) {
    const bool same = !memcmp(ours + t * SIZE, theirs + t * SIZE, SIZE * sizeof(Key)) &&
                      !memcmp(our_sources + t * SIZE, their_sources + t * SIZE, SIZE * sizeof(int));
    if (!same && wrong++ < 5)
      printf("FAILED %s: pattern %d, pairs %d, second way %d, bits [%d, %d)\n", name, t % PATTERNS,
             calls[t].pairs, calls[t].second_way, calls[t].begin_bit, calls[t].end_bit);
  }
  printf("%s: %d of %d tiles of %d keys equal CUB's\n", name, TILES - wrong, TILES, SIZE);
  return wrong;
}

int main() {
  if (const cudaError_t error = cudaSetDevice(0)) {
    printf("Skipping the comparison with CUB: %s\n", cudaGetErrorString(error));
    return 77;
  }
  int wrong = compare<__half, 128, 2, false>("f16", 0x7C00);
  wrong += compare<__nv_bfloat16, 64, 3, true>("bf16", 0x7F80);
  wrong += compare<float, 128, 4, false>("f32", 0x7F800000);
  wrong += compare<double, 96, 2, true>("f64", 0x7FF0000000000000);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
