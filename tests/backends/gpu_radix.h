/* The radix tests that only a real GPU has. */
#ifndef GPU_RADIX_H
#define GPU_RADIX_H

void radix_sorts_an_axis_past_two_to_the_32(void);
void radix_argsorts_an_axis_past_two_to_the_31(void);
void ragged_sorts_a_huge_segment_among_small_ones(void);
void stress_argsorts_an_axis_past_two_to_the_32(void);
void radix_repeats_itself_beside_a_busy_stream(void);

#endif
