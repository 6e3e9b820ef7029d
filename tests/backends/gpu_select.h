/* The tests of top-k and kth that only a real GPU has. */
#ifndef GPU_SELECT_H
#define GPU_SELECT_H

void select_replays_graphs_on_new_data_and_lengths(void);
void ragged_selection_replays_a_graph_on_new_data_and_offsets(void);
void select_finds_a_key_past_two_to_the_31(void);

#endif
