#include "cpu/spans.h"

#include "cpu/extents.h"
#include "cpu/threads.h"

enum { PARTS_A_THREAD = 4 }; /* so that a thread that starts late holds nobody up */

typedef struct spans {
  const ls_rows *rows;
  int64_t parts;
  ls_span_work *work;
  const void *problem;
} spans;

static void run_part(void *context, int64_t part, int worker) {
  (void)worker;
  const spans *all = context;
  const int64_t length = all->rows->length, items = all->rows->count * length;
  const int64_t first = ls_part_start(items, all->parts, part);
  int64_t left = ls_part_start(items, all->parts, part + 1) - first;
  for (int64_t row = first / length, begin = first % length; left; row++, begin = 0) {
    const int64_t count = least(length - begin, left);
    all->work(all->problem, row, begin, begin + count);
    left -= count;
  }
}

void ls_run_spans(const ls_rows *rows, int64_t worker_items, const lanesort_options *options,
                  ls_span_work *work, const void *problem) {
  const int64_t worth = rows->count * rows->length / worker_items;
  const ls_team team = {(int)clamp(worth, ls_thread_limit(options)), options};
  spans all = {rows, team.threads == 1 ? 1 : team.threads * PARTS_A_THREAD, work, problem};
  ls_run_tasks(team, all.parts, run_part, &all);
}

LS_INLINE void encode(int width, int is_float, const ls_codec *codec, ls_line keys, int64_t first,
                      int64_t count, uint64_t *codes) {
  for (int64_t i = 0; i < count; i++)
    codes[i] = ls_code_at(codec, ls_line_at(keys, first + i), width, is_float);
}

void ls_encode_line(ls_key_format format, ls_codec codec, ls_line keys, int64_t first,
                    int64_t count, uint64_t *codes) {
  const int is_float = format.largest_number != 0;
  if (format.bits == 32 && is_float && keys.step == 4) { /* in a form that compilers vectorize */
    const uint32_t *dense = (const uint32_t *)keys.start;
    for (int64_t i = 0; i < count; i++)
      codes[i] = (uint64_t)ls_encode32(&codec, dense[first + i]) << 32;
    return;
  }
  switch (format.bits) {
    case 8: encode(1, is_float, &codec, keys, first, count, codes); break;
    case 16: encode(2, is_float, &codec, keys, first, count, codes); break;
    case 32: encode(4, is_float, &codec, keys, first, count, codes); break;
    default: encode(8, is_float, &codec, keys, first, count, codes);
  }
}
