/* A comparator network on up to 64 wires, and the edits that the search and the tables share. */
#ifndef NETWORK_H
#define NETWORK_H

#include <stdint.h>

enum { MOST_WIRES = 64, MOST_COMPARATORS = 1024 };

/* Leaves the lesser item on `low`. */
typedef struct comparator {
  uint8_t low, high;
} comparator;

typedef struct network {
  int wires, size;
  comparator at[MOST_COMPARATORS];
} network;

static inline void append(network *net, int low, int high) {
  net->at[net->size++] = (comparator){(uint8_t)low, (uint8_t)high};
}

static inline uint8_t traded(uint8_t wire, comparator pair) {
  return wire == pair.low ? pair.high : wire == pair.high ? pair.low : wire;
}

/* Makes low < high everywhere, by trading the two wires from each offender on (Knuth, The Art of
 * Computer Programming, exercise 5.3.4-16). The outputs are only renamed. */
static inline void untangle(network *net) {
  for (int i = 0; i < net->size; i++) {
    const comparator pair = net->at[i];
    if (pair.low < pair.high) continue;
    for (int j = i; j < net->size; j++) {
      net->at[j] = (comparator){traded(net->at[j].low, pair), traded(net->at[j].high, pair)};
    }
  }
}

#endif
