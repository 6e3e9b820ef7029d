/* Turns the keys of a primitive into codes and back. A key of a user's type is its own code. */
#ifndef LANESORT_DETAIL_KEY_H
#define LANESORT_DETAIL_KEY_H

#include "spec.h"

typedef enum ls_coding {
  LS_BY_BITS,   /* one-to-one: tied zeros, and tied NaNs, go by their bits */
  LS_WITH_TIES, /* equal keys get equal codes */
  LS_BY_RANGE   /* as with ties, but laid out as CUB's, so that a range of bits means the same */
} ls_coding;

typedef struct ls_coder {
  ls_coding coding;
  int descending;
  int begin, end; /* the bits that count */
} ls_coder;

LS_INLINE ls_key_format ls_format_of(const ls_spec *spec) {
  const int type = spec->type;
  ls_key_format format = {8 * spec->key_bytes, 0, 0};
  format.largest_number = type == LANESORT_F8_E4M3FN ? 0x7E
                          : type == LANESORT_F8_E5M2 ? 0x7C
                          : type == LANESORT_F16     ? 0x7C00
                          : type == LANESORT_BF16    ? 0x7F80
                          : type == LANESORT_F32     ? 0x7F800000
                          : type == LANESORT_F64     ? 0x7FF0000000000000
                                                     : 0;
  format.is_signed = format.largest_number || type == LANESORT_I8 || type == LANESORT_I16 ||
                     type == LANESORT_I32 || type == LANESORT_I64;
  return format;
}

LS_INLINE int ls_is_float(const ls_spec *spec) { return ls_format_of(spec).largest_number != 0; }

/* The unused bits below a left-aligned key or code. */
LS_INLINE int ls_spare_bits(const ls_spec *spec) {
  return 32 * spec->key_words - 8 * spec->key_bytes;
}

LS_INLINE uint64_t ls_sign_bit(const ls_spec *spec) {
  return spec->key_words == 2 ? (uint64_t)1 << 63 : (uint64_t)1 << 31;
}

/* Key i of a built-in type, left-aligned in its words. */
LS_INLINE uint64_t ls_read_key(const ls_spec *spec, const void *keys, int i) {
  uint32_t words[2] = {0, 0};
  ls_read_item(words, keys, i, spec->key_bytes);
  words[0] <<= ls_spare_bits(spec);
  return ls_get_number(words, spec->key_words);
}

LS_INLINE void ls_write_key(const ls_spec *spec, void *keys, int i, uint64_t key) {
  const uint32_t words[2] = {(uint32_t)key >> ls_spare_bits(spec), ls_upper(key)};
  ls_write_item(keys, i, spec->key_bytes, words);
}

LS_INLINE int ls_is_nan(const ls_spec *spec, uint64_t key) {
  return (key & (ls_sign_bit(spec) - 1)) > ls_format_of(spec).largest_number << ls_spare_bits(spec);
}

/* Whether a key is a NaN that equals every other NaN. */
LS_INLINE int ls_is_tied_nan(const ls_spec *spec, uint64_t key) {
  return spec->nan != LS_NAN_TOTAL && ls_is_nan(spec, key);
}

LS_INLINE ls_coder ls_whole_key_coder(const ls_spec *spec, ls_coding coding, int descending) {
  const ls_coder coder = {coding, descending != 0, 0, 8 * spec->key_bytes};
  return coder;
}

LS_INLINE int ls_takes_whole_key(const ls_spec *spec, const ls_coder *coder) {
  return coder->end - coder->begin == 8 * spec->key_bytes;
}

/* The greatest code that there can be, which padding gets too. */
LS_INLINE uint64_t ls_last_code(const ls_spec *spec, const ls_coder *coder) {
  return (ls_low_bits(coder->end) & ~ls_low_bits(coder->begin)) << ls_spare_bits(spec);
}

/* Whether ls_decode_key can undo ls_encode_key. */
LS_INLINE int ls_can_decode(const ls_spec *spec, const ls_coder *coder) {
  return ls_takes_whole_key(spec, coder) && (coder->coding == LS_BY_BITS || !ls_is_float(spec));
}

LS_INLINE void ls_encode_key(const ls_spec *spec, const ls_coder *coder, const void *keys, int i,
                             uint32_t *code) {
  if (!spec->type) {
    ls_read_item(code, keys, i, spec->key_bytes);
    return;
  }
  const int ranged = coder->coding == LS_BY_RANGE, spare = ls_spare_bits(spec);
  const ls_codec codec =
      ls_make_codec(ls_format_of(spec), coder->descending, ranged ? LS_NAN_TOTAL : spec->nan,
                    coder->coding == LS_WITH_TIES);
  const uint64_t sign = ls_sign_bit(spec);
  uint64_t key = ls_read_key(spec, keys, i);
  /* A total order's codec makes no ties, so equal keys are first given the same bits. */
  if (ls_is_float(spec) && (ranged || (spec->nan == LS_NAN_TOTAL && coder->coding == LS_WITH_TIES)))
    key = ls_is_tied_nan(spec, key) ? sign - ((uint64_t)1 << spare) : key == sign ? 0 : key;
  key = spec->key_words == 2 ? ls_encode64(&codec, key) : ls_encode32(&codec, (uint32_t)key);
  if (ranged) key &= ls_last_code(spec, coder);
  ls_set_number(code, spec->key_words, key);
}

LS_INLINE void ls_decode_key(const ls_spec *spec, const ls_coder *coder, const uint32_t *code,
                             void *keys, int i) {
  if (!spec->type) {
    ls_write_item(keys, i, spec->key_bytes, code);
    return;
  }
  const ls_codec codec = ls_make_codec(ls_format_of(spec), coder->descending, spec->nan, 0);
  const uint64_t key = spec->key_words == 2 ? ls_decode_bits64(&codec, ls_get_number(code, 2))
                                            : ls_decode_bits32(&codec, code[0]);
  ls_write_key(spec, keys, i, key);
}

/* ---- A code followed by a position, from which the key can be had again ----
 *
 * A float's code loses a zero's sign and a NaN's payload, and a third word to carry the key would
 * slow every comparator. So a number's sign rides below its position; and a NaN's position goes in
 * the top word, among codes that no number has, which frees the other words for its bits. */

LS_INLINE uint32_t ls_first_nan_code(const ls_coder *coder) {
  return coder->descending ? 0 : 0xFFFF0000u;
}

/* For positions below 65535. */
LS_INLINE void ls_encode_placed(const ls_spec *spec, const ls_coder *coder, const void *keys, int i,
                                uint32_t position, uint32_t *words) {
  const int count = spec->key_words;
  if (!ls_is_float(spec)) {
    ls_encode_key(spec, coder, keys, i, words);
    words[count] = position;
    return;
  }
  const uint64_t key = ls_read_key(spec, keys, i), sign = ls_sign_bit(spec);
  const uint64_t magnitude = key & (sign - 1), nan_top = ls_first_nan_code(coder) + position;
  const int negative = key >= sign, nan = ls_is_nan(spec, key);
  const uint64_t code =
      ls_choose(negative != coder->descending, sign - magnitude, sign + magnitude);
  ls_set_number(words, count,
                ls_choose(nan, count == 2 ? nan_top << 32 | key >> 32 : nan_top, code));
  words[count] = (uint32_t)ls_choose(nan, key, 2 * position + (uint32_t)negative);
}

/* Returns the position. */
LS_INLINE uint32_t ls_decode_placed(const ls_spec *spec, const ls_coder *coder,
                                    const uint32_t *words, void *keys, int i) {
  const int count = spec->key_words;
  if (!ls_is_float(spec)) {
    ls_decode_key(spec, coder, words, keys, i);
    return words[count];
  }
  const uint64_t code = ls_get_number(words, count), sign = ls_sign_bit(spec);
  const uint64_t number =
      ls_choose(code < sign, sign - code, code - sign) | (words[count] & 1) * sign;
  const uint64_t nan_bits = (count == 2 ? code << 32 : 0) | words[count];
  const uint32_t nan_position = words[count - 1] - ls_first_nan_code(coder);
  ls_write_key(spec, keys, i, ls_choose(nan_position <= 0xFFFF, nan_bits, number));
  return (uint32_t)ls_choose(nan_position <= 0xFFFF, nan_position, words[count] / 2);
}

#endif
