/* Shares outputs that are independent of each other, as those of a merge or a search are: all of
 * them are cut into even parts, wherever the rows end. */
#ifndef LS_CPU_THREADS_ITEMS_H
#define LS_CPU_THREADS_ITEMS_H

#include "problem.h"

/* Makes items [begin, end) of a row. */
typedef void ls_items_task(const void *problem, int64_t row, int64_t begin, int64_t end);

/* Covers every item of `rows` once, with a thread for each `worker_items` of them at most. */
void ls_share_items(const ls_rows *rows, int64_t worker_items, const lanesort_options *options,
                    ls_items_task *work, const void *problem);

#endif
