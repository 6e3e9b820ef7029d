/* The radix tests that only the emulator has. */
#ifndef EMULATOR_RADIX_H
#define EMULATOR_RADIX_H

void radix_takes_the_steps_that_the_keys_call_for(void);

#endif
