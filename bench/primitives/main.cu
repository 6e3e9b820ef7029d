// Times every variant, checks its result, and prints each method's best beside CUB's best.
//
//     bench_primitives [--all] [random | few | outlier]...
//
// --all also lists every variant. Times are picoseconds a key over the whole GPU, the median of 7.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include "variant.h"

namespace {

constexpr int COUNT = 1 << 20, REPEATS = 64, RUNS = 7, CHECKED = 1 << 14;

using Words = std::vector<uint32_t>;
using Problem = std::tuple<std::string, bool, int>;  // key, pairs, tile
using Times = std::map<std::string, double>;         // the best of each method

std::vector<Variant> &variants() {
  static std::vector<Variant> all;
  return all;
}

void require(bool condition, const char *message) {
  if (condition) return;
  std::fprintf(stderr, "bench_primitives: %s\n", message);
  std::exit(1);
}

void check(cudaError_t error) { require(error == cudaSuccess, cudaGetErrorString(error)); }

template <typename To, typename From>
To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

// random: random bits, or standard normal floats. few: 16 distinct keys of those. outlier: 4096
// neighbouring keys near 1.0f, and a zero in every 256.
Words make_keys(const std::string &data, bool floats) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  Words keys(COUNT);
  for (uint32_t &key : keys) key = floats ? same_bits<uint32_t>(normal(random)) : random();
  for (int i = 16; data == "few" && i < COUNT; i++) keys[i] = keys[random() % 16];
  for (int i = 0; data == "outlier" && i < COUNT; i++) {
    keys[i] = i % 256 ? 0x3F800000 + random() % 4096 : 0;
  }
  return keys;
}

// The values are the keys' places in memory.
void check_result(const Variant &variant, const Words &keys, const Buffers &buffers) {
  const int size = variant.threads * variant.items;
  const bool floats = variant.key[0] == 'f';
  Words keys_out(CHECKED), values_out(CHECKED), places(size);
  check(cudaMemcpy(keys_out.data(), buffers.keys_out, 4 * CHECKED, cudaMemcpyDeviceToHost));
  check(cudaMemcpy(values_out.data(), buffers.values_out, 4 * CHECKED, cudaMemcpyDeviceToHost));
  for (int first = 0; first + size <= CHECKED; first += size) {
    for (int p = 0; p < size; p++) {
      places[p] = first + p % variant.items * variant.threads + p / variant.items;
    }
    Words sorted = places;
    std::stable_sort(sorted.begin(), sorted.end(), [&](uint32_t a, uint32_t b) {
      return floats ? same_bits<float>(keys[a]) < same_bits<float>(keys[b]) : keys[a] < keys[b];
    });
    for (int p = 0; p < size; p++) {
      require(keys_out[places[p]] == keys[sorted[p]], "a key is wrong");
      require(!variant.pairs || values_out[places[p]] == sorted[p], "a value is wrong");
    }
  }
}

double time_variant(const Variant &variant, const Buffers &buffers) {
  const int block_keys = variant.block_threads * variant.items;
  const dim3 grid(COUNT / block_keys, REPEATS);
  cudaEvent_t events[RUNS + 1];
  check(cudaMemset(buffers.keys_out, 0, 4 * COUNT));
  check(cudaMemset(buffers.values_out, 0, 4 * COUNT));
  for (cudaEvent_t &event : events) {
    variant.kernel<<<grid, variant.block_threads>>>(buffers);
    check(cudaGetLastError());
    check(cudaEventCreate(&event));
    check(cudaEventRecord(event));
  }
  check(cudaDeviceSynchronize());
  float milliseconds[RUNS];
  for (int i = 0; i < RUNS; i++)
    check(cudaEventElapsedTime(&milliseconds[i], events[i], events[i + 1]));
  for (cudaEvent_t event : events) check(cudaEventDestroy(event));
  std::sort(milliseconds, milliseconds + RUNS);
  return 1e9 * milliseconds[RUNS / 2] / (static_cast<double>(grid.x) * REPEATS * block_keys);
}

void print_variant(const Variant &variant, double time) {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, variant.kernel));
  std::printf("%s %-5s %4d %-14s %3d x %2d, %d bits, %3d registers: %6.2f\n", variant.key,
              variant.pairs ? "pairs" : "keys", variant.tile, variant.method, variant.threads,
              variant.items, variant.radix_bits, attributes.numRegs, time);
}

void print_contest(double ours, double theirs) {
  if (ours > 0 && theirs > 0) {
    std::printf(" %.2f | %.2f | %.2f |", ours, theirs, theirs / ours);
  } else {
    std::printf(" | | |");
  }
}

void print_table(const std::string &data, std::map<Problem, Times> &best) {
  std::printf(
      "\n%s\n\n| Keys | Tile | Default | CUB's best | Ratio | Radix | BlockRadixSort | Ratio "
      "| Warp | WarpMergeSort | Ratio |\n|---|---|---|---|---|---|---|---|---|---|---|\n",
      data.c_str());
  for (auto &[problem, times] : best) {
    const auto &[key, pairs, tile] = problem;
    std::printf("| %s%s | %d |", key.c_str(), pairs ? " pairs" : "", tile);
    print_contest(times["default"], std::min(times["BlockRadixSort"], times["BlockMergeSort"]));
    print_contest(times["radix"], times["BlockRadixSort"]);
    print_contest(times["warp"], times["WarpMergeSort"]);
    std::printf("\n");
  }
}

void run(const std::string &data, bool lists_all) {
  uint32_t *memory;
  check(cudaMalloc(&memory, 16 * COUNT));
  const Buffers buffers = {memory, memory + COUNT, memory + 2 * COUNT, memory + 3 * COUNT};
  Words values(COUNT);
  std::iota(values.begin(), values.end(), 0);
  check(cudaMemcpy(memory + COUNT, values.data(), 4 * COUNT, cudaMemcpyHostToDevice));

  std::map<Problem, Times> best;
  for (const std::string key : {"u32", "f32"}) {
    const Words keys = make_keys(data, key == "f32");
    check(cudaMemcpy(memory, keys.data(), 4 * COUNT, cudaMemcpyHostToDevice));
    for (const Variant &variant : variants()) {
      if (variant.key != key) continue;
      const double time = time_variant(variant, buffers);
      if (lists_all) print_variant(variant, time);
      check_result(variant, keys, buffers);
      double &least = best[{key, variant.pairs, variant.tile}][variant.method];
      if (least == 0 || time < least) least = time;
    }
  }
  print_table(data, best);
  check(cudaFree(memory));
}

}  // namespace

void add_variant(const Variant &variant) { variants().push_back(variant); }

int main(int count, char **arguments) {
  const bool lists_all = count > 1 && !std::strcmp(arguments[1], "--all");
  std::vector<std::string> data(arguments + 1 + lists_all, arguments + count);
  if (data.empty()) data.push_back("random");
  for (const std::string &name : data) {
    require(name == "random" || name == "few" || name == "outlier",
            "usage: bench_primitives [--all] [random | few | outlier]...");
  }
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  std::printf("%s, picoseconds a key\n", device.name);
  for (const std::string &name : data) run(name, lists_all);
}
