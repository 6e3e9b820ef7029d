/* The tests of order_by, unique, group and gather. */
#ifndef TABLES_SUITE_H
#define TABLES_SUITE_H

#include "tables/case.h"

extern const test tables_results[], tables_known_answers[], tables_refusals[];

#endif
