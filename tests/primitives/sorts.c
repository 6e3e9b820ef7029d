/* Puts every instance through each of its calls, and compares every byte with the oracle's. A
 * launch has several tiles, which differ in their keys, valid count and flags. */
#include <lanesort/options.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "harness/keys.h"
#include "harness/oracle.h"
#include "harness/types.h"
#include "suite.h"

enum { MOST_INSTANCES = 128, WAYS = 6 /* to run a launch that the emulator has */ };

static const instance *instances[MOST_INSTANCES];
static int instance_count;

void add_instance(const instance *added) {
  if (instance_count == MOST_INSTANCES) abort();
  instances[instance_count++] = added;
}

/* A launch's input, kept on the host, and its buffers on the device. */
typedef struct batch {
  const instance *subject;
  lanesort_type type; /* of the keys, or of a user's keys' ranks */
  int tiles, size, key_bytes;
  uint64_t *bits;
  char *keys, *values;
  int32_t *ranks;
  int *valid, *flags;
  trial on_device;
} batch;

/* ---- Order ---- */

static int is_nan(lanesort_type type, uint64_t bits) {
  return types[type].kind == FLOATING && (bits & ~sign_bit(type)) >= first_nan(type);
}

/* The bits that a range is taken from. Only the veneer, as CUB, keeps those of a NaN. */
static uint64_t radix_bits(const batch *b, uint64_t bits) {
  const lanesort_type type = b->type;
  if (types[type].kind == SIGNED) return bits ^ sign_bit(type);
  if (types[type].kind != FLOATING) return bits;
  if (is_nan(type, bits) && b->subject->level != VENEER) return all_bits(type);
  return bits > sign_bit(type) ? ~bits & all_bits(type) : bits | sign_bit(type);
}

static void find_order(const batch *b, int tile, int64_t *order) {
  const int whole = b->subject->level == VENEER ? LANESORT_BITS(0, 8 * b->key_bytes) : 0;
  const int flags = b->flags[tile] ? b->flags[tile] : whole;
  const int ranged = flags & LANESORT_BITS(0, 0), valid = b->valid[tile];
  const int alone = b->on_device.call == SORT && b->subject->method != LANESORT_METHOD_RADIX;
  ordering rule = {b->type, flags & LANESORT_DESCENDING, LANESORT_NAN_LARGEST, alone};
  uint64_t *bits = host_allocate((size_t)b->size, sizeof *bits);
  memcpy(bits, b->bits + tile * b->size, (size_t)b->size * sizeof *bits);
  for (int i = 0; ranged && i < valid; i++) {
    const int begin = flags >> 8 & 127, end = flags >> 16 & 127;
    bits[i] = begin == end ? 0 : radix_bits(b, bits[i]) << (64 - end) >> (64 - end + begin);
    rule.type = LANESORT_U64;
  }
  oracle_sort(rule, bits, valid, order);
  free(bits);
}

/* ---- Inputs ---- */

static int draw_valid(const batch *b, int turn, random_bits *random) {
  const int edges[] = {b->size, b->size - 1, 1, 0, b->size};
  if (b->subject->level != WARP && b->subject->level != BLOCK) return b->size;
  return turn % 7 < COUNT_OF(edges) ? edges[turn % 7] : (int)random_below(random, b->size + 1);
}

static int draw_flags(const batch *b, random_bits *random) {
  const int width = 8 * types[b->type].width, kind = b->subject->level;
  const int flags = (int)random_below(random, kind < BLOCK ? 2 : 4);
  const int begin = (int)random_below(random, width + 1);
  const int end = width - (int)random_below(random, width - begin + 1);
  if (kind < BLOCK || !b->subject->type) return flags;
  if (random_below(random, 4) == 0) return flags | LANESORT_BITS(begin, end);
  const int says_whole = kind == BLOCK ? random_below(random, 4) == 0 : flags != 0;
  return says_whole ? flags | LANESORT_BITS(0, width) : flags;
}

/* Gives keys the leading bits of an earlier one, which makes clusters within clusters. */
static void make_clusters(const batch *b, uint64_t *bits, random_bits *random) {
  const int width = 8 * types[b->type].width;
  const int roots = 1 + (int)random_size(random, b->size > 1 ? b->size - 1 : 1);
  const int widest = 1 + (int)random_below(random, width - 1);
  for (int i = roots; i < b->size; i++) {
    const uint64_t own = ((uint64_t)1 << random_below(random, widest + 1)) - 1;
    bits[i] = (bits[random_below(random, i)] & ~own) | (bits[i] & own);
  }
}

/* Leaves each key near its place in the result, so that the odd-even sort needs few rounds. */
static void almost_sort(const batch *b, int tile) {
  enum { REACH = 40 };
  const int valid = b->valid[tile];
  int64_t *order = host_allocate((size_t)b->size, sizeof *order);
  uint64_t *bits = b->bits + tile * b->size;
  find_order(b, tile, order);
  for (int i = 0; i < valid; i++) order[i] = (int64_t)bits[order[i]];
  for (int i = 0; i < valid; i++) {
    const int mirrored = i / REACH * REACH + REACH - 1 - i % REACH;
    bits[i] = (uint64_t)order[mirrored < valid ? mirrored : i];
  }
  free(order);
}

static void draw_tile(batch *b, int tile, int turn, random_bits *random) {
  uint64_t *bits = b->bits + tile * b->size;
  const int clustered = random_below(random, 5) == 0;
  make_keys(b->type, clustered ? RANDOM_BITS : ANY_KEYS, random, bits, b->size);
  if (clustered) make_clusters(b, bits, random);
  /* In every other tile NaNs become zeros, which must then tie with no NaN to draw attention. */
  for (int i = 0; (turn + tile) % 2 && i < b->size; i++) {
    if (is_nan(b->type, bits[i])) bits[i] &= sign_bit(b->type);
  }
  /* CUB has no valid count, so its callers fill a tile with the bits that sort first or last. */
  if (b->subject->level == VENEER && random_below(random, 3) == 0) {
    const uint64_t padding = all_bits(b->type) >> random_below(random, 2);
    for (int i = (int)random_below(random, b->size); i < b->size; i++) bits[i] = padding;
  }
  b->valid[tile] = draw_valid(b, turn * b->tiles + tile, random);
  b->flags[tile] = draw_flags(b, random);
  const int slow = b->size > 256 && turn > 0;
  if (b->subject->method == LANESORT_METHOD_ODD_EVEN && (slow || quick_mode()))
    almost_sort(b, tile);
}

static void fill(batch *b, int turn, random_bits *random) {
  const int count = b->tiles * b->size, value_bytes = b->subject->value_bytes;
  for (int tile = 0; tile < b->tiles; tile++) draw_tile(b, tile, turn, random);
  for (int i = 0; i < count; i++) {
    const indirect key = {&b->ranks[i], {i, ~i}};
    b->ranks[i] = (int32_t)b->bits[i];
    memcpy(b->keys + i * b->key_bytes, b->subject->type ? (const void *)&b->bits[i] : &key,
           (size_t)b->key_bytes);
    b->on_device.indices[i] = ~i;
  }
  for (int i = 0; i < count * value_bytes; i++) b->values[i] = (char)random_word(random);
  memcpy(b->on_device.keys, b->keys, (size_t)count * (size_t)b->key_bytes);
  memcpy(b->on_device.values, b->values, (size_t)count * (size_t)value_bytes);
}

/* ---- Answers ---- */

static int same_item(const void *got, int at, const char *input, int64_t from, int bytes) {
  return !memcmp((const char *)got + at * bytes, input + from * bytes, (size_t)bytes);
}

static int keys_tie(const batch *b, int64_t i, int64_t j) {
  const uint64_t x = b->bits[i], y = b->bits[j];
  return radix_bits(b, x) == radix_bits(b, y);
}

/* An unstable sort may give any item of a tie at position p, so long as it gives each only once. */
static void accept_other_tie(const batch *b, int first, int valid, int p, int64_t *order) {
  const trial *got = &b->on_device;
  const int paired = got->call == SORT_PAIRS || got->call == TOP_K_PAIRS;
  for (int q = p; q < valid && keys_tie(b, first + order[p], first + order[q]); q++) {
    const int64_t from = order[q];
    if (!same_item(got->keys, first + p, b->keys, first + from, b->key_bytes)) continue;
    if (paired &&
        !same_item(got->values, first + p, b->values, first + from, b->subject->value_bytes))
      continue;
    order[q] = order[p];
    order[p] = from;
    return;
  }
}

static void check_tile(const batch *b, int tile) {
  const trial *got = &b->on_device;
  const int first = tile * b->size, valid = b->valid[tile];
  const int count = got->call >= TOP_K && got->k < valid ? got->k : valid;
  const int paired = got->call == SORT_PAIRS || got->call == TOP_K_PAIRS;
  const int indexed = got->call == ARGSORT || got->call == TOP_K;
  int64_t *order = host_allocate((size_t)b->size, sizeof *order);
  find_order(b, tile, order);
  int p = 0;
  for (; p < b->size; p++) {
    if (p < count && !b->subject->stable && (paired || (!indexed && !b->subject->type)))
      accept_other_tie(b, first, valid, p, order);
    const int at = first + p, from = p < count ? first + (int)order[p] : at;
    const int index = indexed && p < count ? from - first : ~at;
    if (!same_item(got->keys, at, b->keys, from, b->key_bytes) ||
        !same_item(got->values, at, b->values, paired ? from : at, b->subject->value_bytes) ||
        (got->indices[at] != index && (indexed || b->subject->level != THREAD)))
      break;
  }
  expect(p == b->size, "tile %d, with %d valid and flags %#x, is wrong at %d", tile, valid,
         b->flags[tile], p);
  free(order);
}

/* ---- Runs ---- */

static void run_batch(batch *b, int call_number, int turn, random_bits *random) {
  const instance *subject = b->subject;
  const int threads = subject->level < BLOCK ? SMALL_TEAMS_BLOCK : subject->threads;
  b->on_device.call = call_number;
  b->on_device.k = turn == 0 ? b->size : turn == 1 ? 0 : (int)random_size(random, b->size);
  b->on_device.variation = (int)random_below(random, 2);
  describe("%s at level %d, call %d, k %d, turn %d", subject->name, subject->level, call_number,
           b->on_device.k, turn);
  fill(b, turn, random);
  device_run((trial_launch){subject->kernel, &b->on_device, b->tiles * subject->threads / threads,
                            threads, subject->shared_bytes,
                            subject->level == WARP ? subject->threads : 0, 1, turn});
  for (int tile = 0; tile < b->tiles; tile++) check_tile(b, tile);
}

static void check_instance(const instance *subject) {
  const int calls = subject->level == THREAD ? TOP_K : subject->level > BLOCK ? ARGSORT : CALLS;
  const int heavy = subject->threads * subject->items > 1000 ||
                    (subject->method == LANESORT_METHOD_ODD_EVEN && subject->threads > 96);
  random_bits random = {next_seed()};
  batch b = {.subject = subject,
             .type = subject->type ? (lanesort_type)subject->type : LANESORT_I32};
  b.tiles = subject->level < BLOCK ? 2 * SMALL_TEAMS_BLOCK / subject->threads : heavy ? 1 : 4;
  b.size = subject->threads * subject->items;
  b.key_bytes = subject->type ? types[b.type].width : (int)sizeof(indirect);
  const size_t count = (size_t)b.tiles * (size_t)b.size;
  b.bits = host_allocate(count, sizeof *b.bits);
  b.keys = host_allocate(count, (size_t)b.key_bytes);
  b.values = host_allocate(count, (size_t)subject->value_bytes);
  b.ranks = device_allocate(count * sizeof *b.ranks);
  b.on_device.keys = device_allocate(count * (size_t)b.key_bytes);
  b.on_device.values = device_allocate(count * (size_t)subject->value_bytes);
  b.on_device.indices = device_allocate(count * sizeof(int));
  b.on_device.valid = b.valid = device_allocate((size_t)b.tiles * sizeof(int));
  b.on_device.flags = b.flags = device_allocate((size_t)b.tiles * sizeof(int));

  const int turns = quick_mode() ? 3 : subject->level > BLOCK ? 8 * WAYS : heavy ? WAYS : 2 * WAYS;
  for (int turn = 0; turn < turns; turn += turn < 3 ? 1 : 2 * (int)one_case_in() - 1) {
    for (int number = 0; number < calls; number++) {
      run_batch(&b, number, quick_mode() ? 2 * turn + number : turn, &random);
    }
  }

  void *host[] = {b.bits, b.keys, b.values};
  void *device[] = {
      b.ranks, b.valid, b.flags, b.on_device.keys, b.on_device.values, b.on_device.indices};
  for (int i = 0; i < COUNT_OF(host); i++) free(host[i]);
  for (int i = 0; i < COUNT_OF(device); i++) device_free(device[i]);
}

/* A method of -1 stands for all. */
static void check_instances(level kind, int method) {
  for (int i = 0; i < instance_count; i++) {
    if (instances[i]->level == (int)kind && (method < 0 || instances[i]->method == method))
      check_instance(instances[i]);
  }
}

static void thread_sorts(void) { check_instances(THREAD, -1); }
static void warp_sorts(void) { check_instances(WARP, -1); }
static void block_default_sorts(void) { check_instances(BLOCK, LANESORT_METHOD_AUTO); }
static void block_bitonic_sorts(void) { check_instances(BLOCK, LANESORT_METHOD_BITONIC); }
static void block_odd_even_sorts(void) { check_instances(BLOCK, LANESORT_METHOD_ODD_EVEN); }
static void block_merge_sorts(void) { check_instances(BLOCK, LANESORT_METHOD_MERGE); }
static void block_radix_sorts(void) { check_instances(BLOCK, LANESORT_METHOD_RADIX); }
static void veneer_sorts(void) { check_instances(VENEER, -1); }

const test thread_tests[] = {QUICK_TEST(thread_sorts), {0}};
const test team_tests[] = {QUICK_TEST(warp_sorts),          QUICK_TEST(block_default_sorts),
                           QUICK_TEST(block_bitonic_sorts), QUICK_TEST(block_odd_even_sorts),
                           QUICK_TEST(block_merge_sorts),   QUICK_TEST(block_radix_sorts),
                           QUICK_TEST(veneer_sorts),        {0}};
