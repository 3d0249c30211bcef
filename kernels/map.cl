/* out[i] = the expression at i.  Each work-group has one chunk.  out may be one of the operands, so
 * a tile is read whole before it is written: that is what lets the loads overlap, or vectorize. */

KERNEL
map (global RESULT *out, ulong n, ulong chunk, uint streams, SOURCE_PARAMS)
{
  ulong begin = get_group_id (0) * chunk;
  ulong end = min (n, begin + chunk);

  for (; end - begin >= TILE; begin += TILE)
    {
      RESULT results[ITEMS] __attribute__ ((aligned (64)));

      EACH_ITEM (k)
        results[k] = VALUE (begin + LID + k * GROUP);
      if (CPU && streams)
        stream (out + begin, results, sizeof results);
      else
        EACH_ITEM (k)
          out[begin + LID + k * GROUP] = results[k];
    }
  for (ulong i = begin + LID; i < end; i += GROUP)
    out[i] = VALUE (i);
}
