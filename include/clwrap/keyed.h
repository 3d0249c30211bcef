/** @file
 * Primitives for keys, segments and order. */
#pragma once

#include <clwrap/primitives.h>

G_BEGIN_DECLS

/** @defgroup keyed Keys, segments and order
 * @ingroup primitives
 * These share the rules and errors of the other [algorithms](@ref algorithms).  Keys compare as in
 * clwrap_sort(), and a *run* is a stretch of equal ones.  `n + 1` offsets of any integer type cut
 * an array into `n` *segments*, as in a CSR matrix.  See @ref keys for each result.
 * @{ */

/** Where a search puts a key among equal ones.
 * @since 1.1 */
typedef enum
{
  CLWRAP_SIDE_LEFT = 1,  /**< Before them: the result counts the keys that are less. */
  CLWRAP_SIDE_RIGHT = 2, /**< After them: it counts the equal ones too. */
} ClwrapSide;

/** Combines the values of each run of @p keys, working in the type of @p out_values.  With NULL for
 * @p values, each element counts as 1.  @p out_keys, which may be NULL, gets each run's first key.
 * The one integer in @p count gets the number of runs.  An output is filled as far as it has room,
 * and the rest of a longer one is left alone.  An arg-min or arg-max counts within its run.
 * @threadsafe
 * @errors #CLWRAP_ERROR_RANGE if the type of @p count cannot hold the length of @p keys;
 * #CLWRAP_ERROR_INVALID if outputs overlap; #CLWRAP_ERROR_LIMIT for keys of more than 64 numbers.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_reduce_by_key (ClwrapContext *context, ClwrapArray *keys,
                                          ClwrapArray *values, ClwrapArray *out_keys,
                                          ClwrapArray *out_values, ClwrapArray *count, ClwrapOp *op,
                                          GError **error);

/** As clwrap_scan(), starting afresh at each run of @p keys.  With NULL for @p values, each element
 * counts as 1, so an exclusive sum numbers the elements of each run.
 * @threadsafe
 * @errors As clwrap_scan(); #CLWRAP_ERROR_LIMIT for keys of more than 64 numbers.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_scan_by_key (ClwrapContext *context, ClwrapArray *keys,
                                        ClwrapArray *values, ClwrapArray *out, ClwrapOp *op,
                                        ClwrapScanKind kind, GError **error);

/** Copies the first element of each run of @p in to the start of @p out.  @p out and @p count are
 * as for clwrap_selectv().
 * @threadsafe
 * @errors As clwrap_reduce_by_key().
 * @since 1.1 */
CLWRAP_API gboolean clwrap_unique (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out,
                                   ClwrapArray *count, GError **error);

/** Sets `out[k]` to the combination of the elements of @p in from `offsets[k]` up to, but without,
 * `offsets[k + 1]`, working in the type of @p out.  An empty segment gives the identity.  An
 * arg-min or arg-max counts within its segment, and gives -1 for an empty one.  An offset outside
 * @p in counts as the nearer end, and one that is less than an earlier one counts as that one.
 * @threadsafe
 * @errors #CLWRAP_ERROR_RANGE if an index's type cannot hold the length of @p in.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_reduce_segments (ClwrapContext *context, ClwrapArray *in,
                                            ClwrapArray *offsets, ClwrapArray *out, ClwrapOp *op,
                                            GError **error);

/** As clwrap_sort(), within each segment.  The offsets are as for clwrap_reduce_segments(), and
 * elements that are in no segment stay where they are.
 * @threadsafe
 * @errors As clwrap_sort(); #CLWRAP_ERROR_RANGE if there are no offsets.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_sort_segments (ClwrapContext *context, ClwrapArray *keys,
                                          ClwrapArray *values, ClwrapArray *offsets,
                                          ClwrapOrder order, GError **error);

/** As clwrap_sort(), in the order of an expression that tells whether the key `a` must come before
 * the key `b`, such as `fabs (a) < fabs (b)`: a truth, and not a difference as for `qsort`.  Its
 * other operands are called `c` to `h`, or as #clwrap_named says, and an array of several elements
 * needs a subscript.  If it is no consistent order, as `a < b` is not beside NaN, some elements may
 * be repeated and others lost.
 * @threadsafe
 * @errors As clwrap_mapv(); #CLWRAP_ERROR_INVALID if the keys and the values overlap, unless as for
 * clwrap_sort().
 * @since 1.1 */
CLWRAP_API gboolean clwrap_sort_byv (ClwrapContext *context, ClwrapArray *keys, ClwrapArray *values,
                                     const char *comparison, const ClwrapArg *args, gsize n_args,
                                     GError **error);

/** clwrap_sort_byv() with the error first, and then the operands.
 * @since 1.1 */
#define clwrap_sort_by(context, keys, values, comparison, ...) \
  CLWRAP_CALL_ (clwrap_sort_byv, ((context), (keys), (values), (comparison)), __VA_ARGS__)

/** Fills @p out with the elements that clwrap_sort() would put first, in that order: the greatest
 * for #CLWRAP_DESCENDING, and the least for #CLWRAP_ASCENDING.  @p indices, of any integer type,
 * gets their indices in @p in.  Either output may be NULL, and their length is k.
 * @threadsafe
 * @errors #CLWRAP_ERROR_RANGE if @p in has fewer than k elements, or an index does not fit its
 * type; #CLWRAP_ERROR_INVALID if the outputs overlap; #CLWRAP_ERROR_LIMIT for keys of more than 64
 * numbers.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_top_k (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out,
                                  ClwrapArray *indices, ClwrapOrder order, GError **error);

/** Sets `out[i]` to the index at which `wanted[i]` would go into @p sorted, which is ascending and
 * has the same type.  If it is not ascending, each result is still from 0 to its length.
 * @threadsafe
 * @errors #CLWRAP_ERROR_RANGE if the type of @p out cannot hold the length of @p sorted;
 * #CLWRAP_ERROR_LIMIT for keys of more than 64 numbers.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_search_sorted (ClwrapContext *context, ClwrapArray *sorted,
                                          ClwrapArray *wanted, ClwrapArray *out, ClwrapSide side,
                                          GError **error);

/** As clwrap_selectv(), and the other elements follow, also in order.  So @p out has the length of
 * @p in, and may be the same array.
 * @threadsafe
 * @errors As clwrap_selectv().
 * @since 1.1 */
CLWRAP_API gboolean clwrap_partitionv (ClwrapContext *context, ClwrapArray *in, ClwrapArray *out,
                                       ClwrapArray *count, const char *predicate,
                                       const ClwrapArg *args, gsize n_args, GError **error);

/** clwrap_partitionv() with the error first, and then the operands.
 * @since 1.1 */
#define clwrap_partition(context, in, out, count, predicate, ...) \
  CLWRAP_CALL_ (clwrap_partitionv, ((context), (in), (out), (count), (predicate)), __VA_ARGS__)

/** Combines each `in[i]` into `out[indices[i]]`, after what that holds and in the order of `i`,
 * working in the type of @p out.  An index outside @p out is skipped.  With NULL for @p in, each
 * element counts as 1.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID for an arg-min or arg-max.
 * @since 1.1 */
CLWRAP_API gboolean clwrap_scatter_reduce (ClwrapContext *context, ClwrapArray *in,
                                           ClwrapArray *indices, ClwrapArray *out, ClwrapOp *op,
                                           GError **error);

/** @} */

G_END_DECLS
