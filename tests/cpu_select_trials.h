/* Top-k and kth against the library's own sort, which the other trials check on the same path. */
#ifndef CPU_SELECT_TRIALS_H
#define CPU_SELECT_TRIALS_H

/* Each exits, with a description, if anything is wrong. */
void test_select_lengths(void);
void test_select_teams(void);

#endif
