#include "ranks/oracle.h"

#include <math.h>

#include "harness/types.h"
#include "select/rows.h"

static int bias_of(lanesort_type type) {
  return (1 << (8 * types[type].width - 2 - types[type].fraction_bits)) - 1;
}

double oracle_number(lanesort_type type, uint64_t bits) {
  const int negative = types[type].kind >= SIGNED && bits >= sign_bit(type);
  if (types[type].kind != FLOATING)
    return negative ? (double)(int64_t)(bits | ~all_bits(type)) : (double)bits;
  bits &= ~sign_bit(type);
  if (bits >= first_nan(type)) return NAN;
  const int places = types[type].fraction_bits, exponent = (int)(bits >> places);
  const double fraction = ldexp((double)(bits - ((uint64_t)exponent << places)), -places);
  const double size = bits == first_nan(type) - 1 && !types[type].no_infinity ? INFINITY
                      : exponent ? ldexp(1 + fraction, exponent - bias_of(type))
                                 : ldexp(fraction, 1 - bias_of(type));
  return negative ? -size : size;
}

uint64_t oracle_float(lanesort_type type, double number) {
  const int places = types[type].fraction_bits, least = 1 - bias_of(type);
  const uint64_t last = first_nan(type) - 1, sign = signbit(number) ? sign_bit(type) : 0;
  if (isnan(number)) return types[type].no_infinity ? last + 1 : last + (1ULL << (places - 1));
  if (isinf(number)) return sign | last;
  const int exponent = number == 0 || ilogb(number) < least ? least : ilogb(number);
  const uint64_t bits = ((uint64_t)(exponent - least) << places) +
                        (uint64_t)rint(ldexp(fabs(number), places - exponent));
  return sign | (bits < last ? bits : last);
}

static double number_at(sorted_row row, int64_t rank) {
  return oracle_number(row.type, row.keys[row.order[rank]]);
}

/* ---- Quantiles ---- */

lanesort_type oracle_quantile_type(lanesort_type type, lanesort_quantile_method method) {
  const int between = method == LANESORT_QUANTILE_LINEAR || method == LANESORT_QUANTILE_MIDPOINT;
  return between && types[type].kind != FLOATING ? LANESORT_F64 : type;
}

/* Each product is stored, so that no compiler fuses it with the sum. */
static double between(double a, double b, double weight) {
  if (!isfinite(b - a)) {
    const volatile double of_a = a * (1 - weight), of_b = b * weight;
    return of_a + of_b;
  }
  const volatile double step = (b - a) * (weight < 0.5 ? weight : 1 - weight);
  return weight < 0.5 ? a + step : b - step;
}

oracle_item oracle_quantile(sorted_row row, double q, lanesort_quantile_method method,
                            int skip_nan) {
  const lanesort_type type = oracle_quantile_type(row.type, method);
  int64_t numbers = row.length;
  while (numbers && isnan(number_at(row, numbers - 1))) numbers--;
  const int spoiled = numbers < row.length && !skip_nan;
  if (!(q >= 0 && q <= 1) || !(numbers || spoiled))
    return (oracle_item){types[type].kind == FLOATING ? oracle_float(type, NAN) : far_end(type, 1),
                         -1, -1, 0};
  volatile double place = spoiled ? (double)numbers : q * (double)(numbers - 1);
  if (method == LANESORT_QUANTILE_LOWER) place = floor(place);
  if (method == LANESORT_QUANTILE_HIGHER) place = ceil(place);
  if (method == LANESORT_QUANTILE_NEAREST) place = rint(place);
  if (method == LANESORT_QUANTILE_MIDPOINT) place = (floor(place) + ceil(place)) / 2;
  const int64_t lower = (int64_t)floor(place), upper = (int64_t)ceil(place);
  oracle_item item = {row.keys[row.order[lower]], row.order[lower], row.order[upper],
                      place - floor(place)};
  if (lower < upper) {
    item.bits =
        oracle_float(type, between(number_at(row, lower), number_at(row, upper), item.weight));
  } else if (type != row.type) {
    item.bits = oracle_float(type, number_at(row, lower));
  }
  return item;
}

/* ---- keep_top ---- */

static double mass_at(sorted_row row, lanesort_nan nan, int64_t rank) {
  const double first = number_at(row, 0), logit = number_at(row, rank);
  if (isfinite(first)) return isnan(logit) ? 0 : exp(logit - first);
  return row.keys[row.order[rank]] == row.keys[row.order[0]] ||
         (isnan(first) && isnan(logit) && nan != LANESORT_NAN_TOTAL);
}

kept_range oracle_kept(sorted_row row, lanesort_nan nan, int64_t k, double p) {
  if (k <= 0 || k > row.length) k = row.length;
  const double error = (3 + 1.4 * log((double)k)) * 1e-7 + (double)k * 0x1p-41;
  if (!(p < 1)) return (kept_range){k, k};
  double total = 0, sum = 0;
  for (int64_t i = 0; i < k; i++) total += mass_at(row, nan, i);
  kept_range kept = {1, 1};
  for (int64_t i = 0; i + 1 < k; i++) {
    sum += mass_at(row, nan, i);
    kept.fewest += sum < (p - error) * total;
    kept.most += sum < (p + error) * total;
  }
  return kept;
}
