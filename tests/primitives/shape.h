/* Takes apart a SHAPE of instances.c: (level, key, value, threads, items, method, stable). */
#ifndef SHAPE_H
#define SHAPE_H

#include <stdbool.h>

#include "platform.h"

#ifndef SHARDS
#define SHARDS 1
#define SHARD 0
#endif

/* As the enum `level`, for the preprocessor. */
#define LEVEL_THREAD 0
#define LEVEL_WARP 1
#define LEVEL_BLOCK 2

/* How an instance learns its keys' order: from the C type, from a named type, or by a comparator.
 */
#define ORDER_INFERRED 0
#define ORDER_NAMED 1
#define ORDER_LESS 2

#define KEY_BOOL (bool, LANESORT_BOOL, ORDER_INFERRED)
#define KEY_I8 (int8_t, LANESORT_I8, ORDER_INFERRED)
#define KEY_U8 (uint8_t, LANESORT_U8, ORDER_INFERRED)
#define KEY_I16 (int16_t, LANESORT_I16, ORDER_INFERRED)
#define KEY_U16 (uint16_t, LANESORT_U16, ORDER_INFERRED)
#define KEY_I32 (int32_t, LANESORT_I32, ORDER_INFERRED)
#define KEY_U32 (uint32_t, LANESORT_U32, ORDER_INFERRED)
#define KEY_I64 (int64_t, LANESORT_I64, ORDER_INFERRED)
#define KEY_U64 (uint64_t, LANESORT_U64, ORDER_INFERRED)
#define KEY_F32 (float, LANESORT_F32, ORDER_INFERRED)
#define KEY_F64 (double, LANESORT_F64, ORDER_INFERRED)
#define KEY_F16 (uint16_t, LANESORT_F16, ORDER_NAMED)
#define KEY_BF16 (uint16_t, LANESORT_BF16, ORDER_NAMED)
#define KEY_E4M3 (uint8_t, LANESORT_F8_E4M3FN, ORDER_NAMED)
#define KEY_E5M2 (uint8_t, LANESORT_F8_E5M2, ORDER_NAMED)
#define KEY_USER (indirect, 0, ORDER_LESS)

typedef uint8_t v1;
typedef uint16_t v2;
typedef uint32_t v4;
typedef uint64_t v8;
typedef struct v6 {
  uint16_t part[3];
} v6;
typedef struct v16 {
  uint64_t part[2];
} v16;

#define FIRST(a, b, c) a
#define SECOND(a, b, c) b
#define THIRD(a, b, c) c
#define OF_KEY(part, facts) part facts

#define PART_NAME(l, k, v, t, i, m, s) l##_##k##_##v##_##t##x##i##_##m##_##s
#define PART_LEVEL(l, k, v, t, i, m, s) LEVEL_##l
#define PART_KEY(l, k, v, t, i, m, s) OF_KEY(FIRST, KEY_##k)
#define PART_TYPE(l, k, v, t, i, m, s) OF_KEY(SECOND, KEY_##k)
#define PART_ORDER(l, k, v, t, i, m, s) OF_KEY(THIRD, KEY_##k)
#define PART_VALUE(l, k, v, t, i, m, s) v
#define PART_THREADS(l, k, v, t, i, m, s) t
#define PART_ITEMS(l, k, v, t, i, m, s) i
#define PART_METHOD(l, k, v, t, i, m, s) LANESORT_METHOD_##m
#define PART_STABLE(l, k, v, t, i, m, s) s

#define APPLY(macro, arguments) macro arguments
#define SHAPE_PART(part) APPLY(PART_##part, SHAPE)
#define OWN(name) LS_JOIN(SHAPE_PART(NAME), _, name)
#define QUOTE_AS_IS(text) #text
#define QUOTE(text) QUOTE_AS_IS(text)

#endif
