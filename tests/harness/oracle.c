/* Each key gets a standing: a tuple that is compared from left to right. */
#include "harness/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/runner.h"
#include "harness/types.h"

typedef struct standing {
  double group; /* -1 or 1 for a NaN, 0 for a number */
  double major, minor;
  int64_t position;
} standing;

/* In two halves, since a double cannot hold 64 bits. */
static standing integer_standing(lanesort_type type, uint64_t bits) {
  const int negative = types[type].kind == SIGNED && bits >= sign_bit(type);
  const uint64_t extended = negative ? bits | ~all_bits(type) : bits;
  const double upper = (double)(extended >> 32) - (negative ? 0x1p32 : 0);
  return (standing){.major = upper, .minor = (double)(uint32_t)extended};
}

static double magnitude_of(lanesort_type type, uint64_t bits) {
  const int fraction_bits = types[type].fraction_bits;
  const int exponent_bits = 8 * types[type].width - 1 - fraction_bits;
  const int exponent = (int)(bits >> fraction_bits), bias = (1 << (exponent_bits - 1)) - 1;
  const uint64_t one = (uint64_t)1 << fraction_bits, fraction = bits & (one - 1);
  if (exponent == 2 * bias + 1 && !types[type].no_infinity) return INFINITY;
  if (exponent == 0) return ldexp((double)fraction, 1 - bias - fraction_bits);
  return ldexp((double)(one + fraction), exponent - bias - fraction_bits);
}

static standing float_standing(ordering rule, uint64_t bits) {
  const uint64_t unsigned_bits = bits & ~sign_bit(rule.type);
  const double sign = bits == unsigned_bits ? 1 : -1;
  const int total = rule.nan == LANESORT_NAN_TOTAL;
  if (unsigned_bits < first_nan(rule.type)) {
    const double value = sign * magnitude_of(rule.type, unsigned_bits);
    return (standing){.major = value, .minor = total || rule.keys_alone ? sign : 0};
  }
  const double payload = sign * (double)(unsigned_bits - first_nan(rule.type));
  if (total) return (standing){.group = sign, .major = payload};
  if (!rule.keys_alone) return (standing){.group = 1};
  /* Positive NaNs by rising bits, then negative ones by falling bits. */
  return (standing){.group = 1, .major = -sign, .minor = payload};
}

static int precedes(const standing *a, const standing *b) {
  if (a->group != b->group) return a->group < b->group;
  if (a->major != b->major) return a->major < b->major;
  return a->minor < b->minor;
}

/* A stable merge sort, several times as fast as qsort. `spare` has room for half of the row. */
static void sort_standings(standing *row, int64_t length, standing *spare) {
  const int64_t half = length / 2;
  if (!half) return;
  sort_standings(row, half, spare);
  sort_standings(row + half, length - half, spare);
  if (!precedes(&row[half], &row[half - 1])) return;
  memcpy(spare, row, (size_t)half * sizeof *row);
  const standing *left = spare, *right = row + half;
  for (standing *to = row; to < right; to++) {
    const int takes_right = right < row + length && precedes(right, left);
    *to = *(takes_right ? right : left);
    right += takes_right;
    left += !takes_right;
  }
}

void oracle_sort(ordering rule, const uint64_t *keys, int64_t length, int64_t *positions) {
  standing *row = host_allocate((size_t)(length + length / 2), sizeof *row);
  for (int64_t i = 0; i < length; i++) {
    row[i] = types[rule.type].kind == FLOATING ? float_standing(rule, keys[i])
                                               : integer_standing(rule.type, keys[i]);
    row[i].position = i;
    if (!rule.descending) continue;
    if (rule.nan != LANESORT_NAN_LAST) row[i].group = -row[i].group;
    row[i].major = -row[i].major;
    row[i].minor = -row[i].minor;
  }
  sort_standings(row, length, row + length);
  for (int64_t i = 0; i < length; i++) positions[i] = row[i].position;
  free(row);
}

/* Sorts both together. Whichever is laid first wins the ties. */
void oracle_search(ordering rule, const uint64_t *table, int64_t length, const uint64_t *queries,
                   int64_t count, int right, int64_t *places) {
  uint64_t *both = host_allocate((size_t)(length + count), sizeof *both);
  int64_t *order = host_allocate((size_t)(length + count), sizeof *order);
  const int64_t first_query = right ? length : 0;
  memcpy(both + (right ? 0 : count), table, (size_t)length * sizeof *both);
  memcpy(both + first_query, queries, (size_t)count * sizeof *both);
  oracle_sort(rule, both, length + count, order);
  for (int64_t i = 0, before = 0; i < length + count; i++) {
    const int64_t query = order[i] - first_query;
    if (query >= 0 && query < count) {
      places[query] = before;
    } else {
      before++;
    }
  }
  free(order);
  free(both);
}

void oracle_arrange(ordering rule, uint64_t *keys, int64_t length) {
  int64_t *order = host_allocate((size_t)length, sizeof *order);
  oracle_sort(rule, keys, length, order);
  for (int64_t i = 0; i < length; i++) order[i] = (int64_t)keys[order[i]];
  memcpy(keys, order, (size_t)length * sizeof *keys);
  free(order);
}

void oracle_sort_bits(ordering rule, lanesort_bit_range range, const uint64_t *keys, int64_t length,
                      int64_t *positions) {
  uint64_t *fields = host_allocate((size_t)length, sizeof *fields);
  const uint64_t flip = types[rule.type].kind == SIGNED ? sign_bit(rule.type) : 0;
  for (int64_t i = 0; i < length; i++) {
    for (int bit = range.begin; bit < range.end; bit++)
      fields[i] |= (keys[i] ^ flip) & (uint64_t)1 << bit;
  }
  rule.type = LANESORT_U64;
  oracle_sort(rule, fields, length, positions);
  free(fields);
}
