/* Proves every tabulated network by the zero-one principle. Up to 24 wires that means all inputs. A
 * larger network must be two proven ones side by side, followed by comparators that merge every
 * pair of sorted runs of bits. */
#include <lanesort/bose_nelson.h>
#include <lanesort/detail/network.h>
#include <stdint.h>
#include <stdlib.h>

#include "suite.h"

enum { MOST_WIRES = 64, EXHAUSTIVE_WIRES = 24 };

typedef ls_network family(int wires);

static ls_network smallest(int wires) { return ls_smallest_network(wires); }
static ls_network bose_nelson(int wires) { return ls_bose_nelson_network(wires); }

/* Runs the comparators from `first` on 64 inputs at once, one in each bit. */
static int sorts_bits(ls_network network, int first, uint64_t *wire, int wires) {
  for (int i = first; i < network.size; i++) {
    uint64_t *low = &wire[ls_low_wire(network, i)], *high = &wire[ls_high_wire(network, i)];
    const uint64_t both = *low & *high;
    *high |= *low;
    *low = both;
  }
  uint64_t falls = 0;
  for (int w = 1; w < wires; w++) falls |= wire[w - 1] & ~wire[w];
  return !falls;
}

static int sorts_every_input(ls_network network, int wires) {
  uint64_t within[6] = {0}, wire[MOST_WIRES] = {0};
  for (int w = 0; w < 6; w++) {
    for (int input = 0; input < 64; input++) within[w] |= (uint64_t)(input >> w & 1) << input;
  }
  for (uint64_t base = 0; base < (uint64_t)1 << wires; base += 64) {
    for (int w = 0; w < wires; w++) wire[w] = w < 6 ? within[w] : 0 - (base >> w & 1);
    if (!sorts_bits(network, 0, wire, wires)) return 0;
  }
  return 1;
}

static int holds_at(ls_network whole, int at, ls_network part, int first_wire) {
  int same = at + part.size <= whole.size;
  for (int i = 0; same && i < part.size; i++) {
    same = ls_low_wire(whole, at + i) == first_wire + ls_low_wire(part, i) &&
           ls_high_wire(whole, at + i) == first_wire + ls_high_wire(part, i);
  }
  return same;
}

static int sorts_by_merging(family *networks, ls_network network, int wires, int left) {
  const ls_network a = networks(left), b = networks(wires - left);
  if (!holds_at(network, 0, a, 0) || !holds_at(network, a.size, b, left)) return 0;
  for (int zeros_a = 0; zeros_a <= left; zeros_a++) {
    for (int zeros_b = 0; zeros_b <= wires - left; zeros_b++) {
      uint64_t wire[MOST_WIRES] = {0};
      for (int w = 0; w < wires; w++) wire[w] = w < left ? w >= zeros_a : w - left >= zeros_b;
      if (!sorts_bits(network, a.size + b.size, wire, wires)) return 0;
    }
  }
  return 1;
}

static int is_proven(family *networks, ls_network network, int wires) {
  for (int i = 0; i < network.size; i++) {
    const int low = ls_low_wire(network, i), high = ls_high_wire(network, i);
    if (low < 0 || low >= high || high >= wires) return 0;
  }
  if (wires <= EXHAUSTIVE_WIRES) return sorts_every_input(network, wires);
  for (int left = 1; left < wires; left++) {
    if (sorts_by_merging(networks, network, wires, left)) return 1;
  }
  return 0;
}

static void every_network_sorts(void) {
  for (int wires = 1; wires <= MOST_WIRES; wires++) {
    describe("%d wires", wires);
    EXPECT(is_proven(smallest, smallest(wires), wires));
    EXPECT(is_proven(bose_nelson, bose_nelson(wires), wires));
    EXPECT(smallest(wires).size <= bose_nelson(wires).size);
  }
}

static void the_proofs_refuse_a_network_one_short(void) {
  for (int wires = 2; wires <= MOST_WIRES; wires++) {
    describe("%d wires", wires);
    const ls_network whole = smallest(wires);
    EXPECT(!is_proven(smallest, ls_network_of(whole.size - 1, whole.letters), wires));
  }
}

static void networks_have_the_best_known_sizes(void) {
  static const int sizes[] = {0, 1, 3, 5, 9, 12, 16, 19, 25, 29, 35, 39, 45, 51, 56, 60};
  for (int i = 0; i < COUNT_OF(sizes); i++) EXPECT(smallest(i + 1).size == sizes[i]);
  EXPECT(smallest(32).size == 185);
  EXPECT(bose_nelson(16).size == 65);
}

/* Beyond the tables: each rotation of a falling sequence. */
static void bose_nelson_lists_a_network_for_any_size(void) {
  enum { MOST = 131 };
  for (int wires = 0; wires <= MOST; wires++) {
    const size_t size = lanesort_bose_nelson(wires, NULL);
    lanesort_comparator *list = host_allocate(size, sizeof *list);
    describe("%d wires", wires);
    EXPECT(lanesort_bose_nelson(wires, list) == size);
    EXPECT(wires > MOST_WIRES || (int)size == bose_nelson(wires).size);
    int sorted = 1;
    for (int turn = 0; turn < wires; turn++) {
      int keys[MOST];
      for (int i = 0; i < wires; i++) keys[i] = (wires + turn - i) % wires;
      for (size_t i = 0; i < size; i++) {
        const int a = keys[list[i].low], b = keys[list[i].high];
        keys[list[i].low] = a < b ? a : b;
        keys[list[i].high] = a < b ? b : a;
      }
      for (int i = 0; i < wires; i++) sorted &= keys[i] == i;
    }
    EXPECT(sorted);
    free(list);
  }
}

const test network_tests[] = {TEST(every_network_sorts),
                              TEST(the_proofs_refuse_a_network_one_short),
                              TEST(networks_have_the_best_known_sizes),
                              TEST(bose_nelson_lists_a_network_for_any_size),
                              {0}};
