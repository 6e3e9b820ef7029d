/* The distributions of keys.h. They work on bits, so that one definition serves every type. */
#include "harness/keys.h"

#include "harness/oracle.h"
#include "harness/types.h"

const char *const distribution_names[ALL_DISTRIBUTIONS] = {
    "any keys",      "random bits",  "numbers",   "few values",   "all equal", "specials",
    "some specials", "narrow range", "outlier",   "near ties",    "rising",    "falling",
    "presorted",     "clusters",     "sentinels", "powers of two"};

static uint64_t low_bits(random_bits *random, int count) {
  return count ? random_word(random) >> (64 - count) : 0;
}

static uint64_t special(lanesort_type type, random_bits *random) {
  const uint64_t top = sign_bit(type) - 1, sign = low_bits(random, 1) * sign_bit(type);
  const uint64_t nan = types[type].kind == FLOATING ? first_nan(type) : 3;
  const uint64_t magnitudes[] = {0, 0, 1, top, top - 1, nan, nan - 1, nan - 2};
  return sign | RANDOM_ITEM(random, magnitudes);
}

static uint64_t number(lanesort_type type, random_bits *random) {
  if (types[type].kind != FLOATING) return low_bits(random, 20) - (1 << 19);
  const uint64_t two = sign_bit(type) / 2, sign = low_bits(random, 1) * sign_bit(type);
  return sign | (two - low_bits(random, types[type].fraction_bits + 2));
}

/* What the keys of one row have in common. */
typedef struct row_plan {
  distribution kind;
  uint64_t favourites[8], step;
  int64_t favourite_count, outlier_at;
  int range_bits, cluster_bits, rarity_bits;
} row_plan;

static row_plan plan_row(lanesort_type type, distribution kind, random_bits *random,
                         int64_t length) {
  const int bits = 8 * types[type].width;
  row_plan plan = {.kind = kind ? kind : 1 + random_below(random, DISTRIBUTIONS - 1)};
  plan.favourite_count = plan.kind == ALL_EQUAL ? 1 : 2 + random_below(random, 7);
  for (int i = 0; i < plan.favourite_count; i++) {
    plan.favourites[i] = low_bits(random, 2) ? random_word(random) : special(type, random);
  }
  plan.step = all_bits(type) / (uint64_t)length >> random_below(random, bits / 2) | 1;
  plan.outlier_at = random_below(random, length);
  plan.range_bits = 1 + (int)random_below(random, bits - 1);
  plan.cluster_bits = 1 + (int)random_below(random, bits / 2);
  plan.rarity_bits = 1 + (int)random_below(random, 6);
  return plan;
}

static uint64_t draw(lanesort_type type, const row_plan *plan, random_bits *random,
                     const uint64_t *earlier, int64_t i) {
  const uint64_t base = plan->favourites[0];
  switch (plan->kind) {
    case NUMBERS: return number(type, random);
    case FEW_VALUES:
    case ALL_EQUAL: return plan->favourites[random_below(random, plan->favourite_count)];
    case SPECIALS: return special(type, random);
    case SOME_SPECIALS:
      return low_bits(random, plan->rarity_bits) ? number(type, random) : special(type, random);
    case NARROW_RANGE: return base + low_bits(random, plan->range_bits);
    case OUTLIER:
      if (i == plan->outlier_at) return base ^ (sign_bit(type) | sign_bit(type) / 2);
      return base ^ low_bits(random, plan->cluster_bits);
    case NEAR_TIES:
      if (i == 0 || low_bits(random, plan->rarity_bits)) return random_word(random);
      return earlier[random_below(random, i)] ^ low_bits(random, 3);
    case RISING: return (uint64_t)i * plan->step;
    case FALLING: return sign_bit(type) - 1 - (uint64_t)i * plan->step;
    case CLUSTERS:
      if (i == 0 || !random_below(random, 2 + plan->outlier_at % (1 << 2 * plan->rarity_bits)))
        return random_word(random);
      return earlier[random_below(random, i)] ^ low_bits(random, plan->range_bits);
    case SENTINELS:
      if (low_bits(random, plan->rarity_bits))
        return base + (low_bits(random, plan->cluster_bits) << plan->range_bits % 4);
      return plan->favourites[1 + random_below(random, plan->favourite_count > 4 ? 2 : 1)];
    case POWERS_OF_TWO: return (uint64_t)1 << random_below(random, 8L * types[type].width);
    default: return random_word(random);
  }
}

/* Each run takes all that is left of the row, nearly all, or any part. The last keys may stay as
 * drawn. */
static void sort_runs(lanesort_type type, random_bits *random, uint64_t *keys, int64_t length) {
  for (int runs = 1 + (int)random_below(random, 3); runs && length; runs--) {
    const ordering rule = {type, (int)low_bits(random, 1), LANESORT_NAN_LARGEST,
                           (int)low_bits(random, 1)};
    const int64_t run = length - (low_bits(random, 2) ? random_size(random, length) - 1 : 0);
    oracle_arrange(rule, keys, run);
    keys += run;
    length -= run;
  }
}

/* Swaps any number of pairs of keys, which lie up to any distance apart. */
static void displace(random_bits *random, uint64_t *keys, int64_t length) {
  const int64_t reach = low_bits(random, 1) ? length : random_size(random, length);
  for (int64_t swaps = random_size(random, length); swaps > 0; swaps--) {
    const int64_t from = random_below(random, length);
    const int64_t to = (from + 1 + random_below(random, reach)) % length;
    const uint64_t key = keys[from];
    keys[from] = keys[to];
    keys[to] = key;
  }
}

void make_keys(lanesort_type type, distribution kind, random_bits *random, uint64_t *keys,
               int64_t length) {
  if (!length) return;
  if (kind == PRESORTED) {
    make_keys(type, ANY_KEYS, random, keys, length);
    sort_runs(type, random, keys, length);
    if (!random_below(random, 3)) displace(random, keys, length);
    return;
  }
  const row_plan plan = plan_row(type, kind, random, length);
  const uint64_t mask = types[type].kind == BOOLEAN ? 1 : all_bits(type);
  for (int64_t i = 0; i < length; i++) keys[i] = draw(type, &plan, random, keys, i) & mask;
}
