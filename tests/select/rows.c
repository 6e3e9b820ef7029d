/* The arrangements of rows.h. Most sort the row with the oracle, and then deal it out again. */
#include "select/rows.h"

#include <stdlib.h>
#include <string.h>

#include "harness/runner.h"
#include "harness/types.h"

const char *const arrangement_names[ARRANGEMENTS] = {"as drawn",      "best first",   "best last",
                                                     "best together", "best in step", "twins",
                                                     "masked",        "all NaN"};

uint64_t far_end(lanesort_type type, int greatest) {
  switch (types[type].kind) {
    case FLOATING: return (first_nan(type) - 1) | (greatest ? 0 : sign_bit(type));
    case SIGNED: return greatest ? sign_bit(type) - 1 : sign_bit(type);
    case UNSIGNED: return greatest ? all_bits(type) : 0;
    default: return greatest != 0;
  }
}

/* Deals the keys, the best first, to every `step`th place from `origin` on, round and round. */
static void deal(ordering rule, uint64_t *keys, int64_t length, int64_t origin, int64_t step) {
  int64_t *order = host_allocate((size_t)length, sizeof *order), dealt = 0;
  uint64_t *drawn = host_allocate((size_t)length, sizeof *drawn);
  memcpy(drawn, keys, (size_t)length * sizeof *keys);
  oracle_sort(rule, drawn, length, order);
  for (int64_t round = 0; round < step; round++) {
    for (int64_t i = round; i < length; i += step) {
      keys[(origin + i) % length] = drawn[order[dealt++]];
    }
  }
  free(drawn);
  free(order);
}

static void mask(ordering rule, random_bits *random, uint64_t *keys, int64_t length) {
  const int64_t survivors = random_size(random, length / 16 + 1);
  for (int64_t i = 0; i < length; i++) {
    if (random_below(random, length) >= survivors) keys[i] = far_end(rule.type, !rule.descending);
  }
}

void arrange_keys(ordering rule, arrangement kind, random_bits *random, uint64_t *keys,
                  int64_t length) {
  if (kind == AS_DRAWN || !length) return;
  if (kind == MASKED) {
    mask(rule, random, keys, length);
  } else if (kind == TWINS) {
    for (int64_t i = 1; i < length; i += 2) keys[i] = keys[i - 1];
  } else if (kind == ALL_NAN) {
    if (types[rule.type].kind != FLOATING) return;
    for (int64_t i = 0; i < length; i++) keys[i] |= first_nan(rule.type);
  } else {
    rule.descending ^= kind == BEST_LAST;
    const int64_t origin = kind >= BEST_TOGETHER ? random_below(random, length) : 0;
    deal(rule, keys, length, origin, kind == BEST_IN_STEP ? 8 << random_below(random, 8) : 1);
  }
}
