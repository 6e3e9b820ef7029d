/* What every operation does alike: checks its options and memory, finds a workspace, and hands the
 * problem to the back end of its device. */
#ifndef LS_API_CALL_H
#define LS_API_CALL_H

#include "api/view.h"
#include "gpu/driver/driver.h"

/* One operation on both back ends. `problem` is that operation's struct. `cpu_size` is NULL if
 * the CPU needs no workspace. */
typedef struct ls_operation {
  lanesort_workspace_size (*cpu_size)(const void *problem, const lanesort_options *options);
  void (*cpu_run)(const void *problem, const lanesort_options *options, void *workspace);
  lanesort_workspace_size (*gpu_size)(const void *problem, const lanesort_options *options,
                                      const ls_gpu_limits *limits);
  lanesort_status (*gpu_run)(const void *problem, const lanesort_options *options,
                             const ls_gpu *gpu, void *workspace);
} ls_operation;

typedef struct ls_call {
  const ls_operation *operation;
  const void *problem; /* NULL when there is nothing to write */
  const lanesort_options *options;
  const ls_view *views; /* the inputs, then the outputs; the first is always there */
  int inputs, outputs;
  int in_place;           /* how many outputs may be exactly the input of their number */
  const ls_view *offsets; /* among the inputs, or NULL */
} ls_call;

/* The options that only some operations take, and one that a few do not. */
enum { LS_TAKES_RAGGED = 1, LS_TAKES_BITS = 2, LS_TAKES_UNSORTED = 4, LS_HAS_NO_DIRECTION = 8 };

/* Checks the options of `operation`, as in "a sort", and puts the defaults in place of NULL. */
lanesort_status ls_check_options(const lanesort_options **options, const char *operation,
                                 int takes);

/* Checks that `keys` has an order, and that the outputs given suit it and `axis`. */
lanesort_status ls_check_types(const ls_view *keys, int32_t axis, const ls_view *keys_out,
                               const ls_view *indices_out);
lanesort_status ls_check_ordered(const ls_view *keys);
lanesort_status ls_check_index_type(const ls_view *view);
lanesort_status ls_check_same_type(const ls_view *output, const ls_view *input);

lanesort_status ls_run(const ls_call *call);

#endif
