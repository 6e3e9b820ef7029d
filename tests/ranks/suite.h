#ifndef RANKS_SUITE_H
#define RANKS_SUITE_H

/* Lists of tests, each followed by a comma. */
#define RANKS_LISTS

#endif
