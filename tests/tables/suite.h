/* The tests of order_by, unique, group and gather. */
#ifndef TABLES_SUITE_H
#define TABLES_SUITE_H

#include "tables/case.h"

extern const test tables_results[], tables_known_answers[], tables_refusals[];

/* Lists of tests, each followed by a comma. */
#define TABLES_LISTS tables_known_answers, tables_results, tables_refusals,

#endif
