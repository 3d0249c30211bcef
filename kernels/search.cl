/* Finds where each of the keys of an operand belongs among sorted ones.  A work-item makes ITEMS
 * binary searches side by side and without branches, so that their loads overlap.  INDEX can hold
 * the number of sorted keys. */

KERNEL
search_sorted (TARGET_PARAMS global const void *sorted, ulong length, ulong n, ulong chunk,
               uint after_equal, SOURCE_PARAMS)
{
  ulong begin = get_group_id (0) * chunk, end = min (n, begin + chunk);

  for (; begin < end; begin += TILE)
    {
      Key wanted[ITEMS];
      INDEX found[ITEMS];

      EACH_ITEM (k)
        {
          wanted[k] = KEY_AT (min (begin + LID + k * GROUP, end - 1));
          found[k] = 0;
        }

      /* Each answer is at most `rest` after what has been found.  With exact halves of a power of
       * two, the first keys that every search reads would compete for one set of a cache. */
      for (INDEX rest = length, step; rest > 0; rest -= step)
        {
          step = max (rest / 2 - rest / 128, (INDEX) 1);
          EACH_ITEM (k)
            found[k] += step
                        & -(INDEX) key_precedes (key_in (sorted, found[k] + step - 1, false),
                                                 wanted[k], after_equal);
        }
      EACH_ITEM (k)
        if (begin + LID + k * GROUP < end)
          TARGET_0 (PLACE (begin + LID + k * GROUP)) = found[k];
    }
}
