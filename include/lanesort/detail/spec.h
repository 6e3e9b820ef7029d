/* What a user's parameters become. The algorithms are written once, for keys and values seen as
 * 32-bit words; they take a spec of constants, and inlining leaves only the case that it names. */
#ifndef LANESORT_DETAIL_SPEC_H
#define LANESORT_DETAIL_SPEC_H

#include "../../lanesort.h"
#include "../options.h"
#include "code.h"

#ifdef __cplusplus
extern "C++" {
template <typename A, typename B>
struct ls_same_type {
  static constexpr bool value = false;
};
template <typename A>
struct ls_same_type<A, A> {
  static constexpr bool value = true;
};
}
#define LS_REQUIRE(condition, message) static_assert(condition, "lanesort: " message)
#define LS_SAME_TYPE(a, b) (ls_same_type<a, b>::value)
#else
#include <stdbool.h>
#define LS_REQUIRE(condition, message) _Static_assert(condition, "lanesort: " message)
#define LS_SAME_TYPE(a, b) _Generic(*(a *)0, b : 1, default : 0) /* NOLINT: types take no () */
#endif

/* LS_OWN(sort) is the user's LANESORT_NAME followed by _sort; LS_PRIVATE names are not theirs. */
#define LS_PASTE(a, b, c) a##b##c
#define LS_JOIN(a, b, c) LS_PASTE(a, b, c)
#define LS_OWN(name) LS_JOIN(LANESORT_NAME, _, name)
#define LS_PRIVATE(name) LS_JOIN(LANESORT_NAME, _ls_, name)

#define LS_MOST_ITEMS 64
#define LS_MOST_WORDS 8 /* in a key, and in a value */
#define LS_WORDS_IN(bytes) (((int)(bytes) + 3) / 4)

/* The width in bytes of a lanesort_type that can be a key, else 0. */
#define LS_TYPE_BYTES(type) ((int)((type) < 16 ? 0x1184228844221110u >> 4 * ((type)&15) & 15 : 0))

typedef int ls_less(const uint32_t *a, const uint32_t *b);

typedef struct ls_spec {
  int type; /* a lanesort_type, or 0 for keys that `less` orders */
  ls_less *less;
  int key_bytes, key_words;
  int items, threads;
  int method, stable;
  int nan; /* LS_NAN_LARGEST; or for the CUB veneer LS_NAN_TOTAL, where the zeros still tie */
} ls_spec;

/* ---- Items as words, least significant first ---- */

LS_INLINE void ls_read_item(uint32_t *words, const void *array, int i, int bytes) {
  if (!bytes) return;
  words[LS_WORDS_IN(bytes) - 1] = 0;
  LS_COPY_BYTES(words, (const char *)array + (size_t)i * (size_t)bytes, (size_t)bytes);
}

LS_INLINE void ls_write_item(void *array, int i, int bytes, const uint32_t *words) {
  if (bytes) LS_COPY_BYTES((char *)array + (size_t)i * (size_t)bytes, words, (size_t)bytes);
}

LS_INLINE void ls_copy_words(uint32_t *to, const uint32_t *from, int count) {
  LS_UNROLL for (int w = 0; w < count; w++) to[w] = from[w];
}

/* A number of one or two words. */
LS_INLINE uint64_t ls_get_number(const uint32_t *words, int count) {
  return count == 2 ? (uint64_t)words[1] << 32 | words[0] : words[0];
}

LS_INLINE void ls_set_number(uint32_t *words, int count, uint64_t number) {
  words[0] = (uint32_t)number;
  if (count == 2) words[1] = ls_upper(number);
}

/* flag ? a : b, for a flag of 0 or 1, in a form that host compilers do not turn into a branch. */
LS_INLINE uint64_t ls_choose(int flag, uint64_t a, uint64_t b) {
  return LS_ON_GPU ? (flag ? a : b) : b ^ ((a ^ b) & (0 - (uint64_t)flag));
}

/* flag ? a : b, with both read first: a choice between two addresses would force them to memory. */
LS_INLINE uint32_t ls_either(int flag, uint32_t a, uint32_t b) { return flag ? a : b; }

LS_INLINE uint64_t ls_low_bits(int count) {
  return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

#endif
