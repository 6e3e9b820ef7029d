/* The calls on tables, on the CPU. Each `problem` is its operation's struct in tables/calls.h. */
#ifndef LS_CPU_TABLES_TABLES_H
#define LS_CPU_TABLES_TABLES_H

#include "tables/calls.h"

lanesort_workspace_size ls_cpu_order_size(const void *problem, const lanesort_options *options);
void ls_cpu_order(const void *problem, const lanesort_options *options, void *workspace);
lanesort_workspace_size ls_cpu_unique_size(const void *problem, const lanesort_options *options);
void ls_cpu_unique(const void *problem, const lanesort_options *options, void *workspace);
lanesort_workspace_size ls_cpu_group_size(const void *problem, const lanesort_options *options);
void ls_cpu_group(const void *problem, const lanesort_options *options, void *workspace);
void ls_cpu_gather(const void *problem, const lanesort_options *options, void *workspace);

#endif
