/* What the threads of a team find out together. A logical warp does it by shuffles, in step with
 * the others of its hardware warp; a block also uses a few words of its scratch for each warp. */
#ifndef LANESORT_DETAIL_TEAMWORK_H
#define LANESORT_DETAIL_TEAMWORK_H

#include "team.h"

/* A logical warp's vote takes in the whole hardware warp, which must stay together. */
LS_DEVICE int ls_team_any(const ls_team *team, int flag) {
  return team->is_block ? ls_sync_block_any(flag) : ls_ballot(flag) != 0;
}

/* The x of the thread whose number, modulo team->lanes, is `lane`. */
LS_DEVICE uint32_t ls_from_lane(const ls_team *team, uint32_t x, uint32_t lane) {
  if (team->lanes == LS_WARP) return ls_shuffle(x, lane);
  return ls_shuffle(x, (ls_flat_thread() & ~(team->lanes - 1)) | (lane & (team->lanes - 1)));
}

/* ---- Least numbers ---- */

LS_DEVICE uint32_t ls_least_of_lanes(const ls_team *team, uint32_t x) {
  if (team->lanes == 32) return ls_least_of_32(x);
  LS_UNROLL for (uint32_t mask = 1; mask < team->lanes; mask *= 2) {
    x = ls_min32(x, ls_shuffle_xor(x, mask));
  }
  return x;
}

LS_DEVICE uint64_t ls_least_number_of_lanes(const ls_team *team, uint64_t x, int words) {
  if (words == 1) return ls_least_of_lanes(team, (uint32_t)x);
  const uint32_t upper = ls_least_of_lanes(team, ls_upper(x));
  return (uint64_t)upper << 32 |
         ls_least_of_lanes(team, ls_upper(x) == upper ? (uint32_t)x : UINT32_MAX);
}

/* Replaces each of two numbers by the team's least. */
LS_DEVICE void ls_share_least(const ls_team *team, uint64_t *pair, int words) {
  const uint32_t lane = team->thread % 32, warps = team->size / team->lanes;
  LS_UNROLL for (int n = 0; n < 2; n++) pair[n] = ls_least_number_of_lanes(team, pair[n], words);
  if (warps == 1) return;
  ls_sync_block();
  if (lane < 2)
    ls_set_number(&team->scratch[team->thread / 32 * 4 + 2 * lane], words,
                  lane ? pair[1] : pair[0]);
  ls_sync_block();
  LS_UNROLL for (uint32_t n = 0; n < 2; n++) {
    const uint32_t *posted = &team->scratch[ls_min32(lane, warps - 1) * 4 + 2 * n];
    pair[n] = ls_least_number_of_lanes(team, ls_get_number(posted, words), words);
  }
}

/* ---- Sums ---- */

/* The sum of x over this lane and those below it. */
LS_DEVICE uint32_t ls_running_sum(const ls_team *team, uint32_t x) {
  LS_UNROLL for (uint32_t distance = 1; distance < team->lanes; distance *= 2) {
    const uint32_t below = ls_shuffle_up(x, distance);
    if (team->thread % team->lanes >= distance) x += below;
  }
  return x;
}

/* Returns the sum of the earlier threads' counts, and gives that of all. */
LS_DEVICE uint32_t ls_sum_earlier(const ls_team *team, uint32_t count, uint32_t *total) {
  const uint32_t lane = team->thread % 32, sum = ls_running_sum(team, count);
  if (team->size == team->lanes) {
    *total = ls_from_lane(team, sum, team->lanes - 1);
    return sum - count;
  }
  ls_sync_block();
  if (lane == 31) team->scratch[team->thread / 32] = sum;
  ls_sync_block();
  const uint32_t of_warp = lane < team->size / 32 ? team->scratch[lane] : 0;
  *total = ls_sum_of_32(of_warp);
  return ls_sum_of_32(lane < team->thread / 32 ? of_warp : 0) + sum - count;
}

/* ---- Neighbours ---- */

/* Gets the entries on either side of this thread's; at a block's ends, some of its own. They pass
 * between warps through the scratch, which must be free, and is again after a barrier. */
LS_DEVICE void ls_fetch_neighbours(const ls_entries *entries, const ls_team *team, uint32_t *left,
                                   uint32_t *right) {
  const uint32_t *first = ls_entry(entries, 0), *last = ls_entry(entries, entries->items - 1);
  const uint32_t lane = team->thread % team->lanes, warp = team->thread / team->lanes;
  const ls_team warps = {warp, team->size / team->lanes, 1, 1, team->scratch};
  LS_UNROLL for (int w = 0; w < entries->width; w++) {
    left[w] = ls_shuffle_up(last[w], 1);
    right[w] = ls_from_lane(team, first[w], ls_min32(lane + 1, team->lanes - 1));
  }
  if (warps.size == 1) return;
  if (lane == 0) ls_post_entry(entries, &warps, warp, 0, first);
  if (lane == 31) ls_post_entry(entries, &warps, warp, 1, last);
  ls_sync_block();
  if (lane == 0 && warp > 0) ls_fetch_entry(entries, &warps, warp - 1, 1, left);
  if (lane == 31 && warp + 1 < warps.size) ls_fetch_entry(entries, &warps, warp + 1, 0, right);
}

#endif
