// IPS4o's parallel sort, in place, for cpu.py.
#include <cstdint>
#include <functional>
#include <ips4o.hpp>

#define PEER extern "C" __attribute__((visibility("default")))

PEER void ips4o_f32(float *keys, int64_t count, int threads) {
  ips4o::parallel::sort(keys, keys + count, std::less<>(), threads);
}

PEER void ips4o_i64(int64_t *keys, int64_t count, int threads) {
  ips4o::parallel::sort(keys, keys + count, std::less<>(), threads);
}

PEER const char *peer_version() { return PEER_VERSION; }
