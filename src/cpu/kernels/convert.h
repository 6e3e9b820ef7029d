/* Turns dense keys into words and back. These are plain loops for the compiler to vectorize. Each
 * is instantiated for every key width and for both directions, which removes the codec's multiply.
 */
#ifndef LS_CPU_KERNELS_CONVERT_H
#define LS_CPU_KERNELS_CONVERT_H

#include <string.h>

#include "cpu/isa/word.h"

/* The next loop's arrays are apart, or the same. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* A key of up to four bytes, left-aligned. */
LS_INLINE uint32_t narrow_key(const char *keys, int width, int64_t i) {
  if (width == 1) return (uint32_t)((const uint8_t *)keys)[i] << 24;
  if (width == 2) return (uint32_t)((const uint16_t *)keys)[i] << 16;
  return ((const uint32_t *)keys)[i];
}

LS_INLINE uint64_t wide_key(const char *keys, int64_t i) { return ((const uint64_t *)keys)[i]; }

/* ls_encode32 and ls_encode64 with the sign bit flipped, in the operations that vectors are quick
 * at: no multiply, and no unsigned comparison. */
LS_INLINE int32_t signed_code32(const ls_codec *codec, uint32_t key) {
  const uint32_t sign = (uint32_t)INT32_MIN, gap = ls_sign32(key) & ls_upper(codec->zero_gap);
  const int32_t least = (int32_t)(ls_upper(codec->least) ^ sign),
                greatest = (int32_t)(ls_upper(codec->greatest) ^ sign);
  const int32_t code = (int32_t)(ls_encode_bits32(codec, key) + sign - gap),
                raised = code < least ? least : code;
  return raised < greatest ? raised : greatest;
}

LS_INLINE int64_t signed_code64(const ls_codec *codec, uint64_t key) {
  const uint64_t sign = (uint64_t)INT64_MIN, gap = ls_sign64(key) & codec->zero_gap;
  const int64_t least = (int64_t)(codec->least ^ sign),
                greatest = (int64_t)(codec->greatest ^ sign);
  const int64_t code = (int64_t)(ls_encode_bits64(codec, key) + sign - gap),
                raised = code < least ? least : code;
  return raised < greatest ? raised : greatest;
}

/* The word of a key that fits one. */
LS_INLINE word word_of(const ls_codec *codec, const char *keys, int width, int64_t i) {
  if (WORD_BITS == 32) return signed_code32(codec, narrow_key(keys, width, i));
  return (word)signed_code64(codec, wide_key(keys, i));
}

LS_INLINE uword position_mask(int bits) { return ((uword)1 << bits) - 1; }

/* A code's prefix, at the top of a word. Codes of 32 bits keep to 32-bit arithmetic. */
LS_INLINE uword prefix_of(const ls_codec *codec, ls_packing packing, const char *keys, int width,
                          int64_t i) {
  if (width == 8) {
    const uint64_t code = (uint64_t)signed_code64(codec, wide_key(keys, i));
    return (uword)((code - (uint64_t)packing.least) << packing.shift >> (64 - WORD_BITS));
  }
  const uint32_t code = (uint32_t)signed_code32(codec, narrow_key(keys, width, i));
  return (uword)((code - ls_upper((uint64_t)packing.least)) << packing.shift) << (WORD_BITS - 32);
}

typedef enum job { ENCODE, DECODE, FIND_BOUNDS, PACK } job;

/* The arguments and results of any of the jobs. */
typedef struct conversion {
  const char *from;
  char *to;
  int64_t count;
  ls_packing packing;
  ls_code_bounds bounds;
} conversion;

LS_INLINE void encode_loop(conversion c, const ls_codec *codec, int width) {
  INDEPENDENT for (int64_t i = 0; i < c.count; i++) {
    ((word *)c.to)[i] = word_of(codec, c.from, width, i);
  }
}

LS_INLINE void decode_loop(conversion c, const ls_codec *codec, int width) {
  INDEPENDENT for (int64_t i = 0; i < c.count; i++) {
    const uword code = ((const uword *)c.from)[i] ^ WORD_SIGN;
    const uint32_t key = ls_decode_bits32(codec, (uint32_t)code);
    if (width == 1) ((uint8_t *)c.to)[i] = (uint8_t)(key >> 24);
    if (width == 2) ((uint16_t *)c.to)[i] = (uint16_t)(key >> 16);
    if (width == 4) ((uint32_t *)c.to)[i] = key;
    if (width == 8) ((uint64_t *)c.to)[i] = ls_decode_bits64(codec, code);
  }
}

LS_INLINE ls_code_bounds left_aligned(word least, word greatest, word any, word all) {
  const int up = 64 - WORD_BITS;
  return (ls_code_bounds){(int64_t)((uint64_t)least << up), (int64_t)((uint64_t)greatest << up),
                          (uint64_t)any << up, (uint64_t)all << up};
}

LS_INLINE ls_code_bounds bounds_loop(conversion c, const ls_codec *codec, int width) {
  word least = WORD_MAX, greatest = WORD_MIN, any = 0, all = -1;
  for (int64_t i = 0; i < c.count; i++) {
    const word code = word_of(codec, c.from, width, i);
    least = code < least ? code : least;
    greatest = code > greatest ? code : greatest;
    any |= code;
    all &= code;
  }
  return left_aligned(least, greatest, any, all);
}

LS_INLINE void pack_loop(conversion c, const ls_codec *codec, int width) {
  uword *words = (uword *)c.to;
  const uword mask = position_mask(c.packing.position_bits);
  INDEPENDENT for (int64_t i = 0; i < c.count; i++) {
    const uword prefix = prefix_of(codec, c.packing, c.from, width, i) ^ WORD_SIGN;
    words[i] = (prefix & ~mask) | (words[i] & mask);
  }
}

LS_INLINE void run_loop(job what, conversion *c, ls_codec codec, int width) {
  if (what == ENCODE) encode_loop(*c, &codec, width);
  if (what == DECODE) decode_loop(*c, &codec, width);
  if (what == FIND_BOUNDS) c->bounds = bounds_loop(*c, &codec, width);
  if (what == PACK) pack_loop(*c, &codec, width);
}

/* Each branch makes constants of some of the codec's fields. */
LS_INLINE void run_for_codec(job what, conversion *c, const ls_codec *codec, int width) {
  const int clamps = codec->least != 0 || codec->greatest != UINT64_MAX;
  const int ties = what != DECODE && (clamps || codec->zero_gap != 0),
            rising = codec->direction == 1;
  const uint64_t fold = codec->fold, bias = codec->bias, falling = UINT64_MAX;
  if (ties) {
    const uint64_t gap = codec->zero_gap, least = codec->least, greatest = codec->greatest;
    if (rising) run_loop(what, c, (ls_codec){fold, 1, bias, gap, least, greatest}, width);
    if (!rising) run_loop(what, c, (ls_codec){fold, falling, bias, gap, least, greatest}, width);
  } else {
    if (rising) run_loop(what, c, (ls_codec){fold, 1, bias, 0, 0, UINT64_MAX}, width);
    if (!rising) run_loop(what, c, (ls_codec){fold, falling, bias, 0, 0, UINT64_MAX}, width);
  }
}

LS_INLINE void convert(job what, conversion *c, const ls_codec *codec, int width) {
  if (what == PACK ? width == 8 : WORD_BITS == 64) {
    run_for_codec(what, c, codec, 8);
  } else if (width == 4) {
    run_for_codec(what, c, codec, 4);
  } else if (width == 2) {
    run_for_codec(what, c, codec, 2);
  } else {
    run_for_codec(what, c, codec, 1);
  }
}

/* Signed integers in ascending order are their own words. */
static int is_identity(const ls_codec *codec, int width) {
  return width == sizeof(word) && !codec->fold && codec->direction == 1 && codec->bias &&
         !codec->least && codec->greatest == UINT64_MAX;
}

static void encode(ls_keys keys, int64_t count, void *words) {
  if (words == keys.data && is_identity(keys.codec, keys.width)) return;
  conversion c = {.from = keys.data, .to = words, .count = count};
  convert(ENCODE, &c, keys.codec, keys.width);
}

static void decode(const ls_codec *codec, const void *words, int64_t count, void *keys, int width) {
  if (keys == words && is_identity(codec, width)) return;
  conversion c = {.from = words, .to = keys, .count = count};
  convert(DECODE, &c, codec, width);
}

static ls_code_bounds find_bounds(ls_keys keys, int64_t count) {
  conversion c = {.from = keys.data, .count = count};
  convert(FIND_BOUNDS, &c, keys.codec, keys.width);
  return c.bounds;
}

static ls_code_bounds find_inner_bounds(ls_keys keys, int64_t count, ls_code_bounds outer) {
  enum { CHUNK = 512 };
  const word low = (word)(outer.least >> (64 - WORD_BITS)),
             high = (word)(outer.greatest >> (64 - WORD_BITS));
  word codes[CHUNK], least = WORD_MAX, greatest = WORD_MIN, any = 0, all = -1;
  for (int64_t done = 0; done < count; done += CHUNK) {
    const int64_t some = (int64_t)ls_min64(CHUNK, count - done);
    encode(ls_keys_from(keys, done), some, codes);
    for (int64_t i = 0; i < some; i++) {
      const word code = codes[i], is_low = -(word)(code == low), is_high = -(word)(code == high);
      const word raised = code ^ ((code ^ high) & is_low),
                 lowered = code ^ ((code ^ low) & is_high);
      least = raised < least ? raised : least;
      greatest = lowered > greatest ? lowered : greatest;
      any |= code & ~(is_low | is_high);
      all &= code | is_low | is_high;
    }
  }
  return left_aligned(least, greatest, any, all);
}

/* Keeps the words' positions. */
static void set_prefixes(ls_keys keys, int64_t count, ls_packing packing, void *words) {
  conversion c = {.from = keys.data, .to = words, .count = count, .packing = packing};
  convert(PACK, &c, keys.codec, keys.width);
}

/* Numbers one row and doubles it, so that short rows cost no loop each. */
static void pack(ls_keys keys, ls_shape shape, int64_t first, ls_packing packing, void *words) {
  const int64_t count = shape.rows * shape.length;
  LS_ASSERT(!packing.position_bits ||
            (uint64_t)(first + shape.length - 1) >> packing.position_bits == 0);
  word *positions = words, position = (word)first;
  for (int64_t i = 0; i < shape.length; i++) positions[i] = position++;
  for (int64_t done = shape.length; done < count; done *= 2) {
    memcpy(positions + done, positions, ls_min64(done, count - done) * sizeof(word));
  }
  set_prefixes(keys, count, packing, words);
}

#endif
