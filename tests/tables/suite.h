#ifndef TABLES_SUITE_H
#define TABLES_SUITE_H

/* Lists of tests, each followed by a comma. */
#define TABLES_LISTS

#endif
