/* Ways to make a prepared call bad, or too large to run. Each checks what the library then does. */
#ifndef FUZZ_SPOIL_H
#define FUZZ_SPOIL_H

#include "fuzz/call.h"

/* Breaks one rule of the API. The call must be refused, with nothing written. */
void check_spoiled(any_run *run, choices *from);

/* Asks for the workspace at huge extents and wild strides, where sizes could overflow. */
void check_inflated(any_run *run, choices *from);

#endif
