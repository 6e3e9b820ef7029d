/* Key codes: a few constants map a key of any type to an unsigned code whose ascending order is the
 * wanted one, so that kernels specialize on width alone.
 *
 * Keys go in, and codes come out, left-aligned in a 32- or 64-bit word with zeros below. A negative
 * float's magnitude is flipped, which orders floats as signed integers; one multiply-add then sets
 * the direction and rotates all NaNs to one end. That map is one-to-one. A codec with ties also
 * closes the gap between the two zeros and clamps the NaNs to one code. */
#ifndef LANESORT_DETAIL_CODE_H
#define LANESORT_DETAIL_CODE_H

#include "inline.h"
#include "standard.h"

typedef struct ls_key_format {
  int bits;
  int is_signed;           /* floats too */
  uint64_t largest_number; /* a float's greatest bits that are no NaN; 0 for an integer */
} ls_key_format;

/* The same values as lanesort_nan. */
enum { LS_NAN_LARGEST = 0, LS_NAN_LAST = 1, LS_NAN_TOTAL = 2 };

/* All but `direction` are left-aligned, so a 32-bit word uses their upper halves. */
typedef struct ls_codec {
  uint64_t fold;      /* the bits to flip in a negative key */
  uint64_t direction; /* 1 or -1 */
  uint64_t bias;
  uint64_t zero_gap;        /* subtracted from the codes of negative keys */
  uint64_t least, greatest; /* codes are clamped to these */
} ls_codec;

LS_INLINE ls_codec ls_make_codec(ls_key_format format, int descending, int nan, int ties) {
  const uint64_t sign = (uint64_t)1 << 63, unit = (uint64_t)1 << (64 - format.bits);
  ls_codec codec = {0, 1, format.is_signed ? sign : 0, 0, 0, UINT64_MAX};
  if (descending) {
    codec.direction = UINT64_MAX;
    codec.bias -= unit;
  }
  if (!format.largest_number) return codec;
  codec.fold = sign - unit;
  if (nan == LS_NAN_TOTAL) return codec;

  const uint64_t nans_per_sign = codec.fold - format.largest_number * unit;
  const int nans_first = descending && nan == LS_NAN_LARGEST;
  codec.bias += nans_first ? nans_per_sign : 0 - nans_per_sign;
  if (!ties) return codec;

  /* The half of the numbers that lies next to the NaNs moves, with them, away from their end. */
  codec.zero_gap = descending ? unit : 0 - unit;
  if (!descending || nans_first) codec.bias += codec.zero_gap;
  if (nans_first) {
    codec.least = 2 * nans_per_sign;
  } else {
    codec.greatest = 0 - 2 * nans_per_sign - unit;
  }
  return codec;
}

LS_INLINE uint32_t ls_upper(uint64_t x) { return (uint32_t)(x >> 32); }
LS_INLINE uint32_t ls_sign32(uint32_t x) { return (uint32_t)((int32_t)x >> 31); }
LS_INLINE uint64_t ls_sign64(uint64_t x) { return (uint64_t)((int64_t)x >> 63); }
LS_INLINE uint32_t ls_min32(uint32_t a, uint32_t b) { return a < b ? a : b; }
LS_INLINE uint32_t ls_max32(uint32_t a, uint32_t b) { return a < b ? b : a; }
LS_INLINE uint64_t ls_min64(uint64_t a, uint64_t b) { return a < b ? a : b; }
LS_INLINE uint64_t ls_max64(uint64_t a, uint64_t b) { return a < b ? b : a; }

/* The one-to-one map and its inverse, for a codec without ties. */
LS_INLINE uint32_t ls_encode_bits32(const ls_codec *codec, uint32_t key) {
  const uint32_t folded = key ^ (ls_sign32(key) & ls_upper(codec->fold));
  return folded * (uint32_t)codec->direction + ls_upper(codec->bias);
}

LS_INLINE uint64_t ls_encode_bits64(const ls_codec *codec, uint64_t key) {
  return (key ^ (ls_sign64(key) & codec->fold)) * codec->direction + codec->bias;
}

LS_INLINE uint32_t ls_decode_bits32(const ls_codec *codec, uint32_t code) {
  const uint32_t folded = (code - ls_upper(codec->bias)) * (uint32_t)codec->direction;
  return folded ^ (ls_sign32(folded) & ls_upper(codec->fold));
}

LS_INLINE uint64_t ls_decode_bits64(const ls_codec *codec, uint64_t code) {
  const uint64_t folded = (code - codec->bias) * codec->direction;
  return folded ^ (ls_sign64(folded) & codec->fold);
}

/* The code of a key under any codec. */
LS_INLINE uint32_t ls_encode32(const ls_codec *codec, uint32_t key) {
  const uint32_t code = ls_encode_bits32(codec, key) + ls_sign32(key) * ls_upper(codec->zero_gap);
  return ls_min32(ls_max32(code, ls_upper(codec->least)), ls_upper(codec->greatest));
}

LS_INLINE uint64_t ls_encode64(const ls_codec *codec, uint64_t key) {
  const uint64_t code = ls_encode_bits64(codec, key) - (ls_sign64(key) & codec->zero_gap);
  return ls_min64(ls_max64(code, codec->least), codec->greatest);
}

#endif
