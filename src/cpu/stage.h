/* Copies between some rows of a strided operand and a dense array. */
#ifndef LS_CPU_STAGE_H
#define LS_CPU_STAGE_H

#include "cpu/threads/tasks.h"
#include "problem.h"

/* Rows `first` to `first` + `count` - 1, and the team that copies them. */
typedef struct ls_staged_rows {
  ls_cpu_team team;
  const ls_rows *rows;
  int64_t first, count;
} ls_staged_rows;

/* Strides are in bytes. */
void ls_copy_row(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t length,
                 int width);

void ls_stage_in(ls_staged_rows stage, const ls_operand *from, char *dense);
void ls_stage_out(ls_staged_rows stage, char *dense, const ls_operand *to);

#endif
