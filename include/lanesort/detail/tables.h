/* ---- Tables: a part of lanesort.h ---- */

/* Every output of these calls that holds positions or counts is I64, or I32 where they all fit. On
 * a GPU, all but lanesort_gather take fewer than 2^31 rows. */

#define LANESORT_MAX_COLUMNS 32

typedef enum lanesort_nulls { LANESORT_NULLS_LAST = 0, LANESORT_NULLS_FIRST = 1 } lanesort_nulls;

/* One term of an ORDER BY. Zero is the default of every field but `keys`. */
typedef struct lanesort_column {
  const lanesort_tensor *keys; /* of rank 1, and any type that has an order */
  int32_t descending;          /* nonzero for largest first */
  lanesort_nulls nulls;        /* their place, in either direction; they tie with each other */

  /* Arrow's validity bitmap, or NULL if no row is null: U8, of rank 1 and on the keys' device. With
   * b = validity_offset + i, row i is null if bit b % 8 of byte b / 8 is clear. */
  const lanesort_tensor *validity;
  int64_t validity_offset;

  uint64_t reserved[4]; /* must be zero */
} lanesort_column;

/* The positions of the rows in stable order of `count` columns of one length, from 1 to
 * LANESORT_MAX_COLUMNS of them. The first is the most significant. A NaN is no null: it follows
 * options.nan. options.descending must be zero. */
LANESORT_API lanesort_status lanesort_order_by(const lanesort_column *columns, int32_t count,
                                               const lanesort_tensor *indices_out,
                                               const lanesort_options *options);

/* Takes the items of `values` at `indices` (I64 or I32) along `axis`, which is an axis of `indices`
 * (negative counts from its last). So the indices of one sort move any number of tensors.
 *
 * Off that axis, `indices` has the shape of the leading axes of `values`. Any further axes of
 * `values` travel whole: a record of any size is a last axis of U8. `values_out` has the shape of
 * `indices` and then those axes, and lies apart from both inputs. An index that is negative or past
 * the end, such as top-k's padding, gives zero bytes. It needs no workspace. */
LANESORT_API lanesort_status lanesort_gather(const lanesort_tensor *values,
                                             const lanesort_tensor *indices, int32_t axis,
                                             const lanesort_tensor *values_out,
                                             const lanesort_options *options);

/* What lanesort_unique leaves in the entries past the last distinct key. */
typedef enum lanesort_tail {
  LANESORT_TAIL_PADDED = 0,   /* the first entry's key and index, or zeros if none, and count 0 */
  LANESORT_TAIL_UNTOUCHED = 1 /* what was there */
} lanesort_tail;

/* The distinct keys of a tensor of rank 1, or the distinct rows of one of rank 2, in sorted order.
 * The two zeros are one key, and a NaN equals nothing; but under LANESORT_NAN_TOTAL keys are equal
 * exactly when their bits are. Any output may be NULL.
 *
 *   keys_out     size, or size x columns   the first occurrence of each
 *   indices_out  size                      its position
 *   counts_out   size                      how often it occurs
 *   inverse_out  one for each key or row   its number among the distinct ones
 *   total_out    rank 0                    how many are distinct
 *
 * The caller chooses `size`; the keys' length is always enough. If it is less than the total, the
 * first three outputs are cut short, and the other two are as they would have been. */
LANESORT_API lanesort_status lanesort_unique(const lanesort_tensor *keys, lanesort_tail tail,
                                             const lanesort_tensor *keys_out,
                                             const lanesort_tensor *indices_out,
                                             const lanesort_tensor *inverse_out,
                                             const lanesort_tensor *counts_out,
                                             const lanesort_tensor *total_out,
                                             const lanesort_options *options);

/* Groups the positions of integer `ids`, of rank 1, by id from 0 to count - 1, where
 * 0 <= count < 2^31. Any output may be NULL, and options.descending must be zero.
 *
 * `order_out` gets their stable argsort, except that all other ids come last, in order of position.
 * Group g is [offsets_out[g], offsets_out[g + 1]) of it, so that has count + 1 entries, and can
 * serve as options.offsets. inverse_out[order_out[i]] is i. */
LANESORT_API lanesort_status lanesort_group(const lanesort_tensor *ids, int64_t count,
                                            const lanesort_tensor *order_out,
                                            const lanesort_tensor *offsets_out,
                                            const lanesort_tensor *inverse_out,
                                            const lanesort_options *options);
