/* Groups ids by a counting sort. Each thread counts a part of them in a table of its own. */
#include <string.h>

#include "cpu/extents.h"
#include "cpu/tables/parts.h"
#include "cpu/tables/tables.h"

enum { IDS_PER_COUNTER = 4 }; /* another table must serve this many, to be worth adding up */

typedef struct grouping {
  const ls_group_problem *problem;
  int64_t *tables;
  int places; /* whether the tables now hold the next place of each group, rather than counts */
} grouping;

static int64_t table_length(const ls_group_problem *problem) {
  return (int64_t)(ls_line_aligned_bytes(problem->count + 1L, sizeof(int64_t)) / sizeof(int64_t));
}

static ls_parts parts_for(const ls_group_problem *problem, const lanesort_options *options) {
  ls_parts parts = ls_parts_of((ls_row_range){0, problem->length}, options);
  parts.count =
      clamp(problem->length / IDS_PER_COUNTER / table_length(problem), parts.team.threads);
  return parts;
}

LS_INLINE void visit(int32_t width, const grouping *g, ls_row_range rows, int64_t *restrict table) {
  const ls_group_problem problem = *g->problem;
  const int places = g->places;
  for (int64_t i = rows.begin; i < rows.end; i++) {
    const uint64_t id = ls_bits_at(problem.ids.data + i * problem.ids.step, width);
    const int64_t place = table[ls_group_of(&problem, id)]++;
    if (!places) continue;
    ls_put_count(&problem.order_out, place, i);
    ls_put_count(&problem.inverse_out, i, place);
  }
}

static void visit_part(void *context, ls_row_range rows, int64_t part) {
  const grouping *g = context;
  int64_t *table = g->tables + part * table_length(g->problem);
  if (!g->places) memset(table, 0, (size_t)table_length(g->problem) * sizeof *table);
  switch (g->problem->ids.width) {
    case 1: visit(1, g, rows, table); break;
    case 2: visit(2, g, rows, table); break;
    case 4: visit(4, g, rows, table); break;
    default: visit(8, g, rows, table);
  }
}

lanesort_workspace_size ls_cpu_group_size(const void *group, const lanesort_options *options) {
  const ls_group_problem *problem = group;
  const ls_parts parts = parts_for(problem, options);
  const int64_t length = table_length(problem);
  const int64_t most =
      greatest(length, least(problem->length / IDS_PER_COUNTER, parts.team.threads * length));
  return (lanesort_workspace_size){(size_t)(parts.count * length) * sizeof(int64_t),
                                   (size_t)most * sizeof(int64_t)};
}

void ls_cpu_group(const void *group, const lanesort_options *options, void *workspace) {
  const ls_group_problem *problem = group;
  const ls_parts parts = parts_for(problem, options);
  const int64_t length = table_length(problem);
  grouping g = {problem, workspace, 0};
  ls_run_parts(parts, visit_part, &g);
  for (int64_t id = 0, place = 0; id <= problem->count; id++) {
    ls_put_count(&problem->offsets_out, id, place);
    for (int64_t part = 0; part < parts.count; part++) {
      const int64_t count = g.tables[part * length + id];
      g.tables[part * length + id] = place;
      place += count;
    }
  }
  g.places = 1;
  if (problem->order_out.width || problem->inverse_out.width) ls_run_parts(parts, visit_part, &g);
}
