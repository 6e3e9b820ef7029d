/* The last step of a sample sort: a block gathers its bucket's piece of every run, and sorts them
 * as one more tile. Pieces lie in the order of their runs, so that is stable. The block is sized
 * for the fullest bucket that there could be, and threads that this one does not need leave. */
#include "gpu/common/scan.h"
#include "gpu/sample/params.h"
#include "gpu/tile/packed_sort.h"

LS_DEVICE ls_bucket_state *state(void) { return (ls_bucket_state *)ls_shared(); }

LS_DEVICE void find_pieces(const ls_sample_params *params) {
  const uint32_t block = (uint32_t)params->first_block + ls_block(), run = ls_thread();
  const uint32_t row = block / params->buckets, number = block % params->buckets;
  const uint32_t *cuts = ls_cuts_of(params, row, number);
  uint32_t begin = 0, end = 0;
  ls_grid_dependency_wait();
  if (run < params->runs) {
    begin = number ? cuts[run] : 0;
    end = number + 1 < params->buckets ? cuts[params->runs + run] : ls_run_length(params, run);
  }
  const ls_scan items = ls_block_scan(end - begin, state()->sums[0]);
  if (run < params->runs) {
    state()->firsts[run] = items.before;
    state()->sources[run] = (run << params->run_log) + begin;
  }
  const uint32_t first = ls_block_scan(begin, state()->sums[1]).total;
  if (!run) {
    state()->row = row;
    state()->first = first;
    state()->count = items.total;
  }
  ls_sync_block();
}

LS_DEVICE void load_pieces(const ls_sample_params *params, ls_word *slots) {
  const ls_operand *keys = &params->problem.keys;
  const char *row = ls_row_start(&params->problem.rows, keys, state()->row);
  const int width = LS_CODE_BITS == 64 ? 8 : keys->width;
  LS_ROLLED for (uint32_t run = ls_thread() / LS_LANES; run < params->runs;
                 run += ls_threads() / LS_LANES) {
    const uint32_t first = state()->firsts[run], source = state()->sources[run];
    const uint32_t end = run + 1 < params->runs ? state()->firsts[run + 1] : state()->count;
    LS_ROLLED for (uint32_t item = first + ls_thread() % LS_LANES; item < end; item += LS_LANES) {
      const char *at = row + (source + item - first) * width;
      if (width == LS_WORD_BYTES) ls_copy_async(&slots[ls_slot(item, LS_ITEMS)], at, LS_WORD_BYTES);
      if (width < LS_WORD_BYTES) slots[ls_slot(item, LS_ITEMS)] = ls_read_word(at, width);
    }
  }
  ls_copy_wait();
  ls_sync_block();
}

/* Turns origins into positions in the row. */
LS_DEVICE void find_sources(const ls_sample_params *params, uint32_t *origins) {
  uint32_t runs[LS_ITEMS] = {0};
  LS_ROLLED for (uint32_t choices = params->runs; choices > 1; choices -= choices / 2) {
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
      const uint32_t next = runs[i] + choices / 2;
      runs[i] = state()->firsts[next] <= origins[i] % LS_POSITIONS ? next : runs[i];
    }
  }
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    origins[i] = state()->sources[runs[i]] + origins[i] % LS_POSITIONS - state()->firsts[runs[i]];
  }
}

/* Item i of a thread is number i x team after its first. */
LS_DEVICE void store_items(const ls_sample_params *params, uint32_t team, const ls_operand *output,
                           int offset, int width, const ls_word *words) {
  char *to = ls_row_start(&params->problem.rows, output, state()->row) + offset +
             (state()->first + ls_thread()) * output->step;
  LS_UNROLL for (int each = 1; each <= 8; each *= 2) {
    if (each != width) continue;
    LS_UNROLL for (int i = 0; i < LS_ITEMS; i++, to += team * output->step) {
      if (ls_thread() + i * team < state()->count) ls_write_bits(to, words[i], each);
    }
  }
}

LS_DEVICE void move_payload(const ls_sample_params *params, uint32_t team, const uint32_t *sources,
                            const ls_operand *input, const ls_operand *output, int unit) {
  const char *from = ls_row_start(&params->problem.rows, input, state()->row);
  LS_ROLLED for (int offset = 0; offset < input->width; offset += unit) {
    ls_word words[LS_ITEMS] = {0};
    LS_UNROLL for (int each = 1; each <= LS_WORD_BYTES; each *= 2) {
      if (each != unit) continue;
      LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
        words[i] = (ls_word)ls_read_bits(from + (sources[i] * input->width + offset), each);
      }
    }
    store_items(params, team, output, offset, output->width > input->width ? 8 : unit, words);
  }
}

/* Keys alone of up to 32 bits need no more than the network. Each then comes from its own slot. */
LS_DEVICE void sort_codes(const ls_packed_tile *packed, ls_word *slots, uint32_t *origins) {
  const ls_codec *codec = &packed->problem->codec;
  ls_word codes[LS_ITEMS];
  ls_read_codes(packed, codes);
  ls_pad_own(packed->tile, codes, LS_LAST_WORD);
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) origins[i] = (uint32_t)codes[i];
  ls_sort_words(origins, LS_ITEMS, ls_thread(), packed->tile->team, packed->scratch);
  ls_sync_block();
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t item = ls_thread() * LS_ITEMS + i;
    slots[ls_slot(item, LS_ITEMS)] = ls_decode_bits32(codec, origins[i]);
    origins[i] = ls_origin(0, item);
  }
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_sample_params) {
  const ls_sample_params *params = LS_PARAMS;
  const ls_sort_problem *problem = &params->problem;
  uint32_t *scratch = (uint32_t *)(state() + 1), origins[LS_ITEMS];
  ls_word *slots = (ls_word *)(scratch + ls_slots(ls_threads(), LS_ITEMS));
  find_pieces(params);
  load_pieces(params, slots);

  const uint32_t position_bits = ls_log(ls_max32(state()->count, LS_WARP * LS_ITEMS) - 1) + 1;
  const uint32_t team = (1u << position_bits) / LS_ITEMS;
  if (ls_thread() >= team) return;
  const ls_tile tile = {0,
                        0,
                        1,
                        state()->count,
                        team,
                        position_bits,
                        (int)state()->count - (int)ls_thread() * LS_ITEMS};
  const ls_packed_tile packed = {&tile, problem, slots, scratch};
  if (LS_CODE_BITS == 32 && !problem->ties) {
    sort_codes(&packed, slots, origins);
  } else {
    ls_sort_packed_tile(&packed, origins);
  }
  ls_write_own(scratch, origins);
  ls_sync_block();

  ls_word keys[LS_ITEMS];
  LS_UNROLL for (int i = 0; i < LS_ITEMS; i++) {
    const uint32_t item = ls_thread() + i * team;
    origins[i] = item < state()->count ? scratch[ls_slot(item, LS_ITEMS)] : 0;
    keys[i] = ls_right_align(ls_word_from(slots, origins[i]), problem->keys.width);
  }
  store_items(params, team, &problem->keys_out, 0, problem->keys_out.width, keys);
  if (ls_keys_alone(problem)) return;
  find_sources(params, origins);
  LS_ROLLED for (int operand = LS_VALUES; operand <= LS_INDICES; operand++) {
    const int values = operand == LS_VALUES;
    move_payload(params, team, origins, values ? &problem->values : &params->indices,
                 values ? &problem->values_out : &problem->indices_out,
                 values ? params->value_unit : 4);
  }
}
