/* Picks the instruction set, once a process. */
#include "cpu/dispatch.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/cpu.h"

extern const ls_kernels ls_avx512_32, ls_avx512_64, ls_avx2_32, ls_avx2_64, ls_neon_32, ls_neon_64,
    ls_portable_32, ls_portable_64;

enum { MAX_ISAS = 3 };

typedef struct isa {
  const char *name;
  const ls_kernels *narrow, *wide; /* for words of 32 and of 64 bits */
} isa;

static isa chosen;

#ifdef __x86_64__
static int has_avx2(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

static int has_avx512(void) {
#ifdef LS_SIMDE /* a test build, whose AVX-512 is emulated */
  return 1;
#else
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
#endif
}
#endif

/* Lists the instruction sets that this CPU can run, the best first, and counts them. */
static int list_isas(isa *isas) {
  int count = 0;
#ifdef __x86_64__
  __builtin_cpu_init();
  if (has_avx512()) isas[count++] = (isa){"avx512", &ls_avx512_32, &ls_avx512_64};
  if (has_avx2()) isas[count++] = (isa){"avx2", &ls_avx2_32, &ls_avx2_64};
#elif defined(__AARCH64EL__)
  isas[count++] = (isa){"neon", &ls_neon_32, &ls_neon_64};
#endif
  isas[count++] = (isa){"portable", &ls_portable_32, &ls_portable_64};
  return count;
}

static void choose_isa(void) {
  isa isas[MAX_ISAS];
  const int count = list_isas(isas);
  const char *wanted = getenv("LANESORT_ISA");
  chosen = isas[0];
  for (int i = 0; wanted && i < count; i++) {
    if (strcmp(wanted, isas[i].name) == 0) chosen = isas[i];
  }
  chosen.narrow->prepare();
  chosen.wide->prepare();
}

static const isa *chosen_isa(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, choose_isa);
  return &chosen;
}

const char *ls_cpu_name(void) { return chosen_isa()->name; }

const ls_kernels *ls_kernels_for(int width) {
  return width == 8 ? chosen_isa()->wide : chosen_isa()->narrow;
}

/* Measured on Zen 5, whose L3 cache is that fast, and on a Xeon, where only the L2 is. */
int64_t ls_fast_cache_bytes(void) {
#ifdef __x86_64__
  if (__builtin_cpu_is("amd")) return 1 << 23;
#endif
  return 1 << 21;
}

void ls_fill_split_table(uint8_t *table, int lanes, int units) {
  for (int mask = 0; mask < 1 << lanes; mask++) {
    for (int side = 0; side < 2; side++) {
      for (int unit = 0; unit < lanes * units; unit++) {
        if ((mask >> (unit / units) & 1) == side) *table++ = (uint8_t)unit;
      }
    }
  }
}
