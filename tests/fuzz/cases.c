/* Turns choices into a case. The sort's are made first, and the other operations borrow them. */
#include <math.h>

#include "fuzz/call.h"

static int64_t at_least_one(int64_t count) { return count ? count : 1; }

static tensor_shape choose_shape(choices *from, int64_t most, int32_t *axis) {
  static const int32_t ranks[] = {1, 2, 1, 2, 1, 2, 2, 2, 3, 3, 3, 4, 5, 0, 9, LANESORT_MAX_RANK};
  tensor_shape shape = {.rank = CHOOSE_ITEM(from, ranks)};
  const int32_t axes = (int32_t)at_least_one(shape.rank);
  const int32_t along = choose(from, 2) ? (int32_t)choose(from, axes) : axes - 1;
  *axis = along - (int32_t)choose(from, 2) * axes;
  if (!shape.rank) return shape;
  const int64_t length = choose_size(from, most);
  int64_t room = most / at_least_one(length);
  for (int32_t i = 0; i < shape.rank; i++) {
    if (i == along) {
      shape.extents[i] = length;
    } else {
      shape.extents[i] =
          shape.rank <= 5 ? choose_size(from, room) : 1 + (room > 1 && choose(from, 2));
      room /= at_least_one(shape.extents[i]);
    }
  }
  return shape;
}

static ragged_case choose_ragged(choices *from, int64_t most) {
  static const raggedness kinds[] = {
      WHOLE_ROWS, WHOLE_ROWS, WHOLE_ROWS,    WHOLE_ROWS,         WHOLE_ROWS,   OFFSETS,
      OFFSETS,    OFFSETS,    LENGTHS_ALONE, STARTS_AND_LENGTHS, WILD_WINDOWS, WHOLE_ROWS};
  ragged_case c = {.kind = CHOOSE_ITEM(from, kinds)};
  c.relative_indices = (int)choose(from, 2);
  c.seed = choose_bytes(from, 2);
  if (c.kind != OFFSETS) return c;
  c.status = (int)choose(from, 2);
  c.in_order = (int)choose(from, 2);
  c.head = choose_size(from, 300) * choose(from, 2);
  c.tail = choose_size(from, 300) * choose(from, 2);
  const int64_t bands = 1 + choose(from, 4);
  for (band *b = c.bands; b < c.bands + bands; b++) {
    b->most = choose_size(from, most / bands);
    b->least = b->most - choose_size(from, b->most);
    b->count = choose_size(from, most / bands / at_least_one(b->most));
  }
  if (choose_rarely(from, 5) && banded_count(&c))
    c.fault = (offsets_fault)choose(from, OFFSETS_FAULTS);
  return c;
}

static layout choose_layout(choices *from, layout end) {
  const int64_t kind = choose(from, 2L * end);
  return kind < end ? (layout)kind : CONTIGUOUS;
}

static sort_case choose_sort(choices *from, int64_t most, int may_be_ragged) {
  sort_case c = {.type = CHOOSE_ITEM(from, key_types)};
  c.seed = choose_bytes(from, 4);
  c.descending = (int)choose(from, 2);
  c.nan = (lanesort_nan)choose(from, 3);
  c.algorithm = (lanesort_algorithm)(choose(from, 5) % 4 % 3);
  c.threads = (int32_t)choose(from, 6);
  c.card = (test_card)(1 + choose(from, CARDS - 1));
  c.keys = (distribution)choose(from, ALL_DISTRIBUTIONS);
  c.input_layout = choose_layout(from, LAYOUTS);
  c.output_layout = choose_layout(from, BROADCAST);
  c.outputs = (int)choose(from, 3) * KEYS_OUT;
  c.outputs |= (int)(choose(from, 4) % 3) * VALUES_OUT;
  c.outputs |= (int)(choose(from, 4) % 3) * INDICES_64;
  if (!c.outputs && !choose_rarely(from, 8)) c.outputs = KEYS_OUT;
  if (c.outputs & (VALUES_OUT | VALUES_IN_PLACE) || choose_rarely(from, 16))
    c.value_type = CHOOSE_ITEM(from, value_types);
  c.shape = choose_shape(from, most, &c.axis);
  if (may_be_ragged) c.ragged = choose_ragged(from, most);
  if (c.ragged.kind == OFFSETS) {
    c.shape = ragged_shape(&c.ragged);
    c.axis = c.axis < 0 ? -1 : 0;
  }
  if (c.ragged.kind && c.card == TINY_CARD) c.card = ANY_CARD; /* see ragged_card */
  return c;
}

static void choose_bits(choices *from, sort_case *c) {
  if (types[c->type].kind == FLOATING || !choose_rarely(from, 3)) return;
  const int32_t bits = 8 * types[c->type].width;
  c->has_bits = 1;
  c->bits.begin = (int32_t)choose(from, bits + 1);
  c->bits.end = bits - (int32_t)choose(from, bits - c->bits.begin + 1);
}

static int never_in_place(int outputs) {
  const int in_place = outputs & (KEYS_IN_PLACE | VALUES_IN_PLACE);
  return outputs - in_place + in_place / 2;
}

static select_case choose_select(choices *from, int64_t most, const sort_case *like) {
  select_case c = {.type = like->type,
                   .shape = like->shape,
                   .axis = like->axis,
                   .descending = like->descending,
                   .nan = like->nan,
                   .outputs = never_in_place(like->outputs) & ~VALUES_OUT,
                   .ragged = like->ragged,
                   .keys = like->keys,
                   .input_layout = like->input_layout,
                   .output_layout = like->output_layout,
                   .threads = like->threads,
                   .card = like->card,
                   .seed = like->seed};
  const int64_t length = shape_length(c.shape, c.axis);
  const int64_t rows =
      c.ragged.kind == OFFSETS ? banded_count(&c.ragged) : shape_rows(c.shape, c.axis);
  c.kth = choose_rarely(from, 3) && (length || c.ragged.kind);
  c.unsorted = choose_rarely(from, 3);
  c.arrangement = choose(from, 2) ? (arrangement)choose(from, ARRANGEMENTS) : AS_DRAWN;
  const int64_t greatest = c.ragged.kind ? most / at_least_one(rows) : length - c.kth;
  c.k = choose_size(from, greatest);
  if (choose_rarely(from, 5)) c.k = greatest - c.k;
  if (c.kth && c.ragged.kind && choose_rarely(from, 16)) c.k = INT64_MAX - c.k;
  return c;
}

static merge_case choose_merge(choices *from, const sort_case *like) {
  merge_case c = {.type = like->type,
                  .value_type = like->value_type,
                  .shape = like->shape,
                  .b_length = 1,
                  .axis = like->axis,
                  .outputs = never_in_place(like->outputs),
                  .descending = like->descending,
                  .nan = like->nan,
                  .keys = like->keys,
                  .a_layout = like->input_layout,
                  .output_layout = like->output_layout,
                  .threads = like->threads,
                  .card = like->card,
                  .seed = like->seed};
  c.dealing = (dealing)choose(from, DEALINGS);
  c.b_layout = choose_layout(from, LAYOUTS);
  if (!c.shape.rank) return c;
  const int64_t length = shape_length(c.shape, c.axis), part = choose_size(from, length);
  c.b_length = choose(from, 2) ? part : length - part;
  c.shape = shape_with(c.shape, c.axis, length - c.b_length);
  return c;
}

static search_case choose_search(choices *from, int64_t most, const sort_case *like) {
  static const lanesort_type sorters[] = {0, 0, LANESORT_I32, LANESORT_I64};
  search_case c = {.type = like->type,
                   .index_type = like->outputs & INDICES_32 ? LANESORT_I32 : LANESORT_I64,
                   .shape = like->shape,
                   .descending = like->descending,
                   .nan = like->nan,
                   .keys = like->keys,
                   .query_layout = like->input_layout,
                   .output_layout = like->output_layout,
                   .threads = like->threads,
                   .card = like->card,
                   .seed = like->seed};
  c.batched = (int)choose(from, 2);
  c.right = (int)choose(from, 2);
  c.sorter_type = CHOOSE_ITEM(from, sorters);
  c.spoiled = choose_rarely(from, 6);
  c.sorted_queries = choose_rarely(from, 4);
  c.table_layout = choose_layout(from, LAYOUTS);
  c.table_length = choose_size(from, most / at_least_one(c.batched ? shape_rows(c.shape, -1) : 1));
  return c;
}

static ranks_case choose_ranks(choices *from, int64_t most, const sort_case *like) {
  ranks_case c = {.type = like->type,
                  .shape = like->shape.rank ? like->shape : shape_with(like->shape, 0, 1),
                  .axis = like->axis,
                  .descending = like->descending,
                  .nan = like->nan,
                  .outputs = never_in_place(like->outputs) & ~VALUES_OUT,
                  .ragged = like->ragged,
                  .keys = like->keys,
                  .input_layout = like->input_layout,
                  .output_layout = like->output_layout,
                  .threads = like->threads,
                  .card = like->card,
                  .seed = like->seed};
  const int64_t rows =
      c.ragged.kind == OFFSETS ? banded_count(&c.ragged) : shape_rows(c.shape, c.axis);
  const int64_t room = most / at_least_one(rows);
  c.count = choose_size(from, room < 300 ? room : 300);
  c.source = (items_source)choose(from, ITEMS_SOURCES);
  c.kth = choose_rarely(from, 3);
  c.method = (lanesort_quantile_method)choose(from, LANESORT_QUANTILE_MIDPOINT + 1);
  c.skip_nan = (int)choose(from, 2);
  c.arrangement = choose(from, 2) ? (arrangement)choose(from, ARRANGEMENTS) : AS_DRAWN;
  return c;
}

static keep_case choose_keep(choices *from, const sort_case *like) {
  static const lanesort_type floats[] = {LANESORT_F32, LANESORT_BF16, LANESORT_F16, LANESORT_F64};
  static const double shares[] = {1, 0, 0.1, 0.5, 0.9, 0.9999, 2};
  static const double spreads[] = {0, 0.01, 1, 3, 30}, fills[] = {-INFINITY, 0, 5.1, NAN};
  keep_case c = {.type = CHOOSE_ITEM(from, floats),
                 .shape = like->shape.rank ? like->shape : shape_with(like->shape, 0, 1),
                 .nan = like->nan,
                 .in_place = (like->outputs & KEYS_IN_PLACE) != 0,
                 .keys = like->keys,
                 .input_layout = like->input_layout,
                 .output_layout = like->output_layout,
                 .threads = like->threads,
                 .card = like->card,
                 .seed = like->seed};
  c.k = choose_size(from, shape_length(c.shape, -1) + 2) - 1;
  c.p = CHOOSE_ITEM(from, shares);
  c.fill = CHOOSE_ITEM(from, fills);
  c.spread = CHOOSE_ITEM(from, spreads);
  c.k_by_row = choose_rarely(from, 3);
  c.p_by_row = choose_rarely(from, 3);
  c.arrangement = choose(from, 2) ? (arrangement)choose(from, ARRANGEMENTS) : AS_DRAWN;
  return c;
}

static void choose_gather(choices *from, int64_t most, const sort_case *like, tables_case *c) {
  c->type = CHOOSE_ITEM(from, value_types);
  c->shape = like->shape.rank ? like->shape : shape_with(like->shape, 0, 1);
  const int32_t axis = like->axis < 0 ? like->axis + c->shape.rank : like->axis;
  c->record_axes = (int32_t)choose(from, c->shape.rank - axis);
  c->axis = like->axis < 0 ? like->axis + c->record_axes : axis;
  int64_t others = 1;
  for (int32_t i = 0; i < c->shape.rank; i++)
    others *= i == axis ? 1 : at_least_one(c->shape.extents[i]);
  c->size = choose_size(from, most / others);
}

static tables_case choose_tables(choices *from, int64_t most, const sort_case *like) {
  tables_case c = {.call = (table_call)choose(from, TABLE_CALLS),
                   .type = like->type,
                   .descending = like->descending,
                   .nan = like->nan,
                   .algorithm = like->algorithm,
                   .keys = like->keys,
                   .input_layout = like->input_layout,
                   .output_layout = like->output_layout,
                   .threads = like->threads,
                   .card = like->card,
                   .seed = like->seed};
  const int is_matrix = c.call == UNIQUE && choose_rarely(from, 3);
  const int64_t entries = c.call == ORDER_BY ? at_least_one(choose_size(from, LANESORT_MAX_COLUMNS))
                          : is_matrix        ? choose_size(from, 40)
                                             : 1;
  const int64_t rows = choose_size(from, most / at_least_one(entries));
  c.shape = (tensor_shape){1 + is_matrix, {rows, entries}};
  c.size = c.call == ORDER_BY ? entries : choose_size(from, c.call == GROUP ? most : rows + 9);
  if (c.call == UNIQUE && choose(from, 2)) c.size = rows;
  c.omitted = choose_rarely(from, 3) ? (int)choose(from, 1 << TABLES_OUTPUTS) : 0;
  c.models = choose_size(from, rows) * choose(from, 2);
  c.one_type = (int)choose(from, 2);
  c.tail = (lanesort_tail)choose(from, 2);
  if (c.call == GROUP && types[c.type].kind == FLOATING) c.type = LANESORT_I32;
  if (c.call == GATHER) choose_gather(from, most, like, &c);
  return c;
}

any_case choose_case(choices *from, int64_t most) {
  static const operation operations[] = {SORT,   SORT,  SORT, SELECT, SELECT, MERGE,
                                         SEARCH, RANKS, KEEP, TABLES, TABLES};
  any_case c = {.operation = CHOOSE_ITEM(from, operations)};
  const sort_case like = choose_sort(from, most, c.operation <= SELECT || c.operation == RANKS);
  if (c.operation == SORT) {
    c.sort = like;
    choose_bits(from, &c.sort);
  }
  if (c.operation == SELECT) c.select = choose_select(from, most, &like);
  if (c.operation == MERGE) c.merge = choose_merge(from, &like);
  if (c.operation == SEARCH) c.search = choose_search(from, most, &like);
  if (c.operation == RANKS) c.ranks = choose_ranks(from, most, &like);
  if (c.operation == KEEP) c.keep = choose_keep(from, &like);
  if (c.operation == TABLES) c.tables = choose_tables(from, most, &like);
  return c;
}

any_case seeded_case(uint64_t seed, int64_t most) {
  uint8_t bytes[SEEDED_BYTES];
  choices from = seeded_choices(seed, bytes);
  return choose_case(&from, most);
}
