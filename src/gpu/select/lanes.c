/* The first items of many short rows, by a tournament on one lane a row, or on a few.
 *
 * A lane has up to LS_ITEMS neighbouring keys as codes in shared memory, and the best of each group
 * of them in registers. A turn takes the best of those, and looks again at only the winner's group.
 * Every comparison is of whole codes, so the time does not depend on the keys. Warps work alone. */
#include "gpu/common/word.h"
#include "gpu/select/tournament_params.h"

enum { GROUP = LS_ITEMS > 16 ? 8 : 4, GROUPS = LS_ITEMS / GROUP, LANE_SLOTS = LS_ITEMS + 1 };
enum { NONE = 0xffff }; /* the result of a turn after a window's last item */

#if LS_ITEMS > 32
typedef uint64_t item_set;
#else
typedef uint32_t item_set;
#endif

/* A warp's shared memory, as ls_lanes_warp_bytes counts it. */
typedef struct warp_memory {
  ls_lane_share shares[LS_LANES];
  ls_lane_outputs outputs[LS_LANES];
  ls_word slots[LS_LANES * LANE_SLOTS];
} warp_memory;

LS_DEVICE uint16_t *results_of(warp_memory *memory) { return (uint16_t *)(memory + 1); }

/* ---- Loading ---- */

/* Along rows, neighbouring lanes read neighbouring keys of one share. Across them, each lane reads
 * its own share. Narrow keys pass through registers, and need many in flight. */
LS_DEVICE void load(const ls_tournament_params *params, warp_memory *memory, int across,
                    int width) {
  enum { BATCH = 16 };
  const uint32_t lane = ls_thread() % LS_LANES;
  const int32_t stride = params->keys.stride;
  LS_ROLLED for (uint32_t first = 0; first < LS_ITEMS; first += BATCH) {
    ls_word words[BATCH];
    uint32_t slots[BATCH];
    ls_lane_share share = {0};
    LS_UNROLL for (uint32_t i = 0; i < BATCH; i++) {
      const uint32_t owner =
          across ? lane : first * LS_LANES / LS_ITEMS + i * LS_LANES / LS_ITEMS + lane / LS_ITEMS;
      const uint32_t item = across ? first + i : i * LS_LANES % LS_ITEMS + lane % LS_ITEMS;
      if (across ? !i : i * LS_LANES % LS_ITEMS == 0) share = memory->shares[owner];
      const char *at = share.keys + (int64_t)(int32_t)item * stride;
      slots[i] = owner * LANE_SLOTS + item;
      if (width == LS_WORD_BYTES) {
        ls_copy_async_if(item < share.length, &memory->slots[slots[i]], at, width);
      } else {
        words[i] = item < share.length ? (ls_word)ls_read_bits(ls_global((char *)at), width) : 0;
      }
    }
    if (width == LS_WORD_BYTES) continue;
    LS_UNROLL for (int i = 0; i < BATCH; i++) {
      memory->slots[slots[i]] = words[i] << (LS_CODE_BITS - 8 * width);
    }
  }
  ls_copy_wait();
}

/* ---- The tournament ---- */

typedef struct entrant {
  ls_word code;
  uint32_t item; /* in its lane's share */
} entrant;

/* x, kept in a register: the assembler would rather work it out anew in every turn. */
LS_DEVICE uint32_t held(uint32_t x) { return ls_shuffle_xor(x, 0); }

/* The first of the least. */
LS_DEVICE entrant best_of(const entrant *entrants, int count) {
  entrant best = entrants[0];
  LS_UNROLL for (int i = 1; i < count; i++) {
    best.item = ls_side_select(entrants[i].code < best.code, entrants[i].item, best.item);
    best.code = ls_min(entrants[i].code, best.code);
  }
  return best;
}

/* Turns a group's keys into codes. Past the share's `length` they are the last code. */
LS_DEVICE entrant enter_group(const ls_codec *codec, ls_word *slots, uint32_t first,
                              uint32_t length) {
  entrant group[GROUP];
  LS_UNROLL for (int i = 0; i < GROUP; i++) {
    group[i].code = first + i < length ? ls_encode(codec, slots[first + i]) : LS_LAST_WORD;
    group[i].item = first + i;
    slots[first + i] = group[i].code;
  }
  return best_of(group, GROUP);
}

/* Gives the winner the last code, and finds the best of its group anew. */
LS_DEVICE void retire(uint32_t winner, ls_word *slots, entrant *bests) {
  const uint32_t first = winner / GROUP * GROUP;
  slots[winner] = LS_LAST_WORD;
  entrant group[GROUP];
  LS_UNROLL for (int i = 0; i < GROUP; i++) {
    group[i].code = (slots + first)[i];
    group[i].item = i;
  }
  entrant best = best_of(group, GROUP);
  best.item += first;
  LS_UNROLL for (uint32_t i = 0; i < GROUPS; i++) {
    bests[i].code = first == i * GROUP ? best.code : bests[i].code;
    bests[i].item = ls_side_select(first == i * GROUP, best.item, bests[i].item);
  }
}

/* Whether this lane is the first of its team to offer the least code. `rivals` are the lanes of the
 * team up to this one. */
LS_DEVICE int wins_in_team(ls_word code, int offers, uint32_t team_log, uint32_t rivals) {
  ls_word least = code;
  LS_UNROLL for (uint32_t level = 0; level < 5; level++) {
    least = ls_min(least, ls_shuffle_word_xor(least, 1u << level));
    if (level + 1 == team_log) break;
  }
  return (ls_ballot_of_32(offers && code == least) & rivals) == (rivals & ~(rivals >> 1));
}

/* Leaves each row's results, as positions in its window. `length` is that of this lane's share. */
LS_DEVICE void play(const ls_tournament_params *params, warp_memory *memory, uint32_t length) {
  const uint32_t lane = ls_thread() % LS_LANES, member = lane & ((1u << params->team_log) - 1);
  ls_word *slots = memory->slots + lane * LANE_SLOTS;
  entrant bests[GROUPS];
  LS_UNROLL for (uint32_t i = 0; i < GROUPS; i++) {
    const entrant absent = {LS_LAST_WORD, i * GROUP};
    bests[i] = (i + 1) * GROUP <= length ? enter_group(&params->codec, slots, i * GROUP, LS_ITEMS)
               : i * GROUP < length      ? enter_group(&params->codec, slots, i * GROUP, length)
                                         : absent;
  }

  const uint32_t rivals = held((2u << lane) - (1u << (lane - member)));
  const uint32_t first_position = held(member * LS_ITEMS);
  slots = memory->slots + held(lane * LANE_SLOTS);
  int32_t result = (int32_t)((lane >> params->team_log) - params->first * params->result_slots);
  item_set left = ~(item_set)0;
  LS_ROLLED for (uint32_t turns = params->first + params->count; turns--;) {
    entrant best = best_of(bests, GROUPS);
    /* Keys may have the last code too. Then all that are left do, and the first of them is next. */
    int wins = 1;
    if (best.code == LS_LAST_WORD) {
      best.item = 63 - ls_leading_zeros64(left & (0 - left));
      wins = best.item < length;
    }
    if (ls_here(params->team_log)) wins = wins_in_team(best.code, wins, params->team_log, rivals);
    if (wins && result >= 0) results_of(memory)[result] = (uint16_t)(first_position + best.item);
    result += (int32_t)params->result_slots;
    if (!wins || !turns) continue;
    left ^= (item_set)1 << best.item;
    retire(best.item, slots, bests);
  }
}

/* ---- Storing ---- */

/* Codes do not keep all of a key's bits, so the keys are read again. */
LS_DEVICE void store(const ls_tournament_params *params, warp_memory *memory, uint32_t rows,
                     int width) {
  const uint32_t rows_log = ls_log(LS_LANES) - params->team_log, count = params->count;
  const ls_compact_operand *keys = &params->keys_out, *indices = &params->indices_out;
  LS_ROLLED for (uint32_t at = ls_thread() % LS_LANES; at < count << rows_log; at += LS_LANES) {
    const uint32_t row = params->writes_across ? at & ((1u << rows_log) - 1)
                                               : at * params->reciprocal / LS_RESULT_UNIT;
    const int32_t place = (int32_t)(params->writes_across ? at >> rows_log : at - row * count);
    if (row >= rows) return;
    const int32_t result = results_of(memory)[place * params->result_slots + row];
    const ls_lane_share share = memory->shares[row << params->team_log];
    const ls_lane_outputs outputs = memory->outputs[row << params->team_log];
    const char *from = share.keys + (int64_t)result * params->keys.stride;
    const int64_t index = result == NONE ? -1 : (int32_t)share.first_index + result;
    if (indices->width) {
      char *to = ls_global(outputs.indices + (int64_t)place * indices->stride);
      ls_write_bits(to, index, indices->width == 4 ? 4 : 8);
    }
    if (keys->width)
      ls_write_bits(ls_global(outputs.keys + (int64_t)place * keys->stride),
                    result == NONE ? params->padding : ls_read_bits(ls_global((char *)from), width),
                    width);
  }
}

LS_DEVICE char *output_row(const ls_compact_operand *output, ls_compact_row row) {
  return output->width ? ls_compact_at(output, row, 0) : NULL;
}

LS_KERNEL(LS_NAME, LS_THREADS, ls_tournament_params) {
  const ls_tournament_params *params = LS_PARAMS;
  const uint32_t lane = ls_thread() % LS_LANES, warp = ls_thread() / LS_LANES;
  const uint32_t first_row =
      (((uint32_t)params->first_block + ls_block()) * (ls_threads() / LS_LANES) + warp) *
      (LS_LANES >> params->team_log);
  if (first_row >= params->rows) return;
  warp_memory *memory = (warp_memory *)((char *)ls_shared() + warp * params->warp_bytes);

  /* Lanes past the last row repeat it, and store nothing. */
  const ls_compact_row row = ls_split_row(
      ls_min32(first_row + (lane >> params->team_log), params->rows - 1), params->inner_rows);
  const ls_window window = ls_tournament_window(params, row);
  const uint32_t start = (uint32_t)window.start, length = (uint32_t)window.length;
  const uint32_t before = ls_min32((lane & ((1u << params->team_log) - 1)) * LS_ITEMS, length);
  const ls_lane_share share = {ls_compact_at(&params->keys, row, start + before),
                               ls_min32(length - before, LS_ITEMS),
                               params->relative_indices ? 0 : start};
  const ls_lane_outputs outputs = {output_row(&params->keys_out, row),
                                   output_row(&params->indices_out, row)};
  memory->shares[lane] = share;
  memory->outputs[lane] = outputs;
  const uint32_t doubtful = params->lengths.width ? params->count * params->result_slots : 0;
  LS_ROLLED for (uint32_t at = lane; at < doubtful; at += LS_LANES) results_of(memory)[at] = NONE;
  ls_sync_warp();

  LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
    if (ls_has_width(params->keys.width, each) && params->reads_across)
      load(params, memory, 1, each);
    if (ls_has_width(params->keys.width, each) && !params->reads_across)
      load(params, memory, 0, each);
  }
  ls_sync_warp();
  play(params, memory, share.length);
  ls_sync_warp();
  LS_UNROLL for (int each = LS_CODE_BITS == 64 ? 8 : 1; each <= LS_WORD_BYTES; each *= 2) {
    if (ls_has_width(params->keys.width, each))
      store(params, memory, params->rows - first_row, each);
  }
}
