/* The tests of the emulator itself. */
#ifndef EMULATOR_SELF_TEST_H
#define EMULATOR_SELF_TEST_H

#include "harness/runner.h"

extern const test emulator_self_tests[];

#endif
