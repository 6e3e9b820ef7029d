/* Picks the best items of one row, and leaves them in order of position. */
#ifndef LS_CPU_SELECT_GROUP_MINIMA_H
#define LS_CPU_SELECT_GROUP_MINIMA_H

#include "cpu/select/kernels.h"
#include "cpu/threads/tasks.h"

/* Scratch memory, in items, for rows up to some length and a `need` up to some limit. Each count
 * only grows with those two. */
typedef struct ls_pick_room {
  int64_t encoded, words, candidates;
} ls_pick_room;

ls_pick_room ls_room_to_pick(int64_t length, int64_t need);

/* Whether such a row is narrowed to candidates first. Others use no room for them. */
int ls_has_candidates(int64_t length, int64_t need);

typedef struct ls_picker {
  const ls_kernels *kernels;
  ls_cpu_team team;
  char *encoded, *words;
  ls_items candidates;
} ls_picker;

/* Writes the first `need` items of a row's stable sort, 1 <= need <= its length; or, with
 * `last_alone`, only the last of them. */
void ls_pick(const ls_picker *picker, const ls_source *row, int64_t need, int last_alone,
             ls_items out);

#endif
