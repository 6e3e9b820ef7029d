/* Ragged sorts, merges and searches in graphs. */
#ifndef GPU_RAGGED_H
#define GPU_RAGGED_H

void ragged_replays_a_graph_on_new_data_and_segments(void);
void merge_replays_graphs_on_new_data(void);
void search_replays_graphs_on_new_data(void);

#endif
