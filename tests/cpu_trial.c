/* Builds a trial's operands, sorts them, and compares every byte around and in the outputs. */
#include "cpu_trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_segments.h"

enum { GUARD = 64, FILL = 0xA5 };

typedef struct format {
  int width, is_signed;
  uint64_t largest; /* a float's greatest bits that are no NaN */
} format;

static const format formats[] = {
    [LANESORT_I8] = {1, 1, 0},           [LANESORT_U8] = {1, 0, 0},
    [LANESORT_I16] = {2, 1, 0},          [LANESORT_U16] = {2, 0, 0},
    [LANESORT_I32] = {4, 1, 0},          [LANESORT_U32] = {4, 0, 0},
    [LANESORT_I64] = {8, 1, 0},          [LANESORT_U64] = {8, 0, 0},
    [LANESORT_F16] = {2, 1, 0x7C00},     [LANESORT_BF16] = {2, 1, 0x7F80},
    [LANESORT_F32] = {4, 1, 0x7F800000}, [LANESORT_F64] = {8, 1, 0x7FF0000000000000},
    [LANESORT_F8_E4M3FN] = {1, 1, 0x7E}, [LANESORT_F8_E5M2] = {1, 1, 0x7C},
    [LANESORT_C128] = {16, 0, 0}};

/* A tensor in a buffer of its own, and the bytes that the buffer should end with. */
typedef struct operand {
  lanesort_tensor tensor;
  int64_t strides[3], first;
  size_t width, bytes;
  unsigned char *buffer, *expected;
} operand;

typedef struct ranked {
  int group; /* NaNs are in groups other than 0 */
  uint64_t rank;
  int64_t position;
} ranked;

uint64_t next_random(uint64_t *state) { /* Steele, Lea and Flood's SplitMix64 */
  uint64_t x = *state += 0x9E3779B97F4A7C15U;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
  x = (x ^ x >> 27) * 0x94D049BB133111EBU;
  return x ^ x >> 31;
}

static uint64_t hash(uint64_t x) { return next_random(&x); }

static void require(int holds, const trial *t, const char *what) {
  if (holds) return;
  printf("FAILED: %s\nseed %" PRIu64 ", type %d, shape %" PRId64 " x %" PRId64 " x %" PRId64
         ", pattern %d, outputs %d, strided %d, threads %d, segment %" PRId64 "\n",
         what, t->seed, (int)t->type, t->outer, t->length, t->inner, (int)t->keys, t->outputs,
         t->strided, (int)t->options.threads, t->segment);
  exit(1);
}

static uint64_t make_key(const trial *t, int64_t i, uint64_t random) {
  const format f = formats[t->type];
  const int bits = 8 * f.width;
  const uint64_t sign = (uint64_t)1 << (bits - 1), base = hash(t->seed);
  const uint64_t edges[] = {0, 1, sign - 1, f.largest, f.largest + 1};
  switch (t->keys) {
    case FEW_DISTINCT: return hash(base + random % (2 + base % 16));
    case ALL_EQUAL: return base;
    case RISING: return (uint64_t)i;
    case FALLING: return (uint64_t)-i;
    case ORGAN_PIPE: return (uint64_t)(2 * i < t->length ? i : t->length - i);
    case CLOSE_WITH_OUTLIERS: return random % 97 ? base + (random >> 54) : hash(random);
    case CLUSTERS: return hash(base + random % (1 + (base >> 8) % t->length)) + (random >> 60);
    case POWERS_OF_TWO: return (uint64_t)1 << random % bits;
    case EDGE_VALUES: return edges[random % 5] | (random >> 63 ? sign : 0);
    default: return random;
  }
}

static ranked rank_key(const trial *t, uint64_t key, int64_t position) {
  const format f = formats[t->type];
  const uint64_t sign = (uint64_t)1 << (8 * f.width - 1), magnitude = key & (sign - 1);
  const int negative = (key & sign) != 0, ties = t->outputs != KEYS_OUT;
  const int down = t->options.descending;
  ranked r = {0, f.is_signed ? key ^ sign : key, position};
  if (f.largest && negative) r.rank = sign - 1 - magnitude;
  if (f.largest && t->options.nan != LANESORT_NAN_TOTAL) {
    if (ties && !magnitude) r.rank = sign;
    if (magnitude > f.largest) {
      const int last = t->options.nan == LANESORT_NAN_LAST;
      r.group = ties ? 1 : 1 + (down && last ? !negative : negative);
      if (down && !last) r.group = -r.group;
      if (ties) r.rank = 0;
    }
  }
  const lanesort_bit_range *bits = t->options.bits;
  if (bits)
    r.rank =
        bits->end > bits->begin ? r.rank << (64 - bits->end) >> (64 - bits->end + bits->begin) : 0;
  if (down) r.rank = ~r.rank;
  return r;
}

static int compare_ranked(const void *left, const void *right) {
  const ranked *a = left, *b = right;
  if (a->group != b->group) return a->group - b->group;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return a->position < b->position ? -1 : 1;
}

/* A strided operand has its axes in any order, maybe reversed or spread out. */
static void make_operand(operand *o, trial *t, const int64_t *shape, lanesort_type type,
                         uint64_t *state) {
  const uint64_t layout = t->strided && next_random(state) % 3 ? next_random(state) : 0;
  int64_t span = 1;
  o->first = 0;
  for (int i = 2; i >= 0; i--) {
    const int axis = (int)((i + layout % 3) % 3), choice = (int)(layout >> (8 + 4 * i) & 7);
    if (choice == 1) span += span / 8 + 1;
    o->strides[axis] = choice == 2 ? -span : span;
    if (choice == 2) o->first += span * (shape[axis] - 1);
    span *= shape[axis];
  }
  o->width = (size_t)formats[type].width;
  o->bytes = (size_t)span * o->width + 2UL * GUARD;
  o->buffer = malloc(o->bytes);
  o->expected = malloc(o->bytes);
  require(o->buffer && o->expected, t, "out of memory");
  memset(o->buffer, FILL, o->bytes);
  memset(o->expected, FILL, o->bytes);
  void *data = o->buffer + GUARD + o->first * o->width;
  o->tensor = (lanesort_tensor){data, type, 3, shape, o->strides, lanesort_cpu()};
}

static size_t offset_of(const operand *o, int64_t row, int64_t i) {
  const int64_t inner = o->tensor.shape[2];
  const int64_t at = row / inner * o->strides[0] + i * o->strides[1] + row % inner * o->strides[2];
  return GUARD + (size_t)(o->first + at) * o->width;
}

static void set_input(operand *o, int64_t row, int64_t i, const void *element) {
  memcpy(o->buffer + offset_of(o, row, i), element, o->width);
  memcpy(o->expected + offset_of(o, row, i), element, o->width);
}

static void expect_moved(operand *out, const operand *in, int64_t row, int64_t i, int64_t from) {
  memcpy(out->expected + offset_of(out, row, i), in->buffer + offset_of(in, row, from), in->width);
}

enum { KEYS, VALUES, SORTED_KEYS, SORTED_VALUES, INDICES, OPERANDS };

/* Leaves each item's index in its rank. */
static void sort_segments(const trial *t, segments all, int64_t row, ranked *order) {
  const int64_t first = t->options.offsets ? 0 : row,
                end = t->options.offsets ? all.count : row + 1;
  for (int64_t i = first; i < end; i++) {
    qsort(order + all.starts[i], (size_t)all.lengths[i], sizeof *order, compare_ranked);
  }
  for (int64_t i = 0; i < t->length; i++) order[i].rank = (uint64_t)order[i].position;
  for (int64_t i = first; i < end && t->options.relative_indices; i++) {
    for (int64_t j = 0; j < all.lengths[i]; j++) order[all.starts[i] + j].rank -= all.starts[i];
  }
}

static void fill_and_predict(const trial *t, operand *const *o, segments all, uint64_t *state) {
  ranked *order = malloc((size_t)t->length * sizeof *order);
  require(order != NULL, t, "out of memory");
  const uint64_t mask = UINT64_MAX >> (64 - 8 * o[KEYS]->width);
  for (int64_t row = 0; row < t->outer * t->inner; row++) {
    for (int64_t i = 0; i < t->length; i++) {
      const uint64_t value[2] = {next_random(state), ~(uint64_t)i};
      const uint64_t key = make_key(t, i, next_random(state)) & mask;
      set_input(o[KEYS], row, i, &key);
      if (o[VALUES]) set_input(o[VALUES], row, i, value);
      order[i] = rank_key(t, key, i);
    }
    int64_t whole[] = {0, t->length};
    sort_segments(t, t->segment ? all : (segments){1, whole, whole + 1}, t->segment ? row : 0,
                  order);
    for (int64_t i = 0; i < t->length; i++) {
      const int64_t from = order[i].position;
      if (o[SORTED_KEYS]) expect_moved(o[SORTED_KEYS], o[KEYS], row, i, from);
      if (o[VALUES]) expect_moved(o[SORTED_VALUES], o[VALUES], row, i, from);
      if (!o[INDICES]) continue;
      memcpy(o[INDICES]->expected + offset_of(o[INDICES], row, i), &order[i].rank,
             o[INDICES]->width);
    }
  }
  free(order);
}

static void call(const trial *t, operand *const *o, lanesort_options options) {
  const lanesort_tensor *tensors[OPERANDS] = {0};
  lanesort_tensor views[OPERANDS];
  for (int i = 0; i < OPERANDS; i++) {
    if (!o[i]) continue;
    views[i] = o[i]->tensor;
    tensors[i] = &views[i];
    if (!options.offsets) continue;
    views[i].rank = 1;
    views[i].shape++;
    if (views[i].strides) views[i].strides++;
  }
  const lanesort_status status =
      lanesort_sort_by_key(tensors[KEYS], tensors[VALUES], !options.offsets, tensors[SORTED_KEYS],
                           tensors[SORTED_VALUES], tensors[INDICES], &options);
  require(status == LANESORT_OK, t, lanesort_error_message());
}

static lanesort_workspace_size query(const trial *t, operand *const *o) {
  lanesort_workspace_size size;
  lanesort_options options = t->options;
  options.query = &size;
  call(t, o, options);
  return size;
}

/* Every bound, for this shape or a larger one with other strides, must cover this call. */
static void check_bound(const trial *t, operand *const *o, size_t bytes, uint64_t *state) {
  operand grown[OPERANDS], *pointers[OPERANDS];
  int64_t shape[] = {t->outer, t->length, t->inner};
  shape[t->segment ? 1 : next_random(state) % 3] += (int64_t)(next_random(state) % 3);
  for (int i = 0; i < OPERANDS; i++) {
    pointers[i] = o[i] ? &grown[i] : NULL;
    if (!o[i]) continue;
    grown[i].tensor = (lanesort_tensor){NULL, o[i]->tensor.type, 3, shape, NULL, lanesort_cpu()};
  }
  require(query(t, pointers).bound >= bytes, t, "the workspace's bound is too low");
}

static void sort_in_workspace(const trial *t, operand *const *o, uint64_t *state) {
  lanesort_options options = t->options;
  options.workspace_bytes = query(t, o).bytes;
  check_bound(t, o, options.workspace_bytes, state);
  unsigned char *workspace = malloc(options.workspace_bytes + GUARD);
  require(workspace != NULL, t, "out of memory");
  memset(workspace, FILL, options.workspace_bytes + GUARD);
  options.workspace = workspace;
  call(t, o, options);
  for (int i = 0; i < GUARD; i++) {
    require(workspace[options.workspace_bytes + i] == FILL, t, "the workspace was overrun");
  }
  free(workspace);
}

/* Draws the segments, and points the options at `tensors`, which describe them. */
static segments draw_segments(trial *t, int64_t *shape, lanesort_tensor *tensors, uint64_t *state) {
  if (!t->segment) return (segments){0};
  const int64_t rows = t->outer * t->inner;
  const segments all = rows == 1 ? draw_offsets(state, t->length, t->segment)
                                 : draw_windows(state, rows, t->length, t->segment);
  shape[0] = rows == 1 ? all.count + 1 : t->outer;
  shape[1] = t->inner;
  tensors[0] = (lanesort_tensor){.data = all.starts, LANESORT_I64, rows == 1 ? 1 : 2, shape};
  tensors[1] = (lanesort_tensor){.data = all.lengths, LANESORT_I64, 2, shape};
  t->options.offsets = rows == 1 ? &tensors[0] : NULL;
  t->options.starts = rows == 1 ? NULL : &tensors[0];
  t->options.lengths = rows == 1 ? NULL : &tensors[1];
  t->options.relative_indices = (int32_t)(next_random(state) % 2);
  return all;
}

void run_trial(trial t) {
  static const lanesort_type value_types[] = {LANESORT_U8, LANESORT_U16, LANESORT_U32, LANESORT_U64,
                                              LANESORT_C128};
  static const char *const names[] = {"wrong bytes in keys", "wrong bytes in values",
                                      "wrong bytes in keys_out", "wrong bytes in values_out",
                                      "wrong bytes in indices_out"};
  uint64_t state = t.seed;
  t.options.descending = (int32_t)(next_random(&state) % 2);
  t.options.nan = (lanesort_nan)(next_random(&state) % 3);
  lanesort_bit_range bits;
  bits.end = (int32_t)(next_random(&state) % (8 * formats[t.type].width + 1));
  bits.begin = (int32_t)(next_random(&state) % (bits.end + 1));
  if (!formats[t.type].largest && next_random(&state) % 3 == 0) t.options.bits = &bits;
  int64_t ragged_shape[2];
  lanesort_tensor ragged[2];
  const segments all = draw_segments(&t, ragged_shape, ragged, &state);
  const int64_t shape[] = {t.outer, t.length, t.inner};
  const lanesort_type value_type = value_types[next_random(&state) % 5];
  const lanesort_type index_type = next_random(&state) % 2 ? LANESORT_I32 : LANESORT_I64;
  const lanesort_type types[] = {t.type, value_type, t.type, value_type, index_type};
  const int wanted[] = {1, t.outputs & VALUES_OUT, t.outputs & KEYS_OUT, t.outputs & VALUES_OUT,
                        t.outputs & INDICES_OUT};
  operand storage[OPERANDS], *o[OPERANDS] = {0};
  for (int i = 0; i < OPERANDS; i++) {
    if (!wanted[i]) continue;
    const int in_place = (i == SORTED_KEYS || i == SORTED_VALUES) && next_random(&state) % 3 == 0;
    o[i] = in_place ? o[i - SORTED_KEYS] : &storage[i];
    if (!in_place) make_operand(o[i], &t, shape, types[i], &state);
  }
  fill_and_predict(&t, o, all, &state);
  sort_in_workspace(&t, o, &state);
  free(all.starts);
  for (int i = 0; i < OPERANDS; i++) {
    if (o[i] != &storage[i]) continue;
    require(memcmp(storage[i].buffer, storage[i].expected, storage[i].bytes) == 0, &t, names[i]);
    free(storage[i].buffer);
    free(storage[i].expected);
  }
}
