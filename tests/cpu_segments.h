/* Random segments for the trials: offsets into one row, or a window of each. */
#ifndef CPU_SEGMENTS_H
#define CPU_SEGMENTS_H

#include <stdint.h>

typedef struct segments {
  int64_t count;
  int64_t *starts, *lengths; /* one allocation; as offsets, `starts` has one entry more */
} segments;

/* The lengths are about `mean`: equal, even from zero up, or with a heavy tail. Offsets may leave
 * out both ends of the row. */
segments draw_offsets(uint64_t *state, int64_t length, int64_t mean);
segments draw_windows(uint64_t *state, int64_t rows, int64_t length, int64_t mean);

#endif
