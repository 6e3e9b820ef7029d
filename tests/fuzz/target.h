/* The fuzz target: any bytes become one call of the C API, and a check of what it did. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include "fuzz/call.h"

/* `device` is as for any_prepare. A few calls have up to `most` keys, and the rest far fewer. */
void check_input(choices *from, lanesort_device device, int64_t most);

/* Seeded inputs, for the suite. */
extern const test fuzz_replays[];

#endif
