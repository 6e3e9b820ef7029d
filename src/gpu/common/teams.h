/* Shares rows of items among a grid of any size. A team of threads takes a piece of a row at a
 * time, LS_ITEMS items a thread, so few long rows fill the device as many short ones do. */
#ifndef LS_GPU_COMMON_TEAMS_H
#define LS_GPU_COMMON_TEAMS_H

#include "gpu/common/word.h"

/* This thread's items of a piece are at position, position + team, and so on. */
typedef struct ls_piece {
  int64_t row, position;
  int64_t row_room, row_step, position_step;
} ls_piece;

LS_DEVICE ls_piece ls_first_piece(int64_t length, uint32_t team_log) {
  const int64_t size = (int64_t)LS_ITEMS << team_log, per_row = (length + size - 1) / size;
  const int64_t teams = (int64_t)ls_blocks() * (ls_threads() >> team_log);
  const int64_t own = ((int64_t)ls_block() * ls_threads() + ls_thread()) >> team_log;
  const ls_piece piece = {own / per_row,
                          own % per_row * size + (ls_thread() & ((1u << team_log) - 1)),
                          per_row * size, teams / per_row, teams % per_row * size};
  return piece;
}

LS_DEVICE void ls_next_piece(ls_piece *piece) {
  piece->row += piece->row_step;
  piece->position += piece->position_step;
  if (piece->position < piece->row_room) return;
  piece->position -= piece->row_room;
  piece->row++;
}

#endif
