/* Conservative tests for views that share memory. Deciding it exactly is NP-hard; these may see an
 * overlap that is not there, and never miss one. */
#ifndef LS_API_OVERLAP_H
#define LS_API_OVERLAP_H

#include "api/view.h"

/* Passes a view whose every stride clears all that the smaller ones reach. */
int ls_overlaps_itself(const ls_view *view);

/* Passes disjoint ranges, and views that keep to their own columns of some stride of either. */
int ls_views_overlap(const ls_view *a, const ls_view *b);

/* Whether two views of one shape name the same bytes at every index. */
int ls_same_elements(const ls_view *a, const ls_view *b);

#endif
