/* Sorting networks on up to 64 wires, as tables that fold away in an unrolled loop. A comparator is
 * two letters, counted from '0'; it leaves the lesser item on its first wire, which is the lower.
 */
#ifndef LANESORT_DETAIL_NETWORK_H
#define LANESORT_DETAIL_NETWORK_H

#include "inline.h"

typedef struct ls_network {
  int size;
  const char *letters;
} ls_network;

LS_INLINE ls_network ls_network_of(int size, const char *letters) {
  const ls_network network = {size, letters};
  return network;
}

LS_INLINE int ls_low_wire(ls_network network, int i) { return network.letters[i + i] - '0'; }
LS_INLINE int ls_high_wire(ls_network network, int i) { return network.letters[i + i + 1] - '0'; }

/* ls_smallest_network(wires) and ls_bose_nelson_network(wires) */
#include "network_tables.h"

#endif
