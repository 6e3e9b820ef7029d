/* Selection against sampled bounds: by a block a row, by a cluster, by marks, and for kth. The card
 * that is tuned for overflows leaves no margin and plans lists that are too short, so it reaches
 * the fall-backs.
 */
#include "select/suite.h"

typedef struct way {
  int64_t rows, length, k;
  int kth;
  test_card card;
} way;

static const way ways[] = {
    {3, 9000, 600, 0, ONE_MULTIPROCESSOR_CARD}, /* a block a row */
    {2, 9000, 4400, 0, H100_CARD},              /* with many items a thread in the sort */
    {1, 40000, 700, 0, H100_CARD},              /* a cluster */
    {2, 40000, 700, 0, CONSUMER_CARD},          /* marks */
    {3, 7000, 3000, 1, ONE_MULTIPROCESSOR_CARD},
    {4, 9000, 500, 0, OVERFLOW_CARD},   /* bounds that let too few through */
    {4, 30000, 570, 0, OVERFLOW_CARD},  /* or too many */
    {2, 15000, 570, 0, OVERFLOW_CARD},  /* both by clusters */
    {3, 30000, 570, 0, OVERFLOW_CARD},  /* and by marks */
    {2, 15000, 7000, 1, OVERFLOW_CARD}, /* kth by clusters */
    {4, 30000, 14000, 1, OVERFLOW_CARD} /* brackets that miss on either side, and fill the list */
};

static const lanesort_type widths[] = {LANESORT_F32, LANESORT_F64, LANESORT_BF16, LANESORT_I8};

static select_case way_case(lanesort_type type, const way *how) {
  select_case c = top_k_case(type, how->rows, how->length, how->k);
  c.kth = how->kth;
  c.card = how->card;
  return c;
}

static void bracket_takes_every_way_at_every_width(void) {
  for (int i = 0; i < COUNT_OF(ways); i++) {
    for (int width = 0; width < COUNT_OF(widths); width++)
      check_select(way_case(widths[width], ways + i));
  }
}

static void bracket_is_exact_on_hard_rows_of_every_type(void) {
  for (int i = 0; i < COUNT_OF(ways); i++) {
    for (int kind = 1; kind < DISTRIBUTIONS + ARRANGEMENTS - 1; kind++) {
      const int ties = kind == SPECIALS || kind == DISTRIBUTIONS + ALL_NAN - 1;
      for (int turn = 0; turn < backend.effort * (ties ? 3 : 1); turn++) {
        const lanesort_type type = ties ? widths[turn % 3] : key_types[next_seed() % KEY_TYPES];
        select_case c = any_outputs(way_case(type, ways + i));
        c.keys = kind < DISTRIBUTIONS ? (distribution)kind : NUMBERS;
        c.arrangement = kind < DISTRIBUTIONS ? AS_DRAWN : (arrangement)(kind - DISTRIBUTIONS + 1);
        check_select(c);
      }
    }
  }
}

static void bracket_takes_windows_strides_and_offsets(void) {
  for (int i = 0; i < COUNT_OF(ways); i++) {
    for (int kind = 0; kind < LAYOUTS + 3; kind++) {
      select_case c = any_outputs(way_case(widths[(i + kind) % COUNT_OF(widths)], ways + i));
      if (kind < LAYOUTS) {
        c.input_layout = (layout)kind;
        c.output_layout = (layout)((kind + i) % BROADCAST);
      } else {
        c.offset = kind - LAYOUTS + 1;
      }
      c.ragged.kind = (raggedness)((c.seed >> 40) % OFFSETS);
      c.ragged.relative_indices = c.ragged.kind && c.seed >> 50 & 1;
      check_select(c);
    }
  }
}

/* A list holds 12 candidates a thread, and the lighter sort 4. */
static void bracket_holds_where_the_list_or_the_sort_is_just_full(void) {
  for (int64_t threads = 256; threads <= 1024; threads *= 2) {
    for (int side = 0; side < 6; side++) {
      const int64_t length = 12 * threads + side % 2;
      const int64_t ks[] = {4 * threads + side % 2, 9 * threads, length};
      select_case c = top_k_case(widths[side % 3], 2, length, ks[side / 2]);
      c.card = ONE_MULTIPROCESSOR_CARD;
      check_select(c);
    }
  }
}

static void bracket_can_be_turned_off(void) {
  const way off = {2, 9000, 1500, 0, SMALL_BUCKETS_CARD};
  for (int width = 0; width < 2; width++) check_select(way_case(widths[width], &off));
}

const test select_bracket[] = {QUICK_TEST(bracket_can_be_turned_off),
                               QUICK_TEST(bracket_takes_every_way_at_every_width),
                               TEST(bracket_is_exact_on_hard_rows_of_every_type),
                               TEST(bracket_takes_windows_strides_and_offsets),
                               TEST(bracket_holds_where_the_list_or_the_sort_is_just_full),
                               {0}};
