/* Merge path (Green, Odeh and Birk, arXiv 1406.2628), at three levels: a search of a diagonal finds
 * where each thread's part starts, where each tile in it ends, and where each chain in a tile
 * starts. A tile's codes are merged into an order, and the outputs gathered through that.
 *
 * A step of a merge waits for the one before it, so several chains run side by side, without
 * branches. Every position is bounded by counts and never by keys, which may not be sorted. */
#include <string.h>

#include "cpu/cpu.h"
#include "cpu/extents.h"
#include "cpu/row_view.h"
#include "cpu/threads/items.h"

enum {
  TILE = 2048,
  CHAINS = 4,
  CHAINED_ITEMS = 64,    /* fewer do not repay the searches */
  WORKER_ITEMS = 1 << 16 /* the least work that is worth waking a thread for */
};

/* A run of each input of a row: of `a` and then of `b`. */
typedef struct runs {
  int64_t first[2], count[2];
} runs;

static uint64_t code_of(const ls_merge_problem *problem, ls_cpu_row keys, int64_t item) {
  return ls_code_at(&problem->codec, ls_cpu_element(keys, item), problem->a.width, 1);
}

/* How many of the first `items` of the runs' merge come from `a`. */
static int64_t share_of_a(const ls_merge_problem *problem, const ls_cpu_row *keys, runs from,
                          int64_t items) {
  int64_t low = items - least(items, from.count[1]), high = least(items, from.count[0]);
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (code_of(problem, keys[1], from.first[1] + items - middle - 1) <
        code_of(problem, keys[0], from.first[0] + middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/* ---- A tile: the codes of `a` are [0, split), and those of `b` [split, count) ---- */

static int64_t chain_start(const uint64_t *codes, int64_t split, int64_t count, int64_t items) {
  int64_t low = items - least(items, count - split), high = least(items, split);
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    const int64_t b_first = -(int64_t)(codes[split + items - middle - 1] < codes[middle]);
    high ^= (high ^ middle) & b_first;
    low ^= (low ^ (middle + 1)) & ~b_first;
  }
  return low;
}

/* Picks output `item`, when `*a` of those before it came from `a`. */
LS_INLINE void advance(const uint64_t *codes, int64_t split, int64_t item, int64_t *a,
                       uint16_t *order) {
  const int64_t b = split + item - *a;
  const int64_t takes_a = (codes[*a] <= codes[b]) & (*a < split);
  order[item] = (uint16_t)(b ^ ((b ^ *a) & -takes_a));
  *a += takes_a;
}

static void order_tile(uint64_t *codes, int64_t split, int64_t count, uint16_t *order) {
  const int64_t each = count < CHAINED_ITEMS ? 0 : count / CHAINS;
  int64_t a[CHAINS] = {0};
  codes[count] = UINT64_MAX; /* never taken, since `a` wins ties */
  for (int chain = 1; chain < CHAINS && each; chain++)
    a[chain] = chain_start(codes, split, count, chain * each);
  for (int64_t i = 0; i < each; i++) {
    for (int chain = 0; chain < CHAINS; chain++)
      advance(codes, split, chain * each + i, &a[chain], order);
  }
  for (int64_t i = CHAINS * each; i < count; i++) advance(codes, split, i, &a[CHAINS - 1], order);
}

/* ---- Outputs ---- */

/* Items [begin, begin + count) of a row's outputs, and where they come from. */
typedef struct tile {
  int64_t row, begin, count;
  runs from;
  const uint16_t *order;
} tile;

/* Both runs are first laid end to end, so that an item's place needs no choice between them. */
LS_INLINE void gather_as(size_t width, const ls_cpu_row *inputs, ls_cpu_row out, tile t,
                         char *held) {
  char *next = held;
  for (int side = 0; side < 2; side++) {
    const ls_cpu_row in = inputs[side];
    const int64_t first = t.from.first[side], count = t.from.count[side];
    if (count >= CHAINED_ITEMS && in.stride == (int64_t)width) {
      memcpy(next, ls_cpu_element(in, first), (size_t)count * width);
    } else {
      for (int64_t i = 0; i < count; i++)
        memcpy(next + i * width, ls_cpu_element(in, first + i), width);
    }
    next += count * width;
  }
  for (int64_t i = 0; i < t.count; i++)
    memcpy(ls_cpu_element(out, t.begin + i), held + t.order[i] * width, width);
}

static void gather(const ls_rows *rows, const ls_operand *a, const ls_operand *b,
                   const ls_operand *output, const tile *t, char *held) {
  if (!output->width) return;
  const ls_cpu_row inputs[] = {ls_cpu_row_of(rows, a, t->row), ls_cpu_row_of(rows, b, t->row)};
  const ls_cpu_row out = ls_cpu_row_of(rows, output, t->row);
  switch (output->width) {
    case 1: gather_as(1, inputs, out, *t, held); break;
    case 2: gather_as(2, inputs, out, *t, held); break;
    case 4: gather_as(4, inputs, out, *t, held); break;
    case 8: gather_as(8, inputs, out, *t, held); break;
    default: gather_as(16, inputs, out, *t, held);
  }
}

static void write_indices(const ls_merge_problem *problem, tile t) {
  const int width = problem->indices_out.width;
  if (!width) return;
  const ls_cpu_row out = ls_cpu_row_of(&problem->rows, &problem->indices_out, t.row);
  const int64_t split = t.from.count[0];
  const int64_t origins[] = {t.from.first[0], problem->a_length + t.from.first[1] - split};
  for (int64_t i = 0; i < t.count; i++) {
    /* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see that the chains fill the order */
    const int64_t index = origins[t.order[i] >= split] + t.order[i];
    ls_put_index(ls_cpu_element(out, t.begin + i), width, index);
  }
}

static void merge_tile(const ls_merge_problem *problem, const ls_cpu_row *keys, tile t) {
  uint64_t codes[2 * TILE]; /* afterwards the room for values of 16 bytes */
  uint16_t order[TILE];
  const int64_t split = t.from.count[0];
  for (int side = 0; side < 2; side++) {
    ls_encode_row(problem->format, problem->codec, keys[side], t.from.first[side],
                  t.from.count[side], codes + side * split);
  }
  order_tile(codes, split, t.count, order);
  t.order = order;
  const ls_rows *rows = &problem->rows;
  gather(rows, &problem->a, &problem->b, &problem->keys_out, &t, (char *)codes);
  gather(rows, &problem->a_values, &problem->b_values, &problem->values_out, &t, (char *)codes);
  write_indices(problem, t);
}

/* Takes the first `items` of the merge off the front of `rest`. */
static runs take(const ls_merge_problem *problem, const ls_cpu_row *keys, runs *rest,
                 int64_t items) {
  const int64_t from_a = share_of_a(problem, keys, *rest, items);
  const runs taken = {{rest->first[0], rest->first[1]}, {from_a, items - from_a}};
  for (int side = 0; side < 2; side++) {
    rest->first[side] += taken.count[side];
    rest->count[side] -= taken.count[side];
  }
  return taken;
}

static void merge_items(const void *merge, int64_t row, int64_t begin, int64_t end) {
  const ls_merge_problem *problem = merge;
  const ls_rows *rows = &problem->rows;
  const ls_cpu_row keys[] = {ls_cpu_row_of(rows, &problem->a, row),
                             ls_cpu_row_of(rows, &problem->b, row)};
  runs rest = {{0, 0}, {problem->a_length, rows->length - problem->a_length}};
  take(problem, keys, &rest, begin);
  for (; begin < end; begin += TILE) {
    const int64_t count = least(TILE, end - begin);
    merge_tile(problem, keys, (tile){row, begin, count, take(problem, keys, &rest, count), NULL});
  }
}

void ls_cpu_merge(const void *problem, const lanesort_options *options, void *workspace) {
  (void)workspace;
  const ls_rows *rows = &((const ls_merge_problem *)problem)->rows;
  ls_share_items(rows, WORKER_ITEMS, options, merge_items, problem);
}
