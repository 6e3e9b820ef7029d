/* The shapes and types of a call's new outputs, as `Call.shape` and `Call.own_dtype` give them. */
#include <string.h>

#include "call.h"

static const lanesort_tensor *tensor_at(const ls_py_call *call, ls_py_place place) {
  return call->operands[place].array ? &call->operands[place].tensor : NULL;
}

/* The functions of shapes change the keys' shape into the output's, and return its rank or -1. */

enum { DROPS_AXIS = -1, DECLINED = -2 };

/* How many items a selection takes from each row. */
static int64_t count_picks(const ls_py_call *call, int rank, int axis, int64_t length) {
  const ls_py_request *request = &call->request;
  if (request->operation == LS_PY_TOP_K || request->operation == LS_PY_KTH) {
    const int is_ragged = tensor_at(call, LS_PY_OFFSETS) || tensor_at(call, LS_PY_LENGTHS);
    if (request->k < 0 || (!is_ragged && request->k > length)) return DECLINED;
    return request->operation == LS_PY_KTH ? DROPS_AXIS : request->k;
  }
  const lanesort_tensor *given =
      tensor_at(call, request->operation == LS_PY_QUANTILE ? LS_PY_FRACTIONS : LS_PY_RANKS);
  if (!given) return request->list ? request->count : DROPS_AXIS;
  return given->rank == 1 ? given->shape[0] : given->rank == rank ? given->shape[axis] : DECLINED;
}

static int shape_of_selection(const ls_py_call *call, int rank, int axis, int64_t *shape) {
  const lanesort_tensor *offsets = tensor_at(call, LS_PY_OFFSETS);
  const int64_t length = shape[axis];
  if (offsets) {
    if (rank != 1 || offsets->rank != 1) return -1;
    shape[0] = offsets->shape[0] - 1;
    axis = rank++;
  }
  const int64_t picks = count_picks(call, rank, axis, length);
  if (picks == DECLINED) return -1;
  shape[axis] = picks;
  if (picks != DROPS_AXIS) return rank;
  memmove(&shape[axis], &shape[axis + 1], (size_t)(rank - 1 - axis) * sizeof *shape);
  return rank - 1;
}

static int shape_of_unique(int64_t size, ls_py_place place, int rank, int64_t *shape) {
  if (size < 0) return -1;
  if (place != LS_PY_INVERSE_OUT) shape[0] = size;
  return place == LS_PY_KEYS_OUT ? rank : place != LS_PY_TOTAL_OUT;
}

static int find_shape(const ls_py_call *call, ls_py_place place, int64_t *shape) {
  const ls_py_request *request = &call->request;
  const lanesort_tensor *other = tensor_at(call, LS_PY_OTHER_KEYS),
                        *model = request->operation == LS_PY_SEARCH ? other
                                                                    : tensor_at(call, LS_PY_KEYS);
  if (!model) return -1;
  const int rank = model->rank, axis = request->axis < 0 ? request->axis + rank : request->axis;
  if (!rank && request->operation == LS_PY_SEARCH) return 0;
  if (axis < 0 || axis >= rank) return -1;
  memcpy(shape, model->shape, (size_t)rank * sizeof *shape);
  switch (request->operation) {
    case LS_PY_SORT:
    case LS_PY_SEARCH:
    case LS_PY_KEEP_TOP: return rank;
    case LS_PY_MERGE:
      if (!other || other->rank != rank) return -1;
      return __builtin_add_overflow(shape[axis], other->shape[axis], &shape[axis]) ? -1 : rank;
    case LS_PY_TOP_K:
    case LS_PY_KTH:
    case LS_PY_KTH_MANY:
    case LS_PY_QUANTILE: return shape_of_selection(call, rank, axis, shape);
    case LS_PY_UNIQUE: return shape_of_unique(request->k, place, rank, shape);
    case LS_PY_GROUP:
      if (rank != 1 || request->k < 0 || request->k > INT32_MAX) return -1;
      if (place == LS_PY_COUNTS_OUT) shape[0] = request->k + 1;
      return 1;
    case LS_PY_ORDER_BY:
    case LS_PY_GATHER: break;
  }
  return -1;
}

static int interpolates_integers(const ls_py_request *request, lanesort_type type) {
  return request->operation == LS_PY_QUANTILE && type <= LANESORT_U64 &&
         (request->method == LANESORT_QUANTILE_LINEAR ||
          request->method == LANESORT_QUANTILE_MIDPOINT);
}

int ls_py_describe_output(const ls_py_call *call, ls_py_place place, int64_t *shape,
                          lanesort_tensor *output) {
  const lanesort_tensor *like =
      tensor_at(call, place == LS_PY_VALUES_OUT ? LS_PY_VALUES : LS_PY_KEYS);
  const int rank = like ? find_shape(call, place, shape) : -1;
  if (rank < 0) return -1;
  *output = *like;
  if (call->request.operation != LS_PY_SORT)
    *output = (lanesort_tensor){NULL, like->type, rank, shape, NULL, like->device};
  if (ls_py_holds_indices(place)) {
    output->type = call->index_type;
  } else if (place == LS_PY_WEIGHTS_OUT || interpolates_integers(&call->request, like->type)) {
    output->type = LANESORT_F64;
  }
  return 0;
}
