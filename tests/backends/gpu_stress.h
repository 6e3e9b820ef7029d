#ifndef GPU_STRESS_H
#define GPU_STRESS_H

void gpu_serves_a_thread_with_no_context(void);
void gpu_refuses_each_operand_in_memory_that_it_cannot_reach(void);
void stress_makes_100000_random_calls_on_many_threads_and_streams(void);
void stress_recovers_from_exhausted_gpu_memory(void);

#endif
