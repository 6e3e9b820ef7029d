/* A piecewise-linear map from a code to its bucket, fitted to a segment's sample. It costs one
 * look-up a key, where a tree of splitters costs one a level, and it needs no sorted sample. It
 * cannot split ties or follow tight clusters, so it is used only if it balances the sample. */
#ifndef LS_GPU_SAMPLE_MODEL_H
#define LS_GPU_SAMPLE_MODEL_H

#include "gpu/common/word.h"
#include "gpu/sample/params.h"

/* Its cell is in the leading bits. */
LS_DEVICE uint32_t ls_model_point(const ls_model *model, ls_word code) {
  const ls_word least = (ls_word)model->least;
  const ls_word distance = ls_min(ls_max(code, least) - least, (ls_word)model->width);
  const uint32_t lifted = (uint32_t)(distance << model->shift >> (LS_CODE_BITS - 32));
  return lifted + ls_multiply_high(lifted, model->scale);
}

LS_DEVICE uint32_t ls_modelled_bucket(const uint32_t *cells, uint32_t cell_bits, uint32_t point) {
  const uint32_t cell = cells[point >> (32 - cell_bits)];
  return ((cell >> 16) + ls_multiply_high(point << cell_bits, cell & 0xffff)) / LS_BUCKET_STEPS;
}

#endif
