/* The lists of tests, from which each device's program takes those that it can run. */
#ifndef PRIMITIVES_SUITE_H
#define PRIMITIVES_SUITE_H

#include "harness/runner.h"

extern const test network_tests[], thread_tests[], team_tests[], example_tests[], emulator_tests[];

#endif
