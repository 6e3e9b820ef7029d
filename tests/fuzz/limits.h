#ifndef FUZZ_LIMITS_H
#define FUZZ_LIMITS_H

#include "harness/runner.h"

extern const test limit_tests[];

#endif
