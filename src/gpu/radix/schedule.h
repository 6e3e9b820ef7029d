/* Turns the summary into the job of one launch.
 *
 * A plain sort partitions by every digit that varies, lowest first. A hybrid partitions by the
 * leading ones only and leaves the rest to the local sort; should that give up, the plain sort
 * follows. Rows in order, or in reverse order, are only copied. */
#ifndef LS_GPU_RADIX_SCHEDULE_H
#define LS_GPU_RADIX_SCHEDULE_H

#include "gpu/common/scan.h"
#include "gpu/radix/segments.h"

typedef enum ls_pass_kind { LS_IDLE, LS_COPY, LS_REVERSE, LS_ONESWEEP } ls_pass_kind;

typedef struct ls_pass {
  ls_pass_kind kind;
  int from, to; /* places */
  int digit;
  ls_word sorted_bits; /* of a code, by which rows are in order after this pass */
} ls_pass;

LS_DEVICE int ls_radix_key_width(const ls_radix_params *params) {
  return LS_CODE_BITS == 64 ? 8 : params->places[LS_INPUT][LS_KEYS].width;
}

LS_DEVICE ls_word ls_radix_code(const ls_radix_params *params, ls_word key) {
  return ls_sort_code(&params->codec, params->ignored, key);
}

LS_DEVICE uint32_t ls_digit(ls_word code, int digit) {
  return LS_CODE_BITS == 32 ? ls_byte32((uint32_t)code, digit) : ls_byte64(code, digit);
}

LS_DEVICE uint64_t *ls_segment_counts(const ls_radix_params *params, int64_t segment, int digit) {
  return params->counts +
         ((segment + 1) * ls_radix_key_width(params) + digit - LS_WORD_BYTES) * LS_BINS;
}

LS_DEVICE int ls_is_called_off(const ls_radix_params *params) {
  return params->only_if && !*params->only_if;
}

/* The digits that a hybrid partitions by, or 0 if the sort is none. It must spare two passes. */
LS_DEVICE uint32_t ls_lead_digits(const ls_radix_params *params) {
  const ls_key_summary *summary = params->summary;
  const uint32_t lead = summary->varying & summary->leading;
  const int fits = (uint32_t)ls_count_ones(lead) + params->in_place <= params->lead_passes;
  const int pays = ls_count_ones(summary->varying & ~lead) >= 2;
  return fits && pays && summary->falls && summary->rises ? lead : 0;
}

/* Step `number` of a series that starts at `source` and partitions by `digits`. The local sort, if
 * `sorts_locally`, is one more pass. A copy comes first where the first pass would overwrite its
 * own source, or where there would be no pass at all. */
LS_DEVICE ls_pass ls_pass_of_series(const ls_radix_params *params, int number, int source,
                                    uint32_t digits, int sorts_locally, int reverses) {
  const int own = ls_count_ones(digits) + sorts_locally + reverses;
  const int collides = source == LS_INPUT ? params->in_place && own % 2 : own % 2 == 0;
  const int copies = collides || !own, left = own + copies - 1 - number;
  ls_pass pass = {LS_IDLE, number ? (left + 1) % 2 : source, left ? left % 2 : LS_OUTPUT, 0, 0};
  if (left < sorts_locally) return pass;
  pass.kind = number < copies ? LS_COPY : reverses ? LS_REVERSE : LS_ONESWEEP;
  LS_ROLLED for (int each = copies; each <= number && digits; each++, digits &= digits - 1) {
    pass.digit = ls_lowest_bit(digits);
    pass.sorted_bits |= (ls_word)(LS_BINS - 1) << pass.digit * LS_DIGIT_BITS;
  }
  return pass;
}

LS_DEVICE ls_pass ls_find_pass(const ls_radix_params *params) {
  const ls_key_summary *summary = params->summary;
  const ls_pass idle = {LS_IDLE, 0, 0, 0, 0};
  const uint32_t lead = ls_lead_digits(params);
  const int leads = params->pass < params->lead_passes;
  if ((leads ? !lead : lead && !summary->overflowed) || ls_is_called_off(params)) return idle;
  const int number = (int)(leads ? params->pass : params->pass - params->lead_passes);
  const int source = !leads && lead && params->in_place ? LS_ODD_BUFFER : LS_INPUT;
  const uint32_t digits = leads ? lead : summary->falls && summary->rises ? summary->varying : 0;
  return ls_pass_of_series(params, number, source, digits, leads,
                           summary->falls && !summary->rises);
}

/* ---- Moving operands ---- */

/* The bytes in which an operand is read, and written. Indices may be made, or widen, on the way. */
LS_DEVICE int ls_read_unit(const ls_radix_params *params, int place, int operand) {
  return operand == LS_VALUES ? params->value_unit : params->places[place][operand].width;
}

LS_DEVICE char *ls_element(const ls_radix_params *params, int place, int operand, int64_t row,
                           int64_t position) {
  const ls_operand *at = &params->places[place][operand];
  return ls_global(ls_row_start(&params->rows, at, row) + position * at->step);
}

#endif
