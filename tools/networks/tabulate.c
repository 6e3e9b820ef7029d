/* Writes lanesort/detail/network_tables.h from the networks that the search found.
 *
 *     tabulate < found.txt > network_tables.h
 *
 * A size that found.txt lacks is the cheapest pair of smaller networks followed by Batcher's
 * odd-even merge. They are tabulated whole because compilers unfold a flat loop over a table
 * quickly and reliably, and recursion not at all. */
#include <lanesort/bose_nelson.h>
#include <stdio.h>

#include "network.h"

/* The wires that hold a sorted run, from its least item on. */
typedef struct run {
  int length;
  uint8_t wire[MOST_WIRES];
} run;

static run every_other(const run *whole, int first) {
  run part = {0};
  for (int i = first; i < whole->length; i += 2) part.wire[part.length++] = whole->wire[i];
  return part;
}

/* Batcher's merge for runs of any lengths (Knuth, section 5.3.4). */
static run merge(network *net, run a, run b) {
  if (!a.length || !b.length) return a.length ? a : b;
  if (a.length == 1 && b.length == 1) {
    append(net, a.wire[0], b.wire[0]);
    return (run){2, {a.wire[0], b.wire[0]}};
  }
  const run evens = merge(net, every_other(&a, 0), every_other(&b, 0));
  const run odds = merge(net, every_other(&a, 1), every_other(&b, 1));
  run merged = {0};
  for (int i = 0; i < evens.length; i++) {
    merged.wire[merged.length++] = evens.wire[i];
    if (i >= odds.length) continue;
    merged.wire[merged.length++] = odds.wire[i];
    if (i + 1 < evens.length) append(net, odds.wire[i], evens.wire[i + 1]);
  }
  return merged;
}

static run append_sorter(network *net, const network *sorter) {
  run sorted = {sorter->wires, {0}};
  for (int i = 0; i < sorter->size; i++) {
    append(net, net->wires + sorter->at[i].low, net->wires + sorter->at[i].high);
  }
  for (int i = 0; i < sorter->wires; i++) sorted.wire[i] = (uint8_t)net->wires++;
  return sorted;
}

static void compose(network *smallest, int wires) {
  for (int left = wires / 2; left > 0; left--) {
    network net = {0};
    const run a = append_sorter(&net, &smallest[left]);
    const run b = append_sorter(&net, &smallest[wires - left]);
    merge(&net, a, b);
    untangle(&net);
    if (!smallest[wires].wires || net.size < smallest[wires].size) smallest[wires] = net;
  }
}

/* Returns whether the input was well formed. */
static int read_found(network *smallest) {
  int wires, size, low, high;
  while (scanf("%d %d", &wires, &size) == 2) {
    if (wires < 2 || wires > MOST_WIRES || size > MOST_COMPARATORS) return 0;
    smallest[wires] = (network){.wires = wires};
    while (smallest[wires].size < size) {
      if (scanf("%d:%d", &low, &high) != 2 || low < 0 || low >= high || high >= wires) return 0;
      append(&smallest[wires], low, high);
    }
  }
  return feof(stdin);
}

static void print_table(const char *name, const network *networks) {
  printf("\nLS_INLINE ls_network %s(int wires) {\n  switch (wires) {\n", name);
  for (int wires = 2; wires <= MOST_WIRES; wires++) {
    const network *net = &networks[wires];
    int column = printf("    case %d: return ls_network_of(%d, \"", wires, net->size);
    for (int i = 0; i < 2 * net->size; i++) {
      const int letter = '0' + (i % 2 ? net->at[i / 2].high : net->at[i / 2].low);
      if (i % 2 == 0 && column > 93) column = printf("\"\n      \"") - 2;
      column += printf(letter == '\\' ? "\\%c" : "%c", letter);
    }
    printf("\");\n");
  }
  printf("    default: return ls_network_of(0, \"\");\n  }\n}\n");
}

int main(void) {
  static network smallest[MOST_WIRES + 1] = {[1] = {.wires = 1}}, bose_nelson[MOST_WIRES + 1];
  if (!read_found(smallest)) {
    fprintf(stderr, "tabulate: each line must be WIRES SIZE LOW:HIGH ...\n");
    return 1;
  }
  for (int wires = 2; wires <= MOST_WIRES; wires++) {
    lanesort_comparator list[MOST_COMPARATORS];
    const size_t size = lanesort_bose_nelson(wires, list);
    for (size_t i = 0; i < size; i++) append(&bose_nelson[wires], list[i].low, list[i].high);
    if (!smallest[wires].wires) compose(smallest, wires);
  }
  printf("/* Sorting networks as network.h reads them. Written by tools/networks/tabulate.c. */\n");
  printf("/* clang-format off */\n");
  print_table("ls_smallest_network", smallest);
  print_table("ls_bose_nelson_network", bose_nelson);
  return 0;
}
