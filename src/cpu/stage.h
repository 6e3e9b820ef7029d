/* Copies between a batch's rows of a strided operand and a dense array. */
#ifndef LS_CPU_STAGE_H
#define LS_CPU_STAGE_H

#include "cpu/batch.h"

/* Steps are in bytes. */
void ls_copy_row(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t length,
                 int width);

void ls_stage_in(const ls_batch *batch, const ls_operand *from, char *dense);
void ls_stage_out(const ls_batch *batch, char *dense, const ls_operand *to);

#endif
