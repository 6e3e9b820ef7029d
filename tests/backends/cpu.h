/* The tests that only the CPU has, by file, and the cases that they share. */
#ifndef BACKENDS_CPU_H
#define BACKENDS_CPU_H

#include "sort/case.h"

/* A sort of this shape, with all else drawn at random. */
sort_case any_sort(int64_t rows, int64_t length, int32_t threads);

/* The same sort of about so many keys in segments or windows, whose mean length is `mean`. */
sort_case any_segments(sort_case c, int64_t keys, int64_t mean);

/* cpu_isa.c */
void cpu_isa_is_the_one_asked_for(void);
void cpu_isa_sorts_every_length(void);
void cpu_isa_sorts_presorted_padded_and_clustered_rows(void);
void cpu_isa_sorts_many_short_rows_in_strips(void);
void cpu_isa_sorts_few_distinct_keys(void);
void cpu_isa_selects_from_presorted_rows(void);
void cpu_isa_sorts_segments(void);
void cpu_isa_selects_at_every_length(void);

/* cpu_threads.c */
void cpu_threads_of_any_number_sort(void);
void cpu_threads_share_a_row_of_any_keys(void);
void cpu_threads_share_a_presorted_row(void);
void cpu_threads_share_segments_of_any_length(void);
void cpu_threads_share_a_row_that_is_mostly_one_cluster(void);
void cpu_threads_share_segments_of_very_different_lengths(void);
void cpu_threads_serve_several_callers_at_once(void);
void cpu_starts_threads_only_when_wanted_even_after_fork(void);

/* cpu_select.c */
void cpu_threads_of_any_number_select(void);
void cpu_threads_select_from_segments_of_very_different_lengths(void);
void cpu_threads_select_with_few_candidates_in_one_slice(void);
void select_takes_many_interleaved_rows(void);
void select_finds_a_key_past_two_to_the_31(void);
void select_reads_only_short_windows_of_long_rows(void);
void timing_select_keeps_pace_with_the_sort_on_near_ties(void);

#endif
