/* Top-k of one row a block, or a cluster. It lists the keys before a sampled bound, keeps the first
 * k of those, and sorts them. If the bound lets too few through, it reads the row again with a
 * looser one. */
#define LS_PAIRS 1
#include "gpu/bracket/cluster.h"
#include "gpu/bracket/sample.h"
#include "gpu/bracket/tail_sort.h"
#include "gpu/distribution/block_sort.h"

enum { MARK_WORDS = 4, MARK_KEYS = 32 * MARK_WORDS }; /* for a thread, at a time */

LS_DEVICE ls_quad32 read_marks(const uint32_t *marks, uint32_t first, uint32_t end) {
  ls_quad32 words = {{0}};
  if (first < end) words = *(const ls_quad32 *)(marks + first / 32);
  return words;
}

/* Lists the positions that mark.c chose, and returns their number, or 0 if they do not fit. */
LS_DEVICE uint32_t list_marks(const ls_bracket_params *params, const uint32_t *marks,
                              uint32_t end) {
  const uint32_t step = ls_threads() * MARK_KEYS;
  uint32_t count = 0, first = ls_thread() * MARK_KEYS;
  ls_quad32 next = read_marks(marks, first, end);
  LS_ROLLED for (uint32_t done = 0, turn = 0; done < end; done += step, first += step, turn ^= 1) {
    const ls_quad32 words = next;
    next = read_marks(marks, first + step, end);
    uint32_t own = 0;
    LS_UNROLL for (int i = 0; i < MARK_WORDS; i++) own += ls_count_ones(words.word[i]);
    const ls_scan sums = ls_block_scan(own, ls_shared_mailbox()->tile_scans[turn]);
    uint32_t *position = ls_listed_positions(params) + count + sums.before;
    count += sums.total;
    if (count > ls_list_room()) break;
    LS_UNROLL for (int i = 0; i < MARK_WORDS; i++) {
      LS_ROLLED for (uint32_t bits = words.word[i]; bits; bits &= bits - 1) {
        *position++ = first + 32 * i + ls_lowest_bit(bits);
      }
    }
  }
  ls_sync_block();
  return count > ls_list_room() ? 0 : count;
}

LS_DEVICE void gather_listed(const ls_bracket_params *params, const ls_key_window *window,
                             uint32_t count) {
  uint32_t positions[LS_OWN_CANDIDATES];
  ls_word keys[LS_OWN_CANDIDATES];
  const uint32_t first = ls_thread() / LS_LANES * LS_LANES * LS_OWN_CANDIDATES;
  const uint32_t own = first + ls_thread() % LS_LANES;
  if (first < count) {
    LS_EACH_CANDIDATE(i) {
      positions[i] = ls_listed_positions(params)[ls_min32(own + LS_LANES * i, count - 1)];
    }
    ls_gather_keys(params, window, positions, LS_OWN_CANDIDATES, keys);
    LS_EACH_CANDIDATE(i) ls_listed_keys()[own + LS_LANES * i] = keys[i];
  }
  ls_sync_block();
}

/* Lists at least the first `wanted` items. Returns their number, which is 0 in all blocks of a
 * cluster but the first. The others help with the first attempt only. */
LS_DEVICE uint32_t list_first(const ls_bracket_params *params, const ls_key_window *window,
                              uint32_t row, uint32_t wanted) {
  uint32_t count = 0;
  if (params->marks) {
    count = list_marks(params, params->marks + (size_t)row * params->row_mark_words, window->end);
    gather_listed(params, window, count);
  }
  /* Marks that were too many call for the same bound again, and too few for the next. All lanes
   * have the same count, but knowing it spares registers. */
  LS_ROLLED for (uint32_t attempt = count != 0; ls_any_in_warp(count < wanted); attempt++) {
    const ls_key_window slice = ls_own_slice(*window, attempt ? 1 : ls_cluster_blocks());
    ls_word samples[LS_OWN_SAMPLES];
    ls_draw_sample(params, window, ls_first_tile(&slice), samples);
    ls_bracket bracket = {{0, 0},
                          ls_sampled_bound(params, window, samples, wanted - 1, 1, attempt)};
    count = ls_collect(params, &slice, &bracket, wanted, NULL);
    if (!attempt && ls_cluster_blocks() > 1) count = ls_pool_lists(params, count, NULL);
    if (ls_cluster_block()) return 0;
  }
  return count;
}

LS_DEVICE void sort_listed(ls_block_items *block, uint32_t count) {
  ls_word items[LS_ITEMS];
  ls_set_count(block, count);
  const uint32_t first = ls_first_striped();
  LS_EACH_ITEM(i) items[i] = ls_listed_keys()[ls_min32(first + LS_LANES * i, count - 1)];
  ls_sync_block();
  ls_sort_items(block, items, 1);
}

LS_DEVICE void write_listed(const ls_bracket_params *params, const ls_key_window *window,
                            uint32_t row, uint32_t count, uint32_t wanted) {
  ls_block_items block = ls_sorting_block(&params->pass);
  if (count > wanted + params->spare) ls_keep_first(params, &count, wanted, params->spare);
  if (params->sorts) sort_listed(&block, count);
  const ls_result_row results = ls_results_of_row(params, ls_here(row));
  const ls_word *keys = params->sorts ? block.words : ls_listed_keys();
  LS_ROLLED for (uint32_t place = ls_thread(); place < wanted; place += ls_threads()) {
    const uint32_t origin = params->sorts ? ls_origin_of(&block, (int)place) : place;
    ls_put_result(params, results, (int32_t)place,
                  ls_right_align(keys[origin], ls_width_of_keys(params)),
                  window->first_index + (int32_t)ls_listed_positions(params)[origin]);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_bracket_params) {
  const ls_bracket_params *params = LS_PARAMS;
  const uint32_t row = (uint32_t)params->first_block + (ls_block() >> ls_log(ls_cluster_blocks()));
  /* The caller's operands were ready before the call's first kernel began. */
  const ls_key_window window = ls_window_of_row(params, row);
  const uint32_t wanted = ls_min32(params->count, window.end - window.begin);
  ls_grid_dependency_wait();
  const uint32_t count = wanted ? list_first(params, &window, row, wanted) : 0;
  if (ls_cluster_block()) return;
  const ls_key_window again = ls_window_of_row(params, ls_here(row)); /* to spare registers */
  if (wanted && !(LS_ITEMS == LS_LIGHT_ITEMS && params->tries_tail &&
                  ls_write_tail(params, &again, row, count, wanted)))
    write_listed(params, &again, row, count, wanted);

  LS_ROLLED for (uint32_t place = wanted + ls_thread(); place < params->count;
                 place += ls_threads()) {
    ls_put_result(params, ls_results_of_row(params, ls_here(row)), (int32_t)place, params->padding,
                  -1);
  }
}
