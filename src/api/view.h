/* A caller's tensor, checked and put in one form: explicit strides in bytes and a rank of at least
 * one. Views are then compared with each other and reduced to rows. */
#ifndef LS_API_VIEW_H
#define LS_API_VIEW_H

#include "api/types.h"

typedef struct ls_view {
  const char *name;              /* of the argument, for messages */
  const lanesort_tensor *tensor; /* NULL if it was left out, and then nothing below is set */
  const ls_type *type;
  int64_t count;
  int32_t rank;
  int64_t shape[LANESORT_MAX_RANK];
  int64_t strides[LANESORT_MAX_RANK]; /* 0 where the extent is 1, or the tensor empty */
} ls_view;

/* Checks all that one descriptor can get wrong by itself, its data pointer aside. */
lanesort_status ls_view_tensor(ls_view *view, const char *name, const lanesort_tensor *tensor);

lanesort_status ls_check_device(const char *name, lanesort_device device);
lanesort_status ls_check_pointer(const ls_view *view);

/* Makes a negative axis count from the first. */
lanesort_status ls_check_axis(const ls_view *view, int32_t *axis);

/* Checks that `view` has the device of `model`, and this rank and shape. */
lanesort_status ls_check_shape(const ls_view *view, const ls_view *model, int32_t rank,
                               const int64_t *shape);

/* Checks that `view` has the device and shape of `model`, but `extent` items along `axis`. */
lanesort_status ls_check_like(const ls_view *view, const ls_view *model, int32_t axis,
                              int64_t extent);

/* Checks that `view` has the device of `model` and its shape less `axis`, then gives it that axis.
 */
lanesort_status ls_check_per_row(ls_view *view, const ls_view *model, int32_t axis);

/* Describes `count` views, which agree in shape off `axis`, as rows. The first sets their length.
 */
void ls_views_to_rows(const ls_view *views, int count, int32_t axis, ls_rows *rows,
                      ls_operand *const *operands);

/* Likewise for views of one shape whose items are independent: the rows are as long as can be. */
void ls_views_to_long_rows(const ls_view *views, int count, ls_rows *rows,
                           ls_operand *const *operands);

/* A view of rank 1, or an absent one, as an operand whose rows are all that one. */
ls_operand ls_only_row(const ls_view *view);

#endif
