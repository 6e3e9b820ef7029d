/* The instances under test. Together they have every key type, and every block method at 32, 96,
 * 160, 256 and 1024 threads. The same file is built for the emulator, the host, NVIDIA and AMD. */
#include "shape.h"

/* (level, key, value, threads, items, method, stable) */
#define SHAPE (THREAD, F32, v4, 1, 16, AUTO, 1)
#include "instance.h"
#define SHAPE (THREAD, F32, v4, 1, 9, AUTO, 0)
#include "instance.h"
#define SHAPE (THREAD, I8, v1, 1, 1, AUTO, 1)
#include "instance.h"
#define SHAPE (THREAD, F64, v8, 1, 7, BOSE_NELSON, 1)
#include "instance.h"
#define SHAPE (THREAD, F16, v2, 1, 13, BOSE_NELSON, 1)
#include "instance.h"
#define SHAPE (THREAD, U32, v1, 1, 33, AUTO, 0)
#include "instance.h"
#define SHAPE (THREAD, USER, v6, 1, 5, AUTO, 1)
#include "instance.h"
#define SHAPE (THREAD, USER, v4, 1, 6, AUTO, 0)
#include "instance.h"

#define SHAPE (WARP, F32, v4, 32, 8, AUTO, 1)
#include "instance.h"
#define SHAPE (WARP, U32, v4, 16, 6, AUTO, 0)
#include "instance.h"
#define SHAPE (WARP, I16, v2, 2, 1, AUTO, 1)
#include "instance.h"
#define SHAPE (WARP, F64, v16, 4, 5, BITONIC, 1)
#include "instance.h"
#define SHAPE (WARP, F64, v6, 16, 3, AUTO, 1)
#include "instance.h"
#define SHAPE (WARP, BF16, v8, 8, 6, AUTO, 1)
#include "instance.h"
#define SHAPE (WARP, E4M3, v1, 16, 2, AUTO, 1)
#include "instance.h"
#define SHAPE (WARP, I32, v4, 64, 4, AUTO, 1)
#include "instance.h"
#define SHAPE (WARP, I64, v4, 16, 1, AUTO, 0)
#include "instance.h"
#define SHAPE (WARP, USER, v4, 8, 4, AUTO, 1)
#include "instance.h"

#define SHAPE (BLOCK, U32, v2, 160, 17, AUTO, 1)
#include "instance.h"
#define SHAPE (BLOCK, U32, v8, 96, 5, AUTO, 1)
#include "instance.h"
#define SHAPE (BLOCK, F64, v4, 160, 3, AUTO, 1)
#include "instance.h"
#define SHAPE (BLOCK, F16, v6, 1024, 1, AUTO, 1)
#include "instance.h"
#define SHAPE (BLOCK, I32, v4, 256, 8, AUTO, 1)
#include "instance.h"
#define SHAPE (BLOCK, F32, v4, 96, 16, AUTO, 1)
#include "instance.h"
#define SHAPE (BLOCK, BOOL, v1, 64, 2, AUTO, 1)
#include "instance.h"
#define SHAPE (BLOCK, U32, v1, 1024, 8, AUTO, 1) /* has no room for counters */
#include "instance.h"
#define SHAPE (BLOCK, F32, v4, 32, 8, AUTO, 1)
#include "instance.h"
#define SHAPE (BLOCK, USER, v4, 96, 3, AUTO, 1)
#include "instance.h"

#define SHAPE (BLOCK, U32, v4, 32, 7, RADIX, 1)
#include "instance.h"
#define SHAPE (BLOCK, F32, v4, 96, 4, RADIX, 1)
#include "instance.h"
#define SHAPE (BLOCK, I64, v2, 160, 1, RADIX, 1)
#include "instance.h"
#define SHAPE (BLOCK, E5M2, v16, 256, 3, RADIX, 1)
#include "instance.h"
#define SHAPE (BLOCK, I16, v4, 1024, 2, RADIX, 1)
#include "instance.h"

#define SHAPE (BLOCK, U8, v4, 32, 1, BITONIC, 1)
#include "instance.h"
#define SHAPE (BLOCK, F32, v4, 96, 6, BITONIC, 1)
#include "instance.h"
#define SHAPE (BLOCK, U64, v4, 160, 7, BITONIC, 1)
#include "instance.h"
#define SHAPE (BLOCK, USER, v1, 256, 2, BITONIC, 1)
#include "instance.h"
#define SHAPE (BLOCK, I32, v4, 1024, 3, BITONIC, 1)
#include "instance.h"

#define SHAPE (BLOCK, F32, v4, 32, 3, ODD_EVEN, 1)
#include "instance.h"
#define SHAPE (BLOCK, USER, v4, 96, 1, ODD_EVEN, 1)
#include "instance.h"
#define SHAPE (BLOCK, I8, v2, 160, 2, ODD_EVEN, 1)
#include "instance.h"
#define SHAPE (BLOCK, U16, v4, 256, 1, ODD_EVEN, 1)
#include "instance.h"
#define SHAPE (BLOCK, U8, v1, 1024, 1, ODD_EVEN, 1)
#include "instance.h"

#define SHAPE (BLOCK, I32, v4, 32, 4, MERGE, 1)
#include "instance.h"
#define SHAPE (BLOCK, F64, v8, 96, 6, MERGE, 1)
#include "instance.h"
#define SHAPE (BLOCK, F32, v4, 160, 5, MERGE, 1)
#include "instance.h"
#define SHAPE (BLOCK, BF16, v4, 256, 1, MERGE, 1)
#include "instance.h"
#define SHAPE (BLOCK, U32, v4, 1024, 3, MERGE, 1)
#include "instance.h"
