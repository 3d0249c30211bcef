/* The two short ways to combine values into the `bins` elements that their indices name.  Each
 * work-group has a chunk.  A negative index converts to a huge one, so one comparison rules out
 * both kinds of bad index. */

#define VALUE_AT(i) make_acc (VALUES (PLACE (i)), i)
#define BIN_AT(i) ((ulong) INDEX_OPERAND (PLACE (i)))

#if CPU

/* Each work-group has a row of totals to itself, which is `pitch` bytes from the next. */
KERNEL
scatter_reduce (TARGET_PARAMS global uchar *totals, ulong pitch, ulong n, ulong chunk, ulong bins,
                SOURCE_PARAMS)
{
  global Total *row = (global Total *) (totals + get_group_id (0) * pitch);
  ulong begin = get_group_id (0) * chunk, end = min (n, begin + chunk);

  FOR_MINOR (ulong bin = 0; bin < bins; bin++)
    row[bin] = total_of (identity ());
  FOR_MINOR (ulong i = begin; i < end; i++)
    {
      ulong bin = BIN_AT (i);

      if (bin < bins)
        row[bin] = total_add (row[bin], VALUE_AT (i));
    }
}

#if T_IS_SCALAR
#define IS_IDENTITY(acc) ((acc) == identity ())
#else
#define IS_IDENTITY(acc) all ((acc) == identity ())
#endif

/* A bin that no index names must stay as it is, and even the identity changes some: a sum's turns
 * -0 into +0, and a complex product's makes NaN of an infinity. */
KERNEL
merge_totals (TARGET_PARAMS global const uchar *totals, ulong pitch, ulong n_rows, ulong chunk,
              ulong bins)
{
  ulong begin = get_group_id (0) * chunk;

  FOR_MINOR (ulong bin = begin; bin < min (bins, begin + chunk); bin++)
    {
      Place place = place_in_sequence (bin);
      Total total = total_of (clwrap_make_acc_0 (LOAD_OUT (TARGET_0 (place)), 0));
      Acc acc;

      FOR_MINOR (ulong k = 0; k < n_rows; k++)
        {
          acc = total_value (((global const Total *) (totals + k * pitch))[bin]);
          if (!IS_IDENTITY (acc))
            total = total_add (total, acc);
        }
      acc = total_value (total);
      STORE_RESULT (0)
    }
}

#else

/* A sum, minimum or maximum of 32-bit integers is the same in any order, so atomics can make it.
 * Up to LOCAL_BINS bins are combined in local memory first. */
#if OP == OP_SUM
#define COMBINE_AT atomic_add
#elif OP == OP_MIN
#define COMBINE_AT atomic_min
#else
#define COMBINE_AT atomic_max
#endif

#define OUT_AT(bin) ((global T *) &TARGET_0 (place_in_sequence (bin)))

KERNEL
scatter_reduce (TARGET_PARAMS ulong n, ulong chunk, ulong bins, SOURCE_PARAMS)
{
  local T own[LOCAL_BINS];
  ulong begin = get_group_id (0) * chunk, end = min (n, begin + chunk);
  uint own_bins = bins <= LOCAL_BINS ? bins : 0;

  for (uint bin = LID; bin < own_bins; bin += GROUP)
    own[bin] = identity ();
  SYNC ();
#pragma unroll 4
  for (ulong i = begin + LID; i < end; i += GROUP)
    {
      ulong bin = BIN_AT (i);
      T value = VALUE_AT (i);

      if (bin < own_bins)
        COMBINE_AT (own + bin, value);
      else if (bin < bins)
        COMBINE_AT (OUT_AT (bin), value);
    }
  SYNC ();
  for (uint bin = LID; bin < own_bins; bin += GROUP)
    if (own[bin] != identity ())
      COMBINE_AT (OUT_AT (bin), own[bin]);
}

#endif
