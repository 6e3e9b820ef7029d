/* Searches for a small sorting network, and prints it as a line of found.txt.
 *
 *     search WIRES SIZE [SEED [SECONDS]]
 *
 * By the zero-one principle a network need only sort vectors of bits. A fixed prefix, the first
 * layers of a hypercube as in Green's network, leaves few distinct vectors. The rest is found by a
 * random walk: mutate it, drop the comparators that no longer swap anything, add random useful ones
 * until all is sorted, and keep the result unless it grew. Every other walk keeps the network
 * mirror-symmetric, which halves the space. The outline follows Bert Dobbelaere's SorterHunter. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "network.h"

enum { SEARCH_WIRES = 16, MOST_WORDS = 32, PATIENCE = 100000, UPHILL_ODDS = 300 };

/* Bit v of a wire's words is that wire's bit in vector v. */
typedef struct vectors {
  uint64_t wire[SEARCH_WIRES][MOST_WORDS];
} vectors;

typedef struct walk {
  int wires, words, symmetric;
  network prefix;
  vectors start; /* what the prefix leaves */
} walk;

static uint64_t random_state;

/* Steele, Lea and Flood's SplitMix64. */
static int random_below(int bound) {
  uint64_t x = random_state += 0x9E3779B97F4A7C15u;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9u;
  x = (x ^ x >> 27) * 0x94D049BB133111EBu;
  return (int)((x >> 32) * (uint64_t)bound >> 32);
}

static comparator between(int a, int b) {
  return (comparator){(uint8_t)(a < b ? a : b), (uint8_t)(a < b ? b : a)};
}

static comparator random_comparator(int wires) {
  const int a = random_below(wires);
  return between(a, (a + 1 + random_below(wires - 1)) % wires);
}

static comparator mirrored(comparator pair, int wires) {
  return between(wires - 1 - pair.low, wires - 1 - pair.high);
}

/* ---- The prefix ---- */

/* Two to four layers of a 16-wire hypercube, on a window of its wires. */
static void choose_prefix(walk *self) {
  const int spare = SEARCH_WIRES - self->wires, layers = 2 + random_below(3);
  const int first = self->symmetric ? spare / 2 : random_below(spare + 1);
  self->prefix.size = 0;
  for (int bit = 1; bit < 1 << layers; bit *= 2) {
    for (int low = first; low + bit < first + self->wires; low++) {
      if (!(low & bit)) append(&self->prefix, low - first, low + bit - first);
    }
  }
}

/* Returns whether the prefix's distinct outputs fit. */
static int collect_vectors(walk *self) {
  static uint8_t seen[1 << SEARCH_WIRES];
  int count = 0;
  memset(seen, 0, sizeof seen);
  memset(&self->start, 0, sizeof self->start);
  for (uint32_t input = 0; input < 1u << self->wires; input++) {
    uint32_t bits = input;
    for (int i = 0; i < self->prefix.size; i++) {
      const uint32_t low = 1u << self->prefix.at[i].low, high = 1u << self->prefix.at[i].high;
      if (bits & low && !(bits & high)) bits ^= low | high;
    }
    if (seen[bits]) continue;
    if (count == 64 * MOST_WORDS) return 0;
    seen[bits] = 1;
    for (int w = 0; w < self->wires; w++) {
      self->start.wire[w][count / 64] |= (uint64_t)(bits >> w & 1) << count % 64;
    }
    count++;
  }
  self->words = (count + 63) / 64;
  return 1;
}

/* ---- One step ---- */

/* Returns whether the comparator swapped anything. */
static int apply(const walk *self, vectors *state, comparator pair) {
  uint64_t *restrict low = state->wire[pair.low], *restrict high = state->wire[pair.high], any = 0;
  for (int i = 0; i < self->words; i++) {
    const uint64_t swapped = low[i] & ~high[i];
    low[i] ^= swapped;
    high[i] ^= swapped;
    any |= swapped;
  }
  return any != 0;
}

/* Adds a comparator to `rest` if it is useful; `whole` gets its mirror image too. */
static void offer(const walk *self, vectors *state, comparator pair, network *rest,
                  network *whole) {
  const comparator twin = mirrored(pair, self->wires);
  const int before = whole->size;
  if (apply(self, state, pair)) append(whole, pair.low, pair.high);
  if (self->symmetric && apply(self, state, twin)) append(whole, twin.low, twin.high);
  if (whole->size > before) append(rest, pair.low, pair.high);
}

static int is_sorted(const walk *self, const vectors *state) {
  for (int w = 1; w < self->wires; w++) {
    for (int i = 0; i < self->words; i++) {
      if (state->wire[w - 1][i] & ~state->wire[w][i]) return 0;
    }
  }
  return 1;
}

static void copy(network *to, const network *from) {
  to->size = from->size;
  memcpy(to->at, from->at, (size_t)from->size * sizeof *from->at);
}

/* Makes a sorter from `draft`. Returns 0 as soon as it has more than `limit` comparators. */
static int complete(const walk *self, const network *draft, int limit, network *rest,
                    network *whole) {
  vectors state;
  for (int w = 0; w < self->wires; w++) {
    memcpy(state.wire[w], self->start.wire[w], (size_t)self->words * sizeof(uint64_t));
  }
  rest->size = 0;
  copy(whole, &self->prefix);
  for (int i = 0; i < draft->size; i++) offer(self, &state, draft->at[i], rest, whole);
  while (!is_sorted(self, &state)) {
    const int before = whole->size;
    if (before >= limit) return 0;
    while (whole->size == before) offer(self, &state, random_comparator(self->wires), rest, whole);
  }
  return whole->size <= limit;
}

static void take_out(network *net, int i) {
  memmove(&net->at[i], &net->at[i + 1], (size_t)(--net->size - i) * sizeof *net->at);
}

static void put_in(network *net, int i, comparator pair) {
  memmove(&net->at[i + 1], &net->at[i], (size_t)(net->size++ - i) * sizeof *net->at);
  net->at[i] = pair;
}

static void mutate(network *net, int wires) {
  if (net->size < 2) return;
  const int i = random_below(net->size), j = random_below(net->size);
  const comparator pair = net->at[i];
  switch (random_below(5)) {
    case 0: take_out(net, i); break;
    case 1: put_in(net, i, random_comparator(wires)); break;
    case 2: net->at[i] = random_comparator(wires); break;
    case 3:
      take_out(net, i);
      put_in(net, j, pair);
      break;
    default: { /* cross two wires from here on */
      const comparator cross = between(random_below(2) ? pair.low : pair.high, random_below(wires));
      for (int k = i; k < net->size; k++) {
        net->at[k] = (comparator){traded(net->at[k].low, cross), traded(net->at[k].high, cross)};
      }
      untangle(net);
    }
  }
}

/* ---- The search ---- */

/* Walks until it reaches `goal` or stops improving, and lowers `best` if it can. */
static void run_walk(const walk *self, int goal, network *best) {
  static network current, draft, rest, whole;
  int size = MOST_COMPARATORS - 2, least = size;
  current.size = 0;
  for (int idle = 0; idle < PATIENCE && best->size > goal; idle++) {
    copy(&draft, &current);
    for (int changes = 1 + random_below(2); changes; changes--) mutate(&draft, self->wires);
    const int slack = size <= least + 1 && !random_below(UPHILL_ODDS) ? 2 : 0;
    if (!complete(self, &draft, size + slack, &rest, &whole)) continue;
    copy(&current, &rest);
    size = whole.size;
    if (size < least) idle = 0, least = size;
    if (size < best->size) copy(best, &whole);
  }
}

int main(int count, char **arguments) {
  static walk self;
  static network best = {.size = MOST_COMPARATORS};
  self.wires = count > 2 ? atoi(arguments[1]) : 0;
  if (self.wires < 2 || self.wires > SEARCH_WIRES) {
    fprintf(stderr, "usage: search WIRES SIZE [SEED [SECONDS]], with 2 to 16 wires\n");
    return 2;
  }
  const int goal = atoi(arguments[2]);
  const double seconds = count > 4 ? atof(arguments[4]) : 60;
  random_state = count > 3 ? strtoull(arguments[3], NULL, 10) : 1;
  do {
    self.symmetric = self.wires % 2 == 0 && !self.symmetric;
    do choose_prefix(&self);
    while (!collect_vectors(&self));
    run_walk(&self, goal, &best);
  } while (best.size > goal && (double)clock() < seconds * CLOCKS_PER_SEC);

  printf("%d %d", self.wires, best.size);
  for (int i = 0; i < best.size; i++) printf(" %d:%d", best.at[i].low, best.at[i].high);
  printf("\n");
  return best.size > goal;
}
