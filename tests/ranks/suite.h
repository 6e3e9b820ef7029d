/* The tests of kth with several ranks, of quantiles and of keep_top. */
#ifndef RANKS_SUITE_H
#define RANKS_SUITE_H

#include "ranks/case.h"
#include "ranks/keep_case.h"

extern const test ranks_known_answers[], ranks_results[], ranks_refusals[], keep_results[],
    keep_refusals[];

/* Cases with every choice drawn from their seeds, of up to about `most` keys. */
ranks_case random_ranks_case(int64_t most);
keep_case random_keep_case(int64_t most);

#endif
