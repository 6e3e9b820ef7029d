/* The tests of the merges. */
#ifndef MERGE_SUITE_H
#define MERGE_SUITE_H

#include "merge/case.h"

extern const test merge_results[], merge_refusals[];

#endif
