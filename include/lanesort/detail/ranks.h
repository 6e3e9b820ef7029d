/* ---- Ranks: a part of lanesort.h ---- */

/* The m ranks that lanesort_kth_many takes: a `list` of `count` on the host, or else a `tensor`
 * (I64 or I32) on the keys' device. That has the outputs' shape, or rank 1 if all rows share it. */
typedef struct lanesort_ranks {
  const int64_t *list; /* read before the call returns */
  int64_t count;
  const lanesort_tensor *tensor;
} lanesort_ranks;

/* As lanesort_kth, for m ranks in any order. The outputs have m items along the axis, or with
 * options.offsets are segments x m. A listed rank must be one that lanesort_kth takes. A rank in a
 * tensor that is negative or past its row gives top-k's padding. */
LANESORT_API lanesort_status lanesort_kth_many(const lanesort_tensor *keys, int32_t axis,
                                               const lanesort_ranks *ranks,
                                               const lanesort_tensor *keys_out,
                                               const lanesort_tensor *indices_out,
                                               const lanesort_options *options);

/* What a quantile is when it falls between two keys, as in NumPy. */
typedef enum lanesort_quantile_method {
  LANESORT_QUANTILE_LINEAR = 0,
  LANESORT_QUANTILE_LOWER = 1,
  LANESORT_QUANTILE_HIGHER = 2,
  LANESORT_QUANTILE_NEAREST = 3, /* halfway, the even rank */
  LANESORT_QUANTILE_MIDPOINT = 4
} lanesort_quantile_method;

/* The m quantiles that lanesort_quantile takes, each from 0 to 1. They are given as
 * lanesort_ranks are, but a `tensor` is F64 or F32. */
typedef struct lanesort_quantiles {
  const double *list;
  int64_t count;
  const lanesort_tensor *tensor;
  lanesort_quantile_method method;
  int32_t skip_nan; /* nonzero to leave NaNs out; otherwise one makes its row's results NaN */
} lanesort_quantiles;

/* The keys behind each quantile, which is (1 - weight) * lower + weight * upper. Where it is one
 * key, both indices name that key and the weight is 0; a row that a NaN spoils names its first. */
typedef struct lanesort_quantile_sources {
  const lanesort_tensor *lower_indices, *upper_indices; /* I64 or I32 */
  const lanesort_tensor *weights;                       /* F64 */
} lanesort_quantile_sources;

/* Quantiles along `axis`; docs/ranks.md has the formula. Rows may be ragged, and
 * options.descending and options.nan must be zero.
 *
 * The outputs have m items along the axis, or with options.offsets are segments x m. Any of them
 * may be NULL, and so may `sources`. `out` has the keys' type, but is F64 for integer keys under
 * LINEAR and MIDPOINT. A row with no keys left, or a quantile in a tensor that is not from 0 to 1,
 * gives indices of -1 and NaN, or the greatest value if `out` holds integers. */
LANESORT_API lanesort_status lanesort_quantile(const lanesort_tensor *keys, int32_t axis,
                                               const lanesort_quantiles *quantiles,
                                               const lanesort_tensor *out,
                                               const lanesort_quantile_sources *sources,
                                               const lanesort_options *options);

/* A sampler's top-k and top-p filter, along the last axis of F16, BF16, F32 or F64 `logits`.
 *
 * Of each row's descending stable sort it keeps the first k, and of those the shortest prefix whose
 * share of their softmax mass reaches p, but at least one. `out`, which may be exactly `logits`,
 * gets the kept logits where they lie, and elsewhere `fill`, rounded to their type.
 *
 * A k that is not positive or is past the row cuts nothing, nor does a p of 1 or more. `row_k` (I64
 * or I32) and `row_p` (F64 or F32), unless NULL, take the place of `k` and `p`. They are on the
 * logits' device, and have their shape less the last axis. `p` must not be negative or NaN; in
 * `row_p` the first keeps one logit, and the second cuts nothing. With `row_p`, or a `p` under 1,
 * a row has at most 2^23 logits. options.descending must be zero, and rows cannot be ragged. */
LANESORT_API lanesort_status lanesort_keep_top(const lanesort_tensor *logits, int64_t k,
                                               const lanesort_tensor *row_k, double p,
                                               const lanesort_tensor *row_p, double fill,
                                               const lanesort_tensor *out,
                                               const lanesort_options *options);
