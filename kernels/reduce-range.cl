/* Reducing a range of an expression's values with one work-group.  COMMUTES says whether they may
 * be taken out of order.  Short runs are combined plainly, and only their results go into the
 * Total.
 */

#define ACC_AT(i) make_acc (VALUE (i), (i) -origin)

/* Returns the result to every work-item.  An arg-min counts its index from origin. */
FUNCTION Acc
reduce_range (ulong begin, ulong end, ulong origin, local Acc *scratch, SOURCE_PARAMS)
{
  Total total = total_of (identity ());

#if CPU && COMMUTES && !defined OP_ARG_MIN && !defined OP_ARG_MAX
  /* Independent lanes, since a compiler may not reorder a float sum to vectorize it.  Half of them
   * walk each half of the range: a core keeps more loads in flight over two streams than over one.
   */
#define LANES 32
#define SIDE (LANES / 2)
  ulong apart = (end - begin) / LANES * SIDE;

  for (ulong middle = begin + apart; begin < middle;)
    {
      ulong stop = min (middle, begin + 32 * SIDE);
      union
      {
        PASTE (T, 16) vectors[LANES / 16];
        T at[LANES];
      } lanes;

      for (uint k = 0; k < LANES; k++)
        lanes.at[k] = identity ();
      for (; begin < stop; begin += SIDE)
        {
          for (uint k = 0; k < SIDE; k++)
            lanes.at[k] = combine (lanes.at[k], ACC_AT (begin + k));
          for (uint k = 0; k < SIDE; k++)
            lanes.at[SIDE + k] = combine (lanes.at[SIDE + k], ACC_AT (begin + apart + k));
        }
#pragma unroll
      for (uint width = LANES / 2; width > 0; width /= 2)
        for (uint k = 0; k < width; k++)
          lanes.at[k] = combine (lanes.at[k], lanes.at[k + width]);
      total = total_add (total, lanes.at[0]);
    }
  begin += apart;
#elif CPU && COMMUTES
  /* Few blocks hold a better value, and asking whether one does can be vectorized. */
#define BLOCK 256
  for (; end - begin >= BLOCK; begin += BLOCK)
    {
      uint improves = total.index == ULONG_MAX;

      for (uint k = 0; k < BLOCK; k++)
        {
          T value = VALUE (begin + k);

          improves |= IS_BETTER (value, total.value) | IS_NAN (value);
        }
      for (uint k = 0; improves && k < BLOCK; k++)
        total = combine (total, ACC_AT (begin + k));
    }
#elif !CPU && COMMUTES
  for (; end - begin >= TILE; begin += TILE)
    {
      Acc run = identity ();

      EACH_ITEM (k)
        run = combine (run, ACC_AT (begin + LID + k * GROUP));
      total = total_add (total, run);
    }
#endif

#if CPU || COMMUTES
  for (ulong i = begin + LID; i < end; i += GROUP)
    total = total_add (total, ACC_AT (i));
  return group_reduce (total_value (total), scratch);
#else
  for (; begin < end; begin += TILE)
    {
      ulong first = begin + LID * ITEMS;
      Acc run = identity ();

      EACH_ITEM (k)
        if (first + k < end)
          run = combine (run, ACC_AT (first + k));
      run = group_reduce (run, scratch);
      total = total_add (total, run);
    }
  return total_value (total);
#endif
}
