/* The tests of top-k and kth that only the CPU has. */
#ifndef CPU_SELECT_H
#define CPU_SELECT_H

void select_shares_rows_among_any_number_of_threads(void);
void select_shares_segments_of_very_different_lengths(void);
void select_shares_a_row_with_few_candidates_in_one_slice(void);
void select_takes_many_interleaved_rows(void);
void select_finds_a_key_past_two_to_the_31(void);
void select_reads_only_short_windows_of_long_rows(void);
void select_keeps_pace_with_the_sort_on_near_ties(void);

#endif
