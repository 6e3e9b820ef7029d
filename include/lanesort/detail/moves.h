/* An instance's loads, stores and exchanges, for each of the three kinds of item. */

#define LS_ITEM LS_OWN(key)
#define LS_MOVE(verb) LS_OWN(verb##_keys)
#include "moves_of_item.h"

#define LS_ITEM int
#define LS_MOVE(verb) LS_OWN(verb##_indices)
#include "moves_of_item.h"

#ifdef LANESORT_VALUE
#define LS_ITEM LS_OWN(value)
#define LS_MOVE(verb) LS_OWN(verb##_values)
#include "moves_of_item.h"
#endif
