/* The constants that thread.h, warp.h and block.h take. Their values are fixed for good. */
#ifndef LANESORT_OPTIONS_H
#define LANESORT_OPTIONS_H

/* For LANESORT_METHOD. */
#define LANESORT_METHOD_AUTO 0
#define LANESORT_METHOD_BOSE_NELSON 1 /* thread.h */
#define LANESORT_METHOD_BITONIC 2     /* warp.h and block.h */
#define LANESORT_METHOD_ODD_EVEN 3    /* block.h, as are the rest */
#define LANESORT_METHOD_MERGE 4
#define LANESORT_METHOD_RADIX 5

/* Directions. */
#define LANESORT_ASCENDING 0
#define LANESORT_DESCENDING 1

/* Arrangements: item i of thread t has position t * items + i, or i * threads + t. */
#define LANESORT_BLOCKED 0
#define LANESORT_STRIPED 2

/* Compares only bits [begin, end) of each key, with 0 <= begin <= end <= the key's width. A block
 * sort's flags are the | of a direction, the result's arrangement and, if wanted, this. */
#define LANESORT_BITS(begin, end) (4 | (127 & (begin)) << 8 | (127 & (end)) << 16)

#endif
