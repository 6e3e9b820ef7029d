/* The tests of searchsorted. */
#ifndef SEARCH_SUITE_H
#define SEARCH_SUITE_H

#include "search/case.h"

extern const test search_results[], search_refusals[];

#endif
