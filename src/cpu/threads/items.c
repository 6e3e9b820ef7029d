#include "cpu/threads/items.h"

#include "cpu/extents.h"
#include "cpu/threads/tasks.h"

enum { PARTS_A_THREAD = 4 }; /* so that a thread that starts late holds nobody up */

typedef struct sharing {
  const ls_rows *rows;
  int64_t parts;
  ls_items_task *work;
  const void *problem;
} sharing;

static void run_part(void *context, int64_t part, int worker) {
  (void)worker;
  const sharing *all = context;
  const int64_t length = all->rows->length, items = all->rows->count * length;
  const int64_t first = ls_part_start(items, all->parts, part);
  int64_t left = ls_part_start(items, all->parts, part + 1) - first;
  for (int64_t row = first / length, begin = first % length; left; row++, begin = 0) {
    const int64_t count = least(length - begin, left);
    all->work(all->problem, row, begin, begin + count);
    left -= count;
  }
}

void ls_share_items(const ls_rows *rows, int64_t worker_items, const lanesort_options *options,
                    ls_items_task *work, const void *problem) {
  const int64_t worth = rows->count * rows->length / worker_items;
  const ls_cpu_team team = {(int)clamp(worth, ls_thread_limit(options)), options};
  sharing all = {rows, team.threads == 1 ? 1 : team.threads * PARTS_A_THREAD, work, problem};
  ls_run_tasks(team, all.parts, run_part, &all);
}
