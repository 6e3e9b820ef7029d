/* The radix tests that only the emulator has. */
#ifndef EMULATOR_RADIX_H
#define EMULATOR_RADIX_H

void radix_makes_no_more_passes_than_the_keys_call_for(void);

#endif
